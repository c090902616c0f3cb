package controller_test

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/source"
)

// converge ends the faults, and checks that the zones come to be as wanted and stay so.
func (m *model) converge() {
	m.endFaults()
	m.wait(15 * time.Minute)
	if slices.ContainsFunc(m.audits, func(a *zoneAudit) bool { return a.restored || a.lastListShort }) {
		m.wait(time.Hour) // A zone whose history can be read is listed only once an hour.
	}
	m.check(m.checkPublished)

	m.release()
	m.start(sight{})
	m.wait(time.Minute)
	m.check(m.checkPublished)
	edits := m.edits()
	m.wait(5 * time.Minute)
	m.halt()
	m.prepare(sight{})
	require.NoError(m.t, m.once())
	m.check(func(*zoneAudit) {
		if m.totals["edits"] != edits {
			m.fail("a further pass wrote")
		}
	})

	m.start(sight{})
	m.wait(time.Minute)
	var removals []source.Update
	for _, resource := range m.cluster.resources() {
		removals = append(removals, source.Update{Resource: resource, Witnessed: true})
	}
	m.change(removals...)
	m.wait(time.Minute)
	m.check(func(a *zoneAudit) {
		if len(a.ours) > 0 {
			m.fail("witnessed deletions were not made in %s: %v", a.info.ID, a.ours)
		}
	})
	m.release()
	m.check(func(a *zoneAudit) {
		for key, set := range a.sets {
			// A record that was disowned is a counted exception, and stays until it is adopted.
			if !slices.Contains(a.disowned, key) {
				m.fail("a set is left in %s: %v", a.info.ID, set)
			}
		}
	})
}

func (m *model) check(check func(*zoneAudit)) {
	m.locked(func() {
		for _, audit := range m.audits {
			check(audit)
		}
	})
	m.verify()
}

func (m *model) edits() (edits int) {
	m.locked(func() { edits = m.totals["edits"] })
	return edits
}

// endFaults also removes the objects, and the hosts, that can never be published.
func (m *model) endFaults() {
	m.locked(func() {
		m.note("the faults end")
		for _, audit := range m.audits {
			audit.faults = nil
			audit.omits = nil
			for _, host := range allHosts() {
				audit.retreat(host)
			}
		}
	})
	m.regainLease()
	m.regainKind()
	for _, resource := range m.cluster.resources() {
		for unit, values := range valuesAsked(m.cluster.objects[resource]) {
			if len(values) == 0 || values[0] == refusedTarget || unit.host == refusedHost {
				m.change(source.Update{Resource: resource, Witnessed: true})
				break
			}
		}
	}
}

// release makes the deletions that are held, as an operator would.
func (m *model) release() {
	m.halt()
	allowed := m.opts.AllowMassDeletion
	m.locked(func() { m.opts.AllowMassDeletion = true })
	m.prepare(sight{})
	require.NoError(m.t, m.fresh().ReleaseDeletions(context.Background()))
	m.verify()
	m.locked(func() { m.opts.AllowMassDeletion = allowed })
}

// checkPublished checks that a zone has what is wanted, and nothing else without a reason.
func (m *model) checkPublished(a *zoneAudit) {
	offered := map[hostUnit][]string{}
	for _, c := range m.wishes.objects {
		for unit, values := range valuesAsked(c) {
			offered[unit] = append(offered[unit], values...)
		}
	}
	reported := m.controller.Problems()
	for _, host := range allHosts() {
		problems := slices.DeleteFunc(slices.Clone(reported), func(r controller.Report) bool { return r.ZoneID != a.info.ID || r.Name != host })
		held := slices.ContainsFunc(problems, func(r controller.Report) bool {
			return r.Problem.Reason == controller.ReasonDeletionHeld || r.Problem.Reason == controller.ReasonContested
		})
		for _, family := range []endpoint.Family{endpoint.FamilyAddresses, "MX", "TXT"} {
			unit := hostUnit{host, family}
			published := valuesOf(a.sets, unit)
			wanted := offered[unit]
			if !a.serves(host) {
				wanted = nil
			}
			surplus := slices.ContainsFunc(published, func(value string) bool { return !slices.Contains(wanted, value) })
			missing := len(wanted) > 0 && len(published) == 0
			explained := len(wanted) == 0 && held || len(wanted) > 0 && len(problems) > 0 && a.cannotBeServed(unit, offered)
			disowned := slices.ContainsFunc(a.disowned, func(key endpoint.Key) bool { return hostUnitOf(key) == unit })
			if (surplus || missing) && !explained && !disowned {
				m.fail("%s has %v for %v, and wanted is %v; problems: %+v", a.info.ID, published, unit, wanted, problems)
			}
		}
	}
}

// cannotBeServed reports whether a unit is text at the name of an ownership record, or its host has
// or is asked to have a CNAME although it is an apex or has other data too.
func (a *zoneAudit) cannotBeServed(wanted hostUnit, offered map[hostUnit][]string) bool {
	host := wanted.host
	isOwnership := func(value string) bool { return strings.Contains(value, ownerKey) }
	if wanted.family == "TXT" && slices.ContainsFunc(a.sets[endpoint.Key{Name: host, Type: "TXT"}].Values, isOwnership) {
		return true
	}
	values := func(family endpoint.Family) []string {
		unit := hostUnit{host, family}
		return slices.Concat(offered[unit], valuesOf(a.sets, unit))
	}
	cname := slices.ContainsFunc(values(endpoint.FamilyAddresses), func(value string) bool { return endpoint.TargetType(value) == "CNAME" })
	return cname && (host == a.info.Name || len(values("MX"))+len(values("TXT")) > 0)
}
