package claims

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

// claimants are those of one name. They are kept in order of resource, set identifier and family,
// because thousands of objects may share a host.
type claimants []plan.Claimant

// search returns where a claimant is, or where it belongs.
func (all claimants) search(resource string, unit plan.Unit) (int, bool) {
	return slices.BinarySearchFunc(all, resource, func(c plan.Claimant, resource string) int {
		return cmp.Or(
			strings.Compare(c.Resource, resource),
			strings.Compare(c.Extras().SetIdentifier, unit.SetIdentifier),
			cmp.Compare(c.Family, unit.Family),
		)
	})
}

func (all claimants) get(resource string, unit plan.Unit) (plan.Claimant, bool) {
	i, found := all.search(resource, unit)
	if !found {
		return plan.Claimant{}, false
	}
	return all[i], true
}

// of returns a copy of one object's claimants.
func (all claimants) of(resource string) []plan.Claimant {
	first, _ := all.search(resource, plan.Unit{})
	end := first
	for end < len(all) && all[end].Resource == resource {
		end++
	}
	return slices.Clone(all[first:end])
}

func (all claimants) with(claimant plan.Claimant) claimants {
	i, found := all.search(claimant.Resource, claimant.Unit())
	if !found {
		return slices.Insert(all, i, claimant)
	}
	all[i] = claimant
	return all
}

func (all claimants) without(claimant plan.Claimant) claimants {
	i, found := all.search(claimant.Resource, claimant.Unit())
	if !found {
		return all
	}
	return slices.Delete(all, i, i+1)
}
