package plan

import (
	"cmp"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// Phase is an edit's place in the order that keeps every record owned and every name answering.
type Phase int

// The phases, in order.
const (
	// PhaseAddOwnership writes ownership records.
	PhaseAddOwnership Phase = iota
	// PhaseMakeWay deletes records that the new ones cannot stand beside.
	PhaseMakeWay
	// PhaseMoveOwnership removes ownership records from a name that becomes a CNAME.
	PhaseMoveOwnership
	// PhasePut creates and updates records.
	PhasePut
	// PhaseDelete deletes the other records.
	PhaseDelete
	// PhaseRemoveOwnership removes the other ownership records.
	PhaseRemoveOwnership
)

// PhaseCount is the number of phases.
const PhaseCount = int(PhaseRemoveOwnership) + 1

// PhaseOf returns the phase of edit, one of change's.
func PhaseOf(change *endpoint.Change, edit endpoint.Edit) Phase {
	shrinks := edit.New == nil || edit.Ownership && edit.Old != nil && subset(edit.New.Values, edit.Old.Values) &&
		len(edit.New.Values) < len(edit.Old.Values)
	inTheWay := shrinks && slices.ContainsFunc(change.Edits, func(e endpoint.Edit) bool {
		return e.Old == nil && !e.Ownership && e.New.Name == edit.Old.Name && (e.New.Type == endpoint.RecordTypeCNAME ||
			edit.Old.Type == endpoint.RecordTypeCNAME || !edit.Ownership && (e.New.SetIdentifier == "") != (edit.Old.SetIdentifier == ""))
	})
	switch {
	case edit.Ownership && inTheWay:
		return PhaseMoveOwnership
	case edit.Ownership && shrinks:
		return PhaseRemoveOwnership
	case edit.Ownership:
		return PhaseAddOwnership
	case inTheWay:
		return PhaseMakeWay
	case shrinks:
		return PhaseDelete
	}
	return PhasePut
}

// assemble puts the slots' edits together, with the conditions that they rest on.
func (d *Draft) assemble() {
	change := &d.result.Change
	change.Edits = d.ledger.edits()
	for _, s := range d.slots {
		change.Edits = append(change.Edits, s.edits...)
	}
	if len(change.Edits) == 0 {
		return
	}
	unsorted := endpoint.Change{Edits: slices.Clone(change.Edits)}
	slices.SortStableFunc(change.Edits, func(a, b endpoint.Edit) int { return cmp.Compare(PhaseOf(&unsorted, a), PhaseOf(&unsorted, b)) })
	if d.planner.Registry != nil {
		change.Owner = d.planner.Registry.Owner()
	}
	for _, s := range d.slots {
		if !s.frozen {
			change.Resource = cmp.Or(change.Resource, s.onBehalfOf())
		}
		if len(s.edits) > 0 {
			change.Resource = s.onBehalfOf()
			d.relyOn(s)
		}
		if len(s.edits) > 0 && s.successor == nil && len(d.slots) > 1 {
			d.result.Parts = append(d.result.Parts, s.unit())
		}
	}
	for _, edit := range change.Edits {
		if name := edit.Key().Name; edit.Old == nil && d.zone.Records(name) == nil && !slices.Contains(change.Vacant, name) {
			change.Vacant = append(change.Vacant, name)
		}
	}
}

func (s *slot) onBehalfOf() string {
	switch {
	case s.holder != nil:
		return s.holder.Resource
	case s.resource() == "" && len(s.claimants) > 0:
		return s.claimants[0].Resource
	}
	return s.resource()
}

// relyOn makes conditions of the slot's marks and, if it only deletes, of the records that are to
// go on answering for the name.
func (d *Draft) relyOn(s *slot) {
	change := &d.result.Change
	if !slices.ContainsFunc(s.edits, func(e endpoint.Edit) bool { return e.New != nil }) {
		for _, record := range d.final(s) {
			if d.planner.manages(record.Type) {
				change.Unchanged = append(change.Unchanged, *record)
			}
		}
	}
	for _, m := range s.marks {
		key := m.key()
		if !m.InParentZone && !slices.ContainsFunc(change.Edits, func(e endpoint.Edit) bool { return e.Key() == key }) &&
			!slices.ContainsFunc(change.Unchanged, func(set endpoint.Record) bool { return set.Key() == key }) {
			change.Unchanged = append(change.Unchanged, *find(d.zone, key))
		}
	}
}
