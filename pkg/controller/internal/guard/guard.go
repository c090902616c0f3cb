// Package guard decides on the deletions that nobody witnessed. A mistyped filter, an emptied
// folder and a restored etcd all look like such deletions, so it holds them when they are many.
package guard

import (
	"slices"
	"sync"
	"time"

	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/deadline"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/problems"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

// contestedAfter is how often a unit is deleted before another writer is assumed to be bringing it back.
const contestedAfter = 2

const contestedMessage = "nothing here wants the name, but it keeps coming back after it is deleted, so it is left; " +
	"look for a second controller with the same --txt-owner-id"

// Options configure a [Guard].
type Options struct {
	// Delay is how long a deletion waits to be judged. The wait lets all that one listing of the
	// cluster found arrive, so that it is judged as a whole.
	Delay time.Duration
	// Memory is how long a deletion that was made is remembered, in case the name comes back.
	Memory time.Duration
	// AllowMassDeletion releases deletions however many there are.
	AllowMassDeletion bool
}

// Place is a name in a zone.
type Place struct {
	Zone problems.Zone
	Name string
}

// unitKey is one unit of a name in a zone.
type unitKey struct {
	Place
	unit plan.Unit
}

// deletion is one unwitnessed deletion on its way past the guard.
type deletion struct {
	plan.Deletion
	state state
	// why explains a state that keeps the records.
	why string
	// failsPass is set if a single pass that leaves the deletion undone has failed.
	failsPass bool
}

// Guard is safe for concurrent use.
type Guard struct {
	options Options

	mu      sync.Mutex
	pending map[Place][]*deletion
	delays  deadline.Set[unitKey]
	// anyDue is set when a deletion has become due since the last judgement.
	anyDue bool
	// doubtsOutdated is set if [Guard.Reconsider] has been called since [Guard.Due].
	doubtsOutdated bool
	// timesDeleted counts the deletions that were made lately. Each place has a deadline in forgetAt.
	timesDeleted map[Place]map[plan.Unit]int
	forgetAt     deadline.Set[Place]
}

// New returns a guard with no deletions before it.
func New(options Options) *Guard {
	return &Guard{options: options, pending: map[Place][]*deletion{}, timesDeleted: map[Place]map[plan.Unit]int{}}
}

// Released returns the units at a place whose deletion may go ahead.
func (g *Guard) Released(place Place) []plan.Unit {
	g.mu.Lock()
	defer g.mu.Unlock()
	var units []plan.Unit
	for _, d := range g.pending[place] {
		if d.state == released {
			units = append(units, d.Unit)
		}
	}
	return units
}

// Knows reports whether any deletion at a place is before the guard.
func (g *Guard) Knows(place Place) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.pending[place] != nil
}

// Outcome is what came of planning a name, and of writing its change.
type Outcome struct {
	// Unwitnessed are the deletions that the plan left to the guard.
	Unwitnessed []plan.Deletion
	// Deleted are the released units whose deletion was written.
	Deleted []plan.Unit
	// Wanted are the units that an object holds.
	Wanted []plan.Unit
}

// Note replaces the deletions at a place with those of its latest plan. It returns the problems of
// those that are not going ahead.
func (g *Guard) Note(place Place, outcome Outcome, now time.Time) []plan.Problem {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.remember(place, outcome, now)

	earlier := g.pending[place]
	var current []*deletion
	var kept []plan.Problem
	for _, planned := range outcome.Unwitnessed {
		var d *deletion
		if i := slices.IndexFunc(earlier, func(d *deletion) bool { return d.Unit == planned.Unit }); i >= 0 {
			d = earlier[i]
			d.Deletion = planned
		} else {
			d = g.add(place, planned, now)
		}
		current = append(current, d)
		if reason := d.state.reason(); reason != "" {
			kept = append(kept, plan.Problem{Reason: reason, Resource: d.Resource, Message: d.why})
		}
	}
	g.replace(place, current)
	return kept
}

