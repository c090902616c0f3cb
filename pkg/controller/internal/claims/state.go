package claims

import "github.com/hostmaster-dns/hostmaster/pkg/plan"

// state is where a claimant stands with one unit of a name.
type state int

const (
	// gone is no claimant at all.
	gone state = iota
	// active wants the unit, and has targets for it.
	active
	// broken cannot be understood, and keeps what is published.
	broken
	// addressless has no targets, and keeps what is published until the grace period ends.
	addressless
	// lapsed has had no targets for longer than the grace period.
	lapsed
	// leaving was seen to give the unit up, and keeps it until the deletion delay ends.
	leaving
	// left is the evidence that the unit's deletion was witnessed. It stays until every zone has used it.
	left
)

// event is what happens to a claimant.
type event int

const (
	// The object asks for the unit: with targets, without any, or in a way that cannot be understood.
	asksWithTargets event = iota
	asksWithoutTargets
	asksBrokenly
	// becomesUnreadable means that the object is too broken to tell whether it asks for the unit.
	becomesUnreadable
	// givesUp means that the watch showed the object no longer asking for the unit.
	givesUp
	// vanishes means that a listing found the object no longer asking for the unit.
	vanishes
	// timeIsUp ends the grace period or the deletion delay.
	timeIsUp

	eventCount
)

// next is the table of transitions.
func (s state) next(e event) state {
	return [...][eventCount]state{
		//           withTargets, withoutTargets, brokenly, unreadable, givesUp, vanishes, timeIsUp
		gone:        {active, addressless, broken, gone, gone, gone, gone},
		active:      {active, addressless, broken, broken, leaving, gone, active},
		broken:      {active, addressless, broken, broken, leaving, gone, broken},
		addressless: {active, addressless, broken, broken, leaving, gone, lapsed},
		lapsed:      {active, lapsed, broken, broken, leaving, gone, lapsed},
		leaving:     {active, addressless, broken, leaving, leaving, leaving, left},
		left:        {active, addressless, broken, left, left, left, left},
	}[s][e]
}

// stateOf reads a claimant's state from the two fields in which the planner has it.
func stateOf(claimant plan.Claimant) state {
	switch claimant.Standing {
	case plan.Paused:
		if claimant.Addressless {
			return addressless
		}
		return broken
	case plan.Lapsed:
		return lapsed
	case plan.Leaving:
		return leaving
	case plan.Left:
		return left
	default:
		return active
	}
}

// withState is the reverse of stateOf.
func withState(claimant plan.Claimant, s state) plan.Claimant {
	claimant.Addressless = s == addressless || s == lapsed
	claimant.Standing = [...]plan.Standing{
		active: plan.Active, broken: plan.Paused, addressless: plan.Paused,
		lapsed: plan.Lapsed, leaving: plan.Leaving, left: plan.Left,
	}[s]
	return claimant
}
