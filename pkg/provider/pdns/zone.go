package pdns

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/jsonapi"
)

const (
	defaultTTL = 300
	// maxBody is half of what the server takes by default, and within what proxies usually do.
	maxBody = 1_000_000
	// untracked is the cursor of a zone whose serial does not follow its edits.
	untracked = "untracked"
)

type zone struct {
	api            *jsonapi.Client
	id, apex, path string
	// disabled are the entries that someone has switched off. They are not listed, and a write keeps
	// them. Older servers leave them out when a single name is read, so they are remembered.
	disabled map[endpoint.Key][]entry
}

func (z *zone) Info() provider.ZoneInfo {
	return provider.ZoneInfo{
		ID: z.id, Name: z.apex, Atomic: true, DefaultTTL: defaultTTL, RecordTypes: endpoint.RecordTypes(),
		Limits: []provider.Limit{{Max: maxBody, Cost: bodySize}},
	}
}

// fetch gets the zone, hands each set that is served to add, and returns the cursor.
func (z *zone) fetch(ctx context.Context, query url.Values, disabled map[endpoint.Key][]entry, add func(endpoint.Record)) (string, error) {
	var serial *uint32
	var serialRule string
	visit := func(s *rrset) error {
		set, off := s.record()
		if len(off) > 0 {
			disabled[storedKey(&set)] = off
		}
		if len(set.Values) > 0 && !isDNSSEC(set.Type) {
			add(set)
		}
		return nil
	}
	read := func(_ http.Header, body *jsonapi.Reply) error {
		hasSets := query.Has("rrsets")
		err := body.Fields(func(name string) error {
			switch name {
			case "rrsets":
				hasSets = true
				return jsonapi.Each(body, visit)
			case "serial":
				return body.Decode(&serial)
			case "soa_edit_api":
				return body.Decode(&serialRule)
			}
			return body.Skip()
		})
		if err == nil && (serial == nil || !hasSets) {
			err = errors.New("it is not a zone")
		}
		return err
	}
	if err := z.api.Do(ctx, jsonapi.Call{Method: http.MethodGet, Path: z.path, Query: query, Read: read}); err != nil {
		return "", err
	}
	// Under any other rule, two edits can leave the same serial.
	if rule := strings.ToUpper(serialRule); rule != "DEFAULT" && rule != "INCREASE" {
		return untracked, nil
	}
	return strconv.FormatUint(uint64(*serial), 10), nil
}

func (z *zone) List(ctx context.Context, add func(endpoint.Record)) (string, error) {
	disabled := map[endpoint.Key][]entry{}
	cursor, err := z.fetch(ctx, nil, disabled, add)
	if err == nil {
		z.disabled = disabled
	}
	return cursor, err
}

func (z *zone) Since(ctx context.Context, cursor string) (provider.Delta, error) {
	now, err := z.fetch(ctx, url.Values{"rrsets": {"false"}}, map[endpoint.Key][]entry{}, func(endpoint.Record) {})
	return provider.Delta{Cursor: now, Relist: now != cursor || now == untracked}, err
}

// Read filters the reply itself: a CNAME may be stored as an ALIAS, and servers before 4.6 send the whole zone.
func (z *zone) Read(ctx context.Context, name, recordType string) ([]endpoint.Record, error) {
	if z.disabled == nil {
		if _, err := z.List(ctx, func(endpoint.Record) {}); err != nil {
			return nil, err
		}
	}
	var found []endpoint.Record
	_, err := z.fetch(ctx, url.Values{"rrset_name": {name + "."}}, z.disabled, func(set endpoint.Record) {
		if set.Name == name && (recordType == "" || set.Type == recordType) {
			found = append(found, set)
		}
	})
	return found, err
}

// Normalize makes an alias of a CNAME that asks for it, or is at the apex.
func (z *zone) Normalize(_ context.Context, wanted []endpoint.Record) ([]endpoint.Record, error) {
	for i := range wanted {
		set := &wanted[i]
		alias := set.Type == endpoint.RecordTypeCNAME && (set.IsAlias() || set.Name == z.apex)
		set.Properties = nil
		if alias {
			set.Properties = aliasProperties()
		}
	}
	return wanted, nil
}
