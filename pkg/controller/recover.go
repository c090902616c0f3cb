package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

const (
	// maxTrouble is how many failures without one success make it the zone's fault and no name's.
	// An unclear failure weighs more, since each one costs a read.
	maxTrouble    = 500
	unclearWeight = 20
	// maxTries is how often the same names are tried as they are before something else is.
	maxTries = 2
)

// recover answers a failed write: it reads again what is in doubt, and then tries the batch again,
// or its halves, until the culprit stands alone.
func (r *round) recover(ctx context.Context, batch []*item, f *failure, tries int) error {
	r.noteAttempt(batch, f)
	if r.trouble++; f.kind == provider.FailureUnknown {
		r.trouble += unclearWeight
	}
	if ctx.Err() != nil || errors.Is(f.err, errLeaseOver) || r.trouble > maxTrouble ||
		f.kind == provider.FailureThrottled || f.kind == provider.FailureDenied {
		r.doubt(!f.clean)
		return fmt.Errorf("cannot write to the zone: %w", f.err)
	}
	version := r.version
	if !f.clean || f.kind == provider.FailureConflict {
		// A conflict that the cheap read does not explain is worth one listing.
		if err := r.reread(ctx, batch, f.kind == provider.FailureConflict && len(batch) == 1 && tries == maxTries-1); err != nil {
			return err
		}
	}
	it := batch[0]
	switch {
	case len(batch) == 1 && it.abandon:
		return nil
	case len(batch) == 1:
		return r.recoverOne(ctx, it, f, tries)
	case f.kind == provider.FailureConflict && r.version != version && tries < maxTries:
		return r.process(ctx, batch, tries+1)
	}
	if err := r.process(ctx, batch[:len(batch)/2], 0); err != nil {
		return err
	}
	return r.process(ctx, batch[len(batch)/2:], 0)
}

// recoverOne answers the failure of one name's change.
func (r *round) recoverOne(ctx context.Context, it *item, f *failure, tries int) error {
	if f.kind == provider.FailureConflict && tries < maxTries || f.kind == provider.FailureUnknown && tries == 0 {
		return r.process(ctx, []*item{it}, tries+1)
	}
	if it.undoing {
		r.forgetHalfway(it.name)
	}
	if err := r.takeBack(ctx, it); err != nil {
		return err
	}
	if len(it.result.Parts) > 1 && it.skip == nil {
		return r.tryParts(ctx, it, f)
	}
	// The provider may be refusing the ownership name alone. An unclear failure tells that only
	// where ownership records are sent by themselves.
	if !it.fallback && f.inMarks && (f.kind == provider.FailureRejected || f.kind == provider.FailureUnknown && !r.info.Atomic) {
		it.fallback, it.firstFailure = true, f.err
		return r.process(ctx, []*item{it}, tries+1)
	}
	it.refusal = &plan.Problem{
		Reason: ReasonRefused, Resource: it.result.Change.Resource,
		Message: "the provider did not take the change, which will be tried again: " + cmp.Or(it.firstFailure, f.err).Error(),
	}
	if it.skip == nil {
		r.refuse(it, f.kind, *it.refusal)
	}
	return nil
}

// tryParts sends each set identifier of a refused name by itself, since they are different objects'.
func (r *round) tryParts(ctx context.Context, it *item, f *failure) error {
	var refusals []plan.Problem
	for i := range it.result.Parts {
		part := &item{name: it.name, cause: it.cause, skip: slices.Delete(slices.Clone(it.result.Parts), i, i+1)}
		if err := r.process(ctx, []*item{part}, 0); err != nil {
			return err
		}
		if part.refusal != nil {
			refusals = append(refusals, *part.refusal)
		}
	}
	if refusals != nil {
		r.refuse(it, f.kind, refusals...)
	}
	return nil
}

// doubt has the zone read again before its next write.
func (z *zone) doubt(inDoubt bool) {
	z.c.mu.Lock()
	defer z.c.mu.Unlock()
	if z.info.Conditional {
		z.mustCheck = z.mustCheck || inDoubt
	} else {
		z.mustList = z.mustList || inDoubt
	}
}

// reread reads again all that a batch rests on.
func (z *zone) reread(ctx context.Context, batch []*item, whole bool) error {
	var queries []query
	for _, it := range batch {
		it.read, it.readAt = queriesFor(nil, &it.result.Change), time.Now()
		queries = append(queries, it.read...)
	}
	switch {
	case !whole && z.few(queries):
		return z.read(ctx, queries)
	case !whole && z.info.Conditional:
		return z.catchUp(ctx)
	}
	return z.list(ctx)
}

// refuse gives up on a name for now.
func (z *zone) refuse(it *item, kind provider.Failure, refusals ...plan.Problem) {
	c := z.c
	c.mu.Lock()
	defer c.mu.Unlock()
	if !z.active || !z.queue.done(it.name) {
		return
	}
	z.refused[it.name]++
	most := time.Minute
	if kind == provider.FailureRejected {
		most = 10 * time.Minute
	}
	problems := slices.DeleteFunc(slices.Concat(it.result.Problems, refusals), func(p plan.Problem) bool { return p.Unclaimed })
	c.setProblems(subject{zone: z, name: it.name}, named(it.name, problems))
	c.after(timerKey{zone: z, purpose: forRetry, name: it.name}, backoff(z.refused[it.name], 2*time.Second, most), func() { z.enqueue(it.name, cause{}) })
}
