package rdata

import (
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"unicode"

	"github.com/miekg/dns"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// syntax is how the values of one record type are written.
type syntax struct {
	// form is what an error tells the user to write.
	form string
	// parse returns the canonical form of text, which has no white space around it.
	parse func(text string, host hostReader) (string, error)
}

func syntaxOf(recordType string) (_ syntax, known bool) {
	switch recordType {
	case endpoint.RecordTypeA:
		return syntax{"an IPv4 address, such as 192.0.2.1", parseA}, true
	case endpoint.RecordTypeAAAA:
		return syntax{"an IPv6 address, such as 2001:db8::1", parseAAAA}, true
	case endpoint.RecordTypeCNAME:
		return syntax{"a host name, such as www.example.com", parseCNAME}, true
	case endpoint.RecordTypeNS, endpoint.RecordTypePTR, endpoint.RecordTypeDNAME:
		return syntax{"a host name, such as host.example.com", parseLoneHost}, true
	case endpoint.RecordTypeTXT:
		return syntax{"one text, with or without quotes, such as v=spf1 -all", parseTXT}, true
	case endpoint.RecordTypeMX:
		return syntax{"PREFERENCE HOST, such as 10 mail.example.com", parseMX}, true
	case endpoint.RecordTypeSRV:
		return syntax{"PRIORITY WEIGHT PORT HOST, such as 10 5 5060 sip.example.com", parseSRV}, true
	case endpoint.RecordTypeCAA:
		return syntax{`FLAGS TAG "VALUE", such as 0 issue "ca.example.net"`, parseCAA}, true
	case endpoint.RecordTypeNAPTR:
		return syntax{`ORDER PREFERENCE "FLAGS" "SERVICE" "REGEXP" HOST, such as 100 10 "S" "SIP+D2U" "" _sip._udp.example.com`, parseNAPTR}, true
	case endpoint.RecordTypeHTTPS, endpoint.RecordTypeSVCB:
		return syntax{`PRIORITY HOST [KEY=VALUE ...], such as 1 . alpn="h2,h3"`, parseSVCB}, true
	}
	return syntax{}, false
}

// root is the host name that stands for "none" or "this name" in MX, SRV, NAPTR, HTTPS and SVCB.
const root = "."

// hostReader returns the canonical form of a host name in a value.
type hostReader func(text string) (string, error)

// parseHost is the hostReader for what users write.
func parseHost(text string) (string, error) {
	if text == root {
		return root, nil
	}
	if _, err := netip.ParseAddr(strings.TrimSuffix(text, ".")); err == nil {
		return "", errors.New("it has an IP address where a host name belongs")
	}
	host, err := endpoint.ParseName(text)
	if err != nil {
		return "", fmt.Errorf("its host name is no DNS name: %w", err)
	}
	return host, nil
}

// foldHost is the hostReader for what zones hold.
func foldHost(text string) (string, error) {
	if text == root {
		return root, nil
	}
	return endpoint.FoldName(text), nil
}

func parseA(text string, _ hostReader) (string, error) {
	address, err := netip.ParseAddr(strings.TrimSuffix(text, "."))
	if err != nil || !address.Unmap().Is4() {
		return "", errors.New("it is no IPv4 address")
	}
	return address.Unmap().String(), nil
}

func parseAAAA(text string, _ hostReader) (string, error) {
	address, err := netip.ParseAddr(text)
	if err != nil || address.Unmap().Is4() || address.Zone() != "" {
		return "", errors.New("it is no IPv6 address")
	}
	return address.String(), nil
}

// parseCNAME admits a wildcard, since a CNAME may point at a wildcard's own name.
func parseCNAME(text string, host hostReader) (string, error) {
	if text == root {
		return "", errors.New("it is the root")
	}
	return host(text)
}

func parseLoneHost(text string, host hostReader) (string, error) {
	if strings.HasPrefix(text, "*.") {
		return "", errors.New("it is a wildcard")
	}
	return parseCNAME(text, host)
}

func parseMX(text string, host hostReader) (string, error) {
	return parseNumbersAndHost(text, host, "preference")
}

func parseSRV(text string, host hostReader) (string, error) {
	return parseNumbersAndHost(text, host, "priority", "weight", "port")
}

// parseNumbersAndHost reads one 16-bit number for each of names, and then a host name.
func parseNumbersAndHost(text string, host hostReader, names ...string) (string, error) {
	fields := strings.Fields(text)
	if len(fields) != len(names)+1 {
		return "", fmt.Errorf("it needs %d fields and has %d", len(names)+1, len(fields))
	}
	for i, name := range names {
		number, err := strconv.ParseUint(fields[i], 10, 16)
		if err != nil {
			return "", fmt.Errorf("its %s is no number from 0 to 65535", name)
		}
		fields[i] = strconv.FormatUint(number, 10)
	}
	target, err := host(fields[len(names)])
	if err != nil {
		return "", err
	}
	fields[len(names)] = target
	return strings.Join(fields, " "), nil
}

func parseCAA(text string, _ hostReader) (string, error) {
	const maxLength = 255
	flagsText, rest := cutField(text)
	tag, value := cutField(rest)
	flags, err := strconv.ParseUint(flagsText, 10, 8)
	if err != nil {
		return "", errors.New("its flags are no number from 0 to 255")
	}
	tag = strings.ToLower(tag)
	if tag == "" || len(tag) > maxLength || strings.Trim(tag, "abcdefghijklmnopqrstuvwxyz0123456789") != "" {
		return "", errors.New("its tag is not a word of letters and digits")
	}
	if value == "" {
		return "", errors.New("it has no value")
	}
	if isQuotedStrings(value) {
		value = endpoint.UnquoteTXT(value)
	}
	if len(value) > maxLength {
		return "", fmt.Errorf("its value is longer than %d bytes", maxLength)
	}
	quoted := `"` + value + `"`
	if endpoint.QuoteTXT(value) != quoted {
		return "", errors.New("its value has a stray quote, a backslash or a character that is not printable ASCII")
	}
	return fmt.Sprintf("%d %s %s", flags, tag, quoted), nil
}

func parseNAPTR(text string, host hostReader) (string, error) {
	last := strings.LastIndexAny(text, " \t")
	if last < 0 || strings.HasSuffix(text, `"`) {
		return "", errors.New("it does not end in a host name or a dot")
	}
	replacement, err := host(text[last+1:])
	if err != nil {
		return "", err
	}
	if hasBackreference(text[:last]) {
		return "", errors.New(`a backslash in its regular expression must be doubled, as in \\1`)
	}
	data, err := throughWireFormat(endpoint.RecordTypeNAPTR, text[:last]+" "+root)
	if err != nil {
		return "", err
	}
	fields, complete := strings.CutSuffix(data, `" `+root)
	if !complete {
		return "", errors.New("it does not have three quoted strings before its host name")
	}
	return fields + `" ` + replacement, nil
}

// hasBackreference reports whether text has a lone backslash before one or two digits. A zone file
// drops that backslash, though whoever wrote it meant a part of the match.
func hasBackreference(text string) bool {
	pieces := strings.Split(strings.ReplaceAll(text, `\\`, "/"), `\`)
	for _, piece := range pieces[1:] {
		if digits := len(piece) - len(strings.TrimLeft(piece, "0123456789")); digits == 1 || digits == 2 {
			return true
		}
	}
	return false
}

func parseSVCB(text string, host hostReader) (string, error) {
	priority, rest := cutField(text)
	target, parameters := cutField(rest)
	head, err := parseNumbersAndHost(priority+" "+target, host, "priority")
	if err != nil {
		return "", err
	}
	const placeholder = "1 " + root
	data, err := throughWireFormat(endpoint.RecordTypeSVCB, placeholder+" "+parameters)
	if err != nil {
		return "", err
	}
	return head + strings.TrimPrefix(data, placeholder), nil
}

// throughWireFormat returns data as it reads after being packed and unpacked. That checks every
// length, and leaves one spelling of each escape and one order of parameters.
func throughWireFormat(recordType, data string) (string, error) {
	rr, err := parseRR(recordType, data)
	if err != nil {
		return "", err
	}
	wire := make([]byte, dns.Len(rr)+1)
	end, err := dns.PackRR(rr, wire, 0, nil, false)
	if err != nil {
		return "", fmt.Errorf("it cannot be stored: %w", err)
	}
	rr, _, err = dns.UnpackRR(wire[:end], 0)
	if err != nil {
		return "", fmt.Errorf("it cannot be stored: %w", err)
	}
	return dataOf(rr), nil
}

// cutField splits text at its first run of white space.
func cutField(text string) (field, rest string) {
	end := strings.IndexFunc(text, unicode.IsSpace)
	if end < 0 {
		return text, ""
	}
	return text[:end], strings.TrimSpace(text[end:])
}
