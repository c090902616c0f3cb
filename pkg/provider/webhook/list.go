package webhook

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/jsonapi"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/stored"
)

// List implements [provider.Zone].
func (z *zone) List(ctx context.Context, add func(endpoint.Record)) (string, error) {
	all := newListing(z.size)
	if err := z.eachListed(ctx, all.add); err != nil {
		return "", err
	}
	z.size = all.size()
	z.stock = stock{} // The last large write may be long past.
	z.crowded = map[string]bool{}
	standing := map[endpoint.Key]*alteration{}
	all.drain(func(pieces []*endpoint.Endpoint, hasSibling bool) {
		set := setOf(pieces)
		if altered := z.alterations[set.Key()]; altered != nil && altered.undo(&set) {
			standing[set.Key()] = altered
		}
		if hasSibling && !z.sparesSiblings {
			z.crowded[set.Name] = true
		}
		add(set)
	})
	z.alterations = standing
	return "", nil
}

// eachListed calls visit with every endpoint that the plugin lists. visit must copy an endpoint to keep it.
func (z *zone) eachListed(ctx context.Context, visit func(*endpoint.Endpoint)) error {
	return z.endpoints(ctx, jsonapi.Call{Method: http.MethodGet, Path: pathRecords}, visit)
}

// setOf returns the record set that was listed as some endpoints.
func setOf(pieces []*endpoint.Endpoint) endpoint.Record {
	set := toRecord(pieces[0])
	set.Properties = comparableProperties(set.Properties)
	for _, piece := range pieces[1:] {
		set.Values = append(set.Values, piece.Targets...)
		set.TTL = min(set.TTL, piece.RecordTTL)
	}
	if len(pieces) > 1 || !spells(&set, pieces[0]) {
		set.Values = stored.Values(set.Type, set.Values)
		set.Token = token(pieces)
	}
	return set
}

// token keeps the endpoints of a set that [toEndpoint] would not give back exactly.
func token(pieces []*endpoint.Endpoint) string {
	text, _ := json.Marshal(pieces) // Strings and numbers cannot fail to be encoded.
	return string(text)
}

// asRead returns the endpoints that set was read from.
func asRead(set *endpoint.Record) []*endpoint.Endpoint {
	var pieces []*endpoint.Endpoint
	if set.Token == "" || json.Unmarshal([]byte(set.Token), &pieces) != nil || len(pieces) == 0 {
		return []*endpoint.Endpoint{new(toEndpoint(set.Clone()))}
	}
	return pieces
}

// alteration deals with a plugin that accepts a TTL or a property and then lists another, or none.
// The first time, that may be someone's edit. If a second write changes nothing, the set is from then
// on listed as it was written, so that it is not written again on every pass.
type alteration struct {
	written *endpoint.Record
	// listed is the set in the first listing after the write.
	listed *endpoint.Record
	// repeated is set once the same has been written a second time.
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

// undo gives a listed set the TTL and properties that were written, if writing them again has not
// helped. It reports whether the plugin still alters the set in the same way.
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
