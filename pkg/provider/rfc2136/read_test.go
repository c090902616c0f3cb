package rfc2136_test

import (
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/test/lab"
)

func TestSinceAsksForNoMoreThanItNeeds(t *testing.T) {
	t.Parallel()
	bind := startBIND(t, lab.BINDOptions{Records: manyRecords(100)})
	zone := open(t, configFor(bind.Addr()))
	_, cursor := list(t, zone)
	before := counts(t, bind)
	assert.Equal(t, provider.Delta{Cursor: cursor}, since(t, zone, cursor))
	assert.Equal(t, before.Requests+1, counts(t, bind).Requests)

	one, two := set("www", "A", "192.0.2.1"), set("www", "A", "192.0.2.2")
	require.NoError(t, bind.Edit(nil, []string{one.String()}))
	require.NoError(t, bind.Edit([]string{one.String()}, []string{two.String()}))
	delta := since(t, zone, cursor)
	assert.Equal(t, []provider.Step{{Record: *one}, {Record: *one, Removed: true}, {Record: *two}}, delta.Steps)
	assert.Equal(t, provider.Delta{Cursor: delta.Cursor}, since(t, zone, delta.Cursor))
	after := counts(t, bind)
	assert.Equal(t, [2]int{1, 1}, [2]int{after.AXFR, after.IXFR})
}

func TestSinceAsksForAListing(t *testing.T) {
	t.Parallel()
	relist := provider.Delta{Relist: true}
	t.Run("when the server sends the whole zone", func(t *testing.T) {
		bind := startBIND(t, lab.BINDOptions{Options: "provide-ixfr no;"})
		zone := open(t, configFor(bind.Addr()))
		_, cursor := list(t, zone)
		require.NoError(t, apply(t, zone, create("www")))
		assert.Equal(t, relist, since(t, zone, cursor))
		sets, _ := list(t, zone)
		assert.Contains(t, sets, "www.example.com A")
	})
	t.Run("when the difference is large", func(t *testing.T) {
		bind := startBIND(t, lab.BINDOptions{Options: "max-ixfr-ratio unlimited;"})
		zone := open(t, configFor(bind.Addr()))
		_, cursor := list(t, zone)
		for _, batch := range batches(zone, 5001) {
			require.NoError(t, apply(t, zone, batch...))
		}
		assert.Equal(t, relist, since(t, zone, cursor))
	})
	t.Run("when the zone was restored from a backup", func(t *testing.T) {
		bind := startBIND(t, lab.BINDOptions{})
		zone := open(t, configFor(bind.Addr()))
		_, beforeWrite := list(t, zone)
		require.NoError(t, apply(t, zone, create("www")))
		_, afterWrite := list(t, open(t, configFor(bind.Addr())))
		require.NoError(t, bind.Restore())
		assert.Equal(t, relist, since(t, zone, beforeWrite))
		assert.Equal(t, relist, since(t, zone, afterWrite))
	})
}

func TestRefusedTransferSaysWhatToGrant(t *testing.T) {
	t.Parallel()
	bind := startBIND(t, lab.BINDOptions{Rights: "allow-transfer { none; };"})
	config := configFor(bind.Addr())
	requireFailure(t, provider.FailureDenied, listError(t, open(t, config)), bind.Addr(), apex, "REFUSED", "allow-transfer")
	config.Zones = []string{"example.org"}
	requireFailure(t, provider.FailureDenied, listError(t, open(t, config)), "example.org", "NOTAUTH", "holds the zone")
}

func TestTransferCutOffIsNoListing(t *testing.T) {
	t.Parallel()
	bind := startBIND(t, lab.BINDOptions{Records: manyRecords(1000)})
	relay := startRelay(t, bind.Addr())
	relay.CutAfter(70_000)
	zone := open(t, configFor(relay.Addr(), bind.Addr()))
	requireFailure(t, provider.FailureUnknown, listError(t, zone), "incomplete")
	sets, _ := list(t, zone) // from the other host
	assert.Len(t, sets, 2002)
}

func TestSignedZoneShowsNoDNSSECRecords(t *testing.T) {
	t.Parallel()
	bind := startBIND(t, lab.BINDOptions{Options: "dnssec-policy default;"})
	require.NoError(t, lab.Await(func() error {
		if values, _ := lab.Lookup(bind.Addr(), apex, dns.TypeNSEC); len(values) == 0 {
			return errors.New("the zone is not signed")
		}
		return nil
	}))
	zone := open(t, configFor(bind.Addr()))
	www := create("www")
	require.NoError(t, apply(t, zone, www))
	require.NoError(t, apply(t, zone, change(endpoint.Edit{Old: www.Edits[0].New}, endpoint.Edit{New: set("www", "CNAME", "lb.example.net")})))
	sets, _ := list(t, zone)
	assert.Equal(t, []string{"a-www.example.com TXT", "example.com NS", "example.com SOA", "www.example.com CNAME"}, slices.Sorted(maps.Keys(sets)))
}
