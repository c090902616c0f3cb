package controller_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"pgregory.net/rapid"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
	"github.com/hostmaster-dns/hostmaster/source"
)

// modelGrace is shorter than the default, so that waiting for its end takes few checks for drift.
const modelGrace = 5 * time.Minute

// prepare sets the model up for a new run of the controller. None may be running.
func (m *model) prepare(s sight) {
	m.cluster.setSight(s)
	m.locked(func() {
		m.note("start, %+v", s)
		m.opts.EmptyTargetGrace = modelGrace
		m.wishes = newWishes(m.opts, s)
		for _, update := range m.cluster.listing() {
			m.wishes.take(update)
		}
		for _, audit := range m.audits {
			audit.startAfresh()
		}
		m.guard.mustHold = nil
	})
}

// startAfresh notes that the controller knows nothing of the zone, and so has no excuse for what it has not read.
func (a *zoneAudit) startAfresh() {
	a.listed = false
	clear(a.revived)
	clear(a.unread)
	clear(a.unconfirmed)
}

func (m *model) start(s sight) {
	m.prepare(s)
	m.run()
}

// halt stops the controller, and lets the writes that have outlasted their calls land.
func (m *model) halt() {
	m.stop()
	m.wait(lateBy)
	m.verify()
}

// crash stops the controller without letting it finish the change that it has begun.
func (m *model) crash() {
	m.setDown(errors.New("the process is gone"))
	m.halt()
	m.setDown(nil)
}

func (m *model) setDown(err error) {
	m.locked(func() {
		for _, audit := range m.audits {
			audit.down = err
		}
	})
}

// restart may lose objects meanwhile, make a single pass first, and come back unable to see a kind.
func (m *model) restart(t *rapid.T) {
	if rapid.Bool().Draw(t, "crash") {
		m.crash()
	} else {
		m.halt()
	}
	if rapid.Bool().Draw(t, "with losses") {
		m.cluster.store(drawLosses(t, false))
	}
	s := rapid.SampledFrom([]sight{{}, {}, {unread: kindService}, {filteredOut: kindIngress}, {filteredOut: kindService}}).Draw(t, "sight")
	m.lease.hold(true)
	if rapid.Bool().Draw(t, "single pass") {
		m.singlePass(s)
	}
	m.start(s)
}

// singlePass may well fail, but it must end, and its edits are checked like any others.
func (m *model) singlePass(s sight) {
	m.prepare(s)
	ctx, cancel := context.WithTimeout(context.Background(), time.Hour)
	defer cancel()
	err := m.fresh().Once(ctx)
	m.locked(func() {
		m.note("the single pass ends: %v", err)
		if ctx.Err() != nil {
			m.fail("a single pass did not end")
		}
	})
	m.halt()
}

// changeLease loses the lease for a moment, or until the next such step.
func (m *model) changeLease(t *rapid.T) {
	if m.lease.held() {
		m.lease.hold(false)
		// Nobody could take a lease and lose it again in less time than a late write takes.
		m.wait(2 * lateBy)
		m.verify()
		if rapid.Bool().Draw(t, "for long") {
			return
		}
	}
	m.regainLease()
}

func (m *model) regainLease() {
	if m.lease.held() {
		return
	}
	m.locked(func() {
		m.note("the lease is regained")
		for _, audit := range m.audits {
			audit.startAfresh()
		}
	})
	m.lease.hold(true)
}

// changeSight loses the watch of the Services, or ends whatever keeps them from being read.
func (m *model) changeSight(*rapid.T) {
	s := m.cluster.sight
	switch {
	case s.unread != "" || s.stale != "":
		m.regainKind()
	case s.filteredOut != kindService:
		s.stale = kindService
		m.cluster.setSight(s)
		m.cluster.tellStatus(kindService)
	}
}

// regainKind lists the Services, which finds what has changed meanwhile.
func (m *model) regainKind() {
	s := sight{filteredOut: m.cluster.sight.filteredOut}
	m.cluster.setSight(s)
	var updates []source.Update
	for i := range fleetSize {
		if resource := fleetClaim(kindService, i, nil).Resource; s.shows(resource) {
			updates = append(updates, source.Update{Resource: resource, Claim: m.cluster.objects[resource]})
		}
	}
	m.tell(updates)
	m.locked(func() { m.wishes.sight = s })
	m.cluster.tellStatus(kindService)
}

// misledRun is how the zones were before a run with the wrong affix.
type misledRun struct {
	sets map[*zoneAudit]records
	// resources are the objects that the ownership records named.
	resources map[*zoneAudit]map[endpoint.Key]string
}

// runWithWrongAffix forgets or changes the prefix, the suffix or the wildcard replacement for one run.
func (m *model) runWithWrongAffix(t *rapid.T) {
	wrong := rapid.SampledFrom(affixes()).Draw(t, "wrong affix")
	m.halt()
	m.lease.hold(true)
	m.locked(func() {
		m.note("with %+v", wrong)
		m.misled = &misledRun{sets: map[*zoneAudit]records{}, resources: map[*zoneAudit]map[endpoint.Key]string{}}
		for _, audit := range m.audits {
			m.misled.sets[audit] = maps.Clone(audit.sets)
			m.misled.resources[audit] = map[endpoint.Key]string{}
			for key := range audit.ours {
				m.misled.resources[audit][key] = audit.resourceOf(key)
			}
		}
		m.useRegistry(wrong)
	})
	if rapid.Bool().Draw(t, "single pass") {
		m.singlePass(sight{})
	} else {
		m.start(sight{})
		m.wait(time.Minute)
		m.halt()
	}
	m.locked(func() {
		run := m.misled
		m.misled = nil
		m.opts.Registry = m.registry
		for _, audit := range m.audits {
			audit.afterWrongAffix(run.sets[audit], run.resources[audit])
		}
	})
	m.start(sight{})
}

// afterWrongAffix checks that the right affix finds the ownership records that it left. Then it
// removes, as an operator would, what the run has made under the wrong one.
func (a *zoneAudit) afterWrongAffix(before records, resources map[endpoint.Key]string) {
	m := a.model
	rightNames := a.ownershipNames()
	for key, set := range a.sets {
		_, existed := before[key]
		if !existed && strings.Contains(set.Values[0], ownerKey) && !slices.Contains(rightNames, key.Name) {
			a.write(endpoint.Edit{Old: &set})
		}
	}
	for key := range a.ours {
		resource, existed := resources[key]
		switch {
		case a.resourceOf(key) != "":
			m.totals["ownership records found after a wrong affix"]++
			continue
		case !existed:
		case len(valuesAsked(m.cluster.objects[resource])) == 0:
			m.except("a wrong affix made a stray of the ownership record of an object that claims nothing")
		default:
			m.fail("a run with the wrong affix removed the ownership record of %v in %s", key, a.info.ID)
		}
		set := a.sets[key]
		a.write(endpoint.Edit{Old: &set})
		delete(a.ours, key)
	}
}

// ownershipNames returns all names at which the right affix looks for ownership records.
func (a *zoneAudit) ownershipNames() (names []string) {
	for _, host := range allHosts() {
		for _, recordType := range modelTypes() {
			names = append(names, a.model.registry.Name(host, recordType), registry.FallbackName(host, recordType))
		}
	}
	return names
}
