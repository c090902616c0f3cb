package source_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/source"
)

func templated(templates ...string) *endpoint.Claim {
	ing := web(set{"sites": `[{"dns":"ams"},{"dns":"fra"}]`, "many": "[" + strings.Repeat("0,", 2000) + "0]"})
	ing.Labels = set{"tier": "Gold", "marker": ""}
	return claimOf(source.Options{FQDNTemplates: templates, IgnoreRules: true, IgnoreTLS: true}, ing)
}

func TestTemplateSeesTheWholeIngress(t *testing.T) {
	for text, want := range map[string]string{
		`{{.Name}}.{{.Namespace}}.test., {{.Name}}.shop.test`:                                  "web.shop.test",
		`{{toLower .Kind}}.{{replace "/" "." .APIVersion}}.test`:                               "ingress.networking.k8s.io.v1.test",
		`{{.Labels.tier}}.{{(index (index .Spec.Rules 0).HTTP.Paths 0).Backend.Service.Name}}`: "gold.web",
		`{{trimSuffix (trimPrefix (index .Spec.Rules 0).Host "ru") ".com"}}`:                   "le.example",
		`{{range fromJson .Annotations.sites}}{{.dns}}.test,{{end}}`:                           "ams.test fra.test",
		`{{if not (fromJson "{")}}{{trim " a "}}{{printf "%02d" 7}}.test{{end}}`:               "a07.test",
		`{{hasKey .Labels "marker"}}.{{hasKey .Labels "none"}}.{{contains .Name "eb"}}`:        "true.false.true",
		`{{range .Status.LoadBalancer.Ingress}}{{isIPv4 .IP}}.{{isIPv6 .IP}}{{end}}`:           "true.false",
		`{{if isSource "service"}}{{.Spec.ClusterIP}}{{else}}{{isSource "Ingress"}}.a{{end}}`:  "true.a",
	} {
		claim := templated(text)
		assert.Equal(t, want, strings.Join(claim.Names, " "), text)
		assert.Empty(t, claim.Problem, text)
	}
	assert.Equal(t, list{"a.test", "web.test"}, templated(`{{define "n"}}{{.Name}}{{end}}a.test`, `{{template "n" .}}.test`).Names)
}

func TestTemplateWithAMissingLabelGivesNoName(t *testing.T) {
	claim := templated(`{{.Labels.absent}}.example.com`)
	assert.Empty(t, claim.Names)
	require.Len(t, claim.Extras().Warnings, 1)
	assert.Equal(t, "<no-value>.example.com", claim.Extras().Warnings[0].Name)
}

func TestNamesMadeFromTheStatusOutlastItsLoss(t *testing.T) {
	opts := source.Options{FQDNTemplates: list{`{{range .Status.LoadBalancer.Ingress}}{{.IP}}.example.com,{{end}}`}}
	assert.Equal(t, list{"192.0.2.1.example.com"}, claimOf(opts, site("shop/web", "", "192.0.2.1")).Names)
	assert.Contains(t, claimOf(opts, site("shop/web", "")).Problem, "load balancer's address")
}

func TestFailingTemplateRefusesTheIngress(t *testing.T) {
	for text, cause := range map[string]string{
		`{{index .Spec.TLS 3}}`:          "out of range",
		`{{range 1000000000000}}{{end}}`: "steps",
		`{{$l := fromJson .Annotations.many}}{{with $l}}{{range $l}}{{range $l}}{{range $l}}{{end}}{{end}}{{end}}{{end}}`:                 "steps",
		`{{define "f"}}{{if lt (len .) 60}}{{template "f" (print . "a")}}{{template "f" (print . "b")}}{{end}}{{end}}{{template "f" ""}}`: "steps",
		`{{range 40000}}a.example.com,{{end}}`:                   "prints more than",
		`{{$s := "a"}}{{range 99}}{{$s = print $s $s}}{{end}}`:   "longer than",
		`{{$s := "\\"}}{{range 99}}{{$s = js $s}}{{end}}`:        "longer than",
		`{{replace "" .Annotations.many .Annotations.many}}.com`: "longer than",
	} {
		claim := templated(text)
		assert.Contains(t, claim.Problem, "--fqdn-template", text)
		assert.Contains(t, claim.Problem, cause, text)
		assert.Empty(t, claim.Targets, text)
	}
}
