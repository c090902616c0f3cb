package crd

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/endpoint/rdata"
	"github.com/hostmaster-dns/hostmaster/source"
)

// unknownType is the type of a set whose entry has none that is known. It has no records anywhere.
const unknownType = "UNKNOWN"

// entry is one item of spec.endpoints while it is read.
type entry struct {
	reading *source.Reading
	written *endpoint.Endpoint
	// field is its place in the object, such as spec.endpoints[2].
	field string
	// set is what it asks for. It has no values until they have all been found good.
	set endpoint.ClaimedRecord
}

// readEntry returns the sets that one entry asks for. A bad entry gives a set with a Problem.
func readEntry(r *source.Reading, field, name string, written *endpoint.Endpoint) []endpoint.ClaimedRecord {
	e := &entry{reading: r, written: written, field: field}
	e.set = r.NewRecord(name, strings.ToUpper(strings.TrimSpace(written.RecordType)))
	e.set.SetIdentifier = strings.TrimSpace(written.SetIdentifier)
	e.set.TTL = cmp.Or(written.RecordTTL, e.set.TTL)
	e.set.Properties = r.Properties(written.ProviderSpecific)

	e.checkType()
	e.checkSettings()
	if e.set.Problem != "" {
		return []endpoint.ClaimedRecord{e.set}
	}
	if endpoint.FamilyOf(e.set.Type) == endpoint.FamilyAddresses {
		return e.addressSets()
	}
	return []endpoint.ClaimedRecord{e.typedSet()}
}

// fail notes the first thing that is wrong with the entry. The message starts with a field of it.
func (e *entry) fail(format string, args ...any) {
	e.set.Problem = cmp.Or(e.set.Problem, e.field+"."+fmt.Sprintf(format, args...))
}

func (e *entry) checkType() {
	if e.set.Type == "" && len(e.written.Targets) == 0 && len(e.reading.DefaultTargets()) > 0 {
		e.set.Type = endpoint.RecordTypeA // The default targets decide the type.
	}
	if types := endpoint.RecordTypes(); !slices.Contains(types, e.set.Type) {
		e.fail("recordType: %.50q is not a record type that can be published; write one of %s", e.written.RecordType, strings.Join(types, ", "))
		e.set.Type = unknownType
		e.reading.Unclear(e.set.Name)
	}
}

func (e *entry) checkSettings() {
	if e.set.TTL < 0 || e.set.TTL > math.MaxInt32 {
		e.fail("recordTTL: %d is no TTL; write seconds, from 1 to %d", e.set.TTL, math.MaxInt32)
		e.set.TTL = 0
	}
	isReverse := endpoint.InDomain(e.set.Name, "in-addr.arpa") || endpoint.InDomain(e.set.Name, "ip6.arpa")
	if e.set.Type == endpoint.RecordTypePTR && !isReverse {
		e.fail("dnsName: %q is no name for a PTR record; write one below in-addr.arpa or ip6.arpa, such as 1.2.0.192.in-addr.arpa", e.set.Name)
		e.reading.Unclear(endpoint.AnyName)
	}
	switch alias, given := e.alias(); {
	case given && alias != "true" && alias != "false":
		e.fail("providerSpecific: alias is %.50q; write true or false", alias)
	case alias == "true" && endpoint.FamilyOf(e.set.Type) != endpoint.FamilyAddresses:
		e.fail("providerSpecific: a record of type %s cannot be an alias; remove that property", e.set.Type)
	}
}

// alias returns the entry's alias property in lower case.
func (e *entry) alias() (value string, given bool) {
	value, given = e.set.Properties.Get(endpoint.AliasProperty)
	return strings.ToLower(value), given
}

// parseValues returns the entry's targets in canonical form. If one is bad, the entry fails.
func (e *entry) parseValues() []source.Item {
	var items []source.Item
	for _, text := range e.written.Targets {
		value, err := e.parseValue(text)
		item := source.Item{Value: value, Field: e.field + ".targets"}
		if err != nil {
			e.fail("targets: %.300q: %v", text, err)
			item.Value = text
			item.Dropped = err.Error()
		}
		items = append(items, item)
	}
	if e.set.Problem == "" {
		return items
	}
	if !slices.ContainsFunc(items, func(item source.Item) bool { return item.Dropped == "" }) {
		e.reading.Unclear(e.set.Name) // No value fits the type, so the slip may be in the type.
	}
	e.reading.NoteTargets(e.set.Name, source.Drop(items, "another target of its entry is bad"))
	return nil
}

func (e *entry) parseValue(text string) (string, error) {
	value, err := rdata.Parse(e.set.Type, text)
	if alias, _ := e.alias(); err != nil && alias == "true" {
		return rdata.Parse(endpoint.RecordTypeCNAME, text)
	}
	return value, err
}

// typedSet reads an entry of a type other than A, AAAA and CNAME. No option changes its values.
func (e *entry) typedSet() endpoint.ClaimedRecord {
	if len(e.written.Targets) == 0 {
		e.fail("targets: there are none; give the %s record a value, or remove the entry", e.set.Type)
	}
	items := e.parseValues()
	e.reading.NoteTargets(e.set.Name, items)
	for _, item := range items {
		e.set.Values = append(e.set.Values, item.Value)
	}
	e.set.Properties = withoutAlias(e.set.Properties)
	if e.set.Type == endpoint.RecordTypeTXT && slices.ContainsFunc(e.written.Targets, isQuoted) {
		e.set.Properties = e.set.Properties.With(endpoint.QuotedProperty, "true")
	}
	return e.set
}

// isQuoted reports whether a good TXT value was written in quotes, perhaps within parentheses.
func isQuoted(text string) bool { return strings.HasPrefix(strings.TrimLeft(text, "( \t\r\n"), `"`) }

// addressSets reads an entry of the type A, AAAA or CNAME. The options may give it other targets,
// and so other types, or take all its targets, which gives the name up.
func (e *entry) addressSets() []endpoint.ClaimedRecord {
	chosen := e.parseValues()
	if e.set.Problem != "" {
		return []endpoint.ClaimedRecord{e.set}
	}
	isOwnChoice := len(chosen) > 0 && !e.reading.ForcesTargets()
	if len(chosen) == 0 && e.set.Type != endpoint.RecordTypeCNAME {
		chosen = e.reading.DefaultTargets()
	}
	if len(chosen) == 0 {
		e.set.Type = endpoint.RecordTypeA // That is how a claim says that a name has no address.
		return []endpoint.ClaimedRecord{e.set}
	}
	var sets []endpoint.ClaimedRecord
	for _, found := range e.reading.UsableTargets(e.set.Name, chosen).Records(e.set.Name) {
		set := e.set
		set.Type = found.Type
		set.Values = found.Values
		set.Properties = withoutAlias(set.Properties)
		if found.Type == endpoint.RecordTypeCNAME && e.wantsAlias() {
			set.Properties = set.Properties.With(endpoint.AliasProperty, "true")
			if isOwnChoice {
				set.Type = e.set.Type
			}
		}
		sets = append(sets, set)
	}
	return sets
}

func (e *entry) wantsAlias() bool {
	alias, given := e.alias()
	return alias == "true" || !given && e.reading.PrefersAlias()
}

func withoutAlias(properties endpoint.ProviderSpecific) endpoint.ProviderSpecific {
	return slices.DeleteFunc(slices.Clone(properties), func(p endpoint.ProviderSpecificProperty) bool { return p.Name == endpoint.AliasProperty })
}
