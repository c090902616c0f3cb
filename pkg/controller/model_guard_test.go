package controller_test

import (
	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// guardOracle says which deletions must be held. It is written from docs/start/deletion.md, and shares
// no code with the guard.
//
// The guard judges a deletion at some moment between the loss of the name and the write, and the
// oracle does not know which. So it demands a hold if the rule has called for one at every moment.
type guardOracle struct {
	model *model
	// mustHold has an entry for each unit that is lost and was not witnessed.
	mustHold map[zoneUnit]bool
}

type zoneUnit struct {
	zone *zoneAudit
	hostUnit
}

// ownedUnit is a unit that is ours, or that the controller may take to be.
type ownedUnit struct {
	zoneUnit
	// resource is empty if the controller may believe it to be any.
	resource string
	lost     bool
}

// observe is called whenever the objects or the zones have changed, or are about to.
func (g *guardOracle) observe() {
	m := g.model
	if m.opts.AllowMassDeletion || m.misled != nil || m.wishes == nil {
		g.mustHold = nil
		return
	}
	var owned []ownedUnit
	for _, audit := range m.audits {
		owned = append(owned, audit.ownedUnits()...)
	}
	mustHold := map[zoneUnit]bool{}
	for _, unit := range owned {
		if !unit.lost {
			continue
		}
		soFar, known := g.mustHold[unit.zoneUnit]
		filteredOut := endpoint.KindOf(unit.resource) == m.wishes.sight.filteredOut
		mustHold[unit.zoneUnit] = (soFar || !known) && (filteredOut || tooManyLost(owned, unit))
		if !known && mustHold[unit.zoneUnit] {
			m.totals["deletions that had to be held"]++
		}
	}
	// A unit that drops out of the count while it is still lost may have been judged meanwhile.
	for _, unit := range owned {
		if unit.resource == "" {
			mustHold[unit.zoneUnit] = false
		}
	}
	g.mustHold = mustHold
}

// tooManyLost applies the thresholds over all zones and in the unit's own, for all kinds and for its own.
func tooManyLost(owned []ownedUnit, unit ownedUnit) bool {
	sameZone := func(other ownedUnit) bool { return other.zone == unit.zone }
	sameKind := func(other ownedUnit) bool {
		return other.resource == "" || endpoint.KindOf(other.resource) == endpoint.KindOf(unit.resource)
	}
	return overThresholds(owned, func(ownedUnit) bool { return true }) ||
		overThresholds(owned, sameZone) ||
		overThresholds(owned, sameKind) ||
		overThresholds(owned, func(other ownedUnit) bool { return sameZone(other) && sameKind(other) })
}

func overThresholds(owned []ownedUnit, counts func(ownedUnit) bool) bool {
	// Each map says whether the name, or any name of the object, is lost.
	names := map[hostUnit]bool{}
	objects := map[string]bool{}
	for _, unit := range owned {
		if !counts(unit) {
			continue
		}
		object := unit.resource
		if object == "" {
			object = unit.zone.info.ID + unit.host + string(unit.family)
		}
		names[unit.hostUnit] = names[unit.hostUnit] || unit.lost
		objects[object] = objects[object] || unit.lost
	}
	return manyAreLost(names) || manyAreLost(objects)
}

func manyAreLost[K comparable](all map[K]bool) bool {
	lost := 0
	for _, isLost := range all {
		if isLost {
			lost++
		}
	}
	return lost >= 5 && float64(lost) > 0.3*float64(len(all))
}

// deleted hears that the controller has deleted a record of a unit.
func (g *guardOracle) deleted(unit zoneUnit) {
	mustHold, unwitnessed := g.mustHold[unit]
	if mustHold {
		g.model.fail("it deleted %s %s in %s, which the guard should have held", unit.host, unit.family, unit.zone.info.ID)
	}
	if unwitnessed {
		g.model.totals["deletions that the guard let pass"]++
	}
}

// ownedUnits returns the units that are ours in the zone, and those that have been until a write
// which the controller has not read yet.
func (a *zoneAudit) ownedUnits() (owned []ownedUnit) {
	present := map[hostUnit]string{}
	for key := range a.ours {
		if resource := a.resourceOf(key); present[hostUnitOf(key)] == "" || key.Type == "A" {
			present[hostUnitOf(key)] = resource
		}
	}
	for unit := range a.everOurs {
		resource := present[unit]
		switch {
		case a.unread[unit.host] || a.unconfirmed[unit.host]:
			owned = append(owned, ownedUnit{zoneUnit: zoneUnit{a, unit}})
		case resource != "":
			owned = append(owned, ownedUnit{zoneUnit{a, unit}, resource, a.model.wishes.lostUnwitnessed(unit, resource)})
		}
	}
	return owned
}
