package differential

import (
	"fmt"
	"slices"
	"strings"
)

const gatewayAPI = "gateway.networking.k8s.io/v1"

// routeKind is a kind of route, with the protocols of the listeners that take it.
type routeKind struct {
	kind      string
	protocols []string
}

func routeKinds() []routeKind {
	return []routeKind{
		{"HTTPRoute", []string{"HTTP", "HTTPS"}},
		{"GRPCRoute", []string{"HTTP", "HTTPS"}},
		{"TLSRoute", []string{"TLS"}},
		{"TCPRoute", []string{"TCP", "TLS"}},
		{"UDPRoute", []string{"UDP"}},
	}
}

func (k routeKind) source() string { return "gateway-" + strings.ToLower(k.kind) }

func routeGenerators() (generators []generator) {
	for _, k := range routeKinds() {
		generators = append(generators, generator{k.source(), []string{strings.ToLower(k.kind)}, k.addRoutes})
	}
	return generators
}

// parent is a Gateway or a ListenerSet.
type parent struct {
	*object
	listeners []listener
}

type listener struct {
	name, host string
	port       int
}

func condition(accepted bool) string {
	status := "False"
	if accepted {
		status = "True"
	}
	return fmt.Sprintf(`[{type: Accepted, status: %q, reason: Test, message: "", lastTransitionTime: "2026-01-01T00:00:00Z"}]`, status)
}

func (c *cluster) namespaceRule() string {
	return pick(c, "{from: All}", "{from: All}", "{from: All}", "{from: All}", "{from: Same}",
		"{from: Selector, selector: {matchLabels: {team: sales}}}",
		"{from: Selector, selector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [shop, edge]}]}}")
}

// addParent makes listeners mostly for the chosen kinds of route, and returns them as a spec's field.
func addParent(c *cluster, kind string) (p parent, listeners string) {
	p.object = c.add(gatewayAPI, kind, pick(c, "shop", "edge"))
	c.annotate(p.object, 20, "target", strings.Join(c.targets(balancerHost), ","))
	c.annotate(p.object, 15, "ttl", "30")
	c.annotate(p.object, 10, "hostname", c.host())
	var specs []string
	for _, k := range routeKinds() {
		count := c.between(1, 2)
		if !slices.Contains(c.sources, k.source()) {
			count = pick(c, 0, 0, 0, 1)
		}
		for range count {
			l := listener{name: c.unique("listener"), port: 1000 + c.serial}
			protocol := pick(c, k.protocols...)
			if protocol != "TCP" && protocol != "UDP" {
				l.host = pick(c, "", "", "*."+c.plainHost(), "*."+c.plainHost(), c.plainHost())
			}
			tls := map[string]string{"HTTPS": "tls: {certificateRefs: [{name: web}]}", "TLS": "tls: {mode: Passthrough}"}[protocol]
			allowed := fields("namespaces: "+c.namespaceRule(), c.maybe(20, "kinds: [{kind: "+pick(c, k.kind, k.kind, "HTTPRoute")+"}]"))
			host := ""
			if l.host != "" {
				host = fmt.Sprintf("hostname: %q", l.host)
			}
			specs = append(specs, fields("name: "+l.name, fmt.Sprint("port: ", l.port), "protocol: "+protocol, host, tls, c.maybe(90, "allowedRoutes: "+allowed)))
			p.listeners = append(p.listeners, l)
		}
	}
	c.parents = append(c.parents, p)
	return p, "listeners: " + list(specs...)
}

func addGateways(c *cluster) {
	if c.parents != nil {
		return
	}
	for range c.between(1, 2) {
		gateway, listeners := addParent(c, "Gateway")
		gateway.spec = fields("gatewayClassName: test", listeners, c.maybe(85, "allowedListeners: {namespaces: "+c.namespaceRule()+"}"))
		gateway.status = c.maybe(92, addressStatus(c.targets(balancerHost)))
		if c.chance(30) {
			addListenerSet(c, gateway)
		}
	}
	c.maybeFlag(10, "--gateway-name="+c.parents[0].name)
	c.maybeFlag(10, "--gateway-namespace=edge", "--gateway-namespace=shop")
	c.maybeFlag(10, "--gateway-label-filter=tier=web")
	c.maybeFlag(70, "--gateway-listener-sets")
}

