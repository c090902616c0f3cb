package crd_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/crd"
)

// objects reads one DNSEndpoint whose entries are given without their braces.
func objects(t *testing.T, opts source.Options, entries ...string) *source.Objects {
	t.Helper()
	manifest := "apiVersion: externaldns.k8s.io/v1alpha1\nkind: DNSEndpoint\nmetadata: {namespace: shop, name: extra}\n" +
		"spec:\n  endpoints:\n  - {" + strings.Join(entries, "}\n  - {") + "}\n"
	path := filepath.Join(t.TempDir(), "extra.yaml")
	require.NoError(t, os.WriteFile(path, []byte(manifest), 0o600))
	kind, err := crd.Kind(crd.Options{})
	require.NoError(t, err)
	opts.Kinds = []source.AnyKind{kind}
	all, err := source.FromManifests([]string{path}, opts)
	require.NoError(t, err)
	return all
}

func read(t *testing.T, opts source.Options, entries ...string) *endpoint.Claim {
	t.Helper()
	traces, err := objects(t, opts, entries...).Explain(t.Context(), "crd/shop/extra")
	require.NoError(t, err)
	require.Len(t, traces, 1)
	return traces[0].Claim
}

func lines(claim *endpoint.Claim) (out []string) {
	records := claim.Records
	if len(claim.Names) > 0 {
		e := claim.Endpoints()[0]
		records = []endpoint.ClaimedRecord{{Name: e.DNSName, Type: e.RecordType, SetIdentifier: e.SetIdentifier, TTL: e.RecordTTL, Values: e.Targets}}
	}
	for _, r := range records {
		set := endpoint.Record{Name: r.Name, Type: r.Type, SetIdentifier: r.SetIdentifier, TTL: r.TTL, Values: r.Values, Properties: r.Properties}
		out = append(out, strings.TrimSpace(set.String()))
	}
	return out
}

func TestEntries(t *testing.T) {
	const (
		host = "dnsName: a.test, "
		mx   = host + "recordType: MX, targets: [10 MX.test.]"
		txt  = host + "recordType: TXT, targets: [v=spf1 -all]"
	)
	typed := []string{"a.test MX 10 mx.test", `a.test TXT "v=spf1 -all"`}
	for name, test := range map[string]struct {
		opts          source.Options
		entries, want []string
	}{
		"as people type it": {
			entries: []string{"dnsName: A.Test., recordType: ' cname', targets: [B.test.], recordTTL: 60, setIdentifier: blue"},
			want:    []string{`a.test 60 CNAME b.test set="blue"`},
		},
		"one set of addresses": {
			entries: []string{host + "recordType: A, targets: [192.0.2.2, 192.0.2.1], recordTTL: 60, setIdentifier: blue"},
			want:    []string{`a.test 60 A 192.0.2.1,192.0.2.2 set="blue"`},
		},
		"two entries for one set": {
			entries: []string{txt, host + `recordType: TXT, targets: ['"other"'], recordTTL: 60`},
			want:    []string{`a.test TXT "other","v=spf1 -all"`},
		},
		"properties": {
			entries: []string{host + "recordType: A, targets: [lb.test], providerSpecific: [{name: alias, value: 'True'}, " +
				"{name: external-dns.alpha.kubernetes.io/cloudflare-proxied, value: 'true'}]"},
			want: []string{`a.test A lb.test alias="true" external-dns.kubernetes.io/cloudflare-proxied="true"`},
		},
		"no address yet": {entries: []string{host + "recordType: AAAA"}, want: []string{"a.test A"}},
		"default targets": {
			opts:    source.Options{DefaultTargets: []string{"192.0.2.9,2001:db8::9"}},
			entries: []string{host + "recordType: A", "dnsName: b.test, recordType: A, targets: [192.0.2.1]", "dnsName: c.test, recordType: CNAME"},
			want:    []string{"a.test A 192.0.2.9", "a.test AAAA 2001:db8::9", "b.test A 192.0.2.1", "c.test A"},
		},
		"forced targets": {
			opts:    source.Options{DefaultTargets: []string{"lb.test"}, ForceDefaultTargets: true},
			entries: []string{mx, txt, "dnsName: b.test, recordType: A, targets: [192.0.2.1]"},
			want:    []string{typed[0], typed[1], "b.test CNAME lb.test"},
		},
		"network filter": {
			opts:    source.Options{TargetNets: []string{"192.0.2.0/24"}},
			entries: []string{mx, txt, "dnsName: b.test, recordType: A, targets: [192.0.2.1, 10.0.0.1]", "dnsName: c.test, recordType: A, targets: [10.0.0.1]"},
			want:    []string{typed[0], typed[1], "b.test A 192.0.2.1"},
		},
		"NAT64": {
			opts:    source.Options{NAT64Networks: []string{"64:ff9b::/96"}},
			entries: []string{host + "recordType: AAAA, targets: ['64:ff9b::c000:201']"},
			want:    []string{"a.test A 192.0.2.1", "a.test AAAA 64:ff9b::c000:201"},
		},
		"default TTL and alias": {
			opts:    source.Options{MinTTL: time.Minute, PreferAlias: true},
			entries: []string{mx, "dnsName: b.test, recordType: CNAME, targets: [lb.test], recordTTL: 5"},
			want:    []string{"a.test 60 MX 10 mx.test", `b.test 5 CNAME lb.test alias="true"`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			claim := read(t, test.opts, test.entries...)
			assert.Equal(t, test.want, lines(claim))
			assert.Empty(t, claim.Extras().Warnings)
			assert.Empty(t, claim.Extras().Unclear)
		})
	}
}

