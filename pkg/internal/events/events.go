// Package events turns the controller's reports into Kubernetes Events, so that `kubectl describe`
// says why an object's name is not in DNS.
package events

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/sirupsen/logrus"
	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/internal/events/writer"
	"github.com/hostmaster-dns/hostmaster/pkg/internal/kube"
)

// The reasons of changes, which are ExternalDNS's.
const (
	ReasonReady   = "RecordReady"
	ReasonDeleted = "RecordDeleted"
)

const (
	// expectedDelay is how long an expected problem, such as a new Ingress without an address, must last to get an Event.
	expectedDelay = 30 * time.Second
	// reminder is how often the Event of a lasting problem is repeated. An API server keeps Events for an hour.
	reminder = 45 * time.Minute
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

// NewClient returns a client for [Options]. It has its own rate limit, so Events hold up no other request.
func NewClient(config *rest.Config) (rest.Interface, error) {
	scheme := runtime.NewScheme()
	if err := eventsv1.AddToScheme(scheme); err != nil {
		return nil, err
	}
	return kube.NewClient(config, eventsv1.SchemeGroupVersion, scheme)
}

// Recorder decides which reports become Events. Those of problems are written first.
type Recorder struct {
	opts   Options
	writer *writer.Writer

	mu sync.Mutex
	// held are the Events of expected problems. They are dropped if the problem ends within expectedDelay.
	held map[topic]*writer.Event
}

// topic is what a problem is about.
type topic struct{ resource, name, zoneID string }

// New returns a recorder that sends nothing before [Recorder.Run].
func New(opts Options) *Recorder {
	return &Recorder{
		opts:   opts,
		writer: writer.New(writer.Options{Client: opts.Client, Controller: "hostmaster", Instance: opts.Instance, Log: opts.Log}),
		held:   map[topic]*writer.Event{},
	}
}

// Dropped counts the Events that were lost to a full queue or to the API server.
func (r *Recorder) Dropped() uint64 { return r.writer.Dropped() }

// Report queues the Event for a report, if it has one. It never blocks.
func (r *Recorder) Report(report controller.Report) {
	if report.DryRun {
		return
	}
	switch report.Outcome {
	case controller.OutcomeProblem, controller.OutcomeCleared:
		r.recordProblem(&report)
	case controller.OutcomePublished, controller.OutcomeRepaired:
		if r.opts.Ready {
			r.recordChange(&report, ReasonReady, publishAction(report.Change))
		}
	case controller.OutcomeRemoved:
		if r.opts.Deleted {
			r.recordChange(&report, ReasonDeleted, "Deleted")
		}
	}
}

func publishAction(change endpoint.Change) string {
	if slices.ContainsFunc(change.Edits, func(e endpoint.Edit) bool { return e.Old != nil && !e.Ownership }) {
		return "Updated"
	}
	return "Created"
}

func (r *Recorder) recordChange(report *controller.Report, reason, action string) {
	if e := newEvent(report, reason, action); e != nil {
		e.Routine = true
		r.writer.Write(e)
	}
}

func (r *Recorder) recordProblem(report *controller.Report) {
	r.mu.Lock()
	defer r.mu.Unlock()
	about := topic{report.Resource, report.Name, report.ZoneID}
	_, wasHeld := r.held[about]
	delete(r.held, about)

	e := newEvent(report, string(report.Problem.Reason), "Publish")
	switch {
	case e == nil:
	case report.Outcome == controller.OutcomeCleared:
		// A report without a UID is about a deleted object, which needs no Event.
		if !wasHeld && report.UID != "" {
			e.Reason = "Recovered"
			r.writer.Write(e)
		}
	case report.Problem.Expected:
		r.held[about] = e
	default:
		e.Warning = true
		r.writer.Write(e)
	}
}

// newEvent returns nil on a standby, and for a report that is about no object. A tenant reads the
// Event, so it has the report's message and never the problem's detail.
func newEvent(report *controller.Report, reason, action string) *writer.Event {
	object, ok := ObjectOf(report)
	if !ok || report.Standby {
		return nil
	}
	return &writer.Event{Object: object, Reason: reason, Action: action, Note: report.Message(), At: time.Now()}
}

// release queues the held Events that have at least this age.
func (r *Recorder) release(age time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for about, e := range r.held {
		if time.Since(e.At) >= age {
			delete(r.held, about)
			r.writer.Write(e)
		}
	}
}

// Run sends Events until ctx ends, and then for a few seconds those that are left. standing returns the
// current problems, whose Events are repeated before they expire.
func (r *Recorder) Run(ctx context.Context, standing func() []controller.Report) {
	// The writer stops only after the last held problem was handed to it.
	writing, stopWriting := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { r.writer.Run(writing) })
	defer running.Wait()
	defer stopWriting()

	releases := time.NewTicker(expectedDelay / 3)
	defer releases.Stop()
	reminders := time.NewTicker(reminder)
	defer reminders.Stop()
	for {
		select {
		case <-releases.C:
			r.release(expectedDelay)
		case <-reminders.C:
			for _, report := range standing() {
				r.Report(report)
			}
		case <-ctx.Done():
			r.release(0)
			return
		}
	}
}
