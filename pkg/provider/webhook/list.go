package webhook

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/jsonapi"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/stored"
)

func (z *zone) List(ctx context.Context, add func(endpoint.Record)) (string, error) {
	all := newListing(z.size)
	if err := z.endpoints(ctx, jsonapi.Call{Method: http.MethodGet, Path: pathRecords}, all.add); err != nil {
		return "", err
	}
	z.size, z.crowded = len(all.split), map[string]bool{}
	maps.DeleteFunc(z.alterations, func(key endpoint.Key, _ *alteration) bool { return !all.has(key) })
	all.drain(func(pieces []*endpoint.Endpoint) {
		set := toRecord(pieces[0])
		set.Properties = comparableProperties(set.Properties)
		for _, piece := range pieces[1:] {
			set.Values, set.TTL = append(set.Values, piece.Targets...), min(set.TTL, piece.RecordTTL)
		}
		if len(pieces) > 1 || !spells(&set, pieces[0]) {
			set.Values, set.Token = stored.Values(set.Type, set.Values), token(pieces)
		}
		if altered := z.alterations[set.Key()]; altered != nil && !altered.undo(&set) {
			delete(z.alterations, set.Key())
		}
		if !z.sparesSiblings && all.hasSibling(set.Key()) {
			z.crowded[set.Name] = true
		}
		add(set)
	})
	return "", nil
}

// token keeps the endpoints of a set that [toEndpoint] would not give back exactly.
func token(pieces []*endpoint.Endpoint) string {
	text, _ := json.Marshal(pieces) // strings and numbers cannot fail
	return string(text)
}

// asRead returns the endpoints that set was read from.
func asRead(set *endpoint.Record) []*endpoint.Endpoint {
	var pieces []*endpoint.Endpoint
	if set.Token == "" || json.Unmarshal([]byte(set.Token), &pieces) != nil || len(pieces) == 0 {
		return []*endpoint.Endpoint{toEndpoint(set.Clone())}
	}
	return pieces
}

// alteration makes up for a plugin that takes a TTL or a property and lists another, or none. The
// first time, that may be someone's edit. After a second write to no avail, the set is shown as it
// was written, so that it is not written for ever.
type alteration struct {
	written *endpoint.Record
	// listed is the set in the first listing after the write.
	listed   *endpoint.Record
	repeated bool
}

// expect notes a write that the plugin may alter.
func (z *zone) expect(edit endpoint.Edit) {
	key, set := edit.Key(), edit.New
	switch known := z.alterations[key]; {
	case set == nil || edit.Old == nil && set.TTL == 0 && len(set.Properties) == 0:
		delete(z.alterations, key)
	case known != nil && known.listed != nil && known.written.Equal(set):
		known.repeated = true
	default:
		z.alterations[key] = &alteration{written: set.Clone()}
	}
}

// undo amends a listed set. It reports whether the alteration still stands.
func (a *alteration) undo(set *endpoint.Record) bool {
	if !slices.Equal(set.Values, a.written.Values) || a.listed != nil && !a.listed.Equal(set) {
		return false
	}
	shown := *set
	shown.Properties = slices.Clone(a.written.Properties)
	if a.written.TTL != 0 {
		shown.TTL = a.written.TTL
	}
	if shown.Equal(set) {
		return false
	}
	a.listed = set.Clone()
	if a.repeated {
		shown.Token = token(asRead(set))
		*set = shown
	}
	return true
}
