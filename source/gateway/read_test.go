package gateway_test

import (
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/gateway"
)

// readCase is about the route shop/web, of whichever kind.
type readCase struct {
	options gateway.Options
	shared  source.Options
	objects []string
	// want is as [describe] gives it. why is a part of the trace's reasons, or empty if there are none.
	want, why string
}

func runReadCases(t *testing.T, cases map[string]readCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				cluster := newCluster(t, c.options, c.shared, c.objects...)
				traces := must(cluster.objects.Explain(t.Context(), "shop/web"))
				require.Len(t, traces, 1)
				assert.Equal(t, c.want, describe(traces[0].Claim))
				assert.Equal(t, traces[0].Claim, cluster.claim(traces[0].Resource), "the trimmed route gives another claim")
				if c.why == "" {
					assert.Empty(t, reasons(traces[0]))
				}
				assert.Contains(t, reasons(traces[0]), c.why)
			})
		})
	}
}

func objects(manifests ...string) []string { return manifests }

func edge(listener string) string { return gatewayAt("shop/edge", "192.0.2.1", listener) }

func web(hosts string) string { return httpRoute("shop/web", hosts, "name: edge") }

// annotated gives an object annotations, each written as "name: value".
func annotated(manifest string, annotations ...string) string {
	const prefix = "external-dns.kubernetes.io/"
	return strings.Replace(manifest, "metadata: {", "metadata: {annotations: {"+prefix+strings.Join(annotations, ", "+prefix)+"}, ", 1)
}

func TestHosts(t *testing.T) {
	const wildcard, exact = `hostname: "*.test"`, "hostname: a.test"
	template := source.Options{FQDNTemplates: []string{`{{if isSource "gateway-httproute"}}{{.Name}}.test{{end}}`}}
	combined := template
	combined.CombineFQDNAnnotation = true
	runReadCases(t, map[string]readCase{
		"any host":            {objects: objects(edge(""), web("A.Test., b.test")), want: "a.test=192.0.2.1 b.test=192.0.2.1"},
		"no host at all":      {objects: objects(edge(""), web("")), want: "none"},
		"the listener's":      {objects: objects(edge(wildcard), web("")), want: "*.test=192.0.2.1"},
		"several labels down": {objects: objects(edge(wildcard), web(`b.a.test, "*.a.test"`)), want: "*.a.test=192.0.2.1 b.a.test=192.0.2.1"},
		"narrowed":            {objects: objects(edge(exact), web(`"*.test"`)), want: "a.test=192.0.2.1"},
		"a wildcard's own domain": {
			objects: objects(edge(`hostname: "*.a.test"`), web("a.test, ba.test, b.a.test")),
			want:    "b.a.test=192.0.2.1 a.test= ba.test=", why: "a.test, like 1 more of the route's hosts, is outside its host name *.a.test",
		},
		"annotation and listener": {objects: objects(edge(wildcard), annotated(web(""), "hostname: x.test")), want: "*.test=192.0.2.1 x.test=192.0.2.1"},
		"annotation only": {
			objects: objects(edge(""), annotated(web("a.test"), "hostname: x.test", "gateway-hostname-source: Annotation-Only")),
			shared:  combined, want: "x.test=192.0.2.1", why: "a.test: annotation",
		},
		"defined hosts only": {
			objects: objects(edge(wildcard), annotated(web(""), "hostname: x.test", "gateway-hostname-source: defined-hosts-only")),
			shared:  template, want: "web.test=192.0.2.1", why: "x.test: annotation",
		},
		"misspelt source":              {objects: objects(edge(""), annotated(web("a.test"), "gateway-hostname-source: annotation")), want: "problem", why: "annotation-only"},
		"template beside annotation":   {objects: objects(edge(""), annotated(web(""), "hostname: x.test")), shared: template, want: "web.test=192.0.2.1 x.test=192.0.2.1"},
		"no template beside the spec":  {objects: objects(edge(""), web("a.test")), shared: template, want: "a.test=192.0.2.1"},
		"combined template":            {objects: objects(edge(""), web("a.test")), shared: combined, want: "a.test=192.0.2.1 web.test=192.0.2.1"},
		"underscore and address":       {objects: objects(edge(""), web("a.test, a_b.test, 192.0.2.9")), want: "a.test=192.0.2.1", why: "underscore"},
		"the listener's, but excluded": {objects: objects(edge(exact), annotated(web(""), "exclude-hostnames: a.test")), want: "none", why: "exclude-hostnames"},
	})
}

