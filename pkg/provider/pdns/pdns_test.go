package pdns_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/pdns"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/providertest"
	"github.com/hostmaster-dns/hostmaster/test/lab"
)

func start(t *testing.T) *lab.PowerDNS {
	t.Parallel()
	server, err := lab.StartPowerDNS("example.com")
	require.NoError(t, err)
	t.Cleanup(server.Close)
	return server
}

func open(t *testing.T, address, key string) provider.Provider {
	p, err := pdns.New(pdns.Config{Server: address, APIKey: key})
	require.NoError(t, err)
	return p
}

func onlyZone(t *testing.T, address string) provider.Zone {
	zones, err := open(t, address, lab.PowerDNSKey+"\n").Zones(t.Context())
	require.NoError(t, err)
	require.Len(t, zones, 1)
	return zones[0]
}

func call(t *testing.T, server *lab.PowerDNS, method, path, body string) string {
	reply, err := server.Call(method, path, body)
	require.NoError(t, err)
	return reply
}

func apply(t *testing.T, zone provider.Zone, edit endpoint.Edit) {
	require.NoError(t, zone.Apply(t.Context(), []endpoint.Change{{Name: edit.Key().Name, Edits: []endpoint.Edit{edit}}}))
}

func TestConformance(t *testing.T) {
	server := start(t)
	providertest.Run(t, providertest.Config{
		Open: func(t *testing.T) provider.Provider { return open(t, server.URL, lab.PowerDNSKey) },
		Many: 2000, // more than one request holds
		Samples: []endpoint.Record{
			{Type: "CNAME", Values: []string{"lb.example.net"}, Properties: endpoint.ProviderSpecific{{Name: "alias", Value: "true"}}},
			{Type: "SVCB", Values: []string{`1 key7.example.net mandatory="dohpath" alpn="h2" dohpath="/q{?dns}" key65300="a"`}},
		},
		NameServer: server.Addr,
		Lookup: func(name, recordType string) []string {
			values, _ := lab.Lookup(server.Addr, name, dns.StringToType[recordType])
			return values
		},
	})
}

func TestAliases(t *testing.T) {
	server := start(t)
	zone := onlyZone(t, server.URL)
	wanted, err := zone.(provider.Normalizer).Normalize(t.Context(), []endpoint.Record{
		{Name: "example.com", Type: "CNAME", TTL: 60, Values: []string{"lb.example.net"}},
		{Name: "www.example.com", Type: "CNAME", TTL: 60, Values: []string{"lb.example.net"}},
	})
	require.NoError(t, err)
	apply(t, zone, endpoint.Edit{New: &wanted[0]})
	assert.Contains(t, call(t, server, "GET", "/zones/example.com.?rrset_name=example.com.", ""), `"ALIAS"`)

	plain, alias := &wanted[1], wanted[1].Clone()
	alias.Properties = wanted[0].Properties
	for _, edit := range []endpoint.Edit{{New: plain}, {Old: plain, New: alias}, {Old: alias, New: plain}} {
		apply(t, zone, edit)
		sets, err := zone.(provider.NameReader).Read(t.Context(), "www.example.com", "")
		require.NoError(t, err)
		assert.Equal(t, []endpoint.Record{*edit.New}, sets)
	}
}

func TestDisabledEntriesAreKept(t *testing.T) {
	server := start(t)
	call(t, server, "PATCH", "/zones/example.com.", `{"rrsets":[{"name":"www.example.com.","type":"A","ttl":60,
		"changetype":"REPLACE","records":[{"content":"192.0.2.9","disabled":true}]}]}`)
	zone := onlyZone(t, server.URL)
	sets, err := zone.(provider.NameReader).Read(t.Context(), "www.example.com", "")
	require.NoError(t, err)
	require.Empty(t, sets)

	ours := &endpoint.Record{Name: "www.example.com", Type: "A", TTL: 60, Values: []string{"192.0.2.1"}}
	apply(t, zone, endpoint.Edit{New: ours})
	apply(t, zone, endpoint.Edit{Old: ours})
	whole := call(t, server, "GET", "/zones/example.com.", "")
	assert.Contains(t, whole, `{"content": "192.0.2.9", "disabled": true}`)
	assert.NotContains(t, whole, "192.0.2.1")
}

func TestAZoneWhoseSerialStandsStillIsAlwaysListed(t *testing.T) {
	server := start(t)
	call(t, server, "PUT", "/zones/example.com.", `{"soa_edit_api":""}`)
	zone := onlyZone(t, server.URL)
	cursor, err := zone.List(t.Context(), func(endpoint.Record) {})
	require.NoError(t, err)
	delta, err := zone.(provider.Tracker).Since(t.Context(), cursor)
	require.NoError(t, err)
	assert.True(t, delta.Relist)
}

func TestZones(t *testing.T) {
	server := start(t)
	call(t, server, "POST", "/zones", `{"name":"example.org.","kind":"Slave","masters":["127.0.0.1:9"]}`)
	target, err := url.Parse(server.URL)
	require.NoError(t, err)
	proxy := httptest.NewServer(http.StripPrefix("/dns", httputil.NewSingleHostReverseProxy(target)))
	defer proxy.Close()
	for _, address := range []string{server.URL + "/", server.URL + "/api/v1/", " " + proxy.URL + "/dns\n"} {
		assert.Equal(t, "example.com", onlyZone(t, address).Info().Name, address)
	}

	_, err = open(t, server.URL, "wrong-key").Zones(t.Context())
	kind, _ := provider.Classify(err)
	assert.Equal(t, provider.FailureDenied, kind)
	assert.NotContains(t, err.Error(), "wrong-key")
}

func TestAReplyThatIsNoZoneIsNotAnEmptyOne(t *testing.T) {
	for _, body := range []string{``, `{}`, `[]`, `{"serial":1}`, `{"serial":1,"rrsets":[`, `<html>`} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Query().Has("dnssec") {
				_, _ = w.Write([]byte(`[{"id":"example.com.","name":"example.com."}]`))
			} else {
				_, _ = w.Write([]byte(body))
			}
		}))
		_, err := onlyZone(t, server.URL).List(t.Context(), func(endpoint.Record) {})
		require.ErrorContains(t, err, "not what the protocol prescribes", body)
		server.Close()
	}
}

func TestNewRefuses(t *testing.T) {
	_, err := pdns.New(pdns.Config{})
	require.ErrorContains(t, err, "APIKey is needed")
	_, err = pdns.New(pdns.Config{Server: "pdns:8081", APIKey: "key"})
	require.ErrorContains(t, err, "http://HOST:PORT")
}
