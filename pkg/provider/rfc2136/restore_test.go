package rfc2136_test

import (
	"fmt"
	"testing"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/test/lab"
)

// restore puts the zone back to its start, and has someone else make this many updates.
func restore(t *testing.T, bind *lab.BIND, updates int) {
	require.NoError(t, bind.Restore())
	for i := range updates {
		require.NoError(t, bind.Edit(nil, []string{set(fmt.Sprint("other-", i), "A", "192.0.2.9").String()}))
	}
}

func TestAHistoryWithoutOurWritesIsNotFollowed(t *testing.T) {
	t.Parallel()
	bind := startBIND(t, lab.BINDOptions{Records: manyRecords(100)})
	zone := open(t, configFor(bind.Addr()))
	_, cursor := list(t, zone)
	require.NoError(t, apply(t, zone, create("lost")))
	restore(t, bind, 3)
	require.NoError(t, apply(t, zone, create("kept")))
	assert.True(t, since(t, zone, cursor).Relist)
}

func TestAHistoryWithAnotherLastVersionIsNotFollowed(t *testing.T) {
	t.Parallel()
	bind := startBIND(t, lab.BINDOptions{Records: manyRecords(100)})
	zone := open(t, configFor(bind.Addr()))
	_, cursor := list(t, zone)
	for _, label := range []string{"one", "two", "three"} {
		require.NoError(t, apply(t, zone, create(label)))
		delta := since(t, zone, cursor)
		require.Len(t, delta.Steps, 2, "the version that is read again gives no steps")
		cursor = delta.Cursor
	}
	restore(t, bind, 5)
	assert.True(t, since(t, zone, cursor).Relist)
}

func TestAnotherSOAUnderTheSameSerialIsAnotherZone(t *testing.T) {
	t.Parallel()
	zone := open(t, configFor(serveScript(t, func(s *script) {
		if s.request.Question[0].Qtype == dns.TypeAXFR {
			s.signed(soa, soa)
		} else {
			s.signed("example.com 300 SOA other.invalid. admin.invalid. 7 1 1 1 1")
		}
	})))
	_, cursor := list(t, zone)
	assert.True(t, since(t, zone, cursor).Relist)
}
