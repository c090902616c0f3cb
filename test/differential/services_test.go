package differential

import (
	"fmt"
	"strings"
)

func addServices(c *cluster) {
	c.maybeFlag(30, "--publish-internal-services")
	c.maybeFlag(15, "--publish-host-ip")
	c.maybeFlag(15, "--always-publish-not-ready-addresses")
	c.maybeFlag(12, "--service-type-filter=LoadBalancer", "--service-type-filter=ClusterIP\n--service-type-filter=ExternalName",
		"--service-type-filter=NodePort\n--service-type-filter=ClusterIP")
	for range c.between(2, 4) {
		o := c.add("v1", "Service", c.namespace())
		c.annotateCommon(o, 75, 12)
		c.annotate(o, 25, "internal-hostname", c.hostList(c.host))
		pick(c, makeLoadBalancer, makeLoadBalancer, makeClusterIP, makeExternalName, makeNodePort, makeNodePort, makeHeadless, makeHeadless)(c, o)
		if c.hasFlag("--compatibility") && c.chance(60) {
			addOldAnnotations(c, o)
		}
	}
}

const servicePorts = "ports: [{name: web, port: 80}]"

func (c *cluster) externalIPs() string {
	return c.maybe(20, "externalIPs: "+textList(c.ipv4(), c.ipv6()))
}

func makeLoadBalancer(c *cluster, o *object) {
	o.spec = fields("type: LoadBalancer", servicePorts, c.externalIPs())
	o.status = c.balancerStatus()
	if c.hasFlag("--compatibility") {
		// ExternalDNS would put an IPv6 address into an A record.
		o.status = statusOf([]string{pick(c, c.ipv4(), balancerHost)})
	}
}

func makeClusterIP(c *cluster, o *object) {
	o.spec = fields("type: ClusterIP", servicePorts, c.externalIPs())
}

func makeExternalName(c *cluster, o *object) {
	o.spec = fields("type: ExternalName", "externalName: "+pick(c, "db.example.net", "db.example.net.", c.ipv4()), c.externalIPs())
}

// dropWildcards is for Services that give names below their own, which Hostmaster leaves out under a wildcard.
func dropWildcards(o *object) {
	for key, value := range o.annotations {
		o.annotations[key] = strings.ReplaceAll(value, "*.", "")
	}
}

func makeNodePort(c *cluster, o *object) {
	addNodes(c)
	dropWildcards(o)
	c.annotate(o, 50, "access", pick(c, "public", "private", "other"))
	policy := pick(c, "Cluster", "Local")
	ports := list("{name: web, port: 80}", c.maybe(40, "{name: tls, port: 443}"), c.maybe(40, "{name: game, port: 777, protocol: UDP}"))
	o.spec = fields("type: NodePort", "externalTrafficPolicy: "+policy, "selector: {app: "+o.name+"}", "ports: "+ports, c.externalIPs())
	if policy == "Local" {
		for range c.between(0, 3) {
			pod, _ := addPod(c, o.namespace)
			pod.labels["app"] = pick(c, o.name, o.name, o.name, "another")
			pod.terminating = c.chance(25) && !strings.Contains(pod.status, "Succeeded")
		}
	}
}

func makeHeadless(c *cluster, o *object) {
	dropWildcards(o)
	c.annotate(o, 30, "endpoints-type", pick(c, "NodeExternalIP", "HostIP"))
	o.spec = fields("clusterIP: None", "selector: {app: "+o.name+"}", servicePorts, c.maybe(20, "publishNotReadyAddresses: true"))
	endpoints := map[string][]string{}
	for range c.between(0, 3) {
		pod, addresses := addPod(c, o.namespace)
		pod.labels["app"] = pick(c, o.name, o.name, o.name, o.name, "another")
		c.annotate(pod, 15, "target", strings.Join(c.targets(balancerHost), ","))
		conditions := pick(c, "{ready: true}", "{ready: true}", "{}", "{ready: false}")
		reference := fields("kind: Pod", "name: "+pick(c, pod.name, pod.name, pod.name, pod.name, pod.name, "gone"), c.maybe(5, "apiVersion: v1"))
		for _, address := range addresses {
			family := "IPv4"
			if strings.Contains(address, ":") {
				family = "IPv6"
			}
			endpoint := fields("addresses: "+textList(address), "conditions: "+conditions, c.maybe(93, "targetRef: "+reference))
			endpoints[family] = append(endpoints[family], endpoint)
		}
	}
	for _, family := range []string{"IPv4", "IPv6"} {
		if len(endpoints[family]) > 0 {
			slice := c.add("discovery.k8s.io/v1", "EndpointSlice", o.namespace)
			slice.labels["kubernetes.io/service-name"] = o.name
			slice.more = fmt.Sprintf("addressType: %s, endpoints: %s", family, list(endpoints[family]...))
		}
	}
}

// addOldAnnotations adds those of every older controller, of which --compatibility chooses one.
func addOldAnnotations(c *cluster, o *object) {
	if c.chance(70) {
		delete(o.annotations, c.annotationPrefix+"hostname")
	}
	o.annotations["zalando.org/dnsname"] = c.plainHost()
	o.annotations["domainName"] = c.hostList(c.plainHost)
	o.labels["dns"] = pick(c, "route53", "route53", "other")
	addKopsAnnotations(c, o)
}

func addKopsAnnotations(c *cluster, o *object) {
	for _, side := range []string{"external", "internal"} {
		if c.chance(60) {
			o.annotations["dns.alpha.kubernetes.io/"+side] = c.hostList(c.plainHost)
		}
	}
}
