package controller

import (
	"cmp"
	"context"

	"golang.org/x/time/rate"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// zone is one zone, its mirror and its worker. Its fields are under the controller's lock. The
// worker alone changes the mirror, and so may read it without the lock.
type zone struct {
	c      *Controller
	remote provider.Zone
	info   provider.ZoneInfo
	traits plan.Traits
	// below are the zones, of any view, whose apexes lie within it.
	below []*zone

	// active is false for a standby's view of a shared zone, which has no worker, and after stop.
	active   bool
	stop     context.CancelFunc
	wake     chan struct{}
	deadline deadline
	health
	schedule

	mirror *mirror
	cursor string
	// version rises whenever a read finds that someone else has written.
	version int
	queue   queue
	// appetite is how many names the next round takes, and growth how many more than the last.
	appetite, growth int
	scratch

	// What is remembered of single names: writes that failed, changes that stopped between two
	// steps, deletions before the guard, and repairs of drift.
	refused  map[string]int
	halfway  map[string][]endpoint.Edit
	doomed   map[string]*deletion
	repaired map[string]*repairs
}

func (c *Controller) startZone(ctx context.Context, remote provider.Zone) *zone {
	info := remote.Info()
	z := &zone{
		c: c, remote: remote, info: info,
		traits: plan.TraitsOf(info),
		active: c.leading || info.Local, wake: make(chan struct{}, 1),
		schedule: schedule{mustList: true, listings: rate.NewLimiter(rate.Every(c.opts.ListInterval), listBurst)},
		mirror:   newMirror(0, stemOf(&c.opts)), appetite: maxRound,
		refused: map[string]int{}, halfway: map[string][]endpoint.Edit{},
		doomed: map[string]*deletion{}, repaired: map[string]*repairs{},
	}
	ctx, z.stop = context.WithCancel(ctx)
	if z.active {
		c.workers.Go(func() { z.work(ctx) })
		if watcher, ok := remote.(provider.Watcher); ok && !c.mode.once {
			c.workers.Go(func() { watcher.Watch(ctx, z.changed) })
		}
	}
	return z
}

func (c *Controller) stopZone(z *zone) {
	z.stop()
	z.active = false
	for about := range c.problems {
		if about.zone == z {
			delete(c.problems, about)
		}
	}
}

func (z *zone) label() string { return cmp.Or(z.info.Name, z.info.ID) }

func (z *zone) enqueue(name string, why cause) {
	if adopt := z.c.mode.adopt; !z.active || !z.c.synced || adopt != nil && !adopt[name] {
		return
	}
	why.listing = z.listingsBegun + 1
	if why.unwitnessed || why.drift {
		why.listing = z.listingsBegun // no news of the world lies behind it
	}
	z.queue.add(name, why)
	if z.yield != nil && !why.at.IsZero() {
		z.yield()
	}
	nudge(z.wake)
}

// parent returns the zone that would serve the zone's apex if the zone did not.
func (z *zone) parent() *zone {
	for other := range z.c.zones.containing(z.info.Name) {
		if other.info.View == z.info.View && other.info.Name != z.info.Name {
			return other
		}
	}
	return nil
}

// world is the planner's view from a zone.
type world struct{ *zone }

func (w world) Traits() *plan.Traits                  { return &w.traits }
func (w world) Records(name string) []endpoint.Record { return w.mirror.get(name) }
func (w world) HasFallbacks(group string) bool        { return w.mirror.fallbacks[group] }
func (w world) Claimants(name string) []plan.Claimant { return w.c.claims.byName[name] }

func (w world) Admits(name string) bool {
	return w.c.opts.Filter.Match(name) && w.info.Filter.Match(name)
}

func (w world) Claim(resource string) *endpoint.Claim { return w.c.claims.objects[resource] }

func (w world) Locate(name string) (plan.Place, []endpoint.Record) {
	if len(w.below) == 0 && endpoint.InDomain(name, w.info.Name) && w.info.Filter.Match(name) {
		return plan.PlaceHere, nil
	}
	for z := range w.c.zones.containing(name) {
		switch {
		case z.info.View != w.info.View:
			continue
		case z.info.Name == w.info.Name && w.info.Filter.Match(name):
			return plan.PlaceHere, nil
		case z.loaded:
			return plan.PlaceElsewhere, z.mirror.get(name)
		}
		break
	}
	return plan.PlaceUnknown, nil
}

// sweep marks the names that the zone holds for us, claimed or not.
func (z *zone) sweep() {
	z.swept = true
	if z.parent() != nil {
		z.enqueue(z.info.Name, cause{unwitnessed: true}) // its mark may lie in the parent
	}
	for name := range z.mirror.names {
		z.c.planner.NamesConcerned(world{z}, z.mirror.get(name), false, func(host string) { z.enqueue(host, cause{unwitnessed: true}) })
	}
}
