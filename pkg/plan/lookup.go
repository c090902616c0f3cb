package plan

import (
	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// OwnershipRecord is one value of a TXT set that says who owns a record set.
type OwnershipRecord struct {
	registry.Ownership
	// Name and SetIdentifier say where it is stored.
	Name, SetIdentifier string
	// Type is the record type that it owns, or [registry.Untyped].
	Type string
	// InParentZone is set if it is stored in the parent zone, as ExternalDNS does for an apex.
	InParentZone bool

	// value is the TXT value exactly as it was read.
	value     string
	ambiguity ambiguity
}

// key returns the key of the TXT set that holds o.
func (o *OwnershipRecord) key() endpoint.Key {
	return endpoint.Key{Name: o.Name, Type: endpoint.RecordTypeTXT, SetIdentifier: o.SetIdentifier}
}

// owns reports whether o stands for set, which is at o's host and has o's set identifier.
func (o *OwnershipRecord) owns(set *endpoint.Record) bool {
	return typeCovers(o.Type, set) || o.DualStack && set.Type == endpoint.RecordTypeAAAA && set.IsAlias()
}

// typeCovers reports whether an ownership record of the given type stands for set.
func typeCovers(ownershipType string, set *endpoint.Record) bool {
	switch ownershipType {
	case set.Type:
		return true
	case registry.Untyped:
		return set.Type == endpoint.RecordTypeA || set.Type == endpoint.RecordTypeCNAME
	case endpoint.RecordTypeCNAME:
		// Up to v0.21, ExternalDNS gave an alias the ownership record of the CNAME that it replaces.
		return set.Type == endpoint.RecordTypeA && set.IsAlias()
	}
	return false
}

// ownershipOf returns the ownership records that stand for host's addresses and its managed types.
// crowded reports that records for other hosts lie at the same ownership names.
func (v *zoneView) ownershipOf(host string) (records []OwnershipRecord, crowded bool) {
	candidates := v.allCandidates(host)
	records = candidates[:0]
	for _, o := range candidates {
		var reading registry.Reading
		reading, o.ambiguity = v.attribute(&o)
		if reading == (registry.Reading{Host: host, Type: o.Type}) {
			records = append(records, o)
		}
	}
	return records, len(records) < len(candidates)
}

// allCandidates returns the candidates for host's addresses and for each of its other managed types.
func (v *zoneView) allCandidates(host string) []OwnershipRecord {
	found := v.appendCandidates(nil, host, endpoint.FamilyAddresses)
	for _, recordType := range v.planner.Types {
		if !IsAddress(recordType) && v.carries(recordType) {
			found = v.appendCandidates(found, host, endpoint.Family(recordType))
		}
	}
	return found
}

// appendCandidates appends the ownership records at every ownership name of one of host's families.
// Some of them may stand for other hosts.
func (v *zoneView) appendCandidates(found []OwnershipRecord, host string, family endpoint.Family) []OwnershipRecord {
	types := []string{endpoint.RecordTypeA, endpoint.RecordTypeAAAA, endpoint.RecordTypeCNAME, registry.Untyped}
	if family != endpoint.FamilyAddresses {
		types = append(types[:0], string(family))
	}
	// A fallback name takes a hash to work out, and few hosts have one.
	mayHaveFallback := v.zone.HasFallbacks(registry.FallbackGroup(host))
	for _, recordType := range types {
		if mayHaveFallback && recordType != registry.Untyped {
			found = v.appendOwnershipAt(found, registry.FallbackName(host, recordType), recordType)
		}
		found = v.appendOwnershipAt(found, v.planner.Registry.Name(host, recordType), recordType)
	}
	return found
}

// appendOwnershipAt appends the ownership records at name, taking them to own recordType.
func (v *zoneView) appendOwnershipAt(found []OwnershipRecord, name, recordType string) []OwnershipRecord {
	var sets []endpoint.Record
	inParentZone := !endpoint.InDomain(name, v.traits.Apex)
	if inParentZone {
		_, sets = v.zone.Locate(name)
	} else {
		sets = v.zone.Records(name)
	}
	for _, set := range sets {
		if set.Type != endpoint.RecordTypeTXT {
			continue
		}
		for _, value := range set.Values {
			if ownership, ok := v.planner.Registry.Decode(value); ok {
				found = append(found, OwnershipRecord{
					Ownership: ownership, Name: name, SetIdentifier: set.SetIdentifier,
					Type: recordType, InParentZone: inParentZone, value: value,
				})
			}
		}
	}
	return found
}
