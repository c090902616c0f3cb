package plan

import (
	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// ZoneState is all that the planner can see from one zone: its records, those of the zones around
// it, and the claims. The planner changes nothing that it is given.
type ZoneState interface {
	Traits() *Traits
	// Records returns the sets that this zone holds at name.
	Records(name string) []endpoint.Record
	// HasFallbacks is false only if the zone has no fallback name in the [registry.FallbackGroup].
	HasFallbacks(group string) bool
	// Locate says which zone serves name and, for PlaceElsewhere, what that zone holds there.
	Locate(name string) (Place, []endpoint.Record)
	// Admits reports whether name is within the domain filter.
	Admits(name string) bool
	// Claimants returns all who have a stake in name, in order of resource, set identifier and
	// family. The slice is not kept.
	Claimants(name string) []Claimant
	// Claim returns the present claim of an object, or nil if the source has none.
	Claim(resource string) *endpoint.Claim
}

// Place is where a name is served, seen from one zone.
type Place int

// The places.
const (
	PlaceHere      Place = iota // this zone
	PlaceElsewhere              // another zone, which has been read
	PlaceUnknown                // no zone, or one that has not been read
)

// Traits are what planning needs to know of a zone. [provider.ZoneInfo] explains the fields that
// have the same name there.
type Traits struct {
	// Apex is the zone's own name. It is empty if HiddenApexes is set.
	Apex string
	// HiddenApexes means that the provider presents several zones as one and does not say where
	// each begins, as a plugin does. An NS record may then be an apex as well as a delegation.
	HiddenApexes bool

	RecordTypes           []string
	DefaultTTL            endpoint.TTL
	SetIdentifiers        bool
	MayDropSetIdentifiers bool
	LooseCNAME            bool
	KeptProperties        []string
}

// TraitsOf returns the traits that a zone declares.
func TraitsOf(info provider.ZoneInfo) Traits {
	return Traits{
		Apex:                  info.Name,
		HiddenApexes:          info.Name == "",
		RecordTypes:           info.RecordTypes,
		DefaultTTL:            info.DefaultTTL,
		SetIdentifiers:        info.SetIdentifiers,
		MayDropSetIdentifiers: info.MayDropSetIdentifiers,
		LooseCNAME:            info.LooseCNAME,
		KeptProperties:        info.KeptProperties,
	}
}
