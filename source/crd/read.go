package crd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/source"
)

// set is a record set, with the first entry that asks for it.
type set struct {
	endpoint.ClaimedRecord
	field string
	// mayMean is set if the entry's type is unknown. It has the types that the entry's targets fit.
	mayMean []string
}

func read(r *source.Reading, object *DNSEndpoint) {
	r.HasStatus(object.Status.acknowledges(object.Generation))
	entries := object.Spec.Endpoints
	// One name can have several entries, but no real object has this many.
	if len(entries) > source.MaxRecords {
		r.Refuse(fmt.Sprintf("it has %d entries, and the limit for one object is %d", len(entries), source.MaxRecords))
		return
	}
	var sets []set
	for i := range entries {
		field := fmt.Sprintf("spec.endpoints[%d]", i)
		name, err := endpoint.ParseName(entries[i].DNSName)
		if err != nil {
			reportBadName(r, field, entries[i].DNSName)
			continue
		}
		for _, record := range readEntry(r, field, name, &entries[i]) {
			s := set{ClaimedRecord: record, field: field}
			if record.Type == unknownType {
				s.mayMean = typesThatFit(entries[i].Targets)
			}
			sets = append(sets, s)
		}
	}
	sets = merge(sets)
	keepSetsThatMayBeMeant(sets)
	for i, s := range sets {
		warnOfSpareHosts(r, s)
		warnOfHostBesideAddresses(r, s, sets[:i])
		r.AddRecord(s.ClaimedRecord, s.field+".dnsName")
	}
}

// reportBadName tells of an entry that may have had any of the object's names.
func reportBadName(r *source.Reading, field, name string) {
	r.Unclear(endpoint.AnyName)
	if strings.TrimSpace(name) == "" {
		r.Warn("", field+".dnsName: it is missing; write a name, such as www.example.com, or remove the entry")
		return
	}
	r.AddRecord(endpoint.ClaimedRecord{Name: name}, field+".dnsName")
}

func compareSets(a, b set) int { return a.Compare(b.ClaimedRecord) }

// merge joins the sets of one name, set identifier and type. They pool their values, under the
// settings of the first. If one of them is bad, so is the whole, since its values cannot be told apart.
func merge(sets []set) []set {
	slices.SortStableFunc(sets, compareSets)
	var merged []set
	for _, s := range sets {
		if len(merged) == 0 || compareSets(merged[len(merged)-1], s) != 0 {
			merged = append(merged, s)
			continue
		}
		first := &merged[len(merged)-1]
		first.mayMean = append(first.mayMean, s.mayMean...)
		if len(first.Values) == 0 && first.Problem == "" {
			*first = s // An entry without targets has no say in the settings.
			continue
		}
		first.Values = append(first.Values, s.Values...)
		first.Problem = cmp.Or(first.Problem, s.Problem)
		if first.Problem != "" {
			first.Values = nil
		}
	}
	return merged
}

// warnOfSpareHosts tells of a set that has several targets where DNS allows one.
func warnOfSpareHosts(r *source.Reading, s set) {
	if s.Type != endpoint.RecordTypeCNAME && s.Type != endpoint.RecordTypeDNAME || len(s.Values) == 0 {
		return
	}
	if first := slices.Min(s.Values); first != slices.Max(s.Values) {
		r.Warn("", fmt.Sprintf("%s.targets: a %s has one target, so %s gets only %s; remove the others", s.field, s.Type, s.Name, first))
	}
}

// warnOfHostBesideAddresses tells of a CNAME that gives way to the A or AAAA sets, which sort before it.
func warnOfHostBesideAddresses(r *source.Reading, s set, earlier []set) {
	if s.Type != endpoint.RecordTypeCNAME || len(s.Values) == 0 {
		return
	}
	for _, other := range slices.Backward(earlier) {
		if other.Name != s.Name || other.SetIdentifier != s.SetIdentifier {
			return
		}
		holdsAddresses := other.Type == endpoint.RecordTypeA || other.Type == endpoint.RecordTypeAAAA
		if holdsAddresses && len(other.Values) > 0 && endpoint.TargetType(other.Values[0]) == other.Type {
			r.Warn("", fmt.Sprintf("%s: a CNAME cannot share %s with the addresses of %s, and is left out; remove one of the two", s.field, s.Name, other.field))
			return
		}
	}
}
