package plan

import (
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// poolValues returns the values that the unit should have: the holder's, and those of the objects
// that pool with it. It tells the contenders whose values are not among them.
func (d *Draft) poolValues(u *unitPlan) []string {
	holder := u.holder
	if len(u.contenders) == 1 {
		return holder.values
	}
	pooled, outsiders := d.gatherValues(u)
	if len(pooled) == 0 || u.holderKeepsAll() {
		d.reportLosers(u, holder.values)
		return holder.values
	}
	d.reportLosers(u, pooled)
	if holder.asks() && !subset(holder.values, pooled) {
		d.report(holder.Resource, problemf(ReasonNameTaken, "its host name %s gives way to the addresses of the objects "+
			"that pool with it; give them all the same targets", strings.Join(holder.values, ",")))
	}
	// What outsiders have published stays until the holder's values change, so that a takeover
	// from a controller that pooled them all moves no traffic.
	if subset(holder.values, u.published) {
		return union(pooled, outsiders)
	}
	return pooled
}

// gatherValues returns the values of the holder's pool, and the published values of all others. It
// leaves out the values that cannot share a set.
func (d *Draft) gatherValues(u *unitPlan) (pooled, outsiders []string) {
	for i := range u.contenders {
		c := &u.contenders[i]
		if len(c.values) == 0 || u.standsAlone(c.values[0]) {
			continue
		}
		if d.poolsWithHolder(u, c) {
			pooled = appendUnlessRepeated(pooled, c.values)
		} else {
			outsiders = appendUnlessRepeated(outsiders, intersection(c.values, u.published))
		}
	}
	return sortDistinct(pooled), sortDistinct(outsiders)
}

// appendUnlessRepeated keeps all short in the usual case, in which all contenders have the same values.
func appendUnlessRepeated(all, values []string) []string {
	if len(all) >= len(values) && slices.Equal(all[len(all)-len(values):], values) {
		return all
	}
	return append(all, values...)
}

func (d *Draft) poolsWithHolder(u *unitPlan, c *contender) bool {
	holder := u.holder
	if c.isReverse() || holder.isReverse() {
		// One that keeps a PTR set which it cannot spell out at present does not shut the others out.
		return c.isReverse() && (holder.isReverse() || !holder.asks()) || c == holder
	}
	if c.Kind() != holder.Kind() {
		return false
	}
	// Certificate solvers and login proxies add Ingresses for a host, without its target annotation.
	if u.Family == endpoint.FamilyAddresses && holder.ExplicitTargets && !c.ExplicitTargets {
		return false
	}
	return d.planner.MergeAcrossNamespaces || c.Class == holder.Class && c.Namespace() == holder.Namespace()
}

// standsAlone reports whether value is the target of a CNAME or DNAME, whose set has only one.
func (u *unitPlan) standsAlone(value string) bool {
	return u.Family == endpoint.RecordTypeDNAME || u.Family == endpoint.FamilyAddresses && isHostname(value)
}

// holderKeepsAll reports whether the holder asks for nothing, and keeps the unit's records in a way
// that leaves no room for others' values.
func (u *unitPlan) holderKeepsAll() bool {
	return u.holder.refused || !u.holder.asks() && slices.ContainsFunc(u.published, u.standsAlone)
}

// reportLosers tells those who ask for more than values that the holder has the name.
func (d *Draft) reportLosers(u *unitPlan, values []string) {
	var problem Problem
	for i := range u.contenders {
		c := &u.contenders[i]
		if !c.asks() || c.Resource == u.holder.Resource || subset(c.values, values) {
			continue
		}
		if problem.Message == "" {
			what := "the name, with other targets"
			if u.Family != endpoint.FamilyAddresses {
				what = "the name's " + string(u.Family) + " records, with other targets"
			}
			problem = problemf(ReasonNameTaken, "%s holds %s; "+
				"remove the name from one of the two, or give both the same targets", u.holder.Resource, what)
		}
		c.role = roleLost
		d.report(c.Resource, problem)
	}
}

// wantedSets puts values into record sets, with the holder's TTL and properties.
func (d *Draft) wantedSets(u *unitPlan, values []string) []endpoint.Record {
	claimed := u.holder.claimedSets(d.request.Name)
	sets := splitByType(u, values, claimed)
	for i := range sets {
		set := &sets[i]
		set.Name = d.request.Name
		set.SetIdentifier = u.SetIdentifier
		set.TTL = u.holder.TTL
		set.Properties = u.holder.Extras().Properties
		if j := slices.IndexFunc(claimed, func(c endpoint.ClaimedRecord) bool { return c.Type == set.Type }); j >= 0 {
			set.TTL = claimed[j].TTL
			set.Properties = claimed[j].Properties
		}
		if u.holder.isReverse() {
			set.TTL = u.lowestReverseTTL()
		}
		if !u.holder.asks() {
			// A holder that only keeps its records also keeps their settings.
			set.TTL = 0
			set.Properties = u.present[0].Properties
			if present := ofType(u.present, set.Type); present != nil {
				set.Properties = present.Properties
			}
		}
		set.Properties = slices.Clone(set.Properties)
	}
	return sets
}

// isReverse reports whether c claims a PTR set only because it has the address.
func (c *contender) isReverse() bool {
	return c.Family == endpoint.RecordTypePTR && len(c.Records) == 1 && c.Records[0].IsReverse()
}

// lowestReverseTTL returns the lowest TTL of the names that share an address. None is lower than any.
func (u *unitPlan) lowestReverseTTL() endpoint.TTL {
	lowest := u.holder.TTL
	for i := range u.contenders {
		if c := &u.contenders[i]; c.asks() && c.isReverse() {
			lowest = min(lowest, c.TTL)
		}
	}
	return lowest
}

// splitByType returns one set for each record type among values. A host name makes a CNAME, unless
// the holder claims it in A or AAAA sets, which is how a DNSEndpoint asks for an alias.
func splitByType(u *unitPlan, values []string, claimed []endpoint.ClaimedRecord) []endpoint.Record {
	if u.Family != endpoint.FamilyAddresses {
		return []endpoint.Record{{Type: string(u.Family), Values: slices.Clone(values)}}
	}
	var sets []endpoint.Record
	for _, set := range claimed {
		if isHostname(values[0]) && contains(set.Values, values[0]) {
			sets = append(sets, endpoint.Record{Type: set.Type, Values: []string{values[0]}})
		}
	}
	if sets != nil {
		return sets
	}
	return endpoint.Targets(values).Records("")
}
