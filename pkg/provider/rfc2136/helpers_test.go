package rfc2136_test

import (
	"fmt"
	"testing"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/providertest"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/rfc2136"
	"github.com/hostmaster-dns/hostmaster/test/lab"
)

const apex = "example.com"

func startBIND(t testing.TB, options lab.BINDOptions) *lab.BIND {
	t.Helper()
	options.Zones = append(options.Zones, apex)
	bind, err := lab.StartBIND(options)
	require.NoError(t, err)
	t.Cleanup(bind.Close)
	return bind
}

func startRelay(t testing.TB, target string) *lab.Relay {
	t.Helper()
	relay, err := lab.StartRelay(target)
	require.NoError(t, err)
	t.Cleanup(relay.Close)
	return relay
}

// configFor signs with the lab's key.
func configFor(hosts ...string) rfc2136.Config {
	return rfc2136.Config{
		Hosts: hosts, Zones: []string{apex}, Timeout: lab.Patience,
		Key: &rfc2136.Key{Name: lab.TSIGKeyName, Secret: lab.TSIGSecret},
	}
}

func zonesOf(t testing.TB, config rfc2136.Config) []provider.Zone {
	t.Helper()
	p, err := rfc2136.New(config)
	require.NoError(t, err)
	zones, err := p.Zones(t.Context())
	require.NoError(t, err)
	return zones
}

func open(t testing.TB, config rfc2136.Config) provider.Zone {
	t.Helper()
	return zonesOf(t, config)[0]
}

// conform runs the conformance suite, and checks its results against the answers of the server at addr.
func conform(t *testing.T, config rfc2136.Config, addr string) {
	providertest.Run(t, providertest.Config{
		Open: func(t *testing.T) provider.Provider {
			p, err := rfc2136.New(config)
			require.NoError(t, err)
			return p
		},
		NameServer: addr,
		Lookup: func(name, recordType string) []string {
			values, _ := lab.Lookup(addr, name, dns.StringToType[recordType])
			return values
		},
	})
}

// list returns a zone's sets by "name type", and its cursor.
func list(t testing.TB, zone provider.Zone) (sets map[string]*endpoint.Record, cursor string) {
	t.Helper()
	sets = map[string]*endpoint.Record{}
	cursor, err := zone.List(t.Context(), func(set endpoint.Record) {
		require.Nil(t, sets[set.Name+" "+set.Type], "a set came twice")
		sets[set.Name+" "+set.Type] = &set
	})
	require.NoError(t, err)
	return sets, cursor
}

func listError(t testing.TB, zone provider.Zone) error {
	_, err := zone.List(t.Context(), func(endpoint.Record) {})
	return err
}

func since(t testing.TB, zone provider.Zone, cursor string) provider.Delta {
	t.Helper()
	delta, err := zone.(provider.Tracker).Since(t.Context(), cursor)
	require.NoError(t, err)
	return delta
}

func apply(t testing.TB, zone provider.Zone, changes ...endpoint.Change) error {
	return zone.Apply(t.Context(), changes)
}

func set(label, recordType string, values ...string) *endpoint.Record {
	return &endpoint.Record{Name: label + "." + apex, Type: recordType, TTL: 300, Values: values}
}

func change(edits ...endpoint.Edit) endpoint.Change {
	return endpoint.Change{Name: edits[0].Key().Name, Edits: edits}
}

// create is the change that the planner makes for a new name.
func create(label string) endpoint.Change {
	address := set(label, "A", "192.0.2.1")
	owner := set("a-"+label, "TXT", `"heritage=external-dns,external-dns/owner=test,external-dns/resource=ingress/shop/`+label+`"`)
	c := change(endpoint.Edit{New: address}, endpoint.Edit{New: owner, Ownership: true})
	c.Vacant = []string{address.Name, owner.Name}
	return c
}

// batches returns the creation of n names, packed within the zone's first limit.
func batches(zone provider.Zone, n int) (all [][]endpoint.Change) {
	limit := zone.Info().Limits[0]
	room := 0
	for i := range n {
		c := create(fmt.Sprint("app-", i))
		cost := limit.Cost(c)
		if cost > room {
			all, room = append(all, nil), limit.Max
		}
		all[len(all)-1], room = append(all[len(all)-1], c), room-cost
	}
	return all
}

// manyRecords returns the lines of n names with their ownership records.
func manyRecords(n int) (lines []string) {
	for i := range n {
		for _, edit := range create(fmt.Sprint("app-", i)).Edits {
			lines = append(lines, edit.New.String())
		}
	}
	return lines
}

func requireFailure(t testing.TB, want provider.Failure, err error, says ...string) {
	t.Helper()
	require.Error(t, err)
	kind, _ := provider.Classify(err)
	require.Equal(t, want.String(), kind.String(), "%v", err)
	for _, text := range says {
		require.ErrorContains(t, err, text)
	}
	require.NotContains(t, err.Error(), lab.TSIGSecret)
}

func requireRecords(t testing.TB, server *lab.BIND, want ...string) {
	t.Helper()
	got, err := server.Records()
	require.NoError(t, err)
	require.ElementsMatch(t, want, got)
}

func counts(t testing.TB, bind *lab.BIND) lab.Counts {
	t.Helper()
	c, err := bind.Counts()
	require.NoError(t, err)
	return c
}
