package notify_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/hostmaster-dns/hostmaster/pkg/notify"
	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
	"github.com/hostmaster-dns/hostmaster/test/lab"
)

func TestMalformedEvents(t *testing.T) {
	t.Parallel()
	const object = `"involvedObject": {"kind": "Ingress", "name": "web"}`
	for body, want := range map[string]string{
		"":                                   "not one event",
		"{" + object:                         "not one event",
		"[{" + object + "}]":                 "not one event",
		"{" + object + "}{}":                 "not one event",
		strings.Repeat("[", 1<<17):           "not one event",
		"null":                               "needs a kind and a name",
		`{"involvedObject": {"kind": "A"}}`:  "needs a kind and a name",
		"{" + object + `, "severity": "x"}`:  "severity must be",
		"{" + object + `, "timestamp": "1"}`: "timestamp must be",
		"{" + object + `, "reason": "` + strings.Repeat("x", 513) + `"}`: "at most 512 bytes",
	} {
		response, err := http.Post(leader.events, "application/json", strings.NewReader(body))
		require.NoError(t, err)
		text, _ := io.ReadAll(response.Body)
		require.NoError(t, response.Body.Close())
		assert.Equal(t, http.StatusBadRequest, response.StatusCode, want)
		assert.Contains(t, string(text), want)
	}
}

// Each request is left unfinished, so an answer shows that the server did not wait for the rest.
func TestOversizedAndSlowRequests(t *testing.T) {
	w := newTenant(t)
	w.receive(`type: gitlab, `+onWeb, v1.ReasonSucceeded)
	start := "POST " + w.path("abc") + " HTTP/1.1\r\nHost: notify\r\n"
	for server, url := range map[string]string{"events": leader.events, "receiver": leader.receiver} {
		for name, c := range map[string]struct {
			request string
			status  int // zero for a closed connection
		}{
			"long body":    {start + "Content-Length: 3145729\r\n\r\n", http.StatusRequestEntityTooLarge},
			"endless body": {start + "Transfer-Encoding: chunked\r\n\r\nffffff\r\n" + strings.Repeat("x", 3<<20+8192), http.StatusRequestEntityTooLarge},
			"long header":  {start + "X: " + strings.Repeat("x", 24<<10), http.StatusRequestHeaderFieldsTooLarge},
			"slow body":    {start + "Content-Length: 100\r\n\r\n{", http.StatusRequestTimeout},
			"slow header":  {start, 0},
			"other method": {"GET / HTTP/1.1\r\nHost: notify\r\n\r\n", http.StatusMethodNotAllowed},
		} {
			t.Run(server+"/"+name, func(t *testing.T) {
				t.Parallel()
				conn, err := net.Dial("tcp", strings.TrimPrefix(url, "http://"))
				require.NoError(t, err)
				defer conn.Close()
				require.NoError(t, conn.SetDeadline(time.Now().Add(lab.Patience)))
				go fmt.Fprint(conn, c.request)
				response, err := http.ReadResponse(bufio.NewReader(conn), nil)
				if c.status == 0 {
					require.ErrorIs(t, err, io.ErrUnexpectedEOF)
					return
				}
				require.NoError(t, err)
				defer response.Body.Close()
				assert.Equal(t, c.status, response.StatusCode)
			})
		}
	}
}

func TestABusyAPIServerDoesNotStopTheStart(t *testing.T) {
	w := newTenant(t)
	w.alertAll()
	var requests atomic.Int32
	config := rest.CopyConfig(restricted)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if strings.HasSuffix(r.URL.Path, "/alerts") && requests.Add(1) <= 3 {
				return &http.Response{StatusCode: http.StatusServiceUnavailable, Header: http.Header{}, Body: http.NoBody}, nil
			}
			return next.RoundTrip(r)
		})
	})
	w.useStandby(config, notify.Options{})
	w.emit("web", "down")
	w.letters(1, "down")
}

func TestAMissingPermissionStopsTheStart(t *testing.T) {
	t.Parallel()
	account, err := cluster.ServiceAccount(t.Context(), "default", "nobody")
	require.NoError(t, err)
	config := rest.CopyConfig(restricted)
	config.BearerToken = account.Token
	_, err = startReplica(config, notify.Options{})
	assert.ErrorContains(t, err, `cannot list resource "alerts"`)
}
