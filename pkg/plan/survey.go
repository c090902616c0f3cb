package plan

import (
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// OwnershipRecords returns the ownership records that stand for name.
func (p *Planner) OwnershipRecords(zone ZoneState, name string) []OwnershipRecord {
	if p.Registry == nil {
		return nil
	}
	marks, _ := (&view{p, zone, zone.Traits()}).marksOf(name)
	return marks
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
	return slices.DeleteFunc(p.unitsOfOurOwner(zone, name), func(u OwnedUnit) bool {
		return p.Registry != nil && !p.watches(u.Resource)
	})
}

// Unwatched returns the units at name that would be ours to change if their kind were in [Planner.Kinds].
func (p *Planner) Unwatched(zone ZoneState, name string) []OwnedUnit {
	return slices.DeleteFunc(p.unitsOfOurOwner(zone, name), func(u OwnedUnit) bool {
		return u.Resource == "" || p.watches(u.Resource)
	})
}

func (p *Planner) unitsOfOurOwner(zone ZoneState, name string) []OwnedUnit {
	records := zone.Records(name)
	managed := func(r endpoint.Record) bool { return p.manages(r.Type) }
	if !slices.ContainsFunc(records, managed) || !zone.Admits(name) {
		return nil
	}
	ownership := p.OwnershipRecords(zone, name)
	var units []OwnedUnit
	for _, record := range records {
		unit := Unit{SetIdentifier: record.SetIdentifier, Family: endpoint.FamilyOf(record.Type)}
		if !managed(record) || slices.ContainsFunc(units, func(u OwnedUnit) bool { return u.Unit == unit }) {
			continue
		}
		i := slices.IndexFunc(ownership, func(o OwnershipRecord) bool {
			return o.Owner == p.Registry.Owner() && o.SetIdentifier == record.SetIdentifier && o.owns(&record)
		})
		if i >= 0 {
			units = append(units, OwnedUnit{Unit: unit, Resource: ownership[i].Resource})
		} else if p.Registry == nil {
			units = append(units, OwnedUnit{Unit: unit})
		}
	}
	return units
}

// NamesConcerned calls visit with the names that sets may give us a say in, claimed or not: the hosts
// that our marks among them stand for or, without a registry, their own name. With anyOwner, the
// marks of others count too.
func (p *Planner) NamesConcerned(zone ZoneState, sets []endpoint.Record, anyOwner bool, visit func(name string)) {
	v := view{p, zone, zone.Traits()}
	for _, set := range sets {
		if p.Registry == nil && p.manages(set.Type) {
			visit(set.Name)
		}
		if p.Registry == nil || set.Type != endpoint.RecordTypeTXT {
			continue
		}
		for _, value := range set.Values {
			o, ok := p.Registry.Decode(value)
			if !ok || !anyOwner && o.Owner != p.Registry.Owner() {
				continue
			}
			for i, reading := range p.Registry.Readings(set.Name, o) {
				if i == 0 || v.valuesOf(reading, set.SetIdentifier) != nil {
					visit(reading.Host)
				}
			}
		}
	}
}

// RivalHosts calls visit with the other hosts that the marks at name's ownership names could stand for.
// Which host such a mark does stand for depends on whether name has records.
func (p *Planner) RivalHosts(zone ZoneState, name string, visit func(name string)) {
	if p.Registry == nil {
		return
	}
	v := view{p, zone, zone.Traits()}
	for _, m := range v.candidates(name) {
		for i, reading := range p.Registry.Readings(m.Name, m.Ownership) {
			if reading.Host != name && (i == 0 || v.valuesOf(reading, m.SetIdentifier) != nil) {
				visit(reading.Host)
			}
		}
	}
}
