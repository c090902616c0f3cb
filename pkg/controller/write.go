package controller

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// shutdownGrace is how long a write that has begun may go on after the controller is told to stop.
const shutdownGrace = 5 * time.Second

var errLeaseOver = errors.New("this replica's lease has run out")

// failure is a write that did not succeed.
type failure struct {
	err  error
	kind provider.Failure
	// clean is set if the failed call is known to have written nothing.
	clean bool
	// inMarks is set if an ownership record may have been at fault.
	inMarks bool
}

// write sends a batch, and deals with what comes of it.
func (r *round) write(ctx context.Context, batch []*item, tries int) error {
	if batch = r.withoutStaleDeletions(batch); len(batch) == 0 {
		return nil
	}
	if f := r.send(ctx, batch); f != nil {
		return r.recover(ctx, batch, f, tries)
	}
	r.trouble = 0
	r.c.mu.Lock()
	defer r.c.mu.Unlock()
	for _, it := range batch {
		r.endHalfway(it.name)
		if !it.undoing {
			r.settle(it, &it.result.Change)
		}
	}
	return nil
}

// withoutStaleDeletions leaves out what would delete a name that has become dirty since it was planned.
func (z *zone) withoutStaleDeletions(batch []*item) []*item {
	z.c.mu.Lock()
	defer z.c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(batch), func(it *item) bool {
		_, dirty := z.queue.waiting[it.name]
		return dirty && !it.undoing && outcomeOf(&it.result.Change) == OutcomeRemoved
	})
}

// send applies a batch: in one call or, if the zone is not atomic, phase by phase.
func (z *zone) send(ctx context.Context, batch []*item) *failure {
	// A change that is cut off between its steps is worse than a shutdown that takes a moment.
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() {
		sleep(lasting, shutdownGrace)
		cancel()
	})()
	if ctx.Err() != nil {
		return &failure{err: ctx.Err(), clean: true}
	}
	if z.info.Atomic {
		return z.apply(lasting, z.changesOf(batch))
	}
	for _, steps := range stepsOf(batch) {
		for len(steps) > 0 {
			n := z.info.Fit(steps)
			if f := z.apply(lasting, steps[:n]); f != nil {
				return f
			}
			steps = steps[n:]
		}
	}
	return nil
}

// stepsOf splits the changes of a batch into single edits, by phase.
func stepsOf(batch []*item) (phases [plan.PhaseRemoveOwnership + 1][]endpoint.Change) {
	for _, it := range batch {
		change := &it.result.Change
		for i, edit := range change.Edits {
			phase := plan.PhaseOf(change, edit)
			phases[phase] = append(phases[phase], endpoint.Change{
				Name: change.Name, Owner: change.Owner, Resource: change.Resource, Edits: change.Edits[i : i+1],
			})
		}
	}
	return phases
}

// apply is the one place that writes to a zone, and the one where a write enters the mirror.
func (z *zone) apply(ctx context.Context, changes []endpoint.Change) *failure {
	c := z.c
	if c.opts.DryRun && !c.mode.simulate {
		return nil
	}
	if c.opts.Lease != nil && !z.info.Local {
		until := c.opts.Lease.Until()
		if !time.Now().Before(until) {
			return &failure{err: errLeaseOver, clean: true}
		}
		// The provider may wait for its quota before it sends anything.
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, until)
		defer cancel()
	}
	if !c.opts.DryRun {
		if err := c.call(ctx, &z.deadline, OperationApply, func(ctx context.Context) error { return z.remote.Apply(ctx, changes) }); err != nil {
			kind, _ := provider.Classify(err)
			return &failure{
				err: err, kind: kind, clean: kind != provider.FailureUnknown && (z.info.Atomic || len(changes) == 1),
				inMarks: slices.ContainsFunc(changes, createsMark),
			}
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, change := range changes {
		for _, edit := range change.Edits {
			z.mirror.apply(edit)
		}
	}
	c.tally.stale = true
	return nil
}

func createsMark(change endpoint.Change) bool {
	return slices.ContainsFunc(change.Edits, func(edit endpoint.Edit) bool { return edit.Ownership && edit.Old == nil })
}
