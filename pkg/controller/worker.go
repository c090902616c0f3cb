package controller

import (
	"context"
	"errors"
	"time"

	"golang.org/x/time/rate"

	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

const (
	// listBurst lets an isolated change through even if another came just before it.
	listBurst = 2
	// zoneAttempts is how often a single pass tries a zone.
	zoneAttempts = 3
)

// schedule is what a zone's worker has done and has to do.
type schedule struct {
	// loaded: the zone has been read whole. tried: that, or it has failed to be. swept: its own
	// names have been marked dirty. settled: and all of those have been dealt with.
	loaded, tried, swept, settled bool
	// mustList and mustCheck come before any write. requested is a listing that someone asked for.
	mustList, mustCheck, requested bool
	// open is set, under NoEvents, from a check for drift until the queue is empty.
	open bool
	// writeFailed is set if the zone's failure is one that a good read does not end.
	writeFailed bool

	retryAt, checkAt, listedAt, syncedAt time.Time
	// listingsBegun numbers the listings, and listing is the last that succeeded.
	listingsBegun, listing uint32
	listings               *rate.Limiter
	// yield cuts short the routine listing in progress, if there is one. yields counts such cuts.
	yield  func()
	yields int
}

type task int

const (
	taskNone task = iota
	taskList
	taskCheck
	taskSync
)

// lanes bound how many zones are at work. Writes, routine reads and failing zones each have their
// own, so that neither a slow listing nor a dead server takes a healthy write's turn.
type lanes struct{ write, read, failing chan struct{} }

func newLanes(n int) lanes {
	return lanes{make(chan struct{}, n), make(chan struct{}, n), make(chan struct{}, n)}
}

// work is the zone's worker.
func (z *zone) work(ctx context.Context) {
	alarm := time.NewTimer(never)
	defer alarm.Stop()
	for ctx.Err() == nil {
		next, lane, wait := z.next()
		alarm.Reset(wait)
		wake := z.wake
		if next != taskNone && lane != z.c.lanes.read {
			wake = nil // nothing could be more urgent
		}
		select {
		case lane <- struct{}{}:
			err := z.do(ctx, next)
			<-lane
			if ctx.Err() == nil {
				z.finish(next, err)
			}
		case <-wake:
		case <-alarm.C:
		case <-ctx.Done():
		}
	}
}

func (z *zone) do(ctx context.Context, t task) error {
	switch t {
	case taskList:
		return z.list(ctx)
	case taskCheck:
		return z.check(ctx)
	default:
		return z.sync(ctx)
	}
}

// next returns what the worker should do and in which lane, or else how long it may sleep.
func (z *zone) next() (task, chan struct{}, time.Duration) {
	c := z.c
	c.mu.Lock()
	defer c.mu.Unlock()
	if z.loaded && c.synced && !z.swept {
		z.sweep()
	}
	z.noteProgress()
	t, urgent, wait := z.choose(time.Now())
	switch {
	case t == taskNone:
		return t, nil, wait
	case z.failure != nil:
		return t, c.lanes.failing, never
	case urgent:
		return t, c.lanes.write, never
	}
	return t, c.lanes.read, never
}

func (z *zone) choose(now time.Time) (_ task, urgent bool, wait time.Duration) {
	opts := &z.c.opts
	listIn, checkIn := never, never
	if len(z.queue.parked) > 0 || z.requested {
		listIn = time.Duration((1 - z.listings.TokensAt(now)) * float64(opts.ListInterval))
	}
	if !z.c.mode.once {
		checkIn = z.checkAt.Sub(now)
	}
	switch {
	case z.givenUp:
		return taskNone, false, never
	case now.Before(z.retryAt):
		return taskNone, false, z.retryAt.Sub(now)
	case z.mustList:
		return taskList, z.loaded, 0
	case z.mustCheck:
		return taskCheck, true, 0
	case listIn <= 0:
		return taskList, true, 0
	case checkIn < -z.c.checkInterval():
		return taskCheck, false, 0 // steady churn must not put it off for ever
	case z.swept && len(z.queue.line) > 0 && (!opts.NoEvents || z.open || !z.settled || z.c.mode.once):
		return taskSync, true, 0
	case checkIn <= 0:
		return taskCheck, false, 0
	}
	return taskNone, false, min(listIn, checkIn)
}

// noteProgress tells whoever waits for the zone that it has come to rest.
func (z *zone) noteProgress() {
	c := z.c
	if z.swept && !z.settled && z.queue.unwitnessed == 0 {
		z.settled = true
		if listener, ok := z.remote.(provider.SyncListener); ok {
			listener.Synced()
		}
	}
	if z.atRest() {
		z.open = false
	}
	if c.mode.once || !c.ready || c.judgeDue {
		nudge(c.wake)
	}
}

func (z *zone) atRest() bool { return z.swept && z.queue.empty() && !z.mustList && !z.mustCheck }

// changed is told by a zone that watches itself.
func (z *zone) changed() {
	z.c.mu.Lock()
	defer z.c.mu.Unlock()
	z.mustCheck = true
	nudge(z.wake)
}

// finish records how a task went.
func (z *zone) finish(t task, err error) {
	c := z.c
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	c.tally.lastAttempt = now
	switch {
	case errors.Is(err, errLeaseOver):
		z.retryAt = now.Add(time.Second) // the lease is about to be renewed or lost
	case err != nil:
		z.retryAt, z.writeFailed = now.Add(z.fail(err, c.mode.once, zoneAttempts)), z.writeFailed || t == taskSync
		z.reportFailure()
	case t == taskSync || !z.writeFailed || z.queue.empty():
		z.health, z.writeFailed = health{}, false
		c.setProblems(subject{zone: z}, nil)
		if z.queue.empty() && z.swept {
			z.syncedAt = now
		}
	}
	if !z.tried {
		z.tried = true
		z.touchKin()
	}
}

// reportFailure gives the zone's failure as the reason for each change that it holds up.
func (z *zone) reportFailure() {
	problem := plan.Problem{Reason: ReasonZoneUnavailable, Message: z.failure.Error()}
	if kind, _ := provider.Classify(z.failure); kind == provider.FailureThrottled && z.failures < zoneAttempts {
		z.c.opts.Log.WithField("zone", z.label()).WithError(z.failure).Debug("Throttled")
		return
	}
	z.c.setProblems(subject{zone: z}, []namedProblem{{"", problem}})
	problem.Message = "zone " + z.label() + " is unavailable, and the change goes out when it is back: " + problem.Message
	for name, why := range z.queue.waiting {
		if !why.at.IsZero() {
			z.c.setProblems(subject{zone: z, name: name}, z.c.forClaimants(name, problem))
		}
	}
}

// touchKin has the apexes planned again that the zone shares with its parent and its children,
// since the parent may hold their ownership records.
func (z *zone) touchKin() {
	if parent := z.parent(); parent != nil {
		parent.enqueue(z.info.Name, cause{unwitnessed: true})
	}
	for _, other := range z.below {
		if other.parent() == z {
			other.enqueue(other.info.Name, cause{unwitnessed: true})
		}
	}
}
