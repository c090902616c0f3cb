package node_test

import (
	"testing"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/internal/coretest"
	"github.com/hostmaster-dns/hostmaster/source/node"
)

type list = []string

func TestRules(t *testing.T) {
	one := coretest.Node("one.test", "", "", "192.0.2.1 10.0.0.1 2001:db8::1", "True")
	down := coretest.Node("down.test", "labels: {pool: edge}, annotations: {dns/ttl: 60}", "", "192.0.2.2", "Unknown")
	cordoned := coretest.Node("cordoned.test", "", "unschedulable: true", "192.0.2.3", "True")
	template, pairs := list{"ssh.{{.Name}}"}, list{"pair.{{.Name}}:192.0.2.9"}

	for name, c := range map[string]struct {
		shared  source.Options
		options node.Options
		objects string
		want    list
	}{
		"external address": {objects: one, want: list{"one.test A 192.0.2.1"}},
		"internal IPv6":    {options: node.Options{ExposeInternalIPv6: true}, objects: one, want: list{"one.test A 192.0.2.1", "one.test AAAA 2001:db8::1"}},
		"only internal":    {objects: coretest.Node("n.test", "", "", "10.0.0.1 2001:db8::1", ""), want: list{"n.test A 10.0.0.1", "n.test AAAA 2001:db8::1"}},
		"no address": {
			objects: one + coretest.Node("bare.test", "", "", "", ""),
			want:    list{"one.test A 192.0.2.1", "bare.test waits (status.addresses: it has no ExternalIP and no InternalIP)"},
		},
		"annotations": {
			objects: coretest.Node("n.test", "annotations: {dns/target: lb.test, dns/ttl: 60, dns/hostname: x.test, dns/set-identifier: x}", "", "10.0.0.1", ""),
			want:    list{"n.test 60 CNAME lb.test"},
		},
		"namespaces do not apply": {shared: source.Options{Namespaces: list{"shop"}}, objects: one, want: list{"one.test A 192.0.2.1"}},
		"cordoned":                {objects: cordoned},
		"cordoned on request":     {options: node.Options{IncludeUnschedulable: true}, objects: cordoned, want: list{"cordoned.test A 192.0.2.3"}},
		"not ready":               {objects: one + down, want: list{"one.test A 192.0.2.1"}},
		"none would remain":       {objects: down + cordoned, want: list{"down.test 60 A 192.0.2.2"}},
		"none within the filter":  {shared: source.Options{LabelFilter: "pool=edge"}, objects: one + down, want: list{"down.test 60 A 192.0.2.2"}},
		"template":                {shared: source.Options{FQDNTemplates: template}, objects: one, want: list{"ssh.one.test A 192.0.2.1"}},
		"pairs": {
			shared: source.Options{FQDNTemplates: template, FQDNTargetTemplates: pairs}, objects: one, want: list{"pair.one.test A 192.0.2.9"},
		},
		"combined": {
			shared:  source.Options{FQDNTemplates: template, FQDNTargetTemplates: pairs, CombineFQDNAnnotation: true},
			objects: one, want: list{"one.test A 192.0.2.1", "ssh.one.test A 192.0.2.1", "pair.one.test A 192.0.2.9"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.shared.Kinds = []source.AnyKind{node.Kind(c.options)}
			coretest.Want(t, coretest.Open(t, c.shared, c.objects), c.want)
		})
	}
}
