// Package controller keeps a provider's zones in step with a source.
//
// Its work is proportional to the change. An update from the source puts the names that it touches
// into the queues of their zones. One worker for each zone plans just those names against its
// mirror of the zone, and writes at once.
//
// The parts are in the packages under internal, each with its own state and lock. This package
// connects them.
package controller

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/writer"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/source"
)

// ErrDeletionsHeld is part of the error of [Controller.Once] if deletions were held back.
var ErrDeletionsHeld = errors.New("deletions are held")

// Controller is the loop. It serves one call of Run, Once, ReleaseDeletions, Inspect, InspectAll,
// Adopt or AdoptAll. Its other methods may be called at any time, from any goroutine.
type Controller struct {
	options  Options
	source   source.Watcher
	provider provider.Provider
	// loop is nil until the controller has been started.
	loop atomic.Pointer[loop]

	// census is kept between calls of Stats, since taking it means looking at every name.
	censusMu sync.Mutex
	census   census
}

// New returns a controller that publishes what src claims through p. It starts nothing.
func New(src source.Watcher, p provider.Provider, options Options) (*Controller, error) {
	if err := options.complete(); err != nil {
		return nil, err
	}
	return &Controller{options: options, source: src, provider: p}, nil
}

// job is what one call asks of the loop.
type job struct {
	// singlePass ends the loop when all that is known has been tried.
	singlePass bool
	// dryRun is where the writes of a dry run go. alwaysDry makes it a dry run whatever the options say.
	dryRun    writer.Mode
	alwaysDry bool
	// releaseDeletions makes the unwitnessed deletions, however many there are, and no other change.
	releaseDeletions bool
	// adopt writes only ownership records, for onlyNames or, if that is nil, for all names.
	adopt     bool
	adoptFrom string
	onlyNames map[string]bool
}

// work runs the loop until it ends, and returns it so that the caller can inspect its final state.
func (c *Controller) work(ctx context.Context, j job) (*loop, error) {
	l := newLoop(c.source, c.provider, c.options, j)
	if !c.loop.CompareAndSwap(nil, l) {
		return nil, errors.New("this controller has been started before; make a new one")
	}
	return l, l.run(ctx)
}

// Run works until ctx ends, and then returns nil with none of its goroutines left. No failure of
// the provider ends it; a source that cannot start does.
func (c *Controller) Run(ctx context.Context) error {
	_, err := c.work(ctx, job{dryRun: writer.Discarded})
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// Once makes one pass. It returns an error if a kind or a zone could not be read, a write failed, or
// deletions were held. Problems of single objects are only reported.
func (c *Controller) Once(ctx context.Context) error {
	return c.pass(ctx, job{singlePass: true, dryRun: writer.Simulated})
}

// ReleaseDeletions makes one pass that deletes the names which nothing wants, however many there
// are, and writes nothing else. It returns an error as [Controller.Once] does.
func (c *Controller) ReleaseDeletions(ctx context.Context) error {
	return c.pass(ctx, job{singlePass: true, dryRun: writer.Simulated, releaseDeletions: true})
}

func (c *Controller) pass(ctx context.Context, j job) error {
	l, err := c.work(ctx, j)
	if err != nil {
		return err
	}
	return errors.Join(l.failures(), l.heldDeletions())
}

// failures returns what a single pass could not read or write.
func (l *loop) failures() error {
	errs := []error{l.kinds.unreadError(), l.discovery.status().outage.Err}
	unwritten := 0
	for _, z := range l.table.Layout().All() {
		status := z.Status()
		if status.Outage.Err != nil {
			errs = append(errs, fmt.Errorf("zone %s: %w", z.Key.Label, status.Outage.Err))
		}
		unwritten += status.Unwritten
	}
	if unwritten > 0 {
		errs = append(errs, fmt.Errorf("changes that the provider did not take: %d", unwritten))
	}
	return errors.Join(errs...)
}

func (l *loop) heldDeletions() error {
	count, why := l.guard.Held()
	if count == 0 {
		return nil
	}
	return fmt.Errorf("%w, %d in all: %s", ErrDeletionsHeld, count, why)
}
