package cloudhttp

import (
	"context"
	"io"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestADeadConnectionIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ours, theirs := net.Pipe()
		defer theirs.Close()
		go func() { _, _ = io.Copy(io.Discard, theirs) }() // the peer takes everything and never answers
		client := NewClient(time.Minute, func(inner http.RoundTripper) http.RoundTripper {
			transport := inner.(*http.Transport).Clone()
			transport.Proxy = nil
			transport.Protocols = &http.Protocols{}
			transport.Protocols.SetUnencryptedHTTP2(true)
			transport.DialContext = func(context.Context, string, string) (net.Conn, error) { return ours, nil }
			return transport
		})

		start := time.Now()
		reply, err := client.Get("http://127.0.0.1/")
		if err == nil {
			defer reply.Body.Close()
		}
		require.ErrorContains(t, err, "connection lost")
		assert.Equal(t, 15*time.Second, time.Since(start))
	})
}
