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
	// Types are those of A, AAAA and CNAME that may be written.
	Types []string
	// Kinds are the kinds of object that are watched. Records made for other kinds are left alone.
	Kinds []string
	// MigrateFrom is an owner whose names become ours if they are wanted.
	MigrateFrom string
	// MergeAcrossNamespaces pools the addresses of all who claim a name.
	MergeAcrossNamespaces bool
}

// Traits are what planning needs to know of a zone. Package provider explains them.
type Traits struct {
	Apex           string
	DefaultTTL     endpoint.TTL
	SetIdentifiers bool
	LooseCNAME     bool
	KeptProperties []string
}

// World is what can be seen from one zone. The planner changes nothing that it is given.
type World interface {
	Traits() *Traits
	// Records returns the sets that this zone holds at name.
	Records(name string) []endpoint.Record
	// HasFallbacks is false only if the zone has no fallback name in the [registry.FallbackGroup].
	HasFallbacks(group string) bool
	// Locate says which zone serves name and, for PlaceElsewhere, what that zone holds there.
	Locate(name string) (Place, []endpoint.Record)
	// Admits reports whether name is within the domain filter.
	Admits(name string) bool
	// Claimants returns all who have a stake in name. The slice is not kept.
	Claimants(name string) []Claimant
	// Broken returns the claim of resource if it has a Problem.
	Broken(resource string) *endpoint.Claim
}

// Place is where a name is served, seen from one zone.
type Place int

// The places.
const (
	PlaceHere      Place = iota // this zone
	PlaceElsewhere              // another zone, which has been read
	PlaceUnknown                // no zone, or one that has not been read
)

// Standing is how far a claimant wants a name.
type Standing uint8

// The standings.
const (
	// Active wants the name at its targets.
	Active Standing = iota
	// Paused keeps what is published and asks for nothing. Its claim is the last good one, if any.
	Paused
	// Leaving was seen to give the name up, and keeps it like Paused for a little longer.
	Leaving
	// Left was seen to give the name up, which is the warrant for deleting it.
	Left
	// Lapsed has been without an address for too long to keep the name.
	Lapsed
)

// String returns the standing as one word in lower case.
func (s Standing) String() string {
	return [...]string{"active", "paused", "leaving", "left", "lapsed"}[s]
}

// Claimant is an object's stake in one name.
type Claimant struct {
	*endpoint.Claim
	Standing Standing
	// Addressless is set while the object has no targets, though it is understood.
	Addressless bool
	// Unknown is set if the object may have had targets that were never seen, before a restart.
	Unknown bool
	// Inferred is set if Targets are not the object's word, but what the zone suggests it had.
	Inferred bool
	// Proven is set once the object's targets have been seen published at the name, where its mark
	// alone leaves a doubt. It lasts when the targets change.
	Proven bool
}

// Keeps reports whether c stands in the way of the name's deletion.
func (c Claimant) Keeps() bool { return c.Standing <= Leaving }

// Request names what to plan.
type Request struct {
	Name string
	// Release allows a deletion that nobody witnessed.
	Release bool
	// Fallback avoids the usual ownership names, which the provider may have refused.
	Fallback bool
	// Skip are set identifiers to leave as they are.
	Skip []string
	// Adopt asks only for ownership of the records that are there, provided the name is wanted. If
	// they have another owner, that must be AdoptFrom.
	Adopt     bool
	AdoptFrom string
}

// Result is the plan for one name.
type Result struct {
	// Change has no edits if nothing is to be written.
	Change endpoint.Change
	// Parts are the set identifiers whose records Change edits, each of which could go by itself.
	Parts []string
	// Problems give the reason for whatever is wanted and will not be so, or is kept unwanted.
	Problems []Problem
	// Unwitnessed is set if a deletion waits for [Request.Release], on behalf of Change.Resource.
	Unwitnessed bool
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
	world   World
	traits  *Traits
}

// Draft reads the state of a name and settles who gets it, at which targets.
func (p *Planner) Draft(world World, request Request) *Draft {
	d := &Draft{view: view{p, world, world.Traits()}, request: request}
	d.result.Change.Name = request.Name
	place, _ := world.Locate(request.Name)
	d.away = place != PlaceHere
	if !world.Admits(request.Name) {
		return d
	}
	d.records = world.Records(request.Name)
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
		if slices.Contains(d.request.Skip, s.id) {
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
