package controller

import (
	"slices"
	"sync"
	"time"

	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/claims"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/problems"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/queue"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/zone"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/source"
)

// router changes the claim store, and puts the names that a change touches into the queues of their zones.
type router struct {
	claims   *claims.Store
	table    *zone.Table
	problems *problems.Set
	verdicts *verdicts

	// mu is held while the store is changed and the names are routed. Otherwise the evidence of a
	// deletion could be dropped as unused before a zone has been told of it. It is held for one
	// object or one name at a time.
	mu sync.Mutex
}

// update takes in what an object now claims. Its names are planned only if routed is set.
func (r *router) update(update source.Update, routed bool) claims.Effect {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := time.Now()
	effect, changed := r.claims.Update(update, now)
	if changed {
		r.verdicts.claimChanged(update, effect.Names)
	}
	layout := r.table.Layout()
	if !changed || !routed || layout == nil {
		return effect
	}
	cause := queue.Cause{ClaimChanged: true, Unwitnessed: !update.Witnessed}
	// A write that follows a request for a check counts as a repair, so it gets no SeenAt.
	if update.Witnessed && !effect.Requested {
		cause.SeenAt = now
	}
	for _, name := range effect.Names {
		if effect.Requested {
			for _, z := range layout.Serving(name) {
				z.RequestListing()
			}
		}
		r.route(layout, name, cause)
	}
	return effect
}

// routeAll has every claimed name planned.
func (r *router) routeAll() {
	layout := r.table.Layout()
	for name := range r.claims.Names() {
		r.mu.Lock()
		r.route(layout, name, queue.Cause{Unwitnessed: true})
		r.mu.Unlock()
	}
}

func (r *router) route(layout *zone.Layout, name string, cause queue.Cause) {
	serving := layout.Serving(name)
	for z := range layout.Containing(name) {
		if slices.Contains(serving, z) || r.hasLeftovers(z, name) {
			z.Enqueue(name, cause)
		}
	}
	var noZone []problems.Problem
	if len(serving) == 0 {
		noZone = noZoneProblems(name, r.claims.Claimants(name))
		r.claims.ForgetLeft(name, time.Now())
	}
	r.problems.Replace(problems.Subject{Name: name}, noZone)
}

// noZoneProblems returns the problems of those who want a name that no zone serves.
func noZoneProblems(name string, claimants []plan.Claimant) []problems.Problem {
	spelledOut := func(c plan.Claimant) bool { return len(c.Records) != 1 || !c.Records[0].IsReverse() }
	return problems.ForClaimants(name, claimants, plan.Problem{
		Reason:  ReasonNoZone,
		Message: "the provider has no zone for the name; create one, or leave the name out with --domain-filter",
		// Hardly anyone has the reverse zones of all the addresses that they use.
		Expected: !slices.ContainsFunc(claimants, spelledOut),
	})
}

// hasLeftovers reports whether a zone has records or problems from before a closer zone took a name over.
func (r *router) hasLeftovers(z *zone.Zone, name string) bool {
	return z.Mirror().Has(name) || r.problems.Of(problems.Subject{Zone: z.Key, Name: name}) != nil
}

// expire ends the deletion delays and grace periods that are over.
func (r *router) expire(now time.Time) {
	for r.expireOne(now) {
	}
}

func (r *router) expireOne(now time.Time) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	expiry, found := r.claims.Expire(now)
	layout := r.table.Layout()
	if !found || layout == nil {
		return found
	}
	switch expiry.Kind {
	case claims.DelayOver:
		r.route(layout, expiry.Name, queue.Cause{ClaimChanged: true})
	case claims.GraceOver:
		r.route(layout, expiry.Name, queue.Cause{ClaimChanged: true, Unwitnessed: true})
	case claims.EvidenceOld:
		// By now the name may be someone else's, so only a zone that is at work on it may still delete it.
		r.forgetLeftUnless(layout, expiry.Name, func(z *zone.Zone) bool {
			return z.Pending(expiry.Name) && z.Status().Outage.Err == nil
		})
	}
	return true
}

// forgetLeftIfUnused drops the evidence that a name was given up, once no zone has a use for it.
func (r *router) forgetLeftIfUnused(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	layout := r.table.Layout()
	r.forgetLeftUnless(layout, name, func(z *zone.Zone) bool {
		status := z.Status()
		// A zone that has not begun its first sync will get the name with its sweep.
		notTold := status.State < zone.FirstSync && slices.Contains(layout.Serving(name), z)
		return notTold || z.Pending(name)
	})
}

func (r *router) forgetLeftUnless(layout *zone.Layout, name string, needs func(*zone.Zone) bool) {
	for z := range layout.Containing(name) {
		if needs(z) {
			return
		}
	}
	r.claims.ForgetLeft(name, time.Now())
	// An object without a grace period may still ask for the name, and now gets its reason.
	if slices.ContainsFunc(r.claims.Claimants(name), func(c plan.Claimant) bool { return c.Standing == plan.Lapsed && c.NoGrace }) {
		r.route(layout, name, queue.Cause{})
	}
}
