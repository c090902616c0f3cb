package differential

import "fmt"

func addIngresses(c *cluster) {
	c.maybeFlag(20, "--ingress-class=public")
	c.maybeFlag(20, "--ignore-ingress-tls-spec", "--ignore-ingress-rules-spec")
	for range c.between(2, 4) {
		o := c.add("networking.k8s.io/v1", "Ingress", c.namespace())
		c.annotateCommon(o, 35, 20)
		c.annotate(o, 20, "ingress-hostname-source", pick(c, "annotation-only", "defined-hosts-only", "Annotation-Only"))
		class := pick(c, "public", "public", "private", "")
		if class == "" && c.chance(50) {
			o.annotations["kubernetes.io/ingress.class"] = "public"
		}
		rules := c.several(0, 2, func() string { return fmt.Sprintf("{host: %q}", c.host()) })
		o.spec = fields(field("ingressClassName", class), ingressBackend, "rules: "+list(rules...),
			c.maybe(30, "tls: [{hosts: "+textList(c.several(1, 2, c.host)...)+"}]"))
		o.status = c.balancerStatus()
	}
}

const ingressBackend = "defaultBackend: {service: {name: web, port: {number: 80}}}"
