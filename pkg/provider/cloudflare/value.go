package cloudflare

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/miekg/dns"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/endpoint/rdata"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/stored"
)

// data is the fields of one value, for the types that Cloudflare does not take as text.
type data interface {
	// zoneFile returns the value in zone file syntax.
	zoneFile() string
}

type srvData struct {
	Priority uint16 `json:"priority"`
	Weight   uint16 `json:"weight"`
	Port     uint16 `json:"port"`
	Target   string `json:"target"`
}

func (d *srvData) zoneFile() string {
	return fmt.Sprintf("%d %d %d %s", d.Priority, d.Weight, d.Port, d.Target)
}

type caaData struct {
	Flags uint8  `json:"flags"`
	Tag   string `json:"tag"`
	Value string `json:"value"`
}

func (d *caaData) zoneFile() string {
	return fmt.Sprintf("%d %s %s", d.Flags, d.Tag, endpoint.QuoteTXT(d.Value))
}

type naptrData struct {
	Order       uint16 `json:"order"`
	Preference  uint16 `json:"preference"`
	Flags       string `json:"flags"`
	Service     string `json:"service"`
	Regex       string `json:"regex"`
	Replacement string `json:"replacement"`
}

func (d *naptrData) zoneFile() string {
	return fmt.Sprintf("%d %d %s %s %s %s", d.Order, d.Preference,
		endpoint.QuoteTXT(d.Flags), endpoint.QuoteTXT(d.Service), endpoint.QuoteTXT(d.Regex), dns.Fqdn(d.Replacement))
}

// bindingData is that of HTTPS and SVCB. Value has the parameters.
type bindingData struct {
	Priority uint16 `json:"priority"`
	Target   string `json:"target"`
	Value    string `json:"value"`
}

func (d *bindingData) zoneFile() string {
	return fmt.Sprintf("%d %s %s", d.Priority, d.Target, d.Value)
}

// newData returns empty fields for a type, or nil if its values are text.
func newData(recordType string) data {
	switch recordType {
	case endpoint.RecordTypeSRV:
		return &srvData{}
	case endpoint.RecordTypeCAA:
		return &caaData{}
	case endpoint.RecordTypeNAPTR:
		return &naptrData{}
	case endpoint.RecordTypeHTTPS, endpoint.RecordTypeSVCB:
		return &bindingData{}
	}
	return nil
}

// value returns the value of e in canonical form.
func (e entry) value() string {
	text := e.Content
	if fields := newData(e.Type); fields != nil && json.Unmarshal(e.Data, fields) == nil {
		text = fields.zoneFile()
	} else if e.Priority != nil && (e.Type == endpoint.RecordTypeMX || e.Type == endpoint.RecordTypeSRV || e.Type == "URI") {
		text = fmt.Sprintf("%d %s", *e.Priority, e.Content)
	}
	return stored.Values(e.Type, []string{text})[0]
}

// withValue returns e with a canonical value in the fields that its type has for it.
func (e entry) withValue(value string) (entry, error) {
	if e.Type != endpoint.RecordTypeMX && newData(e.Type) == nil {
		e.Content = value
		return e, nil
	}
	rr, err := rdata.ToRR(e.Type, value)
	if err != nil {
		return e, err
	}
	if mx, ok := rr.(*dns.MX); ok {
		e.Priority = &mx.Preference
		e.Content = stored.Host(mx.Mx)
		return e, nil
	}
	e.Data, err = json.Marshal(dataOf(rr, stored.ZoneFile(e.Type, []string{value})[0]))
	return e, err
}

// dataOf returns the fields of rr, whose value in zone file syntax is text.
func dataOf(rr dns.RR, text string) data {
	unescape := func(field string) string { return endpoint.UnquoteTXT(`"` + field + `"`) }
	binding := func(rr *dns.SVCB) data {
		_, parameters, _ := strings.Cut(text, " "+rr.Target)
		return &bindingData{Priority: rr.Priority, Target: rr.Target, Value: strings.TrimSpace(parameters)}
	}
	switch rr := rr.(type) {
	case *dns.SRV:
		return &srvData{Priority: rr.Priority, Weight: rr.Weight, Port: rr.Port, Target: stored.Host(rr.Target)}
	case *dns.CAA:
		return &caaData{Flags: rr.Flag, Tag: rr.Tag, Value: unescape(rr.Value)}
	case *dns.NAPTR:
		return &naptrData{
			Order: rr.Order, Preference: rr.Preference, Replacement: stored.Host(rr.Replacement),
			Flags: unescape(rr.Flags), Service: unescape(rr.Service), Regex: unescape(rr.Regexp),
		}
	case *dns.HTTPS:
		return binding(&rr.SVCB)
	case *dns.SVCB:
		return binding(rr)
	}
	return nil
}
