package plan

import (
	"cmp"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// slot is a name under one set identifier: the unit that has an owner and a holder.
type slot struct {
	id        string
	present   []*endpoint.Record // the A, AAAA and CNAME sets
	marks     []OwnershipRecord  // only ours, once ownership is checked
	claimants []Claimant

	// frozen slots are left exactly as they are. Refused ones are too, but for their orphans.
	frozen, refused bool
	holder          *Claimant
	lost            map[string]bool
	wanted          []endpoint.Record

	edits []endpoint.Edit
	// successor is the slot that takes this one's place in the same change.
	successor *slot
}

// resource returns the object that the slot's marks name.
func (s *slot) resource() string {
	if len(s.marks) == 0 {
		return ""
	}
	return s.marks[0].Resource
}

func (s *slot) unit() Unit { return Unit{SetIdentifier: s.id} }

func (s *slot) wantedByAnyone() bool {
	return slices.ContainsFunc(s.claimants, func(c Claimant) bool { return c.Standing == Active })
}

func (s *slot) creates() bool {
	return slices.ContainsFunc(s.edits, func(e endpoint.Edit) bool { return e.Old == nil })
}

// fillSlots sorts the name's records, marks and claimants by set identifier.
func (d *Draft) fillSlots() {
	for i := range d.records {
		if record := &d.records[i]; IsAddress(record.Type) {
			s := d.slot(record.SetIdentifier)
			s.present = append(s.present, record)
		}
	}
	if d.planner.Registry != nil {
		var marks []OwnershipRecord
		marks, d.crowded = d.marksOf(d.request.Name)
		for _, m := range marks {
			s := d.slot(m.SetIdentifier)
			s.marks = append(s.marks, m)
		}
	}
	identifiers := d.traits.SetIdentifiers && !d.dropsIdentifiers()
	for _, c := range d.zone.Claimants(d.request.Name) {
		if c.Family != endpoint.FamilyAddresses {
			continue
		}
		id := ""
		if identifiers {
			id = c.SetIdentifier
		}
		s := d.slot(id)
		s.claimants = append(s.claimants, c)
	}
	slices.SortFunc(d.slots, func(a, b *slot) int { return cmp.Compare(a.id, b.id) })
	for _, s := range d.slots {
		d.checkOwnership(s)
	}
}

// dropsIdentifiers reports whether a plugin may be storing the name without its set identifier. Most
// do and none can say so, and there swapping the plain record for an identified one deletes both.
func (d *Draft) dropsIdentifiers() bool {
	return d.traits.MayDropSetIdentifiers && len(d.slots) == 1 && d.slots[0].id == ""
}

func (d *Draft) slot(id string) *slot {
	for _, s := range d.slots {
		if s.id == id {
			return s
		}
	}
	d.slots = append(d.slots, &slot{id: id})
	return d.slots[len(d.slots)-1]
}

// checkOwnership freezes a slot that someone else has marked.
func (d *Draft) checkOwnership(s *slot) {
	if len(s.marks) == 0 {
		return
	}
	// ExternalDNS never updates or removes the older forms, so they count only if nothing newer does.
	current := slices.ContainsFunc(s.marks, func(m OwnershipRecord) bool { return d.ours(s, &m) && !outdated(s, &m) })
	for _, m := range s.marks {
		if d.ours(s, &m) || current && outdated(s, &m) {
			continue
		}
		s.frozen = true
		if m.Owner == d.planner.Registry.Owner() {
			d.tellAll(s, problemf(ReasonOtherKind, "the record was made for %q, a kind that is not watched here; "+
				"remove that object's claim and its records, or use another name", m.Resource))
			return
		}
		problem := problemf(ReasonOtherOwner, "the name belongs to owner %q, by the TXT record at %s; "+
			"release it there, or take it over with hostmaster adopt --from-owner", m.Owner, m.Name)
		problem.Owner = m.Owner
		d.tellAll(s, problem)
		return
	}
	s.marks = slices.DeleteFunc(s.marks, func(m OwnershipRecord) bool { return !d.ours(s, &m) })
}

func outdated(s *slot, m *OwnershipRecord) bool {
	return m.Type == registry.Untyped || m.InParentZone || m.Type == endpoint.RecordTypeCNAME &&
		slices.ContainsFunc(s.present, func(r *endpoint.Record) bool { return r.Type == endpoint.RecordTypeA && r.IsAlias() })
}

// ours reports whether m gives us the slot.
func (d *Draft) ours(s *slot, m *OwnershipRecord) bool {
	p := d.planner
	takeover := func(owner string) bool { return owner != "" && m.Owner == owner && !d.away && s.wantedByAnyone() }
	if d.request.Adopt && takeover(d.request.AdoptFrom) {
		return true
	}
	return (m.Resource == "" || p.watches(m.Resource)) && (m.Owner == p.Registry.Owner() || takeover(p.MigrateFrom))
}

// mayEdit reports whether record, one of the slot's, is ours to change.
func (d *Draft) mayEdit(s *slot, record *endpoint.Record) bool {
	if !d.planner.manages(record.Type) {
		return false
	}
	return d.planner.Registry == nil || d.request.Adopt ||
		slices.ContainsFunc(s.marks, func(m OwnershipRecord) bool { return m.owns(record) })
}

// published returns the sorted values of the slot's own records.
func (d *Draft) published(s *slot) []string {
	var values []string
	for _, record := range s.present {
		if d.mayEdit(s, record) {
			values = append(values, record.Values...)
		}
	}
	return distinct(values)
}

func distinct(values []string) []string {
	slices.Sort(values)
	return slices.Compact(values)
}
