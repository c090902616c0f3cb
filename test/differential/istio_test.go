package differential

import (
	"strings"
)

const istioAPI = "networking.istio.io/v1"

type istioGateway struct {
	*object
	// domains are those below which it admits any host.
	domains []string
}

// addIstioGateways names only Ingresses that exist, since ExternalDNS exits over a missing one.
func addIstioGateways(c *cluster) {
	if c.istioGateways != nil {
		return
	}
	for range c.between(1, 3) {
		g := istioGateway{object: c.add(istioAPI, "Gateway", pick(c, "shop", "shop", "edge"))}
		c.annotateCommon(g.object, 25, 0)
		c.annotate(g.object, 20, "target", strings.Join(c.targets(balancerHost), ","))
		hosts := c.several(1, 3, func() string {
			domain := c.plainHost()
			g.domains = append(g.domains, domain)
			return pick(c, "", "", "", "*/", "./", "shop/") + pick(c, "*."+domain, "*."+domain, "*."+domain, domain, "*")
		})
		g.spec = fields("selector: {istio: "+g.name+"}", "servers: [{port: {number: 80, name: http, protocol: HTTP}, hosts: "+textList(hosts...)+"}]")

		for range c.between(1, 2) {
			service := c.add("v1", "Service", pick(c, "shop", "edge"))
			makeLoadBalancer(c, service)
			selector := fields("istio: "+pick(c, g.name, g.name, g.name, "another"), c.maybe(40, "app: proxy"))
			service.spec = fields("type: LoadBalancer", servicePorts, "selector: "+selector, c.externalIPs())
		}
		if c.chance(20) {
			ingress := c.add("networking.k8s.io/v1", "Ingress", "shop")
			ingress.spec = fields(ingressBackend)
			ingress.status = c.balancerStatus()
			// ExternalDNS reads this key under its default prefix alone.
			if c.annotationPrefix == "external-dns.kubernetes.io/" {
				c.annotate(g.object, 100, "ingress", c.reference(g.object, ingress))
			}
		}
		c.istioGateways = append(c.istioGateways, g)
	}
}

// reference names an object as NAMESPACE/NAME or, from its own namespace, perhaps as NAME.
func (c *cluster) reference(from, to *object) string {
	if from.namespace == to.namespace && c.chance(50) {
		return to.name
	}
	return to.namespace + "/" + to.name
}

func addVirtualServices(c *cluster) {
	addIstioGateways(c)
	for range c.between(2, 4) {
		o := c.add(istioAPI, "VirtualService", c.namespace())
		var references, domains []string
		for _, g := range sample(c, c.istioGateways, c.between(1, 2)) {
			references = append(references, c.reference(o, g.object))
			domains = append(domains, g.domains...)
		}
		if c.chance(20) {
			references = append(references, pick(c, "mesh", "shop/gone"))
		}
		host := func() string { return c.maybe(10, "*.") + c.unique("h") + "." + pick(c, domains...) }
		c.annotateCommon(o, 0, 15)
		c.annotate(o, 30, "hostname", withoutFinalDots(c.hostList(pick(c, host, c.host))))
		hosts := c.several(1, 3, func() string { return pick(c, host, host, host, c.host)() })
		o.spec = fields("gateways: "+textList(references...), "hosts: "+textList(hosts...),
			c.maybe(25, "exportTo: "+textList(pick(c, "*", ".", "edge", "shop"))))
	}
}
