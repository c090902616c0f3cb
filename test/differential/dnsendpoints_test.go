package differential

import "fmt"

func addDNSEndpoints(c *cluster) {
	for range c.between(1, 3) {
		o := c.add("externaldns.k8s.io/v1alpha1", "DNSEndpoint", c.namespace())
		c.annotateCommon(o, 10, 10)
		var entries []string
		for range c.between(1, 2) {
			entries = append(entries, entriesAtOneName(c)...)
		}
		o.spec = fields("endpoints: " + list(entries...))
	}
}

// entriesAtOneName uses only the forms that ExternalDNS accepts, and the types whose ownership it reads back.
func entriesAtOneName(c *cluster) []string {
	name := c.plainHost()
	server := func() string { return c.unique("server") + ".example.net" }
	entry := func(name, recordType string, most int, value func() string) string {
		return fields(fmt.Sprintf("dnsName: %q", name), "recordType: "+recordType, "targets: "+textList(c.several(1, most, value)...),
			c.maybe(40, fmt.Sprint("recordTTL: ", pick(c, 30, 3600))), c.maybe(10, "labels: {team: mail}"))
	}
	switch c.between(0, 9) {
	case 0:
		return []string{entry(c.maybe(20, "*.")+name, "CNAME", 1, func() string { return server() + c.maybe(30, ".") })}
	case 1:
		return []string{entry(name, "NS", 2, server)}
	case 2:
		return []string{entry("_sip._tcp."+name, "SRV", 2, func() string { return "10 5 5060 " + server() + "." })}
	case 3:
		return []string{entry(c.unique("")+".255.19.198.in-addr.arpa", "PTR", 1, server)}
	case 4:
		if c.hasFlag("--default-targets") {
			return []string{fields("dnsName: "+name, "recordType: A")}
		}
	}
	return sample(c, []string{
		entry(name, "A", 3, c.ipv4),
		entry(name, "AAAA", 2, c.ipv6),
		entry(name, "MX", 2, func() string { return pick(c, "10 ", "20 ") + server() + c.maybe(30, ".") }),
		entry(name, "TXT", 2, func() string { return `"` + pick(c, "v=spf1 include:", "Token=") + server() + `"` }),
		entry(name, "NAPTR", 1, func() string { return `100 10 "S" "SIP+D2U" "" _sip._udp.` + server() + "." }),
	}, c.between(1, 3))
}
