package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// bid is a claimant that keeps a slot, with the targets that it would have there.
type bid struct {
	Claimant
	targets []string
}

// choose settles who holds a slot and which records it should have.
func (d *Draft) choose(s *slot) {
	published := d.published(s)
	if !d.away {
		d.tellAddressless(s, published)
	}
	if s.frozen {
		return
	}
	d.recallBroken(s, published)
	if d.away {
		s.frozen = len(published) > 0 && slices.ContainsFunc(s.claimants, Claimant.Keeps)
		return
	}
	d.inferTargets(s, published)
	d.prove(s, published)
	bids := d.bids(s, published)
	if len(bids) == 0 {
		return
	}
	holder := holderOf(bids, s.resource(), published)
	s.holder = &holder.Claimant
	targets := d.pool(s, holder, bids, published)
	if holder.Standing != Active && (len(targets) == 0 || slices.ContainsFunc(published, isHostname)) {
		s.frozen = true
		return
	}
	ttl, properties := holder.TTL, holder.Properties
	if holder.Standing != Active {
		ttl, properties = 0, s.present[0].Properties
	}
	s.wanted = endpoint.Targets(targets).Records(d.request.Name)
	for i := range s.wanted {
		s.wanted[i].SetIdentifier, s.wanted[i].TTL, s.wanted[i].Properties = s.id, ttl, slices.Clone(properties)
	}
}

func (d *Draft) tellAddressless(s *slot, published []string) {
	for _, c := range s.claimants {
		switch {
		case !c.Addressless || c.Standing == Leaving || c.Standing == Left:
		case c.Standing == Paused && len(published) > 0 && !s.frozen && (c.Resource == s.resource() || overlap(c.Targets, published)):
			d.tell(c.Resource, problemf(ReasonNoAddress, "it has lost its address, and the name keeps its records for "+
				"--empty-target-grace; check the ingress controller"))
		default:
			problem := problemf(ReasonNoAddress, "it has no address; wait for the ingress controller, or set the target annotation")
			problem.Expected = c.Standing == Paused
			d.tell(c.Resource, problem)
		}
	}
}

// recallBroken adds the object that the marks name if it is too broken to say what it claims.
func (d *Draft) recallBroken(s *slot, published []string) {
	resource := s.resource()
	if len(published) == 0 || slices.ContainsFunc(s.claimants, func(c Claimant) bool { return c.Resource == resource }) {
		return
	}
	claim := d.zone.Claim(resource)
	if claim == nil || claim.Problem == "" {
		return
	}
	if d.planner.Registry.Shared() && claim.SetIdentifier != s.id && d.traits.SetIdentifiers {
		return // likely the same object in another cluster
	}
	recalled := *claim
	recalled.SetIdentifier = s.id
	s.claimants = append(s.claimants, Claimant{Claim: &recalled, Standing: Paused, Unknown: true})
}

// inferTargets credits published values that nobody accounts for to those whose past is unknown.
func (d *Draft) inferTargets(s *slot, published []string) {
	for i := range s.claimants {
		c := &s.claimants[i]
		marked := c.Resource == s.resource()
		if !c.Keeps() || len(c.Targets) > 0 || !c.Unknown && (!marked || len(published) == 0) {
			continue
		}
		claim := *c.Claim
		claim.Targets = slices.Clone(published)
		for _, other := range s.claimants {
			if other.Standing == Active && !marked && !subset(d.usable(other.Targets), published) {
				claim.Targets = nil // the spare values may just as well be the other's old ones
			}
			if other.Standing == Active {
				claim.Targets = slices.DeleteFunc(claim.Targets, func(t string) bool { return contains(other.Targets, t) })
			}
		}
		if marked && len(claim.Targets) == 0 {
			claim.Targets = slices.Clone(published)
		}
		c.Claim, c.Unknown, c.Inferred = &claim, false, true
		d.Learned = append(d.Learned, *c)
	}
}

// prove notes the claimants whose targets are what settles a doubtful mark.
func (d *Draft) prove(s *slot, published []string) {
	if !slices.ContainsFunc(s.marks, func(m OwnershipRecord) bool { return m.doubt != noDoubt }) {
		return
	}
	for _, c := range s.claimants {
		if !c.Proven && overlap(c.Targets, published) {
			c.Proven = true
			d.Learned = append(d.Learned, c)
		}
	}
}

// bids returns those who keep the slot, oldest first.
func (d *Draft) bids(s *slot, published []string) []bid {
	bids := make([]bid, 0, len(s.claimants))
	for _, c := range s.claimants {
		if !c.Keeps() {
			continue
		}
		targets := d.usable(c.Targets)
		if c.Standing == Active {
			if problem := d.objection(targets); problem != nil {
				d.tell(c.Resource, *problem)
				s.markLost(c.Resource)
				c.Standing = Paused
			}
		}
		if c.Standing != Active {
			if len(published) == 0 {
				continue
			}
			targets = slices.DeleteFunc(slices.Clone(targets), func(t string) bool { return !contains(published, t) })
		}
		bids = append(bids, bid{c, targets})
	}
	slices.SortFunc(bids, func(a, b bid) int {
		return cmp.Or(cmp.Compare(a.Created, b.Created), cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Standing, b.Standing))
	})
	return bids
}

