package plan

import (
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// OwnershipRecord is one value of an ownership record.
type OwnershipRecord struct {
	registry.Ownership
	// Name and SetIdentifier say where it is stored.
	Name, SetIdentifier string
	// Type is the record type that it owns, or [registry.Untyped].
	Type string
	// InParentZone is set if it is stored in the parent zone, as ExternalDNS does for an apex.
	InParentZone bool

	value string
	doubt doubt
}

func (m *OwnershipRecord) key() endpoint.Key {
	return endpoint.Key{Name: m.Name, Type: endpoint.RecordTypeTXT, SetIdentifier: m.SetIdentifier}
}

// doubt is how much a mark's name leaves open which host it stands for.
type doubt uint8

const (
	noDoubt doubt = iota
	// someDoubt: another host would fit too. The mark is replaced when the name is next written.
	someDoubt
	// greatDoubt: only a claim tells the hosts apart, and claims change. The mark is replaced now.
	greatDoubt
)

// owns reports whether m stands for record.
func (m *OwnershipRecord) owns(record *endpoint.Record) bool {
	return owns(m.Type, record) || m.DualStack && record.Type == endpoint.RecordTypeAAAA && record.IsAlias()
}

// owns reports whether a mark of markType stands for record.
func owns(markType string, record *endpoint.Record) bool {
	switch markType {
	case record.Type:
		return true
	case registry.Untyped:
		return record.Type == endpoint.RecordTypeA || record.Type == endpoint.RecordTypeCNAME
	}
	// Up to v0.21, ExternalDNS marked an alias as the CNAME that it stands in for.
	return markType == endpoint.RecordTypeCNAME && record.Type == endpoint.RecordTypeA && record.IsAlias()
}

// candidates returns the marks at every ownership name of host. Some may stand for other hosts.
func (v *view) candidates(host string) []OwnershipRecord {
	var marks []OwnershipRecord
	fallbacks := v.zone.HasFallbacks(registry.FallbackGroup(host))
	for _, markType := range [...]string{endpoint.RecordTypeA, endpoint.RecordTypeAAAA, endpoint.RecordTypeCNAME} {
		if fallbacks {
			marks = v.appendMarks(marks, registry.FallbackName(host, markType), markType)
		}
		marks = v.appendMarks(marks, v.planner.Registry.Name(host, markType), markType)
	}
	return v.appendMarks(marks, v.planner.Registry.Name(host, registry.Untyped), registry.Untyped)
}

func (v *view) appendMarks(marks []OwnershipRecord, name, markType string) []OwnershipRecord {
	sets, borrowed := v.zone.Records(name), !endpoint.InDomain(name, v.traits.Apex)
	if borrowed {
		_, sets = v.zone.Locate(name)
	}
	for _, set := range sets {
		if set.Type != endpoint.RecordTypeTXT {
			continue
		}
		for _, value := range set.Values {
			if o, ok := v.planner.Registry.Decode(value); ok {
				marks = append(marks, OwnershipRecord{
					Ownership: o, Name: name, SetIdentifier: set.SetIdentifier, Type: markType, InParentZone: borrowed, value: value,
				})
			}
		}
	}
	return marks
}

// marksOf returns the marks that stand for host, and whether those of others lie among them.
func (v *view) marksOf(host string) (_ []OwnershipRecord, crowded bool) {
	marks := v.candidates(host)
	kept := marks[:0]
	for _, m := range marks {
		var reading registry.Reading
		if reading, m.doubt = v.attribute(&m); reading == (registry.Reading{Host: host, Type: m.Type}) {
			kept = append(kept, m)
		}
	}
	return kept, len(kept) < len(marks)
}

// attribute decides which host a mark stands for. That is the likeliest reading of its name, unless
// another one has a record and the evidence. Where both have a record and neither has evidence it
// stands for none, since a wrong guess would put someone else's record at our mercy.
func (v *view) attribute(m *OwnershipRecord) (registry.Reading, doubt) {
	readings := v.planner.Registry.Readings(m.Name, m.Ownership)
	if len(readings) == 0 {
		return registry.Reading{}, noDoubt
	}
	for _, rival := range readings[1:] {
		if theirs := v.valuesOf(rival, m.SetIdentifier); theirs != nil {
			if reading, doubt, decided := v.weigh(m, readings[0], rival, theirs); decided {
				return reading, doubt
			}
		}
	}
	return readings[0], noDoubt
}

// weigh compares the likeliest reading of m with a rival one that has a record.
func (v *view) weigh(m *OwnershipRecord, first, rival registry.Reading, theirs []string) (_ registry.Reading, _ doubt, decided bool) {
	ours := v.valuesOf(first, m.SetIdentifier)
	firstClaimed, firstPublished := v.evidence(first.Host, m.Resource, ours)
	if other := v.otherMark(rival, m); other != nil {
		// From v0.12 to v0.17 ExternalDNS wrote each value twice, typed and untyped.
		twin := other.Ownership == m.Ownership && !firstClaimed && !slices.Equal(ours, theirs)
		return rival, noDoubt, twin
	}
	rivalClaimed, rivalPublished := v.evidence(rival.Host, m.Resource, theirs)
	switch {
	case ours == nil && rivalClaimed && rivalPublished && !firstClaimed:
		return rival, someDoubt, true
	case ours == nil:
		return first, someDoubt, true
	case rivalClaimed && v.otherMark(first, m) != nil && rivalPublished:
		return rival, someDoubt, true
	case firstClaimed:
		return first, someDoubt, true
	case rivalClaimed && rivalPublished:
		return rival, greatDoubt, true
	case firstPublished:
		return first, greatDoubt, true
	}
	return registry.Reading{}, noDoubt, true
}

// evidence reports whether resource claims host, and whether anyone's claim matches its values.
func (v *view) evidence(host, resource string, values []string) (claimed, published bool) {
	for _, c := range v.zone.Claimants(host) {
		claimed = claimed || c.Resource == resource
		published = published || c.Proven || overlap(c.Targets, values)
	}
	return claimed, published
}

// otherMark returns a mark besides m that could own what reading stands for.
func (v *view) otherMark(reading registry.Reading, m *OwnershipRecord) *OwnershipRecord {
	others := v.candidates(reading.Host)
	for i, other := range others {
		sixOnly := (other.Type == endpoint.RecordTypeAAAA) != (reading.Type == endpoint.RecordTypeAAAA)
		if other.Name != m.Name && other.SetIdentifier == m.SetIdentifier && !sixOnly {
			return &others[i]
		}
	}
	return nil
}

// valuesOf returns the values of the record that reading stands for, or nil if there is none.
func (v *view) valuesOf(reading registry.Reading, setIdentifier string) []string {
	for _, record := range v.recordsAt(reading.Host) {
		if record.SetIdentifier == setIdentifier && owns(reading.Type, &record) {
			return record.Values
		}
	}
	return nil
}

// recordsAt returns the sets at name in this zone and in the one that serves it.
func (v *view) recordsAt(name string) []endpoint.Record {
	records := v.zone.Records(name)
	if _, elsewhere := v.zone.Locate(name); elsewhere != nil {
		return slices.Concat(records, elsewhere)
	}
	return records
}

// orphaned reports whether everything that m could stand for is ours to see, and absent.
func (v *view) orphaned(m *OwnershipRecord) bool {
	for _, reading := range v.planner.Registry.Readings(m.Name, m.Ownership) {
		place, _ := v.zone.Locate(reading.Host)
		if place == PlaceUnknown || !v.zone.Admits(reading.Host) || place == PlaceHere && v.delegation(reading.Host) != nil {
			return false
		}
		if reading.Type != registry.Untyped && !v.planner.manages(reading.Type) {
			return false
		}
		for _, record := range v.recordsAt(reading.Host) {
			// An untyped mark also stood for types that we do not manage, such as NS.
			other := reading.Type == registry.Untyped && record.Type != endpoint.RecordTypeTXT && record.Type != endpoint.RecordTypeAAAA
			if record.SetIdentifier == m.SetIdentifier && (other || owns(reading.Type, &record)) && !v.markedOtherwise(reading, m) {
				return false
			}
		}
	}
	return true
}

// markedOtherwise reports whether the record that a rival reading stands for has a mark of its own.
func (v *view) markedOtherwise(reading registry.Reading, m *OwnershipRecord) bool {
	return reading.Type != m.Type && v.otherMark(reading, m) != nil
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(value string) bool { return contains(b, value) })
}

func subset(part, whole []string) bool {
	return !slices.ContainsFunc(part, func(value string) bool { return !contains(whole, value) })
}

func contains(sorted []string, value string) bool {
	_, found := slices.BinarySearch(sorted, value)
	return found
}
