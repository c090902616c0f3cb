package recovery

import (
	"cmp"
	"slices"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/queue"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

// Member is a name in a group.
type Member struct {
	queue.Entry
	// Change is what was last sent for the name, and Parts are its units that could be sent apart.
	Change *endpoint.Change
	Parts  []plan.Unit
	// Gap is set if the name may have no record at present.
	Gap bool
}

// Group is some names that are tried in one batch.
type Group struct {
	Members []Member

	state State
	// undo is set while the steps of a failed change have to be undone before the state's own attempt.
	undo    bool
	urgency Urgency
	// tries counts the failures in the present state, and failures those since the change was fresh.
	tries, failures int
	// firstErr is the failure that led away from the state Alone.
	firstErr error
	// rejected is set if the provider has said that the change is not acceptable.
	rejected bool

	// allParts and partsLeft are set while the units of a name are tried one by one, since they are
	// different objects'. The first of partsLeft is the present one.
	allParts, partsLeft []plan.Unit
	refusals            []Refusal

	// settling is set while the provider may still be working on a batch that timed out.
	settling *settling
	// order breaks ties in the retry lane.
	order uint64
}

// Refusal is the end of the attempts for one object's change.
type Refusal struct {
	Resource string
	Err      error
}

// NewGroup returns the group of a fresh batch, which has not failed yet.
func NewGroup(members []Member) *Group {
	if len(members) == 1 {
		return &Group{Members: members, state: Alone}
	}
	return &Group{Members: members, state: Together}
}

// Part returns a group of some of g's members. A group of one name is its own only part.
func (g *Group) Part(members []Member) *Group {
	if len(g.Members) == 1 {
		g.Members = members
		return g
	}
	part := NewGroup(members)
	part.urgency = g.urgency
	part.tries = g.tries
	part.failures = g.failures
	return part
}

// State returns what is tried next, unless the group [Group.Undoes].
func (g *Group) State() State { return g.state }

// Undoes reports whether the next attempt takes back the steps of the failed change.
func (g *Group) Undoes() bool { return g.undo }

// Tries counts the failures in the present state.
func (g *Group) Tries() int { return g.tries }

// Skip returns the units to leave out of the next attempt.
func (g *Group) Skip() []plan.Unit {
	if len(g.partsLeft) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(g.allParts), func(unit plan.Unit) bool { return unit == g.partsLeft[0] })
}

// editedNames returns the names of all sets that were last sent for the group.
func (g *Group) editedNames() []string {
	var names []string
	for _, member := range g.Members {
		for _, edit := range member.Change.Edits {
			names = append(names, edit.Key().Name)
		}
	}
	return names
}

// compare orders the retry lane. Going by the number of failures searches for culprits breadth
// first, so that the good names get out early and a fresh change is ahead of a long search.
func (g *Group) compare(other *Group) int {
	return cmp.Or(
		cmp.Compare(g.urgency, other.urgency),
		cmp.Compare(g.failures, other.failures),
		cmp.Compare(len(g.Members), len(other.Members)),
		cmp.Compare(g.order, other.order),
	)
}

// split divides the members into at most n groups. Where it can, it divides them by namespace,
// since one tenant's mistake often covers many of its names and none of anyone else's.
func split(members []Member, n int) [][]Member {
	members = slices.Clone(members)
	slices.SortFunc(members, func(a, b Member) int {
		return cmp.Or(
			cmp.Compare(a.namespace(), b.namespace()),
			cmp.Compare(a.Change.Resource, b.Change.Resource),
			cmp.Compare(a.Name, b.Name),
		)
	})
	var byNamespace [][]Member
	start := 0
	for i := range members {
		if i+1 == len(members) || members[i+1].namespace() != members[i].namespace() {
			byNamespace = append(byNamespace, members[start:i+1:i+1])
			start = i + 1
		}
	}
	if len(byNamespace) > 1 && len(byNamespace) <= n {
		return byNamespace
	}
	size := (len(members) + n - 1) / n
	return slices.Collect(slices.Chunk(members, size))
}

func (m Member) namespace() string { return endpoint.NamespaceOf(m.Change.Resource) }

// settling is the wait for a provider that did not answer in time. It is usually still working, and
// sending the same records again meanwhile would create them twice.
type settling struct {
	wait time.Duration
	// shown is how many of the group's edits the last listing showed.
	shown int
	// stalls counts the listings in a row that showed no more than the one before.
	stalls int
}

// maxStalls is how many listings without progress show that the provider has stopped.
const maxStalls = 2

// over takes in how many of all the edits a new listing shows, and reports whether the wait is over.
func (s *settling) over(shown, all int) bool {
	s.stalls++
	if shown > s.shown {
		s.stalls = 0
	}
	s.shown = shown
	return shown == all || s.stalls >= maxStalls
}
