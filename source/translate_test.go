package source_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/test/lab/apiserver"
)

// web is the Ingress shop/web, with a rule, a TLS host and an address.
func web(annotations set) apiserver.Ingress {
	return apiserver.Ingress{
		ID: "shop/web", Hosts: list{"rule.example.com", ""}, TLSHosts: list{"tls.example.com", "rule.example.com"},
		Status: list{"192.0.2.1"}, Annotations: annotations,
	}
}

func ingressType() *endpoint.ObjectType {
	return &endpoint.ObjectType{APIVersion: "networking.k8s.io/v1", Kind: "Ingress"}
}

func claimOf(opts source.Options, ing apiserver.Ingress) *endpoint.Claim {
	return must(source.NewTranslator(opts)).Claim(ing.Object())
}

func TestNames(t *testing.T) {
	template := list{"{{.Name}}.example.com"}
	for name, c := range map[string]struct {
		opts        source.Options
		annotations set
		want        string // the first labels
	}{
		"all three sources":     {source.Options{}, set{alpha + "hostname": "note.example.com"}, "note rule tls"},
		"ignore rules":          {source.Options{IgnoreRules: true}, nil, "rule tls"},
		"ignore TLS":            {source.Options{IgnoreTLS: true}, nil, "rule"},
		"ignore annotation":     {source.Options{IgnoreHostnameAnnotation: true}, set{alpha + "hostname": "note.example.com"}, "rule tls"},
		"ignore the spec":       {source.Options{IgnoreRules: true, IgnoreTLS: true}, set{alpha + "hostname": "note.example.com"}, "note"},
		"annotation only":       {source.Options{}, set{alpha + "hostname": "note.example.com", alpha + "ingress-hostname-source": "Annotation-Only\n"}, "note"},
		"defined hosts only":    {source.Options{}, set{alpha + "hostname": "note.example.com", current + "ingress-hostname-source": "defined-hosts-only"}, "rule tls"},
		"as people type":        {source.Options{}, set{alpha + "hostname": " B.Example.COM.,\r\n\ta.example.com bücher.example.com,,"}, "a b rule tls xn--bcher-kva"},
		"newer prefix wins":     {source.Options{}, set{alpha + "hostname": "old.example.com", current + "hostname": "new.example.com"}, "new rule tls"},
		"one prefix alone":      {source.Options{AnnotationPrefix: "dns.example/"}, set{current + "hostname": "new.example.com", "dns.example/hostname": "own.example.com"}, "own rule tls"},
		"excluded":              {source.Options{}, set{alpha + "hostname": "*.example.com", current + "exclude-hostnames": "*.example.com, TLS.example.com."}, "rule"},
		"template stands back":  {source.Options{FQDNTemplates: template}, nil, "rule tls"},
		"template combined":     {source.Options{FQDNTemplates: template, CombineFQDNAnnotation: true}, nil, "rule tls web"},
		"template alone":        {source.Options{FQDNTemplates: template}, set{alpha + "ingress-hostname-source": "annotation-only"}, "web"},
		"template is excluded":  {source.Options{FQDNTemplates: template, CombineFQDNAnnotation: true}, set{alpha + "exclude-hostnames": "web.example.com"}, "rule tls"},
		"ignored host misspelt": {source.Options{IgnoreHostnameAnnotation: true}, set{alpha + "hostname": "a..example.com"}, "rule tls"},
	} {
		t.Run(name, func(t *testing.T) {
			claim := claimOf(c.opts, web(c.annotations))
			assert.Equal(t, c.want, strings.ReplaceAll(strings.Join(claim.Names, " "), ".example.com", ""))
			assert.Empty(t, claim.Problem)
			assert.Empty(t, claim.Extras().Warnings)
		})
	}
}

