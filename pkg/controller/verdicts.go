package controller

import (
	"slices"
	"sync/atomic"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/awaited"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/problems"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/zone"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/source"
)

// Verdict says whether one generation of an object is in DNS, for the object's status.
type Verdict struct {
	Resource, UID string
	// Generation is zero if there is nothing more to say of the object: it is gone, or not ours.
	Generation int64
	// Reason is empty if the zones hold all that the generation asks for, and nothing that it has given up.
	// Otherwise it is that of the first problem. Name is the name that the problem concerns, if any.
	Reason plan.Reason
	Name   string
	// Message is that of the problem, and so is fit for the object's owner to read.
	Message string
	// Acknowledged is what the object's status says already. It is set only in the first verdict on an
	// object, since the status may not show the earlier verdicts yet.
	Acknowledged endpoint.Acknowledgement
}

// RepeatVerdicts has Options.OnVerdict hear of every object again, as after a start.
func (c *Controller) RepeatVerdicts() {
	if l := c.loop.Load(); l != nil {
		l.verdicts.repeat()
		l.wake.Send()
	}
}

// verdicts tells Options.OnVerdict of the objects whose claims have a Generation. It is nil if nobody
// listens, and its methods then do nothing.
//
// After a change, an object awaits its names in the tracker. After a sweep, that would take memory for
// every object at once. So the objects are judged when the sweep is over, and await only what it has left.
type verdicts struct {
	tell    func(Verdict)
	filter  endpoint.DomainFilter
	router  *router
	tracker *awaited.Tracker[*zone.Zone]
	// swept is set from the first sweep on, and repeatDue by [Controller.RepeatVerdicts].
	swept, repeatDue atomic.Bool

	// These belong to the loop's goroutine. allDue is set from a sweep until all objects have been judged.
	allDue bool
	told   toldVerdicts
}

// newVerdicts returns nil unless the loop is one that puts all it can into DNS.
func newVerdicts(options Options, j job, r *router) *verdicts {
	if options.OnVerdict == nil || options.DryRun || j.adopt || j.releaseDeletions {
		return nil
	}
	return &verdicts{
		tell: options.OnVerdict, filter: options.Filter, router: r,
		tracker: awaited.NewTracker[*zone.Zone](), told: newToldVerdicts(),
	}
}

// hasStatus reports whether a claim, which may be nil, is that of an object which gets verdicts.
func hasStatus(claim *endpoint.Claim) bool { return claim != nil && claim.Generation != 0 }

// claimChanged must be called before the names are handed to their zones.
func (v *verdicts) claimChanged(update source.Update, names []string) {
	switch {
	case v == nil || !v.swept.Load():
	case hasStatus(update.Claim):
		v.tracker.Await(update.Resource, names, v.router.claims.Revision())
	default:
		v.tracker.Forget(update.Resource)
	}
}

// restart must be called before all names are handed to their zones again.
func (v *verdicts) restart() {
	if v != nil {
		v.swept.Store(true)
		v.tracker.Clear()
		v.allDue = true
	}
}

// repeat has every verdict told again, since the statuses may no longer say what was told.
func (v *verdicts) repeat() {
	if v != nil {
		v.repeatDue.Store(true)
	}
}

// settledHook returns [zone.Hooks].Settled.
func (v *verdicts) settledHook() func(zone.Settled) {
	if v == nil {
		return nil
	}
	return func(s zone.Settled) {
		unfinished := slices.DeleteFunc(s.Unfinished, func(resource string) bool { return !hasStatus(v.router.claims.Claim(resource)) })
		v.tracker.Settle(s.Name, s.Zone, s.Revision, unfinished)
	}
}

func (v *verdicts) noticed(notice problems.Notice) {
	switch {
	case v == nil:
	case notice.Problem.Resource != "":
		v.tracker.Touch(notice.Problem.Resource)
	case notice.Problem.Reason == ReasonZoneUnavailable:
		v.tracker.TouchWaiting()
	}
}

// deliver tells the verdicts that have changed.
func (v *verdicts) deliver(layout *zone.Layout) {
	if v == nil {
		return
	}
	if v.repeatDue.Swap(false) {
		v.told = newToldVerdicts()
		v.allDue = true
	}
	// Until a zone has been surveyed, it may yet find records that an object gave up before the start.
	unsurveyed := func(z *zone.Zone) bool { return z.Status().Outage.Err == nil && !z.Surveyed() }
	if !v.allDue && !v.tracker.HasChanges() || slices.ContainsFunc(layout.All(), unsurveyed) {
		return
	}
	if v.allDue {
		v.allDue = false
		for claim := range v.router.claims.All() {
			if hasStatus(claim) {
				v.awaitPending(layout, claim)
				v.deliverOne(layout, claim.Resource)
			}
		}
	}
	for _, resource := range v.tracker.TakeChanged() {
		v.deliverOne(layout, resource)
	}
}

