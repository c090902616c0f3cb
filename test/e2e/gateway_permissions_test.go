package e2e

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/test/lab/apiserver"
	"github.com/hostmaster-dns/hostmaster/test/lab/gatewaylab"
)

func routeResources() []string {
	return []string{"httproutes", "grpcroutes", "tlsroutes", "tcproutes", "udproutes"}
}

func routeSources() []string {
	return mapped(routeResources(), func(resource string) string { return "--source=gateway-" + resource[:len(resource)-1] })
}

// mayRead returns permissions as ExternalDNS's chart grants them: in a namespace, or else everywhere.
func mayRead(namespace string, resources ...string) (permissions []apiserver.Right) {
	for _, resource := range resources {
		permission := apiserver.Right{Namespace: namespace, Resource: resource, Verbs: []string{"get", "watch", "list"}}
		if resource != "namespaces" {
			permission.Group = "gateway.networking.k8s.io"
		}
		permissions = append(permissions, permission)
	}
	return permissions
}

// as returns the flag for a service account that has just these permissions.
func (w routeWorld) as(name string, permissions ...[]apiserver.Right) string {
	w.Helper()
	account, err := w.cluster.ServiceAccount(w.Context(), "default", name, slices.Concat(permissions...)...)
	require.NoError(w, err)
	return "--kubeconfig=" + account.Kubeconfig
}

func TestRoutesOnTheRealCRDs(t *testing.T) {
	t.Parallel()
	for _, channel := range []string{"standard", "experimental"} {
		t.Run(channel, func(t *testing.T) {
			t.Parallel()
			cluster := startGatewayCluster(t)
			newWorld := func(t *testing.T) routeWorld {
				w := routeWorld{newWorldIn(t, cluster, startBIND(t))}
				w.suffix = "" // The cluster is this test's own.
				w.use(append(routeSources(), "!--namespace")...)
				return w
			}
			// Each step leaves the cluster as the next needs it.
			_ = t.Run("installed late", func(t *testing.T) { routesInstalledLate(newWorld(t), channel) }) &&
				t.Run("cluster-wide", func(t *testing.T) { routesClusterWide(newWorld(t)) }) &&
				t.Run("namespaced", func(t *testing.T) { routesNamespaced(newWorld(t)) })
		})
	}
}

func routesInstalledLate(w routeWorld, channel string) {
	const ingressRecord, routeRecord = "old.example.com A 192.0.2.9", "www.example.com A 192.0.2.7"
	w.put(web("shop/old", "old.example.com", "192.0.2.9"))
	w.plant("www.example.com 300 A 192.0.2.7", withTTL(300, markOf("e2e", "a-www.example.com", "httproute/shop/web")))
	w.idle(1).says("httproutes.gateway.networking.k8s.io", "install its CRD")
	w.use(append(routeSources(), "--source=ingress")...)
	w.once(1).says("httproutes.gateway.networking.k8s.io", "install its CRD").says("udproutes.gateway.networking.k8s.io")
	w.want(ingressRecord, routeRecord)

	// The route is there before the controller can see it, or its record would be rightly deleted.
	require.NoError(w, gatewaylab.Install(w.Context(), w.cluster, channel, "httproutes"))
	w.applyRoutes(gatewaylab.Route("HTTPRoute", "shop/web", "name: edge", "www.example.com"))
	w.idle(1).says("gateways.gateway.networking.k8s.io", "install its CRD")
	p := w.start().says("gateways.gateway.networking.k8s.io").says("grpcroutes.gateway.networking.k8s.io")
	require.NoError(w, gatewaylab.Install(w.Context(), w.cluster, channel, append(routeResources()[1:], "gateways", "listenersets")...))
	w.applyRoutes(
		gatewaylab.Gateway("shop/edge", `listeners: [{name: http, port: 80, protocol: HTTP},
  {name: tls, port: 443, protocol: TLS, hostname: tcp.example.com, tls: {mode: Passthrough}},
  {name: sni, port: 443, protocol: TLS, hostname: "*.example.com", tls: {mode: Passthrough}}, {name: udp, port: 53, protocol: UDP}]`, "192.0.2.1"),
		gatewaylab.Route("GRPCRoute", "shop/web", "name: edge", "grpc.example.com"),
		gatewaylab.Route("TLSRoute", "shop/web", "name: edge", "tls.example.com"),
		gatewaylab.Route("TCPRoute", "shop/web", "name: edge, sectionName: tls", ""),
		gatewaylab.Route("UDPRoute", "shop/web, annotations: {external-dns.kubernetes.io/hostname: udp.example.com}", "name: edge", ""),
	)
	w.await(append(shopRoutes(), ingressRecord)...)
	p.runs()
}

