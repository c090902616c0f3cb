package zone

import (
	"context"
	"slices"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/reader"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/writer"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// readsBeforeWriting reports whether the zone cannot check, for a whole change, that what was read still holds.
func (z *Zone) readsBeforeWriting() bool {
	return z.env.WriteMode == writer.Real && (!z.Info.Conditional || !z.Info.Atomic)
}

// ensureRecentRead sees to it that a batch rests on a recent read, where the zone needs that. It
// reads a few names itself. If there are more, it marks them as needing a listing.
func (a *attempt) ensureRecentRead(ctx context.Context, batch []*item) error {
	z := a.zone
	if !z.readsBeforeWriting() {
		return nil
	}
	var stale []*item
	var queries []reader.Query
	for _, it := range batch {
		switch {
		case slices.ContainsFunc(a.otherHostsDisowned(it), z.reader.Doubts):
			// The listing that was to confirm another may itself have lost that host's record.
			it.progress = needsListing
		case a.needsSecondListing(it) && (a.otherHostsDisowned(it) != nil || a.looksLikeOwnershipName(it.Name)):
			// Reading the names in the change would not show what the other host has.
			it.Confirmed = true
			it.progress = needsListing
		case !a.restsOnListing(it) || a.needsSecondListing(it):
			stale = append(stale, it)
			queries = append(queries, it.unread(z.reader)...)
		}
	}
	if len(queries) == 0 {
		return nil
	}
	alone := len(stale) == 1 && z.reader.ReadsNames()
	if !alone && !z.reader.Few(queries) {
		for _, it := range stale {
			it.Confirmed = it.Confirmed || a.restsOnListing(it)
			it.progress = needsListing
		}
		return nil
	}
	for _, it := range stale {
		it.read = append(it.read, it.unread(z.reader)...)
	}
	err := z.reader.Read(ctx, queries)
	for _, it := range stale {
		it.readAt = time.Now()
	}
	return err
}

// restsOnListing reports whether the latest listing is recent enough for an item's change.
func (a *attempt) restsOnListing(it *item) bool {
	r := a.zone.reader
	doubted := slices.ContainsFunc(reader.QueriesFor(&it.change), func(q reader.Query) bool { return r.Doubts(q.Name) })
	return r.Latest().Number >= it.Listing && r.Latest().Recent() && !doubted
}

// needsSecondListing reports whether an item would create a set, or remove an ownership record, on
// the basis of one listing that may be incomplete. A record that the listing left out would be
// overwritten, or be left without an owner.
func (a *attempt) needsSecondListing(it *item) bool {
	restsOnAbsence := func(edit endpoint.Edit) bool { return createsSet(edit) || removesOwnership(edit) }
	return a.zone.listingMayBeIncomplete() && !it.Confirmed && slices.ContainsFunc(it.change.Edits, restsOnAbsence)
}

func removesOwnership(edit endpoint.Edit) bool {
	return edit.Ownership && !createsSet(edit) && (deletesSet(edit) || len(edit.New.Values) < len(edit.Old.Values))
}

// otherHostsDisowned returns the other hosts that might lose their owner by the item's change: those
// that an ownership record which it removes could also stand for.
func (a *attempt) otherHostsDisowned(it *item) []string {
	var hosts []string
	for _, edit := range it.change.Edits {
		if removesOwnership(edit) {
			a.zone.env.Planner().NamesConcerned(&it.view, []endpoint.Record{*edit.Old}, false, func(host string) {
				if host != it.Name {
					hosts = append(hosts, host)
				}
			})
		}
	}
	return hosts
}

// looksLikeOwnershipName reports whether the ownership record of another host could be taken for this
// one's, as that of x could for a-x.
func (a *attempt) looksLikeOwnershipName(host string) bool {
	r := a.zone.env.Planner().Registry
	if r == nil {
		return false
	}
	readings := r.Readings(r.Name(host, registry.Untyped), registry.Ownership{})
	return len(readings) > 0 && readings[0].Host != host && readings[0].Type != registry.Untyped
}

// listingMayBeIncomplete reports whether no other listing has agreed with the latest, in a zone
// where a write would not notice what it left out.
func (z *Zone) listingMayBeIncomplete() bool {
	latest := z.reader.Latest()
	return z.env.WriteMode == writer.Real && !z.Info.Conditional && (latest.First || latest.LostSets)
}
