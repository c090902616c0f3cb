package controller

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/claims"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/deadline"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/guard"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/problems"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/writer"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/zone"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
	"github.com/hostmaster-dns/hostmaster/source"
)

// loop holds the parts of a controller that has been started. Its own goroutine does the work that
// concerns several of them and is not urgent: starting and stopping zones, ending delays, and running the guard.
type loop struct {
	options Options
	job     job

	claims    *claims.Store
	guard     *guard.Guard
	problems  *problems.Set
	table     *zone.Table
	kinds     *kinds
	reporter  *reporter
	verdicts  *verdicts
	router    *router
	intake    *intake
	discovery *discovery
	workers   *workers

	wake  deadline.Signal
	ready atomic.Bool
	// busySince is when the present turn of the loop began. It is nil between turns.
	busySince atomic.Pointer[time.Time]
	// sweepDue is set if the zones have changed since the claimed names were last handed to them.
	sweepDue bool
}

func newLoop(src source.Watcher, p provider.Provider, options Options, j job) *loop {
	options.DryRun = options.DryRun || j.alwaysDry
	l := &loop{options: options, job: j, table: &zone.Table{}, wake: deadline.NewSignal()}
	l.claims = claims.NewStore(claimOptions(options, j))
	l.guard = guard.New(guardOptions(options, j))
	l.reporter = newReporter(options, l.claims)
	l.problems = problems.NewSet(func(notice problems.Notice) {
		l.reporter.noticed(notice)
		l.verdicts.noticed(notice)
	})
	l.kinds = newKinds(src, options)
	l.router = &router{claims: l.claims, table: l.table, problems: l.problems}
	l.verdicts = newVerdicts(options, j, l.router)
	l.router.verdicts = l.verdicts
	l.intake = &intake{
		source: src, singlePass: j.singlePass, recordTypes: options.RecordTypes, log: options.Log, wake: l.wake,
		reverse: claims.ReverseRules{ByDefault: options.CreatePTR, Managed: slices.Contains(options.RecordTypes, endpoint.RecordTypePTR)},
		kinds:   l.kinds, router: l.router, guard: l.guard, problems: l.problems, reporter: l.reporter,
	}
	l.discovery = newDiscovery(p, options, j.singlePass, l.problems, l.reporter.called, l.wake)
	l.workers = newWorkers(l.zoneEnvironment(), options.Lease == nil)
	return l
}

func claimOptions(options Options, j job) claims.Options {
	claimOptions := claims.Options{Filter: options.Filter, DeletionDelay: options.DeletionDelay, EmptyTargetGrace: options.EmptyTargetGrace}
	if j.singlePass {
		// A preview applies manifests on top of a cluster. The names that they give up must go in this pass.
		claimOptions.DeletionDelay = None
	}
	return claimOptions
}

func guardOptions(options Options, j job) guard.Options {
	guardOptions := guard.Options{Memory: zone.Calm(options.Interval), AllowMassDeletion: options.AllowMassDeletion || j.releaseDeletions}
	if !j.singlePass {
		guardOptions.Delay = max(options.DeletionDelay, time.Second)
	}
	return guardOptions
}

func (l *loop) zoneEnvironment() *zone.Environment {
	o := l.options
	settings := zone.Settings{
		Filter: o.Filter, Interval: o.Interval, ListInterval: o.ListInterval, NoEvents: o.NoEvents,
		AssumeAddresses: o.AssumeAddresses, WriteMode: writer.Real, Lease: o.Lease, OwnershipPrefix: ownershipPrefix(o.Registry),
		SinglePass: l.job.singlePass, OnlyNames: l.job.onlyNames, OnlyReleased: l.job.releaseDeletions,
		Adopt: l.job.adopt, AdoptFrom: l.job.adoptFrom,
	}
	if o.DryRun {
		settings.WriteMode = l.job.dryRun
	}
	return &zone.Environment{
		Settings: settings,
		Claims:   l.claims, Guard: l.guard, Problems: l.problems, Table: l.table,
		Planner: l.kinds.planner, Slots: zone.NewSlots(o.Concurrent), Log: o.Log,
		Hooks: zone.Hooks{
			Called:            l.reporter.called,
			Written:           l.reporter.written,
			Kept:              l.reporter.kept,
			Settled:           l.verdicts.settledHook(),
			DeletionDealtWith: l.router.forgetLeftIfUnused,
			Progressed: func() {
				l.wake.Send()
				l.reporter.waitForRoom()
			},
		},
	}
}

