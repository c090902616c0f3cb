package cli

import (
	"context"
	"fmt"
	"net"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"github.com/hostmaster-dns/hostmaster/pkg/internal/probes"
)

// probeFlags say where run serves its probes and metrics. Only --metrics-address has a default,
// because the usual port of the other two, 8080, belongs to a plugin in the same Pod.
type probeFlags struct {
	// shared serves both, and is --metrics-address.
	shared          string
	health, metrics string
}

func (f *probeFlags) bind(s *section) {
	s.Flag("metrics-address", "Where to serve /metrics, /healthz and /readyz. 0 turns it off.").
		Default(":7979").PlaceHolder("HOST:PORT").StringVar(&f.shared)
	s.Flag("health-addr", "Serve /healthz and /readyz here too.").PlaceHolder("HOST:PORT").StringVar(&f.health)
	s.Flag("metrics-addr", "Serve /metrics here too.").PlaceHolder("HOST:PORT").StringVar(&f.metrics)
}

func (f *probeFlags) options(set *flagSet) (probes.Options, error) {
	flags := []struct{ name, addr string }{{"metrics-address", f.shared}, {"health-addr", f.health}, {"metrics-addr", f.metrics}}
	for _, flag := range flags {
		if err := checkListenAddress(set.given[flag.name], flag.addr, true); err != nil {
			return probes.Options{}, err
		}
	}
	// With both of the others given, the default port is not needed, and may be another replica's.
	if f.health != "" && f.metrics != "" && !set.Given("metrics-address") {
		f.shared = ""
	}
	return probes.Options{HealthAddrs: []string{f.shared, f.health}, MetricsAddrs: []string{f.shared, f.metrics}}, nil
}

// serveProbes adds the task that serves probes and metrics.
func (a *app) serveProbes(endpoints probes.Options) {
	addProcessMetrics(a.prometheus)
	endpoints.Metrics = a.prometheus
	a.Go(func(ctx context.Context) error { return probes.Serve(ctx, endpoints) })
}

// addProcessMetrics adds the series of the Go runtime and of the process.
func addProcessMetrics(metrics *prometheus.Registry) {
	metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
}

// checkListenAddress names the flag, or the variable, if addr is no address. An optional one may be "" or "0".
func checkListenAddress(flag, addr string, optional bool) error {
	if optional && (addr == "" || addr == "0") {
		return nil
	}
	if _, _, err := net.SplitHostPort(addr); err != nil || strings.Contains(addr, "/") {
		return fmt.Errorf("%s is an address to listen on, such as :9090 or 127.0.0.1:9090", flag)
	}
	return nil
}
