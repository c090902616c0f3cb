package controller_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/source"
)

const (
	kindIngress = "ingress"
	kindService = "service"
	kindCRD     = "crd"
)

// sight is what keeps a controller from seeing all objects. Each field is a kind, or empty.
type sight struct{ unread, stale, filteredOut string }

func (s sight) shows(resource string) bool {
	kind := endpoint.KindOf(resource)
	return kind != s.unread && kind != s.stale && kind != s.filteredOut
}

// modelCluster is a [source.KindWatcher] that outlives the controllers which watch it.
type modelCluster struct {
	mu      sync.Mutex
	objects map[string]*endpoint.Claim
	sight   sight
	// update and status are those of the latest watch.
	update func(source.Update)
	status func(source.KindStatus)
}

func newModelCluster() *modelCluster { return &modelCluster{objects: map[string]*endpoint.Claim{}} }

func (c *modelCluster) Kinds() []string { return []string{kindIngress, kindService, kindCRD} }

func (c *modelCluster) Watch(context.Context, func(source.Update), func()) error {
	return errors.New("the controller must call WatchKinds")
}

func (c *modelCluster) WatchKinds(ctx context.Context, update func(source.Update), synced func(), status func(source.KindStatus)) error {
	c.mu.Lock()
	c.update = update
	c.status = status
	for _, listed := range c.listing() {
		update(listed)
	}
	for _, kind := range c.Kinds() {
		status(c.statusOf(kind))
	}
	synced()
	c.mu.Unlock()
	<-ctx.Done()
	return nil
}

// listing returns the objects that are in sight.
func (c *modelCluster) listing() (updates []source.Update) {
	for _, resource := range c.resources() {
		if c.sight.shows(resource) {
			updates = append(updates, source.Update{Resource: resource, Claim: c.objects[resource]})
		}
	}
	return updates
}

func (c *modelCluster) resources() []string { return slices.Sorted(maps.Keys(c.objects)) }

func (c *modelCluster) statusOf(kind string) source.KindStatus {
	switch kind {
	case c.sight.unread:
		return source.KindStatus{Kind: kind, State: source.KindUnread, Err: errors.New("forbidden")}
	case c.sight.stale:
		return source.KindStatus{Kind: kind, State: source.KindStale, Err: errors.New("the watch is lost")}
	default:
		return source.KindStatus{Kind: kind, State: source.KindLive, AllFilteredOut: kind == c.sight.filteredOut}
	}
}

// store changes the objects, and returns the updates that a watch would see of that.
func (c *modelCluster) store(updates []source.Update) (inSight []source.Update) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, update := range updates {
		if update.Claim == nil {
			delete(c.objects, update.Resource)
		} else {
			c.objects[update.Resource] = update.Claim
		}
		if c.sight.shows(update.Resource) {
			inSight = append(inSight, update)
		}
	}
	return inSight
}

func (c *modelCluster) setSight(s sight) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sight = s
}

func (c *modelCluster) tell(updates []source.Update) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, update := range updates {
		c.update(update)
	}
}

func (c *modelCluster) tellStatus(kind string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.status(c.statusOf(kind))
}

// modelLease is a lease that is renewed for as long as it is held.
type modelLease struct {
	mu      sync.Mutex
	lost    bool
	changed chan struct{}
}

func newModelLease() *modelLease { return &modelLease{changed: make(chan struct{}, 1)} }

func (l *modelLease) Until() time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.lost {
		return time.Time{}
	}
	return time.Now().Add(10 * time.Second)
}

func (l *modelLease) Changed() <-chan struct{} { return l.changed }

func (l *modelLease) held() bool { return !l.Until().IsZero() }

func (l *modelLease) hold(held bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lost = !held
	select {
	case l.changed <- struct{}{}:
	default:
	}
}
