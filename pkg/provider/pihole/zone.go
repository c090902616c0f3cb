package pihole

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/jsonapi"
)

// maxEdits keeps a batch short, since Pi-hole saves its whole configuration for each entry.
const maxEdits = 100

// zone is all the local records of a Pi-hole.
type zone struct{ session *session }

// lists are the entries of both lists.
type lists map[list][]entry

func (z *zone) Info() provider.ZoneInfo {
	return provider.ZoneInfo{ID: "pihole", Limits: []provider.Limit{provider.MaxEdits(maxEdits)}}
}

func (z *zone) List(ctx context.Context, add func(endpoint.Record)) (string, error) {
	stored, err := z.read(ctx)
	if err != nil {
		return "", err
	}
	sets := map[endpoint.Key]endpoint.Record{}
	for _, e := range slices.Concat(stored[hosts], stored[cnames]) {
		for _, name := range e.names {
			key := endpoint.Key{Name: endpoint.FoldName(name), Type: e.recordType}
			// A wildcard is never ours, and could not be put back if it were deleted.
			if !isWildcard(name) {
				sets[key] = endpoint.Record{Name: key.Name, Type: key.Type, TTL: e.ttl, Values: append(sets[key].Values, e.value)}
			}
		}
	}
	for _, set := range sets {
		slices.Sort(set.Values)
		set.Values = slices.Compact(set.Values)
		add(set)
	}
	return "", nil
}

// read gets both lists in one call, so that they are of the same moment.
func (z *zone) read(ctx context.Context) (lists, error) {
	var reply struct {
		Config struct {
			DNS struct{ Hosts, CNAMERecords []string }
		}
	}
	err := z.session.do(ctx, jsonapi.Call{
		Method: http.MethodGet, Path: "/api/config/dns",
		Read: func(_ http.Header, body *jsonapi.Reply) error { return body.Decode(&reply) },
	})
	if jsonapi.StatusOf(err) == http.StatusNotFound {
		return nil, fmt.Errorf("the API of Pi-hole v6 is not at this URL: %w", err)
	}
	if err != nil {
		return nil, err
	}
	stored := lists{}
	for l, texts := range map[list][]string{hosts: reply.Config.DNS.Hosts, cnames: reply.Config.DNS.CNAMERecords} {
		if texts == nil {
			return nil, errors.New("the reply of Pi-hole lacks dns." + string(l))
		}
		for _, text := range texts {
			stored[l] = append(stored[l], l.parse(text))
		}
	}
	return stored, nil
}

// Normalize drops what Pi-hole has no place for: properties, and the TTL of an address.
func (z *zone) Normalize(_ context.Context, wanted []endpoint.Record) ([]endpoint.Record, error) {
	wanted = slices.DeleteFunc(wanted, func(set endpoint.Record) bool { return isWildcard(set.Name) })
	for i := range wanted {
		wanted[i].Properties = nil
		if wanted[i].Type != endpoint.RecordTypeCNAME {
			wanted[i].TTL = 0
		}
	}
	return wanted, nil
}

func (z *zone) WhyDeclined(name string) string {
	if isWildcard(name) {
		return "Pi-hole's local records have no wildcards; list each host name instead"
	}
	return ""
}
