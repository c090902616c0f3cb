package plan

import (
	"cmp"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// chooseHolder settles who holds a unit, and which sets it should have.
func (d *Draft) chooseHolder(u *unitPlan) {
	if !d.servedElsewhere {
		d.reportMissingAddresses(u)
	}
	if u.state != stateOpen {
		return
	}
	u.dropRefusedWithoutRecords()
	d.recallNamedObject(u)
	if !u.anyContender((*contender).Keeps) {
		return
	}
	if d.servedElsewhere {
		// Resolvers may still be asking this zone, so its records stay as long as the name is wanted.
		if len(u.published) > 0 {
			u.state = stateUntouchable
		}
		return
	}
	if d.mayBeAnotherClusters(u) {
		u.state = stateUntouchable
		d.reportToAll(u, problemf(ReasonSharedOwner, "the record was made for %q, which is unknown here, and without "+
			"--txt-owner-id it may be another cluster's; if it is not, take it over with hostmaster adopt", u.named()))
		return
	}
	d.inferTargets(u)
	d.noteProven(u)
	d.settleValues(u)

	u.holder = u.bestContender()
	if u.holder == nil {
		return
	}
	d.noteHolder(u)
	values := d.poolValues(u)
	if len(values) == 0 || u.holderKeepsAll() {
		u.state = stateKept
		return
	}
	u.wanted = d.wantedSets(u, values)
}

// holderHasHostname reports whether the unit's holder points the name at another name.
func (u *unitPlan) holderHasHostname() bool {
	return u.Family == endpoint.FamilyAddresses && slices.ContainsFunc(u.holder.values, isHostname)
}

// couldGoToAddresses reports whether the holder has a host name and did not hold the unit before, and
// a contender with addresses has lost to it.
func (u *unitPlan) couldGoToAddresses() bool {
	if !u.holderHasHostname() || u.holder.Held || u.holder.Resource == u.named() {
		return false
	}
	hasLostWithAddresses := func(c *contender) bool { return c.role == roleLost && !isHostname(c.values[0]) }
	return u.anyContender(hasLostWithAddresses)
}

// rank is a contender's right to hold a unit. Each bit outweighs all the lower ones together.
type rank uint8

const (
	rankPermitted     rank = 1 << iota // it may claim the name
	rankAsks                           // it has values to publish
	rankPublished                      // all its values are published
	rankSameNamespace                  // it has values, and is in the namespace that the ownership record names
	rankHeld                           // it has been the holder until now
	rankNamed                          // the ownership record names it
)

// bestContender returns the contender of the highest rank, and of several the oldest. It returns
// nil if nobody asks for the unit or keeps it.
func (u *unitPlan) bestContender() *contender {
	var best *contender
	var bestRank rank
	for i := range u.contenders {
		c := &u.contenders[i]
		if c.role == roleNone {
			continue
		}
		if r := u.rankOf(c); best == nil || r > bestRank || r == bestRank && older(c, best) {
			best = c
			bestRank = r
		}
	}
	return best
}

func (u *unitPlan) rankOf(c *contender) rank {
	named := u.named()
	if c.Resource == named {
		return rankNamed
	}
	var r rank
	if c.Held {
		r |= rankHeld
	}
	if len(c.values) > 0 && named != "" && c.Namespace() == endpoint.NamespaceOf(named) {
		r |= rankSameNamespace
	}
	if len(c.values) > 0 && subset(c.values, u.published) {
		r |= rankPublished
	}
	if c.asks() && r&rankPublished == 0 {
		r |= rankAsks // Among the published ones only age counts, so losing an address moves no name.
	}
	if !c.refused {
		r |= rankPermitted
	}
	return r
}

func older(a, b *contender) bool {
	if a.Created != b.Created {
		return a.Created < b.Created
	}
	return cmp.Or(cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Standing, b.Standing)) < 0
}
