package claims

import (
	"slices"
	"time"

	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

// evidenceLife is how long a witnessed deletion is remembered for a standby or a failing zone.
const evidenceLife = time.Hour

// claimantKey names the deadline of a claimant.
type claimantKey struct {
	name, resource string
	unit           plan.Unit
}

func keyOf(name string, claimant plan.Claimant) claimantKey {
	return claimantKey{name: name, resource: claimant.Resource, unit: claimant.Unit()}
}

// enter stores a claimant in a new state, and sets the deadline that ends the state.
func (s *Store) enter(name string, claimant plan.Claimant, to state, now time.Time) {
	lasts, timed := s.durationOf(to, claimant)
	if timed && lasts <= 0 {
		s.enter(name, claimant, to.next(timeIsUp), now)
		return
	}
	s.store(name, withState(claimant, to))
	if timed {
		s.deadlines.Put(keyOf(name, claimant), now.Add(lasts))
	} else {
		s.deadlines.Cancel(keyOf(name, claimant))
	}
}

func (s *Store) durationOf(of state, claimant plan.Claimant) (lasts time.Duration, timed bool) {
	switch {
	case of == addressless && claimant.NoGrace:
		return 0, true
	case of == addressless:
		return s.options.EmptyTargetGrace, true
	case of == leaving:
		return s.options.DeletionDelay, true
	case of == left:
		return evidenceLife, true
	}
	return 0, false
}

// Expiry is a deadline that has passed at a name.
type Expiry struct {
	Name string
	Kind ExpiryKind
}

// ExpiryKind says which deadline it was.
type ExpiryKind int

// The kinds of expiry.
const (
	// DelayOver means that the name may now be deleted, as witnessed.
	DelayOver ExpiryKind = iota
	// GraceOver means that the name may now be deleted, as unwitnessed.
	GraceOver
	// EvidenceOld means that a witnessed deletion has waited an hour for its zones. It is told again
	// every hour, until [Store.ForgetLeft].
	EvidenceOld
)

// NextDeadline returns when [Store.Expire] will next have something to do, or the zero time.
func (s *Store) NextDeadline() time.Time {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.deadlines.Next()
}

// Expire moves on one claimant whose deadline has passed. It reports false if there is none.
func (s *Store) Expire(now time.Time) (Expiry, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	key, due := s.deadlines.PopDue(now)
	if !due {
		return Expiry{}, false
	}
	claimant, _ := s.byName[key.name].get(key.resource, key.unit)
	from := stateOf(claimant)
	s.enter(key.name, claimant, from.next(timeIsUp), now)
	switch from {
	case leaving:
		return Expiry{Name: key.name, Kind: DelayOver}, true
	case addressless:
		return Expiry{Name: key.name, Kind: GraceOver}, true
	default:
		return Expiry{Name: key.name, Kind: EvidenceOld}, true
	}
}

// ForgetLeft drops the claimants that have left a name, once no zone has a use for them.
func (s *Store) ForgetLeft(name string, now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// While one claimant is still leaving, the zones have not deleted the name. They will need the
	// evidence of the others then, since its own may not be enough.
	if slices.ContainsFunc(s.byName[name], func(c plan.Claimant) bool { return stateOf(c) == leaving }) {
		return
	}
	// Going backwards, a removal moves none of the claimants that are still to be looked at.
	for _, claimant := range slices.Backward(s.byName[name]) {
		if stateOf(claimant) != left {
			continue
		}
		// An object without a grace period has left although it still asks for the name. It stays
		// on as lapsed, so that it is given a reason.
		stillAsks := slices.ContainsFunc(requestsAt(s.objects[claimant.Resource], name), func(r request) bool {
			return r.claimant.Unit() == claimant.Unit()
		})
		if stillAsks {
			s.enter(name, claimant, lapsed, now)
		} else {
			s.remove(name, claimant)
		}
	}
}
