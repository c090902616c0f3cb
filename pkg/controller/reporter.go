package controller

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/call"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/claims"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/problems"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/writer"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/zone"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

const (
	// reportBacklog is how far the work may run ahead of the log: about one batch.
	reportBacklog = writer.MaxBatch
	// reportsAtOnce is the most lines that are written to the log together.
	reportsAtOnce = 100
)

// reporter delivers reports to the log and to OnReport, in order and from a goroutine of its own.
// Adding a report never blocks, so no lock is ever held while someone else's code runs.
type reporter struct {
	options Options
	claims  *claims.Store
	log     *reportLog
	standby atomic.Bool
	// toldShared keeps the warning about a shared owner ID to one line.
	toldShared sync.Once
	// deliveringSince is when the delivery in progress began. It is nil between two.
	deliveringSince atomic.Pointer[time.Time]

	mu sync.Mutex
	// changed is signalled whenever backlog or stopping changes.
	changed  *sync.Cond
	backlog  []*Report
	stopping bool
}

func newReporter(options Options, store *claims.Store) *reporter {
	r := &reporter{options: options, claims: store, log: newReportLog(options.Log)}
	r.changed = sync.NewCond(&r.mu)
	r.standby.Store(options.Lease != nil)
	return r
}

// start delivers reports until the function that it returns is called, which waits for the last one.
func (r *reporter) start() (stop func()) {
	var delivering sync.WaitGroup
	delivering.Go(func() {
		for reports := r.take(); reports != nil; reports = r.take() {
			for some := range slices.Chunk(reports, reportsAtOnce) {
				r.deliver(some)
				clear(some) // Their records are freed as soon as they have been delivered.
			}
		}
	})
	return func() {
		r.mu.Lock()
		r.stopping = true
		r.changed.Broadcast()
		r.mu.Unlock()
		delivering.Wait()
	}
}

// take waits for reports. It returns nil when there will be no more.
func (r *reporter) take() []*Report {
	r.mu.Lock()
	defer r.mu.Unlock()
	for r.backlog == nil && !r.stopping {
		r.changed.Wait()
	}
	reports := r.backlog
	r.backlog = nil
	r.changed.Broadcast()
	return reports
}

func (r *reporter) deliver(reports []*Report) {
	defer r.deliveringSince.Store(nil)
	r.log.gather(func() {
		for _, report := range reports {
			r.deliveringSince.Store(new(time.Now()))
			r.identify(report)
			r.log.write(report)
		}
	})
	if r.options.OnReport == nil {
		return
	}
	for _, report := range reports {
		r.deliveringSince.Store(new(time.Now()))
		r.options.OnReport(*report)
	}
}

// identify fills in what an Event needs to know of the report's object.
func (r *reporter) identify(report *Report) {
	report.Object = r.claims.ObjectType(endpoint.KindOf(report.Resource))
	if claim := r.claims.Claim(report.Resource); claim != nil {
		report.UID = claim.UID
		report.Object = claim.Object
	}
}

func (r *reporter) add(report Report) {
	report.Standby = r.standby.Load()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.backlog = append(r.backlog, &report)
	r.changed.Broadcast()
}

// waitForRoom blocks while the backlog is long, so that it cannot fill the memory.
func (r *reporter) waitForRoom() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for len(r.backlog) > reportBacklog {
		r.changed.Wait()
	}
}

func (r *reporter) noticed(notice problems.Notice) { r.add(reportOf(notice)) }

func reportOf(notice problems.Notice) Report {
	report := Report{
		Outcome: OutcomeProblem, Name: notice.Problem.Name, Resource: notice.Problem.Resource, Problem: notice.Problem.Problem,
		Zone: notice.Subject.Zone.Label, ZoneID: notice.Subject.Zone.ID,
	}
	if notice.Cleared {
		report.Outcome = OutcomeCleared
	}
	return report
}

func (r *reporter) written(written zone.Written) {
	report := Report{
		Outcome: outcomeOf(&written.Change), Name: written.Change.Name, Resource: written.Change.Resource,
		Zone: written.Zone.Label, ZoneID: written.Zone.ID,
		Change: written.Change, DryRun: r.options.DryRun, Latency: written.Latency,
	}
	if written.Repair {
		report.Outcome = OutcomeRepaired
	}
	r.add(report)
}

func (r *reporter) kept(name string, problem plan.Problem) {
	if problem.Reason == plan.ReasonSharedOwner {
		r.toldShared.Do(func() {
			r.options.Log.WithField("name", name).Warn("This name is kept, and any others like it: " + problem.Text())
		})
	}
	if r.options.OnKept != nil {
		r.options.OnKept(name, problem)
	}
}

func (r *reporter) called(operation call.Operation, took time.Duration, err error) {
	if r.options.OnCall != nil {
		r.options.OnCall(Call{Operation: Operation(operation), Duration: took, Err: err})
	}
}
