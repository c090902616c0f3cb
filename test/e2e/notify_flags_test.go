package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
	"github.com/hostmaster-dns/hostmaster/test/lab"
	"github.com/hostmaster-dns/hostmaster/test/lab/apiserver"
)

// observed returns the flag that sends a run's requests to the API server past see.
func (w *notifyWorld) observed(see func(*http.Request)) string {
	w.Helper()
	transport, err := rest.TransportFor(w.cluster.Config)
	require.NoError(w, err)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "https", Host: w.cluster.Addr})
	proxy.Transport, proxy.ErrorLog = transport, log.New(io.Discard, "", 0)
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		see(r)
		proxy.ServeHTTP(out, r)
	}))
	w.Cleanup(server.Close)
	return "--server=" + server.URL
}

func TestNotifyAddresses(t *testing.T) {
	w := onNotify(t)
	w.alertOn("shop")
	release := make(chan struct{})
	n := w.launchNotify(w.observed(func(r *http.Request) {
		select {
		case <-release:
		case <-r.Context().Done():
		}
	}))
	n.get("/healthz")
	_, err := lab.Get(n.url + "/readyz")
	require.Error(t, err, "it is ready before it knows the Alerts")
	assert.Equal(t, http.StatusServiceUnavailable, w.emit(n, "shop/cart", "down"))
	close(release)
	n.get("/readyz")

	assert.Equal(t, http.StatusAccepted, w.emit(n, "shop/cart", "down"))
	assert.Equal(t, http.StatusNotFound, w.post(n.receiver+"/hook/none", ""))
	var metrics string
	until(t, "the delivery is counted", func() bool {
		metrics, _ = lab.Get(n.metrics + "/metrics")
		return strings.Contains(metrics, `hostmaster_notify_deliveries_total{result="delivered"} 1`)
	})
	assert.Contains(t, metrics, `hostmaster_notify_requests_total{code="202",server="events"} 1`)
	assert.Contains(t, metrics, `hostmaster_notify_requests_total{code="404",server="receiver"} 1`)
	_, err = lab.Get(n.url + "/metrics")
	require.Error(t, err, "the probes' port serves metrics")

	w.launchNotify("--receiverAddr="+strings.TrimPrefix(n.receiver, "http://")).exits(1).says("--receiverAddr", "in use")
	n.Stop()
	n.exits(0)
}

func TestNotifyRateLimitInterval(t *testing.T) {
	w := onNotify(t)
	long, short, none := w.startNotify(), w.startNotify("--rate-limit-interval=1s"), w.startNotify("--rate-limit-interval=0s")
	for _, n := range []*notifier{long, short, none, none} {
		assert.Equal(t, http.StatusAccepted, w.emit(n, "shop/cart", "down"))
	}
	time.Sleep(time.Second)
	assert.Equal(t, http.StatusAccepted, w.emit(short, "shop/cart", "down"))
	assert.Equal(t, http.StatusTooManyRequests, w.emit(long, "shop/cart", "down"))
}

func TestNotifyConcurrent(t *testing.T) {
	w := onNotify(t)
	for _, id := range numbered(8, "shop/out#") {
		w.declare("Provider", id, `spec: {type: slack, secretRef: {name: slow}}`)
	}
	for flag, want := range map[string]int32{"!--concurrent": 4, "--concurrent=1": 1, "--concurrent=6": 6} {
		var waiting atomic.Int32
		n := w.startNotify(flag, w.observed(func(r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/secrets/slow") {
				waiting.Add(1)
				<-r.Context().Done()
				waiting.Add(-1)
			}
		}))
		until(t, "the workers are busy", func() bool { return waiting.Load() >= want })
		time.Sleep(500 * time.Millisecond)
		assert.Equal(t, want, waiting.Load(), flag)
		n.Kill()
	}
}

