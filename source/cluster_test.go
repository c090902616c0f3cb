package source_test

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/test/lab"
	"github.com/hostmaster-dns/hostmaster/test/lab/apiserver"
)

var (
	started     *apiserver.Server
	startServer = sync.OnceValues(func() (server *apiserver.Server, err error) {
		started, err = apiserver.Start(apiserver.Options{})
		return started, err
	})
)

func TestMain(m *testing.M) {
	m.Run()
	if started != nil {
		started.Close()
	}
}

// cluster is the API server that the tests share. Each keeps to namespaces of its own.
type cluster struct {
	*apiserver.Server
	t *testing.T
}

func sharedCluster(t *testing.T) cluster {
	t.Parallel()
	server, err := startServer()
	require.NoError(t, err)
	return cluster{Server: server, t: t}
}

func (c cluster) put(ingresses ...apiserver.Ingress) {
	for _, ing := range ingresses {
		require.NoError(c.t, c.Put(c.t.Context(), ing))
	}
}

func (c cluster) delete(id string) { require.NoError(c.t, c.Delete(c.t.Context(), id)) }

func (c cluster) configFor(name string, rights ...apiserver.Right) *rest.Config {
	config := rest.CopyConfig(c.Config)
	config.BearerToken = must(c.ServiceAccount(c.t.Context(), "dns", name, rights...)).Token
	return config
}

func fromConfig(config *rest.Config, opts source.Options) *source.Objects {
	return must(source.FromCluster(must(source.NewClient(config)), opts))
}

// site is an Ingress with one host.
func site(id, host string, status ...string) apiserver.Ingress {
	return apiserver.Ingress{ID: id, Hosts: list{host}, Status: status}
}

func startError(t *testing.T, watcher source.Watcher) error {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	return watcher.Watch(ctx, func(source.Update) {}, cancel)
}

func TestClusterLifecycle(t *testing.T) {
	c := sharedCluster(t)
	ing := site("life/web", "www.test", "192.0.2.1")
	ing.Labels = set{"lifecycle": "on"}
	c.put(ing, site("life/unlabelled", "other.test", "192.0.2.1"))
	r := record(t, must(source.FromCluster(c.Client.NetworkingV1().RESTClient(), source.Options{LabelFilter: "lifecycle=on"})))
	r.expect("found ingress/life/web [www.test] [192.0.2.1]", "synced")

	ing.Annotations = set{"unrelated": "changes no claim"}
	c.put(ing)
	for _, step := range []struct {
		change func()
		want   string
	}{
		{func() { ing.Status = list{"lb.test"} }, "[www.test] [lb.test]"},
		{func() { ing.Status = nil }, "[www.test] []"},
		{func() { ing.Annotations = set{alpha + "target": "192.0.2.300"} }, "problem"},
		{func() { ing.Annotations = set{alpha + "controller": "other"} }, "gone"},
		{func() { ing.Annotations = nil }, "[www.test] []"},
		{func() { ing.Labels["lifecycle"] = "off" }, "gone"},
		{func() { ing.Labels["lifecycle"] = "on" }, "[www.test] []"},
	} {
		step.change()
		c.put(ing)
		r.expect("seen ingress/life/web " + step.want)
	}
	c.delete("life/web")
	r.expect("seen ingress/life/web gone")
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// altered returns a configuration whose requests pass through change.
func (c cluster) altered(change func(*http.Request)) *rest.Config {
	config := rest.CopyConfig(c.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			r = r.Clone(r.Context())
			change(r)
			return next.RoundTrip(r)
		})
	})
	return config
}

func TestEveryDecodingGivesTheClaimOfTheWholeObject(t *testing.T) {
	c := sharedCluster(t)
	ing := web(set{
		alpha + "hostname": "a.test", current + "ttl": "60", alpha + "aws-weight": "1", alpha + "set-identifier": "blue",
		"kubernetes.io/ingress.class": "legacy", "reconcile.fluxcd.io/requestedAt": "now", "picked": "", "other": "x",
		corev1.LastAppliedConfigAnnotation: "y",
	})
	ing.ID, ing.Labels, ing.Status = "decode/legacy", set{"env": "prod"}, list{"192.0.2.1", "lb.test"}
	c.put(ing)
	lean := source.Options{Namespaces: list{"decode"}, LabelFilter: "env=prod", AnnotationFilter: "picked"}
	whole := lean
	whole.FQDNTemplates, whole.CombineFQDNAnnotation = list{"{{.Annotations.other}}.{{len .ManagedFields}}.test"}, true
	byLastApplied := lean
	byLastApplied.AnnotationFilter = corev1.LastAppliedConfigAnnotation + "=y"
	onlyJSON := c.altered(func(r *http.Request) { r.Header.Set("Accept", "application/json") })

	recorders := map[*recorder]source.Options{
		record(t, fromConfig(c.Config, lean)): lean, record(t, fromConfig(c.Config, whole)): whole, record(t, fromConfig(onlyJSON, lean)): lean,
		record(t, fromConfig(c.Config, byLastApplied)): byLastApplied,
	}
	check := func(name string, updates int) {
		stored := must(c.Client.NetworkingV1().Ingresses("decode").Get(t.Context(), name, metav1.GetOptions{}))
		for r, opts := range recorders {
			r.take(updates)
			want := must(source.NewTranslator(opts)).Claim(stored)
			require.NotEmpty(t, want.UID)
			assert.Equal(t, want, r.claim("ingress/decode/"+name))
		}
	}
	check("legacy", 2) // listed, and synced
	ing.ID, ing.Class = "decode/modern", "public"
	delete(ing.Annotations, "kubernetes.io/ingress.class")
	c.put(ing)
	check("modern", 2) // created, and given a status
}

