// Package plan decides what is to become of one name: claims and the name's present state go in,
// and a change and the reasons for what is left undone come out. It does no I/O and has no clock.
//
// Planning takes two calls, so that the provider can adjust the wanted records in between: [Planner.Draft] settles
// what is wanted, and [Draft.Finish] compares that with what is there.
//
// A name is planned in units, each of which has its own owner and holder: see [Unit].
package plan

import (
	"slices"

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
	// in Kinds, and nothing is written for their claimants. It may be changed between plans.
	UnreadKinds []string
	// DomainOwners says which namespaces may claim which names.
	DomainOwners DomainOwners
	// MigrateFrom is an owner whose names become ours if they are wanted.
	MigrateFrom string
	// MergeAcrossNamespaces pools the values of all objects of the holder's kind that claim a name.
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
	// Stray is set if the unit has only an ownership record, and no record of ours behind it.
	Stray bool
}

// Request says what to plan.
type Request struct {
	// Name is canonical.
	Name string
	// Release are the units whose deletion is allowed although nobody witnessed it.
	Release []Unit
	// Fallback avoids the usual ownership names, which the provider may have refused.
	Fallback bool
	// OnlyAddresses says that a host name cannot be published at this name. See [Result.TryAddresses].
	OnlyAddresses bool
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
	// TryAddresses asks for another plan, with [Request.OnlyAddresses]. The name would go to an object
	// whose host name makes a CNAME that may not be written, while another object has addresses for it.
	TryAddresses bool
}

// watches reports whether the kind of resource is one whose records may be changed.
func (p *Planner) watches(resource string) bool {
	return slices.Contains(p.Kinds, endpoint.KindOf(resource))
}

// sharesOwnerID reports whether other clusters may write ownership records with our owner ID.
func (p *Planner) sharesOwnerID() bool { return p.Registry != nil && p.Registry.Shared() }

// IsAddress reports whether recordType is one of those that targets become: A, AAAA or CNAME.
func IsAddress(recordType string) bool {
	return endpoint.FamilyOf(recordType) == endpoint.FamilyAddresses
}
