// Package listwatch follows one kind of Kubernetes object without keeping any.
//
// An informer decodes a whole page before it hands over an object, and stores them all. Here each
// object is decoded as it comes off the wire, so memory depends on neither the page nor the
// cluster, and the handler learns which changes were watched and which a listing found.
package listwatch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/sirupsen/logrus"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
)

const (
	// defaultPageSize is large, because each page costs the API server a pass over all objects.
	defaultPageSize = 10_000
	// startAttempts is how often a first listing is tried when it breaks off after a good start.
	startAttempts = 3
	watchLength   = 5 * time.Minute
)

// Resource is a collection of objects on an API server. A *T must be a [metav1.Object].
type Resource[T any] struct {
	Client        rest.Interface
	Type          schema.GroupVersionResource
	Namespace     string // empty for all
	LabelSelector string
	PageSize      int // zero for the default
	// Decode fills an object, with its resource version, from protobuf. It must not keep the bytes.
	Decode func(*T, []byte) error
	// Timeout is how long the server may stay silent over a request.
	Timeout time.Duration
	Log     logrus.FieldLogger
}

// Handler receives the objects. Calls come one at a time, and an object is valid only during one.
type Handler[T any] struct {
	// BeginList starts a listing. If EndList does not follow, the listing was incomplete.
	BeginList, EndList func()
	Listed             func(*T)
	// Event tells of an object that was added, modified or deleted.
	Event func(watch.EventType, *T)
}

// Start lists the objects and opens a watch. The function that it returns follows the watch until
// ctx ends, through every fault.
func (r Resource[T]) Start(ctx context.Context, handler Handler[T]) (follow func(), err error) {
	f := &follower[T]{Resource: r, handler: handler}
	for range startAttempts {
		var events *stream
		if events, err = f.connect(ctx); err == nil {
			return func() { f.follow(ctx, events) }, nil
		}
		if !errors.Is(err, errCutShort) && !expired(err) {
			break
		}
	}
	return nil, err
}

type follower[T any] struct {
	Resource[T]
	handler Handler[T]
	// version is where the next watch begins. It is empty when a listing must come first.
	version string
}

func expired(err error) bool {
	return apierrors.IsResourceExpired(err) || apierrors.IsGone(err) ||
		apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge)
}

func (f *follower[T]) connect(ctx context.Context) (events *stream, err error) {
	if f.version == "" {
		f.handler.BeginList()
		if f.version, err = f.List(ctx, f.handler.Listed); err != nil {
			return nil, err
		}
		f.handler.EndList()
	}
	length := watchLength + rand.N(watchLength)
	request := f.request().Param("watch", "true").Param("resourceVersion", f.version).
		Param("allowWatchBookmarks", "true").Param("timeoutSeconds", strconv.Itoa(int(length.Seconds())))
	if events, err = open(ctx, request, f.Timeout, length+f.Timeout); err != nil {
		if expired(err) {
			f.version = ""
		}
		return nil, f.describe("watch", err)
	}
	return events, nil
}

func (f *follower[T]) follow(ctx context.Context, events *stream) {
	fresh := wait.Backoff{Duration: 100 * time.Millisecond, Factor: 2, Jitter: 0.5, Steps: math.MaxInt, Cap: 5 * time.Second}
	backoff, told := fresh, ""
	for {
		var err error
		if events == nil {
			events, err = f.connect(ctx)
		}
		if err == nil {
			if told != "" {
				f.Log.Infof("Watching %s again", f.Type.GroupResource())
			}
			began, from := time.Now(), f.version
			err, events, told = f.receive(events), nil, ""
			if time.Since(began) > fresh.Cap {
				backoff = fresh
			}
			if err == nil && f.version != from {
				continue // servers end a watch in time, or when it falls behind, and a pause would delay changes
			}
		}
		switch {
		case ctx.Err() != nil:
			return
		case expired(err):
			f.Log.Infof("The watch of %s has expired; listing them again", f.Type.GroupResource())
		case err != nil && err.Error() != told:
			told = err.Error()
			f.Log.WithError(err).Warn("Lost touch with the API server; keeping what is known and trying again")
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(backoff.Step()):
		}
	}
}

// receive passes on events until the watch ends. It returns nil if the server ended it in good order.
func (f *follower[T]) receive(events *stream) error {
	defer events.close()
	for {
		event, object, err := f.nextEvent(events)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			if !errors.Is(err, errCutShort) {
				f.version = "" // the same watch would fail in the same way
			}
			return f.describe("watch", err)
		}
		f.version = any(object).(metav1.Object).GetResourceVersion()
		if event != watch.Bookmark {
			f.handler.Event(event, object)
		}
	}
}

// List hands every object to visit, all from one moment, and returns the resource version of that
// moment. It never asks for version 0, which a server that lags behind would answer. An object is
// valid only until visit returns.
func (r Resource[T]) List(ctx context.Context, visit func(*T)) (version string, err error) {
	ctx, cancel := context.WithCancel(ctx)
	next := r.askForPage(ctx, "")
	defer func() {
		if cancel(); next != nil {
			if body, err := next(); err == nil {
				body.close()
			}
		}
	}()
	for next != nil {
		var body *stream
		body, err = next()
		if next = nil; err == nil {
			err = r.readPage(body, visit, func(meta *metav1.ListMeta) {
				if version = meta.ResourceVersion; meta.Continue != "" {
					next = r.askForPage(ctx, meta.Continue)
				}
			})
			body.close()
		}
		if err != nil {
			return "", r.describe("list", err)
		}
	}
	return version, nil
}

// askForPage sends a request at once, so that the server prepares one page while the one before is
// read. The function that it returns waits for the answer.
func (r Resource[T]) askForPage(ctx context.Context, token string) func() (*stream, error) {
	size := r.PageSize
	if size == 0 {
		size = defaultPageSize
	}
	request := r.request().Param("limit", strconv.Itoa(size))
	if token != "" {
		request.Param("continue", token)
	}
	var body *stream
	answered := make(chan error, 1)
	go func() {
		var err error
		body, err = open(ctx, request, r.Timeout, r.Timeout)
		answered <- err
	}()
	return func() (*stream, error) {
		err := <-answered
		return body, err
	}
}

func (r Resource[T]) request() *rest.Request {
	root := "/apis/" + r.Type.GroupVersion().String()
	if r.Type.Group == "" {
		root = "/api/" + r.Type.Version
	}
	request := r.Client.Get().AbsPath(root).NamespaceIfScoped(r.Namespace, r.Namespace != "").Resource(r.Type.Resource).
		Throttle(nil).
		SetHeader("Accept", "application/vnd.kubernetes.protobuf, application/json").
		SetHeader("Accept-Encoding", "identity") // gzip takes both ends longer than the network does
	if r.LabelSelector != "" {
		request.Param("labelSelector", r.LabelSelector)
	}
	return request
}

// describe adds the verb, the resource and the server to err.
func (r Resource[T]) describe(verb string, err error) error {
	what := r.Type.GroupResource().String()
	if r.Namespace != "" {
		what += " in namespace " + r.Namespace
	}
	server := r.request().URL()
	return fmt.Errorf("cannot %s %s at %s://%s: %w", verb, what, server.Scheme, server.Host, err)
}
