package plan

import (
	"cmp"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// unitState says what a plan may still do to a unit. Every unit starts as stateOpen.
type unitState uint8

const (
	// stateOpen: its records are written if it has a holder, and deleted if it has none.
	stateOpen unitState = iota
	// stateBlocked: what is wanted cannot be written. Only its stray ownership records may go.
	stateBlocked
	// stateKept: it stays as it is, unless it is swapped for its object's new set identifier.
	stateKept
	// stateUntouchable: it stays exactly as it is. It is someone else's, or the request skips it.
	stateUntouchable
)

// unitPlan is the work on one [Unit]: what the zone has, who wants it, and the edits that follow.
type unitPlan struct {
	Unit
	state unitState

	// present are the unit's sets in the zone. A TXT set is here without its ownership records.
	present []*endpoint.Record
	// ownership are the unit's ownership records. Unless the unit is untouchable, all are ours.
	ownership []OwnershipRecord
	// published are the sorted values of those present sets that are ours.
	published []string

	contenders []contender
	// holder is one of contenders, or nil.
	holder *contender
	wanted []endpoint.Record

	// edits are those of the unit's records. Edits of its ownership records are in Draft.txtEdits.
	edits           []endpoint.Edit
	ownershipEdited bool
	// successor is the unit that takes this one's place in the same change.
	successor *unitPlan
}

// named returns the object that the unit's ownership records name, or "". One that has a record
// behind it comes first, since a stray may be left from an earlier holder.
func (u *unitPlan) named() string {
	if len(u.ownership) == 0 {
		return ""
	}
	for _, o := range u.ownership {
		if slices.ContainsFunc(u.present, o.owns) {
			return o.Resource
		}
	}
	return u.ownership[0].Resource
}

// creates reports whether the unit's edits create a set.
func (u *unitPlan) creates() bool { return slices.ContainsFunc(u.edits, isCreation) }

func isCreation(edit endpoint.Edit) bool { return edit.Old == nil }
func isDeletion(edit endpoint.Edit) bool { return edit.New == nil }

// anyContender reports whether one of the unit's contenders passes test.
func (u *unitPlan) anyContender(test func(*contender) bool) bool {
	for i := range u.contenders {
		if test(&u.contenders[i]) {
			return true
		}
	}
	return false
}

// block gives up on what the unit's holder wants, and says why.
func (d *Draft) block(u *unitPlan, problem Problem) {
	d.reportToAll(u, problem)
	u.state = stateBlocked
	u.edits = nil
}

func unitOf(recordType, setIdentifier string) Unit {
	return Unit{SetIdentifier: setIdentifier, Family: endpoint.FamilyOf(recordType)}
}

func (d *Draft) searchUnit(unit Unit) (index int, found bool) {
	return slices.BinarySearchFunc(d.units, unit, func(u *unitPlan, unit Unit) int {
		return cmp.Or(cmp.Compare(u.Family, unit.Family), cmp.Compare(u.SetIdentifier, unit.SetIdentifier))
	})
}

// unit returns the plan for a unit, and starts one if there is none.
func (d *Draft) unit(unit Unit) *unitPlan {
	i, found := d.searchUnit(unit)
	if found {
		return d.units[i]
	}
	u := &d.firstUnit
	if len(d.units) > 0 {
		u = new(unitPlan)
	}
	u.Unit = unit
	d.units = slices.Insert(d.units, i, u)
	return u
}

// addRecords gives each unit its sets. Addresses count even if their type is not managed, since
// they share ownership with the types that are.
func (d *Draft) addRecords() {
	for i := range d.records {
		set := &d.records[i]
		if !IsAddress(set.Type) && !d.manages(set.Type) {
			continue
		}
		if set = d.withoutOwnership(set); set != nil {
			u := d.unit(unitOf(set.Type, set.SetIdentifier))
			u.present = append(u.present, set)
		}
	}
}

// addOwnershipRecords gives each unit its ownership records, whoever their owner is.
func (d *Draft) addOwnershipRecords() {
	if d.planner.Registry == nil {
		return
	}
	var records []OwnershipRecord
	records, d.crowded = d.ownershipOf(d.request.Name)
	for _, o := range records {
		u := d.unit(unitOf(o.Type, o.SetIdentifier))
		u.ownership = append(u.ownership, o)
	}
}

// addClaimants makes each claimant a contender for its unit.
func (d *Draft) addClaimants() {
	claimants := d.zone.Claimants(d.request.Name)
	access := d.accessTo(d.request.Name)
	plainFamilies := d.familiesStoredPlain()
	for i := range claimants {
		unit := claimants[i].Unit()
		if !d.traits.SetIdentifiers || slices.Contains(plainFamilies, unit.Family) {
			unit.SetIdentifier = ""
		}
		u := d.unit(unit)
		if u.contenders == nil && unit == (Unit{}) {
			// Thousands of objects may claim one name, and nearly always for its plain addresses.
			u.contenders = make([]contender, 0, len(claimants)-i)
		}
		u.contenders = append(u.contenders, d.newContender(&claimants[i], &access))
	}
}

// familiesStoredPlain returns the families whose set identifiers the provider may have dropped: those
// for which the zone has only a unit without one. If it did drop them, swapping the plain record
// for one with an identifier would delete both.
func (d *Draft) familiesStoredPlain() []endpoint.Family {
	if !d.traits.MayDropSetIdentifiers {
		return nil
	}
	var families []endpoint.Family
	for i, u := range d.units {
		lastOfFamily := i+1 == len(d.units) || d.units[i+1].Family != u.Family
		if u.SetIdentifier == "" && lastOfFamily {
			families = append(families, u.Family)
		}
	}
	return families
}
