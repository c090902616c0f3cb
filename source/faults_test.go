package source_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/hostmaster-dns/hostmaster/source"
)

func TestWhateverAManifestLosesIsUnwitnessed(t *testing.T) {
	t.Parallel()
	whole := manifest("a", "a.test") + manifest("b", "b.test") + "  - host: c.test\n"
	allGone := list{"found ingress/default/a gone", "found ingress/default/b gone"}
	for name, c := range map[string]struct {
		content string
		want    list
	}{
		"null":                  {"null\n", allGone},
		"a marker":              {"---\n", allGone},
		"an error":              {`{"error":"token expired"}`, allGone},
		"an emptied folder":     {"", allGone},
		"cut between documents": {manifest("a", "a.test"), allGone[1:]},
		"cut within a document": {strings.TrimSuffix(whole, "  - host: c.test\n"), list{"found ingress/default/b [b.test] []"}},
		"nothing lost":          {whole + "  - host: d.test\n", list{"seen ingress/default/b [b.test c.test d.test] []"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), "all.yaml")
			write(t, path, whole)
			r := follow(t, filepath.Dir(path))
			r.takeUntil("synced")
			if c.content == "" {
				require.NoError(t, os.Remove(path))
			} else {
				write(t, path, c.content)
			}
			r.expect(c.want...)
		})
	}
}

func TestStatusThatCannotBeMeantIsNoAddress(t *testing.T) {
	for _, status := range (list{"localhost", "LocalHost.", "pending", "0.0.0.0", "::", "::ffff:0.0.0.0", "255.255.255.255"}) {
		claim := claimOf(source.Options{}, site("shop/web", "www.test", status))
		require.NotNil(t, claim, status)
		assert.Equal(t, list{"www.test"}, claim.Names, status)
		assert.Empty(t, claim.Targets, status)
		assert.Empty(t, claim.Problem, status)
		assert.Len(t, claim.Extras().Warnings, 1, status)
		assert.EqualValues(t, list{"192.0.2.1"}, claimOf(source.Options{}, site("shop/web", "www.test", status, "192.0.2.1")).Targets)
	}
	assert.EqualValues(t, list{"0.0.0.0"}, claimOf(source.Options{}, web(set{alpha + "target": "0.0.0.0"})).Targets, "someone chose it")
}

func TestOnlyTheTargetAnnotationIsExplicit(t *testing.T) {
	assert.True(t, claimOf(source.Options{}, web(set{alpha + "target": "lb.test"})).ExplicitTargets)
	assert.False(t, claimOf(source.Options{}, web(set{alpha + "target": " , "})).ExplicitTargets)
	assert.False(t, claimOf(source.Options{}, web(nil)).ExplicitTargets)
}

func TestEndpointsLeaveOutACNAMEToItselfAmongSeveral(t *testing.T) {
	ing := web(set{alpha + "target": "rule.example.com,tls.example.com"})
	endpoints := must(must(source.NewTranslator(source.Options{})).Endpoints(ing.Object()))
	assert.Equal(t, list{"rule.example.com CNAME tls.example.com", "tls.example.com CNAME rule.example.com"}, lines(endpoints))
}

func TestNamesTimesTargetsAreLimited(t *testing.T) {
	claim := claimOf(source.Options{}, web(set{
		alpha + "hostname": numbered("h%d.example.com", source.MaxNames-2), alpha + "target": numbered("2001:db8::%x", source.MaxTargets),
	}))
	assert.Contains(t, claim.Problem, "5000000 records (names times targets), and the limit for one Ingress is")
	assert.Zero(t, len(claim.Targets))
}

func TestWildcardAsATarget(t *testing.T) {
	assert.EqualValues(t, list{"*.eu.example.com"}, claimOf(source.Options{}, web(set{alpha + "target": "*.EU.example.com."})).Targets)
}

func TestAnnotationFilterTakesAnyValue(t *testing.T) {
	long := strings.Repeat("x", 80)
	ing := web(set{"example.com/class": "azure/application-gateway", "long": long, "weight": "5"})
	for filter, passes := range map[string]bool{
		"example.com/class=azure/application-gateway":                true,
		"example.com/class == azure/other":                           false,
		"example.com/class != azure/application-gateway":             false,
		"example.com/class in (nginx, azure/application-gateway),!x": true,
		"example.com/class notin (azure/application-gateway)":        false,
		"long=" + long + ",example.com/class,weight>4":               true,
		"long=" + long + "x":                                         false,
	} {
		translator, err := source.NewTranslator(source.Options{AnnotationFilter: filter})
		require.NoError(t, err, filter)
		assert.Equal(t, passes, translator.Claim(ing.Object()) != nil, filter)
	}
}

func TestForcedTargetsNeedNoStatus(t *testing.T) {
	forced := source.Options{DefaultTargets: list{"192.0.2.9"}, ForceDefaultTargets: true}
	assert.EqualValues(t, list{"192.0.2.9"}, claimOf(forced, site("shop/web", "www.test")).Targets)
}

func TestHostOfOneLabelDoesNotSuppressTheTemplate(t *testing.T) {
	claim := claimOf(source.Options{FQDNTemplates: list{"{{.Name}}.example.com"}}, site("shop/web", "app", "192.0.2.1"))
	assert.Equal(t, list{"app", "web.example.com"}, claim.Names)
}

func TestBusyServerDoesNotStopTheStart(t *testing.T) {
	c := sharedCluster(t)
	var requests atomic.Int32
	config := rest.CopyConfig(c.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if requests.Add(1) <= 3 {
				return &http.Response{StatusCode: http.StatusServiceUnavailable, Body: http.NoBody, Request: r}, nil
			}
			return next.RoundTrip(r)
		})
	})
	assert.NoError(t, startError(t, fromConfig(config, source.Options{Namespaces: list{"busy"}})))
}
