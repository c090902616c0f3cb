package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hostmaster-dns/hostmaster/test/fake/plugin"
)

// tenantView is all that the tenant shop is told: its Events and its alerts.
type tenantView struct {
	*world
	// flags make a run tell all that it can.
	flags  []string
	alerts func() string
}

func newTenantView(w *world) tenantView {
	flag, posted := eventSink(w.T)
	return tenantView{
		world:  w,
		flags:  []string{flag, "--events-emit=RecordReady", "--events-emit=RecordDeleted", "--interval=1s", "--min-event-sync-interval=0s"},
		alerts: func() string { return fmt.Sprintf("%#v", posted()) },
	}
}

// hears waits for an Event of shop/cart with one reason, and for an alert with another.
func (v tenantView) hears(eventReason, alertReason string) {
	v.Helper()
	v.awaitKubeEvent("shop/cart", `^\w+ `+eventReason+" ")
	until(v.T, "an alert has the reason "+alertReason, func() bool { return strings.Contains(v.alerts(), `Reason:"`+alertReason+`"`) })
}

// onlyLogged stops the process, and checks that a text reached its log and not the tenant.
func (v tenantView) onlyLogged(p *process, text string) {
	v.Helper()
	p.Stop()
	assert.NotZero(v, p.count(text), "the log lacks %s", text)
	list, err := v.cluster.Client.EventsV1().Events(v.real("shop")).List(v.Context(), metav1.ListOptions{})
	require.NoError(v, err)
	assert.NotContains(v, list.String(), text, "in an Event")
	assert.NotContains(v, v.alerts(), text, "in an alert")
}

func TestAPluginsErrorReachesOnlyTheLog(t *testing.T) {
	t.Parallel()
	const key = "made-up-0123456789"
	for name, c := range map[string]struct {
		method, reason string
		status         int
	}{
		"Write":   {http.MethodPost, "Refused", http.StatusBadRequest},
		"Listing": {http.MethodGet, "ZoneUnavailable", http.StatusInternalServerError},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			working := &plugin.Plugin{}
			var failing atomic.Bool
			server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
				if failing.Load() && r.Method == c.method && r.URL.Path == "/records" {
					http.Error(out, "the account with the API key "+key+" is over its quota", c.status)
					return
				}
				working.ServeHTTP(out, r)
			}))
			t.Cleanup(server.Close)
			v := newTenantView(newWorld(t, pluginBackend{working, server.URL}))
			p := v.start(v.flags...)
			p.get("/readyz")

			failing.Store(true)
			v.put(web("shop/cart", "cart.example.com", "192.0.2.10"))
			v.hears(c.reason, c.reason)
			failing.Store(false)
			v.hears("Recovered", "Recovered")
			v.onlyLogged(p, key)
		})
	}
}

func TestAForeignValueReachesOnlyTheLog(t *testing.T) {
	t.Parallel()
	const value = "203.0.113.77"
	const foreign = "cart.example.com 300 A " + value
	cart := web("shop/cart", "cart.example.com", "192.0.2.10")

	t.Run("NotOwned", func(t *testing.T) {
		t.Parallel()
		v := newTenantView(newWorld(t, startBIND(t, foreign)))
		v.put(cart)
		p := v.start(v.flags...)
		v.hears("NotOwned", "NotOwned")
		v.onlyLogged(p, value)
	})
	t.Run("Overwritten", func(t *testing.T) {
		t.Parallel()
		v := newTenantView(newWorld(t, startBIND(t, foreign)))
		v.put(cart)
		p := v.start(append(v.flags, "--registry=noop")...)
		v.hears("RecordReady", "Published")
		v.onlyLogged(p, value)
	})
}
