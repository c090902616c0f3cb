package webhook

import (
	"context"
	"maps"
	"net/http"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/jsonapi"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/stored"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/timeout"
)

// Apply implements [provider.Zone].
func (z *zone) Apply(ctx context.Context, changes []endpoint.Change) error {
	defer z.stock.takeBack()
	// surplus has the pieces of updated sets that the update itself cannot name.
	var surplus, body changeSet
	var newOwnership []string
	mergedDeletes := map[endpoint.Key]bool{}
	for _, change := range changes {
		for _, edit := range change.Edits {
			if err := z.knownRefusal(change, edit); err != nil {
				return provider.Rejected(err)
			}
			switch {
			case edit.New == nil:
				pieces := asRead(edit.Old)
				whole, rest := merge(pieces)
				body.Delete = append(body.Delete, whole)
				body.Delete = append(body.Delete, rest...)
				if len(pieces) > 1+len(rest) {
					mergedDeletes[edit.Key()] = true
				}
			case edit.Old == nil:
				body.Create = append(body.Create, z.fresh(change, edit, nil))
				if edit.Ownership {
					newOwnership = append(newOwnership, edit.New.Name)
				}
			default:
				old, rest := merge(asRead(edit.Old))
				surplus.Delete = append(surplus.Delete, rest...)
				body.UpdateOld = append(body.UpdateOld, old)
				body.UpdateNew = append(body.UpdateNew, z.fresh(change, edit, old.Labels))
			}
		}
	}
	if err := z.respell(ctx, slices.Concat(body.Create, body.UpdateNew)); err != nil {
		return err
	}
	if len(surplus.Delete) > 0 {
		// These go first, in a call of their own: a plugin that deletes last might delete the new values with them.
		if err := z.post(ctx, surplus); err != nil {
			return err
		}
	}
	if err := z.postSparing(ctx, body); err != nil {
		if len(surplus.Delete) > 0 {
			return unclassed(err)
		}
		return err
	}
	if err := z.deleteLeftovers(ctx, mergedDeletes); err != nil {
		return unclassed(err)
	}
	for _, change := range changes {
		for _, edit := range change.Edits {
			z.amend(change, edit)
		}
	}
	if err := z.confirm(ctx, newOwnership); err != nil {
		return err
	}
	return z.confirmTypes(ctx, body.Create)
}

// knownRefusal returns the error that the plugin has given for an edit already, or nil.
func (z *zone) knownRefusal(change endpoint.Change, edit endpoint.Edit) error {
	if edit.New == nil {
		return nil
	}
	if skipped := z.skipped[edit.New.Name]; edit.Ownership && skipped.recent() {
		return skipped.err
	}
	if unlisted := z.unlisted[nameAndType(edit.Key())]; unlisted.recent() {
		return unlisted.err
	}
	return z.unadjustable[change.Name].err
}

// amend changes edit.New, once it has been written, to what a listing would show.
func (z *zone) amend(change endpoint.Change, edit endpoint.Edit) {
	if edit.New == nil {
		delete(z.spellings, edit.Key())
		delete(z.quoted, edit.Key())
	} else {
		edit.New.Values = z.newValues(edit)
		edit.New.Token = ""
		if spelled := z.spellings.of(change, edit); !slices.Equal(spelled, edit.New.Properties) {
			written := new(toEndpoint(edit.New))
			written.ProviderSpecific = spelled
			edit.New.Token = token([]*endpoint.Endpoint{written})
		}
	}
	z.expect(edit)
}

// deleteLeftovers completes merged deletions. A plugin that lists one endpoint for each value may
// need one deletion for the set, as STACKIT's does, or may read only the first value of each.
func (z *zone) deleteLeftovers(ctx context.Context, deleted map[endpoint.Key]bool) error {
	if z.deletesWholeSets || len(deleted) == 0 {
		return nil
	}
	var leftovers changeSet
	err := z.eachListed(ctx, func(e *endpoint.Endpoint) {
		if deleted[keyOf(e)] {
			leftovers.Delete = append(leftovers.Delete, new(*e))
		}
	})
	if err != nil {
		return err
	}
	if len(leftovers.Delete) == 0 {
		z.deletesWholeSets = true
		return nil
	}
	return z.post(ctx, leftovers)
}

func (z *zone) post(ctx context.Context, body changeSet) error {
	return z.api.Do(ctx, jsonapi.Call{Method: http.MethodPost, Path: pathRecords, Body: body, Status: http.StatusNoContent})
}

// unclassed turns err into a failure of unknown kind, because every other kind says that nothing was written.
func unclassed(err error) error { return timeout.Reword("after part was written: "+err.Error(), err) }

// fresh returns the endpoint to send for edit.New. It has the labels in had, and those that ExternalDNS would add.
func (z *zone) fresh(change endpoint.Change, edit endpoint.Edit, had endpoint.Labels) *endpoint.Endpoint {
	e := z.stock.lend(toEndpoint(edit.New))
	e.Targets = stored.AsExternalDNS(e.RecordType, z.newValues(edit))
	e.ProviderSpecific = z.spellings.of(change, edit)
	maps.Copy(e.Labels, had)
	if edit.Ownership {
		e.Labels[ownedRecordLabel] = change.Name
		return e
	}
	if change.Owner != "" {
		e.Labels[endpoint.OwnerLabelKey] = change.Owner
	}
	if change.Resource != "" {
		e.Labels[endpoint.ResourceLabelKey] = change.Resource
	}
	return e
}

// merge makes the one endpoint that an update or a deletion needs out of a set that was listed in pieces. A
// piece with labels or properties of its own, such as a record ID, cannot be merged.
func merge(pieces []*endpoint.Endpoint) (merged *endpoint.Endpoint, rest []*endpoint.Endpoint) {
	merged = pieces[0]
	for _, piece := range pieces[1:] {
		if !maps.Equal(piece.Labels, merged.Labels) || !slices.Equal(piece.ProviderSpecific, merged.ProviderSpecific) {
			rest = append(rest, piece)
			continue
		}
		for _, target := range piece.Targets {
			if !slices.Contains(merged.Targets, target) {
				merged.Targets = append(merged.Targets, target)
			}
		}
	}
	return merged, rest
}
