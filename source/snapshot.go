package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/sirupsen/logrus"
	"k8s.io/client-go/rest"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// Source keeps what a [Watcher] has told, for tools that ask for all endpoints at once. It is safe
// for concurrent use.
type Source struct {
	grace time.Duration
	log   logrus.FieldLogger
	done  chan struct{}
	err   error // why done was closed

	mu        sync.Mutex
	synced    bool
	objects   map[string]*remembered
	listeners map[*listener]bool
	// unread says, by kind, why it has never been read whole.
	unread map[string]error
}

type listener struct {
	wake    chan struct{}
	pending []Update
}

// NewIngressSource follows the Ingresses of a cluster until ctx ends. It returns once it has read
// them all. It is [FromCluster] and [NewSource] in one call.
func NewIngressSource(ctx context.Context, client rest.Interface, opts Options) (*Source, error) {
	objects, err := FromCluster(client, opts)
	if err != nil {
		return nil, err
	}
	return NewSource(ctx, objects, opts)
}

// NewSource follows watcher until ctx ends, and returns once it has synced. Of opts it uses
// EmptyTargetGrace, and Log for the problems and warnings of single objects.
func NewSource(ctx context.Context, watcher Watcher, opts Options) (*Source, error) {
	s := &Source{
		grace: cmp.Or(opts.EmptyTargetGrace, time.Hour), log: opts.logger(), done: make(chan struct{}),
		objects: map[string]*remembered{}, listeners: map[*listener]bool{}, unread: map[string]error{},
	}
	synced := make(chan struct{})
	go func() {
		err := s.follow(ctx, watcher, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.synced = true
			close(synced)
		})
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, o := range s.objects {
			o.stopGrace()
		}
		s.err = cmp.Or(err, ctx.Err(), errors.New("the watcher returned"))
		close(s.done)
	}()
	select {
	case <-synced:
		return s, nil
	case <-s.done:
		return nil, s.err
	}
}

func (s *Source) follow(ctx context.Context, watcher Watcher, synced func()) error {
	kinds, ok := watcher.(KindWatcher)
	if !ok {
		return watcher.Watch(ctx, s.apply, synced)
	}
	logStatus := logStatuses(s.log)
	return kinds.WatchKinds(ctx, s.apply, synced, func(status KindStatus) {
		logStatus(status)
		s.mu.Lock()
		defer s.mu.Unlock()
		if status.State == KindUnread {
			s.unread[status.Kind] = status.Err
		} else if s.unread[status.Kind] != nil {
			delete(s.unread, status.Kind)
			s.tell()
		}
	})
}

func (s *Source) apply(u Update) {
	s.mu.Lock()
	defer s.mu.Unlock()
	o := s.objects[u.Resource]
	if o == nil {
		o = &remembered{unread: !s.synced && u.Claim != nil && u.Claim.Unreadable}
		s.objects[u.Resource] = o
	}
	s.report(o.claim, u.Claim)
	switch {
	case u.Claim == nil:
		o.stopGrace()
		delete(s.objects, u.Resource)
	case o.replace(u.Claim, s.grace > 0):
		s.startGrace(o)
	default:
		o.stopGrace()
	}
	s.tell(u)
}

// startGrace does nothing if the grace is running, so that an edit does not prolong it.
func (s *Source) startGrace(o *remembered) {
	if o.grace != nil {
		return
	}
	var timer *time.Timer
	timer = time.AfterFunc(s.grace, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if o.grace == timer {
			o.grace = nil
			o.replace(o.claim, false)
			s.tell()
		}
	})
	o.grace = timer
}

// report logs what is newly wrong with an object.
func (s *Source) report(before, now *endpoint.Claim) {
	if now == nil {
		return
	}
	before = cmp.Or(before, &endpoint.Claim{})
	if now.Problem != "" && now.Problem != before.Problem {
		s.log.WithField("resource", now.Resource).Warn("Keeping its last good endpoints: ", now.Problem)
	}
	for _, warning := range now.Extras().Warnings {
		if !slices.Contains(before.Extras().Warnings, warning) {
			s.log.WithField("resource", now.Resource).Warn(warning.Message)
		}
	}
	for _, target := range now.Targets {
		if _, found := slices.BinarySearch(now.Names, target); found {
			s.log.WithField("resource", now.Resource).Warnf("%s is its own target, and cannot be a CNAME to itself", target)
		}
	}
}

func (s *Source) tell(updates ...Update) {
	for l := range s.listeners {
		l.pending = append(l.pending, updates...)
		select {
		case l.wake <- struct{}{}:
		default:
		}
	}
}

// Endpoints returns what all objects ask for, in order of resource and name. The result is the
// caller's to change. An object that cannot be understood keeps its last good endpoints, and so,
// for EmptyTargetGrace, does one that has lost its address.
//
// It fails rather than answer in part: once the Source has stopped, and while a kind, or a manifest
// that did not parse at the start, is still unread.
func (s *Source) Endpoints(ctx context.Context) ([]*endpoint.Endpoint, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err != nil {
		return nil, fmt.Errorf("the source has stopped: %w", s.err)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if kinds := slices.Sorted(maps.Keys(s.unread)); len(kinds) > 0 {
		return nil, s.unread[kinds[0]]
	}
	endpoints := make([]*endpoint.Endpoint, 0, len(s.objects))
	for _, resource := range slices.Sorted(maps.Keys(s.objects)) {
		o := s.objects[resource]
		if o.unread {
			return nil, errors.New(o.claim.Problem)
		}
		if o.good != nil {
			endpoints = append(endpoints, endpointsOf(o.good)...)
		}
	}
	return endpoints, nil
}

// AddEventHandler calls handler from another goroutine: once at first, and then whenever the
// result of Endpoints may have changed, until ctx ends. Changes during a call make one more call.
func (s *Source) AddEventHandler(ctx context.Context, handler func()) {
	go s.listen(ctx, func([]Update) { handler() })
}

// Watch implements [Watcher]. Any number may run at once, and a slow one delays no other.
func (s *Source) Watch(ctx context.Context, update func(Update), synced func()) error {
	once := sync.OnceFunc(synced)
	s.listen(ctx, func(updates []Update) {
		for _, u := range updates {
			if u.Claim != nil {
				u.Claim = u.Claim.Clone()
			}
			update(u)
		}
		once()
	})
	if ctx.Err() != nil {
		return nil
	}
	return fmt.Errorf("the source has stopped: %w", s.err)
}

// listen hands over all present claims, and then each batch of changes, until ctx or s ends.
func (s *Source) listen(ctx context.Context, receive func([]Update)) {
	l := &listener{wake: make(chan struct{}, 1)}
	l.wake <- struct{}{}
	s.mu.Lock()
	for resource, o := range s.objects {
		l.pending = append(l.pending, Update{Resource: resource, Claim: o.claim})
	}
	s.listeners[l] = true
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.listeners, l)
	}()
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.done:
			return
		case <-l.wake:
		}
		s.mu.Lock()
		updates, stopped := l.pending, s.err != nil
		l.pending = nil
		s.mu.Unlock()
		if stopped || ctx.Err() != nil {
			return
		}
		receive(updates)
	}
}
