package differential

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// cluster is a random set of objects, and the flags to read them with.
type cluster struct {
	random  *rand.Rand
	sources []string
	objects []*object
	// flags are for both programs, and ownFlags for Hostmaster alone.
	flags, ownFlags []string

	annotationPrefix string
	serial           int

	// What several kinds depend on is made once, by the first that needs it.
	nodes         []string
	parents       []parent
	istioGateways []istioGateway

	// routeHosts are the names that routes may get so far.
	routeHosts []string
	// pool has the resources that want pooledHost.
	pool []string
}

// generator adds random objects for a value of --source.
type generator struct {
	source string
	// labels are its kinds, as ownership records spell them.
	labels []string
	add    func(*cluster)
}

func otherGenerators() []generator {
	return []generator{
		{"ingress", []string{"ingress"}, addIngresses},
		{"node", []string{"node"}, addNodes},
		{"pod", []string{"pod"}, addPods},
		{"crd", []string{"crd"}, addDNSEndpoints},
		{"istio-gateway", []string{"gateway"}, addIstioGateways},
		{"istio-virtualservice", []string{"virtualservice"}, addVirtualServices},
		{"traefik-proxy", []string{"ingressroute", "ingressroutetcp", "ingressrouteudp"}, addTraefikRoutes},
		{"contour-httpproxy", []string{"HTTPProxy"}, addHTTPProxies},
		{"openshift-route", []string{"route"}, addOpenShiftRoutes},
		{"unstructured", []string{"machine"}, addMachines},
	}
}

func resourceLabels() []string {
	labels := []string{"service"}
	for _, g := range slices.Concat(routeGenerators(), otherGenerators()) {
		labels = append(labels, g.labels...)
	}
	return labels
}

// randomCluster has Services, one or two kinds of route, and two other sources.
func randomCluster(seed uint64, number int) *cluster {
	c := &cluster{random: rand.New(rand.NewPCG(seed, uint64(number)))}
	chosen := slices.Concat([]generator{{source: "service", add: addServices}},
		sample(c, routeGenerators(), c.between(1, 2)), sample(c, otherGenerators(), 2))
	chosen = sample(c, chosen, len(chosen))
	for _, g := range chosen {
		c.sources = append(c.sources, g.source)
		c.flags = append(c.flags, "--source="+g.source)
	}
	addSharedFlags(c)
	for _, g := range chosen {
		g.add(c)
	}
	addSharedNames(c)
	return c
}

func (c *cluster) chance(percent int) bool { return c.random.IntN(100) < percent }

func (c *cluster) between(low, high int) int { return low + c.random.IntN(high-low+1) }

func pick[T any](c *cluster, choices ...T) T { return choices[c.random.IntN(len(choices))] }

// sample returns up to count of the choices, in a random order.
func sample[T any](c *cluster, choices []T, count int) (picked []T) {
	for _, i := range c.random.Perm(len(choices))[:min(count, len(choices))] {
		picked = append(picked, choices[i])
	}
	return picked
}

// several calls next between low and high times.
func (c *cluster) several(low, high int, next func() string) (items []string) {
	for range c.between(low, high) {
		items = append(items, next())
	}
	return items
}

// maybe returns text with the given chance, and otherwise "".
func (c *cluster) maybe(percent int, text string) string {
	if c.chance(percent) {
		return text
	}
	return ""
}

// maybeFlag adds one of the choices with the given chance. A choice may have several flags, a line each.
func (c *cluster) maybeFlag(percent int, choices ...string) {
	if c.chance(percent) {
		c.flags = append(c.flags, strings.Split(pick(c, choices...), "\n")...)
	}
}

// hasFlag reports whether a flag starts with this text.
func (c *cluster) hasFlag(start string) bool {
	return slices.ContainsFunc(c.flags, func(flag string) bool { return strings.HasPrefix(flag, start) })
}

// unique returns a name that nothing else in the cluster has.
func (c *cluster) unique(stem string) string {
	c.serial++
	return fmt.Sprint(stem, c.serial)
}

func (c *cluster) namespace() string { return pick(c, "shop", "shop", "shop", "blog") }

// plainHost is never an apex, and has no label that starts with "_".
func (c *cluster) plainHost() string {
	return c.unique("h") + pick(c, ".example.com", ".example.com", ".example.com", ".apps.example.com", ".example.org", ".elsewhere.test")
}

func (c *cluster) host() string { return c.maybe(10, "*.") + c.plainHost() }

// hostList is an annotation's value, as people type it.
func (c *cluster) hostList(host func() string) string {
	return strings.Join(c.several(1, 2, func() string { return host() + c.maybe(15, ".") }), pick(c, ",", ", "))
}

// withoutFinalDots is for hosts that must match a Gateway's, which in ExternalDNS one with a final dot does not.
func withoutFinalDots(hostList string) string {
	return strings.TrimSuffix(strings.ReplaceAll(hostList, ".,", ","), ".")
}

func (c *cluster) ipv4() string {
	return fmt.Sprint(pick(c, "192.0.2.", "198.51.100.", "203.0.113."), c.between(1, 254))
}

