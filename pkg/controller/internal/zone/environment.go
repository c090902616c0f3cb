package zone

import (
	"time"

	"github.com/sirupsen/logrus"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/call"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/claims"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/guard"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/problems"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/writer"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

// Environment is what all zones share. It does not change once a zone has been made.
type Environment struct {
	Settings
	Claims   *claims.Store
	Guard    *guard.Guard
	Problems *problems.Set
	Table    *Table
	// Planner returns the planner to use now. There is a new one whenever a kind becomes readable.
	Planner func() *plan.Planner
	Slots   Slots
	Hooks   Hooks
	Log     logrus.FieldLogger
}

// Settings say how the zones are worked on. Package controller explains those that are its options.
type Settings struct {
	Filter                 endpoint.DomainFilter
	Interval, ListInterval time.Duration
	NoEvents               bool
	AssumeAddresses        bool
	WriteMode              writer.Mode
	Lease                  writer.Lease
	// OwnershipPrefix is how the values of our ownership records start.
	OwnershipPrefix string

	// SinglePass means that nobody waits for a backoff or for drift.
	SinglePass bool
	// OnlyNames, if it is not nil, has the only names to work on.
	OnlyNames map[string]bool
	// OnlyReleased leaves out every change that is not a deletion which the guard has released.
	OnlyReleased bool
	// Adopt and AdoptFrom go into each [plan.Request].
	Adopt     bool
	AdoptFrom string
}

// Hooks are how a worker tells of its work. It calls them with no lock held.
type Hooks struct {
	Called  call.Observer
	Written func(Written)
	// Kept hears why a record stays that no object wants.
	Kept func(name string, problem plan.Problem)
	// Settled hears that a name needs no more writes. It may be nil.
	Settled func(Settled)
	// DeletionDealtWith hears that a zone is done with a name that an object was seen to give up.
	DeletionDealtWith func(name string)
	// Progressed hears that the status or the queue of a zone may have changed. It may block to slow the worker down.
	Progressed func()
}

// Written is a change that has taken effect.
type Written struct {
	Zone   problems.Zone
	Change endpoint.Change
	// Repair is set if the change put right what someone else had changed.
	Repair bool
	// Latency is the time since an object was seen to change, or zero if that was not the cause.
	Latency time.Duration
}

// Settled is a name whose plan has been carried out in one zone.
type Settled struct {
	Zone *Zone
	Name string
	// Revision is one of the claim store that the plan is no older than.
	Revision uint64
	// Unfinished are the objects that have given up records at the name, whose deletion is still to come.
	Unfinished []string
}

// Slots bound how many zones are at work. Writes, routine reads and retries each have their own, so
// that neither a slow listing nor a dead server takes the turn of a fresh change.
type Slots struct{ write, read, retry chan struct{} }

// NewSlots returns n slots of each sort.
func NewSlots(n int) Slots {
	return Slots{write: make(chan struct{}, n), read: make(chan struct{}, n), retry: make(chan struct{}, n)}
}
