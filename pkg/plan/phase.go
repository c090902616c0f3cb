package plan

import (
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

// PhaseOf returns the phase of edit, which is one of change's.
func PhaseOf(change *endpoint.Change, edit endpoint.Edit) Phase {
	if !onlyRemoves(edit) {
		if edit.Ownership {
			return PhaseAddOwnership
		}
		return PhasePut
	}
	inTheWay := slices.ContainsFunc(change.Edits, func(other endpoint.Edit) bool { return mustPrecede(edit, other) })
	switch {
	case edit.Ownership && inTheWay:
		return PhaseMoveOwnership
	case edit.Ownership:
		return PhaseRemoveOwnership
	case inTheWay:
		return PhaseMakeWay
	}
	return PhaseDelete
}

// onlyRemoves reports whether edit deletes a set, or takes ownership records out of one and adds none.
func onlyRemoves(edit endpoint.Edit) bool {
	if isDeletion(edit) {
		return true
	}
	return edit.Ownership && edit.Old != nil &&
		len(edit.New.Values) < len(edit.Old.Values) && subset(edit.New.Values, edit.Old.Values)
}

// mustPrecede reports whether other creates a record that cannot stand beside what removal removes.
func mustPrecede(removal, other endpoint.Edit) bool {
	if !isCreation(other) || other.Ownership || other.New.Name != removal.Old.Name {
		return false
	}
	if other.New.Type == endpoint.RecordTypeCNAME || removal.Old.Type == endpoint.RecordTypeCNAME {
		return true
	}
	// Providers refuse a set with an identifier beside one without.
	return !removal.Ownership && (other.New.SetIdentifier == "") != (removal.Old.SetIdentifier == "")
}
