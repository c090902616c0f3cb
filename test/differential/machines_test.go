package differential

import (
	"fmt"
)

// addNodes gives every Node an address, and all of them the same readiness. Hostmaster leaves out one
// that is not ready while others are.
func addNodes(c *cluster) {
	if c.nodes != nil {
		return
	}
	conditions := pick(c, `[{type: Ready, status: "True"}]`, `[{type: Ready, status: "True"}]`, `[{type: Ready, status: "False"}]`, "[]")
	for range c.between(1, 3) {
		o := c.add("v1", "Node", "")
		o.name += c.maybe(70, ".nodes.example.com")
		c.annotateCommon(o, 10, 15)
		if c.chance(70) {
			o.labels["node-role.kubernetes.io/node"] = ""
		}
		address := func(kind, value string) string { return fmt.Sprintf("{type: %s, address: %q}", kind, value) }
		o.spec = fields(c.maybe(20, "unschedulable: true"))
		o.status = fields("conditions: "+conditions, "addresses: "+list(
			address("InternalIP", c.ipv4()), c.maybe(40, address("InternalIP", c.ipv6())),
			c.maybe(60, address("ExternalIP", c.ipv4())), c.maybe(20, address("ExternalIP", c.ipv6())), address("Hostname", o.name)))
		c.nodes = append(c.nodes, o.name)
	}
}

// addPod gives every Pod an address. ExternalDNS would send a CNAME without a target for one that has none.
func addPod(c *cluster, namespace string) (o *object, addresses []string) {
	addNodes(c)
	o = c.add("v1", "Pod", namespace)
	addresses = pick(c, []string{c.ipv4()}, []string{c.ipv4()}, []string{c.ipv4(), c.ipv6()}, []string{c.ipv6()})
	var podIPs []string
	for _, address := range addresses {
		podIPs = append(podIPs, fmt.Sprintf("{ip: %q}", address))
	}
	o.spec = fields("nodeName: "+pick(c, c.nodes...), "containers: [{name: app, image: app}]",
		c.maybe(50, "hostname: "+c.unique("member")), c.maybe(40, "hostNetwork: true"))
	o.status = fields("phase: "+pick(c, "Running", "Running", "Running", "Running", "Pending", "Succeeded"),
		fmt.Sprintf("podIP: %q", addresses[0]), "podIPs: "+list(podIPs...), fmt.Sprintf("hostIP: %q", c.ipv4()),
		fmt.Sprintf("conditions: [{type: Ready, status: %q}]", pick(c, "True", "True", "False")))
	return o, addresses
}

func addPods(c *cluster) {
	c.maybeFlag(30, "--pod-source-domain=pods.example.com")
	c.maybeFlag(25, "--ignore-non-host-network-pods")
	for range c.between(2, 3) {
		o, _ := addPod(c, c.namespace())
		c.annotateCommon(o, 55, 20)
		c.annotate(o, 45, "internal-hostname", c.hostList(c.host))
		if c.chance(40) {
			addKopsAnnotations(c, o)
		}
	}
}

// addMachines adds a kind that only the source unstructured can read.
func addMachines(c *cluster) {
	c.flags = append(c.flags, "--unstructured-resource=machines.v1.machines.test")
	for range c.between(2, 3) {
		o := c.add("machines.test/v1", "Machine", c.namespace())
		c.annotateCommon(o, 70, 70)
		o.spec = fields("size: " + pick(c, "small", "large"))
	}
}
