package writer

import (
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/mirror"
)

// Unfinished remembers the changes that may have stopped between two steps, in a zone that is not
// atomic, until each is known to be done or has been undone. It belongs to one goroutine.
type Unfinished struct {
	mirror *mirror.Mirror
	// attempted has, by name, the deletions and the creations of records that were sent.
	attempted map[string][]endpoint.Edit
}

// NewUnfinished returns an empty memory for the zone of m.
func NewUnfinished(m *mirror.Mirror) *Unfinished {
	return &Unfinished{mirror: m, attempted: map[string][]endpoint.Edit{}}
}

// Add notes a change that failed.
func (u *Unfinished) Add(change *endpoint.Change) {
	// Only records that were deleted to make way for others may be restored, so a plain deletion is not noted.
	replaces := slices.ContainsFunc(change.Edits, CreatesRecord)
	if _, found := u.attempted[change.Name]; !found {
		u.attempted[change.Name] = nil // Forget reports that a change was unfinished.
	}
	for _, edit := range change.Edits {
		known := slices.ContainsFunc(u.attempted[change.Name], func(other endpoint.Edit) bool { return sameAttempt(edit, other) })
		if replaces && !known && (edit.New == nil || CreatesRecord(edit)) {
			u.attempted[change.Name] = append(u.attempted[change.Name], edit)
		}
	}
	u.Confirm(change.Name)
}

// CreatesRecord reports whether an edit creates a set that is no ownership record.
func CreatesRecord(edit endpoint.Edit) bool { return edit.Old == nil && !edit.Ownership }

func sameAttempt(a, b endpoint.Edit) bool {
	if a.Key() != b.Key() {
		return false
	}
	if a.New == nil || b.New == nil {
		return a.New == b.New
	}
	return slices.Equal(a.New.Values, b.New.Values)
}

// Attempted returns the edits that were sent for a name and have not been seen to take effect.
func (u *Unfinished) Attempted(name string) []endpoint.Edit { return u.attempted[name] }

// Confirm forgets the attempted creations that the mirror shows to have happened. From then on the
// record is ours, whatever anyone does to it, and what made way for it need not come back.
func (u *Unfinished) Confirm(name string) {
	for _, created := range u.attempted[name] {
		if created.New == nil || !u.shows(created.New) {
			continue
		}
		u.attempted[name] = slices.DeleteFunc(slices.Clone(u.attempted[name]), func(edit endpoint.Edit) bool {
			return edit.New == nil || edit.Key() == created.Key()
		})
	}
}

func (u *Unfinished) shows(created *endpoint.Record) bool {
	stored := u.mirror.Find(created.Key())
	return stored != nil && slices.ContainsFunc(stored.Values, func(value string) bool { return slices.Contains(created.Values, value) })
}

// Forget ends the memory of a name, and reports whether there was any.
func (u *Unfinished) Forget(name string) bool {
	_, found := u.attempted[name]
	delete(u.attempted, name)
	return found
}

// Gap reports whether a name may have no record at present, because its old one made way for a new
// one that was not written. deletionInDoubt says that the failed call may have deleted records.
func (u *Unfinished) Gap(name string, deletionInDoubt bool) bool {
	attempted := u.attempted[name]
	madeWay := func(edit endpoint.Edit) bool {
		return edit.New == nil && !edit.Ownership && (deletionInDoubt || u.mirror.Find(edit.Key()) == nil)
	}
	return slices.ContainsFunc(attempted, CreatesRecord) && slices.ContainsFunc(attempted, madeWay)
}
