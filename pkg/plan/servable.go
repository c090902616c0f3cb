package plan

import (
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// blockUnservable takes back the edits of the units whose new sets could not be served or owned.
func (d *Draft) blockUnservable() {
	// A blocked unit no longer deletes its old sets, which may put them in the way of a unit that has
	// passed already. Each round but the last blocks a unit, so the loop ends.
	for again := true; again; {
		again = false
		for i, u := range d.units {
			if problem := d.obstacle(u, d.units[:i]); problem != nil {
				d.block(u, *problem)
				again = true
			}
		}
		for _, u := range d.units {
			if u.successor != nil && u.successor.state != stateOpen {
				u.state = stateKept
				u.edits = nil
			}
		}
	}
}

// obstacle returns what stands in the way of the sets that u creates, or nil. Of two units whose
// new sets clash, the earlier one wins.
func (d *Draft) obstacle(u *unitPlan, earlier []*unitPlan) *Problem {
	for _, edit := range u.edits {
		if !isCreation(edit) {
			continue
		}
		set := edit.New
		if !d.leavesRoomForOwnership(set) {
			return new(problemf(ReasonInvalidName, "the zone's name is too long to leave room for an ownership record"))
		}
		if set.Name == d.traits.Apex && d.isStrictCNAME(set) {
			return new(problemf(ReasonCNAMEConflict, "the apex of a zone cannot be a CNAME; give it addresses with the target annotation"))
		}
		if other := d.clashingSet(set, earlier); other != nil {
			return new(clashProblem(set, other))
		}
	}
	return nil
}

func (d *Draft) leavesRoomForOwnership(set *endpoint.Record) bool {
	// The fallback name of a shorter host lies below that host, and so within the zone.
	if d.planner.Registry == nil || len(set.Name) <= endpoint.MaxNameLength/2 {
		return true
	}
	return endpoint.InDomain(d.ownershipNameFor(set), d.traits.Apex)
}

// isStrictCNAME reports whether set is a CNAME that can share its name with nothing.
func (d *Draft) isStrictCNAME(set *endpoint.Record) bool {
	return set.Type == endpoint.RecordTypeCNAME && !d.traits.LooseCNAME && !set.IsAlias()
}

// clashingSet returns a set that will be at the name and cannot stand beside created, or nil.
func (d *Draft) clashingSet(created *endpoint.Record, earlier []*unitPlan) *endpoint.Record {
	for i := range d.records {
		if set := &d.records[i]; d.clash(created, set) && d.stays(set) {
			return set
		}
	}
	for _, u := range earlier {
		for _, edit := range u.edits {
			if isCreation(edit) && d.clash(created, edit.New) {
				return edit.New
			}
		}
	}
	return nil
}

// clash reports whether created cannot share its name with other.
func (d *Draft) clash(created, other *endpoint.Record) bool {
	const recordTypeDS = "DS" // it belongs beside a delegation
	switch {
	case created.Type == other.Type:
		return false
	case created.Type == endpoint.RecordTypeNS:
		return other.Type != recordTypeDS
	case other.Type == endpoint.RecordTypeNS && !d.traits.HiddenApexes && other.Name != d.traits.Apex:
		return true
	case created.Type == endpoint.RecordTypeCNAME:
		return d.isStrictCNAME(created) || IsAddress(other.Type)
	case other.Type == endpoint.RecordTypeCNAME:
		return d.isStrictCNAME(other) || IsAddress(created.Type)
	}
	return false
}

func clashProblem(created, other *endpoint.Record) Problem {
	rule := "a CNAME cannot share its name"
	if created.Type != endpoint.RecordTypeCNAME && other.Type != endpoint.RecordTypeCNAME {
		rule = "a delegation hides all else at its name"
	}
	return problemf(ReasonCNAMEConflict, "%s, and the %s record would meet the %s record there; "+
		"remove that one, or set other targets", rule, created.Type, other.Type)
}

// stays reports whether anything of set, which is at the name, is left after the change.
func (d *Draft) stays(set *endpoint.Record) bool {
	if d.withoutOwnership(set) != nil && !d.deletes(set) {
		return true
	}
	if set.Type != endpoint.RecordTypeTXT {
		return false
	}
	return slices.ContainsFunc(set.Values, func(value string) bool {
		return d.isOwnershipValue(value) && !d.makesWay(set, value)
	})
}

func (d *Draft) deletes(set *endpoint.Record) bool {
	i, found := d.searchUnit(unitOf(set.Type, set.SetIdentifier))
	return found && slices.ContainsFunc(d.units[i].edits, func(e endpoint.Edit) bool {
		return isDeletion(e) && e.Old.Type == set.Type
	})
}

// makesWay reports whether an ownership record in a set at the name itself leaves that set when the
// name's addresses are written: it is theirs, or it is ours for another host and can be moved.
func (d *Draft) makesWay(set *endpoint.Record, value string) bool {
	if d.planner.Registry == nil {
		return false
	}
	movable := d.ownershipInTheWay(endpoint.FamilyAddresses)
	if i, found := d.searchUnit(Unit{SetIdentifier: set.SetIdentifier}); found && len(d.units[i].edits) > 0 {
		movable = append(movable, d.units[i].ownership...)
	}
	return slices.ContainsFunc(movable, func(o OwnershipRecord) bool { return o.key() == set.Key() && o.value == value })
}
