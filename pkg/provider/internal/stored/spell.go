package stored

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/endpoint/rdata"
)

// TypesExcept returns all the types that Hostmaster can publish, except those that a service lacks.
func TypesExcept(lacking ...string) []string {
	return slices.DeleteFunc(endpoint.RecordTypes(), func(recordType string) bool { return slices.Contains(lacking, recordType) })
}

// ZoneFile returns canonical values in zone file syntax, with final dots. TXT values stay as they
// are. The result may be values itself.
func ZoneFile(recordType string, values []string) []string {
	switch recordType {
	case endpoint.RecordTypeA, endpoint.RecordTypeAAAA, endpoint.RecordTypeTXT:
		return values
	}
	spelled := make([]string, len(values))
	for i, value := range values {
		spelled[i] = rdata.ZoneFile(recordType, value)
		if IsServiceBinding(recordType) {
			// This key takes no value, and not every service takes an empty one for none.
			spelled[i] = strings.Replace(spelled[i], ` no-default-alpn=""`, " no-default-alpn", 1)
		}
	}
	return spelled
}

// AsExternalDNS returns canonical values as ExternalDNS spells them: in zone file syntax, except that
// only SRV and NAPTR values end in a final dot. The result may be values itself.
func AsExternalDNS(recordType string, values []string) []string {
	switch recordType {
	case endpoint.RecordTypeSRV, endpoint.RecordTypeNAPTR:
		return ZoneFile(recordType, values)
	case endpoint.RecordTypeHTTPS, endpoint.RecordTypeSVCB:
		spelled := ZoneFile(recordType, values)
		for i := range spelled {
			if strings.HasSuffix(spelled[i], ".") {
				spelled[i] = values[i]
			}
		}
		return spelled
	}
	return values
}

// IsServiceBinding reports whether recordType is HTTPS or SVCB, whose values have one syntax.
func IsServiceBinding(recordType string) bool {
	return recordType == endpoint.RecordTypeHTTPS || recordType == endpoint.RecordTypeSVCB
}

// Host returns a host name without its final dot, for a service that takes it as a field of its own.
// The root stays ".".
func Host(fqdn string) string { return cmp.Or(strings.TrimSuffix(fqdn, "."), ".") }
