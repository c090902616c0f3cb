package plan

import (
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// delegation returns the NS or DNAME set that takes name out of this zone's hands, if there is one.
func (v *view) delegation(name string) *endpoint.Record {
	apex := v.traits.Apex
	if v.traits.HiddenApexes {
		return nil // without an apex, a zone's own NS looks just like a delegation
	}
	for at := name; len(at) > len(apex); _, at, _ = strings.Cut(at, ".") {
		sets := v.zone.Records(at)
		for i, set := range sets {
			if set.Type == endpoint.RecordTypeNS || set.Type == endpoint.RecordTypeDNAME && at != name {
				return &sets[i]
			}
		}
	}
	return nil
}

// dropUnservable takes back the edits of slots whose new records could not be served or owned.
func (d *Draft) dropUnservable() {
	for i, s := range d.slots {
		for _, edit := range s.edits {
			if edit.Old != nil {
				continue
			}
			if problem := d.obstacle(edit.New, d.slots[:i]); problem != nil {
				d.refuse(s, *problem)
				break
			}
		}
	}
	for _, s := range d.slots {
		if s.successor != nil && s.successor.frozen {
			s.frozen, s.edits = true, nil
		}
	}
}

// obstacle returns what stands in the way of creating record, given what the earlier slots create.
func (d *Draft) obstacle(record *endpoint.Record, earlier []*slot) *Problem {
	name := d.request.Name
	if d.planner.Registry != nil && len(name) > endpoint.MaxNameLength/2 && !endpoint.InDomain(d.markName(record), d.traits.Apex) {
		return new(problemf(ReasonInvalidName, "the zone's name is too long to leave room for an ownership record"))
	}
	cname := record.Type == endpoint.RecordTypeCNAME
	alone := cname && !d.traits.LooseCNAME && !record.IsAlias()
	if alone && name == d.traits.Apex {
		return new(problemf(ReasonCNAMEConflict, "the apex of a zone cannot be a CNAME; give it addresses with the target annotation"))
	}
	for _, other := range d.remaining(earlier) {
		if other.Type != record.Type && (alone || other.Type == endpoint.RecordTypeCNAME || cname && IsAddress(other.Type)) {
			return new(problemf(ReasonCNAMEConflict, "a CNAME cannot share its name, and the %s record would meet the %s record there; "+
				"remove that one, or set other targets", record.Type, other.Type))
		}
	}
	return nil
}

// remaining returns the sets at the name that the change leaves there, and those that slots create.
func (d *Draft) remaining(slots []*slot) []*endpoint.Record {
	var sets []*endpoint.Record
	for i := range d.records {
		if set := &d.records[i]; !d.deletes(set) && !d.clearsAway(set) {
			sets = append(sets, set)
		}
	}
	for _, s := range slots {
		for _, edit := range s.edits {
			if edit.Old == nil {
				sets = append(sets, edit.New)
			}
		}
	}
	return sets
}

func (d *Draft) deletes(set *endpoint.Record) bool {
	return slices.ContainsFunc(d.slots, func(s *slot) bool {
		return slices.ContainsFunc(s.edits, func(e endpoint.Edit) bool { return e.Old == set && e.New == nil })
	})
}

// clearsAway reports whether set, at the name itself, holds only marks that can make way for a CNAME.
func (d *Draft) clearsAway(set *endpoint.Record) bool {
	if set.Type != endpoint.RecordTypeTXT || d.planner.Registry == nil {
		return false
	}
	movable := d.strays()
	for _, s := range d.slots {
		if s.id == set.SetIdentifier && len(s.edits) > 0 {
			movable = append(movable, s.marks...)
		}
	}
	return !slices.ContainsFunc(set.Values, func(value string) bool {
		return !slices.ContainsFunc(movable, func(m OwnershipRecord) bool {
			return m.Name == set.Name && m.SetIdentifier == set.SetIdentifier && m.value == value
		})
	})
}

// strays returns our marks that stand for other hosts, and would be in this one's way or be taken
// for its own. Host and Type say what each stands for.
func (d *Draft) strays() []OwnershipRecord {
	if !d.crowded && len(d.records) == 0 {
		return nil
	}
	name, own := d.request.Name, d.planner.Registry
	marks := d.candidates(name)
	if own.Name(name, registry.Untyped) != name {
		marks = d.appendMarks(marks, name, registry.Untyped)
	}
	var strays []OwnershipRecord
	for _, m := range marks {
		reading, _ := d.attribute(&m)
		if reading.Host == name || reading.Host == "" || m.InParentZone || m.Owner != own.Owner() || !d.planner.watches(m.Resource) {
			continue
		}
		place, _ := d.zone.Locate(reading.Host)
		if place == PlaceHere && d.zone.Admits(reading.Host) && (IsAddress(reading.Type) || reading.Type == registry.Untyped) &&
			(!own.Shared() || len(d.zone.Claimants(reading.Host)) > 0) {
			m.Host, m.Type = reading.Host, reading.Type
			strays = append(strays, m)
		}
	}
	return strays
}
