package providertest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/miekg/dns"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/endpoint/rdata"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// typeSample is the states, in order, that one name is taken through.
type typeSample struct {
	label  string
	states [][]string
}

// sampleOf returns canonical values of a type, among them long and awkward ones.
func (s *suite) sampleOf(recordType string) (_ typeSample, known bool) {
	longHost := strings.Repeat(strings.Repeat("h", 59)+".", 3) + "example.net"
	switch recordType {
	case endpoint.RecordTypeTXT:
		return typeSample{"_note", [][]string{
			txt("v=spf1 ip4:192.0.2.0/24 -all").Values,
			txt("v=spf1 ip4:192.0.2.0/24 -all", "v=DKIM1; k=rsa; p="+strings.Repeat("AQab+/09", 250)).Values,
			txt(`"all in quotes"`, `a "b" "c" d`, `back\slash \065 \\`, " two  spaces ; (ends). ", "<&>").Values,
			txt(strings.Repeat("x", 254)+"é and ü", strings.Repeat("y", 254)+`""`, strings.Repeat("z", 510)).Values,
			txt(strings.Repeat("dG9rZW4h", 11)).Values, // a token that looks like an encrypted ownership record
		}}, true
	case endpoint.RecordTypeMX:
		if s.cfg.LocalMX {
			first, host := "first."+s.domain, "mx."+s.domain
			return typeSample{"mail", [][]string{{"10 " + host}, {"0 " + first, "10 " + host, "5 " + host, "65535 " + first}}}, true
		}
		return typeSample{"mail", [][]string{
			{"10 mx.example.net"}, {"0 first.example.net", "10 mx.example.net", "5 mx.example.net", "65535 " + longHost}, {"0 ."},
		}}, true
	case endpoint.RecordTypeSRV:
		// The weights of each priority add up to 100, since a server may give them as percentages.
		return typeSample{"_sip._tcp", [][]string{
			{"10 100 5060 sip.example.net"},
			{"0 60 5060 sip.example.net", "0 40 5061 sip.example.net", "65535 100 65535 " + longHost},
			{"0 100 0 ."},
		}}, true
	case endpoint.RecordTypeNS, endpoint.RecordTypePTR:
		return typeSample{"sub", [][]string{{"one.example.net"}, {"one.example.net", "two.example.net"}, {longHost}}}, true
	case endpoint.RecordTypeDNAME:
		return typeSample{"old", [][]string{{"example.net"}, {longHost}}}, true
	case endpoint.RecordTypeCAA:
		return typeSample{"www", [][]string{
			{`0 issue "ca.example.net"`},
			{`0 issue "ca.example.net"`, `128 issuewild ";"`, `0 iodef "mailto:Security@example.net"`},
			{`0 issue "ca.example.net; accounturi=https://ca.example.net/` + strings.Repeat("Ab", 90) + `"`},
		}}, true
	case endpoint.RecordTypeNAPTR:
		return typeSample{"voice", [][]string{
			{`100 10 "S" "SIP+D2U" "" _sip._udp.example.net`},
			{`100 10 "S" "SIP+D2U" "" _sip._udp.example.net`, `0 65535 "U" "E2U+sip" "!^\\+44(.*)$!sip:\\1@example.net;a=\"b c\"!" .`},
			{`1 1 "" "" "" ` + longHost},
		}}, true
	case endpoint.RecordTypeHTTPS, endpoint.RecordTypeSVCB:
		const everyKey = `2 svc.example.net mandatory="alpn,port" alpn="h3,h2" no-default-alpn="" port="8443" ` +
			`ipv4hint="192.0.2.1,192.0.2.2" ech="AAj+DQAEAQIDBA==" ipv6hint="2001:db8::1,2001:db8::2"`
		return typeSample{"svc", [][]string{{`1 . alpn="h2"`}, {`1 . alpn="h2"`, everyKey, "3 ."}, {"0 " + longHost}}}, true
	}
	return typeSample{}, false
}

