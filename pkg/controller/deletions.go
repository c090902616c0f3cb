package controller

import (
	"cmp"
	"iter"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/claims"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/guard"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/problems"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/queue"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/zone"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/source"
)

// guardPatience is how often in a row a zone may fail before the guard stops waiting and counts without it.
const guardPatience = 10

// judgeWhenSurveyed judges the deletions that are due, if it can. A listing that has left records
// out would hide some deletions from the count, so it has the doubtful ones confirmed.
func (l *loop) judgeWhenSurveyed() {
	for _, z := range l.table.Layout().All() {
		z.ConfirmListing()
	}
	if l.allSurveyed() {
		l.judgeDeletions()
	}
}

// allSurveyed reports whether every zone has told the guard of its unwitnessed deletions, so that they are judged as a whole.
func (l *loop) allSurveyed() bool {
	if l.intake.sweepDue.Load() {
		return false
	}
	return !slices.ContainsFunc(l.table.Layout().All(), func(z *zone.Zone) bool {
		status := z.Status()
		hopeless := status.GivenUp || !l.job.singlePass && status.Outage.Failures >= guardPatience
		return status.State != zone.Standby && !hopeless && !z.Surveyed()
	})
}

// judgeDeletions has the guard decide, and the zones carry out or report what it has decided.
func (l *loop) judgeDeletions() {
	layout := l.table.Layout()
	byKey := map[problems.Zone]*zone.Zone{}
	for _, z := range layout.All() {
		byKey[z.Key] = z
	}
	for _, place := range l.guard.Judge(survey{layout: layout, claims: l.claims}, l.doubts()) {
		if z := byKey[place.Zone]; z != nil {
			z.Enqueue(place.Name, queue.Cause{})
		}
	}
}

// doubts returns the objects and kinds that cannot be read, and so may want names that no claim shows.
func (l *loop) doubts() guard.Doubts {
	doubts := guard.Doubts{ByNamespace: map[string]string{}, ByKind: map[string]string{}}
	// Without ownership records, nothing shows which names belonged to an object or to a kind.
	anonymous := l.options.NoRegistry

	broken := l.claims.Broken()
	slices.SortFunc(broken, func(a, b *endpoint.Claim) int { return cmp.Compare(b.Resource, a.Resource) })
	for _, claim := range broken {
		doubt := claim.Resource + " cannot be understood and may want it; fix that first"
		switch {
		case len(claim.Extras().Unclear) > 0 && anonymous:
			doubts.Everywhere = doubt
		case claim.Problem == "":
			if anonymous {
				doubts.Everywhere = claim.Resource + " takes names from an object that is missing, and may want it; fix that first"
			}
		case anonymous || claim.Unreadable:
			doubts.Everywhere = doubt
		case len(claim.Names)+len(claim.Records) == 0:
			// It may hold records whose ownership records still name an object that it has replaced.
			doubts.ByNamespace[claim.Namespace()] = doubt
		}
	}
	for _, z := range l.table.Layout().All() {
		if !l.options.AllowMassDeletion && !l.job.releaseDeletions && missingFromCount(z) {
			doubts.Everywhere = "zone " + z.Key.Label + " has failed, so it is not known how many names are going; fix that first"
		}
	}
	for _, status := range l.kinds.statuses() {
		if status.AllFilteredOut {
			doubts.FilteredOut = append(doubts.FilteredOut, status.Kind)
		}
		if status.State == source.KindLive {
			continue
		}
		doubt := "objects of kind " + status.Kind + " cannot be read and may want it; fix that first"
		doubts.ByKind[status.Kind] = doubt
		if anonymous {
			doubts.Everywhere = doubt
		}
	}
	return doubts
}

// missingFromCount reports whether a single pass gave up on a zone before its deletions were counted.
// The failure may be temporary, so the count cannot be trusted. A denial of access is taken to be lasting.
func missingFromCount(z *zone.Zone) bool {
	status := z.Status()
	failure, _ := provider.Classify(status.Outage.Err)
	return status.GivenUp && failure != provider.FailureDenied && !z.Surveyed()
}

// survey implements [guard.Survey].
type survey struct {
	layout *zone.Layout
	claims *claims.Store
}

func (s survey) Claimants(name string) []plan.Claimant { return s.claims.Claimants(name) }

func (s survey) Owned() iter.Seq[guard.Unit] {
	return func(yield func(guard.Unit) bool) {
		for _, z := range s.layout.All() {
			for name := range z.Mirror().Names() {
				if !yieldOwned(z, name, yield) {
					return
				}
			}
		}
	}
}

func (s survey) InGrace() iter.Seq[guard.Unit] {
	return func(yield func(guard.Unit) bool) {
		for name := range s.claims.Names() {
			if !slices.ContainsFunc(s.claims.Claimants(name), addressless) {
				continue
			}
			yieldIfInGrace := func(unit guard.Unit) bool {
				ofUnit := guard.ClaimantsOf(unit, s)
				inGrace := slices.ContainsFunc(ofUnit, addressless) && !slices.ContainsFunc(ofUnit, keepsWithoutGrace)
				return !inGrace || yield(unit)
			}
			for _, z := range s.layout.Serving(name) {
				if !yieldOwned(z, name, yieldIfInGrace) {
					return
				}
			}
		}
	}
}

func addressless(c plan.Claimant) bool       { return c.Addressless }
func keepsWithoutGrace(c plan.Claimant) bool { return c.Keeps() && !c.Addressless }

func yieldOwned(z *zone.Zone, name string, yield func(guard.Unit) bool) bool {
	for _, owned := range z.Owned(name) {
		if !yield(guard.Unit{Place: guard.Place{Zone: z.Key, Name: name}, OwnedUnit: owned}) {
			return false
		}
	}
	return true
}
