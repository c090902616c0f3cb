package stored

import (
	"fmt"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// Swaps returns the edits of a change, and for each set that it leaves unchanged an edit whose Old
// and New are that one set. So their Old sets are all that the change relies on.
func Swaps(change endpoint.Change) []endpoint.Edit {
	edits := slices.Clip(change.Edits)
	for i := range change.Unchanged {
		edits = append(edits, endpoint.Edit{Old: &change.Unchanged[i], New: &change.Unchanged[i]})
	}
	return edits
}

// Check returns a conflict unless all that change relies on is as it was read. find gives a set as
// it is now, or nil, and taken says whether a name holds anything.
func Check(change endpoint.Change, find func(endpoint.Key) *endpoint.Record, taken func(name string) bool) error {
	for _, edit := range Swaps(change) {
		key := edit.Key()
		if now := find(key); (now == nil) != (edit.Old == nil) || now != nil && !now.Equal(edit.Old) {
			return provider.Conflict(fmt.Errorf("%s %s has changed since it was read", key.Name, key.Type))
		}
	}
	if i := slices.IndexFunc(change.Vacant, taken); i >= 0 {
		return provider.Conflict(fmt.Errorf("a record has appeared at %s since it was read", change.Vacant[i]))
	}
	return nil
}
