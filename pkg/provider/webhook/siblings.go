package webhook

import (
	"context"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// Some plugins, such as Unbound's, remove a whole name when they are asked to remove or update one
// of its sets. Until a plugin has shown that it does not, such a write is checked, and the
// other sets at the name (its siblings) are created again if they have gone.

// postSparing sends body, and creates again the siblings that the plugin removed by mistake.
func (z *zone) postSparing(ctx context.Context, body changeSet) error {
	if z.sparesSiblings || len(body.UpdateOld)+len(body.Delete) == 0 {
		return z.post(ctx, body)
	}
	removed, atRisk := map[endpoint.Key]bool{}, map[string]bool{}
	created := byKey(body.Create)
	createdAt := map[string]bool{}
	for key := range created {
		createdAt[key.Name] = true
	}
	for key := range byKey(slices.Concat(body.UpdateOld, body.Delete)) {
		removed[key] = true
		if z.crowded[key.Name] || createdAt[key.Name] {
			atRisk[key.Name] = true
		}
	}
	if len(atRisk) == 0 {
		return z.post(ctx, body)
	}

	siblings, err := z.listAt(ctx, atRisk)
	if err != nil {
		return err
	}
	for key := range removed {
		delete(siblings, key)
	}
	for key, pieces := range created {
		if atRisk[key.Name] {
			siblings[key] = pieces
		}
	}
	if err := z.post(ctx, body); err != nil || len(siblings) == 0 {
		return err
	}
	left, err := z.listAt(ctx, atRisk)
	if err != nil {
		return unclassed(err)
	}
	var lost changeSet
	for key, pieces := range siblings {
		// A plugin may have dropped the identifier of a new set.
		if left[key] == nil && left[endpoint.Key{Name: key.Name, Type: key.Type}] == nil {
			lost.Create = append(lost.Create, joined(pieces))
		}
	}
	if len(lost.Create) == 0 {
		// Even a plugin that deletes whole names keeps what it creates afterwards, so a new set proves nothing.
		for key := range siblings {
			z.sparesSiblings = z.sparesSiblings || created[key] == nil
		}
		return nil
	}
	if err := z.post(ctx, lost); err != nil {
		return unclassed(err)
	}
	return nil
}

// listAt lists the zone, and returns the endpoints at some names.
func (z *zone) listAt(ctx context.Context, names map[string]bool) (map[endpoint.Key][]*endpoint.Endpoint, error) {
	var found []*endpoint.Endpoint
	err := z.eachListed(ctx, func(e *endpoint.Endpoint) {
		if names[endpoint.FoldName(e.DNSName)] {
			found = append(found, new(*e))
		}
	})
	return byKey(found), err
}

func byKey(all []*endpoint.Endpoint) map[endpoint.Key][]*endpoint.Endpoint {
	pieces := make(map[endpoint.Key][]*endpoint.Endpoint, len(all))
	for _, e := range all {
		pieces[keyOf(e)] = append(pieces[keyOf(e)], e)
	}
	return pieces
}

// joined returns one endpoint with the targets of all pieces.
func joined(pieces []*endpoint.Endpoint) *endpoint.Endpoint {
	whole := *pieces[0]
	for _, piece := range pieces[1:] {
		whole.Targets = slices.Concat(whole.Targets, piece.Targets)
	}
	return &whole
}
