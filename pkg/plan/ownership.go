package plan

import (
	"slices"

	"golang.org/x/net/publicsuffix"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// settleOwnership edits the slot's marks to match the records that it will have.
func (d *Draft) settleOwnership(s *slot) {
	if d.planner.Registry == nil || s.frozen && !s.refused {
		return
	}
	final, renew := d.final(s), d.renews(s)
	var typed []string // the types that have a mark of their own
	for i := range s.marks {
		m := &s.marks[i]
		at := slices.IndexFunc(final, func(r *endpoint.Record) bool { return m.owns(r) })
		switch {
		case m.InParentZone:
			if at >= 0 && ofType(s.present, m.Type) != nil && d.current(s, m) {
				typed = append(typed, m.Type)
			}
		case at < 0 && d.collects(s, m), at >= 0 && moved(s, m):
			d.ledger.remove(d.zone, m)
		case at < 0 || !renew || !d.planner.manages(final[at].Type):
			if at >= 0 {
				typed = append(typed, m.Type)
			}
			if renew && m.Owner != d.planner.Registry.Owner() {
				d.takeOver(m) // left to its old owner, it would lock the name once the takeover is over
			}
		case m.doubt != noDoubt || m.Name == d.request.Name && final[at].Type == endpoint.RecordTypeCNAME && s.creates():
			d.ledger.remove(d.zone, m)
		default:
			typed = append(typed, m.Type)
			if !d.current(s, m) || rerouted(s, final[at]) {
				d.ledger.remove(d.zone, m)
				d.addMark(m.Name, final[at], s.holder.Resource)
			}
		}
	}
	if !renew {
		return
	}
	for _, record := range final {
		if d.planner.manages(record.Type) && !slices.Contains(typed, record.Type) {
			d.addMark(d.markName(record), record, s.holder.Resource)
		}
	}
	if s.creates() {
		d.moveStrays()
	}
}

// takeOver changes the owner of a mark, and nothing else.
func (d *Draft) takeOver(m *OwnershipRecord) {
	owned := find(d.zone, m.key()).Clone()
	owned.Name = d.request.Name
	d.ledger.remove(d.zone, m)
	d.addMark(m.Name, owned, m.Resource)
}

// moved reports whether m is left over from an unfinished move to its fallback name.
func moved(s *slot, m *OwnershipRecord) bool {
	return m.Host == "" && slices.ContainsFunc(s.marks, func(other OwnershipRecord) bool { return other.Host != "" && other.Type == m.Type })
}

// final returns the records of the slot that our marks will stand for, once it is edited.
func (d *Draft) final(s *slot) []*endpoint.Record {
	var records []*endpoint.Record
	for _, record := range s.present {
		edited := slices.ContainsFunc(s.edits, func(e endpoint.Edit) bool { return e.Old == record })
		if !edited && (d.mayEdit(s, record) || !d.planner.manages(record.Type)) {
			records = append(records, record)
		}
	}
	for _, edit := range s.edits {
		if edit.New != nil {
			records = append(records, edit.New)
		}
	}
	return records
}

// renews reports whether the slot's marks are brought up to date. That they name another object is
// not enough, since ExternalDNS leaves many such and a takeover is to write nothing.
func (d *Draft) renews(s *slot) bool {
	switch {
	case s.holder == nil || s.frozen:
		return false
	case len(s.edits) > 0:
		return true
	case s.holder.Standing != Active:
		return false
	case d.request.Adopt:
		return true
	case d.planner.Policy == PolicyCreateOnly:
		return false
	}
	// A borrowed mark cannot be edited, so one of our own overrules it.
	overruled := slices.ContainsFunc(s.marks, func(m OwnershipRecord) bool { return !m.InParentZone })
	return slices.ContainsFunc(s.marks, func(m OwnershipRecord) bool {
		gone := m.Resource != s.holder.Resource &&
			slices.ContainsFunc(s.claimants, func(c Claimant) bool { return c.Standing == Left && c.Resource == m.Resource })
		return (!m.InParentZone || !overruled) && (gone || m.doubt == greatDoubt || m.Owner != d.planner.Registry.Owner())
	})
}

func (d *Draft) current(s *slot, m *OwnershipRecord) bool {
	return s.holder != nil && m.Resource == s.holder.Resource && m.Owner == d.planner.Registry.Owner()
}

// rerouted reports whether record changes the routing that its mark has to share.
func rerouted(s *slot, record *endpoint.Record) bool {
	old := ofType(s.present, record.Type)
	return s.id != "" && (old == nil || !slices.Equal(old.Properties, record.Properties))
}

// collects reports whether a mark that will stand for no record is removed.
func (d *Draft) collects(s *slot, m *OwnershipRecord) bool {
	if slices.ContainsFunc(s.edits, func(e endpoint.Edit) bool { return e.Old != nil && m.owns(e.Old) }) {
		return true
	}
	if m.Name == d.request.Name && s.creates() {
		return true // it may be in the way of a CNAME
	}
	if d.planner.Policy != PolicySync || d.request.Adopt || !d.planner.watches(m.Resource) {
		return false
	}
	claimed := slices.ContainsFunc(s.claimants, func(c Claimant) bool { return c.Resource == m.Resource })
	return (claimed || !d.planner.Registry.Shared()) && d.orphaned(m)
}

// addMark writes our mark for record at name.
func (d *Draft) addMark(name string, record *endpoint.Record, resource string) {
	o := registry.Ownership{Owner: d.planner.Registry.Owner(), Resource: resource}
	if registry.Reserved(name) {
		o.Host = record.Name
	}
	d.ledger.add(d.zone, name, record, d.planner.Registry.Encode(o))
}

// markName returns where a new mark for record goes.
func (d *Draft) markName(record *endpoint.Record) string {
	if name := d.planner.Registry.Name(record.Name, record.Type); !d.request.Fallback && d.serves(name, record) {
		return name
	}
	return registry.FallbackName(record.Name, record.Type)
}

// serves reports whether the usual ownership name can be written, and will mean only this record.
func (d *Draft) serves(name string, record *endpoint.Record) bool {
	place, _ := d.zone.Locate(name)
	if place != PlaceHere || !registry.Fits(name) || !d.zone.Admits(name) || len(d.zone.Claimants(name)) > 0 ||
		d.delegation(name) != nil || d.mayLeaveZone(name) {
		return false
	}
	for _, set := range d.zone.Records(name) {
		if set.Type != endpoint.RecordTypeTXT || set.SetIdentifier == record.SetIdentifier {
			return false
		}
	}
	readings := d.planner.Registry.Readings(name, registry.Ownership{})
	if len(readings) == 0 || readings[0] != (registry.Reading{Host: record.Name, Type: record.Type}) {
		return false
	}
	return !slices.ContainsFunc(readings[1:], func(r registry.Reading) bool {
		return r.Host != name && (len(d.zone.Claimants(r.Host)) > 0 || d.valuesOf(r, record.SetIdentifier) != nil)
	})
}

// mayLeaveZone reports whether the host looks like an apex that a plugin has not told us of. A
// plugin silently drops a record beside its apex, which would leave the host without a mark.
func (d *Draft) mayLeaveZone(name string) bool {
	host := d.request.Name
	if !d.traits.HiddenApexes || endpoint.InDomain(name, host) {
		return false
	}
	suffix, icann := publicsuffix.PublicSuffix(host)
	registered, _ := publicsuffix.EffectiveTLDPlusOne(host)
	return icann && suffix != host && registered == host || slices.ContainsFunc(d.records, func(r endpoint.Record) bool {
		return r.Type == endpoint.RecordTypeNS || r.Type == endpoint.RecordTypeSOA
	})
}

// moveStrays takes other hosts' marks out of this one's way, to their fallback names.
func (d *Draft) moveStrays() {
	for _, m := range d.strays() {
		d.ledger.remove(d.zone, &m)
		for _, record := range d.zone.Records(m.Host) {
			if record.SetIdentifier == m.SetIdentifier && m.owns(&record) {
				d.addMark(registry.FallbackName(m.Host, record.Type), &record, m.Resource)
			}
		}
	}
}