// shopRoutes are the records of the routes that routesInstalledLate makes.
func shopRoutes(more ...string) []string {
	return append(mapped([]string{"www", "grpc", "tls", "tcp", "udp"}, func(host string) string { return host + ".example.com A 192.0.2.1" }), more...)
}

func routesClusterWide(w routeWorld) {
	w.applyRoutes(
		"---\n{apiVersion: v1, kind: Namespace, metadata: {name: blog, labels: {edge: shared}}}\n",
		gatewaylab.Gateway("edge/shared", `allowedListeners: {namespaces: {from: All}}, listeners: [
  {name: chosen, port: 80, protocol: HTTP, allowedRoutes: {namespaces: {from: Selector, selector: {matchLabels: {edge: shared}}}}},
  {name: open, port: 81, protocol: HTTP, allowedRoutes: {namespaces: {from: All}}}]`, "192.0.2.2"),
		gatewaylab.Route("HTTPRoute", "blog/posts", "namespace: edge, name: shared, sectionName: chosen", "posts.example.com"),
		gatewaylab.Route("HTTPRoute", "news/front", "namespace: edge, name: shared, sectionName: open", "news.example.com"),
		`---
{kind: ListenerSet, metadata: {namespace: blog, name: own},
  spec: {parentRef: {namespace: edge, name: shared}, listeners: [{name: own, port: 82, protocol: HTTP, hostname: set.example.com}]},
  status: {conditions: `+gatewaylab.Accepted+`, listeners: [{name: own, attachedRoutes: 1, conditions: `+gatewaylab.Accepted+`}]}}
`,
		gatewaylab.Route("HTTPRoute", "blog/set", "kind: ListenerSet, name: own", ""),
	)
	all := shopRoutes("posts.example.com A 192.0.2.2", "news.example.com A 192.0.2.2", "set.example.com A 192.0.2.2")
	chart := append(routeResources(), "gateways", "namespaces", "listenersets")
	w.use("--gateway-listener-sets")
	w.sync(w.as("chart", mayRead("", chart...)))
	w.want(all...)

	for _, missing := range []string{"httproutes", "gateways", "namespaces", "listenersets"} {
		others := slices.DeleteFunc(slices.Clone(chart), func(resource string) bool { return resource == missing })
		w.idle(1, w.as("no-"+missing, mayRead("", others...))).says("cannot list "+missing, "grant the RBAC permissions")
	}
}

func routesNamespaced(w routeWorld) {
	w.use("--policy=upsert-only") // The runs share a zone, and each reads another namespace.

	// With namespaced: true, the chart has a Role, and a ClusterRole for Namespaces.
	inOwn := append(routeResources(), "gateways")
	w.sync("--namespace=shop", w.as("shop", mayRead("shop", inOwn...), mayRead("", "namespaces")))
	w.want(shopRoutes()...)

	// With gatewayNamespace too, a second Role grants the Gateways, and nothing grants Namespaces.
	w.sync("--namespace=news", "--gateway-namespace=edge", w.as("news", mayRead("news", routeResources()...), mayRead("edge", "gateways")))
	w.want(shopRoutes("news.example.com A 192.0.2.2")...)

	// A selector needs Namespaces, and only its own route waits for them.
	account := w.as("blog", mayRead("blog", append(routeResources(), "listenersets")...), mayRead("edge", "gateways"))
	p := w.start("--namespace=blog", "--gateway-namespace=edge", "--gateway-listener-sets", account).says("cannot list namespaces")
	w.await(shopRoutes("news.example.com A 192.0.2.2", "set.example.com A 192.0.2.2")...)
	w.as("blog", mayRead("", "namespaces"))
	w.await(shopRoutes("news.example.com A 192.0.2.2", "set.example.com A 192.0.2.2", "posts.example.com A 192.0.2.2")...)
	p.runs()
}
