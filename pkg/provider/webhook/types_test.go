package webhook_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/webhook"
	"github.com/hostmaster-dns/hostmaster/test/fake/plugin"
)

// publishTyped creates a set as the controller would: normalized first.
func publishTyped(t *testing.T, zone provider.Zone, set endpoint.Record) error {
	t.Helper()
	sets, err := zone.(provider.Normalizer).Normalize(t.Context(), []endpoint.Record{set})
	require.NoError(t, err)
	return zone.Apply(t.Context(), []endpoint.Change{{Name: set.Name, Owner: "test", Edits: []endpoint.Edit{{New: &sets[0]}}}})
}

func zoneOfPlugin(t *testing.T, p *plugin.Plugin) provider.Zone {
	t.Helper()
	zones, err := open(t, serve(t, p)).Zones(t.Context())
	require.NoError(t, err)
	return zones[0]
}

func TestPluginsGetValuesAsExternalDNSSendsThem(t *testing.T) {
	quoted := endpoint.ProviderSpecific{{Name: endpoint.QuotedProperty, Value: "true"}}
	for _, c := range []struct {
		recordType, value, sent string
		properties              endpoint.ProviderSpecific
	}{
		{"MX", "10 mx.example.net", "10 mx.example.net", nil},
		{"SRV", "1 2 3 sip.example.net", "1 2 3 sip.example.net.", nil},
		{"NAPTR", `1 2 "S" "SIP+D2U" "" sip.example.net`, `1 2 "S" "SIP+D2U" "" sip.example.net.`, nil},
		{"HTTPS", `1 cdn.example.net alpn="h2"`, `1 cdn.example.net. alpn="h2"`, nil},
		{"HTTPS", "0 cdn.example.net", "0 cdn.example.net", nil},
		{"TXT", `"v=spf1 -all"`, "v=spf1 -all", nil},
		{"TXT", `"v=spf1 -all"`, `"v=spf1 -all"`, quoted},
		{"TXT", `"\"all in quotes\""`, `"\"all in quotes\""`, nil},
	} {
		p := &plugin.Plugin{}
		set := endpoint.Record{Name: "www.example.com", Type: c.recordType, Values: []string{c.value}, Properties: c.properties}
		require.NoError(t, publishTyped(t, zoneOfPlugin(t, p), set))
		assert.Equal(t, []plugin.Endpoint{{DNSName: set.Name, RecordType: set.Type, Targets: []string{c.sent}}}, p.Records())
	}
}

func TestATypeThatThePluginSkipsIsRefused(t *testing.T) {
	p := &plugin.Plugin{Habits: plugin.Habits{SkipsType: "MX"}}
	zone := zoneOfPlugin(t, p)
	for range 2 {
		err := publishTyped(t, zone, endpoint.Record{Name: "example.com", Type: "MX", Values: []string{"10 mx.example.net"}})
		require.ErrorContains(t, err, "accepted the MX record example.com and does not list it")
		kind, _ := provider.Classify(err)
		assert.Equal(t, provider.FailureRejected, kind)
	}
	_, writes := p.Counts()
	assert.Equal(t, 1, writes)
}

// ExternalDNS compares what is adjusted with what is listed as text.
func TestTheServerAdjustsToWhatItLists(t *testing.T) {
	h := webhook.NewHandler(memory(t), webhook.HandlerOptions{})
	call := func(method, path, body string) string {
		reply := httptest.NewRecorder()
		h.ServeHTTP(reply, httptest.NewRequest(method, path, strings.NewReader(body)))
		return strings.TrimSpace(reply.Body.String())
	}
	for _, c := range [][3]string{
		{"TXT", "v=spf1 -all", `["\"v=spf1 -all\""]`},
		{"MX", "10 MX.example.net.", `["10 mx.example.net"]`},
		{"SRV", "1 2 3 sip.example.net.", `["1 2 3 sip.example.net."]`},
	} {
		asked := one("www.example.com", c[0], c[1])
		assert.Contains(t, call(http.MethodPost, "/adjustendpoints", "["+asked+"]"), c[2])
		write(t, h, `{"create":[`+asked+`]}`)
		assert.Contains(t, call(http.MethodGet, "/records", ""), c[2])
	}
}
