package e2e

import (
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestZoneRestoredFromABackupIsRepaired(t *testing.T) {
	t.Parallel()
	// Of a tiny zone, BIND sends the whole in place of a difference.
	old := numbered(100, "old#.example.com 300 A 192.0.2.1")
	bind := startBIND(t, old...)
	w := newWorld(t, bind)
	w.put(web("shop/cart", "cart.example.com", "192.0.2.10"))
	p := w.start("--interval=200ms")
	w.await(append(slices.Clip(old), "cart.example.com A 192.0.2.10")...)
	until(t, "it has read its own write", func() bool { return bind.counts(t).IXFR > 0 })
	checks := bind.counts(t).SOA
	until(t, "it has checked again", func() bool { return bind.counts(t).SOA > checks+2*len(testZones()) })

	// It sleeps through the restore, and through the updates that carry the serial past its own.
	p.Signal(syscall.SIGSTOP)
	require.NoError(t, bind.Restore())
	later := numbered(3, "later#.example.com 300 A 192.0.2.2")
	for _, line := range later {
		w.plant(line)
	}
	p.Signal(syscall.SIGCONT)
	w.await(slices.Concat(old, later, []string{"cart.example.com A 192.0.2.10"})...)
}
