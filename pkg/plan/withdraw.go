package plan

import (
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// withdraw finds the edits that delete a slot which nobody keeps, if they are allowed.
func (d *Draft) withdraw(s *slot) {
	if d.request.Adopt {
		return
	}
	var deletions []endpoint.Edit
	for _, record := range s.present {
		if d.mayEdit(s, record) && (!s.frozen || s.holder != nil) {
			deletions = append(deletions, endpoint.Edit{Old: record})
		}
	}
	if deletions == nil {
		return
	}
	if successor := d.successorOf(s); successor != nil && d.planner.Policy != PolicyCreateOnly && successor.creates() {
		s.edits, s.successor, s.holder, s.frozen = deletions, successor, nil, false
		return
	} else if successor != nil && d.published(successor) == nil {
		s.frozen = true // the object still wants the name, and this is all that it has
	}
	if s.frozen || s.holder != nil {
		return
	}
	if d.mayDelete(s) {
		s.edits = deletions
	}
}

func (d *Draft) mayDelete(s *slot) bool {
	registry := d.planner.Registry
	switch {
	case d.planner.Policy != PolicySync:
		d.tellNobody(s, problemf(ReasonPolicy, "nothing wants the name, and --policy=%s never deletes", d.planner.Policy))
	case d.witnessed(s):
		return true
	case registry == nil && (d.away || d.delegation(d.request.Name) != nil):
		// Glue for a delegation.
	case registry != nil && s.resource() == "":
		d.tellNobody(s, problemf(ReasonOtherKind, "its ownership record does not say what kind of object it was made for"))
	case registry != nil && registry.Shared():
		d.tellNobody(s, problemf(ReasonSharedOwner, "nothing here wants the name, but without --txt-owner-id it may be another cluster's; "+
			"if no other cluster writes to the zone, set --txt-owner-id=%s to have such names deleted", registry.Owner()))
	case slices.Contains(d.request.Release, s.unit()):
		return true
	default:
		d.result.Unwitnessed = append(d.result.Unwitnessed, Deletion{Unit: s.unit(), Resource: s.resource()})
		d.result.Change.Resource = s.resource()
	}
	return false
}

// witnessed reports whether the slot's holder was seen to give it up. Under a shared owner an
// object's name proves nothing, since other clusters have objects of the same name: its targets do.
func (d *Draft) witnessed(s *slot) bool {
	published, shared := d.published(s), d.planner.Registry != nil && d.planner.Registry.Shared()
	return slices.ContainsFunc(s.claimants, func(c Claimant) bool {
		if shared {
			return c.Standing == Left && !c.Inferred && overlap(c.Targets, published)
		}
		return c.Standing == Left && (c.Resource == s.resource() || overlap(c.Targets, published))
	})
}

// successorOf returns the slot to which the slot's object has moved by changing its set identifier.
// The two are swapped in one change, since providers refuse some mixes of identifiers.
func (d *Draft) successorOf(s *slot) *slot {
	if len(d.slots) == 1 {
		return nil
	}
	resource := ""
	if registry := d.planner.Registry; registry != nil && !registry.Shared() {
		resource = s.resource()
	}
	for _, c := range s.claimants {
		if c.Standing == Leaving || c.Standing == Left {
			resource = c.Resource
		}
	}
	if slices.ContainsFunc(s.claimants, func(c Claimant) bool { return c.Keeps() && (c.Standing != Leaving || c.Resource != resource) }) {
		return nil
	}
	for _, other := range d.slots {
		if other != s && slices.ContainsFunc(other.claimants, func(c Claimant) bool { return c.Standing <= Paused && c.Resource == resource }) {
			return other
		}
	}
	return nil
}
