package plan

import (
	"fmt"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// checkOwner makes a unit untouchable if one of its ownership records is not ours.
func (d *Draft) checkOwner(u *unitPlan) {
	// ExternalDNS never updates or removes the older forms, so they count only if no newer one does.
	overruled := slices.ContainsFunc(u.ownership, func(o OwnershipRecord) bool {
		return d.isOurs(u, &o) && !hasOlderForm(u, &o)
	})
	for i := range u.ownership {
		o := &u.ownership[i]
		if !d.isOurs(u, o) && (!overruled || !hasOlderForm(u, o)) {
			u.state = stateUntouchable
			d.reportToAll(u, d.whyNotOurs(o))
			return
		}
	}
	u.ownership = slices.DeleteFunc(u.ownership, func(o OwnershipRecord) bool { return !d.isOurs(u, &o) })
}

// hasOlderForm reports whether o is untyped, lies in the parent zone, or calls an alias a CNAME.
func hasOlderForm(u *unitPlan, o *OwnershipRecord) bool {
	if o.Type == registry.Untyped || o.InParentZone {
		return true
	}
	address := ofType(u.present, endpoint.RecordTypeA)
	return o.Type == endpoint.RecordTypeCNAME && address != nil && address.IsAlias()
}

// isOurs reports whether o gives us the unit, either as it stands or by a takeover.
func (d *Draft) isOurs(u *unitPlan, o *OwnershipRecord) bool {
	takesOverFrom := func(owner string) bool {
		return owner != "" && o.Owner == owner && !d.servedElsewhere && u.anyContender((*contender).asks)
	}
	if d.request.Adopt && takesOverFrom(d.request.AdoptFrom) {
		return true
	}
	if o.Resource != "" && !d.planner.watches(o.Resource) {
		return false
	}
	return o.Owner == d.planner.Registry.Owner() || takesOverFrom(d.planner.MigrateFrom)
}

func (d *Draft) whyNotOurs(o *OwnershipRecord) Problem {
	if o.Owner != d.planner.Registry.Owner() {
		problem := problemf(ReasonOtherOwner, "the name belongs to another owner ID, by the TXT record at %s; "+
			"release it there, or take it over with hostmaster adopt --from-owner", o.Name)
		problem.Owner = o.Owner
		problem.Detail = fmt.Sprintf("the owner is %q", o.Owner)
		return problem
	}
	if slices.Contains(d.planner.UnreadKinds, endpoint.KindOf(o.Resource)) {
		return problemf(ReasonOtherKind, "the record was made for %q, and that kind cannot be read at present; "+
			"it stays as it is until the kind's CRD and RBAC permissions are in place", o.Resource)
	}
	return problemf(ReasonOtherKind, "the record was made for %q, a kind that is not watched here; "+
		"add that kind with --source, or take the name over with hostmaster adopt --from-owner", o.Resource)
}

// mayEdit reports whether set, which is one of the unit's, is ours to change.
func (d *Draft) mayEdit(u *unitPlan, set *endpoint.Record) bool {
	if !d.manages(set.Type) {
		return false
	}
	if d.planner.Registry == nil || d.request.Adopt {
		return true
	}
	return slices.ContainsFunc(u.ownership, func(o OwnershipRecord) bool { return o.owns(set) })
}

// publishedValues returns the sorted values of the unit's own sets. The result must not be changed.
func (d *Draft) publishedValues(u *unitPlan) []string {
	var values []string
	for _, set := range u.present {
		if d.mayEdit(u, set) {
			values = union(values, set.Values)
		}
	}
	return values
}

// mayBeAnotherClusters reports whether nothing shows the unit's records to be this cluster's, though
// they have our owner ID: the ID is shared, the object that they were made for is unknown here,
// and no claimant has had one of their values.
func (d *Draft) mayBeAnotherClusters(u *unitPlan) bool {
	named := u.named()
	if !d.planner.sharesOwnerID() || d.request.Adopt || named == "" || len(u.published) == 0 {
		return false
	}
	if u.ownership[0].Owner != d.planner.Registry.Owner() || d.zone.Claim(named) != nil {
		return false
	}
	return !u.anyContender(func(c *contender) bool {
		return c.Resource == named || c.Held || c.Proven || !c.Inferred && overlap(c.Targets, u.published)
	})
}