// usable returns the addresses among targets or, if there are none, the first host name. That
// may yet become an alias, so its type is checked when the provider has had its say.
func (d *Draft) usable(targets []string) []string {
	skip := func(t string) bool { return isHostname(t) || !d.planner.manages(endpoint.TargetType(t)) }
	if !slices.ContainsFunc(targets, skip) {
		return targets
	}
	if addresses := slices.DeleteFunc(slices.Clone(targets), skip); len(addresses) > 0 {
		return addresses
	}
	if i := slices.IndexFunc(targets, isHostname); i >= 0 {
		return targets[i : i+1]
	}
	return nil
}

func (d *Draft) objection(targets []string) *Problem {
	switch name := d.request.Name; {
	case registry.Reserved(name):
		return new(problemf(ReasonInvalidName, "names of this form are kept for ownership records; use another"))
	case len(targets) == 0:
		return new(unmanaged())
	case targets[0] == name:
		return new(problemf(ReasonInvalidName, "the name would be a CNAME to itself; give it another target"))
	}
	return nil
}

func unmanaged() Problem {
	return problemf(ReasonUnmanagedType, "its targets need a record type that is not managed; "+
		"see --managed-record-types and --exclude-record-types")
}

// holderOf picks the one that the marks name, else the oldest that is published, else the oldest.
func holderOf(bids []bid, marked string, published []string) bid {
	if len(bids) == 1 {
		return bids[0]
	}
	for _, fits := range [...]func(bid) bool{
		func(b bid) bool { return b.Resource == marked },
		func(b bid) bool { return len(b.targets) > 0 && subset(b.targets, published) },
		func(b bid) bool { return b.Standing == Active },
	} {
		if i := slices.IndexFunc(bids, fits); i >= 0 {
			return bids[i]
		}
	}
	return bids[0]
}

// pool returns the targets that the slot should have, and tells those whose own are not among them.
func (d *Draft) pool(s *slot, holder bid, bids []bid, published []string) []string {
	if len(bids) == 1 {
		return holder.targets
	}
	member := func(b bid) bool {
		return d.planner.MergeAcrossNamespaces || b.Class == holder.Class && b.Namespace() == holder.Namespace()
	}
	var pooled, kept []string
	for _, b := range bids {
		for _, target := range b.targets {
			switch {
			case isHostname(target):
			case member(b):
				pooled = append(pooled, target)
			case contains(published, target):
				kept = append(kept, target)
			}
		}
	}
	if pooled = distinct(pooled); len(pooled) == 0 || holder.Standing != Active && slices.ContainsFunc(published, isHostname) {
		pooled, kept = holder.targets, nil
	}
	for _, b := range bids {
		if b.Standing == Active && b.Resource != holder.Resource && !subset(b.targets, pooled) {
			s.markLost(b.Resource)
			d.tell(b.Resource, problemf(ReasonNameTaken, "%s holds the name, with other targets; "+
				"remove the name from one of the two, or give both the same targets", holder.Resource))
		}
	}
	if holder.Standing == Active && !subset(holder.targets, pooled) {
		d.tell(holder.Resource, problemf(ReasonNameTaken, "its host name %s gives way to the addresses of others in its namespace "+
			"and class; give them all the same targets", strings.Join(holder.targets, ",")))
	}
	// What another namespace has published stays, so that a takeover moves no traffic.
	if subset(holder.targets, published) {
		return distinct(slices.Concat(pooled, kept))
	}
	return pooled
}

func (s *slot) markLost(resource string) {
	if s.lost == nil {
		s.lost = map[string]bool{}
	}
	s.lost[resource] = true
}

func isHostname(target string) bool { return endpoint.TargetType(target) == endpoint.RecordTypeCNAME }

// Holder returns the object that gets the name, or the first of them if it has several identifiers.
func (d *Draft) Holder() string {
	for _, s := range d.slots {
		if s.holder != nil {
			return s.holder.Resource
		}
	}
	return ""
}

// HolderOf returns the object that gets one unit of the name, or "" if none does.
func (d *Draft) HolderOf(unit Unit) string {
	for _, s := range d.slots {
		if s.holder != nil && s.unit() == unit {
			return s.holder.Resource
		}
	}
	return ""
}

// Units returns the units that have a record, an ownership record or a claimant, in order of family
// and set identifier.
func (d *Draft) Units() []Unit {
	units := make([]Unit, len(d.slots))
	for i, s := range d.slots {
		units[i] = s.unit()
	}
	return units
}
