package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/test/lab/apiserver"
)

// After a restore the server accepts a watch from the old resource version, and then stays silent.
func TestEtcdRestoredFromABackup(t *testing.T) {
	t.Parallel()
	cluster, err := apiserver.Start(apiserver.Options{})
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	w := newWorldIn(t, cluster, startBIND(t))
	w.put(web("shop/cart", "cart.example.com", "192.0.2.10"))
	backup, err := cluster.Backup()
	require.NoError(t, err)

	p := w.start("--deletion-delay=0s")
	w.put(fleet(50, "shop/app#", "app#.example.com", "192.0.2.10")...)
	w.put(web("shop/cart", "cart.example.com", "192.0.2.11"))
	later := numbered(50, "app#.example.com A 192.0.2.10")
	w.await(append(later, "cart.example.com A 192.0.2.11")...)

	// The edit is undone, and the guard holds the names that nobody saw go.
	require.NoError(t, cluster.Restore(backup))
	p.says("--allow-mass-deletion")
	w.await(append(later, "cart.example.com A 192.0.2.10")...)
}
