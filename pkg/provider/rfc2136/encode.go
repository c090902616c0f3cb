package rfc2136

import (
	"errors"
	"fmt"
	"net/netip"

	"github.com/miekg/dns"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/endpoint/rdata"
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
	switch header.Rrtype {
	case dns.TypeA, dns.TypeAAAA:
		addr, _ := netip.ParseAddr(value)
		if header.Rrtype == dns.TypeA && addr.Is4() {
			return &dns.A{Hdr: header, A: addr.AsSlice()}, nil
		}
		if header.Rrtype == dns.TypeAAAA && addr.Is6() {
			return &dns.AAAA{Hdr: header, AAAA: addr.AsSlice()}, nil
		}
		return nil, errors.New("it is not an address of that type")
	case dns.TypeCNAME:
		if _, ok := dns.IsDomainName(dns.Fqdn(value)); !ok {
			return nil, errors.New("it is not a DNS name")
		}
		return &dns.CNAME{Hdr: header, Target: dns.Fqdn(value)}, nil
	case dns.TypeTXT:
		return &dns.TXT{Hdr: header, Txt: splitTXT(value)}, nil
	}
	rr, err := rdata.ToRR(dns.Type(header.Rrtype).String(), value)
	if err != nil {
		return nil, err
	}
	*rr.Header() = header
	return rr, nil
}

// splitTXT returns the quoted strings of a value, still escaped, as [dns.TXT] has them.
func splitTXT(value string) (parts []string) {
	value = quotedTXT(value)
	start := 0
	for i := 0; i < len(value); i++ {
		switch {
		case value[i] == '\\':
			i++
		case value[i] == '"' && start == 0:
			start = i + 1
		case value[i] == '"':
			parts = append(parts, value[start:i])
			start = 0
		}
	}
	return parts
}

func quotedTXT(value string) string {
	if endpoint.UnquoteTXT(value) == value {
		return endpoint.QuoteTXT(value)
	}
	return value
}
