package plan

import (
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// Draft is a plan that still has to be compared with the zone.
type Draft struct {
	// Learned are claimants of which the zone has told more: the targets that a paused one had, or
	// that one is proven or is the holder. The caller keeps each, in order, in place of the one that
	// it had, if any.
	Learned []Claimant

	zoneView
	request Request
	result  Result
	// records are all the sets at the name.
	records []endpoint.Record
	// units are in order of family and set identifier, so addresses come first.
	units []*unitPlan
	// firstUnit is the memory of the first unit to be started. Most names have no other.
	firstUnit unitPlan
	// servedElsewhere is set if another zone serves the name. This one may then only delete it.
	servedElsewhere bool
	// crowded is set if other hosts have ownership records at this name's ownership names.
	crowded bool
	// txtEdits collects every edit of a TXT set, since users' values and ownership records may share one.
	txtEdits []endpoint.Edit
}

// Draft reads the state of a name and settles who gets each of its units, with which values.
func (p *Planner) Draft(zone ZoneState, request Request) *Draft {
	d := new(Draft)
	p.DraftInto(d, zone, request)
	return d
}

// DraftInto is [Planner.Draft] for a caller that uses the memory of one draft for many in turn.
func (p *Planner) DraftInto(d *Draft, zone ZoneState, request Request) {
	*d = Draft{zoneView: p.view(zone), request: request}
	d.result.Change.Name = request.Name
	if !zone.Admits(request.Name) {
		return
	}
	place, _ := zone.Locate(request.Name)
	d.servedElsewhere = place != PlaceHere
	d.records = zone.Records(request.Name)

	d.addRecords()
	d.addOwnershipRecords()
	d.addClaimants()
	for _, u := range d.units {
		d.checkOwner(u)
		u.published = d.publishedValues(u)
		d.chooseHolder(u)
	}
}

// Wanted returns the record sets that the name should have, for the provider to normalise.
func (d *Draft) Wanted() []endpoint.Record {
	if len(d.units) == 1 {
		return d.units[0].wanted
	}
	var wanted []endpoint.Record
	for _, u := range d.units {
		wanted = append(wanted, u.wanted...)
	}
	return wanted
}

// Finish returns the plan, given what [Draft.Wanted] returned as the provider would store it. The
// zone must not have changed since the draft was made.
func (d *Draft) Finish(wanted []endpoint.Record) Result {
	for _, u := range d.units {
		if slices.Contains(d.request.Skip, u.Unit) {
			u.state = stateUntouchable
		}
		d.compare(u, wanted)
	}
	for _, u := range d.units {
		d.withdraw(u)
	}
	d.blockUnservable()
	for _, u := range d.units {
		d.editOwnership(u)
	}
	d.assembleChange()
	return d.result
}

// Holder returns the object that gets the name or, if it has several units, the first of them.
func (d *Draft) Holder() string {
	for _, u := range d.units {
		if u.holder != nil {
			return u.holder.Resource
		}
	}
	return ""
}

// HolderOf returns the object that gets one unit of the name, or "" if none does.
func (d *Draft) HolderOf(unit Unit) string {
	i, found := d.searchUnit(unit)
	if !found || d.units[i].holder == nil {
		return ""
	}
	return d.units[i].holder.Resource
}

// Units returns the units that have a record, an ownership record or a claimant, in order of family
// and set identifier.
func (d *Draft) Units() []Unit {
	units := make([]Unit, len(d.units))
	for i, u := range d.units {
		units[i] = u.Unit
	}
	return units
}
