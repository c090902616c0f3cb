package rdata_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/endpoint/rdata"
)

type example struct{ recordType, text, want string }

func goodValues() []example {
	return []example{
		{"A", " 192.0.2.1\n", "192.0.2.1"},
		{"AAAA", "2001:0DB8:0::1", "2001:db8::1"},
		{"CNAME", "*.Example.com.", "*.example.com"},
		{"NS", "NS1.example.com.", "ns1.example.com"},
		{"PTR", "bücher.example", "xn--bcher-kva.example"},
		{"DNAME", "example.net.", "example.net"},
		{"MX", "010\tMail.example.com.", "10 mail.example.com"},
		{"MX", "0 .", "0 ."},
		{"SRV", "10  5 5060 sip.example.com.", "10 5 5060 sip.example.com"},
		{"CAA", "0 ISSUE ca.example; validationmethods=dns-01", `0 issue "ca.example; validationmethods=dns-01"`},
		{"CAA", `128 issuewild ";"`, `128 issuewild ";"`},
		{"CAA", `0 issue ""`, `0 issue ""`},
		{"NAPTR", `100 10 "S" "SIP+D2U" "" _sip._udp.Example.com.`, `100 10 "S" "SIP+D2U" "" _sip._udp.example.com`},
		{"NAPTR", `1 2 "u" "E2U+sip" "!^(.*);$!sip:\\1\064x y!" .`, `1 2 "u" "E2U+sip" "!^(.*);$!sip:\\1@x y!" .`},
		{"HTTPS", "1 . port=8443 alpn=h2,h3", `1 . alpn="h2,h3" port="8443"`},
		{"HTTPS", "0 CDN.example.net.", "0 cdn.example.net"},
		{"SVCB", `2 dns.example.net ipv6hint=2001:0db8::1 dohpath="/q{?dns}"`, `2 dns.example.net ipv6hint="2001:db8::1" dohpath="/q{?dns}"`},
		{"TXT", "v=spf1 -all\n", `"v=spf1 -all"`},
		{"TXT", `"v=spf1 " "-all"`, `"v=spf1 -all"`},
		{"TXT", "( \"v=DKIM1\\; \"\n  \"p=abc\" )", `"v=DKIM1; p=abc"`},
		{"TXT", `say "hi" \ é`, `"say \"hi\" \\ \195\169"`},
		{"TXT", "(a note)", `"(a note)"`},
		{"TXT", `""`, `""`},
		{"TXT", strings.Repeat("k", 256), `"` + strings.Repeat("k", 255) + `" "k"`},
	}
}

func TestParse(t *testing.T) {
	for _, e := range goodValues() {
		value, err := rdata.Parse(e.recordType, e.text)
		require.NoError(t, err, e)
		assert.Equal(t, e.want, value)
		checkCanonical(t, e.recordType, value)
	}
}

func TestAnErrorGivesTheCauseAndTheForm(t *testing.T) {
	for _, e := range []example{
		{"A", "192.0.2.1000", "no IPv4"}, {"A", "2001:db8::1", "no IPv4"}, {"AAAA", "192.0.2.1", "no IPv6"},
		{"CNAME", "192.0.2.1", "IP address"}, {"NS", ".", "root"}, {"NS", "*.example.com", "wildcard"}, {"PTR", "a b", "no DNS name"},
		{"MX", "mail.example.com", "2 fields and has 1"}, {"MX", "70000 mail.example.com", "preference"}, {"MX", "10 192.0.2.1", "IP address"},
		{"MX", "10 @", "no DNS name"}, {"SRV", "1 2 http a.example", "port"},
		{"CAA", "issue ca.example", "flags"}, {"CAA", "0 issue", "no value"}, {"CAA", `0 "issue" "a"`, "tag"}, {"CAA", `0 issue "a`, "stray quote"},
		{"NAPTR", `1 2 "u" "s" "!(a)!\1!" .`, "doubled"}, {"NAPTR", `1 2 "u" "s" ""`, "does not end"}, {"NAPTR", `1 2 "u" "s" .`, "no NAPTR"},
		{"HTTPS", "1 . speed=3", "no SVCB"}, {"HTTPS", "1 . port=1 port=2", "cannot be stored"}, {"HTTPS", "1 . port=1; alpn=h2", "semicolon"},
		{"HTTPS", "1 . port=1\n$INCLUDE /dev/null", "line break"}, {"SVCB", "alpn=h2", "fields"},
		{"TXT", " ", "empty"}, {"TXT", `"v=spf1 -all`, "quote"}, {"TXT", `"a" and "b"`, "quote"}, {"TXT", "p=ab\ncd", "line break"},
	} {
		_, err := rdata.Parse(e.recordType, e.text)
		require.ErrorContains(t, err, e.want, e)
		assert.ErrorContains(t, err, "the form for "+e.recordType+" is ", e)
	}
	_, err := rdata.Parse("SOA", "x")
	require.ErrorContains(t, err, "none of A, AAAA")
	_, err = rdata.Parse("TXT", strings.Repeat("x", 60_001))
	require.ErrorContains(t, err, "longer than 60000")
}