func TestListingIsPagedAndFilteredByTheServer(t *testing.T) {
	c := sharedCluster(t)
	for _, name := range (list{"a", "b", "c", "d", "e"}) {
		c.put(site("paged/"+name, name+".test"))
	}
	var pages atomic.Int32
	config := c.altered(func(r *http.Request) {
		query := r.URL.Query()
		if limit := query.Get("limit"); limit != "" && limit != "1" {
			assert.Equal(t, "!hidden", query.Get("labelSelector"))
			assert.False(t, query.Has("resourceVersion"), "the listing must be up to date")
			pages.Add(1)
			query.Set("limit", "2")
			r.URL.RawQuery = query.Encode()
		}
	})
	r := record(t, fromConfig(config, source.Options{Namespaces: list{"paged"}, LabelFilter: "!hidden"}))
	assert.Equal(t, list{"found ingress/paged/e [e.test] []", "synced"}, r.take(6)[4:])
	assert.EqualValues(t, 3, pages.Load())
}

func TestARoleInEachNamespaceIsEnough(t *testing.T) {
	c := sharedCluster(t)
	c.put(site("role-a/web", "a.test"), site("role-b/web", "b.test"), site("role-c/web", "a.test"))
	config := c.configFor("two", apiserver.ReadIngresses("role-a"), apiserver.ReadIngresses("role-b"))
	ingresses := fromConfig(config, source.Options{Namespaces: list{"role-b", "role-a", "role-a"}})
	r := record(t, ingresses)
	r.expectInAnyOrder("found ingress/role-a/web [a.test] []", "found ingress/role-b/web [b.test] []", "synced")
	c.delete("role-b/web")
	r.expect("seen ingress/role-b/web gone")
	assert.Len(t, must(ingresses.Explain(t.Context(), "a.test")), 1)

	err := startError(t, fromConfig(config, source.Options{Namespaces: list{"role-a", "role-c"}}))
	assert.ErrorContains(t, err, "cannot list ingresses.networking.k8s.io in namespace role-c")
	assert.ErrorContains(t, err, "system:serviceaccount:dns:two")

	listOnly := apiserver.ReadIngresses("")
	listOnly.Verbs = list{"list"}
	err = startError(t, fromConfig(c.configFor("lister", listOnly), source.Options{}))
	assert.ErrorContains(t, err, "cannot watch ingresses.networking.k8s.io at https://"+c.Addr)
}

func TestServerThatCannotBeReadIsNamed(t *testing.T) {
	t.Parallel()
	serve := func(handler http.HandlerFunc) string {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		return server.URL
	}
	answer := func(body string) string {
		return serve(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(body)) })
	}
	mute := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { mute.Close() })
	for host, cause := range map[string]string{
		"http://" + lab.Loopback(lab.Port()):       "connection refused",
		"https://" + mute.Addr().String():          "no connection within",
		answer("<html>Please sign in</html>"):      "not that of a Kubernetes API server",
		answer(`{"status":"ok"}`):                  "not that of a Kubernetes API server",
		answer(""):                                 "not that of a Kubernetes API server",
		answer("k8s\x00\x12\x40\x0a\x03\x12\x011"): "not that of a Kubernetes API server",
		serve(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }): "does not answer",
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			var opts source.Options
			if cause == "does not answer" {
				opts.RequestTimeout = 200 * time.Millisecond
			}
			err := startError(t, fromConfig(&rest.Config{Host: host}, opts))
			assert.ErrorContains(t, err, host)
			assert.Regexp(t, cause+"|TLS handshake timeout", err)
		})
	}
}

