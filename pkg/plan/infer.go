package plan

import (
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// The source cannot say everything about a claimant: after a restart, an object that is broken or
// has lost its address no longer shows what it had published. This file fills that in from the zone,
// and hands it to the caller in [Draft.Learned].

// recallNamedObject adds the object that the ownership records name, if it cannot say whether it
// claims the name: it is too broken, or takes names from something that is missing.
func (d *Draft) recallNamedObject(u *unitPlan) {
	named := u.named()
	if len(u.published) == 0 || u.anyContender(func(c *contender) bool { return c.Resource == named }) {
		return
	}
	claim := d.zone.Claim(named)
	broken := claim != nil && claim.MayMean(d.request.Name)
	mayWant := u.Family.FollowsAddresses() && claim.MayWant(d.request.Name)
	if !broken && !mayWant {
		return
	}
	if d.planner.sharesOwnerID() && d.traits.SetIdentifiers && claim.Extras().SetIdentifier != u.SetIdentifier {
		return // the records are likely those of the same object in another cluster
	}
	recalled := *claim
	extras := claim.Extras()
	extras.SetIdentifier = u.SetIdentifier
	recalled.SetExtras(extras)
	recalled.Targets = nil // They are those of its other names.
	claimant := Claimant{Claim: &recalled, Family: u.Family, Standing: Paused, Addressless: !broken, Unknown: true}
	u.contenders = append(u.contenders, contender{Claimant: claimant, role: roleKeeps})
	if !d.servedElsewhere {
		d.reportMissingAddress(u, &u.contenders[len(u.contenders)-1])
	}
}

// inferTargets credits the published values that nobody asks for to the contenders whose past
// targets are not known.
func (d *Draft) inferTargets(u *unitPlan) {
	named := u.named()
	needsTargets := func(c *contender) bool {
		return c.role == roleKeeps && len(c.Targets) == 0 && (c.Unknown || c.Resource == named && len(u.published) > 0)
	}
	if !u.anyContender(needsTargets) {
		return
	}
	spare, othersMoved := d.spareValues(u)
	for i := range u.contenders {
		c := &u.contenders[i]
		if !needsTargets(c) {
			continue
		}
		claim := *c.Claim
		switch {
		case c.Resource == named && len(spare) == 0:
			claim.Targets = slices.Clone(u.published)
		case c.Resource == named || !othersMoved:
			claim.Targets = spare
		}
		c.Claim = &claim
		c.Unknown = false
		c.Inferred = true
		d.Learned = append(d.Learned, c.Claimant)
	}
}

// spareValues returns the published values that no active contender has. If othersMoved, one of them
// has new values, so that the spare ones may just as well be its old ones.
func (d *Draft) spareValues(u *unitPlan) (spare []string, othersMoved bool) {
	spare = slices.Clone(u.published)
	for i := range u.contenders {
		c := &u.contenders[i]
		if c.Standing != Active {
			continue
		}
		othersMoved = othersMoved || !subset(d.usableValues(u, c.Targets), u.published)
		spare = slices.DeleteFunc(spare, func(value string) bool { return contains(c.Targets, value) })
	}
	return spare, othersMoved
}

// noteProven remembers the claimants whose targets show that an ambiguous ownership record is this
// name's. The evidence would otherwise be gone as soon as their targets change.
func (d *Draft) noteProven(u *unitPlan) {
	if !slices.ContainsFunc(u.ownership, func(o OwnershipRecord) bool { return o.ambiguity != unambiguous }) {
		return
	}
	for i := range u.contenders {
		if c := &u.contenders[i]; !c.Proven && overlap(c.Targets, u.published) {
			c.Proven = true
			d.Learned = append(d.Learned, c.Claimant)
		}
	}
}

// noteHolder remembers a holder that the zone does not name. A new unit needs no such note, since
// its ownership record is about to name the holder. If CNAME records are not managed, a holder with a
// host name is noted only once that is published, since the name may yet go to an object with addresses.
func (d *Draft) noteHolder(u *unitPlan) {
	isNew := len(u.published) == 0 && d.planner.Registry != nil
	mayBeUnwritable := u.holderHasHostname() && !d.manages(endpoint.RecordTypeCNAME) && !subset(u.holder.values, u.published)
	if isNew || mayBeUnwritable || u.holder.Held || u.holder.Resource == u.named() {
		return
	}
	for i := range u.contenders {
		c := &u.contenders[i]
		if held := c == u.holder; c.Held != held {
			c.Held = held
			d.Learned = append(d.Learned, c.Claimant)
		}
	}
}
