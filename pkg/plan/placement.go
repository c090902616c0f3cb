package plan

import (
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// ownershipNameFor returns where a new ownership record for set goes: to ExternalDNS's usual name if
// that will do, and otherwise to the fallback name.
func (d *Draft) ownershipNameFor(set *endpoint.Record) string {
	if !d.request.Fallback && registry.ReadBack(set.Type) {
		name := d.planner.Registry.Name(set.Name, set.Type)
		if d.canWriteOwnershipAt(name) && d.isFree(name, set.SetIdentifier) && d.readsOnlyAs(name, set) {
			return name
		}
	}
	return registry.FallbackName(set.Name, set.Type)
}

// canWriteOwnershipAt reports whether name is one that this zone takes and serves.
func (d *Draft) canWriteOwnershipAt(name string) bool {
	place, _ := d.zone.Locate(name)
	if place != PlaceHere || !registry.Fits(name) || !d.zone.Admits(name) || d.delegation(name) != nil {
		return false
	}
	// A plugin silently drops a record that lies beside one of its apexes, and does not say where
	// those are. The host would be left without an ownership record.
	if d.traits.HiddenApexes && !endpoint.InDomain(name, d.request.Name) {
		return !d.isApex() && !d.hasSetOfType(endpoint.RecordTypeNS)
	}
	return true
}

// isFree reports whether name is no host, and has no TXT set with this set identifier.
func (d *Draft) isFree(name, setIdentifier string) bool {
	return len(d.zone.Claimants(name)) == 0 && !slices.ContainsFunc(d.zone.Records(name), func(set endpoint.Record) bool {
		return set.Type != endpoint.RecordTypeTXT || set.SetIdentifier == setIdentifier
	})
}

// readsOnlyAs reports whether an ownership record at name would be taken for set's and no other's.
func (d *Draft) readsOnlyAs(name string, set *endpoint.Record) bool {
	readings := d.planner.Registry.Readings(name, registry.Ownership{})
	if len(readings) == 0 || readings[0] != (registry.Reading{Host: set.Name, Type: set.Type}) {
		return false
	}
	return !slices.ContainsFunc(readings[1:], func(rival registry.Reading) bool {
		if rival.Host == name {
			return false // isFree has looked at that one
		}
		return len(d.zone.Claimants(rival.Host)) > 0 || d.valuesOf(rival, set.SetIdentifier) != nil
	})
}

// moveOwnershipInTheWay moves other hosts' ownership records to their fallback names, where they
// would clash with the sets that u creates or be taken for those sets' own.
func (d *Draft) moveOwnershipInTheWay(u *unitPlan) {
	for _, o := range d.ownershipInTheWay(u.Family) {
		d.removeOwnership(u, &o)
		for _, set := range d.zone.Records(o.Host) {
			if set.SetIdentifier == o.SetIdentifier && o.owns(&set) && d.withoutOwnership(&set) != nil {
				d.addOwnership(u, registry.FallbackName(o.Host, set.Type), &set, o.Resource)
			}
		}
	}
}

// ownershipInTheWay returns our ownership records for other hosts that lie at the ownership names of
// one of this name's families or, for addresses, at the name itself. Host and Type say what each
// stands for.
func (d *Draft) ownershipInTheWay(family endpoint.Family) []OwnershipRecord {
	if !d.crowded && len(d.records) == 0 {
		return nil
	}
	name := d.request.Name
	candidates := d.appendCandidates(nil, name, family)
	if family == endpoint.FamilyAddresses && d.planner.Registry.Name(name, registry.Untyped) != name {
		candidates = d.appendOwnershipAt(candidates, name, registry.Untyped)
	}
	var found []OwnershipRecord
	for _, o := range candidates {
		reading, _ := d.attribute(&o)
		if reading.Host != name && reading.Host != "" && d.mayMove(&o, reading) {
			o.Host = reading.Host
			o.Type = reading.Type
			found = append(found, o)
		}
	}
	return found
}

// mayMove reports whether o, and the record that it stands for by reading, are ours and in this zone.
func (d *Draft) mayMove(o *OwnershipRecord, reading registry.Reading) bool {
	if o.InParentZone || o.Owner != d.planner.Registry.Owner() || !d.planner.watches(o.Resource) {
		return false
	}
	if place, _ := d.zone.Locate(reading.Host); place != PlaceHere || !d.zone.Admits(reading.Host) {
		return false
	}
	if d.planner.sharesOwnerID() && len(d.zone.Claimants(reading.Host)) == 0 {
		return false // it may be another cluster's
	}
	return reading.Type == registry.Untyped || IsAddress(reading.Type) || d.manages(reading.Type)
}