// awaitPending has an object await those of its names that a sweep has not finished with, because
// a write has failed or a zone is down.
func (v *verdicts) awaitPending(layout *zone.Layout, claim *endpoint.Claim) {
	for _, name := range v.namesOf(claim) {
		serving := layout.Serving(name)
		if !slices.ContainsFunc(serving, func(z *zone.Zone) bool { return z.Pending(name) }) {
			continue
		}
		v.tracker.Await(claim.Resource, []string{name}, v.router.claims.Revision())
		for _, z := range serving {
			z.PlanOnceMore(name)
		}
	}
}

func (v *verdicts) deliverOne(layout *zone.Layout, resource string) {
	// Under the router's lock, a new claim is never seen without the waits for its names.
	v.router.mu.Lock()
	claim := v.router.claims.Claim(resource)
	awaitedNames := v.tracker.Awaited(resource, layout.Serving)
	v.router.mu.Unlock()

	verdict, reached := v.judge(layout, resource, claim, awaitedNames)
	last, wasTold := v.told.last(resource)
	switch {
	case !reached:
		return
	case !wasTold && verdict.Generation == 0:
		return
	case !wasTold && verdict.Reason == "" && claim.Acknowledged == endpoint.AcknowledgedReady:
		return
	}
	v.told.note(verdict, claim)
	if verdict == last {
		return
	}
	if !wasTold {
		verdict.Acknowledged = claim.Acknowledged
	}
	v.tell(verdict)
}

// judge reaches no verdict while a name is awaited and nothing stands in its way.
func (v *verdicts) judge(layout *zone.Layout, resource string, claim *endpoint.Claim, awaitedNames []string) (verdict Verdict, reached bool) {
	verdict.Resource = resource
	if !hasStatus(claim) {
		return verdict, true
	}
	names := v.namesOf(claim)
	if len(names) == 0 && len(claim.AllNames()) > 0 {
		return verdict, true // All its names are for a controller with another domain filter.
	}
	verdict.UID = claim.UID
	verdict.Generation = int64(claim.Generation)

	found := problemsOf(claim)
	for _, name := range slices.Concat(names, awaitedNames) {
		if len(found) > 0 {
			break
		}
		_, isAwaited := slices.BinarySearch(awaitedNames, name)
		found = v.problemsAt(layout, name, claim.Resource, isAwaited)
	}
	if len(found) == 0 {
		return verdict, len(awaitedNames) == 0
	}
	verdict.Reason = found[0].Reason
	verdict.Name = found[0].Name
	verdict.Message = found[0].Message
	return verdict, true
}

// namesOf returns those of a claim's names that are within the filter.
func (v *verdicts) namesOf(claim *endpoint.Claim) []string {
	return slices.DeleteFunc(claim.AllNames(), func(name string) bool { return !v.filter.Match(name) })
}

// problemsAt returns an object's problems at name. Of a name that is awaited, it leaves out what
// the planner found, since that may have been for an earlier generation.
func (v *verdicts) problemsAt(layout *zone.Layout, name, resource string, isAwaited bool) []problems.Problem {
	serving := layout.Serving(name)
	var found []problems.Problem
	if len(serving) == 0 {
		found = slices.DeleteFunc(noZoneProblems(name, v.router.claims.Claimants(name)), func(p problems.Problem) bool { return p.Expected })
	}
	for _, z := range serving {
		found = append(found, v.router.problems.Of(problems.Subject{Zone: z.Key, Name: name})...)
	}
	found = slices.DeleteFunc(found, func(p problems.Problem) bool {
		holdsUpWrite := slices.Contains([]plan.Reason{ReasonRefused, ReasonZoneUnavailable, ReasonDeletionHeld, ReasonContested}, p.Reason)
		return p.Resource != resource || isAwaited && !holdsUpWrite
	})
	if isAwaited {
		for _, z := range serving {
			found = append(found, v.router.problems.Of(problems.Subject{Zone: z.Key})...)
		}
	}
	return found
}
