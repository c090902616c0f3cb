package controller

import (
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/awaited"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/claims"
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

// verdicts tells Options.OnVerdict of the objects whose claims have a Generation. It is nil if nobody
// listens, and its methods then do nothing.
type verdicts struct {
	tell     func(Verdict)
	filter   endpoint.DomainFilter
	claims   *claims.Store
	problems *problems.Set
	tracker  *awaited.Tracker[*zone.Zone]
	// told has the last verdict on each object. It belongs to the loop's goroutine.
	told map[string]Verdict
}

// newVerdicts returns nil unless the loop is one that puts all it can into DNS.
func newVerdicts(options Options, j job, store *claims.Store, set *problems.Set) *verdicts {
	if options.OnVerdict == nil || options.DryRun || j.adopt || j.releaseDeletions {
		return nil
	}
	return &verdicts{
		tell: options.OnVerdict, filter: options.Filter, claims: store, problems: set,
		tracker: awaited.NewTracker[*zone.Zone](), told: map[string]Verdict{},
	}
}

// claimChanged must be called before the names are handed to their zones.
func (v *verdicts) claimChanged(update source.Update, names []string) {
	switch {
	case v == nil:
	case update.Claim == nil || update.Claim.Generation == 0:
		v.tracker.Forget(update.Resource)
	default:
		v.tracker.Follow(update.Claim, names, v.claims.Revision())
	}
}

// restart must be called before all names are handed to their zones again.
func (v *verdicts) restart() {
	if v != nil {
		v.tracker.Restart(v.namesOf, v.claims.Revision())
	}
}

// leadershipChanged has every verdict told again, since another replica may have said otherwise meanwhile.
func (v *verdicts) leadershipChanged() {
	if v != nil {
		clear(v.told)
	}
}

// settledHook returns [zone.Hooks].Settled.
func (v *verdicts) settledHook() func(zone.Settled) {
	if v == nil {
		return nil
	}
	return func(s zone.Settled) { v.tracker.Settle(s.Name, s.Zone, s.Revision, s.Unfinished) }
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
	// Until a zone has been surveyed, it may yet find records that an object gave up before the start.
	unsurveyed := func(z *zone.Zone) bool { return z.Status().Outage.Err == nil && !z.Surveyed() }
	if v == nil || !v.tracker.HasChanges() || slices.ContainsFunc(layout.All(), unsurveyed) {
		return
	}
	for _, progress := range v.tracker.Take(layout.Serving) {
		verdict, reached := v.judge(layout, progress)
		last, wasTold := v.told[progress.Resource]
		switch {
		case !reached || verdict == last:
		case verdict.Generation != 0:
			v.told[progress.Resource] = verdict
			if !wasTold {
				verdict.Acknowledged = progress.Claim.Acknowledged
			}
			v.tell(verdict)
		case wasTold:
			delete(v.told, progress.Resource)
			v.tell(verdict)
		}
	}
}

// judge reaches no verdict while a name is awaited and nothing stands in its way.
func (v *verdicts) judge(layout *zone.Layout, progress awaited.Progress) (verdict Verdict, reached bool) {
	verdict.Resource = progress.Resource
	claim := progress.Claim
	if claim == nil {
		return verdict, true
	}
	names := v.namesOf(claim)
	if len(names) == 0 && len(claims.NamesOf(claim)) > 0 {
		return verdict, true // All its names are for a controller with another domain filter.
	}
	verdict.UID = claim.UID
	verdict.Generation = claim.Generation

	found := problemsOf(claim)
	for _, name := range slices.Concat(names, progress.Awaited) {
		if len(found) > 0 {
			break
		}
		_, isAwaited := slices.BinarySearch(progress.Awaited, name)
		found = v.problemsAt(layout, name, claim.Resource, isAwaited)
	}
	if len(found) == 0 {
		return verdict, len(progress.Awaited) == 0
	}
	verdict.Reason = found[0].Reason
	verdict.Name = found[0].Name
	verdict.Message = found[0].Message
	return verdict, true
}

// namesOf returns those of a claim's names that are within the filter.
func (v *verdicts) namesOf(claim *endpoint.Claim) []string {
	return slices.DeleteFunc(claims.NamesOf(claim), func(name string) bool { return !v.filter.Match(name) })
}

// problemsAt returns an object's problems at name. Of a name that is awaited, it leaves out what
// the planner found, since that may have been for an earlier generation.
func (v *verdicts) problemsAt(layout *zone.Layout, name, resource string, isAwaited bool) []problems.Problem {
	serving := layout.Serving(name)
	var found []problems.Problem
	if len(serving) == 0 {
		found = slices.DeleteFunc(noZoneProblems(name, v.claims.Claimants(name)), func(p problems.Problem) bool { return p.Expected })
	}
	for _, z := range serving {
		found = append(found, v.problems.Of(problems.Subject{Zone: z.Key, Name: name})...)
	}
	found = slices.DeleteFunc(found, func(p problems.Problem) bool {
		holdsUpWrite := slices.Contains([]plan.Reason{ReasonRefused, ReasonZoneUnavailable, ReasonDeletionHeld, ReasonContested}, p.Reason)
		return p.Resource != resource || isAwaited && !holdsUpWrite
	})
	if isAwaited {
		for _, z := range serving {
			found = append(found, v.problems.Of(problems.Subject{Zone: z.Key})...)
		}
	}
	return found
}
