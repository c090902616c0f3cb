package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/endpoint/rdata"
	"github.com/hostmaster-dns/hostmaster/test/lab"
)

// typedRecord is one name and type, with its values before and after a change, as a user writes them.
type typedRecord struct {
	name, recordType string
	first, second    []string
}

func typedRecords() []typedRecord {
	dkim := "v=DKIM1; k=rsa; p=" + strings.Repeat("AQab+/09", 50)
	return []typedRecord{
		{"example.org", "TXT", []string{"v=spf1 ip4:192.0.2.0/24 -all"}, []string{`"v=spf1 " "-all"`}},
		{"key._domainkey.example.com", "TXT", []string{dkim}, []string{`say "hi"; back\slash`}},
		{"example.org", "MX", []string{"10 MX.example.net."}, []string{"0 mx.example.net", "20 spare.example.net"}},
		{"_sip._tcp.example.com", "SRV", []string{"10 100 5060 sip.example.net."}, []string{"0 60 5061 a.example.net", "0 40 5061 b.example.net"}},
		{"sub.example.com", "NS", []string{"ns1.example.net"}, []string{"ns2.example.net.", "ns3.example.net"}},
		{"example.org", "CAA", []string{"0 issue ca.example.net"}, []string{`0 issue "ca.example.net; policy=ev"`, `128 issuewild ";"`}},
		{"1.2.0.192.in-addr.arpa", "PTR", []string{"one.example.net"}, []string{"two.example.net."}},
		{
			"voice.example.com", "NAPTR",
			[]string{`100 10 "S" "SIP+D2U" "" _sip._udp.example.net.`}, []string{`1 2 "U" "E2U+sip" "!^(.*)$!sip:\\1@example.net!" .`},
		},
		{"old.example.com", "DNAME", []string{"example.net"}, []string{"new.example.net."}},
		{"www.example.com", "HTTPS", []string{"1 . alpn=h2"}, []string{"1 cdn.example.net. port=8443 alpn=h3,h2 no-default-alpn"}},
		{"_8443._foo.example.com", "SVCB", []string{"0 svc.example.net."}, []string{"1 svc.example.net ipv6hint=2001:db8::1"}},
	}
}

func canonicalValues(t *testing.T, recordType string, texts []string) []string {
	values := mapped(texts, func(text string) string {
		value, err := rdata.Parse(recordType, text)
		require.NoError(t, err, text)
		return value
	})
	slices.Sort(values)
	return values
}

// typedObject returns a DNSEndpoint in the namespace default.
func typedObject(name string, entries []endpoint.Endpoint) map[string]any {
	return map[string]any{
		"apiVersion": "externaldns.k8s.io/v1alpha1", "kind": "DNSEndpoint",
		"metadata": map[string]any{"namespace": "default", "name": name},
		"spec":     map[string]any{"endpoints": entries},
	}
}

func managedTypeFlags() []string {
	return mapped(endpoint.RecordTypes(), func(recordType string) string { return "--managed-record-types=" + recordType })
}

// checkTypes creates, changes and deletes a record of each type. A type that the service lacks must be reported.
func checkTypes(t *testing.T, s typedService) {
	file := filepath.Join(t.TempDir(), "records.yaml")
	w := &world{T: t, backend: s.backend}
	w.flags = slices.Concat(s.backend.Flags(), s.flags, managedTypeFlags(), []string{
		"--source=crd", "--manifests=" + file, "--txt-owner-id=e2e", "--metrics-address=0", "--allow-mass-deletion",
	})
	records := typedRecords()
	for i, r := range records {
		if s.localMX && r.recordType == "MX" {
			intoZone := func(value string) string { return strings.Replace(value, "example.net", r.name, 1) }
			records[i].first = mapped(r.first, intoZone)
			records[i].second = mapped(r.second, intoZone)
		}
	}
	step := func(valuesOf func(typedRecord) []string) *process {
		var entries []endpoint.Endpoint
		for _, r := range records {
			if values := valuesOf(r); len(values) > 0 {
				entries = append(entries, endpoint.Endpoint{DNSName: r.name, RecordType: r.recordType, Targets: values})
			}
		}
		text, err := yaml.Marshal(typedObject("records", entries))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(file, text, 0o600))
		p := w.sync()
		for _, r := range records {
			want := valuesOf(r)
			if slices.Contains(s.lacks, r.recordType) {
				want = nil
			}
			got := s.read(t, r.name, r.recordType)
			assert.Equal(t, canonicalValues(t, r.recordType, want), canonicalValues(t, r.recordType, got), "%s %s", r.name, r.recordType)
		}
		return p
	}

	p := step(func(r typedRecord) []string { return r.first })
	for _, recordType := range s.lacks {
		p.says("UnsupportedType", recordType)
	}
	step(func(r typedRecord) []string { return r.second })
	step(func(typedRecord) []string { return nil })
	w.wantEmpty()
}

func TestRecordTypes(t *testing.T) {
	t.Parallel()
	for name, start := range typedServices() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkTypes(t, start(t))
		})
	}
}

func TestRecordTypesOnTheBuiltInServer(t *testing.T) {
	t.Parallel()
	var entries []endpoint.Endpoint
	for _, r := range typedRecords() {
		entries = append(entries, endpoint.Endpoint{DNSName: r.name, RecordType: r.recordType, Targets: r.second})
	}
	text, err := yaml.Marshal(typedObject("records", entries))
	require.NoError(t, err)
	file, addr := filepath.Join(t.TempDir(), "records.yaml"), lab.Loopback(lab.Port())
	require.NoError(t, os.WriteFile(file, text, 0o600))
	launch(t, append(managedTypeFlags(), "--source=crd", "--manifests="+file, "--provider=inmemory", "--serve-dns="+addr,
		"--inmemory-zone=example.com,example.org,in-addr.arpa", "--metrics-address=0", "--txt-owner-id=e2e")...)
	for _, r := range typedRecords() {
		until(t, "the zone of "+r.name+" is served", func() bool {
			values, _ := lab.Lookup(addr, lab.ZoneOf(r.name, append(testZones(), "in-addr.arpa")), dns.TypeSOA)
			return len(values) > 0
		})
		got := askServer(addr)(t, r.name, r.recordType)
		assert.Equal(t, canonicalValues(t, r.recordType, r.second), canonicalValues(t, r.recordType, got), "%s %s", r.name, r.recordType)
	}
	assert.Equal(t, []string{"www.new.example.net"}, askServer(addr)(t, "www.old.example.com", "CNAME"))
}
