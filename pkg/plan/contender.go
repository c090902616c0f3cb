package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// role is the part that a claimant plays in one plan.
type role uint8

const (
	// roleNone: it has given the unit up, or has nothing published to keep.
	roleNone role = iota
	// roleKeeps: it keeps those of its values that are published, and asks for no others.
	roleKeeps
	// roleAsks: it asks for its values.
	roleAsks
	// roleLost: it asked, and has been told that the holder's values are others.
	roleLost
)

// contender is a claimant for the length of one plan.
type contender struct {
	Claimant
	role role
	// refused is set if the object may not claim the name. It keeps only what it has already.
	refused bool
	// values are those of its targets that it asks for or keeps. They must not be changed.
	values []string
}

func (c *contender) asks() bool { return c.role == roleAsks }

// newContender gives a claimant its role, and tells it if it may not claim the name.
func (d *Draft) newContender(claimant *Claimant, access *nameAccess) contender {
	c := contender{Claimant: *claimant, role: roleKeeps}
	if !c.Keeps() {
		c.role = roleNone
		return c
	}
	problem := cmp.Or(access.refusal(claimant), d.unreadKind(claimant))
	if problem == nil {
		if c.Standing == Active {
			c.role = roleAsks
		}
		return c
	}
	c.refused = true
	if c.Standing != Leaving && !d.servedElsewhere {
		d.report(c.Resource, *problem)
	}
	return c
}

// unreadKind returns a problem if only some objects of the claimant's kind have been read. One that is
// still to come may be the rightful holder.
func (d *Draft) unreadKind(claimant *Claimant) *Problem {
	if !slices.Contains(d.planner.UnreadKinds, claimant.Kind()) {
		return nil
	}
	problem := problemf(ReasonOtherKind, "not all objects of its kind can be read at present; "+
		"nothing is written for it until the kind's CRD and RBAC permissions are in place")
	problem.Expected = true // The kind has a problem of its own, and this one often lasts only a moment.
	return &problem
}

// claimedSets returns the sets of the claim's Records that c stands for. There are none if it
// claims the name through Names and Targets.
func (c *contender) claimedSets(name string) []endpoint.ClaimedRecord {
	first, _ := slices.BinarySearchFunc(c.Records, name, func(set endpoint.ClaimedRecord, name string) int {
		return strings.Compare(set.Name, name)
	})
	var sets []endpoint.ClaimedRecord
	for _, set := range c.Records[first:] {
		if set.Name != name {
			break
		}
		if unitOf(set.Type, set.SetIdentifier) == c.Unit() {
			sets = append(sets, set)
		}
	}
	return sets
}

// dropRefusedWithoutRecords removes the refused contenders that have no records to keep, so that
// they can neither block the unit nor keep it alive.
func (u *unitPlan) dropRefusedWithoutRecords() {
	if !u.anyContender(func(c *contender) bool { return c.refused }) {
		return
	}
	named := u.named()
	// Tenants share the address of one ingress controller, so having the published address proves
	// nothing if the records are known to be a permitted object's.
	anothers := u.anyContender(func(c *contender) bool { return c.Resource == named && !c.refused })
	u.contenders = slices.DeleteFunc(u.contenders, func(c contender) bool {
		hasRecords := len(u.published) > 0 && (c.Resource == named || !anothers && overlap(c.Targets, u.published))
		return c.refused && !hasRecords
	})
}

// reportMissingAddresses tells the objects that want the name and have no address.
func (d *Draft) reportMissingAddresses(u *unitPlan) {
	for i := range u.contenders {
		d.reportMissingAddress(u, &u.contenders[i])
	}
}

func (d *Draft) reportMissingAddress(u *unitPlan, c *contender) {
	if !c.Addressless || c.refused || c.Standing == Leaving || c.Standing == Left {
		return
	}
	// The contender has the object's last good claim, and only the present one knows the cause.
	cause := ""
	if claim := d.zone.Claim(c.Resource); claim != nil {
		cause = claim.Extras().WhyNoAddress
	}
	hasRecords := u.state == stateOpen && len(u.published) > 0 && (c.Resource == u.named() || overlap(c.Targets, u.published))
	problem := Problem{Reason: ReasonNoAddress}
	if c.Standing == Paused && hasRecords {
		problem.Message = "it has lost its address, and the name keeps its records for --empty-target-grace; " +
			cmp.Or(cause, "check the ingress controller or load balancer")
	} else {
		problem.Message = "it has no address; " + cmp.Or(cause, "wait for the ingress controller or load balancer, or set the target annotation")
		// Without a grace period a claimant has lapsed at once, as every Pod has while it starts.
		problem.Expected = c.Standing == Paused || c.NoGrace
	}
	d.report(c.Resource, problem)
}

// settleValues gives each contender its values. One that asks for what cannot be published is told
// so, and from then on only keeps what it has.
func (d *Draft) settleValues(u *unitPlan) {
	for i := range u.contenders {
		c := &u.contenders[i]
		if c.role == roleNone {
			continue
		}
		c.values = d.usableValues(u, c.Targets)
		if c.asks() && !d.acceptable(u, c) {
			c.role = roleKeeps
		}
		if c.role == roleKeeps {
			c.values = intersection(c.values, u.published)
			if len(u.published) == 0 {
				c.role = roleNone
			}
		}
	}
}

// usableValues returns those of targets that the unit could publish. Addresses beat host names, and
// of several host names the first counts. A host name may yet become an alias, so its type is
// checked only after the provider has adjusted it.
func (d *Draft) usableValues(u *unitPlan, targets []string) []string {
	if u.Family != endpoint.FamilyAddresses {
		if !d.manages(string(u.Family)) {
			return nil
		}
		if u.Family == endpoint.RecordTypeDNAME {
			return targets[:min(1, len(targets))]
		}
		return targets
	}
	unusable := func(target string) bool { return isHostname(target) || !d.manages(endpoint.TargetType(target)) }
	if !slices.ContainsFunc(targets, unusable) {
		return targets
	}
	if addresses := slices.DeleteFunc(slices.Clone(targets), unusable); len(addresses) > 0 {
		return addresses
	}
	if i := slices.IndexFunc(targets, isHostname); i >= 0 && !d.request.OnlyAddresses {
		return targets[i : i+1]
	}
	return nil
}

func isHostname(target string) bool { return endpoint.TargetType(target) == endpoint.RecordTypeCNAME }
