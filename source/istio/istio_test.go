package istio_test

import (
	"slices"
	"testing"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/internal/coretest"
	"github.com/hostmaster-dns/hostmaster/source/istio"
)

type list = []string

func gateway(annotations, hosts string) string {
	return coretest.Custom("networking.istio.io/v1", "Gateway", "edge/public", annotations,
		"spec: {selector: {istio: public}, servers: [{port: {number: 80, name: http}, hosts: ["+hosts+"]}]}")
}

func virtualService(id, annotations, spec string) string {
	return coretest.Custom("networking.istio.io/v1beta1", "VirtualService", id, annotations, "spec: {"+spec+"}")
}

func service(id, spec, status string) string {
	return coretest.Custom("v1", "Service", id, "", "spec: {"+spec+"}, status: {loadBalancer: {ingress: ["+status+"]}}")
}

func ingress(id, status string) string {
	return coretest.Custom("networking.k8s.io/v1", "Ingress", id, "", "status: {loadBalancer: {ingress: ["+status+"]}}")
}

type testCase struct {
	options  source.Options
	manifest string
	want     list
}

// run adds to each case a Service that the Gateway selects, and one that it does not.
func run(t *testing.T, kind source.AnyKind, cases map[string]testCase) {
	services := service("system/lb", "selector: {istio: public, app: envoy}", "{ip: 192.0.2.1, hostname: lb.test}") +
		service("system/private", "selector: {istio: private, app: envoy}", "{ip: 10.0.0.1}")
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			c.options.Kinds = []source.AnyKind{kind}
			coretest.Want(t, coretest.Open(t, c.options, services+c.manifest), c.want)
		})
	}
}

func TestGateways(t *testing.T) {
	const viaIngress = `a.test waits (Ingress "edge/alb" in the ingress annotation of Gateway edge/public: `
	run(t, istio.New().Gateway(), map[string]testCase{
		"hosts": {
			manifest: gateway("dns/hostname: c.test, dns/ttl: 60", `A.test, "shop/*.b.test", "*", "./*"`),
			want:     list{"a.test 60 A 192.0.2.1", "*.b.test 60 A 192.0.2.1", "c.test 60 A 192.0.2.1"},
		},
		"external IPs replace the status": {
			manifest: gateway("", "a.test") + service("edge/two", "selector: {istio: public}, externalIPs: [192.0.2.2]", "{ip: 192.0.2.3}"),
			want:     list{"a.test A 192.0.2.1,192.0.2.2"},
		},
		"an empty selector takes all": {
			manifest: coretest.Custom("networking.istio.io/v1", "Gateway", "edge/all", "", "spec: {servers: [{hosts: [a.test]}]}"),
			want:     list{"a.test A 10.0.0.1,192.0.2.1"},
		},
		"a Service without an address": {
			options:  source.Options{Namespaces: list{"edge"}},
			manifest: gateway("", "a.test") + service("edge/new", "selector: {istio: public}", ""),
			want:     list{"a.test waits (Services with the selector of Gateway edge/public: none has an external address)"},
		},
		"the target comes first": {manifest: gateway("dns/target: t.test, dns/ingress: alb", "a.test"), want: list{"a.test CNAME t.test"}},
		"an Ingress, whatever the prefix": {
			options:  source.Options{AnnotationPrefix: "example.com/"},
			manifest: gateway("dns/ingress: system/alb", "a.test") + ingress("system/alb", "{hostname: alb.test}"),
			want:     list{"a.test CNAME alb.test"},
		},
		"a missing Ingress harms no other Gateway": {
			manifest: gateway("external-dns.alpha.kubernetes.io/ingress: alb", "a.test") +
				coretest.Custom("networking.istio.io/v1", "Gateway", "edge/b", "", "spec: {selector: {istio: public}, servers: [{hosts: [b.test]}]}"),
			want: list{viaIngress + "it does not exist)", "b.test A 192.0.2.1"},
		},
		"an Ingress without an address": {
			manifest: gateway("dns/ingress: alb", "a.test") + ingress("edge/alb", ""),
			want:     list{viaIngress + "it has no address)"},
		},
		"a template": {
			options:  source.Options{FQDNTemplates: list{`{{if isSource "istio-gateway"}}{{range .Spec.Servers}}{{.Port.Name}}.test{{end}}{{end}}`}},
			manifest: gateway("", `"*"`),
			want:     list{"http.test A 192.0.2.1"},
		},
	})
}