func TestTargets(t *testing.T) {
	status := list{"198.51.100.1", "lb.example.net", "192.0.2.1", "64:ff9b::c000:209"}
	forced := source.Options{DefaultTargets: list{"203.0.113.1,Edge.example.net."}, ForceDefaultTargets: true}
	for name, c := range map[string]struct {
		opts         source.Options
		target, want string
	}{
		"the whole status":    {source.Options{}, " ,", "192.0.2.1 198.51.100.1 64:ff9b::c000:209 lb.example.net"},
		"annotation":          {source.Options{}, "2001:0DB8:0:0:0:0:0:1,\nCDN.example.net.", "2001:db8::1 cdn.example.net"},
		"only some networks":  {source.Options{TargetNets: list{"192.0.2.7/24", "198.51.100.1"}}, "", "192.0.2.1 198.51.100.1"},
		"excluded networks":   {source.Options{ExcludeTargetNets: list{"192.0.2.0/24, ::/0"}}, "", "198.51.100.1 lb.example.net"},
		"NAT64":               {source.Options{NAT64Networks: list{"64:ff9b::/96"}, TargetNets: list{"192.0.2.0/24"}}, "", "192.0.2.1 192.0.2.9"},
		"defaults not forced": {source.Options{DefaultTargets: forced.DefaultTargets}, "192.0.2.5", "192.0.2.5"},
		"defaults forced":     {forced, "not a/target", "203.0.113.1 edge.example.net"},
	} {
		t.Run(name, func(t *testing.T) {
			ing := web(set{alpha + "target": c.target})
			ing.Status = status
			assert.Equal(t, c.want, strings.Join(claimOf(c.opts, ing).Targets, " "))
		})
	}

	pending := apiserver.Ingress{ID: "shop/web"}
	named := source.Options{FQDNTemplates: list{"{{.Name}}.example.com"}}
	assert.Equal(t, &endpoint.Claim{Resource: webResource, Object: ingressType(), Names: list{"web.example.com"}}, claimOf(named, pending),
		"an Ingress with no address keeps its names")
	assert.Nil(t, claimOf(source.Options{TargetNets: list{"10.0.0.0/8"}}, web(nil)), "one whose targets are all filtered gives them up")
	assert.Nil(t, claimOf(source.Options{}, pending), "one with no names has no claim")
}

func TestFilters(t *testing.T) {
	classes := source.Options{IngressClasses: list{"public", "edge"}}
	legacy := set{"kubernetes.io/ingress.class": "edge"}
	for name, c := range map[string]struct {
		opts    source.Options
		ing     apiserver.Ingress
		dropped string
	}{
		"class":              {classes, apiserver.Ingress{Class: "public"}, ""},
		"legacy class":       {classes, apiserver.Ingress{Annotations: legacy}, ""},
		"field beats legacy": {classes, apiserver.Ingress{Class: "internal", Annotations: legacy}, `class "internal" is not in --ingress-class`},
		"no class":           {classes, apiserver.Ingress{}, "--ingress-class"},
		"namespace":          {source.Options{Namespaces: list{"blog", "shop"}}, apiserver.Ingress{}, ""},
		"empty namespace":    {source.Options{Namespaces: list{""}}, apiserver.Ingress{}, ""},
		"other namespace":    {source.Options{Namespaces: list{"blog"}}, apiserver.Ingress{}, "--namespace"},
		"labels":             {source.Options{LabelFilter: "env in (a, b),!canary"}, apiserver.Ingress{Labels: set{"env": "b"}}, ""},
		"other labels":       {source.Options{LabelFilter: "env"}, apiserver.Ingress{}, "--label-filter"},
		"annotations":        {source.Options{AnnotationFilter: "kubernetes.io/ingress.class=edge"}, apiserver.Ingress{Annotations: legacy}, ""},
		"other annotations":  {source.Options{AnnotationFilter: "dns=public"}, apiserver.Ingress{}, "--annotation-filter"},
		"our controller":     {source.Options{}, apiserver.Ingress{Annotations: set{alpha + "controller": "dns-controller\n"}}, ""},
		"other controller":   {source.Options{}, apiserver.Ingress{Annotations: set{current + "controller": ""}}, current + "controller"},
	} {
		t.Run(name, func(t *testing.T) {
			c.ing.ID, c.ing.Hosts = "shop/web", list{"www.example.com"}
			trace := must(source.NewTranslator(c.opts)).Trace(c.ing.Object())
			assert.Contains(t, trace.Dropped, c.dropped)
			assert.Equal(t, c.dropped == "", trace.Claim != nil)
			assert.Equal(t, trace.Claim, claimOf(c.opts, c.ing))
			assert.Equal(t, []source.Item{{Value: "www.example.com", Field: "spec.rules[].host"}}, trace.Hosts)
		})
	}
}

func TestTTL(t *testing.T) {
	for text, want := range map[string]endpoint.TTL{"": 7, "60": 60, "60\n": 60, "10m": 600, "1.5s": 1, "2147483647": 1<<31 - 1} {
		claim := claimOf(source.Options{MinTTL: 7 * time.Second}, web(set{alpha + "ttl": text}))
		assert.Equal(t, want, claim.TTL, text)
		assert.Empty(t, claim.Extras().Warnings, text)
	}
	for _, text := range (list{"0", "-5", "500ms", "2147483648", "soon", "1d"}) {
		claim := claimOf(source.Options{}, web(set{alpha + "ttl": text}))
		assert.Zero(t, claim.TTL, text)
		assert.NotEmpty(t, claim.Targets, text)
		require.Len(t, claim.Extras().Warnings, 1, text)
		assert.Contains(t, claim.Extras().Warnings[0].Message, alpha+`ttl: "`+text+`"`)
	}
}

