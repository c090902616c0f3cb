package service_test

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/internal/coretest"
	"github.com/hostmaster-dns/hostmaster/source/service"
	"github.com/hostmaster-dns/hostmaster/test/lab/apiserver"
)

// watch follows objects until the test ends. The function that it returns demands the next update.
func watch(t *testing.T, objects *source.Objects) (expect func(lines ...string)) {
	updates := make(chan list, 100)
	var running sync.WaitGroup
	running.Go(func() {
		update := func(u source.Update) { updates <- coretest.Lines(u.Claim) }
		assert.NoError(t, objects.Watch(t.Context(), update, func() { updates <- list{"synced"} }))
	})
	t.Cleanup(running.Wait)
	return func(lines ...string) {
		t.Helper()
		select {
		case got := <-updates:
			require.ElementsMatch(t, lines, got)
		case <-time.After(2 * time.Minute):
			require.Failf(t, "no update", "wanted %q", lines)
		}
	}
}

// scriptedResolver blocks each look-up until the test answers it. An empty answer is a failure.
type scriptedResolver chan string

func (r scriptedResolver) LookupNetIP(ctx context.Context, _, host string) ([]netip.Addr, error) {
	if host != "lb.test." {
		return nil, errors.New("no such host")
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case answer := <-r:
		if answer == "" {
			return nil, errors.New("the server at 10.0.0.53 failed")
		}
		var addresses []netip.Addr
		for text := range strings.FieldsSeq(answer) {
			addresses = append(addresses, netip.MustParseAddr(text))
		}
		return addresses, nil
	}
}

func TestALoadBalancerIsResolvedAgainAndAgain(t *testing.T) {
	answers := make(scriptedResolver)
	options := withKind(t, source.Options{Resolver: answers, ResolveInterval: time.Millisecond}, service.Options{ResolveLoadBalancers: true})
	other := strings.Replace(web("dns/hostname: b.test", loadBalancer, oneAddress), "name: web", "name: zother", 1)
	expect := watch(t, coretest.Open(t, options, web(named, loadBalancer, "{hostname: LB.test}")+other))
	expect("b.test A 192.0.2.1") // It does not wait for the look-up.

	answers <- "2001:db8::5 ::ffff:192.0.2.5"
	expect("a.test A 192.0.2.5", "a.test AAAA 2001:db8::5")
	expect("synced")
	answers <- "::ffff:192.0.2.5 2001:db8::5"
	answers <- ""
	expect("a.test waits (lb.test cannot be resolved)")
	answers <- "192.0.2.6"
	expect("a.test A 192.0.2.6")
}

func TestExplainResolves(t *testing.T) {
	answers := make(scriptedResolver, 1)
	answers <- "192.0.2.5"
	options := withKind(t, source.Options{Resolver: answers}, service.Options{ResolveLoadBalancers: true})
	objects := coretest.Open(t, options, web(named, loadBalancer, "{hostname: lb.test}, {hostname: gone.test}"))
	traces, err := objects.Explain(t.Context(), "a.test")
	require.NoError(t, err)
	require.Len(t, traces, 1)
	assert.Equal(t, []source.Link{{To: "the addresses of lb.test"}, {To: "the addresses of gone.test", Broken: "no such host"}}, traces[0].Links)
	assert.Equal(t, []source.Item{{Value: "192.0.2.5", Field: "resolving lb.test"}}, traces[0].Targets)
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestOnlyWhatIsNeededIsWatchedAndRead(t *testing.T) {
	cluster, err := apiserver.Start(apiserver.Options{})
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	put := func(manifests ...string) {
		for _, manifest := range manifests {
			require.NoError(t, cluster.PutCore(t.Context(), manifest))
		}
	}

	var requested sync.Map
	watched := func() list {
		return slices.DeleteFunc(list{"nodes", "pods", "endpointslices"}, func(resource string) bool {
			_, found := requested.Load(resource)
			return !found
		})
	}
	config := rest.CopyConfig(cluster.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			requested.Store(path.Base(r.URL.Path), true)
			return next.RoundTrip(r)
		})
	})
	client, err := source.NewClient(config)
	require.NoError(t, err)

	var reads atomic.Int32
	kind := withKind(t, source.Options{}, service.Options{}).Kinds[0].(source.Kind[corev1.Service])
	read := kind.Read
	kind.Read = func(r *source.Reading, svc *corev1.Service) {
		reads.Add(1)
		read(r, svc)
	}
	objects, err := source.FromCluster(client, source.Options{Kinds: []source.AnyKind{kind}})
	require.NoError(t, err)

	const ports = ", ports: [{port: 80, nodePort: 30080}]"
	const srv = "_web._tcp.a.test SRV 0 50 30080 a.test"
	put(node(1, "", "True"), node(2, "", "True"), node(3, "", "True"), readyPod(1),
		coretest.Object("Service", "unnamed", "namespace: default", "spec: {"+headless+"}"),
		web(named, "type: LoadBalancer"+ports, oneAddress))
	expect := watch(t, objects)
	expect("a.test A 192.0.2.1")
	expect("synced")
	assert.Empty(t, watched())

	put(web(named, "type: NodePort"+ports, ""))
	expect("a.test A 192.0.2.1,192.0.2.2,192.0.2.3", srv)
	assert.Equal(t, list{"nodes"}, watched())

	// Each watch keeps its order, so the update that is expected shows that those before it were seen.
	before := reads.Load()
	put(strings.Replace(node(1, "", "True"), "type: Ready,", `type: Ready, lastHeartbeatTime: "2026-01-01T00:00:00Z",`, 1), node(2, "", "False"))
	expect("a.test A 192.0.2.1,192.0.2.3", srv)
	assert.Equal(t, before+1, reads.Load(), "a heartbeat causes no reading")

	put(web(named, "type: NodePort, externalTrafficPolicy: Local, selector: {app: web, tier: front}"+ports, ""))
	expect("a.test A 192.0.2.1", srv)
	assert.Equal(t, list{"nodes", "pods"}, watched())

	before = reads.Load()
	put(pod(4, "labels: {app: web, tier: back}", "Running", "True"), pod(5, "labels: {app: db, tier: front}", "Running", "True"),
		pod(1, selected+", annotations: {unread: x}", "Running", "True"))
	put(readyPod(3))
	expect("a.test A 192.0.2.1,192.0.2.3", srv)
	assert.Equal(t, before+1, reads.Load(), "other Pods, and fields that are not read, cause no reading")

	require.NoError(t, cluster.DeleteCore(t.Context(), web("", "", "")))
	expect()
	put(slice("IPv4", member(1, "10.1.0.1", true)), web(named, headless, ""))
	expect("a.test A 10.1.0.1", "h1.a.test A 10.1.0.1")
	assert.Equal(t, list{"nodes", "pods", "endpointslices"}, watched())
}
