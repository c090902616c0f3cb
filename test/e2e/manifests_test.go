package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/hostmaster-dns/hostmaster/test/lab"
)

// awaitAnswer waits until the server at addr gives exactly these addresses for name.
func awaitAnswer(t *testing.T, addr, name string, addresses ...string) {
	t.Helper()
	until(t, name+" has its addresses", func() bool {
		got, err := lab.Lookup(addr, name, dns.TypeA)
		return err == nil && slices.Equal(got, addresses)
	})
}

func TestManifestsOnTheEmbeddedServer(t *testing.T) {
	t.Parallel()
	dir, addr := t.TempDir(), lab.Loopback(lab.Port())
	save := func(file string, in ingress) {
		text, err := yaml.Marshal(in.Object())
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(dir, file), text, 0o600))
	}
	save("cart.yaml", web("shop/cart", "cart.example.com", "192.0.2.10"))
	p := launch(t, "--manifests="+dir, "--provider=inmemory", "--inmemory-zone=example.com", "--serve-dns="+addr,
		"--metrics-address=0", "--deletion-delay=0s", "--txt-owner-id=files")
	awaitAnswer(t, addr, "cart.example.com", "192.0.2.10")
	save("cart.yaml", web("shop/cart", "cart.example.com", "192.0.2.11"))
	awaitAnswer(t, addr, "cart.example.com", "192.0.2.11")

	require.NoError(t, os.WriteFile(filepath.Join(dir, "cart.yaml"), []byte("kind: [Ingress\n"), 0o600))
	p.says("cart.yaml", "warn")
	save("posts.yaml", web("blog/posts", "posts.example.com", "192.0.2.12"))
	awaitAnswer(t, addr, "posts.example.com", "192.0.2.12")
	awaitAnswer(t, addr, "cart.example.com", "192.0.2.11")

	require.NoError(t, os.Remove(filepath.Join(dir, "posts.yaml")))
	p.says("posts.example.com", "DeletionHeld") // It may have moved into the file that does not parse.
	save("cart.yaml", web("shop/cart", "cart.example.com", "192.0.2.11"))
	awaitAnswer(t, addr, "posts.example.com")
	p.Stop()
	p.exits(0)
}
