package traefik_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/internal/coretest"
	"github.com/hostmaster-dns/hostmaster/source/traefik"
)

type list = []string

const target = "dns/target: 192.0.2.1"

func route(group, kind, annotations, rule string) string {
	return coretest.Custom(group+"/v1alpha1", kind, "shop/web", annotations, fmt.Sprintf("spec: {routes: [{match: %q}]}", rule))
}

func open(t *testing.T, options source.Options, manifest string) *source.Objects {
	options.Kinds = slices.Concat(traefik.Kinds(traefik.Group), traefik.Kinds(traefik.LegacyGroup))
	return coretest.Open(t, options, manifest)
}

func TestRules(t *testing.T) {
	for rule, hosts := range map[string]string{
		"Host(`a.test`, `B.test`,) || HostHeader(`c.test`)":           "a.test b.test c.test",
		"(Host(`a.test`) || Host(\"b.test\")) && PathPrefix(`/`)":     "a.test b.test",
		"host (`a.test`)\n  || HOST(`b.test`)\n":                      "a.test b.test",
		"HostSNI(`*`) || HostSNI(`*.a.test`) || Host(`**.b.test`)":    "*.a.test *.b.test",
		"Host(`a.test`) && !Host(`b.test`)":                           "a.test",
		"!(Host(`a.test`) || Path(`/`) || !Host(`b.test`))":           "b.test",
		"HostRegexp(`a.test`) || Header(`Host`, `b.test`)":            "",
		"Query(`q`, \"Host(`a.test`)\") || Path(`/Host(\"b.test\")`)": "",
		"": "",
	} {
		t.Run(rule, func(t *testing.T) {
			var want list
			for host := range strings.FieldsSeq(hosts) {
				want = append(want, host+" A 192.0.2.1")
			}
			coretest.Want(t, open(t, source.Options{}, route(traefik.Group, "IngressRoute", target, rule)), want)
		})
	}
}

func TestABadRuleKeepsTheRecords(t *testing.T) {
	for _, rule := range (list{
		"Host(`a.test`", "Host('a.test')", "Host(a.test)", "Host(`a.test`) & Path(`/`)", "a.test", "Host(`a.test`) and Path(`/`)",
		strings.Repeat("(", 200_000), strings.Repeat("Host(`a.test`) || ", 20_000) + "Path(`/`)",
	}) {
		claims := coretest.Claims(t, open(t, source.Options{}, route(traefik.Group, "IngressRoute", target, rule)))
		require.Contains(t, claims, "ingressroute/shop/web")
		assert.Contains(t, claims["ingressroute/shop/web"].Problem, "spec.routes[0].match is not a Traefik rule", "%.40s", rule)
	}
}

func TestObjects(t *testing.T) {
	const waits = "a.test waits (Traefik writes no address into it; put Traefik's address in the target annotation)"
	current := func(annotations, rule string) string { return route(traefik.Group, "IngressRoute", annotations, rule) }
	legacy := func(annotations, rule string) string {
		return route(traefik.LegacyGroup, "IngressRoute", annotations, rule)
	}
	templates := source.Options{FQDNTemplates: list{"{{.Kind}}.test"}, TargetTemplates: list{"192.0.2.7"}}
	for name, c := range map[string]struct {
		options  source.Options
		manifest string
		want     list
	}{
		"no target": {manifest: current("", "Host(`a.test`)"), want: list{waits}},
		"TCP and UDP": {
			manifest: route(traefik.Group, "IngressRouteTCP", target, "HostSNI(`a.test`)") +
				route(traefik.Group, "IngressRouteUDP", target+", dns/hostname: b.test", ""),
			want: list{"a.test A 192.0.2.1", "b.test A 192.0.2.1"},
		},
		"templates stand back": {options: templates, manifest: current(target, "Host(`a.test`)"), want: list{"a.test A 192.0.2.1"}},
		"templates take no TTL": {
			options: templates, manifest: current("dns/ttl: 60", "Host(`a.test`)"), want: list{waits, "ingressroute.test A 192.0.2.7"},
		},
		"a name template alone": {options: source.Options{FQDNTemplates: templates.FQDNTemplates}, manifest: current(target, "Path(`/`)")},
		"pairs come first": {
			options:  source.Options{FQDNTemplates: list{"b.test"}, TargetTemplates: list{"t.test"}, FQDNTargetTemplates: list{"a.test:192.0.2.8"}},
			manifest: current("", "Host(`a.test`)"), want: list{"a.test A 192.0.2.8"},
		},
	} {
		t.Run(name, func(t *testing.T) { coretest.Want(t, open(t, c.options, c.manifest), c.want) })
	}

	const both = "Host(`a.test`, `b.test`)"
	for manifest, want := range map[string]list{
		legacy(target, both): {"a.test A 192.0.2.1", "b.test A 192.0.2.1"},
		current(target, "Host(`a.test`)") + legacy("dns/target: t.test, dns/ttl: 60", both): {"a.test A 192.0.2.1", "b.test 60 CNAME t.test"},
		current("", "Host(`a.test`)") + legacy(target, both):                                {"a.test A 192.0.2.1", "b.test A 192.0.2.1"},
		current(target, both) + legacy(target, "a.test"):                                    {"problem"},
	} {
		objects := open(t, source.Options{}, manifest)
		assert.Equal(t, list{"ingressroute", "ingressroutetcp", "ingressrouteudp"}, objects.Kinds())
		got := coretest.Lines(coretest.Claims(t, objects)["ingressroute/shop/web"])
		got[0], _, _ = strings.Cut(got[0], ":")
		assert.Equal(t, want, got, manifest)
	}
}