func TestTargets(t *testing.T) {
	withAddresses := func(addresses string) string {
		return strings.Replace(edge(""), `{value: "192.0.2.1"}`, addresses, 1)
	}
	runReadCases(t, map[string]readCase{
		"the Gateway's annotation": {objects: objects(annotated(edge(""), "target: lb.test"), web("a.test")), want: "a.test=lb.test", why: "target of Gateway shop/edge replaces it"},
		"a bad annotation":         {objects: objects(annotated(edge(""), "target: a..b"), web("a.test")), want: "problem", why: "target of Gateway shop/edge"},
		"the route's annotation":   {objects: objects(edge(""), annotated(web("a.test"), "target: lb.test")), want: "a.test=192.0.2.1", why: "a route's target is ignored"},
		"no address":               {objects: objects(withAddresses(""), web("a.test")), want: "a.test=", why: "address of Gateway shop/edge: its status has none"},
		"a vendor's type": {
			objects: objects(withAddresses(`{type: NamedAddress, value: a/b}, {type: NamedAddress, value: lb.test}, {value: "2001:DB8::1"}`), web("a.test")),
			want:    "a.test=2001:db8::1,lb.test", why: "NamedAddress",
		},
		"two Gateways": {
			objects: objects(edge(""), gatewayAt("shop/b", "192.0.2.2", "hostname: b.test"), httpRoute("shop/web", "a.test, b.test", "name: edge", "name: b")),
			want:    "a.test=192.0.2.1 b.test=192.0.2.1,192.0.2.2",
		},
	})
}

func TestAttachment(t *testing.T) {
	const ok, lost = "a.test=192.0.2.1", "a.test="
	selecting := func(selector string) string {
		return gatewayAt("edge/edge", "192.0.2.1", "allowedRoutes: {namespaces: {from: Selector, selector: "+selector+"}}")
	}
	across := httpRoute("shop/web", "a.test", "namespace: edge, name: edge")
	inSpec := func(ref string) string { return strings.Replace(web("a.test"), "{name: edge}", ref, 1) }
	over := func(protocol, kind string) []string {
		return objects(strings.Replace(edge("hostname: a.test"), "HTTP", protocol, 1), strings.Replace(web(""), "HTTPRoute", kind, 1))
	}
	runReadCases(t, map[string]readCase{
		"refused": {
			objects: objects(edge("hostname: a.test"), strings.Replace(web(""), `"True"`, `"False", reason: Pending`, 1)),
			want:    lost, why: `Gateway shop/edge: it has not accepted the route, for the reason "Pending"`,
		},
		"defaults in the spec alone": {objects: objects(edge(""), inSpec("{group: gateway.networking.k8s.io, kind: Gateway, namespace: shop, name: edge}")), want: ok},
		"status of another section":  {objects: objects(edge(""), inSpec("{name: edge, sectionName: http}")), want: lost, why: "no answer"},
		"status of another port":     {objects: objects(edge(""), inSpec("{name: edge, port: 80}")), want: lost, why: "no answer"},
		"no such listener": {
			objects: objects(edge(""), httpRoute("shop/web", "", "name: edge, sectionName: http, port: 81")),
			want:    "?*", why: `it has no listener named "http" on port 81`,
		},
		"no Gateway":            {objects: objects(web(`a.test, "*.b.test"`)), want: "*.b.test= a.test= ?*.b.test", why: "Gateway shop/edge: it does not exist"},
		"one of two is missing": {objects: objects(edge(""), httpRoute("shop/web", "a.test", "name: gone", "name: edge")), want: ok, why: "does not exist"},
		"a mesh":                {objects: objects(httpRoute("shop/web", "a.test", `group: "", kind: Service, name: web`)), want: "none", why: "neither"},

		"gRPC over HTTPS": {objects: over("HTTPS", "GRPCRoute"), want: ok},
		"TLS over TLS":    {objects: over("TLS", "TLSRoute"), want: ok},
		"TCP over TLS":    {objects: over("TLS", "TCPRoute"), want: ok},
		"UDP over UDP":    {objects: over("UDP", "UDPRoute"), want: ok},
		"TLS over TCP":    {objects: over("TCP", "TLSRoute"), want: "?*", why: `protocol "TCP" is not for TLSRoutes`},
		"a listed kind":   {objects: objects(edge("allowedRoutes: {kinds: [{kind: HTTPRoute}]}"), web("a.test")), want: ok},
		"another group's": {objects: objects(edge("allowedRoutes: {kinds: [{group: x.test, kind: HTTPRoute}]}"), web("a.test")), want: lost, why: "allowedRoutes.kinds"},

		"same namespace": {objects: objects(gatewayAt("edge/edge", "192.0.2.1", ""), across), want: lost, why: "namespace shop is not allowed (only edge is)"},
		"another tenant's listener": {
			objects: objects(httpRoute("shop/web", "", "namespace: edge, name: edge"), gatewayAt("edge/edge", "192.0.2.1",
				"hostname: b.test}, {name: open, protocol: HTTP, hostname: a.test, allowedRoutes: {namespaces: {from: All}}")),
			want: "a.test=192.0.2.1 ?b.test", why: "b.test: the listener does not admit the route",
		},
		"all namespaces":   {objects: objects(gatewayAt("edge/edge", "192.0.2.1", "allowedRoutes: {namespaces: {from: All}}"), across), shared: source.Options{Namespaces: []string{"shop"}}, want: ok},
		"selected":         {objects: objects(selecting("{matchLabels: {a: b}}"), across, namespace("shop", "a: b")), want: ok},
		"not selected":     {objects: objects(selecting("{matchLabels: {a: b}}"), across, namespace("shop", "a: c")), want: lost, why: "do not match"},
		"selected by name": {objects: objects(selecting("{matchLabels: {kubernetes.io/metadata.name: shop}}"), across), want: ok},
		"no selector":      {objects: objects(selecting("null"), across), want: lost, why: "missing or invalid"},
		"unread labels":    {objects: objects(selecting("{matchLabels: {a: b}}"), across), want: "problem", why: "it needs namespaces"},
	})
}

