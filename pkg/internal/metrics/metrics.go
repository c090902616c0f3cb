// Package metrics turns what the controller reports into Prometheus series: ExternalDNS's, with
// their meanings, and Hostmaster's own. No label grows with the number of names.
package metrics

import (
	"context"
	"errors"
	"regexp"
	"runtime"
	"runtime/debug"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// Options describe the process.
type Options struct {
	Version, OwnerID string
	// Webhook says that the provider is a plugin.
	Webhook bool
}

// Metrics counts what happens. Its methods are safe for concurrent use and never block.
type Metrics struct {
	registry prometheus.Registerer
	opts     Options

	publication                  prometheus.Histogram
	changes, calls, errors       *prometheus.CounterVec
	callTime                     *prometheus.HistogramVec
	registryErrors, sourceErrors prometheus.Counter
	listings, applies            prometheus.Counter
	requests                     *prometheus.SummaryVec
	// kubernetesPath matches the path of a Kubernetes resource, and captures its plural name.
	kubernetesPath *regexp.Regexp
	plugin         map[controller.Operation]pluginCalls
}

// pluginCalls are gauges though they only grow, as in ExternalDNS.
type pluginCalls struct{ requests, errors prometheus.Gauge }

// New registers the series that count.
func New(registry prometheus.Registerer, opts Options) *Metrics {
	auto := promauto.With(registry)
	counters := func(name, help string, labels ...string) *prometheus.CounterVec {
		return auto.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	seconds := []float64{.005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 15, 30, 60, 300}
	m := &Metrics{
		registry: registry, opts: opts, plugin: map[controller.Operation]pluginCalls{},
		kubernetesPath: regexp.MustCompile(`/(?:api/v1|apis/[^/]+/[^/]+)(?:/namespaces/[^/]+)?/([a-z0-9]+)$`),
		publication: auto.NewHistogram(prometheus.HistogramOpts{
			Name: "hostmaster_publication_seconds", Help: "Time from seeing an object change to the write of its name.", Buckets: seconds,
		}),
		changes: counters("hostmaster_changes_total", "Record sets written, not counting ownership records.", "action"),
		calls:   counters("hostmaster_provider_calls_total", "Calls of the provider.", "operation"),
		errors:  counters("hostmaster_provider_errors_total", "Calls of the provider that failed.", "operation", "kind"),
		callTime: auto.NewHistogramVec(prometheus.HistogramOpts{
			Name: "hostmaster_provider_call_seconds", Help: "Duration of calls of the provider.", Buckets: seconds,
		}, []string{"operation"}),
		registryErrors: counters("external_dns_registry_errors_total", "Failed reads and writes of zones.").WithLabelValues(),
		sourceErrors:   counters("external_dns_source_errors_total", "Failed requests to list or watch objects.").WithLabelValues(),
		listings:       counters("external_dns_provider_cache_records_calls", "Listings of zones.", "from_cache").WithLabelValues("false"),
		applies:        counters("external_dns_provider_cache_apply_changes_calls", "Writes to zones.").WithLabelValues(),
		requests: auto.NewSummaryVec(prometheus.SummaryOpts{
			Name: "external_dns_http_request_duration_seconds", Help: "Time until the reply to an HTTP request began.",
			ConstLabels: prometheus.Labels{"handler": "instrumented_http"}, Objectives: map[float64]float64{.5: .05, .9: .01, .99: .001},
		}, []string{"scheme", "host", "path", "method", "status"}),
	}
	for _, action := range []string{"create", "update", "delete"} {
		m.changes.WithLabelValues(action)
	}
	for operation, word := range map[controller.Operation]string{
		controller.OperationList: "records", controller.OperationApply: "applychanges", controller.OperationNormalize: "adjustendpoints",
	} {
		name := "external_dns_webhook_provider_" + word
		m.plugin[operation] = pluginCalls{
			requests: auto.NewGauge(prometheus.GaugeOpts{Name: name + "_requests_total", Help: "Calls of the plugin."}),
			errors:   auto.NewGauge(prometheus.GaugeOpts{Name: name + "_errors_total", Help: "Calls of the plugin that failed."}),
		}
	}
	auto.NewGauge(prometheus.GaugeOpts{Name: "external_dns_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{
		"version": opts.Version, "revision": revision(), "go_version": runtime.Version(), "os": runtime.GOOS, "arch": runtime.GOARCH,
	}}).Set(1)
	return m
}

func revision() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return setting.Value
			}
		}
	}
	return "unknown"
}

// Report counts what was written.
func (m *Metrics) Report(report controller.Report) {
	if report.DryRun {
		return
	}
	// Removals are not timed, because they wait for the deletion delay on purpose.
	if report.Outcome == controller.OutcomePublished && report.Latency > 0 {
		m.publication.Observe(report.Latency.Seconds())
	}
	for _, edit := range report.Change.Edits {
		switch {
		case edit.Ownership:
		case edit.Old == nil:
			m.changes.WithLabelValues("create").Inc()
		case edit.New == nil:
			m.changes.WithLabelValues("delete").Inc()
		default:
			m.changes.WithLabelValues("update").Inc()
		}
	}
}

// Call counts a call of the provider.
func (m *Metrics) Call(call controller.Call) {
	if errors.Is(call.Err, context.Canceled) {
		return
	}
	operation := string(call.Operation)
	m.calls.WithLabelValues(operation).Inc()
	m.callTime.WithLabelValues(operation).Observe(call.Duration.Seconds())
	switch call.Operation {
	case controller.OperationList:
		m.listings.Inc()
	case controller.OperationApply:
		m.applies.Inc()
	}
	plugin, counted := m.plugin[call.Operation]
	counted = counted && m.opts.Webhook
	if counted {
		plugin.requests.Inc()
	}
	if call.Err == nil {
		return
	}
	kind, _ := provider.Classify(call.Err)
	m.errors.WithLabelValues(operation, kind.String()).Inc()
	m.registryErrors.Inc()
	if counted {
		plugin.errors.Inc()
	}
}

// CountDropped adds the series of the events that one sink has lost.
func (m *Metrics) CountDropped(sink string, dropped func() uint64) {
	promauto.With(m.registry).NewCounterFunc(prometheus.CounterOpts{
		Name: "hostmaster_events_dropped_total", Help: "Events that could not be sent.", ConstLabels: prometheus.Labels{"sink": sink},
	}, func() float64 { return float64(dropped()) })
}
