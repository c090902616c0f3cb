package openshift_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/internal/coretest"
	"github.com/hostmaster-dns/hostmaster/source/openshift"
)

type list = []string

func answer(router, admitted string) string {
	return fmt.Sprintf("{host: a.test, routerName: %s, routerCanonicalHostname: %[1]s.test, conditions: [{type: Admitted, status: %q, reason: Taken}]}",
		router, admitted)
}

func TestRoutes(t *testing.T) {
	const refused = ` waits (router "one": it has not admitted the Route, for the reason "Taken")`
	for name, c := range map[string]struct {
		annotations, router, template string
		answers, want                 list
	}{
		"the first that admits it": {
			answers: list{answer("one", "False"), answer("two", "True"), answer("three", "True")}, want: list{"a.test CNAME two.test"},
		},
		"the chosen router": {router: "two", answers: list{answer("one", "True"), answer("two", "True")}, want: list{"a.test CNAME two.test"}},
		"another shard": {
			router: "two", answers: list{answer("one", "True")}, want: list{`* waits (router "one": it is not --openshift-router-name=two)`},
		},
		"annotations": {
			annotations: "dns/hostname: b.test, dns/target: t.test", answers: list{answer("one", "True")},
			want: list{"a.test CNAME t.test", "b.test CNAME t.test"},
		},
		"refused": {template: "b.test", answers: list{answer("one", "False")}, want: list{"*" + refused, "spec.test" + refused}},
		"refused, with a target": {
			annotations: "dns/target: t.test", template: "{{.Spec.To.Name}}.test", answers: list{answer("one", "False")},
			want: list{"*" + refused, "spec.test" + refused, "shop.test CNAME t.test"},
		},
		"no canonical host name": {
			answers: list{strings.Replace(answer("one", "True"), "one.test", `""`, 1)},
			want: list{
				`* waits (router "one": it gives no routerCanonicalHostname)`, `spec.test waits (router "one": it gives no routerCanonicalHostname)`,
			},
		},
		"a manifest without a status": {annotations: "dns/target: t.test", want: list{"spec.test CNAME t.test"}},
	} {
		t.Run(name, func(t *testing.T) {
			options := source.Options{Kinds: []source.AnyKind{openshift.Kind(openshift.Options{RouterName: c.router})}, FQDNTemplates: list{c.template}}
			manifest := coretest.Custom("route.openshift.io/v1", "Route", "shop/web", c.annotations,
				"spec: {host: spec.test, to: {name: shop}}, status: {ingress: ["+strings.Join(c.answers, ", ")+"]}")
			coretest.Want(t, coretest.Open(t, options, manifest), c.want)
		})
	}
}