func TestFilters(t *testing.T) {
	both := objects(edge("hostname: a.test"), gatewayAt("shop/inner", "192.0.2.2", ""), httpRoute("shop/web", "a.test, b.test", "name: edge", "name: inner"))
	runReadCases(t, map[string]readCase{
		"name":      {options: gateway.Options{Name: "edge"}, objects: both, want: "a.test=192.0.2.1", why: "--gateway-name=edge"},
		"namespace": {options: gateway.Options{Namespace: "edge"}, objects: both, want: "none", why: "--gateway-namespace=edge"},
		"labels":    {options: gateway.Options{LabelFilter: "dns"}, objects: both, want: "none", why: "--gateway-label-filter"},
		"a broken route that is not ours": {
			options: gateway.Options{Name: "other"}, objects: objects(annotated(web("a.test"), "gateway-hostname-source: x")), want: "none", why: "--gateway-name",
		},
	})
	for _, options := range []gateway.Options{{Name: "shop/edge"}, {Namespace: "a,b"}, {LabelFilter: "a in"}} {
		_, err := gateway.New(options)
		assert.Error(t, err, "%+v", options)
	}
}

func TestListenerSets(t *testing.T) {
	on := gateway.Options{ListenerSets: true}
	closed := gatewayAt("edge/edge", "192.0.2.1", "")
	open := strings.Replace(closed, "spec: {", "spec: {allowedListeners: {namespaces: {from: All}}, ", 1)
	set := object("ListenerSet", "shop/own", "spec: {parentRef: {namespace: edge, name: edge}, listeners: [{name: a, port: 81, protocol: HTTP, hostname: a.test}]}, "+
		"status: {"+accepted+", listeners: [{name: a, "+accepted+"}]}")
	route := httpRoute("shop/web", "", "kind: ListenerSet, name: own")
	runReadCases(t, map[string]readCase{
		"attached":   {options: on, objects: objects(open, set, route), want: "a.test=192.0.2.1"},
		"turned off": {objects: objects(open, set, route), want: "none", why: "--gateway-listener-sets"},
		"its own target": {
			options: on, objects: objects(annotated(open, "target: g.test"), annotated(set, "target: s.test"), route), want: "a.test=s.test", why: "ListenerSet shop/own",
		},
		"not allowed":      {options: on, objects: objects(closed, set, route), want: "a.test=", why: "allowedListeners"},
		"not accepted":     {options: on, objects: objects(open, strings.Replace(set, "True", "False", 1), route), want: "a.test=", why: "ListenerSet shop/own: it is not accepted"},
		"listener refused": {options: on, objects: objects(open, strings.Replace(set, "name: a, cond", "name: b, cond", 1), route), want: "?a.test", why: "listener a of"},
		"no Gateway":       {options: on, objects: objects(set, route), want: "a.test=", why: "Gateway edge/edge: it does not exist"},
		"no set":           {options: on, objects: objects(open, route), want: "?*", why: "ListenerSet shop/own: it does not exist"},
		"Gateway left out": {options: gateway.Options{ListenerSets: true, Name: "other"}, objects: objects(open, set, route), want: "none", why: "--gateway-name"},
	})
}