func addressStatus(targets []string) string {
	var addresses []string
	for _, target := range targets {
		kind := "IPAddress"
		if target == balancerHost {
			kind = "Hostname"
		}
		addresses = append(addresses, fmt.Sprintf("{type: %s, value: %q}", kind, target))
	}
	return fields("addresses: " + list(addresses...))
}

func addListenerSet(c *cluster, gateway parent) {
	set, listeners := addParent(c, "ListenerSet")
	set.spec = fields(fmt.Sprintf("parentRef: {name: %s, namespace: %s}", gateway.name, gateway.namespace), listeners)
	var statuses []string
	for _, l := range set.listeners {
		statuses = append(statuses, fields("name: "+l.name, "attachedRoutes: 1", "conditions: "+condition(c.chance(90))))
	}
	set.status = fields("conditions: "+condition(c.chance(90)), "listeners: "+list(statuses...))
}

// addRoutes keeps each status entry equal to its reference in the spec, or to none. Hostmaster compares
// their sections and ports too.
func (k routeKind) addRoutes(c *cluster) {
	addGateways(c)
	for range c.between(2, 4) {
		o := c.add(gatewayAPI, k.kind, c.namespace())
		var references, statuses []string
		var listeners []listener
		for _, p := range sample(c, c.parents, c.between(1, 2)) {
			l := pick(c, p.listeners...)
			listeners = append(listeners, p.listeners...)
			namespace := "namespace: " + p.namespace
			if p.namespace == o.namespace {
				namespace = c.maybe(50, namespace)
			}
			reference := fields("kind: "+p.kind, "name: "+p.name, namespace, c.maybe(20, "sectionName: "+l.name), c.maybe(10, fmt.Sprint("port: ", l.port)))
			references = append(references, c.maybe(95, reference))
			statuses = append(statuses, c.maybe(95, fields("parentRef: "+reference, "controllerName: example.net/test", "conditions: "+condition(c.chance(90)))))
		}
		var names []string
		host := func() string {
			name := c.hostNear(pick(c, listeners...))
			names = append(names, name)
			return name
		}
		c.annotateCommon(o, 0, 10)
		c.annotate(o, 15, "gateway-hostname-source", pick(c, "annotation-only", "defined-hosts-only", "Defined-Hosts-Only"))
		hasHosts := k.kind == "TLSRoute" || slices.Contains(k.protocols, "HTTP") && c.chance(80)
		hosts := ""
		if hasHosts {
			hosts = "hostnames: " + textList(c.several(1, 2, host)...)
		}
		if c.chance(35) || !hasHosts && c.chance(60) {
			c.annotate(o, 100, "hostname", withoutFinalDots(c.hostList(host)))
		}
		o.spec = fields("parentRefs: "+list(references...), hosts, "rules: [{backendRefs: [{name: web, port: 80}]}]")
		o.status = fields("parents: " + list(statuses...))

		for _, l := range listeners {
			if l.host != "" && (!hasHosts || slices.ContainsFunc(names, func(name string) bool { return covers(name, l.host) })) {
				names = append(names, l.host)
			}
		}
		c.keepIfAlone(o, names)
	}
}

func covers(wildcard, host string) bool {
	suffix, found := strings.CutPrefix(wildcard, "*")
	return found && strings.HasSuffix(host, suffix)
}

// keepIfAlone drops a route if an earlier one may get one of its names. Shared names are made in sharing_test.go.
func (c *cluster) keepIfAlone(route *object, names []string) {
	if slices.ContainsFunc(names, func(name string) bool { return slices.Contains(c.routeHosts, name) }) {
		c.objects = slices.DeleteFunc(c.objects, func(o *object) bool { return o == route })
		return
	}
	c.routeHosts = append(c.routeHosts, names...)
}

// hostNear returns a host that the listener takes, narrows or refuses.
func (c *cluster) hostNear(l listener) string {
	domain, wildcard := strings.CutPrefix(l.host, "*.")
	switch {
	case l.host == "" || c.chance(15):
		return c.host()
	case wildcard:
		return pick(c, c.unique("h")+"."+domain, c.unique("h")+".deep."+domain, "*."+c.unique("h")+"."+domain, l.host, domain)
	}
	_, above, _ := strings.Cut(l.host, ".")
	return pick(c, l.host, l.host, "*."+above)
}
