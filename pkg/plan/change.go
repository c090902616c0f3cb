package plan

import (
	"cmp"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// assembleChange puts the edits of all units together, with the conditions that they rest on.
func (d *Draft) assembleChange() {
	change := &d.result.Change
	change.Edits = d.collectEdits()
	if len(change.Edits) == 0 {
		return
	}
	sortByPhase(change.Edits)
	if d.planner.Registry != nil {
		change.Owner = d.planner.Registry.Owner()
	}
	change.Resource = d.onBehalfOf()
	for _, u := range d.units {
		if len(u.edits) == 0 {
			continue
		}
		d.addConditions(u)
		if len(d.units) > 1 && u.successor == nil {
			d.result.Parts = append(d.result.Parts, u.Unit)
		}
	}
	for _, edit := range change.Edits {
		name := edit.Key().Name
		if isCreation(edit) && len(d.zone.Records(name)) == 0 && !slices.Contains(change.Vacant, name) {
			change.Vacant = append(change.Vacant, name)
		}
	}
}

func (d *Draft) collectEdits() []endpoint.Edit {
	count := 0
	for _, u := range d.units {
		if u.Family == endpoint.RecordTypeTXT && len(u.edits) > 0 {
			d.mergeUserTXT(u.edits[0]) // a TXT unit has only one set
		} else {
			count += len(u.edits)
		}
	}
	if count+len(d.txtEdits) == 0 {
		return nil
	}
	edits := d.appendTXTEdits(make([]endpoint.Edit, 0, count+len(d.txtEdits)))
	for _, u := range d.units {
		if u.Family != endpoint.RecordTypeTXT {
			edits = append(edits, u.edits...)
		}
	}
	return edits
}

func sortByPhase(edits []endpoint.Edit) {
	unsorted := endpoint.Change{Edits: slices.Clone(edits)}
	slices.SortStableFunc(edits, func(a, b endpoint.Edit) int {
		return cmp.Compare(PhaseOf(&unsorted, a), PhaseOf(&unsorted, b))
	})
}

// onBehalfOf returns the object that the change is made for: that of the first unit whose records are
// edited, or else of the first whose ownership records are.
func (d *Draft) onBehalfOf() string {
	i := slices.IndexFunc(d.units, func(u *unitPlan) bool { return len(u.edits) > 0 && u.successor == nil })
	if i < 0 {
		i = slices.IndexFunc(d.units, func(u *unitPlan) bool { return u.ownershipEdited })
	}
	switch u := d.units[i]; {
	case u.holder != nil:
		return u.holder.Resource
	case u.named() == "" && len(u.contenders) > 0:
		return u.contenders[0].Resource
	default:
		return u.named()
	}
}

// addConditions makes the change depend on the unit's ownership records. If the unit's edits only
// delete, it also depends on the sets that are to go on answering for the name.
func (d *Draft) addConditions(u *unitPlan) {
	if !slices.ContainsFunc(u.edits, func(e endpoint.Edit) bool { return !isDeletion(e) }) {
		for _, set := range d.finalSets(u) {
			if d.manages(set.Type) {
				d.requireUnchanged(set.Key())
			}
		}
	}
	for i := range u.ownership {
		if o := &u.ownership[i]; !o.InParentZone {
			d.requireUnchanged(o.key())
		}
	}
}

// requireUnchanged makes a condition of one of the zone's sets, unless an edit of it is one already.
func (d *Draft) requireUnchanged(key endpoint.Key) {
	change := &d.result.Change
	edited := slices.ContainsFunc(change.Edits, func(e endpoint.Edit) bool { return e.Key() == key })
	listed := slices.ContainsFunc(change.Unchanged, func(set endpoint.Record) bool { return set.Key() == key })
	if !edited && !listed {
		change.Unchanged = append(change.Unchanged, *d.find(key))
	}
}
