package inmemory

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/miekg/dns"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/stored"
)

// recordSet is a stored set, with its values ready to be served.
type recordSet struct {
	endpoint.Record
	rrs []dns.RR
}

func find(sets []recordSet, rrType uint16) *recordSet {
	for i := range sets {
		if sets[i].rrs[0].Header().Rrtype == rrType {
			return &sets[i]
		}
	}
	return nil
}

// compile returns what is stored for record, or says why it could not be served.
func compile(record *endpoint.Record) (recordSet, error) {
	set := recordSet{Record: endpoint.Record{Name: record.Name, Type: record.Type, TTL: record.TTL}}
	set.Values = stored.Values(set.Type, slices.Clone(record.Values))
	redirects := record.Type == endpoint.RecordTypeNS || record.Type == endpoint.RecordTypeDNAME
	owner := record.Name + "."
	_, isName := dns.IsDomainName(owner)
	switch {
	case !isName || strings.Trim(record.Name, "abcdefghijklmnopqrstuvwxyz0123456789.-_*/") != "":
		return set, errors.New("it is not a DNS name")
	case record.SetIdentifier != "":
		return set, errors.New("set identifiers are not supported")
	case dns.StringToType[record.Type] == dns.TypeNone:
		return set, errors.New("the type is not supported")
	case record.TTL < 0 || record.TTL > math.MaxInt32:
		return set, errors.New("the TTL is out of range")
	case len(set.Values) == 0:
		return set, errors.New("it has no value")
	case len(set.Values) > 1 && (record.Type == endpoint.RecordTypeCNAME || record.Type == endpoint.RecordTypeDNAME):
		return set, fmt.Errorf("a %s has one value", record.Type)
	case redirects && strings.HasPrefix(record.Name, "*."): // RFC 4592 gives them no meaning
		return set, errors.New("a wildcard cannot have this type")
	}
	header := dns.RR_Header{Name: owner, Class: dns.ClassINET, Rrtype: dns.StringToType[record.Type], Ttl: uint32(record.TTL)}
	for _, value := range set.Values {
		rr, err := parseValue(header, value)
		if err != nil {
			return set, fmt.Errorf("%q is not a value of that type", value)
		}
		set.rrs = append(set.rrs, rr)
	}
	if answer := (dns.Msg{Answer: set.rrs, Compress: true}); answer.Len() > dns.MaxMsgSize-dns.MinMsgSize {
		return set, errors.New("it is too large for a DNS message")
	}
	return set, nil
}

func parseValue(header dns.RR_Header, value string) (dns.RR, error) {
	if header.Rrtype == dns.TypeTXT {
		value = endpoint.QuoteTXT(endpoint.UnquoteTXT(value))
	}
	// The parser would take these for a record without data, and for the end of the record.
	if strings.TrimSpace(value) == "" || strings.ContainsFunc(value, unicode.IsControl) {
		return nil, dns.ErrRdata
	}
	return stored.RR(header, value)
}
