package plan

import (
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// withdraw deletes the records of a unit that nobody holds, if that is allowed, or that its object
// has left for another set identifier.
func (d *Draft) withdraw(u *unitPlan) {
	if d.request.Adopt || len(u.published) == 0 || u.state == stateUntouchable || u.state == stateBlocked {
		return
	}
	successor := d.successorOf(u)
	switch {
	case successor != nil && successor.creates() && d.planner.Policy != PolicyCreateOnly:
		// The two are swapped in one change, since providers refuse some mixes of set identifiers.
		u.state = stateOpen
		u.holder = nil
		u.successor = successor
	case successor != nil && len(successor.published) == 0:
		u.state = stateKept // the object still wants the name, and these records are all that it has
		return
	case u.holder != nil || !d.mayDelete(u):
		return
	}
	u.edits = nil
	d.deleteUnwanted(u, nil)
}

// mayDelete reports whether the records of a unit without a holder go now. If they do not, it notes why.
func (d *Draft) mayDelete(u *unitPlan) bool {
	hasRegistry := d.planner.Registry != nil
	switch {
	case d.planner.Policy != PolicySync:
		d.reportUnclaimed(u.named(), problemf(ReasonPolicy, "nothing wants the name, and --policy=%s never deletes", d.planner.Policy))
		return false
	case d.witnessed(u):
		return true
	case !hasRegistry && d.mayBePartOfDelegation(u):
		return false
	case hasRegistry && u.named() == "":
		d.reportUnclaimed("", problemf(ReasonOtherKind, "its ownership record does not say what kind of object it was made for"))
		return false
	case d.planner.sharesOwnerID():
		d.reportUnclaimed(u.named(), problemf(ReasonSharedOwner, "nothing here wants the name, but without --txt-owner-id "+
			"it may be another cluster's; if no other cluster writes to the zone, set --txt-owner-id=%s to have such names deleted",
			d.planner.Registry.Owner()))
		return false
	}
	return d.released(Deletion{Unit: u.Unit, Resource: u.named()})
}

// mayBePartOfDelegation reports whether the unit is an NS set, or glue for one. Without ownership
// records such sets would count as ours, and deleting them would cut off a whole zone.
func (d *Draft) mayBePartOfDelegation(u *unitPlan) bool {
	return u.Family == endpoint.RecordTypeNS || d.servedElsewhere || d.delegation(d.request.Name) != nil
}

// released reports whether the request allows a deletion that nobody witnessed. If it does not,
// the deletion is noted in the result.
func (d *Draft) released(deletion Deletion) bool {
	if slices.Contains(d.request.Release, deletion.Unit) {
		return true
	}
	if !slices.ContainsFunc(d.result.Unwitnessed, func(other Deletion) bool { return other.Unit == deletion.Unit }) {
		d.result.Unwitnessed = append(d.result.Unwitnessed, deletion)
	}
	return false
}

// witnessed reports whether the unit's holder was seen to give it up.
func (d *Draft) witnessed(u *unitPlan) bool {
	return u.anyContender(func(c *contender) bool {
		if c.Standing != Left {
			return false
		}
		if d.planner.sharesOwnerID() {
			// Other clusters have objects of the same name, so only its real targets prove anything.
			return !c.Inferred && overlap(c.Targets, u.published)
		}
		return c.Resource == u.named() || overlap(c.Targets, u.published)
	})
}

// successorOf returns the unit to which the unit's object has moved by changing its set identifier.
// It returns nil if there is none, or if another object keeps the unit.
func (d *Draft) successorOf(u *unitPlan) *unitPlan {
	if len(d.units) == 1 {
		return nil
	}
	mover := ""
	if !d.planner.sharesOwnerID() {
		mover = u.named()
	}
	for i := range u.contenders {
		if c := &u.contenders[i]; c.Standing == Leaving || c.Standing == Left {
			mover = c.Resource
		}
	}
	if u.anyContender(func(c *contender) bool { return c.Keeps() && (c.Standing != Leaving || c.Resource != mover) }) {
		return nil
	}
	wantedByMover := func(c *contender) bool { return c.Resource == mover && (c.Standing == Active || c.Standing == Paused) }
	for _, other := range d.units {
		if other != u && other.Family == u.Family && other.anyContender(wantedByMover) {
			return other
		}
	}
	return nil
}
