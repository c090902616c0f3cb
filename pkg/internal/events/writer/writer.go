// Package writer creates Kubernetes Events in the background, for both run and notify.
package writer

import (
	"context"
	"encoding/json"
	"sync/atomic"
	"time"

	"github.com/sirupsen/logrus"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
)

const (
	// QueueLength is the size of each of the two queues: that of routine Events, and that of all others.
	QueueLength = 10_000
	// DrainTime is how long queued Events may delay the shutdown.
	DrainTime = 5 * time.Second

	sendTimeout = 30 * time.Second
	// attempts is enough to outlast a restart of the API server, with a backoff that doubles from a second.
	attempts = 7
	// forbiddenFor is how long a namespace that forbids Events is left alone.
	forbiddenFor = 5 * time.Minute
)

// Options configure a [Writer].
type Options struct {
	// Client reaches the API server, for whichever API group.
	Client rest.Interface
	// Controller and Instance name the command and its replica.
	Controller, Instance string
	Log                  logrus.FieldLogger
}

// Writer queues Events and creates them one at a time. It is safe for concurrent use.
type Writer struct {
	options         Options
	urgent, routine chan *Event
	dropped         atomic.Uint64

	// The rest belongs to Run.

	// serial makes names unique. It follows the clock, so that they are unique across restarts too.
	serial int64
	// forbiddenUntil has the time until which each namespace is left alone.
	forbiddenUntil                 map[string]time.Time
	loggedForbidden, loggedFailure bool
}

// New returns a writer that sends nothing before [Writer.Run].
func New(options Options) *Writer {
	return &Writer{
		options:        options,
		urgent:         make(chan *Event, QueueLength),
		routine:        make(chan *Event, QueueLength),
		forbiddenUntil: map[string]time.Time{},
	}
}

// Write queues an Event, or drops it if the queue is full. It never blocks.
func (w *Writer) Write(e *Event) {
	queue := w.urgent
	if e.Routine {
		queue = w.routine
	}
	select {
	case queue <- e:
	default:
		w.dropped.Add(1)
	}
}

// Dropped counts the Events that were lost to a full queue or to the API server.
func (w *Writer) Dropped() uint64 { return w.dropped.Load() }

// Run creates Events until ctx ends, and then for up to [DrainTime] what is left.
func (w *Writer) Run(ctx context.Context) {
	sending, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	cancelDrain := context.AfterFunc(ctx, func() { time.AfterFunc(DrainTime, stop) })
	defer cancelDrain()

	for sending.Err() == nil {
		e := w.next(ctx)
		if e == nil {
			return
		}
		if !w.send(sending, w.toAPI(e)) {
			w.dropped.Add(1)
		}
	}
}

// next waits for an Event. It returns nil once ctx has ended and the queues are empty.
func (w *Writer) next(ctx context.Context) *Event {
	for {
		switch {
		case len(w.urgent) > 0:
			return <-w.urgent
		case len(w.routine) > 0:
			return <-w.routine
		case ctx.Err() != nil:
			return nil
		}
		select {
		case e := <-w.urgent:
			return e
		case e := <-w.routine:
			return e
		case <-ctx.Done():
		}
	}
}

// send returns false if the Event was lost. One for a namespace that is being deleted does not count as lost.
func (w *Writer) send(ctx context.Context, event *eventsv1.Event) bool {
	if time.Now().Before(w.forbiddenUntil[event.Namespace]) {
		return false
	}
	for attempt := 1; ; attempt++ {
		err := w.create(ctx, event)
		switch {
		case err == nil, apierrors.IsAlreadyExists(err): // An earlier attempt may have worked though its reply was lost.
			w.loggedFailure = false
			return true
		case apierrors.IsNotFound(err), apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
			return true // The namespace was deleted, and the object with it.
		case apierrors.IsForbidden(err):
			w.forbiddenUntil[event.Namespace] = time.Now().Add(forbiddenFor)
			w.logOnce(&w.loggedForbidden, err, "Cannot create Events, so problems show only in this log; grant create on events in the group events.k8s.io")
			return false
		case apierrors.IsInvalid(err), apierrors.IsBadRequest(err), attempt == attempts:
			w.logOnce(&w.loggedFailure, err, "Cannot create an Event")
			return false
		}
		select {
		case <-time.After(time.Second << (attempt - 1)):
		case <-ctx.Done():
			return false
		}
	}
}

func (w *Writer) logOnce(logged *bool, err error, message string) {
	if !*logged && w.options.Log != nil {
		*logged = true
		w.options.Log.WithError(err).Warn(message)
	}
}

func (w *Writer) create(ctx context.Context, event *eventsv1.Event) error {
	body, err := json.Marshal(event)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	return w.options.Client.Post().AbsPath("/apis", event.APIVersion, "namespaces", event.Namespace, "events").
		SetHeader("Content-Type", "application/json").SetHeader("Accept", "application/json").Body(body).Do(ctx).Error()
}
