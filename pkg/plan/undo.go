package plan

import (
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// Undo returns the edits that take back what is harmful of an unfinished change, in a zone that is
// not atomic. attempted are the deletions, and the creations of records, that were sent for name
// and have not been seen to take effect.
//
// A mark is removed if someone else has made the record that it was to own. If the change is
// abandoned, the marks of all missing records are, and the records that made way are brought back.
func (p *Planner) Undo(zone ZoneState, name string, attempted []endpoint.Edit, abandoned bool) []endpoint.Edit {
	var undo []endpoint.Edit
	add := func(edit endpoint.Edit) {
		if !slices.ContainsFunc(undo, func(e endpoint.Edit) bool { return e.Key() == edit.Key() }) {
			undo = append(undo, edit)
		}
	}
	replaced, blank := false, true
	for _, edit := range attempted {
		if edit.New == nil {
			continue
		}
		present := find(zone, edit.Key())
		replaced, blank = true, blank && present == nil
		if present != nil || abandoned {
			for _, mark := range p.marksFor(zone, edit.New) {
				add(endpoint.Edit{Old: mark, Ownership: true})
			}
		}
	}
	if !abandoned || !replaced || !blank {
		return undo
	}
	for _, edit := range attempted {
		if edit.New == nil && find(zone, edit.Key()) == nil && (!edit.Ownership || edit.Old.Name == name) {
			old := edit.Old.Clone()
			old.Token = ""
			add(endpoint.Edit{New: old, Ownership: edit.Ownership})
		}
	}
	return undo
}

// marksFor returns the TXT sets that hold nothing but our mark for record.
func (p *Planner) marksFor(zone ZoneState, record *endpoint.Record) []*endpoint.Record {
	var sets []*endpoint.Record
	for _, m := range p.OwnershipRecords(zone, record.Name) {
		if m.Type == record.Type && m.SetIdentifier == record.SetIdentifier && m.Owner == p.Registry.Owner() && !m.InParentZone {
			if set := find(zone, m.key()); len(set.Values) == 1 {
				sets = append(sets, set)
			}
		}
	}
	return sets
}
