package informer

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
)

// stream is one open watch, with its objects reduced. It implements [watch.Interface].
type stream[V any] struct {
	source *listWatch[V]
	body   *body
	// length is how long the server keeps the watch open, and so how long it may stay silent.
	length time.Duration
	// listing is set while the events are the objects of a streamed listing.
	listing bool

	events  chan watch.Event
	stop    context.CancelFunc
	workers sync.WaitGroup
}

func (l *listWatch[V]) startStream(ctx context.Context, answer *body, options metav1.ListOptions) *stream[V] {
	s := &stream[V]{
		source: l, body: answer, length: time.Duration(*options.TimeoutSeconds) * time.Second,
		listing: options.SendInitialEvents != nil, events: make(chan watch.Event),
	}
	ctx, s.stop = context.WithCancel(ctx)
	s.workers.Go(func() {
		defer close(s.events)
		defer answer.Close()
		if !s.listing {
			s.beginWatching(ctx, options.ResourceVersion)
		}
		s.finish(ctx, s.receive(ctx))
	})
	return s
}

// ResultChan implements [watch.Interface].
func (s *stream[V]) ResultChan() <-chan watch.Event { return s.events }

// Stop implements [watch.Interface].
func (s *stream[V]) Stop() {
	s.stop()
	s.body.cancel(nil)
	s.workers.Wait()
}

func (s *stream[V]) send(ctx context.Context, event watch.Event) {
	select {
	case s.events <- event:
	case <-ctx.Done():
	}
}

// beginWatching marks the point from which events are changes that are seen as they happen.
func (s *stream[V]) beginWatching(ctx context.Context, version string) {
	s.listing = false
	s.body.silence += s.length
	_, failures := s.source.informer.progress()
	opened := &entry[V]{version: version, origin: &origin{watchOpened: true, failures: failures}}
	s.send(ctx, watch.Event{Type: watch.Deleted, Object: opened})
	s.workers.Go(func() { s.keepChecking(ctx) })
}

// keepChecking ends a watch that is silent because the version went back or the server is gone.
func (s *stream[V]) keepChecking(ctx context.Context) {
	for sleep(ctx, s.source.informer.config.CheckInterval) == nil {
		err := s.source.checkHistory(ctx)
		if err != nil && !isAnswer(err) {
			s.source.informer.fail(ctx, err)
			s.body.cancel(err)
			return
		}
	}
}

// receive passes on events until the watch ends, and returns why it did.
func (s *stream[V]) receive(ctx context.Context) error {
	codec := s.source.api.codec
	read := codec.eventReader(s.body)
	for {
		var event metav1.WatchEvent
		if err := read(&event); err != nil {
			return err
		}
		eventType := watch.EventType(event.Type)
		if eventType == watch.Error {
			return codec.decodeError(event.Object.Raw)
		}
		object := codec.New()
		malformed := codec.decodeObject(event.Object.Raw, object)
		if object.GetResourceVersion() == "" {
			return errNotKubernetes
		}
		s.source.history.observe(object.GetResourceVersion())
		if eventType == watch.Bookmark {
			s.bookmark(ctx, object)
			continue
		}
		from := s.source.informer.watched
		if s.listing {
			from = s.source.informer.listed
		}
		s.send(ctx, watch.Event{Type: eventType, Object: s.source.informer.reduce(object, malformed, from)})
	}
}

func (s *stream[V]) bookmark(ctx context.Context, object metav1.Object) {
	version := object.GetResourceVersion()
	endsListing := s.listing && object.GetAnnotations()[metav1.InitialEventsAnnotationKey] == "true"
	mark := &entry[V]{version: version, origin: &origin{}}
	if endsListing {
		mark.Annotations = map[string]string{metav1.InitialEventsAnnotationKey: "true"}
	}
	s.send(ctx, watch.Event{Type: watch.Bookmark, Object: mark})
	if endsListing {
		s.source.history.restart(version)
		s.beginWatching(ctx, version)
	}
}

// finish tells the reflector how to go on. After an error event it lists again. Without one it
// resumes the watch, and the Informer reports a failure only if that does not work.
func (s *stream[V]) finish(ctx context.Context, cause error) {
	brokeOff := errors.Is(cause, io.EOF) || errors.Is(cause, io.ErrUnexpectedEOF) || errors.Is(cause, errCutShort)
	switch {
	case s.listing:
		cause = errNotStreamed
	case errors.Is(cause, errWentBack): // It was reported when it was found.
	case brokeOff:
		return
	default:
		s.source.informer.fail(ctx, s.source.api.describe("watch", cause))
	}
	s.send(ctx, watch.Event{Type: watch.Error, Object: &apierrors.NewInternalError(cause).ErrStatus})
}
