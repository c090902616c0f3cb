package inmemory

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/providertest"
)

// record reads "name type value...".
func record(line string) *endpoint.Record {
	fields := strings.Fields(line)
	return &endpoint.Record{Name: fields[0], Type: fields[1], TTL: 60, Values: fields[2:]}
}

func creation(set *endpoint.Record) []endpoint.Change {
	return []endpoint.Change{{Name: set.Name, Edits: []endpoint.Edit{{New: set}}}}
}

// filled returns synced zones example.com and team.example.com that hold these records.
func filled(t testing.TB, lines ...string) *Provider {
	p, err := New(Config{Zones: []string{"Example.com., team.example.com"}})
	require.NoError(t, err)
	for _, line := range lines {
		set := record(line)
		require.NoError(t, p.zoneOf(set.Name+".").Apply(t.Context(), creation(set)))
	}
	for _, z := range p.zones {
		z.Synced()
	}
	return p
}

func serve(t *testing.T, p *Provider) string {
	server, err := p.Listen("127.0.0.1:0")
	require.NoError(t, err)
	ended := make(chan error)
	go func() { ended <- server.Serve(t.Context()) }()
	t.Cleanup(func() { assert.NoError(t, <-ended) })
	return server.Addr()
}

func exchange(t *testing.T, network, address string, query *dns.Msg) *dns.Msg {
	reply, _, err := (&dns.Client{Net: network, Timeout: time.Minute}).Exchange(query, address)
	require.NoError(t, err)
	return reply
}

func TestConformance(t *testing.T) {
	p := filled(t)
	address := serve(t, p)
	providertest.Run(t, providertest.Config{
		Open:       func(*testing.T) provider.Provider { return p },
		Zone:       "example.com",
		NameServer: address,
		Lookup: func(name, recordType string) (values []string) {
			for _, rr := range exchange(t, "udp", address, question(name, dns.StringToType[recordType])).Answer {
				values = append(values, dns.Field(rr, 1))
			}
			return values
		},
	})
	assert.Len(t, p.zoneOf("example.com.").nodes, 4, "only the apex and the names that lead to the two name servers are left")
}

func TestNewNamesTheBadItem(t *testing.T) {
	_, err := New(Config{Zones: []string{"example.com", "exa!mple.org"}})
	require.ErrorContains(t, err, `"exa!mple.org" is not the name of a zone`)
	_, err = New(Config{NameServers: []string{"*.example.com"}})
	require.ErrorContains(t, err, "wildcard")
}

func TestApplyRejectsWhatCannotBeServed(t *testing.T) {
	z := filled(t, "www.example.com A 192.0.2.1").zoneOf("example.com.")
	for _, set := range []*endpoint.Record{
		record("www.example.org A 192.0.2.1"),
		record("www.example.com CNAME lb.example.net"),
		record("example.com CNAME lb.example.net"),
		record("x.example.com CNAME one.example.net two.example.net"),
		record("x.example.com A 2001:db8::1"),
		record("x.example.com A"),
		record("x.example.com NOPE 1"),
		record("x..example.com A 192.0.2.1"),
		record(`x\.y.example.com A 192.0.2.1`),
		record("x.example.com TXT " + strings.Repeat("x", 70000)),
		{Name: "x.example.com", Type: "A", Values: []string{"192.0.2.1\n. IN A 192.0.2.2"}},
		{Name: "x.example.com", Type: "A", Values: []string{"192.0.2.1"}, SetIdentifier: "blue"},
	} {
		kind, _ := provider.Classify(z.Apply(t.Context(), creation(set)))
		assert.Equal(t, provider.FailureRejected, kind, "%.80s", set)
	}
	assert.Len(t, z.nodes, 5)
}

func TestSinceAsksForAListingOnceTheJournalIsCut(t *testing.T) {
	z := filled(t).zoneOf("example.com.")
	var changes []endpoint.Change
	for i := range 2*journalLength + 1 {
		changes = append(changes, creation(record(fmt.Sprintf("h%d.example.com A 192.0.2.1", i)))...)
	}
	require.NoError(t, z.Apply(t.Context(), changes))
	for _, cursor := range []string{"0", "", "99999"} {
		delta, err := z.Since(t.Context(), cursor)
		require.NoError(t, err)
		assert.True(t, delta.Relist, cursor)
	}
	assert.Len(t, z.journal, journalLength)
}

func TestServeEndsWithAContextThatHasEnded(t *testing.T) {
	server, err := filled(t).Listen("127.0.0.1:0")
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.NoError(t, server.Serve(ctx))
}
