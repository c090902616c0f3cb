package zone

import (
	"context"
	"errors"
	"time"

	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/deadline"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// maxInterruptions is how often in a row a routine listing gives way to a change.
const maxInterruptions = 2

var errInterrupted = errors.New("the listing gave way to a change")

// worker is the goroutine of one zone. It does one task at a time, so that no two calls on the zone overlap.
type worker struct {
	zone     *Zone
	schedule schedule
	syncer   *syncer
	health   health
	sweepDue bool
	// interruptions counts the routine listings in a row that were cut short.
	interruptions int
}

func newWorker(z *Zone) *worker {
	return &worker{zone: z, schedule: newSchedule(&z.env.Settings), syncer: newSyncer(z), health: health{zone: z}}
}

func (w *worker) run(ctx context.Context) {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for ctx.Err() == nil {
		next, wakeAt := w.choose()
		w.zone.env.Hooks.Progressed()
		deadline.Arm(timer, wakeAt)
		slot := w.slotFor(next)
		select {
		case slot <- struct{}{}:
			answered := w.syncer.answered
			err := w.do(ctx, next)
			<-slot
			if ctx.Err() == nil {
				w.finish(next, err, w.syncer.answered > answered)
			}
		case <-w.wakeFor(slot):
		case <-timer.C:
		case <-ctx.Done():
		}
	}
}

// choose brings the status up to date and returns the next task. If there is none, it returns when to look again.
func (w *worker) choose() (next task, wakeAt time.Time) {
	z := w.zone
	w.takeRequests()
	w.advanceState()
	now := time.Now()
	repairsAt := w.syncer.settler.repairs.advance(now, z.Enqueue)
	delayedAt := z.queue.Advance(now)
	status := z.Status()
	at := situation{
		now: now, state: status.State, queue: z.queue.Counts(), retries: z.retries.Outlook(now), latest: z.reader.Latest(),
		listsToWrite: z.readsBeforeWriting() && !z.reader.ReadsNames(),
	}
	if at.queue.All == 0 {
		w.schedule.eventsDue = false
	}
	givenUp := status.GivenUp || z.retries.Hopeless()
	if !givenUp {
		next, wakeAt = w.schedule.choose(at)
	}
	z.updateStatus(func(s *Status) {
		s.GivenUp = givenUp
		s.Resting = next == taskNone && s.State == Running && w.schedule.need == needNothing && at.retries.Idle()
		s.Unwritten = z.retries.Unwritten()
	})
	if next != taskNone || givenUp {
		return next, time.Time{}
	}
	return taskNone, deadline.Earliest(wakeAt, repairsAt, delayedAt)
}

func (w *worker) takeRequests() {
	asked := w.zone.takeRequests()
	w.sweepDue = w.sweepDue || asked.sweep
	w.schedule.listingRequested = w.schedule.listingRequested || asked.listing
	if asked.catchUp {
		w.schedule.need = max(w.schedule.need, needCatchUp)
	}
	if asked.counter == nil {
		return
	}
	if sets, ok := asked.counter.Count(); ok {
		w.schedule.counted(time.Now(), sets == w.zone.mirror.Sets())
	} else {
		w.schedule.notCounted(time.Now())
	}
}

// advanceState takes the zone through the steps of its life that need no call of the provider.
func (w *worker) advanceState() {
	z := w.zone
	if w.sweepDue && z.Status().State >= Loaded {
		w.sweepDue = false
		unwatched := z.sweep()
		w.syncer.batchSize.Swept(z.queue.Counts().InLine, z.mirror.Len())
		z.updateStatus(func(s *Status) {
			s.State = s.State.next(swept)
			s.SweepPending = false
			s.Unwatched = unwatched
		})
	}
	if z.Status().State == FirstSync && z.queue.Counts().Unwitnessed == 0 {
		if listener, ok := z.remote.(provider.SyncListener); ok {
			listener.Synced()
		}
		z.updateStatus(func(s *Status) { s.State = s.State.next(sweepPlanned) })
	}
}

// slotFor returns the slots of which a task needs one. It returns nil, which blocks, for no task.
func (w *worker) slotFor(t task) chan struct{} {
	slots, status := w.zone.env.Slots, w.zone.Status()
	switch {
	case t == taskNone:
		return nil
	case status.Outage.Err != nil || t == taskRetry || t == taskListForRetry:
		return slots.retry
	case t == taskCheck || status.State == Loading:
		return slots.read
	default:
		return slots.write
	}
}

// wakeFor returns the signal that ends the wait for a slot. There is none for a worker that waits to
// write, since no task could be more urgent and it would lose its place in the line.
func (w *worker) wakeFor(slot chan struct{}) deadline.Signal {
	if slot == w.zone.env.Slots.write {
		return nil
	}
	return w.zone.wake
}

func (w *worker) do(ctx context.Context, t task) error {
	defer w.syncer.settler.replanDelegated()
	switch t {
	case taskSync:
		return w.syncer.syncFresh(ctx)
	case taskRetry:
		return w.syncer.retry(ctx)
	case taskCheck:
		return w.check(ctx)
	case taskCatchUp:
		return w.catchUp(ctx)
	case taskListForFresh:
		w.schedule.listingForFresh(time.Now())
	case taskListForRetry:
		w.schedule.retryListings.Reserve()
	}
	return w.list(ctx)
}

func (w *worker) list(ctx context.Context) error {
	z := w.zone
	if err := z.reader.List(ctx); err != nil {
		if !errors.Is(context.Cause(ctx), errInterrupted) {
			w.schedule.need = needListing
		}
		return err
	}
	now := time.Now()
	w.schedule.listed(now)
	z.queue.Unpark()
	z.retries.Listed(now, w.syncer.progressOf)
	z.listed()
	if z.reader.Latest().First {
		z.enqueueParentAndChildren()
	}
	return nil
}

func (w *worker) catchUp(ctx context.Context) error {
	upToDate, err := w.zone.reader.CatchUp(ctx)
	switch {
	case err != nil:
		w.schedule.need = max(w.schedule.need, needCatchUp)
		return err
	case !upToDate || w.schedule.historyInDoubt:
		return w.list(ctx)
	}
	w.schedule.need = needNothing
	return nil
}

// check looks for drift by the cheapest means that the zone has.
func (w *worker) check(ctx context.Context) error {
	z := w.zone
	drifts := z.reader.Drifts()
	var err error
	switch latest := z.reader.Latest(); {
	case z.reader.Tracks() && !w.schedule.listingDue(latest, relistInterval):
		err = w.catchUp(ctx)
	case !w.schedule.countSuffices(latest):
		err = w.listUnlessBusy(ctx)
	}
	if errors.Is(err, errInterrupted) {
		w.interruptions++
		return nil
	}
	if err != nil {
		return err
	}
	w.interruptions = 0
	w.schedule.checked(time.Now())
	if z.reader.Drifts() == drifts && z.queue.Counts().All == 0 {
		z.updateStatus(func(s *Status) { s.IdleChecks++ })
	}
	return nil
}

// listUnlessBusy is a listing that a change cuts short. A cloud zone takes many seconds to list,
// and is listed so often that changes would commonly wait for it.
func (w *worker) listUnlessBusy(ctx context.Context) error {
	z := w.zone
	changesNeedListing := !z.reader.ReadsNames() && !z.Info.Conditional
	if w.interruptions >= maxInterruptions || z.env.NoEvents || changesNeedListing {
		return w.list(ctx)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	z.setInterrupt(func() { cancel(errInterrupted) })
	defer z.setInterrupt(nil)
	err := w.list(ctx)
	if err != nil && errors.Is(context.Cause(ctx), errInterrupted) {
		return errInterrupted
	}
	return err
}

// finish takes in how a task went. A task that found nothing to send does not show that writes work again.
func (w *worker) finish(t task, err error, wrote bool) {
	if err == nil {
		w.health.succeeded(wrote)
		return
	}
	wait, unreachable := w.health.failed(err, t == taskSync || t == taskRetry)
	w.schedule.notBefore = time.Now().Add(wait)
	if unreachable {
		// The cheap read shows when the server is back, and a listing follows it.
		w.schedule.need = max(w.schedule.need, needCatchUp)
		w.schedule.historyInDoubt = true
	}
}
