package controller

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// discoveryAttempts is how often a single pass asks for the zones. It outlasts a sidecar's start.
const discoveryAttempts = 6

// zoneSet is the zones in use, and which of them serves a name.
type zoneSet struct {
	all    []*zone
	byApex map[string][]*zone
	// known is set once the provider has listed its zones.
	known bool
	health
	deadline deadline
}

// discover keeps the set of zones up to date.
func (c *Controller) discover(ctx context.Context) {
	for {
		var found []provider.Zone
		err := c.call(ctx, &c.zones.deadline, OperationZones, func(ctx context.Context) (err error) {
			found, err = c.provider.Zones(ctx)
			return err
		})
		if ctx.Err() != nil {
			return
		}
		c.mu.Lock()
		pause := c.opts.Interval
		if err == nil {
			c.zones.health = health{}
			c.setProblems(subject{}, nil)
			c.useZones(ctx, found)
		} else {
			pause = c.zones.fail(fmt.Errorf("cannot list the zones: %w", err), c.mode.once, discoveryAttempts)
			c.setProblems(subject{}, []namedProblem{{"", plan.Problem{Reason: ReasonZoneUnavailable, Message: c.zones.failure.Error()}}})
		}
		done := c.mode.once && (err == nil || c.zones.givenUp)
		nudge(c.wake)
		c.mu.Unlock()
		if done || !sleep(ctx, pause) {
			return
		}
	}
}

// useZones starts the zones that are new and stops those that are gone.
func (c *Controller) useZones(ctx context.Context, found []provider.Zone) {
	running := make(map[string]*zone, len(c.zones.all))
	for _, z := range c.zones.all {
		running[z.info.ID] = z
	}
	var next []*zone
	changed := !c.zones.known
	for _, remote := range needed(found, c.opts.Filter) {
		z := running[remote.Info().ID]
		if z == nil {
			z, changed = c.startZone(ctx, remote), true
		}
		delete(running, z.info.ID)
		next = append(next, z)
	}
	for _, z := range running {
		c.stopZone(z)
		changed = true
	}
	if !changed {
		return
	}
	if log := c.opts.Log.WithField("zones", len(next)); len(next) == 0 {
		log.Warn("The provider has no zone within the filters, so nothing can be published")
	} else {
		log.Info("Zones found")
	}
	c.setZones(next)
}

// restartZones forgets all about the zones that replicas share.
func (c *Controller) restartZones(ctx context.Context) {
	if !c.zones.known {
		return
	}
	next := slices.Clone(c.zones.all)
	for i, z := range next {
		if !z.info.Local {
			c.stopZone(z)
			next[i] = c.startZone(ctx, z.remote)
		}
	}
	c.setZones(next)
}

func (c *Controller) setZones(all []*zone) {
	c.zones.all, c.zones.byApex, c.zones.known = all, map[string][]*zone{}, true
	for _, z := range all {
		z.below, c.zones.byApex[z.info.Name] = nil, append(c.zones.byApex[z.info.Name], z)
	}
	for _, z := range all {
		for apex := z.info.Name; apex != ""; {
			_, apex, _ = strings.Cut(apex, ".")
			for _, above := range c.zones.byApex[apex] {
				above.below = append(above.below, z)
			}
		}
	}
	c.tally.stale = true
	c.touchAll()
}

// needed returns the zones that would serve a name within the filter. A parent that only a closer
// zone's names fall under is left out, since we may well have no right to read it.
func needed(found []provider.Zone, filter endpoint.DomainFilter) []provider.Zone {
	domains := filter.Domains()
	return slices.DeleteFunc(slices.Clone(found), func(z provider.Zone) bool {
		info := z.Info()
		serves := func(domain string) bool {
			return endpoint.InDomain(info.Name, domain) || endpoint.InDomain(domain, info.Name) &&
				!slices.ContainsFunc(found, func(other provider.Zone) bool {
					closer := other.Info()
					return closer.View == info.View && len(closer.Name) > len(info.Name) && endpoint.InDomain(domain, closer.Name)
				})
		}
		return !filter.Match(info.Name) && (!filter.MatchZone(info.Name) || len(domains) > 0 && !slices.ContainsFunc(domains, serves))
	})
}

// containing yields the zones that name lies in, the closest first.
func (zs *zoneSet) containing(name string) iter.Seq[*zone] {
	return func(yield func(*zone) bool) {
		for apex := name; ; _, apex, _ = strings.Cut(apex, ".") {
			for _, z := range zs.byApex[apex] {
				if z.info.Filter.Match(name) && !yield(z) {
					return
				}
			}
			if apex == "" {
				return
			}
		}
	}
}

// route appends the zones that serve name: the closest of each view.
func (zs *zoneSet) route(zones []*zone, name string) []*zone {
	for z := range zs.containing(name) {
		if !slices.ContainsFunc(zones, func(closer *zone) bool { return closer.info.View == z.info.View && closer.info.Name != z.info.Name }) {
			zones = append(zones, z)
		}
	}
	return zones
}

// pending reports whether any of the zones that count has yet to deal with name.
func (zs *zoneSet) pending(name string, counts func(*zone) bool) bool {
	for z := range zs.containing(name) {
		if counts(z) && (!z.active && slices.Contains(zs.route(nil, name), z) || z.queue.has(name) || z.refused[name] > 0) {
			return true
		}
	}
	return false
}

// touch has name planned again in the zones that it concerns.
func (c *Controller) touch(name string, why cause) {
	if !c.synced || !c.zones.known {
		return
	}
	var room [4]*zone
	zones := c.zones.route(room[:0], name)
	for z := range c.zones.containing(name) {
		// A zone may have records or problems left from before a closer one took the name over.
		if slices.Contains(zones, z) || z.mirror.names[name] != "" || c.problems[subject{zone: z, name: name}] != nil {
			z.enqueue(name, why)
		}
	}
	var problems []namedProblem
	if len(zones) == 0 {
		problems = c.forClaimants(name, plan.Problem{
			Reason: ReasonNoZone, Message: "the provider has no zone for the name; create one, or leave the name out with --domain-filter",
		})
		c.forgetLeft(name)
	}
	c.setProblems(subject{name: name}, problems)
}

func (c *Controller) touchAll() {
	for name := range c.claims.byName {
		c.touch(name, cause{unwitnessed: true})
	}
	for _, z := range c.zones.all {
		nudge(z.wake)
	}
}