func TestBrokenWatchResumesAndExpiredWatchListsAgain(t *testing.T) {
	t.Parallel()
	server := must(apiserver.Start(apiserver.Options{}))
	t.Cleanup(server.Close)
	c := cluster{Server: server, t: t}
	c.put(site("a/edited", "edited.test"), site("a/first", "first.test"), site("a/same", "same.test"), site("a/second", "second.test"))
	relay := must(lab.StartRelay(server.Addr))
	t.Cleanup(relay.Close)
	config := rest.CopyConfig(server.Config)
	config.Host = "https://" + relay.Addr()
	r := record(t, fromConfig(config, source.Options{}))
	require.Equal(t, "synced", r.take(5)[4])

	relay.Block()
	c.delete("a/first")
	relay.Restore()
	r.expect("seen ingress/a/first gone")

	// A server that has restarted has no history from which to resume.
	relay.Block()
	c.delete("a/second")
	c.put(site("a/edited", "renamed.test"))
	server.Kill()
	require.NoError(t, server.Start())
	relay.Restore()
	r.expectInAnyOrder("found ingress/a/edited [renamed.test] []", "found ingress/a/second gone")
	c.delete("a/same")
	r.expect("seen ingress/a/same gone")
}

func TestExplainFindsWhatTheFiltersDrop(t *testing.T) {
	c := sharedCluster(t)
	shown := site("explain/shown", "explained.test", "192.0.2.1", "10.0.0.1")
	shown.Labels, shown.TLSHosts = set{"dns": "on"}, list{"explained.test"}
	c.put(shown, site("explain/hidden", "explained.test"), site("explain/unrelated", "else.test"), site("explain-not/far", "explained.test"))
	ingresses := fromConfig(c.Config, source.Options{
		Namespaces: list{"explain"}, LabelFilter: "dns=on", IgnoreTLS: true, ExcludeTargetNets: list{"10.0.0.0/8"},
	})

	traces := must(ingresses.Explain(t.Context(), "Explained.TEST."))
	require.Len(t, traces, 3)
	assert.Contains(t, traces[0].Dropped, "--namespace=explain")
	assert.Contains(t, traces[1].Dropped, `--label-filter="dns=on"`)
	assert.Equal(t, []source.Item{
		{Value: "explained.test", Field: "spec.rules[].host"},
		{Value: "explained.test", Field: "spec.tls[].hosts", Dropped: "--ignore-ingress-tls-spec is set"},
	}, traces[2].Hosts)
	assert.Equal(t, []source.Item{
		{Value: "192.0.2.1", Field: "status.loadBalancer"},
		{Value: "10.0.0.1", Field: "status.loadBalancer", Dropped: "it is inside --exclude-target-net"},
	}, traces[2].Targets)
	assert.Equal(t, traces[1:2], must(ingresses.Explain(t.Context(), "explain/hidden")))
	assert.Empty(t, must(ingresses.Explain(t.Context(), "nobody.test")))
}

func TestOverlayKeepsTheLiveStatus(t *testing.T) {
	c := sharedCluster(t)
	edited, kept := site("overlay/edited", "old.test", "192.0.2.1"), site("overlay/kept", "kept.test", "192.0.2.2")
	joins := site("overlay/joins", "joins.test", "192.0.2.3")
	edited.Class, joins.Labels = "default", set{"off": "1"}
	c.put(edited, kept, joins)
	file := filepath.Join(t.TempDir(), "change.yaml")
	write(t, file, manifest("edited", "new.test")+manifest("joins", "joins.test")+manifest("new", "brand.test"))

	ingresses := fromConfig(c.Config, source.Options{Namespaces: list{"overlay"}, LabelFilter: "!off"})
	r := record(t, must(ingresses.Overlay(source.OverlayOptions{Paths: list{file}})))
	r.expect(
		"found ingress/overlay/edited [old.test] [192.0.2.1]", "found ingress/overlay/kept [kept.test] [192.0.2.2]",
		"seen ingress/overlay/edited [new.test] [192.0.2.1]", "seen ingress/overlay/joins [joins.test] [192.0.2.3]",
		"seen ingress/overlay/new [brand.test] []", "synced")
	assert.Equal(t, "default", r.claim("ingress/overlay/edited").Class)
	assert.GreaterOrEqual(t, r.claim("ingress/overlay/new").Created, r.claim("ingress/overlay/joins").Created)

	for content, cause := range map[string]string{"a: [": "change.yaml", manifest("a", "a.test") + manifest("a", "b.test"): "twice"} {
		require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
		_, err := ingresses.Overlay(source.OverlayOptions{Paths: list{file}})
		assert.ErrorContains(t, err, cause)
	}
}
