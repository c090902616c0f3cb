package e2e

import (
	"testing"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/test/lab"
)

// builtInServer is the binary's own. It has only flags, since its records are not known outside the process.
type builtInServer struct {
	backend
	addr string
}

func (b builtInServer) Flags() []string {
	return []string{"--provider=inmemory", "--inmemory-zone=example.com", "--serve-dns=" + b.addr}
}

func TestNoObjectGetsTheBuiltInServersName(t *testing.T) {
	t.Parallel()
	server := builtInServer{addr: lab.Loopback(lab.Port())}
	w := newWorld(t, server)
	w.put(web("shop/cart", "ns.example.com cart.example.com", "192.0.2.10"))
	w.start().says("ns.example.com", "Declined", "built-in name server")
	until(t, "the other name is served", func() bool {
		values, _ := lab.Lookup(server.addr, "cart.example.com", dns.TypeA)
		return len(values) == 1
	})
	values, err := lab.Lookup(server.addr, "ns.example.com", dns.TypeA)
	require.NoError(t, err)
	require.Empty(t, values)
}
