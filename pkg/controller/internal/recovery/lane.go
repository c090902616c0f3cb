// Package recovery decides what follows a failed write: which names are tried again, in what
// company, in what form, and when. It does no I/O. Its retries form a lane of their own, slower
// than that of fresh changes, so that names which a provider refuses delay no others.
package recovery

import (
	"slices"
	"sync"
	"time"

	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/deadline"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/queue"
)

// Lane holds the names of one zone whose writes have failed. One goroutine works on it, and any may
// call [Lane.Has].
//
// A group is in one of four places: ready, awaiting a listing, asleep until a time, or taken. A
// taken group is handed back with Failed, StepDone, Return, Postpone or AwaitListing.
type Lane struct {
	// singlePass leaves a refused name as it is, since nobody would wait for its backoff.
	singlePass bool

	mu     sync.Mutex
	byName map[string]*Group

	// ready is sorted with the next group last.
	ready           []*Group
	awaitingListing []*Group
	asleep          deadline.Set[*Group]
	// inFlight are the names at which a call that timed out may still write.
	inFlight map[string]bool
	// refusals has an entry for each name that has failed since its last success: how often it was refused.
	refusals map[string]int
	pace     pace
	order    uint64
}

// NewLane returns an empty lane.
func NewLane(singlePass bool) *Lane {
	return &Lane{singlePass: singlePass, byName: map[string]*Group{}, inFlight: map[string]bool{}, refusals: map[string]int{}}
}

// Has reports whether a name is in the lane.
func (l *Lane) Has(name string) bool { return l.groupOf(name) != nil }

func (l *Lane) groupOf(name string) *Group {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.byName[name]
}

func (l *Lane) register(g *Group) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, member := range g.Members {
		l.byName[member.Name] = g
	}
}

func (l *Lane) unregister(name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.byName, name)
}

// Troubled reports whether the last write of a name failed. Its next one is kept apart from others.
func (l *Lane) Troubled(name string) bool {
	_, troubled := l.refusals[name]
	return troubled
}

// InFlight reports whether a call that timed out may still write at a name. That can be the
// ownership record of a host which is in no group, if the call was to move it.
func (l *Lane) InFlight(name string) bool { return l.inFlight[name] }

// Unwritten counts the names whose last write failed.
func (l *Lane) Unwritten() int { return len(l.refusals) }

// Hopeless reports whether a single pass should stop trying.
func (l *Lane) Hopeless() bool { return l.singlePass && l.pace.hopeless() }

// Unrefused returns the names in the lane that are still being tried, and so have no reason yet.
func (l *Lane) Unrefused() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	var names []string
	for name := range l.byName {
		if l.refusals[name] == 0 {
			names = append(names, name)
		}
	}
	return names
}

// Resolved forgets a name that is as it should be.
func (l *Lane) Resolved(name string) {
	if l.Troubled(name) {
		delete(l.refusals, name)
		l.unregister(name)
	}
}

// Admit is asked about each name from the queue of fresh changes, and reports whether it may be
// planned as fresh. A name in the lane leaves it if its claims have changed. Otherwise it stays, and
// its next attempt plans whatever is true by then.
func (l *Lane) Admit(entry queue.Entry) bool {
	g := l.groupOf(entry.Name)
	if g == nil {
		return true
	}
	waitsForBackoff := g.state == Refused && !g.undo
	switch {
	case entry.ClaimChanged && g.settling == nil:
		g.Members = slices.DeleteFunc(g.Members, func(m Member) bool { return m.Name == entry.Name })
		l.unregister(entry.Name)
		if len(g.Members) == 0 {
			l.asleep.Cancel(g)
		}
		return true
	case entry.Drift && waitsForBackoff:
		// Someone has changed the name, perhaps to remove what was in the way.
		l.asleep.Cancel(g)
		l.wake(g)
	}
	return false
}

// Outlook says what the lane has to do.
type Outlook struct {
	// Ready is set if a group may be taken now, and Urgency is that group's.
	Ready   bool
	Urgency Urgency
	// NeedsListing is set if groups wait for a listing, and OutageNeedsListing if one of them is an [Outage].
	NeedsListing, OutageNeedsListing bool
	// Next is when the outlook changes by itself, or the zero time.
	Next time.Time
}

// Outlook wakes the groups whose time has come, and says what there is to do.
func (l *Lane) Outlook(now time.Time) Outlook {
	for g, due := l.asleep.PopDue(now); due; g, due = l.asleep.PopDue(now) {
		l.wake(g)
	}
	// A group is left empty when its names have all changed.
	for len(l.ready) > 0 && len(l.ready[len(l.ready)-1].Members) == 0 {
		l.ready = l.ready[:len(l.ready)-1]
	}
	outlook := Outlook{Next: l.asleep.Next()}
	for _, g := range l.awaitingListing {
		if len(g.Members) > 0 {
			outlook.NeedsListing = true
			outlook.OutageNeedsListing = outlook.OutageNeedsListing || g.urgency == Outage
		}
	}
	if len(l.ready) == 0 {
		return outlook
	}
	outlook.Urgency = l.ready[len(l.ready)-1].urgency
	outlook.Ready = outlook.Urgency != Paced || !now.Before(l.pace.notBefore)
	if !outlook.Ready {
		outlook.Next = deadline.Earliest(outlook.Next, l.pace.notBefore)
	}
	return outlook
}

// Idle reports whether an outlook leaves nothing to do, now or later.
func (o Outlook) Idle() bool { return !o.Ready && !o.NeedsListing && o.Next.IsZero() }

func (l *Lane) wake(g *Group) {
	if g.settling != nil {
		l.AwaitListing(g)
		return
	}
	if !g.undo && g.state == Refused {
		g.state = g.state.next(backoffOver)
	}
	l.Return(g)
}

// Postpone has a group wait until a time, to be tried as it is.
func (l *Lane) Postpone(g *Group, until time.Time) {
	l.register(g)
	l.asleep.Put(g, until)
}

// Take hands out the group that the last outlook found ready.
func (l *Lane) Take() *Group {
	last := len(l.ready) - 1
	g := l.ready[last]
	l.ready = slices.Delete(l.ready, last, last+1)
	return g
}

// Return puts a group among those that are ready, to be tried as it is.
func (l *Lane) Return(g *Group) {
	l.register(g)
	l.order++
	g.order = l.order
	// A group that has lost members is a little out of order, which does no harm.
	i, _ := slices.BinarySearchFunc(l.ready, g, func(a, b *Group) int { return b.compare(a) })
	l.ready = slices.Insert(l.ready, i, g)
}

// AwaitListing has a group wait until [Lane.Listed].
func (l *Lane) AwaitListing(g *Group) {
	l.register(g)
	l.awaitingListing = append(l.awaitingListing, g)
}

// Listed says that the zone has been listed. progress counts a group's edits, and those of them that the zone shows.
func (l *Lane) Listed(now time.Time, progress func(*Group) (shown, all int)) {
	waiting := l.awaitingListing
	l.awaitingListing = nil
	for _, g := range waiting {
		if g.settling != nil && !g.settling.over(progress(g)) {
			l.asleep.Put(g, now.Add(g.settling.wait))
			continue
		}
		if g.settling != nil {
			for _, name := range g.editedNames() {
				delete(l.inFlight, name)
			}
			g.settling = nil
		}
		l.Return(g)
	}
}