func TestProperties(t *testing.T) {
	claim := claimOf(source.Options{}, web(set{
		alpha + "aws-weight": "1", current + "aws-weight": "2\n", alpha + "aws-geolocation-country-code": "NL",
		alpha + "scw-priority": "3", alpha + "coredns-group": "g", alpha + "webhook-x": "y", alpha + "azure-tags": "a=b",
		alpha + "cloudflare-proxied": "true", alpha + "record-type": "ptr", alpha + "alias": "true",
		alpha + "set-identifier": "Blue one", alpha + "unknown": "x", alpha + "aws-": "x",
		"reconcile.fluxcd.io/requestedAt": "now",
	}))
	assert.Equal(t, "[{alias true} {aws/geolocation-country-code NL} {aws/weight 2} {azure/tags a=b} {coredns/group g} "+
		"{external-dns.kubernetes.io/cloudflare-proxied true} {record-type ptr} {scw/priority 3} {webhook/x y}]", fmt.Sprint(claim.Extras().Properties))
	assert.Equal(t, "Blue one", claim.Extras().SetIdentifier)
	assert.Equal(t, "now", claim.Extras().RequestedAt)

	prefer := source.Options{PreferAlias: true}
	assert.Empty(t, claimOf(prefer, web(nil)).Extras().Properties)
	assert.Len(t, claimOf(prefer, web(set{alpha + "target": "lb.example.net"})).Extras().Properties, 1)
	assert.Empty(t, claimOf(prefer, web(set{alpha + "target": "lb.example.net", alpha + "alias": "false"})).Extras().Properties)
	assert.Len(t, claimOf(source.Options{}, web(set{alpha + "alias": "yes"})).Extras().Warnings, 1)
}

func numbered(format string, count int) string {
	var b strings.Builder
	for i := range count {
		fmt.Fprintf(&b, format+",", i)
	}
	return b.String()
}

func TestIngressThatCannotBeUnderstood(t *testing.T) {
	for cause, annotations := range map[string]set{
		`"192.0.2.300"`:                  {alpha + "target": "192.0.2.1,192.0.2.300"},
		`"https://lb.example.net/"`:      {alpha + "target": "https://lb.example.net/"},
		`"defined-host-only"`:            {alpha + "ingress-hostname-source": "defined-host-only"},
		`"a.example.com;b.example.com"`:  {alpha + "exclude-hostnames": "a.example.com;b.example.com"},
		"5001 names, and the limit for ": {alpha + "hostname": numbered("h%d.example.com", source.MaxNames-1)},
		"1001 targets, and the limit ":   {alpha + "target": numbered("2001:db8::%x", source.MaxTargets+1)},
	} {
		claim := claimOf(source.Options{}, web(annotations))
		assert.Contains(t, claim.Problem, cause)
		assert.Empty(t, claim.Targets, cause)
		assert.Subset(t, claim.Names, list{"rule.example.com", "tls.example.com"}, cause)
		_, err := must(source.NewTranslator(source.Options{})).Endpoints(web(annotations).Object())
		assert.ErrorContains(t, err, "ingress/shop/web", cause)
	}
	atTheLimits := web(set{
		alpha + "hostname": numbered("h%d.example.com", source.MaxNames-2),
		alpha + "target":   numbered("2001:db8::%x", source.MaxRecords/source.MaxNames),
	})
	assert.Empty(t, claimOf(source.Options{}, atTheLimits).Problem)
}

func TestInvalidHostIsSkipped(t *testing.T) {
	opts := source.Options{IgnoreRules: true, IgnoreTLS: true, FQDNTemplates: list{"fallback.example.com"}}
	claim := claimOf(opts, web(set{alpha + "hostname": "https://www.example.com"}))
	assert.Empty(t, claim.Names, "a misspelt host does not call up the template")
	require.Len(t, claim.Extras().Warnings, 1)
	assert.Equal(t, "https://www.example.com", claim.Extras().Warnings[0].Name)

	claim = claimOf(opts, web(set{alpha + "hostname": "good.example.com," + numbered("bad/%d", 1000)}))
	assert.Equal(t, list{"good.example.com"}, claim.Names)
	assert.Len(t, claim.Extras().Warnings, 21)
}

func TestEndpointsLeaveOutACNAMEToItself(t *testing.T) {
	endpoints, err := must(source.NewTranslator(source.Options{})).Endpoints(web(set{alpha + "target": "tls.example.com"}).Object())
	require.NoError(t, err)
	assert.Equal(t, list{"rule.example.com CNAME tls.example.com"}, lines(endpoints))
}

