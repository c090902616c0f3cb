package plan

import (
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// editOwnership makes the unit's ownership records match the sets that it will have.
func (d *Draft) editOwnership(u *unitPlan) {
	if d.planner.Registry == nil || u.state == stateKept || u.state == stateUntouchable {
		return
	}
	final := d.finalSets(u)
	renew := d.needsRenewal(u)
	var covered []string // the types that keep an ownership record of their own
	for i := range u.ownership {
		o := &u.ownership[i]
		set := ownedSet(o, final)
		switch {
		case o.InParentZone:
			// It cannot be edited from this zone. If it is out of date, a new one here overrules it.
			if set != nil && ofType(u.present, o.Type) != nil && d.namesHolder(u, o) {
				covered = append(covered, o.Type)
			}
		case set == nil && d.strayGoes(u, o), set != nil && hasMovedToFallback(u, o):
			d.removeOwnership(u, o)
		case !renew:
		case set == nil:
			d.takeOver(u, o)
		case d.renewOwnership(u, o, set):
			covered = append(covered, o.Type)
		}
	}
	if !renew {
		return
	}
	for _, set := range final {
		if d.manages(set.Type) && !slices.Contains(covered, set.Type) {
			d.addOwnership(u, d.ownershipNameFor(set), set, u.holder.Resource)
		}
	}
	if u.creates() {
		d.moveOwnershipInTheWay(u)
	}
}

// finalSets returns the sets that the unit's ownership records may stand for once it is edited.
func (d *Draft) finalSets(u *unitPlan) []*endpoint.Record {
	var sets []*endpoint.Record
	for _, set := range u.present {
		edited := slices.ContainsFunc(u.edits, func(e endpoint.Edit) bool { return e.Old == set })
		if !edited && (d.mayEdit(u, set) || !d.manages(set.Type)) {
			sets = append(sets, set)
		}
	}
	for _, edit := range u.edits {
		if edit.New != nil {
			sets = append(sets, edit.New)
		}
	}
	return sets
}

// ownedSet returns the first of sets that o stands for, or nil.
func ownedSet(o *OwnershipRecord, sets []*endpoint.Record) *endpoint.Record {
	for _, set := range sets {
		if o.owns(set) {
			return set
		}
	}
	return nil
}

// hasMovedToFallback reports whether o is left over from an unfinished move to its fallback name.
func hasMovedToFallback(u *unitPlan, o *OwnershipRecord) bool {
	return o.Host == "" && slices.ContainsFunc(u.ownership, func(other OwnershipRecord) bool {
		return other.Host != "" && other.Type == o.Type
	})
}

// needsRenewal reports whether the unit's ownership records are brought up to date in this change.
func (d *Draft) needsRenewal(u *unitPlan) bool {
	switch {
	case u.holder == nil || u.state != stateOpen:
		return false
	case len(u.edits) > 0:
		return true
	case !u.holder.asks():
		return false
	case d.request.Adopt:
		return true
	case d.planner.Policy == PolicyCreateOnly:
		return false
	}
	inThisZone := slices.ContainsFunc(u.ownership, func(o OwnershipRecord) bool { return !o.InParentZone })
	return slices.ContainsFunc(u.ownership, func(o OwnershipRecord) bool {
		if o.InParentZone && inThisZone {
			return false // it is overruled already
		}
		return o.Owner != d.planner.Registry.Owner() || o.ambiguity == ambiguousButForTargets || d.wasHandedOver(u, &o)
	})
}

// wasHandedOver reports whether the object that o names has passed the unit on to the holder. That
// o merely names another object is not enough, since ExternalDNS leaves many such records and a
// takeover is to write nothing.
func (d *Draft) wasHandedOver(u *unitPlan, o *OwnershipRecord) bool {
	if o.Resource == u.holder.Resource || o.Resource == "" {
		return false
	}
	if u.anyContender(func(c *contender) bool { return c.Resource == o.Resource && c.Standing == Left }) {
		return true
	}
	// A record that names the former kind would be locked as soon as that kind is no longer watched.
	otherKind := endpoint.KindOf(o.Resource) != u.holder.Kind()
	return otherKind && !d.planner.sharesOwnerID() &&
		!u.anyContender(func(c *contender) bool { return c.Resource == o.Resource && c.Keeps() })
}

// renewOwnership brings o, which stands for set, up to date. It reports whether o stays at its name.
func (d *Draft) renewOwnership(u *unitPlan, o *OwnershipRecord, set *endpoint.Record) (stays bool) {
	if !d.manages(set.Type) {
		d.takeOver(u, o)
		return true
	}
	inTheWayOfCNAME := o.Name == d.request.Name && set.Type == endpoint.RecordTypeCNAME && u.creates()
	if inTheWayOfCNAME || o.ambiguity != unambiguous {
		d.removeOwnership(u, o)
		return false
	}
	if !d.namesHolder(u, o) || d.changesSharedProperties(u, o, set) {
		d.removeOwnership(u, o)
		d.addOwnership(u, o.Name, set, u.holder.Resource)
	}
	return true
}

func (d *Draft) namesHolder(u *unitPlan, o *OwnershipRecord) bool {
	return u.holder != nil && o.Resource == u.holder.Resource && o.Owner == d.planner.Registry.Owner()
}

// changesSharedProperties reports whether set gets new properties that o has to share, such as a
// routing policy or a health check.
func (d *Draft) changesSharedProperties(u *unitPlan, o *OwnershipRecord, set *endpoint.Record) bool {
	if old := ofType(u.present, set.Type); old != nil && slices.Equal(old.Properties, set.Properties) {
		return false
	}
	return u.SetIdentifier != "" || len(d.find(o.key()).Properties) > 0
}

// takeOver changes the owner of o to us, if it is another, and changes nothing else. Left to its
// former owner, o would lock the unit once the takeover is over.
func (d *Draft) takeOver(u *unitPlan, o *OwnershipRecord) {
	if o.Owner == d.planner.Registry.Owner() {
		return
	}
	owned := endpoint.Record{Name: d.request.Name, SetIdentifier: o.SetIdentifier, Properties: d.find(o.key()).Properties}
	d.removeOwnership(u, o)
	d.addOwnership(u, o.Name, &owned, o.Resource)
}

// addOwnership writes our ownership record for owned at name, as part of the unit's change.
func (d *Draft) addOwnership(u *unitPlan, name string, owned *endpoint.Record, resource string) {
	ownership := registry.Ownership{Owner: d.planner.Registry.Owner(), Resource: resource}
	if registry.Reserved(name) {
		ownership.Host = owned.Name
	}
	set := d.txtEdit(name, owned.SetIdentifier).New
	set.Values = sortDistinct(append(set.Values, d.planner.Registry.Encode(ownership)))
	set.Properties = slices.Clone(owned.Properties)
	if set.TTL == 0 {
		set.TTL = d.traits.DefaultTTL
	}
	u.ownershipEdited = true
}

// removeOwnership removes o from its set, as part of the unit's change, and leaves the other values.
func (d *Draft) removeOwnership(u *unitPlan, o *OwnershipRecord) {
	set := d.txtEdit(o.Name, o.SetIdentifier).New
	set.Values = slices.DeleteFunc(set.Values, func(value string) bool { return value == o.value })
	u.ownershipEdited = true
}
