package deploy_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	rbacv1 "k8s.io/api/rbac/v1"
)

const (
	gatewayAPI = ".gateway.networking.k8s.io"
	ingresses  = "ingresses.networking.k8s.io"
)

// permissions returns the resources on which the roles of a component grant a verb, by namespace, where
// "*" is the whole cluster. It leaves out the Lease.
func permissions(t *testing.T, documents []string, component, verb string) map[string][]string {
	t.Helper()
	granted := map[string][]string{}
	for kind, prefix := range map[string]string{"ClusterRole": "*", "Role": ""} {
		for _, role := range ofKind[rbacv1.Role](t, kind, documents) {
			if role.Labels["app.kubernetes.io/component"] != component || strings.HasSuffix(role.Name, "-lease") {
				continue
			}
			scope := prefix + role.Namespace
			for _, rule := range role.Rules {
				if !slices.Contains(rule.Verbs, verb) {
					continue
				}
				for _, resource := range rule.Resources {
					granted[scope] = append(granted[scope], strings.TrimSuffix(resource+"."+rule.APIGroups[0], "."))
				}
			}
			slices.Sort(granted[scope])
		}
	}
	return granted
}

func TestEachSourceGetsJustItsPermissions(t *testing.T) {
	t.Parallel()
	const istioGateways = "gateways.networking.istio.io"
	cases := map[string][]string{
		"ingress":              {ingresses},
		"service":              {"endpointslices.discovery.k8s.io", "nodes", "pods", "services"},
		"node":                 {"nodes"},
		"pod":                  {"nodes", "pods"},
		"crd":                  {"dnsendpoints.externaldns.k8s.io"},
		"istio-gateway":        {istioGateways, ingresses, "services"},
		"istio-virtualservice": {istioGateways, ingresses, "services", "virtualservices.networking.istio.io"},
		"traefik-proxy":        {"ingressroutes.traefik.io", "ingressroutetcps.traefik.io", "ingressrouteudps.traefik.io"},
		"contour-httpproxy":    {"httpproxies.projectcontour.io"},
		"openshift-route":      {"routes.route.openshift.io"},
	}
	for _, route := range []string{"httproute", "grpcroute", "tlsroute", "tcproute", "udproute"} {
		cases["gateway-"+route] = slices.Sorted(slices.Values([]string{"gateways" + gatewayAPI, route + "s" + gatewayAPI, "namespaces"}))
	}
	for source, want := range cases {
		documents := render(t, "dns", minimal, "--set=sources={"+source+"}")
		assert.Contains(t, strings.Join(documents, ""), `"--source=`+source+`"`)
		assert.Equal(t, map[string][]string{"*": want}, permissions(t, documents, "dns", "watch"), source)
		assert.Equal(t, map[string][]string{"*": {"events.events.k8s.io"}}, permissions(t, documents, "dns", "create"), source)
		assert.Empty(t, permissions(t, documents, "dns", "patch"), source)
		if source == "crd" {
			assert.Equal(t, map[string][]string{"*": {"dnsendpoints/status.externaldns.k8s.io"}}, permissions(t, documents, "dns", "update"))
		} else {
			assert.Empty(t, permissions(t, documents, "dns", "update"), source)
		}
	}
}

func TestValuesOfSourcesSetFlagsAndPermissions(t *testing.T) {
	t.Parallel()
	const gateways, routes, listenerSets = "gateways" + gatewayAPI, "httproutes" + gatewayAPI, "listenersets" + gatewayAPI
	for _, c := range []struct {
		set   string
		flags []string
		want  map[string][]string
	}{
		{
			set:  "sources={gateway-httproute,pod},namespaces={shop,blog}",
			want: map[string][]string{"shop": {gateways, routes, "pods"}, "blog": {gateways, routes, "pods"}},
		},
		{
			set:  "sources={gateway-httproute,pod},namespaces={shop},rbac.allowClusterRole=true",
			want: map[string][]string{"shop": {gateways, routes, "pods"}, "*": {"namespaces", "nodes"}},
		},
		{
			set:  "sources={ingress,node},namespaces={shop},rbac.allowClusterRole=true",
			want: map[string][]string{"shop": {ingresses}, "*": {"nodes"}},
		},
		{
			set:  "namespaces={shop},rbac.allowClusterRole=true,gatewayNamespace=edge,enableGatewayListenerSets=true",
			want: map[string][]string{"shop": {ingresses}},
		},
		{
			set:   "sources={gateway-httproute},gatewayNamespace=edge",
			flags: []string{"--gateway-namespace=edge"},
			want:  map[string][]string{"*": {routes, "namespaces"}, "edge": {gateways}},
		},
		{
			set:   "sources={gateway-httproute},namespaces={shop},gatewayNamespace=edge,enableGatewayListenerSets=true",
			flags: []string{"--namespace=shop", "--gateway-namespace=edge", "--gateway-listener-sets"},
			want:  map[string][]string{"shop": {routes, listenerSets}, "edge": {gateways, listenerSets}},
		},
		{
			set:   "sources={traefik-proxy},enableTraefikLegacy=true",
			flags: []string{"--traefik-enable-legacy"},
			want: map[string][]string{"*": {
				"ingressroutes.traefik.containo.us", "ingressroutes.traefik.io", "ingressroutetcps.traefik.containo.us",
				"ingressroutetcps.traefik.io", "ingressrouteudps.traefik.containo.us", "ingressrouteudps.traefik.io",
			}},
		},
		{
			set:   "sources={unstructured},unstructuredResources={configmaps.v1,machines.v1beta1.example.com}",
			flags: []string{"--unstructured-resource=configmaps.v1", "--unstructured-resource=machines.v1beta1.example.com"},
			want:  map[string][]string{"*": {"configmaps", "machines.example.com"}},
		},
		{
			set:  "rbac.extraRules[0].apiGroups={example.com},rbac.extraRules[0].resources={zones},rbac.extraRules[0].verbs={watch}",
			want: map[string][]string{"*": {ingresses, "zones.example.com"}},
		},
	} {
		documents := render(t, "dns", minimal, "--set="+c.set)
		assert.Equal(t, c.want, permissions(t, documents, "dns", "watch"), c.set)
		for _, flag := range c.flags {
			assert.Contains(t, strings.Join(documents, ""), `"`+flag+`"`, c.set)
		}
	}
}

func TestNotifyReachesThePublishedKinds(t *testing.T) {
	t.Parallel()
	documents := render(t, "dns", minimal,
		"--set=notify.enabled=true,sources={service,gateway-httproute,node,unstructured},unstructuredResources={configmaps.v1}")
	watched := permissions(t, documents, "notify", "watch")["*"]
	assert.Subset(t, watched, []string{"services", "httproutes" + gatewayAPI, "nodes", "configmaps"})
	assert.NotContains(t, watched, "pods", "a Service only looks them up")
	assert.NotContains(t, watched, ingresses)

	patched := slices.DeleteFunc(permissions(t, documents, "notify", "patch")["*"], func(resource string) bool {
		return strings.HasSuffix(resource, "/status.notification.hostmaster.dev")
	})
	assert.Equal(t, []string{"httproutes" + gatewayAPI, "services"}, patched)
}
