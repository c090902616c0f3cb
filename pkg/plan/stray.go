package plan

import (
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// strayGoes reports whether o, which will have no record behind it, is removed in this change.
//
// A wrong prefix, suffix or wildcard replacement makes good ownership records look like strays, and
// removing them would give up every name. So one goes only if something shows that it is no such record.
func (d *Draft) strayGoes(u *unitPlan, o *OwnershipRecord) bool {
	if slices.ContainsFunc(u.edits, func(e endpoint.Edit) bool { return e.Old != nil && o.owns(e.Old) }) {
		return true // this change deletes its record
	}
	if o.Name == d.request.Name && u.creates() {
		return true // it may be in the way of a CNAME
	}
	if d.planner.Policy != PolicySync || d.request.Adopt || !d.planner.watches(o.Resource) || !d.standsForNothing(o) {
		return false
	}
	if u.anyContender(func(c *contender) bool { return c.Resource == o.Resource }) {
		return true // its object claims this very unit or was seen to leave it, so a write was cut short
	}
	// Any TXT record can be read as an untyped ownership record, whatever affix it was written with.
	if o.Type == registry.Untyped || d.planner.sharesOwnerID() {
		return false
	}
	if claimsAnything(d.zone.Claim(o.Resource)) {
		d.reportUnclaimed(o.Resource, problemf(ReasonStray, "the ownership record at %s has no record behind it, and stays "+
			"because its object claims other names; check --txt-prefix, --txt-suffix and --txt-wildcard-replacement", o.Name))
		return false
	}
	if len(u.edits) > 0 {
		return true
	}
	if len(u.published) > 0 {
		return u.holder != nil // without a holder, it waits for the deletion of the unit's records
	}
	return d.released(Deletion{Unit: u.Unit, Resource: o.Resource, Stray: true})
}

// claimsAnything reports whether claim, which may be nil, asks for a name or is too broken to tell.
func claimsAnything(claim *endpoint.Claim) bool {
	return claim != nil && (len(claim.Names) > 0 || len(claim.Records) > 0 || len(claim.Extras().UnknownNames) > 0 || claim.Problem != "")
}

// standsForNothing reports whether every record that o could stand for is within our reach, and absent.
func (v *zoneView) standsForNothing(o *OwnershipRecord) bool {
	for _, reading := range v.planner.Registry.Readings(o.Name, o.Ownership) {
		if !v.withinReach(reading) {
			return false
		}
		if !v.hasRecordFor(reading, o.SetIdentifier) {
			continue
		}
		// The record of a rival reading does not count if it has an ownership record of its own.
		if reading.Type == o.Type || v.otherOwnership(reading, o) == nil {
			return false
		}
	}
	return true
}

// withinReach reports whether we would see the record that reading stands for, and could write it.
func (v *zoneView) withinReach(reading registry.Reading) bool {
	place, _ := v.zone.Locate(reading.Host)
	if place == PlaceUnknown || !v.zone.Admits(reading.Host) {
		return false
	}
	if place == PlaceHere && v.delegation(reading.Host) != nil {
		return false
	}
	return reading.Type == registry.Untyped || v.manages(reading.Type)
}

func (v *zoneView) hasRecordFor(reading registry.Reading, setIdentifier string) bool {
	if v.valuesOf(reading, setIdentifier) != nil {
		return true
	}
	// To ExternalDNS an untyped record also stands for types such as MX and NS, so it may need it back.
	return reading.Type == registry.Untyped && slices.ContainsFunc(v.recordsAnywhere(reading.Host), func(set endpoint.Record) bool {
		return set.SetIdentifier == setIdentifier && set.Type != endpoint.RecordTypeTXT && set.Type != endpoint.RecordTypeAAAA
	})
}
