package recovery

import (
	"cmp"
	"slices"
	"time"

	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/call"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/queue"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

const (
	// MaxConflicts is how often a group is tried again as it is after a conflict.
	MaxConflicts = 2
	// A failed group is halved. If each round costs a listing, it is split into more parts.
	splitCheaply = 2
	splitWidely  = 8

	firstBackoff = 2 * time.Second
	mostBackoff  = time.Minute
	// mostRejectedBackoff is longer, since what was rejected once is likely to be rejected again.
	mostRejectedBackoff = 10 * time.Minute
	// longRefused puts the names that were refused before behind every search for a culprit.
	longRefused = 1000

	minSettling = 5 * time.Second
)

// Failure is what is known of a failed attempt. It is never a throttle or a denial, since those concern the whole zone.
type Failure struct {
	Err  error
	Kind provider.Failure
	// InOwnership is set if the failed call was to create an ownership record, and OwnershipAlone if
	// the zone gets those in calls of their own.
	InOwnership, OwnershipAlone bool
	// NeedsListing is set if only a listing can show what the call has done, or why it conflicted.
	NeedsListing bool
	// Explained is set for a conflict if a read has shown a change that may be its cause.
	Explained bool
	// TimedOutAfter is how long the call lasted, if it timed out and must be waited for.
	TimedOutAfter time.Duration
}

// Refusals are the reasons to report, by name.
type Refusals map[string][]Refusal

// Failed takes in the failure of a group's attempt.
func (l *Lane) Failed(g *Group, failure Failure, now time.Time) Refusals {
	g.tries++
	g.failures++
	for _, member := range g.Members {
		if !l.Troubled(member.Name) {
			l.refusals[member.Name] = 0
		}
	}
	if failure.Kind == provider.FailureConflict && failure.Explained && g.tries <= MaxConflicts {
		// Someone else wrote first, which is no fault of the names or of the zone.
		g.urgency = min(urgencyOf(g), Prompt)
		l.schedule(g, failure, now)
		return nil
	}
	l.pace.failed(failure.Kind, l.singlePass, now)
	switch {
	case failure.TimedOutAfter > 0 && len(g.Members) > 1:
		// The provider works through the whole batch, so the names wait together. What is left of
		// them is then sent in smaller batches.
		g.urgency = Paced
		l.schedule(g, failure, now)
		return nil
	case len(g.Members) > 1:
		l.split(g, failure, now)
	default:
		if refusals := l.failedAlone(g, failure, now); refusals != nil {
			return refusals
		}
	}
	return l.interimRefusals(g, failure)
}

// interimRefusals gives the names of a group a reason while their recovery goes on, if that will take minutes.
func (l *Lane) interimRefusals(g *Group, failure Failure) Refusals {
	if !l.pace.slow() {
		return nil
	}
	refusals := Refusals{}
	for _, member := range g.Members {
		// One that fails alone and has been refused before keeps that reason.
		if len(g.Members) > 1 || l.refusals[member.Name] == 0 {
			refusals[member.Name] = []Refusal{{Resource: member.Change.Resource, Err: failure.Err}}
		}
	}
	return refusals
}

func (l *Lane) split(g *Group, failure Failure, now time.Time) {
	parts := splitCheaply
	if failure.NeedsListing {
		parts = splitWidely
	}
	for _, members := range split(g.Members, parts) {
		part := g.Part(members)
		part.tries = 0
		part.urgency = urgencyOf(part)
		l.schedule(part, failure, now)
	}
}

func urgencyOf(g *Group) Urgency {
	switch {
	case slices.ContainsFunc(g.Members, func(m Member) bool { return m.Gap }):
		return Outage
	case g.failures == 1 && slices.ContainsFunc(g.Members, Member.Witnessed):
		return Prompt
	default:
		return Paced
	}
}

// failedAlone moves a group of one name on.
func (l *Lane) failedAlone(g *Group, failure Failure, now time.Time) Refusals {
	if g.state == Together {
		g.state = Alone // The others have left it.
	}
	var refusals Refusals
	switch {
	case mayBeTransient(failure, g.tries):
		// The same is tried again.
	case g.undo:
		// The next plan of the name finds what is left to undo.
		g.Members[0].Gap = false
		g.undo = false
		g.tries = 0
	default:
		g.rejected = failure.Kind == provider.FailureRejected
		g.firstErr = cmp.Or(g.firstErr, failure.Err)
		g.undo = true
		g.tries = 0
		refusals = l.advance(g, eventOf(failure))
	}
	g.urgency = urgencyOf(g)
	l.schedule(g, failure, now)
	return refusals
}

// mayBeTransient reports whether it is worth sending the same once more.
func mayBeTransient(failure Failure, tries int) bool {
	switch failure.Kind {
	case provider.FailureConflict:
		return tries <= MaxConflicts
	case provider.FailureUnknown:
		return tries <= 1
	default:
		return false
	}
}

func eventOf(failure Failure) event {
	switch {
	case failure.InOwnership && failure.Kind == provider.FailureRejected:
		return ownershipRejected
	case failure.InOwnership && failure.Kind == provider.FailureUnknown && failure.OwnershipAlone:
		return ownershipFailed
	default:
		return failed
	}
}

// advance applies an event to a group of one name. Where the name has several units, it takes each
// of them through the states by itself before the name is refused.
func (l *Lane) advance(g *Group, e event) Refusals {
	member := g.Members[0]
	if e != succeeded && g.allParts == nil && len(member.Parts) > 1 {
		g.allParts = member.Parts
		g.partsLeft = member.Parts
		g.firstErr = nil
		return nil
	}
	g.state = g.state.next(e)
	if g.state != Refused && g.state != Done {
		return nil
	}
	if g.state == Refused {
		g.refusals = append(g.refusals, Refusal{Resource: member.Change.Resource, Err: g.firstErr})
	}
	g.firstErr = nil
	if len(g.partsLeft) > 1 {
		g.partsLeft = g.partsLeft[1:]
		g.state = Alone
		return nil
	}
	g.allParts = nil
	g.partsLeft = nil
	if g.refusals == nil {
		return nil
	}
	refusals := Refusals{member.Name: g.refusals}
	g.refusals = nil
	g.state = Refused
	l.refusals[member.Name]++
	return refusals
}

// schedule puts a group where it waits for its next attempt.
func (l *Lane) schedule(g *Group, failure Failure, now time.Time) {
	l.register(g)
	switch {
	case g.state == Refused && !g.undo:
		l.backOff(g, now)
	case failure.TimedOutAfter > 0:
		g.settling = &settling{wait: max(failure.TimedOutAfter, minSettling)}
		for _, name := range g.editedNames() {
			l.inFlight[name] = true
		}
		l.asleep.Put(g, now.Add(g.settling.wait))
	case failure.NeedsListing:
		l.AwaitListing(g)
	default:
		l.Return(g)
	}
}

func (l *Lane) backOff(g *Group, now time.Time) {
	if l.singlePass {
		return
	}
	most := mostBackoff
	if g.rejected {
		most = mostRejectedBackoff
	}
	g.Members[0].Cause = queue.Cause{}
	g.urgency = Paced
	g.failures = longRefused
	g.tries = 1 // After a backoff it is not tried twice in a row again.
	l.asleep.Put(g, now.Add(call.Backoff(l.refusals[g.Members[0].Name], firstBackoff, most)))
}

// Accepted notes that the zone has taken a whole batch, so retries need not be slow.
func (l *Lane) Accepted() { l.pace.succeeded() }

// StepDone takes in the success of an attempt that does not settle its name: an undo, a probe, or
// the change of one unit. It reports done if the name has only to be planned once more, as fresh.
func (l *Lane) StepDone(g *Group, now time.Time) (refusals Refusals, done bool) {
	g.Members[0].Gap = false
	g.tries = 0
	if g.undo {
		g.undo = false
	} else {
		refusals = l.advance(g, succeeded)
	}
	if g.state == Done {
		l.unregister(g.Members[0].Name)
		return nil, true
	}
	g.urgency = urgencyOf(g)
	l.schedule(g, Failure{}, now)
	return refusals, false
}
