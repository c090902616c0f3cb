package rfc2136

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"github.com/miekg/dns"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/endpoint/rdata"
)

// answer is one record as it was read.
type answer struct {
	name, value string
	recordType  uint16
	ttl         uint32
	// spelling is the value as the server has it, if that is not what value would be sent as.
	spelling string
	// serial is set in an SOA.
	serial uint32
}

func (a answer) record() endpoint.Record {
	return endpoint.Record{Name: a.name, Type: dns.Type(a.recordType).String(), TTL: endpoint.TTL(a.ttl), Values: []string{a.value}}
}

// typeCode returns the number of a type, also of one that is only known as TYPEn.
func typeCode(name string) uint16 {
	if code, ok := dns.StringToType[name]; ok {
		return code
	}
	code, _ := strconv.ParseUint(strings.TrimPrefix(name, "TYPE"), 10, 16)
	return uint16(code)
}

func isDNSSEC(recordType uint16) bool {
	const signingState = 65534 // BIND's private type
	switch recordType {
	case dns.TypeRRSIG, dns.TypeNSEC, dns.TypeNSEC3, dns.TypeNSEC3PARAM, dns.TypeDNSKEY, dns.TypeDS, dns.TypeCDS, dns.TypeCDNSKEY, signingState:
		return true
	}
	return false
}

// decode reads the record whose data ends wire.
func decode(header dns.RR_Header, wire []byte) (a answer, err error) {
	a = answer{name: endpoint.FoldName(header.Name), recordType: header.Rrtype, ttl: header.Ttl}
	dataAt := len(wire) - int(header.Rdlength)
	switch header.Rrtype {
	case dns.TypeA, dns.TypeAAAA:
		addr, ok := netip.AddrFromSlice(wire[dataAt:])
		if !ok {
			return a, errMalformed
		}
		a.value = addr.String()
		return a, nil
	case dns.TypeTXT:
		a.value, err = decodeTXT(wire[dataAt:])
		return a, err
	}
	rr, _, err := dns.UnpackRRWithHeader(header, wire, dataAt)
	if err != nil {
		// Nothing is done with such a value, so an odd one must not make the zone unreadable.
		a.value = fmt.Sprintf(`\# %d %x`, header.Rdlength, wire[dataAt:])
		return a, nil
	}
	switch rr := rr.(type) {
	case *dns.CNAME:
		a.value = endpoint.FoldName(rr.Target)
		if a.value+"." != rr.Target {
			a.spelling = rr.Target
		}
	case *dns.SOA: // without the serial, which would change the apex with every write
		a.value = rr.Ns + " " + rr.Mbox
		a.serial = rr.Serial
	default:
		text := rr.String()
		text = text[strings.LastIndexByte(text, '\t')+1:]
		recordType := dns.Type(header.Rrtype).String()
		a.value = rdata.Listed(recordType, text)
		if rdata.ZoneFile(recordType, a.value) != text {
			a.spelling = text
		}
	}
	return a, nil
}

// decodeTXT keeps the borders between strings, since a prerequisite has to repeat them.
func decodeTXT(data []byte) (value string, err error) {
	for len(data) > 0 {
		end := 1 + int(data[0])
		if end > len(data) {
			return "", errMalformed
		}
		if value != "" {
			value += " "
		}
		value += endpoint.QuoteTXT(string(data[1:end]))
		data = data[end:]
	}
	return value, nil
}
