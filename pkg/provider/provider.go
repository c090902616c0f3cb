// Package provider is the contract between the controller and a DNS service.
//
// A provider translates and declares. It lists a zone, applies changes to it and says in
// [ZoneInfo] what the zone can promise. Batching, ordering, splitting, retries and dry run are the
// controller's work. Package providertest checks a provider against this contract.
//
// The controller makes one call at a time on a zone, apart from [Watcher.Watch], and calls
// different zones side by side. Every call ends when its context does. What a call returns belongs
// to the caller, and what it is given it must not keep or change, except as [Zone.Apply] says.
package provider

import (
	"context"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// Provider is one account or server.
type Provider interface {
	// Zones returns all the zones, or an error. The controller calls it at every interval. For an ID
	// that it knows already, it goes on using the value that was returned first.
	Zones(ctx context.Context) ([]Zone, error)
}

// Zone is one DNS zone. It may also be a [Tracker], [Watcher], [Counter], [NameReader], [TypeReader],
// [Normalizer], [Decliner] or [SyncListener].
type Zone interface {
	// Info describes the zone. It does no I/O and always gives the same answer.
	Info() ZoneInfo

	// List calls add once for each record set, in any order. It leaves out only DNSSEC's records.
	// It must return an error unless it has seen the whole zone; the caller then discards the sets.
	// A [Tracker] returns a cursor that is no newer than the listing; others return "".
	List(ctx context.Context, add func(endpoint.Record)) (cursor string, err error)

	// Apply writes changes that together are within [ZoneInfo.Limits]. No two of them touch the
	// same set. On success it updates each edit's New, with its Token, to what a listing would now
	// show. It makes one attempt, and gives a failure its kind as [Classify] describes.
	Apply(ctx context.Context, changes []endpoint.Change) error
}

// ZoneInfo is what a zone declares about itself.
type ZoneInfo struct {
	// ID is unique within the provider, and stable.
	ID string
	// Name is the canonical apex. A zone without one holds every name that Filter admits.
	Name string
	// Filter narrows the names that the zone takes.
	Filter endpoint.DomainFilter
	// View groups zones that answer the same clients. A name goes to the closest zone of each view,
	// or to all that are equally close. Give a private zone a view of its own if it should get a name
	// in addition to the public zone.
	View string

	// Atomic means that one Apply takes effect whole or not at all. Any other zone gets each change
	// in steps, one Apply for each. Ownership records are then created first and deleted last.
	Atomic bool
	// Conditional means that Apply fails with a conflict if an edited set is not as Old says. A
	// zone that is also Atomic does so for each set in Unchanged too and, if it can tell, for a
	// name in Vacant that holds something. Any other zone is read again before each write.
	Conditional bool
	// Limits bound one Apply.
	Limits []Limit

	// RecordTypes are the types that the zone can write, list and delete. None means A, AAAA and
	// CNAME. A wanted record of another type is reported and never sent. Ownership records are sent
	// whether or not TXT is listed, so list it only if the zone can store any text.
	RecordTypes []string
	// DefaultTTL is given to new records that ask for none. With zero, the zone gets a zero TTL and
	// must choose one itself.
	DefaultTTL endpoint.TTL
	// SetIdentifiers means that one name and type can hold several sets. Otherwise identifiers are
	// dropped before planning.
	SetIdentifiers bool
	// MayDropSetIdentifiers means that the zone takes set identifiers and cannot tell whether it
	// stores them, as with a plugin. A name that has only a plain record then stays plain.
	MayDropSetIdentifiers bool
	// LooseCNAME means that a CNAME may share its name, even the apex, with all but addresses.
	// A CNAME with [endpoint.AliasProperty] may do so in any zone.
	LooseCNAME bool
	// KeptProperties name the properties that keep their stored value when none is asked for, as a
	// TTL does.
	KeptProperties []string
	// Local means that the zone lives in this process, so every replica fills its own.
	Local bool
}

// Carries reports whether the zone can be given records of a type, by [ZoneInfo.RecordTypes].
func (info ZoneInfo) Carries(recordType string) bool {
	if len(info.RecordTypes) == 0 {
		return endpoint.FamilyOf(recordType) == endpoint.FamilyAddresses
	}
	return slices.Contains(info.RecordTypes, recordType)
}

// Limit is one bound on a call of [Zone.Apply]: the costs of its changes add up to at most Max.
// A change that alone costs more is sent alone.
type Limit struct {
	Max  int
	Cost func(endpoint.Change) int
}

// MaxEdits returns the limit of n edits in one call. A zone that is not atomic never gets more.
func MaxEdits(n int) Limit {
	return Limit{Max: n, Cost: func(c endpoint.Change) int { return len(c.Edits) }}
}

// Fit returns how many of the leading changes go into one call of [Zone.Apply]. The first always does.
func (info ZoneInfo) Fit(changes []endpoint.Change) int {
	size := len(changes)
	for _, limit := range info.Limits {
		total := 0
		for i, change := range changes[:size] {
			total += limit.Cost(change)
			if total > limit.Max {
				size = max(i, 1)
				break
			}
		}
	}
	return size
}
