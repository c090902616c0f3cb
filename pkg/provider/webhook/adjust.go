package webhook

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/jsonapi"
)

// Normalize asks the plugin to adjust the wanted sets. A set on which the plugin fails is returned
// as it is, and Apply then rejects it. So one bad annotation holds up no other name.
func (z *zone) Normalize(ctx context.Context, wanted []endpoint.Record) ([]endpoint.Record, error) {
	search := &culpritSearch{zone: z}
	// fresh are the sets that have not failed, and due are those whose time for another try has come.
	fresh := wanted[:0]
	var due []endpoint.Record
	for _, set := range wanted {
		z.noteQuotes(&set)
		set.Properties = slices.DeleteFunc(slices.Clone(set.Properties), isForeign)
		switch failure := z.unadjustable[set.Name]; {
		case !failure.blames(&set):
			fresh = append(fresh, set)
		case time.Since(failure.at) >= retryRefusedAfter:
			due = append(due, set)
		default:
			search.adjusted = append(search.adjusted, set)
		}
	}
	z.forgetFailures(fresh, slices.Concat(due, search.adjusted))
	search.adjusted = slices.Grow(search.adjusted, len(fresh)+len(due))
	// Known culprits come last, so that they cannot use up the requests that other names need.
	for _, sets := range [][]endpoint.Record{fresh, due} {
		if err := search.run(ctx, sets); err != nil {
			return nil, err
		}
	}
	return search.adjusted, nil
}

// appendAdjusted appends the wanted sets as the plugin would store them.
func (z *zone) appendAdjusted(ctx context.Context, adjusted, wanted []endpoint.Record) ([]endpoint.Record, error) {
	defer z.stock.takeBack()
	asked := make([]*endpoint.Endpoint, len(wanted))
	for i := range wanted {
		asked[i] = z.stock.lend(toEndpoint(&wanted[i]))
		if wanted[i].Type == endpoint.RecordTypeTXT {
			asked[i].Targets = z.newValues(endpoint.Edit{New: &wanted[i]})
		}
	}
	err := z.adjust(ctx, asked, func(question, answer *endpoint.Endpoint) {
		set := toRecord(answer)
		set.SetIdentifier = question.SetIdentifier
		if question.RecordTTL == 0 {
			set.TTL = 0 // The plugin's default is for new records, and no reason to change old ones.
		}
		z.respells = z.respells || !spells(&set, answer)
		z.spellings.learn(&set)
		if set.Type == endpoint.RecordTypeTXT {
			set.Values = requoted(set.Values)
		}
		adjusted = append(adjusted, set)
	})
	return adjusted, err
}

// isForeign reports whether a property is another provider's, which ExternalDNS keeps from plugins too.
func isForeign(property endpoint.ProviderSpecificProperty) bool {
	owner, _, scoped := strings.Cut(property.Name, "/")
	return scoped && owner != "webhook"
}

// adjust calls visit with each endpoint that the plugin returns, and one that it was asked about at
// that name. A plugin may drop set identifiers, so each request has only one for any name.
// visit must copy an answer to keep it.
func (z *zone) adjust(ctx context.Context, asked []*endpoint.Endpoint, visit func(question, answer *endpoint.Endpoint)) error {
	for len(asked) > 0 {
		size := min(len(asked), maxEdits)
		now := make([]*endpoint.Endpoint, 0, size)
		var later []*endpoint.Endpoint
		questions := make(map[string]*endpoint.Endpoint, size)
		for _, e := range asked {
			first, seen := questions[e.DNSName]
			if seen && first.SetIdentifier != e.SetIdentifier || !seen && len(now) >= maxEdits {
				later = append(later, e)
				continue
			}
			questions[e.DNSName] = e
			now = append(now, e)
		}
		err := z.endpoints(ctx, jsonapi.Call{Method: http.MethodPost, Path: pathAdjust, Body: now}, func(answer *endpoint.Endpoint) {
			if question := questions[endpoint.FoldName(answer.DNSName)]; question != nil {
				visit(question, answer)
			}
		})
		if err != nil {
			return err
		}
		asked = later
	}
	return nil
}

// respell gives endpoints that are about to be written what Normalize could not return: final dots,
// labels and a default TTL. A plugin may count on getting back what it adjusted.
func (z *zone) respell(ctx context.Context, fresh []*endpoint.Endpoint) error {
	if !z.respells {
		return nil
	}
	var asked []*endpoint.Endpoint
	written := map[endpoint.Key]*endpoint.Endpoint{}
	for _, e := range fresh {
		if e.Labels[ownedRecordLabel] == "" {
			question := *e
			asked = append(asked, &question)
			written[keyOf(e)] = e
		}
	}
	return z.adjust(ctx, asked, func(question, answer *endpoint.Endpoint) {
		set := toRecord(answer)
		set.SetIdentifier = question.SetIdentifier
		e := written[set.Key()]
		if e == nil || !slices.Equal(set.Values, toRecord(e).Values) {
			return
		}
		e.DNSName = answer.DNSName
		e.Targets = answer.Targets
		maps.Copy(e.Labels, answer.Labels)
		if e.RecordTTL == 0 {
			e.RecordTTL = answer.RecordTTL
		}
	})
}
