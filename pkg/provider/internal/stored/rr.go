package stored

import (
	"errors"
	"net/netip"

	"github.com/miekg/dns"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/endpoint/rdata"
)

// RR returns the record with a header and a value. Addresses and texts are nearly all of a zone, so they
// are spared the parser of zone files.
func RR(header dns.RR_Header, value string) (dns.RR, error) {
	switch header.Rrtype {
	case dns.TypeA, dns.TypeAAAA:
		addr, _ := netip.ParseAddr(value)
		if header.Rrtype == dns.TypeA && addr.Is4() {
			return &dns.A{Hdr: header, A: addr.AsSlice()}, nil
		}
		if header.Rrtype == dns.TypeAAAA && addr.Is6() && addr.Zone() == "" {
			return &dns.AAAA{Hdr: header, AAAA: addr.AsSlice()}, nil
		}
		return nil, errors.New("it is not an address of that type")
	case dns.TypeTXT:
		return &dns.TXT{Hdr: header, Txt: splitTXT(rdata.ZoneFile(endpoint.RecordTypeTXT, value))}, nil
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
