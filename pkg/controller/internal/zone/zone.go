// Package zone keeps one zone in step with the claims. Each zone has one worker, which plans the
// names in the zone's queue against the zone's mirror, and writes them in batches.
//
// A [Zone] is what other goroutines see of that: a queue to add names to, and a status. A [Table]
// says which zones serve a name.
package zone

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/call"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/deadline"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/mirror"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/problems"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/queue"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/reader"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/recovery"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// Zone is the state of one zone. A new one is made whenever this replica gains or loses the lead. Its
// methods are safe for concurrent use.
type Zone struct {
	Info provider.ZoneInfo
	// Key identifies the zone in problems and before the guard.
	Key problems.Zone

	env    *Environment
	remote provider.Zone
	// domains narrow the names that a zone above the domain filter takes. There are none for any other zone.
	domains []string
	traits  plan.Traits
	standby bool

	calls   *call.Caller
	mirror  *mirror.Mirror
	reader  *reader.Reader
	queue   queue.Queue
	retries *recovery.Lane
	worker  *worker
	wake    deadline.Signal

	mu       sync.Mutex
	status   Status
	requests requests
	// confirming is set from a request to confirm a listing until the next listing.
	confirming bool
	// interrupt cuts short the routine listing in progress. It is nil if there is none.
	interrupt func()
}

// requests are what other goroutines have asked the worker to do.
type requests struct {
	sweep, listing, catchUp bool
	// counter is the zone as the latest list of zones gave it, or nil.
	counter provider.Counter
}

// New returns a zone that does nothing until it is [Zone.Run]. One that stands by never does anything.
func New(env *Environment, selected Selected, standby bool) *Zone {
	info := selected.Zone.Info()
	z := &Zone{
		Info:    info,
		Key:     problems.Zone{ID: info.ID, Label: cmp.Or(info.Name, info.ID)},
		env:     env,
		remote:  selected.Zone,
		domains: selected.Domains,
		traits:  plan.TraitsOf(info),
		standby: standby,
		calls:   call.NewCaller(env.Hooks.Called),
		mirror:  mirror.New(info.Name, env.OwnershipPrefix),
		retries: recovery.NewLane(env.SinglePass),
		wake:    deadline.NewSignal(),
	}
	z.reader = reader.New(z.remote, z.calls, z.mirror, func(drift reader.Drift) { z.worker.syncer.drifted(drift) })
	z.worker = newWorker(z)
	if !standby {
		z.status.State = Standby.next(startsLeading)
	}
	return z
}

// Run works on the zone until ctx ends. It returns only when all calls of the provider have.
func (z *Zone) Run(ctx context.Context) {
	if z.standby {
		<-ctx.Done()
		return
	}
	var watching sync.WaitGroup
	if watcher, ok := z.remote.(provider.Watcher); ok && !z.env.SinglePass {
		watching.Go(func() { watcher.Watch(ctx, z.requestCatchUp) })
	}
	z.worker.run(ctx)
	watching.Wait()
}

// Selected returns what the zone was made from.
func (z *Zone) Selected() Selected { return Selected{Zone: z.remote, Domains: z.domains} }

// Takes reports whether the zone takes a name that lies within it.
func (z *Zone) Takes(name string) bool {
	inDomain := func(domain string) bool { return endpoint.InDomain(name, domain) }
	return z.Info.Filter.Match(name) && (z.domains == nil || slices.ContainsFunc(z.domains, inDomain))
}

// Enqueue has a name planned again.
func (z *Zone) Enqueue(name string, cause queue.Cause) {
	if z.standby || z.env.OnlyNames != nil && !z.env.OnlyNames[name] {
		return
	}
	ofFirstSweep := cause == queue.Cause{Unwitnessed: true} && z.Status().State < FirstSync
	cause.Listing = z.reader.ListingsBegun()
	// A sweep and a drift bring no new information about the zone, so the last listing is recent enough.
	if !cause.Unwitnessed && !cause.Drift {
		cause.Listing++
	}
	if ofFirstSweep {
		z.queue.AddToBacklog(name, cause)
	} else {
		z.queue.Add(name, cause)
	}
	if cause.Witnessed() {
		z.interruptListing()
	}
	z.wake.Send()
}

// PlanOnceMore makes sure that a plan of the name begins after this call.
func (z *Zone) PlanOnceMore(name string) {
	if !z.queue.Waiting(name) {
		z.Enqueue(name, queue.Cause{Unwitnessed: true})
	}
}

func (z *Zone) interruptListing() {
	z.mu.Lock()
	defer z.mu.Unlock()
	if z.interrupt != nil {
		z.interrupt()
	}
}

func (z *Zone) setInterrupt(interrupt func()) {
	z.mu.Lock()
	defer z.mu.Unlock()
	z.interrupt = interrupt
}

// RequestSweep says that all claimed names are in the queue, and has the names that the zone holds
// for us added. Nothing is planned before the first sweep.
func (z *Zone) RequestSweep() {
	z.request(func(r *requests) { r.sweep = true })
}

// RequestListing has the zone checked for drift at once.
func (z *Zone) RequestListing() {
	z.request(func(r *requests) { r.listing = true })
}

// Counted has the worker compare its mirror with the number of record sets in the latest list of zones.
func (z *Zone) Counted(counter provider.Counter) {
	if !z.standby && !z.env.SinglePass {
		z.request(func(r *requests) { r.counter = counter })
	}
}

// ConfirmListing has the zone listed again if its last listing may be incomplete. Asking again
// meanwhile does not wake the worker.
func (z *Zone) ConfirmListing() {
	z.mu.Lock()
	defer z.mu.Unlock()
	if z.status.ListingUnconfirmed && !z.confirming {
		z.confirming = true
		z.requests.listing = true
		z.wake.Send()
	}
}

// listed publishes that a listing has been accepted.
func (z *Zone) listed() {
	z.mu.Lock()
	defer z.mu.Unlock()
	z.status.State = z.status.State.next(listed)
	z.status.ListingUnconfirmed = z.listingMayBeIncomplete()
	z.confirming = false
}

func (z *Zone) requestCatchUp() {
	z.request(func(r *requests) { r.catchUp = true })
}

func (z *Zone) request(set func(*requests)) {
	z.mu.Lock()
	defer z.mu.Unlock()
	set(&z.requests)
	z.status.Resting = false
	z.status.SweepPending = z.status.SweepPending || z.requests.sweep
	z.wake.Send()
}

// takeRequests returns the requests made since the last call.
func (z *Zone) takeRequests() requests {
	z.mu.Lock()
	defer z.mu.Unlock()
	taken := z.requests
	z.requests = requests{}
	return taken
}

// Pending reports whether the zone still has to plan or write a name.
func (z *Zone) Pending(name string) bool { return z.queue.Has(name) || z.retries.Has(name) }

// Queue describes the zone's queue.
func (z *Zone) Queue() queue.Counts { return z.queue.Counts() }

// Mirror returns the zone's mirror, which the caller must not change.
func (z *Zone) Mirror() *mirror.Mirror { return z.mirror }

// Stuck reports whether a call of the provider has ignored its deadline.
func (z *Zone) Stuck() bool { return z.calls.Stuck() }

// Owned returns the units at name that have records of ours.
func (z *Zone) Owned(name string) []plan.OwnedUnit { return z.env.Planner().Owned(z.view(), name) }
