package zone

import (
	"slices"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/queue"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/reader"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// item is one name for the length of one attempt.
type item struct {
	queue.Entry
	Planned
	progress progress

	// change is what is sent for the name, and purpose says what that is.
	change  endpoint.Change
	purpose purpose

	// read is what has been read for it by name, beginning at readAt.
	read   []reader.Query
	readAt time.Time
}

// progress is what has become of an item.
type progress int

const (
	// open means that the item has not been dealt with, and is tried again as it is.
	open progress = iota
	// settled means that the name is as it should be, or has a problem that says why not.
	settled
	// needsListing means that the work cannot go on until the zone has been listed.
	needsListing
	// postponed means that a call which timed out may still write to a name that the item edits.
	postponed
	// stepDone means that one step of the name's recovery is done, and more follow.
	stepDone
	// failed means that the item was in a batch that failed.
	failed
)

// purpose is what an item's change is for.
type purpose int

const (
	// toPublish is the planned change.
	toPublish purpose = iota
	// toUndo takes back the steps of an unfinished change.
	toUndo
	// toProbe writes only the fallback ownership records, which are then removed again.
	toProbe
)

// method is how the items of an attempt are planned. The zero value is the usual way.
type method struct {
	undo, probe, fallback bool
	skip                  []plan.Unit
}

// unread returns the reads that the item's change rests on and that have not been made for it.
func (it *item) unread(r *reader.Reader) []reader.Query {
	if time.Since(it.readAt) >= reader.RecentFor {
		it.read = nil
	}
	queries := reader.QueriesFor(&it.change)
	// The first query is for the name itself.
	queries[0].ForAddresses = r.ReadsTypes() && !r.Doubts(it.Name) && it.restsOnAddressesAlone()
	return slices.DeleteFunc(queries, func(q reader.Query) bool { return slices.Contains(it.read, q) })
}

// restsOnAddressesAlone reports whether the item's change is safe whatever other families the name has.
// The zone refuses a new CNAME beside them, which does harm only if addresses were deleted to make way.
func (it *item) restsOnAddressesAlone() bool {
	if it.purpose != toPublish || slices.ContainsFunc(it.Result.Parts, func(u plan.Unit) bool { return u.Family != endpoint.FamilyAddresses }) {
		return false
	}
	records := slices.DeleteFunc(slices.Clone(it.change.Edits), func(edit endpoint.Edit) bool { return edit.Ownership })
	ofOtherFamily := func(edit endpoint.Edit) bool { return endpoint.FamilyOf(edit.Key().Type) != endpoint.FamilyAddresses }
	changesType := slices.ContainsFunc(records, deletesSet) && slices.ContainsFunc(records, createsSet)
	return len(records) > 0 && !slices.ContainsFunc(records, ofOtherFamily) && !changesType
}

func createsSet(edit endpoint.Edit) bool { return edit.Old == nil }
func deletesSet(edit endpoint.Edit) bool { return edit.New == nil }

// onlyDeletes reports whether a change deletes records and writes none.
func onlyDeletes(change *endpoint.Change) bool {
	deletes := func(edit endpoint.Edit) bool { return !edit.Ownership && edit.New == nil }
	return slices.ContainsFunc(change.Edits, deletes) && !slices.ContainsFunc(change.Edits, writesRecord)
}

// withEdits returns a change on behalf of the same object that makes other edits.
func withEdits(change *endpoint.Change, edits []endpoint.Edit) endpoint.Change {
	return endpoint.Change{Name: change.Name, Owner: change.Owner, Resource: change.Resource, Edits: edits}
}

// newFallbacks returns the edits of a change that create ownership records under fallback names.
func newFallbacks(change *endpoint.Change) []endpoint.Edit {
	return slices.DeleteFunc(slices.Clone(change.Edits), func(edit endpoint.Edit) bool {
		return !edit.Ownership || edit.Old != nil || !registry.Reserved(edit.New.Name)
	})
}

// removalOf returns the change that deletes what another has created.
func removalOf(change *endpoint.Change) endpoint.Change {
	var edits []endpoint.Edit
	for _, edit := range change.Edits {
		edits = append(edits, endpoint.Edit{Old: edit.New, Ownership: edit.Ownership})
	}
	return withEdits(change, edits)
}

func changesOf(items []*item) []endpoint.Change {
	changes := make([]endpoint.Change, len(items))
	for i, it := range items {
		changes[i] = it.change
	}
	return changes
}

// having returns the items whose progress is p.
func having(items []*item, p progress) []*item {
	var found []*item
	for _, it := range items {
		if it.progress == p {
			found = append(found, it)
		}
	}
	return found
}
