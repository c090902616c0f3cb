package metrics

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

type fixedLoop struct {
	stats    controller.Stats
	problems []controller.Report
}

func (l fixedLoop) Stats() controller.Stats       { return l.stats }
func (l fixedLoop) Problems() []controller.Report { return l.problems }

func scraped(registry *prometheus.Registry) string {
	page := httptest.NewRecorder()
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return page.Body.String()
}

func TestInvalidObjectsAreCountedByKind(t *testing.T) {
	loop := fixedLoop{stats: controller.Stats{Problems: map[plan.Reason]int{controller.ReasonInvalid: 3}}}
	for _, resource := range []string{"node/a", "node/b", "HTTPProxy/shop/web"} {
		loop.problems = append(loop.problems, controller.Report{Resource: resource, Problem: plan.Problem{Reason: controller.ReasonInvalid}})
	}
	registry := prometheus.NewRegistry()
	New(registry, Options{}).Watch(loop)
	for _, sample := range []string{`"node"} 2`, `"httpproxy"} 1`, `"ingress"} 0`} {
		assert.Contains(t, scraped(registry), "external_dns_source_invalid_endpoints{source_type="+sample)
	}
}

func TestAnUnavailableKindIsShown(t *testing.T) {
	registry := prometheus.NewRegistry()
	New(registry, Options{}).Watch(fixedLoop{stats: controller.Stats{Kinds: []string{"HTTPProxy", "ingress"}, UnavailableKinds: []string{"HTTPProxy"}}})
	assert.Contains(t, scraped(registry), `hostmaster_unavailable_kinds{kind="httpproxy"} 1`)
	assert.Contains(t, scraped(registry), `hostmaster_unavailable_kinds{kind="ingress"} 0`)
}

func TestFailedListingsOfEveryKindAreSourceErrors(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	registry := prometheus.NewRegistry()
	client := http.Client{Transport: New(registry, Options{}).WrapTransport(server.Client().Transport)}
	for _, path := range []string{
		"/api/v1/nodes", "/api/v1/namespaces/shop/services", "/apis/gateway.networking.k8s.io/v1/httproutes",
		"/apis/coordination.k8s.io/v1/namespaces/shop/leases/hostmaster", "/api/v1/servers/localhost/zones",
	} {
		response, err := client.Get(server.URL + path)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
	}
	assert.Contains(t, scraped(registry), "external_dns_source_errors_total 3")
	assert.Contains(t, scraped(registry), `path="httproutes"`)
}
