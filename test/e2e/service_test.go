package e2e

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/test/fake"
)

// writeCounter is a proxy that gives [backend.Writes] to a service with an HTTP API.
type writeCounter struct {
	proxy  *httputil.ReverseProxy
	writes atomic.Int32
}

func countWrites(t *testing.T, service string) *writeCounter {
	target, err := url.Parse(service)
	require.NoError(t, err)
	return &writeCounter{proxy: httputil.NewSingleHostReverseProxy(target)}
}

func (c *writeCounter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet {
		c.writes.Add(1)
	}
	r.Close = true
	c.proxy.ServeHTTP(w, r)
}

func (c *writeCounter) Writes() (int, error) { return int(c.writes.Load()), nil }

// certificateFile returns the path of a file by which a client can trust server.
func certificateFile(t *testing.T, server *httptest.Server) string {
	path := filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	return path
}

// weatherTrouble needs a service that refuses example.org with the text denial. addZone returns a
// count of the new zone's records.
func weatherTrouble(w *world, meter *fake.Meter, denial string, addZone func(apex string) (records func() int)) {
	const hosts = "cart.example.com cart.example.org cart.example.net"
	w.put(web("shop/cart", hosts, "192.0.2.10"))
	meter.Throttle(2)
	meter.LoseReplies(2)
	w.start("--interval=1s", "--min-event-sync-interval=1s").says("example.org", denial)
	w.await("cart.example.com A 192.0.2.10")
	w.put(web("shop/cart", hosts, "192.0.2.11"))
	w.await("cart.example.com A 192.0.2.11")
	w.wantTXT(mark("a-cart.example.com", "shop/cart"))
	records := addZone("example.net")
	until(w.T, "the new zone has the name and its ownership record", func() bool { return records() == 2 })
}
