package rfc2136

import (
	"errors"
	"fmt"

	"github.com/miekg/dns"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/stored"
)

// recordsOf returns the records of a set, with the given TTL.
func recordsOf(set *endpoint.Record, ttl endpoint.TTL, spelled spellings) ([]dns.RR, error) {
	header, err := headerOf(set.Name, dns.ClassINET, typeCode(set.Type))
	if err != nil {
		return nil, err
	}
	header.Ttl = uint32(ttl)
	// A server would keep only the last value of these types, and report no error.
	single := header.Rrtype == dns.TypeCNAME || header.Rrtype == dns.TypeDNAME
	if len(set.Values) == 0 || single && len(set.Values) > 1 {
		return nil, fmt.Errorf("%s %s cannot have %d values", set.Name, set.Type, len(set.Values))
	}
	records := make([]dns.RR, len(set.Values))
	for i, value := range set.Values {
		if records[i], err = encodeValue(header, spelled.of(set, value)); err != nil {
			return nil, fmt.Errorf("%s %s cannot hold %.300q: %w", set.Name, set.Type, value, err)
		}
	}
	return records, nil
}

func headerOf(name string, class, recordType uint16) (dns.RR_Header, error) {
	header := dns.RR_Header{Name: dns.Fqdn(name), Class: class, Rrtype: recordType}
	if _, ok := dns.IsDomainName(header.Name); !ok || len(name) > endpoint.MaxNameLength {
		return header, fmt.Errorf("%q is not a DNS name", name)
	}
	return header, nil
}

func encodeValue(header dns.RR_Header, value string) (dns.RR, error) {
	if header.Rrtype != dns.TypeCNAME {
		return stored.RR(header, value)
	}
	if _, ok := dns.IsDomainName(dns.Fqdn(value)); !ok {
		return nil, errors.New("it is not a DNS name")
	}
	return &dns.CNAME{Hdr: header, Target: dns.Fqdn(value)}, nil
}
