package metrics

import (
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

// Loop is what the gauges are read from. A [controller.Controller] is one.
type Loop interface {
	Stats() controller.Stats
	Problems() []controller.Report
}

// Watch adds the gauges, which are read from loop at each scrape and cost nothing in between.
func (m *Metrics) Watch(loop Loop) { m.registry.MustRegister(gauges{loop, m.opts.OwnerID}) }

type gauges struct {
	loop  Loop
	owner string
}

// Describe sends no descriptions. That makes this an unchecked collector, whose series may come and go.
func (gauges) Describe(chan<- *prometheus.Desc) {}

// scrape is where one collection goes.
type scrape chan<- prometheus.Metric

// family returns a function that adds one sample of a gauge.
func (s scrape) family(name, help string, labels ...string) func(value int, labelValues ...string) {
	desc := prometheus.NewDesc(name, help, labels, nil)
	return func(value int, labelValues ...string) {
		s <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), labelValues...)
	}
}

func (g gauges) Collect(out chan<- prometheus.Metric) {
	s, stats := scrape(out), g.loop.Stats()

	names := s.family("hostmaster_names", "Names that objects ask for.", "state")
	names(stats.Published, "published")
	names(stats.Pending, "pending")
	names(stats.Blocked, "blocked")
	problems := s.family("hostmaster_problems", "Current problems.", "reason")
	for reason, n := range stats.Problems {
		problems(n, string(reason))
	}
	s.family("hostmaster_held_deletions", "Names that are not deleted because too many would be deleted at once.")(stats.HeldDeletions)
	zones := s.family("hostmaster_zones", "Zones in use.", "state")
	zones(stats.Zones-stats.FailingZones, "ok")
	zones(stats.FailingZones, "failing")
	unavailable := s.family("hostmaster_unavailable_kinds", "1 for each kind that cannot be read, or whose watch is lost.", "kind")
	for _, kind := range stats.Kinds {
		if slices.Contains(stats.UnavailableKinds, kind) {
			unavailable(1, strings.ToLower(kind))
		} else {
			unavailable(0, strings.ToLower(kind))
		}
	}
	leader := s.family("hostmaster_leader", "1 if this replica is the one that writes.")
	if stats.Leading {
		leader(1)
		// A standby never syncs, and would set off the usual alert on these.
		s.family("external_dns_controller_last_sync_timestamp_seconds", "When every zone was last as wanted.")(unix(stats.LastSync))
		s.family("external_dns_controller_last_reconcile_timestamp_seconds", "When a zone was last checked or written.")(unix(stats.LastAttempt))
	} else {
		leader(0)
	}

	s.family("external_dns_controller_consecutive_soft_errors", "The longest current series of failed attempts.")(stats.Failures)
	out <- prometheus.MustNewConstMetric(prometheus.NewDesc("external_dns_controller_no_op_runs_total", "Checks for drift that found none.", nil, nil),
		prometheus.CounterValue, float64(stats.IdleChecks))
	const wanted, stored = "Record sets that objects ask for.", "Record sets in the zones, not counting TXT."
	s.family("external_dns_source_endpoints_total", wanted)(s.byType("external_dns_source_records", wanted, stats.Wanted))
	s.family("external_dns_registry_endpoints_total", stored)(s.byType("external_dns_registry_records", stored, stats.Stored))
	s.byType("external_dns_controller_verified_records", "Record sets that are both asked for and in a zone.", stats.Verified)

	// The list of problems can be long, so it is fetched only when a gauge needs it.
	var standing []controller.Report
	if stats.Problems[controller.ReasonInvalid]+stats.Problems[plan.ReasonInvalidName]+stats.Problems[plan.ReasonOtherOwner] > 0 {
		standing = g.loop.Problems()
	}
	collectInvalid(s, standing)
	g.collectOwners(s, standing)
}

func collectInvalid(s scrape, standing []controller.Report) {
	// The default kind is always there, so that the series has a zero.
	counts := map[string]int{"ingress": 0}
	for _, report := range standing {
		if report.Problem.Reason == controller.ReasonInvalid || report.Problem.Reason == plan.ReasonInvalidName {
			counts[strings.ToLower(endpoint.KindOf(report.Resource))]++
		}
	}
	add := s.family("external_dns_source_invalid_endpoints", "Objects and hosts that cannot be understood.", "source_type")
	for kind, n := range counts {
		add(n, kind)
	}
}

func unix(t time.Time) int { return int(max(0, t.Unix())) }

// byType adds a gauge by record type, and returns its sum.
func (s scrape) byType(name, help string, counts map[string]int) (total int) {
	all := map[string]int{endpoint.RecordTypeA: 0, endpoint.RecordTypeAAAA: 0, endpoint.RecordTypeCNAME: 0}
	for recordType, n := range counts {
		all[strings.ToValidUTF8(recordType, "")] += n
	}
	add := s.family(name, help, "record_type")
	for recordType, n := range all {
		add(n, strings.ToLower(recordType))
		total += n
	}
	return total
}

func (g gauges) collectOwners(s scrape, standing []controller.Report) {
	type key struct{ owner, zone string }
	counts := map[key]int{}
	for _, report := range standing {
		if report.Problem.Reason == plan.ReasonOtherOwner {
			counts[key{strings.ToValidUTF8(report.Problem.Owner, ""), report.Zone}]++ // a TXT record may hold any bytes
		}
	}
	add := s.family("external_dns_registry_skipped_records_owner_mismatch_per_sync", "Wanted names that belong to another owner.",
		"owner", "foreign_owner", "domain")
	for k, n := range counts {
		add(n, g.owner, k.owner, k.zone)
	}
}