func (c *cluster) ipv6() string { return fmt.Sprintf("2001:db8::%x", c.between(1, 0xffff)) }

func (c *cluster) address() string { return pick(c, c.ipv4, c.ipv4, c.ipv4, c.ipv6)() }

// balancerHost is the only host name among targets that can be pooled, since ExternalDNS would send
// two of them as one CNAME.
const balancerHost = "balancer.example.net"

// targets are addresses, a host name, or both.
func (c *cluster) targets(hostName string) []string {
	switch {
	case c.chance(25):
		return []string{hostName}
	case c.chance(10):
		return []string{hostName, c.address()}
	case c.hasFlag("--nat64-networks") && hostName != balancerHost && c.chance(70):
		// It is never pooled with an IPv4 address, since ExternalDNS would publish only one of the two.
		return []string{fmt.Sprintf("64:ff9b::c000:2%02x", c.between(1, 254))}
	}
	return slices.Compact(c.several(1, 2, c.address))
}

// balancerStatus is the status of an Ingress, or of what imitates one.
func (c *cluster) balancerStatus() string {
	if c.chance(10) {
		return statusOf(nil)
	}
	return statusOf(c.targets(balancerHost))
}

func statusOf(targets []string) string {
	var entries []string
	for _, target := range targets {
		field := "ip"
		if target == balancerHost {
			field = "hostname"
		}
		entries = append(entries, fmt.Sprintf("{%s: %q}", field, target))
	}
	return "{loadBalancer: {ingress: " + list(entries...) + "}}"
}

// addSharedFlags chooses the flags that bear on every source.
func addSharedFlags(c *cluster) {
	c.annotationPrefix = pick(c, "external-dns.kubernetes.io/", "external-dns.alpha.kubernetes.io/", "dns.example.com/")
	// PowerDNS refuses a name with "*" inside a label.
	c.flags = append(c.flags, "--annotation-prefix="+c.annotationPrefix, "--txt-wildcard-replacement=any")
	c.maybeFlag(40, "--txt-prefix=k8s.", "--txt-prefix=own-", "--txt-suffix=-own", "--txt-prefix=k8s.%{record_type}-")

	c.maybeFlag(15, "--namespace=shop")
	c.maybeFlag(12, "--label-filter=tier=web", "--label-filter=tier notin (db)")
	c.maybeFlag(12, "--annotation-filter=audience=public", "--annotation-filter=audience notin (staff)")
	if slices.Contains(c.sources, "crd") {
		// With this flag, ExternalDNS can lose every DNSEndpoint.
		c.flags = slices.DeleteFunc(c.flags, func(flag string) bool { return strings.HasPrefix(flag, "--annotation-filter") })
	}
	c.maybeFlag(20, "--domain-filter=example.com", "--exclude-domains=apps.example.com", "--exclude-domains=example.org")

	c.maybeFlag(35, "--fqdn-template={{.Name}}.made.example.com",
		"--fqdn-template={{.Name}}.made.example.com,{{.Name}}.{{toLower .Kind}}.example.org",
		`--fqdn-template={{if hasKey .Labels "address"}}{{.Name}}.apps.example.com{{end}}`)
	c.maybeFlag(20, `--target-template={{index .Labels "address"}}`)
	c.maybeFlag(15, `--fqdn-target-template={{if hasKey .Labels "address"}}{{.Name}}.pair.example.com:{{index .Labels "address"}}{{end}}`)
	if c.hasFlag("--fqdn-template") {
		c.maybeFlag(40, "--combine-fqdn-annotation")
		c.maybeFlag(15, "--ignore-hostname-annotation")
	}

	c.maybeFlag(15, "--min-ttl=2m")
	c.maybeFlag(12, "--target-net-filter=192.0.2.0/24\n--target-net-filter=2001:db8::/32", "--exclude-target-net=198.51.100.0/24")
	c.maybeFlag(10, "--nat64-networks=64:ff9b::/96")
	c.maybeFlag(10, "--default-targets=192.0.2.200", "--default-targets=192.0.2.200\n--default-targets=2001:db8::200")
	c.maybeFlag(15, "--no-exclude-unschedulable")
	c.maybeFlag(25, "--expose-internal-ipv6")
	c.maybeFlag(20, "--compatibility=mate", "--compatibility=molecule", "--compatibility=kops-dns-controller")

	addRecordTypeFlags(c)
}

func addRecordTypeFlags(c *cluster) {
	c.maybeFlag(8, "--exclude-record-types=AAAA", "--exclude-record-types=CNAME")
	// Under --target-net-filter, ExternalDNS drops the other types too.
	if c.hasFlag("--target-net-filter") || c.chance(40) && !slices.Contains(c.sources, "crd") {
		return
	}
	others := sample(c, []string{"SRV", "TXT", "MX", "NS", "NAPTR", "PTR"}, c.between(3, 6))
	for _, recordType := range append(others, "A", "AAAA", "CNAME") {
		c.flags = append(c.flags, "--managed-record-types="+recordType)
	}
	if slices.Contains(others, "PTR") {
		c.maybeFlag(20, "--create-ptr")
	}
}
