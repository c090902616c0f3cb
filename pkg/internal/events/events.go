// Package events turns the controller's reports into Kubernetes Events on Ingresses, so that
// `kubectl describe ingress` says why a name is not in DNS.
package events

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sirupsen/logrus"
	"k8s.io/client-go/rest"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
)

// The reasons of changes, which are ExternalDNS's.
const (
	ReasonReady   = "RecordReady"
	ReasonDeleted = "RecordDeleted"
)

const (
	// queueLength bounds the problems that wait, and the changes.
	queueLength = 10_000
	// patience is how long an expected problem, such as a new Ingress without an address, goes untold.
	patience = 30 * time.Second
	// reminder is within the hour for which an API server keeps an Event.
	reminder = 45 * time.Minute
	// drainTime is how long what is queued may delay the end.
	drainTime = 5 * time.Second
)

// Options configure a [Recorder].
type Options struct {
	Client rest.Interface
	// Ready and Deleted add an Event for each change that publishes a name, and that removes one.
	Ready, Deleted bool
	// Instance names this replica.
	Instance string
	Log      logrus.FieldLogger
}

// Recorder queues Events and sends them, problems first.
type Recorder struct {
	sender
	opts              Options
	problems, changes chan *notice
	dropped           atomic.Uint64

	mu sync.Mutex
	// held are the expected problems that may yet pass before they are told.
	held map[topic]*notice
}

// topic is what a problem is about.
type topic struct{ resource, name, zoneID string }

// notice is an Event that waits to be sent.
type notice struct {
	resource, uid        string
	reason, action, note string
	warning              bool
	at                   time.Time
}

// New returns a recorder that sends nothing before [Recorder.Run].
func New(opts Options) *Recorder {
	return &Recorder{
		sender: sender{client: opts.Client, instance: opts.Instance, log: opts.Log, barred: map[string]time.Time{}},
		opts:   opts, problems: make(chan *notice, queueLength), changes: make(chan *notice, queueLength), held: map[topic]*notice{},
	}
}

// Dropped counts the Events that were lost to a full queue or to the API server.
func (r *Recorder) Dropped() uint64 { return r.dropped.Load() }

// Report queues the Event for a report, if it has one. It never blocks.
func (r *Recorder) Report(report controller.Report) {
	if report.DryRun || !strings.HasPrefix(report.Resource, "ingress/") {
		return
	}
	switch report.Outcome {
	case controller.OutcomeProblem, controller.OutcomeCleared:
		r.noteProblem(&report)
	case controller.OutcomePublished, controller.OutcomeRepaired:
		if r.opts.Ready && !report.Standby {
			action := "Created"
			if slices.ContainsFunc(report.Change.Edits, func(e endpoint.Edit) bool { return e.Old != nil && !e.Ownership }) {
				action = "Updated"
			}
			r.queue(r.changes, newNotice(&report, ReasonReady, action))
		}
	case controller.OutcomeRemoved:
		if r.opts.Deleted && !report.Standby {
			r.queue(r.changes, newNotice(&report, ReasonDeleted, "Deleted"))
		}
	}
}

func (r *Recorder) noteProblem(report *controller.Report) {
	r.mu.Lock()
	defer r.mu.Unlock()
	about := topic{report.Resource, report.Name, report.ZoneID}
	_, untold := r.held[about]
	delete(r.held, about)
	switch {
	case report.Standby:
	case report.Outcome == controller.OutcomeCleared:
		if !untold && report.UID != "" {
			r.queue(r.problems, newNotice(report, "Recovered", "Publish"))
		}
	case report.Problem.Expected:
		r.held[about] = problemNotice(report)
	default:
		r.queue(r.problems, problemNotice(report))
	}
}

func newNotice(report *controller.Report, reason, action string) *notice {
	return &notice{resource: report.Resource, uid: report.UID, reason: reason, action: action, note: note(report.Message()), at: time.Now()}
}

func problemNotice(report *controller.Report) *notice {
	n := newNotice(report, string(report.Problem.Reason), "Publish")
	n.warning = !report.Problem.Expected
	return n
}

func (r *Recorder) queue(into chan *notice, n *notice) {
	select {
	case into <- n:
	default:
		r.dropped.Add(1)
	}
}

// release queues the held problems that have stood for so long.
func (r *Recorder) release(age time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for about, n := range r.held {
		if time.Since(n.at) >= age {
			delete(r.held, about)
			r.queue(r.problems, n)
		}
	}
}

// Run sends Events until ctx ends, and then briefly what is left. standing returns the problems that
// stand, which are told again before their Events expire.
func (r *Recorder) Run(ctx context.Context, standing func() []controller.Report) {
	sending, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(drainTime, stop) })()
	releases, reminders := time.NewTicker(patience/3), time.NewTicker(reminder)
	defer releases.Stop()
	defer reminders.Stop()

	for ctx.Err() == nil {
		changes := r.changes
		if len(r.problems) > 0 {
			changes = nil
		}
		select {
		case n := <-r.problems:
			r.deliver(sending, n)
		case n := <-changes:
			r.deliver(sending, n)
		case <-releases.C:
			r.release(patience)
		case <-reminders.C:
			for _, report := range standing() {
				r.Report(report)
			}
		case <-ctx.Done():
		}
	}
	r.release(0)
	for _, queue := range []chan *notice{r.problems, r.changes} {
		for len(queue) > 0 && sending.Err() == nil {
			r.deliver(sending, <-queue)
		}
	}
}

func (r *Recorder) deliver(ctx context.Context, n *notice) {
	if !r.send(ctx, n) {
		r.dropped.Add(1)
	}
}
