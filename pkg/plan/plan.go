// Package plan decides what is to become of one name: claims and the name's present state go in,
// and a change and the reasons for what is left undone come out. It does no I/O and has no clock.
//
// Planning takes two calls, so that a provider can have its say in between: [Planner.Draft] settles
// what is wanted, and [Draft.Finish] compares that with what is there.
package plan

import (
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// Policy says which writes are allowed.
type Policy string

// The policies. Under all but PolicySync no name is ever deleted.
const (
	PolicySync       Policy = "sync"
	PolicyUpsertOnly Policy = "upsert-only"
	PolicyCreateOnly Policy = "create-only"
)

// Planner holds the settings that are the same for every name.
type Planner struct {
	// Registry is nil if there are no ownership records, and then every record counts as ours.
	Registry *registry.Registry
	Policy   Policy
	// Types are the record types that may be written.
	Types []string
	// Kinds are the kinds of object that are watched and have been read. Records made for other
	// kinds are left alone. It may be changed between plans.
	Kinds []string
	// UnreadKinds are the kinds that should be watched and cannot be read at present. They are not
	// in Kinds, and only change how the reason is worded. It may be changed between plans.
	UnreadKinds []string
	// DomainOwners says which namespaces may claim which names.
	DomainOwners DomainOwners
	// MigrateFrom is an owner whose names become ours if they are wanted.
	MigrateFrom string
	// MergeAcrossNamespaces pools the addresses of all who claim a name.
	MergeAcrossNamespaces bool
}

// Unit is the part of a name that has one owner and one holder: the records of one family under
// one set identifier. The zero Unit is a name's plain addresses.
type Unit struct {
	SetIdentifier string
	Family        endpoint.Family
}

// Deletion is the deletion of a unit that nobody was seen to give up.
type Deletion struct {
	Unit
	// Resource is the object that the unit's ownership record names. Without a registry it is empty.
	Resource string
	// Stray is set if the unit has only an ownership record, and no record behind it.
	Stray bool
}

// Request names what to plan.
type Request struct {
	Name string
	// Release are the units whose deletion is allowed although nobody witnessed it.
	Release []Unit
	// Fallback avoids the usual ownership names, which the provider may have refused.
	Fallback bool
	// Skip are the units to leave as they are.
	Skip []Unit
	// Adopt asks only for ownership of the records that are there, provided the name is wanted. If
	// they have another owner, that must be AdoptFrom.
	Adopt     bool
	AdoptFrom string
}

// Result is the plan for one name.
type Result struct {
	// Change has no edits if nothing is to be written.
	Change endpoint.Change
	// Parts are the units whose records Change edits, each of which could be written by itself.
	// There are none if the name has only one unit.
	Parts []Unit
	// Problems give the reason for whatever is wanted and will not be so, or is kept unwanted.
	Problems []Problem
	// Unwitnessed are the deletions that wait for [Request.Release], at most one for each unit.
	Unwitnessed []Deletion
}

// Draft is a plan that still has to be compared with the zone.
type Draft struct {
	// Learned are claimants of which the zone has told more: the targets that a paused one had, or
	// that one is proven. The caller keeps each in place of the one that it had, if any.
	Learned []Claimant

	view
	request Request
	result  Result
	// records are those at the name, under every set identifier.
	records []endpoint.Record
	slots   []*slot
	// away is set if another zone serves the name, so that this one may only let go of it.
	away bool
	// crowded is set if other hosts have marks at this one's ownership names.
	crowded bool
	// ledger collects the edits of ownership records.
	ledger ledger
}

// view is a planner at work on one zone.
type view struct {
	planner *Planner
	zone    ZoneState
	traits  *Traits
}

// Draft reads the state of a name and settles who gets it, at which targets.
func (p *Planner) Draft(zone ZoneState, request Request) *Draft {
	d := &Draft{view: view{p, zone, zone.Traits()}, request: request}
	d.result.Change.Name = request.Name
	place, _ := zone.Locate(request.Name)
	d.away = place != PlaceHere
	if !zone.Admits(request.Name) {
		return d
	}
	d.records = zone.Records(request.Name)
	d.fillSlots()
	for _, s := range d.slots {
		d.choose(s)
	}
	return d
}

// Wanted returns the record sets that the name should have, for the provider to normalise.
func (d *Draft) Wanted() []endpoint.Record {
	if len(d.slots) == 1 {
		return d.slots[0].wanted
	}
	var wanted []endpoint.Record
	for _, s := range d.slots {
		wanted = append(wanted, s.wanted...)
	}
	return wanted
}

// Finish returns the plan, given what [Draft.Wanted] returned as the provider would store it. The
// zone must not have changed since the draft was made.
func (d *Draft) Finish(wanted []endpoint.Record) Result {
	for _, s := range d.slots {
		if slices.Contains(d.request.Skip, s.unit()) {
			s.frozen = true
		}
		d.compare(s, wanted)
	}
	for _, s := range d.slots {
		d.withdraw(s)
	}
	d.dropUnservable()
	for _, s := range d.slots {
		d.settleOwnership(s)
	}
	d.assemble()
	return d.result
}

func (p *Planner) manages(recordType string) bool { return slices.Contains(p.Types, recordType) }

func (p *Planner) watches(resource string) bool {
	kind, _, _ := strings.Cut(resource, "/")
	return slices.Contains(p.Kinds, kind)
}

// IsAddress reports whether recordType is one of those that targets become: A, AAAA or CNAME.
func IsAddress(recordType string) bool {
	return recordType == endpoint.RecordTypeA || recordType == endpoint.RecordTypeAAAA || recordType == endpoint.RecordTypeCNAME
}
