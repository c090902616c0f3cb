package route53

import (
	"math"
	"net/netip"
	"regexp"
	"strconv"
	"strings"

	"github.com/miekg/dns"
)

const (
	recordTypes    = "SOA A TXT NS CNAME MX NAPTR PTR SRV SPF AAAA CAA DS TLSA SSHFP SVCB HTTPS"
	maxValueLength = 4000
)

// quotedString matches a string of at most 255 characters, in which a digit is escaped only in octal.
const quotedString = `"(\\[0-3][0-7][0-7]|\\[^0-9]|[ !#-\[\]-~]){0,255}"`

var (
	txtValue   = regexp.MustCompile(`^(` + quotedString + ` ?)+$`)
	caaValue   = regexp.MustCompile(`^\d+ [A-Za-z0-9]+ ` + quotedString + `$`)
	naptrValue = regexp.MustCompile(`^\d+ \d+ (` + quotedString + ` ){3}\S+$`)
	// bindingValue has only the keys of RFC 9460.
	bindingValue = regexp.MustCompile(`^\d+ \S+( no-default-alpn| (mandatory|alpn|port|ipv4hint|ech|ipv6hint)=\S+)*$`)
)

func validValue(recordType, value string) bool {
	if strings.TrimSpace(value) == "" || len(value) > maxValueLength {
		return false
	}
	address, err := netip.ParseAddr(value)
	switch recordType {
	case "A":
		return err == nil && address.Is4()
	case "AAAA":
		return err == nil && address.Is6()
	case "TXT":
		return txtValue.MatchString(value)
	case "NAPTR":
		return naptrValue.MatchString(value)
	case "CAA":
		return caaValue.MatchString(value) && parses(recordType, value)
	case "HTTPS", "SVCB":
		return bindingValue.MatchString(value) && priority(value) <= math.MaxInt16 && parses(recordType, value)
	case "MX", "SRV", "NS", "PTR":
		return parses(recordType, value)
	}
	return true
}

func priority(value string) int {
	number, _ := strconv.Atoi(strings.Fields(value)[0])
	return number
}

// parses reads zone file syntax. As in Route 53, a final dot is optional.
func parses(recordType, value string) bool {
	_, err := dns.NewRR(". 0 IN " + recordType + " " + value)
	return err == nil
}