func TestNotifyFeatureGates(t *testing.T) {
	for _, c := range []struct{ cache, unwatched bool }{{false, false}, {true, false}, {false, true}, {true, true}} {
		gates := fmt.Sprintf("--feature-gates=CacheSecretsAndConfigMaps=%t,DisableConfigWatchers=%t", c.cache, c.unwatched)
		t.Run(gates, func(t *testing.T) {
			w := onNotify(t)
			setToken := func(token string) {
				require.NoError(t, w.resources.Apply(t.Context(), w.real("shop"),
					`{kind: Secret, metadata: {name: key, labels: {reconcile.fluxcd.io/watch: Enabled}}, stringData: {token: `+token+`}}`))
			}
			const receiver = `spec: {type: gitlab, interval: %s, secretRef: {name: key}, resources: [{kind: Ingress, name: cart}]}`
			path := func(name string) string { return w.reason("receiver/"+name, v1.ReasonSucceeded).WebhookPath }
			setToken("first")
			w.declare("Receiver", "shop/seldom", receiver, "1h")
			w.declare("Receiver", "shop/often", receiver, "1s")
			w.alertOn("shop")
			var gets, lists atomic.Int32
			n := w.startNotify(gates, w.observed(func(r *http.Request) {
				if strings.Contains(r.URL.Path, "/secrets/") {
					gets.Add(1)
				} else if strings.HasSuffix(r.URL.Path, "/secrets") {
					lists.Add(1)
				}
			}))
			w.emit(n, "shop/cart", "down")
			w.letter("down")
			seldom, often := path("seldom"), path("often")

			setToken("second")
			until(t, "the interval brings the new token", func() bool { return path("often") != often })
			if c.unwatched {
				time.Sleep(time.Second)
				assert.Equal(t, seldom, path("seldom"))
			} else {
				until(t, "the watch brings the new token", func() bool { return path("seldom") != seldom })
			}
			assert.Equal(t, c.cache, gets.Load() == 0, "Secrets are read singly")
			assert.Equal(t, c.cache || !c.unwatched, lists.Load() > 0, "Secrets are listed")
		})
	}
}

func TestNotifyLogs(t *testing.T) {
	w := onNotify(t)
	w.alertOn("shop")
	output := func(flags ...string) string {
		n, message := w.startNotify(flags...), fmt.Sprint("with", len(w.inbox.Letters("")))
		w.emit(n, "shop/cart", message)
		w.letter(message)
		n.Stop()
		return n.exits(0).Output()
	}
	standard := output()
	for line := range strings.Lines(standard) {
		assert.True(t, json.Valid([]byte(line)), line)
	}
	assert.Contains(t, standard, `"msg":"Ready for events and webhooks"`)
	assert.NotContains(t, standard, "Delivered")
	assert.Contains(t, output("--log-level=debug", "--log-encoding=console"), `level=debug msg="Delivered a notification"`)
	assert.Contains(t, output("--log-level=trace"), `"level":"trace"`)
	assert.Empty(t, output("--log-level=error"))
}

// This has an API server of its own, since it runs without the CRDs, and then over all namespaces.
func TestNotifyNamespaces(t *testing.T) {
	t.Parallel()
	cluster, err := apiserver.Start(apiserver.Options{})
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	bare := newWorldIn(t, cluster, noDNS{})
	(&notifyWorld{world: bare}).launchNotify().exits(1).says("apply the CRDs")

	w := withNotify(bare)
	w.put(web("shop/cart", "", ""), web("blog/posts", "", ""))
	w.alertOn("blog")
	w.alertOn("shop")
	w.declare("Alert", "shop/all", `spec: {providerRef: {name: out}, eventMetadata: {via: shop},
		eventSources: [{kind: Ingress, name: cart}, {kind: Ingress, name: "*", namespace: %s}]}`, w.real("blog"))
	w.declare("Secret", "shop/key", `stringData: {token: abc}`)
	w.declare("Receiver", "shop/in", `spec: {type: gitlab, secretRef: {name: key},
		resources: [{kind: Ingress, name: posts, namespace: %s}, {kind: Ingress, name: cart}]}`, w.real("blog"))
	stamp := func(id string) string {
		namespace, name, _ := strings.Cut(w.real(id), "/")
		in, err := cluster.Client.NetworkingV1().Ingresses(namespace).Get(t.Context(), name, metav1.GetOptions{})
		require.NoError(t, err)
		return in.Annotations[v1.RequestedAtAnnotation]
	}

	for i, c := range []struct {
		flags  []string
		reason string
		// letters counts the Alerts that an event in blog reaches.
		letters, status int
	}{
		{[]string{"!--watch-all-namespaces", "--no-cross-namespace-refs"}, v1.ReasonAccessDenied, 1, http.StatusInternalServerError},
		{[]string{"!--watch-all-namespaces"}, v1.ReasonSucceeded, 2, http.StatusOK},
		{[]string{"!--watch-all-namespaces", "RUNTIME_NAMESPACE=blog"}, v1.ReasonAccessDenied, 1, http.StatusInternalServerError},
		{[]string{"!--watch-all-namespaces", "RUNTIME_NAMESPACE=blog", "--trusted-namespace=*"}, v1.ReasonSucceeded, 2, http.StatusOK},
		{[]string{"!--watch-all-namespaces", "--trusted-namespace=blog"}, v1.ReasonAccessDenied, 1, http.StatusInternalServerError},
		{[]string{"!--watch-all-namespaces", "--trusted-namespace=shop", "--trusted-namespace=ops"}, v1.ReasonSucceeded, 2, http.StatusOK},
		{[]string{"--no-cross-namespace-refs=true"}, v1.ReasonAccessDenied, 0, http.StatusInternalServerError},
	} {
		n, cart, posts := w.startNotify(c.flags...), stamp("shop/cart"), stamp("blog/posts")
		w.reason("alert/all", c.reason)
		assert.Equal(t, c.status, w.post(n.receiver+w.reason("receiver/in", c.reason).WebhookPath, "", "X-Gitlab-Token", "abc"))
		assert.NotEqual(t, cart, stamp("shop/cart"))
		assert.Equal(t, c.status == http.StatusOK, posts != stamp("blog/posts"))

		w.emit(n, "blog/posts", fmt.Sprint("foreign", i))
		w.emit(n, "shop/cart", fmt.Sprint("own", i))
		n.Stop()
		assert.Len(t, w.inbox.Letters(fmt.Sprint("foreign", i)), c.letters, c.flags)
		assert.Len(t, w.inbox.Letters(fmt.Sprint("own", i)), 1)
	}
}

