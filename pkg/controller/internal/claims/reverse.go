package claims

import (
	"slices"
	"strings"

	"github.com/miekg/dns"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// ReverseRules say which addresses get PTR records.
type ReverseRules struct {
	// ByDefault is the choice for a set that has no [endpoint.RecordTypeProperty].
	ByDefault bool
	// Managed is set if PTR records may be written.
	Managed bool
}

// Apply returns a canonical claim with an optional PTR set for each address that is to have one, and
// without the property that asks for them. The claim may be nil, and is not changed.
func (r ReverseRules) Apply(claim *endpoint.Claim) *endpoint.Claim {
	if claim == nil || !r.ByDefault && !mentionsRecordType(claim) {
		return claim
	}
	out := claim.Clone()
	var reverse []endpoint.ClaimedRecord
	for _, set := range setsOf(claim) {
		if r.wants(set) {
			reverse = append(reverse, reverseOf(set)...)
			keepUnknown(out, set)
		}
	}
	if len(claim.Extras().UnknownNames) > 0 && r.wants(endpoint.ClaimedRecord{Properties: claim.Extras().Properties}) {
		addUnknownReverseNames(out)
	}
	if r.Managed {
		out.Records = joinReverse(out.Records, reverse)
	} else if len(reverse) > 0 {
		addWarning(out, endpoint.Warning{
			Message: "record-type: PTR records are not managed; add --managed-record-types=PTR beside the types that are managed now",
		})
	}
	extras := out.Extras()
	extras.Properties = slices.DeleteFunc(extras.Properties, isRecordType)
	out.SetExtras(extras)
	for i := range out.Records {
		out.Records[i].Properties = slices.DeleteFunc(out.Records[i].Properties, isRecordType)
	}
	return out
}

func isRecordType(property endpoint.ProviderSpecificProperty) bool {
	return property.Name == endpoint.RecordTypeProperty
}

func mentionsRecordType(claim *endpoint.Claim) bool {
	return slices.ContainsFunc(claim.Extras().Properties, isRecordType) || slices.ContainsFunc(claim.Records, func(set endpoint.ClaimedRecord) bool {
		return slices.ContainsFunc(set.Properties, isRecordType)
	})
}

// setsOf returns the claim's Records, and for each of its Names one set with all its Targets.
func setsOf(claim *endpoint.Claim) []endpoint.ClaimedRecord {
	if claim.Problem != "" {
		return nil // It keeps all that it has anyway.
	}
	sets := slices.Clone(claim.Records)
	for _, name := range claim.Names {
		sets = append(sets, endpoint.ClaimedRecord{
			Name: name, Type: endpoint.RecordTypeA, TTL: claim.TTL, Values: claim.Targets, Properties: claim.Extras().Properties,
		})
	}
	return sets
}

func (r ReverseRules) wants(set endpoint.ClaimedRecord) bool {
	if strings.HasPrefix(set.Name, "*.") {
		return false
	}
	if choice, given := set.Properties.Get(endpoint.RecordTypeProperty); given {
		return strings.EqualFold(choice, endpoint.RecordTypePTR)
	}
	return r.ByDefault
}

// reverseOf returns one PTR set for each address in set.
func reverseOf(set endpoint.ClaimedRecord) []endpoint.ClaimedRecord {
	if endpoint.FamilyOf(set.Type) != endpoint.FamilyAddresses {
		return nil
	}
	var sets []endpoint.ClaimedRecord
	for _, value := range set.Values {
		if name, err := dns.ReverseAddr(value); err == nil {
			sets = append(sets, endpoint.ClaimedRecord{
				Name: endpoint.FoldName(name), Type: endpoint.RecordTypePTR, TTL: set.TTL, Values: []string{set.Name}, Optional: true,
			})
		}
	}
	return sets
}

// keepUnknown has the claim keep its PTR records for as long as it keeps those of a set whose addresses are unknown.
func keepUnknown(claim *endpoint.Claim, set endpoint.ClaimedRecord) {
	holdsAddresses := endpoint.FamilyOf(set.Type) == endpoint.FamilyAddresses
	switch {
	case len(set.Values) > 0:
	case set.Problem != "" && (holdsAddresses || claim.MayMean(set.Name)):
		extras := claim.Extras()
		extras.Unclear = sortedSet(append(extras.Unclear, endpoint.AnyReverseName))
		claim.SetExtras(extras)
	case holdsAddresses && !claim.NoGrace:
		addUnknownReverseNames(claim)
	}
}

func addUnknownReverseNames(claim *endpoint.Claim) {
	extras := claim.Extras()
	extras.UnknownNames = sortedSet(append(extras.UnknownNames, endpoint.AnyReverseName))
	claim.SetExtras(extras)
}

// joinReverse adds the reverse sets to records, as one for each name, with the lowest TTL. A PTR set
// that the object spells out itself stays as it is.
func joinReverse(records, reverse []endpoint.ClaimedRecord) []endpoint.ClaimedRecord {
	all := slices.Concat(records, reverse)
	slices.SortStableFunc(all, endpoint.ClaimedRecord.Compare)
	var joined []endpoint.ClaimedRecord
	for _, set := range all {
		last := len(joined) - 1
		switch {
		case !set.IsReverse() || last < 0 || joined[last].Compare(set) != 0:
			joined = append(joined, set)
		case joined[last].IsReverse():
			joined[last].TTL = min(joined[last].TTL, set.TTL)
			joined[last].Values = append(joined[last].Values, set.Values...)
		}
	}
	for i := range joined {
		joined[i].Values = sortedSet(joined[i].Values)
	}
	return joined
}
