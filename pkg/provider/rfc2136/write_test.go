package rfc2136_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/test/lab"
)

func TestBINDConforms(t *testing.T) {
	t.Parallel()
	bind := startBIND(t, lab.BINDOptions{})
	conform(t, configFor(bind.Addr()), bind.Addr())
}

func TestWhatWasReadCanBeDeleted(t *testing.T) {
	t.Parallel()
	deleteOddRecords(t, &startBIND(t, lab.BINDOptions{Records: oddRecords()}).NameServer)
}

func oddRecords() []string {
	return []string{
		"Capitals.example.com 300 CNAME LB.Example.NET.",
		"inside.example.com 300 CNAME Capitals.EXAMPLE.com.",
		`split.example.com 300 TXT "one" "two" ""`,
		`split.example.com 300 TXT "onetwo"`,
		`escapes.example.com 0 TXT "a\"b\\c\000\200; d"`,
		`odd\.label\032.example.com 300 TXT ""`,
		"mapped.example.com 300 AAAA ::ffff:192.0.2.1",
		"mail.example.com 300 MX 10 Mail.Example.NET.",
		`private.example.com 300 TYPE65280 \# 2 abcd`,
	}
}

func deleteOddRecords(t *testing.T, server *lab.NameServer) {
	zone := open(t, configFor(server.Addr()))
	sets, _ := list(t, zone)
	assert.Equal(t, []string{"lb.example.net"}, sets["capitals.example.com CNAME"].Values)
	assert.Equal(t, []string{`"one" "two" ""`, `"onetwo"`}, sets["split.example.com TXT"].Values)
	assert.Equal(t, "a\"b\\c\x00\xc8; d", endpoint.UnquoteTXT(sets["escapes.example.com TXT"].Values[0]))
	for _, read := range sets {
		if read.Name != apex {
			require.NoError(t, apply(t, zone, change(endpoint.Edit{Old: read})), read.String())
		}
	}
	sets, _ = list(t, zone)
	assert.Len(t, sets, 2, "the SOA and the NS")
}

func TestClashesThatTheServerWouldDropSilently(t *testing.T) {
	t.Parallel()
	address, alias := set("www", "A", "192.0.2.1"), set("www", "CNAME", "lb.example.net")
	for name, c := range map[string]struct {
		zone  []string
		edits []endpoint.Edit
	}{
		"address beside a CNAME": {[]string{alias.String()}, []endpoint.Edit{{New: address}}},
		"CNAME over a CNAME":     {[]string{"www.example.com 300 CNAME other.example.net"}, []endpoint.Edit{{New: alias}}},
		"CNAME beside a TXT":     {[]string{`www.example.com 300 TXT "x"`}, []endpoint.Edit{{New: alias}}},
		"switch beside a new MX": {
			[]string{address.String(), "www.example.com 300 MX 10 mail.example.net"}, []endpoint.Edit{{Old: address}, {New: alias}},
		},
		"switch beside a new AAAA": {
			[]string{address.String(), "www.example.com 300 AAAA 2001:db8::1"}, []endpoint.Edit{{Old: address}, {New: alias}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			bind := startBIND(t, lab.BINDOptions{Records: c.zone})
			edits := append([]endpoint.Edit{{New: set("owner", "TXT", `"ours"`)}}, c.edits...)
			requireFailure(t, provider.FailureConflict, apply(t, open(t, configFor(bind.Addr())), change(edits...)))
			requireRecords(t, bind, c.zone...)
		})
	}
}

func TestVacantNameMustHoldNothingAtAll(t *testing.T) {
	t.Parallel()
	theirs := "www.example.com 300 MX 10 mail.example.net"
	bind := startBIND(t, lab.BINDOptions{Records: []string{theirs}})
	requireFailure(t, provider.FailureConflict, apply(t, open(t, configFor(bind.Addr())), create("www")))
	requireRecords(t, bind, theirs)
}

func TestTwoChangesMayRelyOnOneSet(t *testing.T) {
	t.Parallel()
	shared := set("owner", "TXT", `"ours"`)
	bind := startBIND(t, lab.BINDOptions{Records: []string{shared.String()}})
	one, two := create("one"), create("two")
	one.Unchanged, two.Unchanged = []endpoint.Record{*shared}, []endpoint.Record{*shared}
	require.NoError(t, apply(t, open(t, configFor(bind.Addr())), one, two))
}

func TestBadRecordsAreRejected(t *testing.T) {
	t.Parallel()
	bind := startBIND(t, lab.BINDOptions{})
	zone := open(t, configFor(bind.Addr()))
	var addresses []string
	for i := range 101 {
		addresses = append(addresses, fmt.Sprint("192.0.2.", i))
	}
	for says, bad := range map[string]*endpoint.Record{
		"REFUSED":        set("under_score", "A", "192.0.2.1"),
		"SERVFAIL":       set("many", "A", addresses...),
		"NOTZONE":        {Name: "www.example.org", Type: "A", Values: addresses[:1]},
		"both CNAME and": set("a-good", "CNAME", "lb.example.net"),
		"do not fit":     set("huge", "TXT", `"a"`, endpoint.QuoteTXT(strings.Repeat("x", 65200))),
		"that type":      set("six", "A", "2001:db8::1"),
		"not a DNS name": set(strings.Repeat("x", 64), "A", "192.0.2.1"),
		"have 2 values":  set("two", "CNAME", "a.example.net", "b.example.net"),
	} {
		requireFailure(t, provider.FailureRejected, apply(t, zone, create("good"), change(endpoint.Edit{New: bad})), says)
	}
	assert.Zero(t, counts(t, bind).Updates)
	requireRecords(t, bind)
}

func TestMissingRightToUpdateIsDenied(t *testing.T) {
	t.Parallel()
	bind := startBIND(t, lab.BINDOptions{Rights: "allow-transfer { key lab; };"})
	requireFailure(t, provider.FailureDenied, apply(t, open(t, configFor(bind.Addr())), create("www")), "REFUSED", "allow-update")
}

func TestNameOutsideTheUpdatePolicyIsRejected(t *testing.T) {
	t.Parallel()
	bind := startBIND(t, lab.BINDOptions{Rights: "update-policy { grant lab subdomain apps.example.com ANY; };"})
	zone := open(t, configFor(bind.Addr()))
	requireFailure(t, provider.FailureRejected, apply(t, zone, create("www.apps"), create("www")), "REFUSED")
	require.NoError(t, apply(t, zone, create("www.apps")))
}

func TestMessagesFillUp(t *testing.T) {
	t.Parallel()
	bind := startBIND(t, lab.BINDOptions{})
	zone := open(t, configFor(bind.Addr()))
	all := batches(zone, 1000)
	assert.Len(t, all, 3, "a name with its ownership record takes about 190 bytes")
	for _, batch := range all {
		require.NoError(t, apply(t, zone, batch...))
	}
	sets, _ := list(t, zone)
	assert.Len(t, sets, 2002)
}

func TestBINDWantsAnAddressForAnMXHostInTheZone(t *testing.T) {
	t.Parallel()
	zone := open(t, configFor(startBIND(t, lab.BINDOptions{}).Addr()))
	mx := change(endpoint.Edit{New: set("mail", "MX", "10 mx.example.com")})
	requireFailure(t, provider.FailureRejected, apply(t, zone, mx), "REFUSED")
	require.NoError(t, apply(t, zone, create("mx")))
	require.NoError(t, apply(t, zone, mx))
}
