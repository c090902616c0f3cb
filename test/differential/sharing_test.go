package differential

import (
	"fmt"
	"strings"
)

const (
	pooledHost = "pooled.example.com"
	// contestedLabel is also part of the name of each ownership record of contestedHost.
	contestedLabel = "contested"
	contestedHost  = contestedLabel + ".example.com"
)

// addSharedNames adds a name that objects of one kind pool, and one that objects of two kinds want.
func addSharedNames(c *cluster) {
	var sources []string
	for _, source := range c.sources {
		if plainObjectMakers()[source] != nil {
			sources = append(sources, source)
		}
	}
	if c.chance(40) {
		addPool(c, pick(c, sources...))
	}
	if c.chance(30) && len(sources) > 1 {
		for _, source := range sample(c, sources, 2) {
			targets := pick(c, []string{c.ipv4()}, []string{c.ipv4(), c.ipv4()}, []string{balancerHost})
			if targets[0] == balancerHost && c.hasFlag("--exclude-record-types=CNAME") {
				// The oldest would hold the name even though its CNAME cannot be written.
				targets = []string{"192.0.2.201"}
			}
			plainObjectMakers()[source](c, c.namespace(), contestedHost, targets)
		}
	}
}

// addPool gives its objects one TTL, since ExternalDNS pools only those that agree on it.
func addPool(c *cluster, source string) {
	namespaces := []string{"shop"}
	if c.chance(40) {
		namespaces = append(namespaces, "blog")
		c.ownFlags = append(c.ownFlags, "--merge-across-namespaces")
	}
	for range c.between(2, 3) {
		o := plainObjectMakers()[source](c, pick(c, namespaces...), pooledHost, c.several(1, 2, c.address))
		c.pool = append(c.pool, o.resource())
	}
}

// plainObjectMaker adds an object that asks for one name.
type plainObjectMaker func(c *cluster, namespace, host string, targets []string) *object

func plainObjectMakers() map[string]plainObjectMaker {
	annotated := func(apiVersion, kind, spec string) plainObjectMaker {
		return func(c *cluster, namespace, host string, targets []string) *object {
			o := c.add(apiVersion, kind, namespace)
			o.spec = spec
			c.annotate(o, 100, "hostname", host)
			c.annotate(o, 100, "target", strings.Join(targets, ","))
			return o
		}
	}
	return map[string]plainObjectMaker{
		"ingress": func(c *cluster, namespace, host string, targets []string) *object {
			o := c.add("networking.k8s.io/v1", "Ingress", namespace)
			o.spec = fields("ingressClassName: public", ingressBackend, "rules: [{host: "+host+"}]")
			o.status = statusOf(targets)
			return o
		},
		"service": func(c *cluster, namespace, host string, targets []string) *object {
			o := c.add("v1", "Service", namespace)
			c.annotate(o, 100, "hostname", host)
			o.spec = fields("type: LoadBalancer", servicePorts)
			o.status = statusOf(targets)
			return o
		},
		"gateway-httproute": addPlainRoute,
		"istio-gateway":     annotated(istioAPI, "Gateway", "{}"),
		"traefik-proxy":     annotated("traefik.io/v1alpha1", "IngressRoute", "{routes: []}"),
		"contour-httpproxy": annotated("projectcontour.io/v1", "HTTPProxy", "{}"),
		"unstructured":      annotated("machines.test/v1", "Machine", "{}"),
	}
}

func addPlainRoute(c *cluster, namespace, host string, targets []string) *object {
	gateway := c.add(gatewayAPI, "Gateway", namespace)
	gateway.spec = "{gatewayClassName: test, listeners: [{name: web, port: 80, protocol: HTTP}]}"
	gateway.status = addressStatus(targets)
	route := c.add(gatewayAPI, "HTTPRoute", namespace)
	route.spec = fmt.Sprintf("{parentRefs: [{name: %s}], hostnames: [%s]}", gateway.name, host)
	route.status = fmt.Sprintf("{parents: [{parentRef: {name: %s}, controllerName: example.net/test, conditions: %s}]}", gateway.name, condition(true))
	return route
}
