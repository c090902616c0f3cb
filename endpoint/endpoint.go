// Package endpoint holds the values that the rest of Hostmaster passes around: what an object asks
// of DNS ([Claim], [Endpoint]), what a zone holds ([Record]) and what is written to it ([Change]).
//
// Names and targets are made canonical once, by [ParseName] and [ParseTarget], and compared as
// plain strings from then on. Package rdata does the same for the values of other record types.
package endpoint

import (
	"cmp"
	"slices"
)

// The record types that Hostmaster publishes or has to plan around.
const (
	RecordTypeA     = "A"
	RecordTypeAAAA  = "AAAA"
	RecordTypeCNAME = "CNAME"
	RecordTypeTXT   = "TXT"
	RecordTypeNS    = "NS"
	RecordTypeDNAME = "DNAME"
	RecordTypeMX    = "MX"
	RecordTypeSRV   = "SRV"
	RecordTypeCAA   = "CAA"
	RecordTypePTR   = "PTR"
	RecordTypeNAPTR = "NAPTR"
	RecordTypeHTTPS = "HTTPS"
	RecordTypeSVCB  = "SVCB"
	RecordTypeSOA   = "SOA"
)

// RecordTypes returns all the types that Hostmaster can publish.
func RecordTypes() []string {
	return []string{
		RecordTypeA, RecordTypeAAAA, RecordTypeCNAME, RecordTypeTXT, RecordTypeMX, RecordTypeSRV, RecordTypeNS,
		RecordTypeCAA, RecordTypePTR, RecordTypeNAPTR, RecordTypeDNAME, RecordTypeHTTPS, RecordTypeSVCB,
	}
}

// The keys of [Labels] that Hostmaster sets.
const (
	OwnerLabelKey    = "owner"
	ResourceLabelKey = "resource"
)

// AliasProperty is "true" on a record that the provider resolves itself, in place of a CNAME.
const AliasProperty = "alias"

// RecordTypeProperty is "ptr" on a wanted set whose addresses are to get PTR records. Any other
// value says that they are not. No zone stores it.
const RecordTypeProperty = "record-type"

// QuotedProperty is "true" on a wanted TXT set whose values the user wrote in quotes. A plugin gets
// them in the same way, since some need the quotes and others would serve them. No zone stores it.
const QuotedProperty = "txt/quoted"

// Endpoint is one wanted record set. Its field names and JSON are ExternalDNS's.
type Endpoint struct {
	DNSName          string           `json:"dnsName,omitempty"`
	Targets          Targets          `json:"targets,omitempty"`
	RecordType       string           `json:"recordType,omitempty"`
	SetIdentifier    string           `json:"setIdentifier,omitempty"`
	RecordTTL        TTL              `json:"recordTTL,omitempty"`
	Labels           Labels           `json:"labels,omitempty"`
	ProviderSpecific ProviderSpecific `json:"providerSpecific,omitempty"`
}

// Targets are the values of a record set.
type Targets []string

// TTL is a time to live in seconds. Zero means that none was asked for.
type TTL int64

// Labels say where an [Endpoint] came from.
type Labels map[string]string

// ProviderSpecificProperty is a setting that only some providers know, such as "aws/weight".
type ProviderSpecificProperty struct {
	Name  string `json:"name,omitempty"`
	Value string `json:"value,omitempty"`
}

// ProviderSpecific is a list of properties, sorted by name.
type ProviderSpecific []ProviderSpecificProperty

// Get returns the value of the property called name.
func (p ProviderSpecific) Get(name string) (value string, ok bool) {
	for _, property := range p {
		if property.Name == name {
			return property.Value, true
		}
	}
	return "", false
}

// With returns a sorted copy of p in which the property called name has the given value.
func (p ProviderSpecific) With(name, value string) ProviderSpecific {
	out := slices.DeleteFunc(slices.Clone(p), func(q ProviderSpecificProperty) bool { return q.Name == name })
	out = append(out, ProviderSpecificProperty{Name: name, Value: value})
	out.Sort()
	return out
}

// Sort puts p in order of name.
func (p ProviderSpecific) Sort() {
	slices.SortFunc(p, func(a, b ProviderSpecificProperty) int { return cmp.Compare(a.Name, b.Name) })
}
