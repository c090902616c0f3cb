package controller

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

const (
	// relistInterval is the longest that a zone goes without a full listing.
	relistInterval = time.Hour
	// maxYields is how often in a row a routine listing gives way to a change.
	maxYields = 2
)

var errYielded = errors.New("the listing gave way to a change")

func (c *Controller) checkInterval() time.Duration { return min(c.opts.Interval, relistInterval) }

// check looks for drift by the cheapest means that the zone has.
func (z *zone) check(ctx context.Context) error {
	c := z.c
	c.mu.Lock()
	due, urgent, version := !time.Now().Before(z.checkAt), z.mustCheck, z.version
	c.mu.Unlock()
	look := z.catchUp
	if _, tracks := z.remote.(provider.Tracker); due && (!tracks || time.Since(z.listedAt)+c.checkInterval() > relistInterval) {
		if look = z.listUnlessBusy; urgent {
			look = z.list
		}
	}
	err := look(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	if errors.Is(err, errYielded) {
		return nil
	}
	if err == nil && due {
		z.open, z.yields, z.checkAt = true, 0, time.Now().Add(c.checkInterval())
		if z.version == version && z.queue.empty() {
			c.tally.idleChecks++
		}
	}
	return err
}

// listUnlessBusy is a listing that a change cuts short. A cloud zone takes many seconds to list,
// and is listed often enough that changes would commonly wait for it.
func (z *zone) listUnlessBusy(ctx context.Context) error {
	c := z.c
	_, reads := z.remote.(provider.NameReader)
	if z.yields >= maxYields || c.opts.NoEvents || !reads && !z.info.Conditional {
		return z.list(ctx)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	c.mu.Lock()
	z.yield = func() { cancel(errYielded) }
	c.mu.Unlock()
	err := z.list(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	if z.yield = nil; err != nil && errors.Is(context.Cause(ctx), errYielded) {
		z.yields, z.mustList = z.yields+1, false
		return errYielded
	}
	return err
}

// drifted marks the names whose plans may differ now that the sets at name are no longer before.
func (z *zone) drifted(name string, before []endpoint.Record) {
	c := z.c
	z.version++
	z.confirm(name)
	c.tally.stale = true
	if !z.swept {
		return
	}
	mark := func(host string) {
		if _, inHand := z.queue.taken[host]; !inHand { // whoever has it in hand plans it again
			z.enqueue(host, cause{drift: true})
		}
		for _, child := range c.zones.byApex[host] {
			if child.parent() == z {
				child.enqueue(host, cause{drift: true})
			}
		}
	}
	after := z.mirror.get(name)
	mark(name)
	c.planner.NamesConcerned(world{z}, slices.Concat(before, after), true, mark)
	c.planner.RivalHosts(world{z}, name, mark)
	if parent := z.parent(); name == z.info.Name && parent != nil {
		parent.enqueue(name, cause{})
	}
	if name != z.info.Name && delegates(before) != delegates(after) {
		for host := range c.claims.byName {
			if endpoint.InDomain(host, name) {
				mark(host)
			}
		}
	}
}

func delegates(sets []endpoint.Record) bool {
	return slices.ContainsFunc(sets, func(set endpoint.Record) bool {
		return set.Type == endpoint.RecordTypeNS || set.Type == endpoint.RecordTypeDNAME
	})
}