// ownershipPrefix returns what the values of our ownership records start with, unless they are encrypted.
func ownershipPrefix(r *registry.Registry) string {
	if r == nil {
		return ""
	}
	const resource = "?"
	return strings.TrimSuffix(r.Encode(registry.Ownership{Owner: r.Owner(), Resource: resource}), resource+`"`)
}

// run returns nil when a single pass is over. None of its goroutines outlasts it.
func (l *loop) run(ctx context.Context) error {
	stopReporting := l.reporter.start()
	defer stopReporting()
	ctx, cancel := context.WithCancelCause(ctx)
	var feeds sync.WaitGroup
	defer func() {
		cancel(nil)
		feeds.Wait()
		l.workers.wait()
	}()
	feeds.Go(func() { l.discovery.run(ctx) })
	feeds.Go(func() {
		if err := l.intake.run(ctx); err != nil {
			cancel(err)
		}
	})

	var leadership <-chan struct{}
	if l.options.Lease != nil {
		leadership = l.options.Lease.Changed()
	}
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		if passOver := l.turn(ctx); passOver {
			return nil
		}
		deadline.Arm(timer, deadline.Earliest(l.claims.NextDeadline(), l.guard.NextDeadline()))
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-leadership:
		case <-timer.C:
		case <-l.wake:
		}
	}
}

// turn does what is due, and reports whether a single pass is over.
func (l *loop) turn(ctx context.Context) (passOver bool) {
	l.busySince.Store(new(time.Now()))
	defer l.busySince.Store(nil)

	l.followLease(ctx)
	if selected, isNew := l.discovery.take(); isNew && l.workers.use(ctx, selected) {
		l.sweepDue = true
	}
	l.sweep()
	l.router.expire(time.Now())
	if l.guard.Due(time.Now()) {
		l.judgeWhenSurveyed()
	}
	if !l.ready.Load() && l.firstSyncDone() {
		l.logFrozenKinds()
		l.ready.Store(true)
	}
	passOver = l.job.singlePass && l.passOver()
	if layout := l.table.Layout(); layout != nil && l.workers.leading && l.intake.synced.Load() && !l.intake.sweepDue.Load() {
		l.verdicts.deliver(layout)
	}
	return passOver
}

// followLease restarts the zones when leadership changes, since another replica may have written to them.
func (l *loop) followLease(ctx context.Context) {
	if l.options.Lease == nil {
		return
	}
	leading := !l.options.Lease.Until().IsZero()
	if leading == l.workers.leading {
		return
	}
	l.reporter.standby.Store(!leading)
	if leading {
		l.problems.Repeat()
	}
	l.verdicts.repeat() // Another replica may have said otherwise meanwhile.
	l.workers.lead(ctx, leading)
	l.sweepDue = true
}

// sweep has all names planned, once the source has synced and whenever the zones or the readable kinds change.
func (l *loop) sweep() {
	layout := l.table.Layout()
	if layout == nil || !l.intake.synced.Load() {
		return
	}
	if sourceAsks := l.intake.sweepDue.Swap(false); !sourceAsks && !l.sweepDue {
		return
	}
	l.sweepDue = false
	l.verdicts.restart()
	l.router.routeAll()
	for _, z := range layout.All() {
		z.RequestSweep()
	}
}

// firstSyncDone reports whether each zone has been synced or has failed, and not all have failed.
func (l *loop) firstSyncDone() bool {
	layout := l.table.Layout()
	if layout == nil || !l.intake.synced.Load() {
		return false
	}
	working, running := 0, 0
	for _, z := range layout.All() {
		switch status := z.Status(); {
		case status.State == zone.Standby:
			continue
		case status.State == zone.Running:
			running++
		case status.Outage.Err == nil:
			return false
		}
		working++
	}
	return running > 0 || working == 0
}

func (l *loop) passOver() bool {
	if l.discovery.status().givenUp {
		return true
	}
	layout := l.table.Layout()
	if layout == nil || !l.workers.leading || l.sweepDue || !l.intake.synced.Load() || l.intake.sweepDue.Load() {
		return false
	}
	allAtRest := func() bool {
		return !slices.ContainsFunc(layout.All(), func(z *zone.Zone) bool { return !z.AtRest() })
	}
	if !allAtRest() {
		return false
	}
	// A zone may hand a name to one that has been looked at already, so nothing must be added while we look.
	before := namesEnqueued(layout)
	return allAtRest() && !l.guard.Due(time.Now()) && namesEnqueued(layout) == before
}

func namesEnqueued(layout *zone.Layout) (total uint64) {
	for _, z := range layout.All() {
		total += z.Queue().Added
	}
	return total
}
