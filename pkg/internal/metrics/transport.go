package metrics

import (
	"net/http"
	"path"
	"strconv"
	"time"
)

// WrapTransport times the requests that go through next.
func (m *Metrics) WrapTransport(next http.RoundTripper) http.RoundTripper { return transport{next, m} }

type transport struct {
	next    http.RoundTripper
	metrics *Metrics
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	began := time.Now()
	reply, err := t.next.RoundTrip(request)
	last := pathLabel(request.URL.Path)
	listing := false
	if match := t.metrics.kubernetesPath.FindStringSubmatch(request.URL.Path); match != nil {
		last = match[1]
		listing = request.Method == http.MethodGet
	}
	status := ""
	if err == nil {
		status = strconv.Itoa(reply.StatusCode)
	}
	t.metrics.requests.WithLabelValues(request.URL.Scheme, request.URL.Host, last, request.Method, status).Observe(time.Since(began).Seconds())
	if listing && request.Context().Err() == nil && (err != nil || reply.StatusCode >= http.StatusBadRequest) {
		t.metrics.sourceErrors.Inc()
	}
	return reply, err
}

// WrappedRoundTripper lets client-go reach the transport to close its idle connections.
func (t transport) WrappedRoundTripper() http.RoundTripper { return t.next }

// pathLabel returns a path's last segment if that is a word of some API, and not a name or an ID.
func pathLabel(urlPath string) string {
	switch last := path.Base(urlPath); last {
	case "/", ".":
		return ""
	case "records", "adjustendpoints", "zones", "dns_records", "batch", "token",
		"hostedzone", "rrset", "managedZones", "rrsets", "changes", "dnsZones", "dnszones", "privateDnsZones", "all", "ALL":
		return last
	}
	return "other"
}