func TestListedRefusesNothing(t *testing.T) {
	for _, e := range []example{
		{"MX", "10 Odd/Name.example.", "10 odd/name.example"},
		{"HTTPS", "1 cdn.example. port=443 alpn=h2", `1 cdn.example alpn="h2" port="443"`},
		{"A", "lb.example.net", "lb.example.net"},
		{"MX", "nonsense", "nonsense"},
		{"TXT", `"a" "b"`, `"a" "b"`},
		{"LOC", "52 22 23 N", "52 22 23 N"},
	} {
		assert.Equal(t, e.want, rdata.Listed(e.recordType, e.text))
	}
}

// checkCanonical checks that value comes back the same by every way that leads to a zone and back.
func checkCanonical(t *testing.T, recordType, value string) {
	t.Helper()
	again, err := rdata.Parse(recordType, value)
	require.NoError(t, err, "%s %s", recordType, value)
	require.Equal(t, value, again)
	require.Equal(t, value, rdata.Listed(recordType, value))
	require.Equal(t, value, rdata.Listed(recordType, rdata.ZoneFile(recordType, value)))

	rr, err := rdata.ToRR(recordType, value)
	require.NoError(t, err, "%s %s", recordType, value)
	wire, err := (&dns.Msg{Answer: []dns.RR{rr}}).Pack()
	require.NoError(t, err, "%s %s", recordType, value)
	var received dns.Msg
	require.NoError(t, received.Unpack(wire))
	require.Equal(t, value, rdata.FromRR(received.Answer[0]))
}

func TestAnyTextSurvives(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		text := make([]byte, random.IntN(1200))
		for i := range text {
			text[i] = []byte{'"', '\\', ';', ' ', '1', 'a', byte(random.IntN(256))}[random.IntN(7)]
		}
		value, err := rdata.Parse("TXT", endpoint.QuoteTXT(string(text)))
		require.NoError(t, err)
		require.Equal(t, string(text), endpoint.UnquoteTXT(value))
		checkCanonical(t, "TXT", value)
	}
}

// TestWhatIsAcceptedIsCanonical damages good values at random.
func TestWhatIsAcceptedIsCanonical(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{"", " ", "\t", `"`, `\`, ".", ";", "(", ")", "0", "9", "A", "é", "=", ",", "@", "*"}
	examples := goodValues()
	accepted := 0
	for range 20_000 {
		e := examples[random.IntN(len(examples))]
		for range 1 + random.IntN(3) {
			start := random.IntN(len(e.text) + 1)
			end := min(len(e.text), start+random.IntN(3))
			e.text = e.text[:start] + pieces[random.IntN(len(pieces))] + e.text[end:]
		}
		if value, err := rdata.Parse(e.recordType, e.text); err == nil {
			accepted++
			checkCanonical(t, e.recordType, value)
		}
	}
	assert.Greater(t, accepted, 2000)
}

func FuzzParse(f *testing.F) {
	for _, e := range goodValues() {
		f.Add(e.recordType, e.text)
	}
	f.Fuzz(func(t *testing.T, recordType, text string) {
		rdata.Listed(recordType, text)
		if value, err := rdata.Parse(recordType, text); err == nil {
			checkCanonical(t, recordType, value)
		}
	})
}

func Example() {
	value, _ := rdata.Parse("MX", "10  Mail.Example.com.")
	fmt.Println(value)
	fmt.Println(rdata.ZoneFile("MX", value))
	_, err := rdata.Parse("MX", "mail.example.com")
	fmt.Println(err)
	// Output:
	// 10 mail.example.com
	// 10 mail.example.com.
	// it needs 2 fields and has 1; the form for MX is PREFERENCE HOST, such as 10 mail.example.com
}
