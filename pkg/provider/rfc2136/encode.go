package rfc2136

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/miekg/dns"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// addSet adds the records of a set, with the given TTL.
func (u *update) addSet(set *endpoint.Record, ttl endpoint.TTL) {
	header := dns.RR_Header{Name: ".", Rrtype: typeCode(set.Type), Class: dns.ClassINET, Ttl: uint32(ttl)}
	if len(set.Values) == 0 || header.Rrtype == dns.TypeCNAME && len(set.Values) > 1 {
		u.err = cmp.Or(u.err, fmt.Errorf("%s %s cannot have %d values", set.Name, set.Type, len(set.Values)))
	}
	for _, value := range set.Values {
		if spells(set.Token, value) {
			value = set.Token
		}
		rr, err := encodeValue(header, value)
		if err == nil {
			err = u.add(set.Name, rr)
		}
		if err != nil {
			u.err = cmp.Or(u.err, fmt.Errorf("%s %s cannot hold %.300q: %w", set.Name, set.Type, value, err))
		}
	}
}

// addBare adds a record without data, whose class says what is meant.
func (u *update) addBare(name string, class, recordType uint16) {
	u.bare.Hdr = dns.RR_Header{Name: ".", Rrtype: recordType, Class: class}
	if err := u.add(name, &u.bare); err != nil {
		u.err = cmp.Or(u.err, fmt.Errorf("%q: %w", name, err))
	}
}

// add appends rr under name, in place of the root that its header names. The apex is written as a
// pointer to the message's first name, which is all the compression that size counts on.
func (u *update) add(name string, rr dns.RR) (err error) {
	if u.err != nil {
		return nil
	}
	labels, inZone := name[:max(0, len(name)-len(u.apex))], u.apex != "" && endpoint.InDomain(name, u.apex)
	if !inZone {
		labels = dns.Fqdn(name)
	}
	start := len(u.wire)
	wire := slices.Grow(u.wire, len(labels)+pointerSize+dns.Len(rr))
	wire = wire[:cap(wire)]
	end, err := dns.PackDomainName(cmp.Or(labels, "."), wire, start, nil, false)
	if err != nil || len(name) > endpoint.MaxNameLength {
		return errors.New("its name is not a DNS name")
	}
	root := end - 1 // rr's own name lands on the byte that ends this one
	if inZone {
		root = end
	}
	if end, err = dns.PackRR(rr, wire, root, nil, false); err != nil {
		return err
	}
	if inZone {
		binary.BigEndian.PutUint16(wire[root-1:], pointerFlag<<8|headerSize)
	}
	binary.BigEndian.PutUint16(wire[u.countAt:], uint16(uint16At(wire, u.countAt)+1))
	u.wire = wire[:end]
	return nil
}

// spells reports whether a set's token is the server's spelling of value.
func spells(token, value string) bool { return token != "" && strings.EqualFold(token, value+".") }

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
		return nil, errors.New("it is no address of that family")
	case dns.TypeCNAME:
		if _, ok := dns.IsDomainName(dns.Fqdn(value)); !ok {
			return nil, errors.New("it is not a DNS name")
		}
		return &dns.CNAME{Hdr: header, Target: dns.Fqdn(value)}, nil
	case dns.TypeTXT:
		return &dns.TXT{Hdr: header, Txt: splitTXT(value)}, nil
	}
	rr, err := dns.NewRR(". " + dns.Type(header.Rrtype).String() + " " + value)
	if err != nil || rr == nil {
		return nil, cmp.Or(err, errors.New("it is empty"))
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
			parts, start = append(parts, value[start:i]), 0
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