// Include brings deletions before the guard, and leaves the others at the place as they are. It is
// for a name whose write has failed: its deletions must be counted although its work is not over.
func (g *Guard) Include(place Place, unwitnessed []plan.Deletion, now time.Time) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, planned := range unwitnessed {
		if !slices.ContainsFunc(g.pending[place], func(d *deletion) bool { return d.Unit == planned.Unit }) {
			g.pending[place] = append(g.pending[place], g.add(place, planned, now))
		}
	}
}

// remember counts the deletions that were made, so that a unit which comes back is recognised.
func (g *Guard) remember(place Place, outcome Outcome, now time.Time) {
	for _, unit := range outcome.Deleted {
		if g.timesDeleted[place] == nil {
			g.timesDeleted[place] = map[plan.Unit]int{}
		}
		g.timesDeleted[place][unit]++
		g.forgetAt.Put(place, now.Add(g.options.Memory))
	}
	for _, unit := range outcome.Wanted {
		delete(g.timesDeleted[place], unit)
	}
}

func (g *Guard) add(place Place, planned plan.Deletion, now time.Time) *deletion {
	d := &deletion{Deletion: planned, state: delayed}
	switch {
	case g.timesDeleted[place][d.Unit] >= contestedAfter:
		d.state = d.state.next(cameBack)
		d.why = contestedMessage
	case g.options.Delay > 0:
		g.delays.Put(unitKey{place, d.Unit}, now.Add(g.options.Delay))
	default:
		g.advance(d, delayOver)
	}
	return d
}

func (g *Guard) replace(place Place, current []*deletion) {
	for _, d := range g.pending[place] {
		if !slices.Contains(current, d) {
			g.delays.Cancel(unitKey{place, d.Unit})
		}
	}
	if len(current) == 0 {
		delete(g.pending, place)
		return
	}
	g.pending[place] = current
}

func (g *Guard) advance(d *deletion, e event) {
	d.state = d.state.next(e)
	if d.state == due {
		g.anyDue = true
	}
}

// NextDeadline returns when [Guard.Due] should next be asked, or the zero time.
func (g *Guard) NextDeadline() time.Time {
	g.mu.Lock()
	defer g.mu.Unlock()
	return deadline.Earliest(g.delays.Next(), g.forgetAt.Next())
}

// Due ends the delays that are over, and reports whether any deletion waits for [Guard.Judge].
// The doubts for that judgement must be gathered afterwards.
func (g *Guard) Due(now time.Time) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.doubtsOutdated = false
	for place, ok := g.forgetAt.PopDue(now); ok; place, ok = g.forgetAt.PopDue(now) {
		delete(g.timesDeleted, place)
	}
	for key, ok := g.delays.PopDue(now); ok; key, ok = g.delays.PopDue(now) {
		for _, d := range g.pending[key.Place] {
			if d.Unit == key.unit {
				g.advance(d, delayOver)
			}
		}
	}
	return g.anyDue
}

// Reconsider has the blocked deletions judged again, since what blocked them may be gone.
func (g *Guard) Reconsider() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.doubtsOutdated = true
	for _, deletions := range g.pending {
		for _, d := range deletions {
			g.advance(d, blockerChanged)
		}
	}
}

// Reset forgets the deletions in a zone that we stop working on, apart from those that are held for
// good. If we work on the zone again, the others are found and judged anew.
func (g *Guard) Reset(zone problems.Zone) {
	g.drop(zone, func(d *deletion) bool { return d.state != held && d.state != contested })
}

// Forget drops all deletions in a zone that is gone.
func (g *Guard) Forget(zone problems.Zone) {
	g.drop(zone, func(*deletion) bool { return true })
}

func (g *Guard) drop(zone problems.Zone, unwanted func(*deletion) bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for place, deletions := range g.pending {
		if place.Zone == zone {
			g.replace(place, slices.DeleteFunc(slices.Clone(deletions), unwanted))
		}
	}
}

// Held returns how many deletions make a single pass fail, and the explanation of one of them.
func (g *Guard) Held() (count int, why string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, deletions := range g.pending {
		for _, d := range deletions {
			if d.failsPass {
				count++
				why = max(why, d.why) // The choice must not depend on the order of the map.
			}
		}
	}
	return count, why
}