func TestVirtualServices(t *testing.T) {
	const bound = "gateways: [mesh, edge/public], hosts: [a.test]"
	web := virtualService("shop/web", "", bound)
	open := gateway("", `"*"`)
	published := list{"a.test A 192.0.2.1"}
	unbound := list{"a.test waits (Gateway edge/public: no server has a host that admits a.test from the namespace shop)"}
	template := source.Options{FQDNTemplates: list{"{{.Name}}.b.test"}}
	run(t, istio.New().VirtualService(), map[string]testCase{
		"any host":                   {manifest: open + web, want: published},
		"its host, in another case":  {manifest: gateway("", "shop/A.test") + web, want: published},
		"a wildcard":                 {manifest: gateway("", `"*/*.test"`) + web, want: published},
		"not a wildcard's own name":  {manifest: gateway("", `"*.a.test"`) + web, want: unbound},
		"not for other namespaces":   {manifest: gateway("", "./a.test, blog/a.test") + web, want: unbound},
		"the Gateway's namespace":    {manifest: gateway("", "./a.test") + virtualService("edge/web", "", "gateways: [./public], hosts: [a.test]"), want: published},
		"exported":                   {manifest: open + virtualService("shop/web", "", bound+", exportTo: [., edge]"), want: published},
		"a missing Gateway":          {manifest: web, want: list{"a.test waits (Gateway edge/public: it does not exist)"}},
		"only in the mesh":           {options: template, manifest: virtualService("shop/web", "", "hosts: [a.test]")},
		"a Gateway that is not read": {options: source.Options{Namespaces: list{"shop"}}, manifest: open + web},
		"not exported": {
			manifest: open + virtualService("shop/web", "", bound+", exportTo: [.]"),
			want:     list{"a.test waits (Gateway edge/public: spec.exportTo leaves out its namespace)"},
		},
		"each host gets its own Gateways": {
			manifest: gateway("", `"*.test"`) + virtualService("shop/web", "dns/hostname: b.test", "gateways: [edge/public, own], hosts: [a.test]") +
				coretest.Custom("networking.istio.io/v1", "Gateway", "shop/own", "dns/target: 192.0.2.9", "spec: {servers: [{hosts: [b.test]}]}"),
			want: list{"a.test A 192.0.2.1", "b.test A 192.0.2.1,192.0.2.9"},
		},
		"filters do not apply to its Gateway": {
			options:  source.Options{AnnotationFilter: "public=yes"},
			manifest: open + virtualService("shop/web", "public: yes", bound),
			want:     published,
		},
		"its target needs no Gateway": {manifest: virtualService("shop/web", "dns/target: t.test", "hosts: [a.test]"), want: list{"a.test CNAME t.test"}},
		"its target is not the template's": {
			options:  source.Options{FQDNTemplates: template.FQDNTemplates, CombineFQDNAnnotation: true},
			manifest: open + virtualService("shop/web", "dns/target: t.test", bound),
			want:     list{"a.test CNAME t.test", "web.b.test A 192.0.2.1"},
		},
		"the template stands back": {options: template, manifest: open + web, want: published},
		"the template stands in": {
			options: template, manifest: gateway("", `"*.b.test"`) + web,
			want: slices.Concat(unbound, list{"web.b.test A 192.0.2.1"}),
		},
	})
}
