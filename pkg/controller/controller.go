// Package controller keeps a provider's zones in step with a source.
//
// Its work is proportional to the change. An update from the source marks names dirty, and one
// worker for each zone plans just those against its mirror of the zone and writes at once. One lock
// guards all state; it is held for planning, and never across a call of the provider.
package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/source"
)

// ErrDeletionsHeld is part of the error of [Controller.Once] if deletions were held back.
var ErrDeletionsHeld = errors.New("deletions are held")

// Controller is the loop. It serves one call of Run, Once, Inspect or Adopt.
type Controller struct {
	opts     Options
	source   source.Watcher
	provider provider.Provider
	planner  plan.Planner
	lanes    lanes
	// wake has the main loop look at its timers and conditions again. ping is how it shows life.
	wake, ping chan struct{}
	reports    chan Report
	workers    sync.WaitGroup
	started    atomic.Bool

	mu       sync.Mutex
	mode     mode
	synced   bool
	leading  bool
	ready    bool
	claims   claims
	zones    zoneSet
	timers   timers
	problems board
	// judgeDue is set while unwitnessed deletions wait for the guard.
	judgeDue bool
	tally    tally
}

// mode is how the controller was asked to work.
type mode struct {
	// once ends the loop when all that is known has been tried.
	once bool
	// simulate has a dry run put its changes in the mirrors, so that what follows from them shows too.
	simulate bool
	// adopt holds the only names to work on, if it is not nil.
	adopt     map[string]bool
	adoptFrom string
}

// New returns a controller that publishes what src claims through p. It starts nothing.
func New(src source.Watcher, p provider.Provider, opts Options) (*Controller, error) {
	if err := opts.complete(); err != nil {
		return nil, err
	}
	return &Controller{
		opts: opts, source: src, provider: p,
		planner: plan.Planner{
			Registry: opts.Registry, Policy: opts.Policy, Types: slices.Clone(opts.RecordTypes), Kinds: slices.Clone(opts.Kinds),
			MigrateFrom: opts.MigrateFrom, MergeAcrossNamespaces: opts.MergeAcrossNamespaces,
		},
		lanes: newLanes(opts.Concurrent),
		wake:  make(chan struct{}, 1), ping: make(chan struct{}), reports: make(chan Report, reportBacklog),
		claims: newClaims(), timers: newTimers(), problems: board{},
	}, nil
}

// Run works until ctx ends, and then returns nil with none of its goroutines left. No failure of
// the provider ends it; a source that cannot start does.
func (c *Controller) Run(ctx context.Context) error {
	if err := c.loop(ctx, mode{}); ctx.Err() == nil {
		return err
	}
	return nil
}

// Once makes one pass. It returns an error if a zone could not be read, a write failed, or
// deletions were held. Problems of single objects are only reported.
func (c *Controller) Once(ctx context.Context) error {
	if err := c.loop(ctx, mode{once: true, simulate: true}); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.verdict()
}

func (c *Controller) loop(ctx context.Context, m mode) error {
	if err := c.start(m); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer c.startReporting()()
	defer c.workers.Wait()
	defer cancel()

	failed := make(chan error, 1)
	c.workers.Go(func() {
		if err := c.source.Watch(ctx, c.update, c.sourceSynced); err != nil {
			failed <- err
		}
	})
	c.workers.Go(func() { c.discover(ctx) })
	var leadership <-chan struct{}
	if c.opts.Lease != nil {
		leadership = c.opts.Lease.Changed()
	}
	alarm := time.NewTimer(never)
	defer alarm.Stop()
	for {
		wait, done := c.tend(ctx)
		if done {
			return nil
		}
		alarm.Reset(wait)
		select {
		case <-ctx.Done():
			return ctx.Err()
		case err := <-failed:
			return err
		case <-leadership:
		case <-alarm.C:
		case <-c.wake:
		case <-c.ping:
		}
	}
}

func (c *Controller) start(m mode) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.started.Swap(true) {
		return errors.New("this controller has been started before")
	}
	c.mode, c.leading = m, c.opts.Lease == nil
	return nil
}

// tend does what is due. It returns the time until more is, and whether a single pass is over.
func (c *Controller) tend(ctx context.Context) (wait time.Duration, done bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.opts.Lease != nil {
		c.lead(ctx, !c.opts.Lease.Until().IsZero())
	}
	wait = c.timers.fire(time.Now())
	c.judge()
	c.ready = c.ready || c.firstSyncDone()
	return wait, c.mode.once && c.passDone()
}

// lead follows a change of leadership. Zones start afresh, since another replica has written to them.
func (c *Controller) lead(ctx context.Context, leading bool) {
	if leading == c.leading {
		return
	}
	c.leading = leading
	c.restartZones(ctx)
	if leading {
		for _, report := range c.standingProblems() {
			c.publish(report)
		}
	}
}

func (c *Controller) sourceSynced() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.synced = true
	c.opts.Log.WithField("objects", len(c.claims.objects)).Info("Source synced")
	c.touchAll()
	nudge(c.wake)
}

func (c *Controller) passDone() bool {
	if c.zones.givenUp {
		return true
	}
	return c.synced && c.zones.known && c.leading && !c.judgeDue &&
		!slices.ContainsFunc(c.zones.all, func(z *zone) bool { return !z.givenUp && !z.atRest() })
}

// verdict sums up a single pass.
func (c *Controller) verdict() error {
	errs := []error{c.zones.failure}
	failed := 0
	for _, z := range c.zones.all {
		if z.failure != nil {
			errs = append(errs, fmt.Errorf("zone %s: %w", z.label(), z.failure))
		}
		failed += len(z.refused)
	}
	if failed > 0 {
		errs = append(errs, fmt.Errorf("changes that the provider did not take: %d", failed))
	}
	return errors.Join(append(errs, c.heldError())...)
}

// nudge wakes whoever waits on a channel with room for one.
func nudge(ch chan struct{}) {
	select {
	case ch <- struct{}{}:
	default:
	}
}