func TestBadOptionIsNamedInOneLine(t *testing.T) {
	for field, all := range map[string][]source.Options{
		"LabelFilter":       {{LabelFilter: "env in (prod"}},
		"AnnotationFilter":  {{AnnotationFilter: "a b\nc"}},
		"IngressClasses":    {{IngressClasses: list{"a"}, AnnotationFilter: "x,kubernetes.io/ingress.class in (b)"}},
		"Namespaces":        {{Namespaces: list{"../secrets"}}},
		"AnnotationPrefix":  {{AnnotationPrefix: "dns.example"}},
		"MinTTL":            {{MinTTL: -time.Second}},
		"TargetNets":        {{TargetNets: list{"10.0.0.0/33"}}},
		"ExcludeTargetNets": {{ExcludeTargetNets: list{"private"}}},
		"NAT64Networks":     {{NAT64Networks: list{"64:ff9b::/64"}}},
		"DefaultTargets":    {{DefaultTargets: list{"192.0.2.300"}}},
		"FQDNTemplates": {
			{FQDNTemplates: list{"ok.example.com", "{{.Name\n"}}, {FQDNTemplates: list{"{{upper .Name}}"}},
			{FQDNTemplates: list{"{{.Title}}.example.com"}}, {FQDNTemplates: list{`{{if isSource "ingres"}}a{{end}}`}},
		},
	} {
		for _, opts := range all {
			_, err := source.NewTranslator(opts)
			require.ErrorContains(t, err, field)
			assert.NotContains(t, err.Error(), "\n")
		}
	}
}

func FuzzAnnotations(f *testing.F) {
	f.Add("a.example.com, B.example.com.\nbücher.example", "192.0.2.1 2001:DB8::1", "5m", "annotation-only", "*.example.com")
	f.Add("xn--,\x00.\xff,*.*.a,-a.b", "::ffff:192.0.2.1,fe80::1%eth0", "9223372036854775808", "defined-hosts-only", "")
	f.Add("a\u2028b。example", "64:ff9b::1.2.3.4,LB.example.", "-1h", "\n", "a;b")
	translator := must(source.NewTranslator(source.Options{
		FQDNTemplates: list{`{{index .Annotations "` + alpha + `ttl"}}.example.org`}, NAT64Networks: list{"64:ff9b::/96"},
	}))
	f.Fuzz(func(t *testing.T, hostname, target, ttl, hostnameSource, exclude string) {
		ing := web(set{
			alpha + "hostname": hostname, alpha + "target": target, alpha + "ttl": ttl,
			alpha + "ingress-hostname-source": hostnameSource, alpha + "exclude-hostnames": exclude,
		}).Object()
		before := ing.DeepCopy()
		claim := translator.Claim(ing)
		require.Equal(t, before, ing)
		if claim == nil {
			return
		}
		for _, items := range []list{claim.Names, claim.Targets} {
			require.True(t, slices.IsSorted(items))
			require.Equal(t, items, slices.Compact(slices.Clone(items)))
		}
		for _, name := range claim.Names {
			require.Equal(t, name, must(endpoint.ParseName(name)))
		}
		for _, target := range claim.Targets {
			require.Equal(t, target, must(endpoint.ParseTarget(target)))
		}
		require.Equal(t, claim.Problem != "" || len(claim.Names) == 0, len(claim.Targets) == 0)
		require.True(t, claim.TTL >= 0 && claim.TTL < 1<<31)
		for _, said := range append(claim.Extras().Warnings, endpoint.Warning{Message: claim.Problem}) {
			require.False(t, strings.ContainsAny(said.Message, "\x00\r\n\x1b"), "%q", said.Message)
		}
	})
}

func FuzzHost(f *testing.F) {
	for _, seed := range (list{"WWW.example.com.", "*.bücher.example", "a_b.c", "192.0.2.1", "ß.ａ。example", "a\u200db.c", strings.Repeat("a.", 130)}) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, host string) {
		claim := claimOf(source.Options{}, apiserver.Ingress{ID: "shop/web", Hosts: list{host}})
		if strings.TrimSpace(host) == "" {
			require.Nil(t, claim)
			return
		}
		require.Equal(t, 1, len(claim.Names)+len(claim.Extras().Warnings), "a host is published or reported")
		for _, name := range claim.Names {
			require.Regexp(t, `^(\*\.)?([a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}$`, name)
			require.LessOrEqual(t, len(name), endpoint.MaxNameLength)
			require.Equal(t, name, must(endpoint.ParseName(name)))
		}
	})
}
