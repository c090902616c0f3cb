package plan

import (
	"slices"
	"strings"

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

// zoneView is a planner together with the zone that it works on.
type zoneView struct {
	planner *Planner
	zone    ZoneState
	traits  *Traits
}

func (p *Planner) view(zone ZoneState) zoneView {
	return zoneView{planner: p, zone: zone, traits: zone.Traits()}
}

// manages reports whether records of a type may be written to this zone.
func (v *zoneView) manages(recordType string) bool {
	return slices.Contains(v.planner.Types, recordType) && v.carries(recordType)
}

func (v *zoneView) carries(recordType string) bool {
	return provider.ZoneInfo{RecordTypes: v.traits.RecordTypes}.Carries(recordType)
}

// find returns the zone's set with the given key, or nil.
func (v *zoneView) find(key endpoint.Key) *endpoint.Record {
	sets := v.zone.Records(key.Name)
	for i := range sets {
		if sets[i].Key() == key {
			return &sets[i]
		}
	}
	return nil
}

// recordsAnywhere returns the sets at name in this zone and in the zone that serves name.
func (v *zoneView) recordsAnywhere(name string) []endpoint.Record {
	records := v.zone.Records(name)
	if _, elsewhere := v.zone.Locate(name); elsewhere != nil {
		return slices.Concat(records, elsewhere)
	}
	return records
}

// delegation returns the NS or DNAME set that keeps this zone from answering for name, or nil.
func (v *zoneView) delegation(name string) *endpoint.Record {
	return v.delegationFrom(name, name)
}

// delegationAbove is like delegation, but passes over an NS set at name itself.
func (v *zoneView) delegationAbove(name string) *endpoint.Record {
	return v.delegationFrom(parentOf(name), name)
}

func (v *zoneView) delegationFrom(start, name string) *endpoint.Record {
	if v.traits.HiddenApexes {
		return nil // the NS set of an apex would look just like a delegation
	}
	for at := start; len(at) > len(v.traits.Apex); at = parentOf(at) {
		sets := v.zone.Records(at)
		for i := range sets {
			// A DNAME redirects the names below it, and not its own.
			if sets[i].Type == endpoint.RecordTypeNS || sets[i].Type == endpoint.RecordTypeDNAME && at != name {
				return &sets[i]
			}
		}
	}
	return nil
}

func parentOf(name string) string {
	_, parent, _ := strings.Cut(name, ".")
	return parent
}
