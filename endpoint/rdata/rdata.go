// Package rdata reads the values of DNS records, and gives each one spelling. [endpoint.Record]
// describes that canonical form.
//
// A source passes what users wrote through [Parse]. A provider passes what it lists through [Listed]
// or [FromRR], and spells a value for its service with [ZoneFile] or [ToRR].
//
// It is apart from package endpoint so that a program which reads only Ingresses links no DNS library.
package rdata

import (
	"errors"
	"fmt"
	"strings"

	"github.com/miekg/dns"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// maxValueLength is the most bytes of a value, as it is written and in its canonical form. One DNS message holds 65,535.
const maxValueLength = 60_000

// Parse returns the canonical form of a value that a user wrote for a type in [endpoint.RecordTypes].
// The error gives the cause and the expected form, and leaves out the value.
func Parse(recordType, text string) (string, error) {
	syntax, known := syntaxOf(recordType)
	if !known {
		return "", fmt.Errorf("the record type is none of %s", strings.Join(endpoint.RecordTypes(), ", "))
	}
	if len(text) > maxValueLength {
		return "", fmt.Errorf("it is longer than %d bytes", maxValueLength)
	}
	value, err := syntax.parse(strings.TrimSpace(text), parseHost)
	if err != nil {
		return "", fmt.Errorf("%w; the form for %s is %s", err, recordType, syntax.form)
	}
	if len(value) > maxValueLength {
		return "", fmt.Errorf("it is longer than %d bytes once it is quoted", maxValueLength)
	}
	return value, nil
}

// Listed returns the canonical form of a value that a zone holds, given in zone file syntax with or
// without final dots. It refuses nothing, since a zone may hold what no user could ask for: a value
// that it cannot read is returned as it is. So is a TXT value, which must be deleted as it was read.
func Listed(recordType, stored string) string {
	syntax, known := syntaxOf(recordType)
	if !known || recordType == endpoint.RecordTypeTXT {
		return stored
	}
	value, err := syntax.parse(strings.TrimSpace(stored), foldHost)
	if err != nil {
		return stored
	}
	return value
}

// ZoneFile returns a canonical value as a zone file has it: its host name, if it has one, ends in a
// dot, and a text is in quotes.
func ZoneFile(recordType, value string) string {
	switch recordType {
	case endpoint.RecordTypeCNAME, endpoint.RecordTypeNS, endpoint.RecordTypePTR, endpoint.RecordTypeDNAME,
		endpoint.RecordTypeMX, endpoint.RecordTypeSRV, endpoint.RecordTypeNAPTR:
		return dns.Fqdn(value) // the host name is the last field
	case endpoint.RecordTypeHTTPS, endpoint.RecordTypeSVCB:
		priority, rest := cutField(value)
		target, parameters := cutField(rest)
		return strings.TrimSpace(priority + " " + dns.Fqdn(target) + " " + parameters)
	case endpoint.RecordTypeTXT:
		if endpoint.UnquoteTXT(value) == value {
			return endpoint.QuoteTXT(value)
		}
	}
	return value
}

// ToRR returns a canonical value as a typed record, such as a [*dns.MX], for a provider that needs
// its single fields or its wire format. The record has the root as its name, and no TTL.
func ToRR(recordType, value string) (dns.RR, error) {
	return parseRR(recordType, ZoneFile(recordType, value))
}

// FromRR returns the value of rr, as [Listed] would.
func FromRR(rr dns.RR) string {
	return Listed(dns.Type(rr.Header().Rrtype).String(), dataOf(rr))
}

// parseRR reads the data of one record in zone file syntax. It avoids [dns.NewRR], which follows $INCLUDE.
func parseRR(recordType, data string) (dns.RR, error) {
	if strings.ContainsAny(data, "\r\n") {
		return nil, errors.New("it has a line break")
	}
	parser := dns.NewZoneParser(strings.NewReader(". 0 IN "+recordType+" "+data+"\n"), ".", "")
	rr, ok := parser.Next()
	if !ok {
		return nil, fmt.Errorf("it is no %s record: %w", recordType, parser.Err())
	}
	if parser.Comment() != "" {
		return nil, errors.New("it has a semicolon outside quotes")
	}
	return rr, nil
}

// dataOf returns what follows the type in the zone file line of rr.
func dataOf(rr dns.RR) string { return strings.TrimPrefix(rr.String(), rr.Header().String()) }