func (w *notifyWorld) lease() coordinationv1.LeaseSpec {
	w.Helper()
	lease, err := w.cluster.Client.CoordinationV1().Leases(w.real("shop")).Get(w.Context(), "hostmaster-notify", metav1.GetOptions{})
	require.NoError(w, err)
	return lease.Spec
}

func TestNotifyServesOnEveryReplicaAndWritesOnOne(t *testing.T) {
	w := onNotify(t)
	// The Lease outlasts the test, so a successor shows that it was handed over.
	election := []string{"--enable-leader-election", "--leader-election-lease-duration=1h", "--leader-election-retry-period=200ms"}
	first := w.startNotify(election...)
	first.says(becameLeader)
	assert.EqualValues(t, 3600, *w.lease().LeaseDurationSeconds)
	var writes atomic.Int32
	second := w.startNotify(append(election, "--leader-election-release-on-cancel=false", w.observed(func(r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/status") {
			writes.Add(1)
		}
	}))...)

	w.put(web("shop/cart", "", ""))
	w.alertOn("shop")
	w.declare("Secret", "shop/key", `stringData: {token: abc}`)
	w.declare("Receiver", "shop/in", `spec: {type: gitlab, secretRef: {name: key}, resources: [{kind: Ingress, name: cart}]}`)
	path := w.reason("receiver/in", v1.ReasonSucceeded).WebhookPath
	w.reason("alert/all", v1.ReasonSucceeded)
	for i, n := range []*notifier{first, second} {
		until(t, "it takes the webhook", func() bool { return w.post(n.receiver+path, "", "X-Gitlab-Token", "abc") == http.StatusOK })
		until(t, "it delivers", func() bool {
			w.emit(n, "shop/cart", fmt.Sprint("replica", i))
			return len(w.inbox.Letters(fmt.Sprint("replica", i))) > 0
		})
	}
	assert.Zero(t, writes.Load(), "the standby wrote a status")

	first.Stop()
	w.declare("Provider", "shop/unseen", `spec: {type: slack}`)
	second.says(becameLeader)
	w.reason("provider/unseen", v1.ReasonInvalidConfiguration)
	second.Stop()
	assert.NotEmpty(t, *w.lease().HolderIdentity, "the Lease was released")
}

func TestNotifyRenewDeadlineAndRetryPeriod(t *testing.T) {
	w := onNotify(t)
	var cutOff atomic.Bool
	n := w.startNotify("--enable-leader-election", "--leader-election-lease-duration=1h", "--leader-election-renew-deadline=4s",
		"--leader-election-retry-period=100ms", w.observed(func(r *http.Request) {
			if cutOff.Load() && strings.Contains(r.URL.Path, "/leases") {
				panic(http.ErrAbortHandler)
			}
		}))
	n.says(becameLeader)
	last := w.lease().RenewTime.Time
	until(t, "two renewals are closer than the default allows", func() bool {
		renewed := w.lease().RenewTime.Time
		gap := renewed.Sub(last)
		last = renewed
		return gap > 0 && gap < 4*time.Second
	})

	cutOff.Store(true)
	time.Sleep(4 * time.Second) // under the default deadline it would still lead
	w.declare("Provider", "shop/meanwhile", `spec: {type: slack}`)
	assert.Equal(t, http.StatusAccepted, w.emit(n, "shop/cart", "it serves on"))
	time.Sleep(time.Second)
	status, err := w.resources.Status(t.Context(), w.real("shop"), "provider/meanwhile")
	require.NoError(t, err)
	assert.Empty(t, status.Conditions)

	cutOff.Store(false)
	w.reason("provider/meanwhile", v1.ReasonInvalidConfiguration)
}
