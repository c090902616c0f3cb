package gateway_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/gateway"
)

func TestAChangeReachesOnlyItsRoutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const selector = "allowedRoutes: {namespaces: {from: Selector, selector: {matchLabels: {a: b, c: d}}}}"
		shared := gatewayAt("edge/shared", "192.0.2.2", selector)
		c := newCluster(t, gateway.Options{}, source.Options{},
			edge(""), web("a.test"), shared, namespace("shop", ""), namespace("t1", "a: b, c: d"), namespace("t2", "a: b, c: d"),
			httpRoute("t1/web", "t1.test", "namespace: edge, name: shared"), httpRoute("t2/web", "t2.test", "namespace: edge, name: shared"))

		busy := strings.Replace(shared, "status: {", "status: {listeners: [{name: http, attachedRoutes: 2}], "+accepted+", ", 1)
		assert.Zero(t, c.edit(annotated(busy, "ttl: 1m")), "nothing that is read has changed")
		assert.Zero(t, c.edit(namespace("shop", "a: b")), "its route meets no selector")
		assert.Equal(t, 2, c.edit(gatewayAt("edge/shared", "192.0.2.3", selector)))
		assert.Equal(t, 1, c.edit(namespace("t1", "")))
		assert.Equal(t, "t1.test=", describe(c.claim("httproute/t1/web")))
		assert.Contains(t, c.claim("httproute/t1/web").Extras().WhyNoAddress, "namespace t1 is not allowed")
		assert.Equal(t, "t2.test=192.0.2.3", describe(c.claim("httproute/t2/web")))
	})
}

func TestGatewayFiltersCountForTheGuard(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		public := strings.Replace(edge(""), "metadata: {", "metadata: {labels: {dns: public}, ", 1)
		c := newCluster(t, gateway.Options{Name: "edge", LabelFilter: "dns"}, source.Options{},
			edge(""), web("a.test"), httpRoute("shop/inner", "b.test", "name: inner"))
		assert.True(t, c.allFilteredOut())
		c.edit(public)
		assert.False(t, c.allFilteredOut())
		c.edit(edge(""))
		c.remove(web("a.test"))
		assert.True(t, c.allFilteredOut())
		c.edit(httpRoute("shop/inner", "b.test", "name: edge"))
		c.edit(public)
		assert.False(t, c.allFilteredOut())
	})
}

func TestEndpointsKeepAListenersName(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t, gateway.Options{}, source.Options{}, edge("hostname: a.test"), web(""))
		src := must(source.NewSource(t.Context(), c.objects, source.Options{}))
		c.edit(edge("hostname: a.test, allowedRoutes: {namespaces: {from: Selector}}"))
		assert.Len(t, must(src.Endpoints(t.Context())), 1)
		c.remove(edge(""))
		assert.Len(t, must(src.Endpoints(t.Context())), 1)
		time.Sleep(time.Hour)
		assert.Empty(t, must(src.Endpoints(t.Context())))
	})
}

func save(t *testing.T, manifests ...string) []string {
	path := filepath.Join(t.TempDir(), "routes.yaml")
	require.NoError(t, os.WriteFile(path, []byte("---\n"+strings.Join(manifests, "\n---\n")), 0o600))
	return []string{path}
}

func withoutStatus(manifest string) string {
	spec, _, _ := strings.Cut(manifest, ", status: ")
	return spec + "}"
}

func TestManifestsAreAssumedAccepted(t *testing.T) {
	files := save(t,
		object("Gateway", "shop/edge", `spec: {addresses: [{value: 192.0.2.1}], allowedListeners: {namespaces: {from: Same}},
  listeners: [{name: http, port: 80, protocol: HTTP, hostname: "*.test"}]}`),
		object("ListenerSet", "shop/own", "spec: {parentRef: {name: edge}, listeners: [{name: a, port: 81, protocol: HTTP, hostname: set.test}]}"),
		withoutStatus(web("a.test, a.example")),
		withoutStatus(httpRoute("shop/set", "", "kind: ListenerSet, name: own")),
		withoutStatus(httpRoute("blog/web", "b.test", "namespace: shop, name: edge")),
		strings.Replace(httpRoute("shop/refused", "c.test", "name: edge"), "True", "False", 1),
	)
	kinds := []source.AnyKind{must(gateway.New(gateway.Options{ListenerSets: true})).HTTP()}
	objects := must(source.FromManifests(files, source.Options{Kinds: kinds}))
	for id, want := range map[string]string{
		"shop/web": "a.test=192.0.2.1 a.example=", "shop/set": "set.test=192.0.2.1", "blog/web": "b.test=", "shop/refused": "c.test=",
	} {
		assert.Equal(t, want, describe(must(objects.Explain(t.Context(), id))[0].Claim), id)
	}
}

func TestAnOverlayAssumesOnlyWhatIsNew(t *testing.T) {
	refused := func(id, hosts string) string {
		return strings.Replace(httpRoute(id, hosts, "name: edge"), "True", "False", 1)
	}
	files := save(t,
		withoutStatus(edge("")),
		withoutStatus(httpRoute("shop/new", "new.test", "name: edge")),
		withoutStatus(httpRoute("shop/web", "a.test", "name: edge, sectionName: http")),
		withoutStatus(refused("shop/same", "same.test")),
		withoutStatus(refused("shop/fixed", "fixed.test")),
	)
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t, gateway.Options{}, source.Options{}, edge(""), web("a.test"), refused("shop/same", "same.test"), refused("shop/fixed", "typo.test"))
		overlay := must(c.objects.Overlay(source.OverlayOptions{Paths: files}))
		go func() { assert.NoError(t, overlay.Watch(t.Context(), c.update, func() {})) }()
		time.Sleep(time.Minute)
		for name, want := range map[string]string{
			"new": "new.test=192.0.2.1", "web": "a.test=192.0.2.1", "same": "same.test=", "fixed": "fixed.test=192.0.2.1",
		} {
			assert.Equal(t, want, describe(c.claim("httproute/shop/"+name)), name)
		}
	})
}
