package pihole

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/jsonapi"
)

// maxBody is a little under the 64 KiB at which Pi-hole discards the body of a request.
const maxBody = 64<<10 - 8

func (z *zone) Apply(ctx context.Context, changes []endpoint.Change) error {
	stored, err := z.read(ctx)
	if err != nil {
		return err
	}
	wanted, err := withChanges(stored, changes)
	if err != nil {
		return provider.Rejected(err)
	}
	for _, l := range []list{hosts, cnames} {
		err := z.write(ctx, l, stored[l], wanted[l])
		if jsonapi.StatusOf(err) == http.StatusBadRequest && strings.Contains(err.Error(), "environment variables") {
			return provider.Denied(fmt.Errorf("FTLCONF_dns_%s is set, which makes the list read-only: %w", l, err))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func withChanges(stored lists, changes []endpoint.Change) (lists, error) {
	result := maps.Clone(stored)
	for _, change := range changes {
		for _, edit := range change.Edits {
			var wanted []entry
			if edit.New != nil {
				for _, value := range edit.New.Values {
					e, err := newEntry(edit.New, value)
					if err != nil {
						return nil, err
					}
					wanted = append(wanted, e)
				}
			}
			l := listOf(edit.Key().Type)
			result[l] = edited(result[l], edit.Key(), wanted)
		}
	}
	return result, nil
}

// write takes a list from stored to wanted. It goes entry by entry where it can, since replacing
// the list would undo an edit that someone made since it was read.
func (z *zone) write(ctx context.Context, l list, stored, wanted []entry) error {
	removed := subtract(stored, wanted)
	needsWholeList := func(e entry) bool {
		// A slash cannot stand in the path of an entry. A shared CNAME would have to be deleted before
		// its other names are put back, and a failure between the two would lose them.
		return strings.Contains(e.text, "/") || l == cnames && len(e.names) > 1
	}
	if slices.ContainsFunc(removed, needsWholeList) {
		return z.replace(ctx, l, wanted)
	}
	puts := entryCalls(http.MethodPut, l, subtract(wanted, stored))
	deletes := entryCalls(http.MethodDelete, l, removed)
	if l == hosts {
		// The new address comes first, so that the name always has one.
		return z.send(ctx, slices.Concat(puts, deletes))
	}
	// Pi-hole refuses a second CNAME at a name. It serves the old ones until it restarts.
	return z.sendWithOneRestart(ctx, slices.Concat(deletes, puts))
}

// sendWithOneRestart lets only the last call restart Pi-hole. If that call does not succeed, it
// asks for the restart, since the entries stored so far would be listed and yet not served.
func (z *zone) sendWithOneRestart(ctx context.Context, calls []jsonapi.Call) error {
	for i, call := range calls {
		if i < len(calls)-1 {
			call.Query = url.Values{"restart": {"false"}}
		}
		err := z.session.do(ctx, call)
		if err == nil {
			// Even with the parameter, since a version that does not know it restarts each time.
			z.session.expectRestart()
			continue
		}
		if i > 0 {
			if restartErr := z.restart(ctx); restartErr != nil {
				return fmt.Errorf("%w; restart Pi-hole to serve the CNAMEs stored so far: %w", err, restartErr)
			}
		}
		if isGoneAlready(call, err) {
			return provider.Conflict(err)
		}
		return err
	}
	return nil
}

func (z *zone) restart(ctx context.Context) error {
	defer z.session.expectRestart()
	return z.session.do(ctx, jsonapi.Call{Method: http.MethodPost, Path: "/api/action/restartdns"})
}

func isGoneAlready(call jsonapi.Call, err error) bool {
	return call.Method == http.MethodDelete && jsonapi.StatusOf(err) == http.StatusNotFound
}

func entryCalls(method string, l list, entries []entry) []jsonapi.Call {
	var calls []jsonapi.Call
	for _, e := range entries {
		calls = append(calls, jsonapi.Call{Method: method, Path: "/api/config/dns/" + string(l) + "/" + url.PathEscape(e.text)})
	}
	return calls
}

func (z *zone) send(ctx context.Context, calls []jsonapi.Call) error {
	for _, call := range calls {
		err := z.session.do(ctx, call)
		if err != nil && !isGoneAlready(call, err) {
			return err
		}
	}
	return nil
}

// replace writes a whole list in one call.
func (z *zone) replace(ctx context.Context, l list, entries []entry) error {
	texts := make([]string, len(entries))
	for i, e := range entries {
		texts[i] = e.text
	}
	body, err := json.Marshal(map[string]map[string]map[list][]string{"config": {"dns": {l: texts}}})
	if err != nil {
		return err
	}
	if len(body) > maxBody {
		return provider.Rejected(fmt.Errorf("dns.%s is over Pi-hole's limit of 64 KiB for a request; give the name an entry of its own, without a comment", l))
	}
	if err := z.session.do(ctx, jsonapi.Call{Method: http.MethodPatch, Path: "/api/config", Body: json.RawMessage(body)}); err != nil {
		return err
	}
	if l == cnames {
		z.session.expectRestart()
	}
	return nil
}
