package cloudflare

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/miekg/dns"
)

// maxSetContent bounds the contents of all the records of one name and type together.
const maxSetContent = 8192

// ZoneFile returns the record's value as it would be served, with or without final dots.
func (r Record) ZoneFile() string {
	if r.Priority != nil {
		return fmt.Sprint(*r.Priority, " ", r.Content)
	}
	return r.Content
}

// longString matches the first 255 bytes of a quoted string that has more.
var longString = regexp.MustCompile(`^"(\\\d{3}|\\\D|[^"\\]){255}[^"]`)

// format checks the value of r, and gives it the content that the service would show.
func (r *Record) format() answer {
	switch r.Type {
	case "A", "AAAA", "CNAME":
		return answer{}
	case "TXT":
		r.Content = splitLongString(r.Content)
		return answer{}
	case "MX":
		if r.Priority == nil {
			return invalid(9100, "priority is a required field.")
		}
	case "NS", "PTR":
	case "SRV", "CAA", "NAPTR", "HTTPS", "SVCB":
		if err := r.formatData(); err != nil {
			return invalid(9101, "data is missing or invalid: "+err.Error())
		}
	default:
		return invalid(9004, "DNS record type is invalid.")
	}
	if _, err := dns.NewRR(". 0 IN " + r.Type + " " + r.ZoneFile()); err != nil {
		return invalid(9009, "Content for "+r.Type+" record is invalid.")
	}
	return answer{}
}

func splitLongString(content string) string {
	head := longString.FindString(content)
	if head == "" {
		return content
	}
	end := len(head) - 1
	return content[:end] + `" ` + splitLongString(`"`+content[end:])
}

func (r *Record) formatData() error {
	var d struct {
		Priority, Weight, Port, Order, Preference       int
		Target, Tag, Value, Service, Regex, Replacement string
		// Flags is a number in CAA, and a string in NAPTR.
		Flags json.RawMessage
	}
	if err := json.Unmarshal(r.Data, &d); err != nil {
		return err
	}
	switch r.Type {
	case "SRV":
		r.Priority = &d.Priority
		r.Content = fmt.Sprintf("%d %d %s", d.Weight, d.Port, d.Target)
	case "CAA":
		r.Content = fmt.Sprintf("%s %s %q", d.Flags, d.Tag, d.Value)
	case "NAPTR":
		r.Content = fmt.Sprintf("%d %d %s %q %q %s", d.Order, d.Preference, d.Flags, d.Service, d.Regex, dns.Fqdn(d.Replacement))
	default:
		r.Content = strings.TrimSpace(fmt.Sprintf("%d %s %s", d.Priority, dns.Fqdn(d.Target), d.Value))
	}
	return nil
}
