// Package stored holds what providers share in dealing with stored sets: the form that the contract
// asks for, and the comparison with what a change relies on.
package stored

import (
	"net/netip"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/endpoint/rdata"
)

// Values makes the values of a set canonical, sorted and distinct, in place. It refuses none.
func Values(recordType string, values []string) []string {
	for i, value := range values {
		switch recordType {
		case endpoint.RecordTypeA, endpoint.RecordTypeTXT:
		case endpoint.RecordTypeCNAME:
			values[i] = endpoint.FoldName(value)
		case endpoint.RecordTypeAAAA:
			if address, err := netip.ParseAddr(value); err == nil {
				values[i] = address.String()
			}
		default:
			values[i] = rdata.Listed(recordType, value)
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}
