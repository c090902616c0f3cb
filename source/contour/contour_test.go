package contour_test

import (
	"testing"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/contour"
	"github.com/hostmaster-dns/hostmaster/source/internal/coretest"
)

type list = []string

func TestHTTPProxies(t *testing.T) {
	const (
		root   = "spec: {virtualhost: {fqdn: A.test}}"
		status = ", status: {currentStatus: invalid, loadBalancer: {ingress: [{ip: 192.0.2.1}, {ip: '2001:db8::1'}]}}"
	)
	for name, c := range map[string]struct {
		annotations, rest, template string
		want                        list
	}{
		"its status, valid or not": {rest: root + status, template: "b.test", want: list{"a.test A 192.0.2.1", "a.test AAAA 2001:db8::1"}},
		"annotations": {
			annotations: "dns/hostname: b.test, dns/target: t.test, dns/ttl: 60", rest: root + status,
			want: list{"a.test 60 CNAME t.test", "b.test 60 CNAME t.test"},
		},
		"an included proxy": {rest: "spec: {}" + status},
		"no address": {rest: root, want: list{
			"a.test waits (Contour has written none into status.loadBalancer; check its class and Envoy's Service, or set the target annotation)",
		}},
		"a template": {
			annotations: "dns/target: t.test", rest: "spec: {}" + status, template: "{{with .Spec.VirtualHost}}{{.Fqdn}}{{end}}{{.Status.CurrentStatus}}.test",
			want: list{"invalid.test CNAME t.test"},
		},
		"names from a status that is lost": {
			rest: "spec: {}", template: "{{range .Status.LoadBalancer.Ingress}}{{.IP}}.test,{{end}}",
			want: list{"problem: --fqdn-template makes its names from the load balancer's address, and it has none"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			options := source.Options{Kinds: []source.AnyKind{contour.Kind()}, FQDNTemplates: list{c.template}}
			manifest := coretest.Custom("projectcontour.io/v1", "HTTPProxy", "shop/web", c.annotations, c.rest)
			coretest.Want(t, coretest.Open(t, options, manifest), c.want)
		})
	}
}
