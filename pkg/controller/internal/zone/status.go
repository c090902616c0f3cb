package zone

import (
	"time"

	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/call"
)

// State is how far a zone has come in its life. A zone can fail in any state, and then stays in it.
type State int

// The states, in the order in which a zone passes them.
const (
	// Standby is a zone that another replica works on.
	Standby State = iota
	// Loading has not been listed yet.
	Loading
	// Loaded waits for the source to sync.
	Loaded
	// FirstSync works through the names that there were at the start.
	FirstSync
	// Running follows changes.
	Running
)

type event int

const (
	startsLeading event = iota
	listed
	swept
	sweepPlanned

	eventCount
)

// next is the table of transitions.
func (s State) next(e event) State {
	return [...][eventCount]State{
		//         startsLeading, listed, swept, sweepPlanned
		Standby:   {Loading, Standby, Standby, Standby},
		Loading:   {Loading, Loaded, Loading, Loading},
		Loaded:    {Loaded, Loaded, FirstSync, Loaded},
		FirstSync: {FirstSync, FirstSync, FirstSync, Running},
		Running:   {Running, Running, Running, Running},
	}[s][e]
}

// Status describes a zone at one moment.
type Status struct {
	State  State
	Outage call.Outage
	// GivenUp is set when a single pass tries the zone no more.
	GivenUp bool
	// SweepPending is set from a request for a sweep until it has been made.
	SweepPending bool
	// Resting is set if the worker has nothing to do, apart from any names in the queue.
	Resting bool
	// ListingUnconfirmed is set while the mirror rests on one listing that may be incomplete.
	ListingUnconfirmed bool

	// Unwritten counts the names whose last write failed.
	Unwritten int
	// Unwatched counts, by kind, the units of our owner ID that the last sweep left alone because their kind is not read.
	Unwatched map[string]int
	// IdleChecks counts the checks for drift that found none.
	IdleChecks int
	// LastAttempt is when the zone was last checked or written, and LastSync when it was last found as wanted.
	LastAttempt, LastSync time.Time
}

// Tried reports whether the zone has been listed, or has failed to be.
func (s Status) Tried() bool { return s.State > Loading || s.Outage.Err != nil }

// Status returns the zone's present status.
func (z *Zone) Status() Status {
	z.mu.Lock()
	defer z.mu.Unlock()
	return z.status
}

func (z *Zone) updateStatus(update func(*Status)) {
	z.mu.Lock()
	defer z.mu.Unlock()
	update(&z.status)
	// A request that the worker has not seen yet is still to be done.
	z.status.SweepPending = z.status.SweepPending || z.requests.sweep
	z.status.Resting = z.status.Resting && z.requests == requests{}
}

// AtRest reports whether a single pass has nothing more to do in the zone.
func (z *Zone) AtRest() bool {
	// The queue is read first, because the worker clears Resting before it takes a name from the queue.
	empty := z.queue.Counts().All == 0
	status := z.Status()
	return status.GivenUp || empty && status.Resting
}

// Surveyed reports whether the guard has been told of all unwitnessed deletions that the zone holds.
func (z *Zone) Surveyed() bool {
	status := z.Status()
	return status.State >= FirstSync && !status.SweepPending && !status.ListingUnconfirmed && z.queue.Counts().Unwitnessed == 0
}
