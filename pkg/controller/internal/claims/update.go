package claims

import (
	"slices"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/source"
)

// Effect is what an update has changed.
type Effect struct {
	// Names are those within the filter that have to be planned again.
	Names []string
	// WasBroken is set if the object's earlier claim was one of [Store.Broken].
	WasBroken bool
	// Requested is set if someone has asked for the object's zones to be checked at once.
	Requested bool
}

// Update takes in what one object now claims, which must be [Canonical]. It reports false if that
// is what the object claimed before.
func (s *Store) Update(update source.Update, now time.Time) (effect Effect, changed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	before, claim := s.objects[update.Resource], update.Claim
	if same(before, claim) {
		return effect, false
	}
	kept := s.keptNames[update.Resource]
	names := sortedSet(slices.Concat(kept, before.AllNames(), claim.AllNames()))
	names = slices.DeleteFunc(names, func(name string) bool { return !s.options.Filter.Match(name) })

	s.replaceObject(update, names)
	for _, name := range names {
		s.updateName(name, update, now)
	}
	requested := before != nil && claim != nil && before.Extras().RequestedAt != claim.Extras().RequestedAt
	return Effect{Names: names, WasBroken: isIncomplete(before), Requested: requested}, true
}

func same(a, b *endpoint.Claim) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Equal(b)
}

func (s *Store) replaceObject(update source.Update, names []string) {
	s.revision++
	delete(s.keptNames, update.Resource)
	claim := update.Claim
	if claim == nil {
		delete(s.objects, update.Resource)
		return
	}
	s.objects[claim.Resource] = claim
	if claim.Object != nil {
		s.objectTypes[claim.Kind()] = claim.Object
	}
	if isIncomplete(claim) {
		s.keptNames[claim.Resource] = slices.Clone(names)
	}
}

// isIncomplete reports whether an object may want more names than its claim, which may be nil, gives.
func isIncomplete(claim *endpoint.Claim) bool {
	return claim != nil && (claim.Problem != "" || claim.Extras().HideNames())
}

// updateName moves the object's claimants at one name on, and adds those that are new.
func (s *Store) updateName(name string, update source.Update, now time.Time) {
	earlier := s.byName[name].of(update.Resource)
	requests := requestsAt(update.Claim, name)
	for _, claimant := range earlier {
		s.moveOn(name, claimant, requestFor(claimant, requests, earlier), update, now)
	}
	for _, r := range requests {
		if r.answered {
			continue
		}
		claimant := r.claimant
		// What a listing finds without targets may have had some before we looked.
		claimant.Unknown = r.event != asksWithTargets && !update.Witnessed
		s.enter(name, claimant, gone.next(r.event), now)
	}
}

// moveOn applies an update to an earlier claimant. The request is nil if none continues it.
func (s *Store) moveOn(name string, claimant plan.Claimant, r *request, update source.Update, now time.Time) {
	from := stateOf(claimant)
	to := from.next(eventFor(name, claimant, r, update))
	switch {
	case to == gone:
		s.remove(name, claimant)
		return
	case to == active:
		next := r.claimant
		if from != left {
			// What the zone has shown of the object outlasts a change of its claim.
			next.Proven = claimant.Proven
			next.Held = claimant.Held
		}
		s.enter(name, next, active, now)
	case from == left && to != left:
		// The object has come back, and its old targets say nothing about it any more.
		s.remove(name, claimant)
		return
	case to != from:
		// The claimant keeps its last good claim, which says which published values are its own.
		s.enter(name, claimant, to, now)
	}
	if r != nil {
		r.answered = true
	}
}

func eventFor(name string, claimant plan.Claimant, r *request, update source.Update) event {
	from := stateOf(claimant)
	gaveUpEarlier := from == leaving || from == left
	// An object that has no grace period gives a name up by losing its address.
	givenUpWithAddress := r != nil && r.event == asksWithoutTargets && r.claimant.NoGrace && from != lapsed
	switch {
	case r != nil && !givenUpWithAddress:
		return r.event
	case update.Claim != nil && update.Claim.MayMean(name):
		return becomesUnreadable
	case r == nil && !gaveUpEarlier && claimant.Family.FollowsAddresses() && update.Claim.MayWant(name):
		return asksWithoutTargets
	case update.Witnessed:
		return givesUp
	default:
		return vanishes
	}
}
