package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// compare finds the edits that give a held unit its wanted sets. normalized has the wanted sets of
// all units, as the provider would store them.
func (d *Draft) compare(u *unitPlan, normalized []endpoint.Record) {
	if u.state != stateOpen || u.wanted == nil {
		return
	}
	wanted, problem := d.writableSets(u, normalized)
	if problem == nil {
		problem = d.delegationProblem(u)
	}
	if problem != nil {
		d.block(u, *problem)
		return
	}
	if d.request.Adopt {
		return
	}
	if set := d.handMadeSet(u); set != nil && len(u.published) == 0 {
		d.block(u, notOwned(set))
		u.holder = nil
		return
	}
	if complete := d.putWanted(u, wanted); complete {
		d.deleteUnwanted(u, wanted)
	}
	d.spareBrokenSets(u)
	d.spareUnclearSets(u, wanted)
	d.applyPolicy(u)
}

// writableSets returns those of normalized that are the unit's and may be written, or why none is.
func (d *Draft) writableSets(u *unitPlan, normalized []endpoint.Record) ([]*endpoint.Record, *Problem) {
	var sets []*endpoint.Record
	unmanagedType := ""
	for i := range normalized {
		set := &normalized[i]
		switch {
		case unitOf(set.Type, set.SetIdentifier) != u.Unit:
		case !d.manages(set.Type):
			unmanagedType = set.Type
		case len(u.holder.Records) > 0 && isBareAlias(set):
			return nil, new(problemf(ReasonUnsupportedType, "this provider has no alias records, and an %s record "+
				"cannot hold a host name; use a CNAME", set.Type))
		default:
			sets = append(sets, set)
		}
	}
	switch {
	case len(sets) > 0:
		return sets, nil
	case unmanagedType != "":
		d.result.TryAddresses = d.result.TryAddresses || u.couldGoToAddresses()
		return nil, new(d.typeProblem(unmanagedType))
	}
	return nil, new(problemf(ReasonDeclined, "the provider leaves the name out of this zone; "+
		"check that it supports this name and record type, and see its log"))
}

// isBareAlias reports whether set was claimed as an alias, and the provider has dropped that property.
func isBareAlias(set *endpoint.Record) bool {
	holdsAddresses := set.Type == endpoint.RecordTypeA || set.Type == endpoint.RecordTypeAAAA
	return holdsAddresses && len(set.Properties) == 0 && slices.ContainsFunc(set.Values, isHostname)
}

func (d *Draft) delegationProblem(u *unitPlan) *Problem {
	var set *endpoint.Record
	if u.Family == endpoint.RecordTypeNS {
		set = d.delegationAbove(d.request.Name)
	} else {
		set = d.delegation(d.request.Name)
	}
	if set == nil {
		return nil
	}
	return new(problemf(ReasonDelegated, "the %s record at %s hands the name to other servers; "+
		"manage that zone too, or use another name", set.Type, set.Name))
}

// handMadeSet returns a set of the unit that has a managed type and is not ours, or nil.
func (d *Draft) handMadeSet(u *unitPlan) *endpoint.Record {
	for _, set := range u.present {
		if d.manages(set.Type) && !d.mayEdit(u, set) {
			return set
		}
	}
	return nil
}

func notOwned(set *endpoint.Record) Problem {
	const valuesShown = 3
	problem := problemf(ReasonNotOwned, "the name has a record of type %s without an ownership record of ours; "+
		"delete it, or take it over with hostmaster adopt", set.Type)
	problem.Detail = fmt.Sprintf("it holds %q", strings.Join(set.Values[:min(valuesShown, len(set.Values))], ","))
	return problem
}

// putWanted adds the edits that create or update the wanted sets, and reports whether all can be had.
func (d *Draft) putWanted(u *unitPlan, wanted []*endpoint.Record) (complete bool) {
	complete = true
	for _, set := range wanted {
		if set.Type == endpoint.RecordTypeTXT {
			set.Values = requoteTXT(set.Values)
		}
		old := ofType(u.present, set.Type)
		if old != nil && !d.mayEdit(u, old) {
			complete = false
			d.reportToAll(u, notOwned(old))
			continue
		}
		if old != nil {
			d.keepUnaskedSettings(set, old)
			if set.Equal(old) {
				continue
			}
		}
		set.TTL = cmp.Or(set.TTL, d.traits.DefaultTTL)
		u.edits = append(u.edits, endpoint.Edit{Old: old, New: set})
	}
	return complete
}

// keepUnaskedSettings gives set what old has and nobody asked about, so that it is no reason to write.
func (d *Draft) keepUnaskedSettings(set, old *endpoint.Record) {
	set.TTL = cmp.Or(set.TTL, old.TTL)
	for _, name := range d.traits.KeptProperties {
		_, asked := set.Properties.Get(name)
		if value, stored := old.Properties.Get(name); stored && !asked {
			set.Properties = set.Properties.With(name, value)
		}
	}
}

// deleteUnwanted adds the edits that delete our sets of the types that are no longer wanted.
func (d *Draft) deleteUnwanted(u *unitPlan, wanted []*endpoint.Record) {
	for _, set := range u.present {
		if d.mayEdit(u, set) && ofType(wanted, set.Type) == nil {
			u.edits = append(u.edits, endpoint.Edit{Old: set})
		}
	}
}

// spareBrokenSets takes back the edits of a set for which the holder's pool has an entry that cannot
// be understood. The other sets of the unit go ahead.
func (d *Draft) spareBrokenSets(u *unitPlan) {
	for i := range u.contenders {
		c := &u.contenders[i]
		if !c.asks() || c.Problem == "" || !d.poolsWithHolder(u, c) {
			continue
		}
		for _, set := range c.claimedSets(d.request.Name) {
			if set.Problem != "" {
				u.edits = slices.DeleteFunc(u.edits, func(e endpoint.Edit) bool { return e.Old != nil && e.Old.Type == set.Type })
			}
		}
	}
}

// spareUnclearSets takes back the deletion of an A or AAAA set that an unclear entry of the holder
// may mean, unless a CNAME needs its place.
func (d *Draft) spareUnclearSets(u *unitPlan, wanted []*endpoint.Record) {
	if len(u.holder.Extras().Unclear) == 0 || !u.holder.MayMean(d.request.Name) || ofType(wanted, endpoint.RecordTypeCNAME) != nil {
		return
	}
	u.edits = slices.DeleteFunc(u.edits, func(e endpoint.Edit) bool { return isDeletion(e) && e.Old.Type != endpoint.RecordTypeCNAME })
}

// applyPolicy takes back the edits that the policy forbids. A change of type counts as an update.
func (d *Draft) applyPolicy(u *unitPlan) {
	policy := d.planner.Policy
	planned := len(u.edits)
	switch {
	case policy == PolicyCreateOnly && slices.ContainsFunc(u.edits, isDeletion):
		u.edits = nil
	case policy == PolicyCreateOnly:
		u.edits = slices.DeleteFunc(u.edits, func(e endpoint.Edit) bool { return !isCreation(e) })
	case policy == PolicyUpsertOnly && !u.creates():
		u.edits = slices.DeleteFunc(u.edits, isDeletion)
	}
	if len(u.edits) < planned {
		d.reportToAll(u, problemf(ReasonPolicy, "the name has other records than it asks for, and --policy=%s leaves them; "+
			"change the policy, or the records by hand", policy))
	}
}
