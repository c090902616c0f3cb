// Package writer sends batches of changes to one zone. It is the only code that writes to a
// provider, and so the one place that enforces the dry run, the lease and the order of steps.
package writer

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/call"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/mirror"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// shutdownGrace is how long a write that has begun may go on after it is told to stop. A change that
// is cut off between its steps is worse than a shutdown that takes a moment.
const shutdownGrace = 5 * time.Second

// ErrLeaseOver is the failure of a write that this replica may no longer make.
var ErrLeaseOver = errors.New("this replica's lease has run out")

// Mode says where a write goes.
type Mode int

// The modes.
const (
	// Real writes go to the zone, and once confirmed to the mirror.
	Real Mode = iota
	// Simulated writes go to the mirror alone, so that a dry run also shows what follows from them.
	Simulated
	// Discarded writes go nowhere.
	Discarded
)

// Lease gives the time up to which this replica may write.
type Lease interface{ Until() time.Time }

// Options configure a [Writer].
type Options struct {
	Mode Mode
	// Lease is nil if there is no other replica.
	Lease Lease
	// OnWritten hears one name from each call that the zone has confirmed.
	OnWritten func(name string)
}

// Writer belongs to one goroutine.
type Writer struct {
	zone    provider.Zone
	info    provider.ZoneInfo
	calls   *call.Caller
	mirror  *mirror.Mirror
	options Options
}

// New returns a writer that keeps m in step with what it writes to zone.
func New(zone provider.Zone, calls *call.Caller, m *mirror.Mirror, options Options) *Writer {
	info := zone.Info()
	if info.Local {
		options.Lease = nil // Every replica fills its own.
	}
	return &Writer{zone: zone, info: info, calls: calls, mirror: m, options: options}
}

// Failure is a write that did not succeed.
type Failure struct {
	Err  error
	Kind provider.Failure
	// Clean is set if the failed call is known to have written nothing. Earlier steps may have.
	Clean bool
	// InOwnership is set if the failed call was to create an ownership record.
	InOwnership bool
	// Phase is the step that failed, in a zone that is not atomic.
	Phase plan.Phase
	// Took is how long the failed call lasted.
	Took time.Duration
}

// Write applies changes that fit into one call: in that one call or, if the zone is not atomic,
// phase by phase. It returns nil on success.
func (w *Writer) Write(ctx context.Context, changes []endpoint.Change) *Failure {
	if w.options.Mode == Discarded {
		return nil
	}
	if ctx.Err() != nil {
		return &Failure{Err: ctx.Err(), Clean: true}
	}
	ctx, cancel := withShutdownGrace(ctx)
	defer cancel()
	if w.info.Atomic {
		return w.apply(ctx, changes)
	}
	for phase, steps := range stepsByPhase(changes) {
		for len(steps) > 0 {
			n := w.info.Fit(steps)
			if failure := w.apply(ctx, steps[:n]); failure != nil {
				failure.Phase = plan.Phase(phase)
				return failure
			}
			steps = steps[n:]
		}
	}
	return nil
}

// stepsByPhase splits changes into changes of one edit each.
func stepsByPhase(changes []endpoint.Change) (phases [plan.PhaseCount][]endpoint.Change) {
	for _, change := range changes {
		for i, edit := range change.Edits {
			step := endpoint.Change{Name: change.Name, Owner: change.Owner, Resource: change.Resource, Edits: change.Edits[i : i+1]}
			phase := plan.PhaseOf(&change, edit)
			if phases[phase] == nil {
				phases[phase] = make([]endpoint.Change, 0, len(changes))
			}
			phases[phase] = append(phases[phase], step)
		}
	}
	return phases
}

func (w *Writer) apply(ctx context.Context, changes []endpoint.Change) *Failure {
	if w.options.Mode == Real {
		if failure := w.send(ctx, changes); failure != nil {
			return failure
		}
		w.options.OnWritten(changes[0].Edits[0].Key().Name)
	}
	for _, change := range changes {
		for _, edit := range change.Edits {
			w.mirror.Apply(edit)
		}
	}
	return nil
}

func (w *Writer) send(ctx context.Context, changes []endpoint.Change) *Failure {
	if lease := w.options.Lease; lease != nil {
		if !time.Now().Before(lease.Until()) {
			return &Failure{Err: ErrLeaseOver, Clean: true}
		}
		var cancel context.CancelFunc
		ctx, cancel = whileLeased(ctx, lease)
		defer cancel()
	}
	began := time.Now()
	err := w.calls.Do(ctx, call.Apply, func(ctx context.Context) error { return w.zone.Apply(ctx, changes) })
	if err == nil {
		return nil
	}
	if errors.Is(context.Cause(ctx), ErrLeaseOver) {
		return &Failure{Err: ErrLeaseOver}
	}
	kind, _ := provider.Classify(err)
	return &Failure{
		Err:         err,
		Kind:        kind,
		Clean:       kind != provider.FailureUnknown && (w.info.Atomic || len(changes) == 1),
		InOwnership: slices.ContainsFunc(changes, createsOwnership),
		Took:        time.Since(began),
	}
}

func createsOwnership(change endpoint.Change) bool {
	return slices.ContainsFunc(change.Edits, func(edit endpoint.Edit) bool { return edit.Ownership && edit.Old == nil })
}

// withShutdownGrace returns a context that ends shutdownGrace after its parent.
func withShutdownGrace(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	stopWaiting := context.AfterFunc(parent, func() {
		select {
		case <-time.After(shutdownGrace):
			cancel()
		case <-ctx.Done():
		}
	})
	return ctx, func() {
		stopWaiting()
		cancel()
	}
}

// whileLeased returns a context that ends when the lease does, however often it is renewed until
// then. A provider may wait for its quota before it sends anything, so a check at the start is not enough.
func whileLeased(parent context.Context, lease Lease) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(parent)
	go func() {
		for until := lease.Until(); time.Now().Before(until); until = lease.Until() {
			select {
			case <-time.After(time.Until(until)):
			case <-ctx.Done():
				return
			}
		}
		cancel(ErrLeaseOver)
	}()
	return ctx, func() { cancel(nil) }
}
