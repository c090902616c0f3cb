package guard

import (
	"cmp"
	"iter"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

// Unit is one unit of a name in a zone, with the object that its ownership record names.
type Unit struct {
	Place
	plan.OwnedUnit
}

// Survey is what the guard needs to know of the zones and the claims. It is asked without any lock.
type Survey interface {
	// Owned yields every unit that has records of ours.
	Owned() iter.Seq[Unit]
	// InGrace yields those of them whose objects have all lost their address.
	InGrace() iter.Seq[Unit]
	// Claimants returns the claimants of a name.
	Claimants(name string) []plan.Claimant
}

// Doubts are the reasons not to trust the absence of a claim. Each is worded to follow "but".
type Doubts struct {
	// Everywhere is set if something that cannot be read may want any name.
	Everywhere string
	// ByNamespace and ByKind are the same for the names of one namespace, and of one kind.
	ByNamespace, ByKind map[string]string
	// FilteredOut are the kinds of which the filters pass no object, although there are some.
	FilteredOut []string
}

// candidate is a copy of a pending deletion, to be looked at without the lock.
type candidate struct {
	Unit
	stray    bool
	due      bool
	original *deletion
}

// verdict is the decision on one deletion.
type verdict struct {
	event     event
	why       string
	failsPass bool
}

// Judge decides on the deletions that are due. It returns their places, which have to be planned again.
func (g *Guard) Judge(survey Survey, doubts Doubts) []Place {
	candidates := g.candidates()
	var counts tally
	if g.options.AllowMassDeletion {
		doubts.FilteredOut = nil
	} else {
		counts = count(candidates, survey)
	}

	g.mu.Lock()
	defer g.mu.Unlock()
	var judged []Place
	for _, c := range candidates {
		if !c.due {
			continue
		}
		v := decide(c.Unit, counts, doubts)
		g.advance(c.original, v.event)
		if g.doubtsOutdated {
			g.advance(c.original, blockerChanged)
		}
		c.original.why = v.why
		c.original.failsPass = v.failsPass
		judged = append(judged, c.Place)
	}
	return judged
}

func (g *Guard) candidates() []candidate {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.anyDue = false
	var candidates []candidate
	for place, deletions := range g.pending {
		for _, d := range deletions {
			unit := Unit{place, plan.OwnedUnit{Unit: d.Unit, Resource: d.Resource}}
			candidates = append(candidates, candidate{Unit: unit, stray: d.Stray, due: d.state == due, original: d})
		}
	}
	return candidates
}

const (
	nothingWantsIt = "nothing is known to want the name, but "
	massAdvice     = "; check the filters and the cluster, then use hostmaster release, or --allow-mass-deletion"
)

// decide first checks the reasons that fail a single pass. The doubts about one object or kind come
// last and fail none, because they are reported as that object's or kind's own problem.
func decide(unit Unit, counts tally, doubts Doubts) verdict {
	if doubts.Everywhere != "" {
		return verdict{event: foundUnknowable, why: nothingWantsIt + doubts.Everywhere, failsPass: true}
	}
	kind := endpoint.KindOf(unit.Resource)
	for _, filtered := range doubts.FilteredOut {
		// Without ownership records a unit has no kind, and may be of any.
		if kind == filtered || kind == "" {
			why := "the name would be deleted, but the filters pass no " + filtered + " at all, although there are some"
			return verdict{event: foundTooMany, why: why + massAdvice, failsPass: true}
		}
	}
	if why := counts.tooMany(unit); why != "" {
		return verdict{event: foundTooMany, why: why + massAdvice, failsPass: true}
	}
	if doubt := cmp.Or(doubts.ByKind[kind], doubts.ByNamespace[endpoint.NamespaceOf(unit.Resource)]); doubt != "" {
		return verdict{event: foundUnknowable, why: nothingWantsIt + doubt}
	}
	return verdict{event: foundSafe}
}