func TestBadEntryAffectsNoOther(t *testing.T) {
	const good = "dnsName: good.test, recordType: A, targets: [192.0.2.1]"
	for entry, want := range map[string]struct{ says, unclear string }{
		"dnsName: a.test, recordType: MX, targets: [10 mx.test, mx.test]": {`[1].targets: "mx.test": it needs 2 fields and has 1; the form for MX is PREFERENCE HOST`, "[]"},
		"dnsName: a.test, recordType: A, targets: [lb.test]":              {`[1].targets: "lb.test": it is no IPv4 address`, `["a.test"]`},
		"dnsName: a.test, recordType: TXTT, targets: [x]":                 {`[1].recordType: "TXTT" is not a record type`, `["a.test"]`},
		"dnsName: a.test, targets: [192.0.2.1]":                           {`[1].recordType: ""`, `["a.test"]`},
		"dnsName: a.test, recordType: TXT":                                {"[1].targets: there are none", `["a.test"]`},
		"dnsName: a.test, recordType: TXT, targets: [x], recordTTL: -1":   {"[1].recordTTL: -1", "[]"},
		"dnsName: a.test, recordType: PTR, targets: [b.test]":             {"in-addr.arpa", `[""]`},
		"dnsName: a..test, recordType: A, targets: [192.0.2.1]":           {`[1].dnsName: "a..test" is not a DNS name`, `[""]`},
		"recordType: A, targets: [192.0.2.1]":                             {"[1].dnsName: it is missing", `[""]`},
		"dnsName: a.test, recordType: CNAME, targets: [c.test, b.test]":   {"gets only b.test", "[]"},
		"dnsName: good.test, recordType: CNAME, targets: [b.test]":        {"[1]: a CNAME cannot share good.test", "[]"},
	} {
		claim := read(t, source.Options{}, good, entry)
		said := []string{fmt.Sprint(claim.Extras().Warnings)}
		for _, record := range claim.Records {
			said = append(said, record.Problem)
			assert.True(t, record.Problem == "" || record.Values == nil, entry)
		}
		assert.Contains(t, fmt.Sprint(said), want.says, entry)
		assert.Equal(t, want.unclear, fmt.Sprintf("%q", claim.Extras().Unclear), entry)
		assert.Contains(t, lines(claim), "good.test A 192.0.2.1", entry)
		assert.Empty(t, claim.Problem, entry)
	}
}

func TestAMistypedTypeTakesNoValueFromASharedSet(t *testing.T) {
	const host = "dnsName: a.test, "
	good := []string{host + "recordType: A, targets: [192.0.2.1]", host + "recordType: TXT, targets: [one]"}
	for mistyped, kept := range map[string][]string{
		host + "recordType: AA, targets: [192.0.2.2]":                   {"A"},
		host + "targets: [192.0.2.2]":                                   {"A"},
		host + "recordType: TXTT, targets: [v=spf1 -all]":               {"TXT"},
		host + "recordType: MXX, targets: [10 mx.test]":                 nil,
		host + "recordType: AA, targets: [192.0.2.2], setIdentifier: b": nil,
		"dnsName: b.test, recordType: AA, targets: [192.0.2.2]":         nil,
	} {
		var got []string
		for _, record := range read(t, source.Options{}, good[0], good[1], mistyped).Records {
			if record.Problem != "" && record.Type != "UNKNOWN" {
				assert.Contains(t, record.Problem, "[2].recordType")
				assert.Empty(t, record.Values)
				got = append(got, record.Type)
			}
		}
		assert.Equal(t, kept, got, mistyped)
	}
}

func TestOptions(t *testing.T) {
	kind, err := crd.Kind(crd.Options{APIVersion: "dns.example.com/v2", Kind: "Entry"})
	require.NoError(t, err)
	assert.Equal(t, source.Resource[crd.DNSEndpoint]{Group: "dns.example.com", Kind: "Entry", Plural: "entries", Versions: []string{"v2"}}, kind.Resource)
	for _, bad := range []crd.Options{{APIVersion: "v1"}, {APIVersion: "a/b/c"}, {Kind: "../secrets"}} {
		_, err := crd.Kind(bad)
		assert.Error(t, err, "%v", bad)
	}
}

func TestEndpointsAreAsExternalDNSWantsThem(t *testing.T) {
	all, err := source.NewSource(t.Context(), objects(t, source.Options{},
		"dnsName: a.test, recordType: MX, targets: [10 mx.test.]",
		`dnsName: a.test, recordType: NAPTR, targets: ['1 2 "S" "SIP+D2U" "" sip.test']`,
		"dnsName: a.test, recordType: SRV, targets: [0 5 5060 sip.test, 0 0 0 .]",
		"dnsName: a.test, recordType: TXT, targets: [v=spf1 -all]",
		`dnsName: b.test, recordType: TXT, targets: ['"v=spf1 -all"']`,
		"dnsName: c.test, recordType: TXTT, targets: [x]",
	), source.Options{})
	require.NoError(t, err)
	endpoints, err := all.Endpoints(t.Context())
	require.NoError(t, err)
	var got []string
	for _, e := range endpoints {
		got = append(got, e.DNSName+" "+e.RecordType+" "+strings.Join(e.Targets, ","))
		assert.Empty(t, e.ProviderSpecific)
	}
	assert.ElementsMatch(t, []string{
		"a.test MX 10 mx.test", `a.test NAPTR 1 2 "S" "SIP+D2U" "" sip.test.`, "a.test SRV 0 0 0 .,0 5 5060 sip.test.",
		"a.test TXT v=spf1 -all", `b.test TXT "v=spf1 -all"`,
	}, got)
}
