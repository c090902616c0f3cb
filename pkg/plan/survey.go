package plan

import (
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// OwnershipRecords returns the ownership records, of any owner, that stand for name's addresses and
// for its other managed types.
func (p *Planner) OwnershipRecords(zone ZoneState, name string) []OwnershipRecord {
	if p.Registry == nil {
		return nil
	}
	v := p.view(zone)
	records, _ := v.ownershipOf(name)
	return records
}

// OwnedUnit is a unit that has a record of our owner ID.
type OwnedUnit struct {
	Unit
	// Resource is the object that the unit's ownership record names. Without a registry it is empty.
	Resource string
}

// Owned returns the units at name that have a record which is ours to change: one of a managed type,
// within the domain filter, and made for a kind in [Planner.Kinds].
func (p *Planner) Owned(zone ZoneState, name string) []OwnedUnit {
	return slices.DeleteFunc(p.unitsOfOurOwnerID(zone, name), func(u OwnedUnit) bool {
		return p.Registry != nil && !p.watches(u.Resource)
	})
}

// Unwatched returns the units at name that would be ours to change if their kind were in [Planner.Kinds].
func (p *Planner) Unwatched(zone ZoneState, name string) []OwnedUnit {
	return slices.DeleteFunc(p.unitsOfOurOwnerID(zone, name), func(u OwnedUnit) bool {
		return u.Resource == "" || p.watches(u.Resource)
	})
}

func (p *Planner) unitsOfOurOwnerID(zone ZoneState, name string) []OwnedUnit {
	v := p.view(zone)
	sets := zone.Records(name)
	managed := func(set endpoint.Record) bool { return v.manages(set.Type) && v.withoutOwnership(&set) != nil }
	if !slices.ContainsFunc(sets, managed) || !zone.Admits(name) {
		return nil
	}
	ownership := p.OwnershipRecords(zone, name)
	var units []OwnedUnit
	for _, set := range sets {
		unit := unitOf(set.Type, set.SetIdentifier)
		if !managed(set) || slices.ContainsFunc(units, func(u OwnedUnit) bool { return u.Unit == unit }) {
			continue
		}
		i := slices.IndexFunc(ownership, func(o OwnershipRecord) bool {
			return o.Owner == p.Registry.Owner() && o.SetIdentifier == set.SetIdentifier && o.owns(&set)
		})
		if i >= 0 {
			units = append(units, OwnedUnit{Unit: unit, Resource: ownership[i].Resource})
		} else if p.Registry == nil {
			units = append(units, OwnedUnit{Unit: unit})
		}
	}
	return units
}

// NamesConcerned calls visit with the names that have to be planned because the zone holds sets,
// whether or not anyone claims them. Those are the hosts that our ownership records among sets stand
// for or, without a registry, the names of the sets. With anyOwner, others' ownership records count too.
func (p *Planner) NamesConcerned(zone ZoneState, sets []endpoint.Record, anyOwner bool, visit func(name string)) {
	v := p.view(zone)
	for _, set := range sets {
		if p.Registry == nil && v.manages(set.Type) {
			visit(set.Name)
		}
		if p.Registry == nil || set.Type != endpoint.RecordTypeTXT {
			continue
		}
		for _, value := range set.Values {
			ownership, ok := p.Registry.Decode(value)
			if ok && (anyOwner || ownership.Owner == p.Registry.Owner()) {
				v.visitPossibleHosts(set.Key(), ownership, visit)
			}
		}
	}
}

// RivalHosts calls visit with the other hosts that the records at name's ownership names could stand
// for. They have to be planned when name's records change, since that can decide whose such a record is.
func (p *Planner) RivalHosts(zone ZoneState, name string, visit func(name string)) {
	if p.Registry == nil {
		return
	}
	v := p.view(zone)
	for _, o := range v.allCandidates(name) {
		v.visitPossibleHosts(o.key(), o.Ownership, func(host string) {
			if host != name {
				visit(host)
			}
		})
	}
}

// visitPossibleHosts visits the likeliest host of an ownership record, and each other one that has a record.
func (v *zoneView) visitPossibleHosts(at endpoint.Key, ownership registry.Ownership, visit func(host string)) {
	for i, reading := range v.planner.Registry.Readings(at.Name, ownership) {
		if i == 0 || v.valuesOf(reading, at.SetIdentifier) != nil {
			visit(reading.Host)
		}
	}
}
