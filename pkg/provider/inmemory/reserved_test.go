package inmemory

import (
	"testing"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

func TestANameServersHostCannotBeClaimed(t *testing.T) {
	for host, servers := range map[string][]string{"ns.example.com": nil, "a.dns.example.com": {"A.dns.example.com.", "b.example.net"}} {
		p, err := New(Config{Zones: []string{"example.com"}, NameServers: servers})
		require.NoError(t, err)
		p.zones[0].Synced()
		var zone provider.Zone = p.zones[0]
		address := func(name string) endpoint.Record {
			return endpoint.Record{Name: name, Type: "A", Values: []string{"192.0.2.66"}}
		}
		create := func(name string) error {
			return zone.Apply(t.Context(), []endpoint.Change{{Edits: []endpoint.Edit{{New: new(address(name))}}}})
		}

		require.ErrorContains(t, create(host), "built-in name server")
		kept, err := zone.(provider.Normalizer).Normalize(t.Context(), []endpoint.Record{address(host), address("www.example.com")})
		require.NoError(t, err)
		assert.Equal(t, []endpoint.Record{address("www.example.com")}, kept)

		require.NoError(t, create("*.example.com"))
		require.NoError(t, create("*.dns.example.com"))
		assert.Empty(t, p.respond(new(dns.Msg).SetQuestion(host+".", dns.TypeA), true).Answer, "a wildcard answers for it")
	}
}

func TestANameServerWithinTheZoneHasTheAddressesItIsGiven(t *testing.T) {
	p, err := New(Config{Zones: []string{"example.com"}, NameServers: []string{"NS.example.com.=192.0.2.53, ns.example.com=2001:db8::53"}})
	require.NoError(t, err)
	p.zones[0].Synced()
	for recordType, want := range map[uint16]string{dns.TypeA: "192.0.2.53", dns.TypeAAAA: "2001:db8::53"} {
		answer := p.respond(new(dns.Msg).SetQuestion("ns.example.com.", recordType), true).Answer
		require.Len(t, answer, 1)
		assert.Equal(t, want, dns.Field(answer[0], 1))
	}
	for _, item := range []string{"ns.example.com=", "=192.0.2.53", "ns.example.com=lb.example.net"} {
		_, err := New(Config{NameServers: []string{item}})
		require.ErrorContains(t, err, "NAME=ADDRESS")
	}
}
