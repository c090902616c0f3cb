package differential

import (
	"fmt"
	"strings"
)

// addTraefikRoutes negates no matcher, since ExternalDNS publishes the hosts of those too.
func addTraefikRoutes(c *cluster) {
	c.maybeFlag(30, "--traefik-enable-legacy", "--traefik-enable-legacy\n--traefik-disable-new")
	for range c.between(3, 4) {
		kind := pick(c, "IngressRoute", "IngressRoute", "IngressRouteTCP", "IngressRouteUDP")
		o := c.add(pick(c, "traefik.io", "traefik.io", "traefik.containo.us")+"/v1alpha1", kind, c.namespace())
		c.annotateCommon(o, 45, 85)
		routes := c.several(1, 2, func() string {
			matchers := c.several(1, 2, func() string { return traefikMatcher(c, kind) })
			return fmt.Sprintf("{match: %q}", strings.Join(matchers, pick(c, " || ", " && ")))
		})
		if kind == "IngressRouteUDP" {
			routes = []string{"{services: [{name: game, port: 777}]}"}
		}
		o.spec = fields("routes: " + list(routes...))
	}
}

func traefikMatcher(c *cluster, kind string) string {
	host := "`" + c.plainHost() + "`"
	if kind == "IngressRouteTCP" {
		return pick(c, "HostSNI("+host+")", "HostSNI("+host+")", "HostSNI(`*`)")
	}
	return pick(c, "Host("+host+")", "(Host("+host+") && PathPrefix(`/api`))", "Host("+host+", `"+c.plainHost()+"`)",
		"HostHeader("+host+")", "HostRegexp("+host+")")
}

func addHTTPProxies(c *cluster) {
	for range c.between(2, 3) {
		o := c.add("projectcontour.io/v1", "HTTPProxy", c.namespace())
		c.annotateCommon(o, 35, 20)
		o.spec = fields(c.maybe(80, fmt.Sprintf("virtualhost: {fqdn: %q}", c.host())))
		o.status = c.balancerStatus()
	}
}

func addOpenShiftRoutes(c *cluster) {
	c.maybeFlag(35, "--openshift-router-name=public")
	for range c.between(2, 3) {
		o := c.add("route.openshift.io/v1", "Route", c.namespace())
		c.annotateCommon(o, 35, 20)
		var entries []string
		for _, router := range sample(c, []string{"public", "default", "staff"}, c.between(0, 3)) {
			entries = append(entries, fields("host: "+c.plainHost(), "routerName: "+router,
				c.maybe(85, "routerCanonicalHostname: "+router+".example.net"),
				fmt.Sprintf("conditions: [{type: Admitted, status: %q}]", pick(c, "True", "True", "True", "False"))))
		}
		o.spec = fields("host: "+c.plainHost(), "to: {kind: Service, name: web}")
		o.status = fields("ingress: " + list(entries...))
	}
}
