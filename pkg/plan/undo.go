package plan

import (
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// Undo returns the edits that take back the harmful steps of an unfinished change, in a zone that
// is not atomic. attempted are the deletions, and the creations of records, that were sent for name
// and have not been seen to take effect.
//
// An ownership record is removed if someone else has made the record that it was to own. If the
// change is abandoned, the ownership records of all missing records are removed, and the records
// that made way for them are brought back.
func (p *Planner) Undo(zone ZoneState, name string, attempted []endpoint.Edit, abandoned bool) []endpoint.Edit {
	v := p.view(zone)
	var undo []endpoint.Edit
	creations, existing := 0, 0
	for _, edit := range attempted {
		if isDeletion(edit) {
			continue
		}
		creations++
		exists := v.find(edit.Key()) != nil
		if exists {
			existing++
		}
		// An earlier attempt may have deleted the very set that a later one was to create.
		comesBack := slices.ContainsFunc(attempted, func(other endpoint.Edit) bool { return isDeletion(other) && other.Key() == edit.Key() })
		if exists || abandoned && !comesBack {
			for _, set := range v.setsThatOnlyOwn(edit.New) {
				undo = appendOnce(undo, endpoint.Edit{Old: set, Ownership: true})
			}
		}
	}
	if !abandoned || creations == 0 || existing > 0 {
		return undo
	}
	// The only ownership records that make way are those at the name itself.
	ownershipMadeWay := func(edit endpoint.Edit) bool { return isDeletion(edit) && edit.Ownership && edit.Old.Name == name }
	ownershipComesBack := slices.ContainsFunc(attempted, ownershipMadeWay)
	for _, edit := range attempted {
		recordMadeWay := isDeletion(edit) && !edit.Ownership && (ownershipComesBack || v.wouldBeOurs(edit.Old))
		if (recordMadeWay || ownershipMadeWay(edit)) && v.find(edit.Key()) == nil {
			restored := edit.Old.Clone()
			restored.Token = ""
			undo = appendOnce(undo, endpoint.Edit{New: restored, Ownership: edit.Ownership})
		}
	}
	return undo
}

// wouldBeOurs reports whether a set would have our ownership record if it were put back.
func (v *zoneView) wouldBeOurs(set *endpoint.Record) bool {
	if v.planner.Registry == nil {
		return true
	}
	return slices.ContainsFunc(v.planner.OwnershipRecords(v.zone, set.Name), func(o OwnershipRecord) bool {
		return o.Owner == v.planner.Registry.Owner() && o.SetIdentifier == set.SetIdentifier && o.owns(set)
	})
}

// appendOnce appends edit, unless one of edits touches the same set.
func appendOnce(edits []endpoint.Edit, edit endpoint.Edit) []endpoint.Edit {
	if slices.ContainsFunc(edits, func(other endpoint.Edit) bool { return other.Key() == edit.Key() }) {
		return edits
	}
	return append(edits, edit)
}

// setsThatOnlyOwn returns the TXT sets that hold nothing but our ownership record for owned.
func (v *zoneView) setsThatOnlyOwn(owned *endpoint.Record) []*endpoint.Record {
	var sets []*endpoint.Record
	for _, o := range v.planner.OwnershipRecords(v.zone, owned.Name) {
		if o.Type != owned.Type || o.SetIdentifier != owned.SetIdentifier || o.Owner != v.planner.Registry.Owner() || o.InParentZone {
			continue
		}
		if set := v.find(o.key()); len(set.Values) == 1 {
			sets = append(sets, set)
		}
	}
	return sets
}
