package unstructured_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/internal/coretest"
	"github.com/hostmaster-dns/hostmaster/source/unstructured"
)

type list = []string

func open(t *testing.T, written string, options source.Options, manifest string) *source.Objects {
	resource, err := unstructured.ParseResource(written)
	require.NoError(t, err)
	options.Kinds = []source.AnyKind{unstructured.Kind(resource)}
	return coretest.Open(t, options, manifest)
}

func TestObjects(t *testing.T) {
	const (
		annotated = "dns/hostname: a.test, dns/target: t.test"
		ready     = "spec: {zone: b.test}, data: {ip: 192.0.2.2}, status: {endpoint: {address: 192.0.2.1}, ips: [192.0.2.3, 192.0.2.4]}"
		noTarget  = "neither the target annotation nor a template gives one"
	)
	templates := source.Options{
		FQDNTemplates: list{"{{.Name}}.{{.Kind}}.{{.Spec.zone}}"}, TargetTemplates: list{"{{.Status.endpoint.address}},{{.Object.data.ip}}"},
	}
	pairs := source.Options{FQDNTargetTemplates: list{"{{range .Status.ips}}{{$.Metadata.name}}.test:{{.}},{{end}}"}}
	for name, c := range map[string]struct {
		options           source.Options
		annotations, rest string
		want              list
	}{
		"nothing": {rest: ready},
		"annotations, but no properties": {
			options:     source.Options{IgnoreHostnameAnnotation: true},
			annotations: annotated + ", dns/set-identifier: x, dns/aws-weight: 1", rest: ready, want: list{"a.test CNAME t.test"},
		},
		"templates, with the TTL": {options: templates, annotations: "dns/ttl: 60", rest: ready, want: list{"main.database.b.test 60 A 192.0.2.1,192.0.2.2"}},
		"templates stand back":    {options: templates, annotations: annotated, rest: ready, want: list{"a.test CNAME t.test"}},
		"a target that is not there yet": {
			options: templates, rest: "spec: {zone: b.test}", want: list{"main.database.b.test waits (" + noTarget + ")"},
		},
		"pairs, with the TTL": {options: pairs, annotations: "dns/ttl: 60", rest: ready, want: list{"main.test 60 A 192.0.2.3,192.0.2.4"}},
		"names from a status that is lost": {
			options: pairs, rest: "spec: {}", want: list{"* waits (" + noTarget + "; its status lacks what the template makes its names from)"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			manifest := coretest.Custom("example.com/v1", "Database", "shop/main", c.annotations, c.rest)
			coretest.Want(t, open(t, "databases.v1.example.com", c.options, manifest), c.want)
		})
	}
}

func TestTheKindIsGuessedWithoutACluster(t *testing.T) {
	claims := func(resource, apiVersion, kind string) map[string]string {
		manifest := coretest.Custom(apiVersion, kind, "shop/main", "dns/hostname: a.test", "spec: {}")
		problems := map[string]string{}
		for name, claim := range coretest.Claims(t, open(t, resource, source.Options{}, manifest)) {
			assert.Equal(t, kind, claim.Object.Kind)
			problems[name] = claim.Problem
		}
		return problems
	}
	assert.Equal(t, map[string]string{"configmap/shop/main": ""}, claims(" ConfigMaps.v1.", "v1", "ConfigMap"))
	assert.Equal(t, map[string]string{"policy/shop/main": ""}, claims("policies.v1.a.test", "a.test/v1", "Policy"))
	assert.Equal(t, map[string]string{"address/shop/main": ""}, claims("addresses.v1.a.test", "a.test/v1", "Address"))
	assert.Equal(t, map[string]string{"alias/shop/main": ""}, claims("aliases.v1.a.test=Alias", "a.test/v1", "Alias"))
	assert.Contains(t, claims("aliases.v1.a.test", "a.test/v1", "Alias")["aliase/shop/main"], "--unstructured-resource=aliases.v1.a.test=Alias")
}

// Under any other resource, its records would look like those of an object that is gone.
func TestAnObjectWithoutANamespaceKeepsItsResourceWhenItIsDefinedTwice(t *testing.T) {
	kind := unstructured.Kind(unstructured.Resource{Plural: "sites", Version: "v1", Group: "a.test", ClusterScoped: true})
	site := func(host string) string {
		return coretest.Custom("a.test/v1", "Site", "/main", "dns/target: t.test, dns/hostname: "+host, "spec: {}")
	}
	claims := coretest.Claims(t, coretest.Open(t, source.Options{Kinds: []source.AnyKind{kind}}, site("a.test")+site("b.test")))
	require.Contains(t, claims, "site//main")
	assert.Contains(t, claims["site//main"].Problem, "again, differently")
}

func TestBadResources(t *testing.T) {
	for _, text := range (list{"", "configmaps", "certificates.cert-manager.io", "cert-manager.io/v1/certificates", "a.v1.b/../c", "a.v1="}) {
		_, err := unstructured.ParseResource(text)
		assert.ErrorContains(t, err, "write PLURAL.VERSION.GROUP", text)
	}
}
