package plan

import (
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// The name of an ownership record can often be read in more than one way. Without an affix, "a-x"
// is both the typed record of the host x and the untyped record of the host a-x. This file decides
// between such readings.

// ambiguity is how far the name of an ownership record leaves open which host it stands for.
type ambiguity uint8

const (
	unambiguous ambiguity = iota
	// ambiguous: another host fits too. The record is replaced when its name is next written.
	ambiguous
	// ambiguousButForTargets: only the claims' targets tell the hosts apart, and those change. The
	// record is replaced at once.
	ambiguousButForTargets
)

// attribute decides which host and type o stands for. That is the likeliest reading of its name,
// unless a rival reading has a record and the evidence. It returns the zero Reading if o stands for none.
func (v *zoneView) attribute(o *OwnershipRecord) (registry.Reading, ambiguity) {
	readings := v.planner.Registry.Readings(o.Name, o.Ownership)
	if len(readings) == 0 {
		return registry.Reading{}, unambiguous
	}
	likeliest := readings[0]
	for _, reading := range readings[1:] {
		values := v.valuesOf(reading, o.SetIdentifier)
		if values == nil {
			continue
		}
		first := v.evidenceFor(o, likeliest, v.valuesOf(likeliest, o.SetIdentifier))
		rival := v.evidenceFor(o, reading, values)
		other := v.otherOwnership(reading, o)
		if other == nil {
			return v.weigh(o, first, rival)
		}
		// The rival has an ownership record of its own. From v0.12 to v0.17 ExternalDNS wrote each
		// value twice, typed and untyped, so o may still be the twin of that one.
		if other.Ownership == o.Ownership && !first.claimed && !slices.Equal(first.values, rival.values) {
			return reading, unambiguous
		}
	}
	return likeliest, unambiguous
}

// evidence is what speaks for one reading of an ownership record.
type evidence struct {
	registry.Reading
	// values are those of the record that the reading stands for, or nil if there is none.
	values []string
	// claimed is set if the object that the ownership record names claims the host.
	claimed bool
	// matched is set if any object's targets are, or were seen to be, among values.
	matched bool
}

func (v *zoneView) evidenceFor(o *OwnershipRecord, reading registry.Reading, values []string) evidence {
	e := evidence{Reading: reading, values: values}
	for _, c := range v.zone.Claimants(reading.Host) {
		if c.Family == endpoint.FamilyOf(reading.Type) {
			e.claimed = e.claimed || c.Resource == o.Resource
			e.matched = e.matched || c.Proven || overlap(c.Targets, values)
		}
	}
	return e
}

// weigh decides between the likeliest reading of o and a rival, whose record has no other ownership record.
func (v *zoneView) weigh(o *OwnershipRecord, first, rival evidence) (registry.Reading, ambiguity) {
	// ExternalDNS never updates a record of a type that it does not read back, so those need not match.
	rivalFits := rival.claimed && (rival.matched || !registry.ReadBack(rival.Type))
	switch {
	case first.values == nil && rivalFits && !first.claimed:
		return rival.Reading, ambiguous
	case first.values == nil:
		return first.Reading, ambiguous
	case rivalFits && v.otherOwnership(first.Reading, o) != nil:
		return rival.Reading, ambiguous
	case first.claimed:
		return first.Reading, ambiguous
	case rivalFits:
		return rival.Reading, ambiguousButForTargets
	case first.matched:
		return first.Reading, ambiguousButForTargets
	}
	// Both have a record and neither has evidence. A wrong guess could delete someone else's record.
	return registry.Reading{}, unambiguous
}

// otherOwnership returns an ownership record besides o that could own what reading stands for, or nil.
func (v *zoneView) otherOwnership(reading registry.Reading, o *OwnershipRecord) *OwnershipRecord {
	others := v.appendCandidates(nil, reading.Host, endpoint.FamilyOf(reading.Type))
	for i, other := range others {
		// The ownership records of A and CNAME can stand in for each other, but not for that of AAAA.
		fits := (other.Type == endpoint.RecordTypeAAAA) == (reading.Type == endpoint.RecordTypeAAAA)
		if fits && other.Name != o.Name && other.SetIdentifier == o.SetIdentifier {
			return &others[i]
		}
	}
	return nil
}

// valuesOf returns the values of the record that reading stands for, or nil if there is none.
func (v *zoneView) valuesOf(reading registry.Reading, setIdentifier string) []string {
	sets := v.recordsAnywhere(reading.Host)
	for i := range sets {
		if sets[i].SetIdentifier != setIdentifier || !typeCovers(reading.Type, &sets[i]) {
			continue
		}
		if set := v.withoutOwnership(&sets[i]); set != nil {
			return set.Values
		}
	}
	return nil
}