// checkRecordTypes takes each declared type beyond the addresses through its sample.
func checkRecordTypes(c *trial) {
	for _, recordType := range c.info.RecordTypes {
		if endpoint.FamilyOf(recordType) == endpoint.FamilyAddresses {
			continue
		}
		sample, known := c.sampleOf(recordType)
		if !known {
			c.Errorf("the zone declares %q, which is none of endpoint.RecordTypes", recordType)
			continue
		}
		domain := c.domain
		if recordType == endpoint.RecordTypePTR {
			domain = cmp.Or(c.cfg.ReverseDomain, domain)
		}
		c.Run(recordType, func(t *testing.T) { checkRecordType(c.newTrialIn(t, domain), recordType, sample) })
	}
	c.run("Together", checkTypesTogether)
}

func checkRecordType(c *trial, recordType string, sample typeSample) {
	name := c.name(sample.label)
	var follow *follower
	if _, tracker := c.zone.(provider.Tracker); tracker {
		follow = &follower{trial: c}
		follow.copied, follow.cursor = c.list()
	}
	var wanted endpoint.Record
	for _, values := range sample.states {
		wanted = set(recordType, values...)
		c.publish(name, withTTL(600, wanted))
		normalized := c.normalize(name, []endpoint.Record{wanted})[0]
		listed := c.mirror[normalized.Key()]
		if !slices.Equal(listed.Properties, normalized.Properties) {
			c.Fatalf("List gave %s, with other properties than %s", &listed, &normalized)
		}
		if _, reader := c.zone.(provider.NameReader); reader {
			c.compare("Read of "+name, c.read(name, ""), sets{listed.Key(): listed}, identical)
		}
		if follow != nil {
			follow.catchUp()
		}
		c.answered(&normalized)
	}
	c.publish(name, withTTL(900, wanted))
	c.publish(name)
}

// checkTypesTogether shows that the sets of one name come and go without harm to each other.
func checkTypesTogether(c *trial) {
	name := c.name("www")
	wanted := []endpoint.Record{a("192.0.2.1")}
	for _, recordType := range []string{
		endpoint.RecordTypeTXT, endpoint.RecordTypeMX, endpoint.RecordTypeCAA, endpoint.RecordTypeNAPTR, endpoint.RecordTypeHTTPS,
	} {
		if sample, _ := c.sampleOf(recordType); c.info.Carries(recordType) {
			wanted = append(wanted, set(recordType, sample.states[1]...))
		}
	}
	for i := range len(wanted) + 1 {
		c.publish(name, wanted[i:]...)
	}
}

// answered waits until the DNS server gives exactly the values of wanted.
func (c *trial) answered(wanted *endpoint.Record) {
	c.Helper()
	if c.cfg.NameServer == "" {
		return
	}
	expected := &endpoint.Record{Type: wanted.Type, Values: wanted.Values}
	if c.cfg.OneTXTValue && wanted.Type == endpoint.RecordTypeTXT {
		expected.Values = expected.Values[:1]
	}
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		got, err := c.query(wanted.Name, wanted.Type)
		if err == nil && satisfies(&got, expected) {
			return
		}
		if time.Now().After(deadline) {
			c.Fatalf("the server answers with\n\t%s (error: %v), not\n\t%s", &got, err, wanted)
		}
	}
}

// query returns the set that the DNS server gives. That of a delegation comes as a referral.
func (c *trial) query(name, recordType string) (endpoint.Record, error) {
	found := endpoint.Record{Name: name, Type: recordType}
	question := new(dns.Msg).SetQuestion(name+".", dns.StringToType[recordType])
	reply, _, err := (&dns.Client{Net: "tcp"}).ExchangeContext(c.ctx, question, c.cfg.NameServer)
	if err != nil {
		return found, fmt.Errorf("query for %s %s: %w", name, recordType, err)
	}
	for _, rr := range slices.Concat(reply.Answer, reply.Ns) {
		if header := rr.Header(); header.Name == name+"." && header.Rrtype == dns.StringToType[recordType] {
			found.Values = append(found.Values, rdata.FromRR(rr))
		}
	}
	slices.Sort(found.Values)
	return found, nil
}
