package guard

import (
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/problems"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

// state is how far a deletion has come. In any state it ends when its name is wanted again.
type state int

const (
	// delayed waits for others that may belong to the same accident.
	delayed state = iota
	// due waits to be judged.
	due
	// released may be written.
	released
	// held is one of too many, and stays so even if the numbers change.
	held
	// blocked waits while it cannot be known whether something wants the name.
	blocked
	// contested has been deleted before and has come back.
	contested
)

type event int

const (
	delayOver event = iota
	cameBack
	foundSafe
	foundTooMany
	foundUnknowable
	blockerChanged
)

// next is the table of transitions. An event that it does not list leaves the state as it is.
func (s state) next(e event) state {
	for _, transition := range [...]struct {
		from state
		on   event
		to   state
	}{
		{delayed, delayOver, due},
		{delayed, cameBack, contested},
		{due, foundSafe, released},
		{due, foundTooMany, held},
		{due, foundUnknowable, blocked},
		{blocked, blockerChanged, due},
	} {
		if transition.from == s && transition.on == e {
			return transition.to
		}
	}
	return s
}

// reason returns what is reported of a deletion in this state, or "" if nothing is.
func (s state) reason() plan.Reason {
	switch s {
	case held, blocked:
		return problems.ReasonDeletionHeld
	case contested:
		return problems.ReasonContested
	default:
		return ""
	}
}
