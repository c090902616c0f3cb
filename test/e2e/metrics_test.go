package e2e

import (
	"fmt"
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/test/fake/plugin"
	"github.com/hostmaster-dns/hostmaster/test/lab"
)

// awaitMetrics waits until each pattern matches a whole line of one scrape, and returns that.
func (p *process) awaitMetrics(patterns ...string) (body string) {
	p.t.Helper()
	require.NoError(p.t, lab.Await(func() error {
		body = p.get("/metrics")
		for _, pattern := range patterns {
			if !regexp.MustCompile("(?m)^" + pattern + "$").MatchString(body) {
				return fmt.Errorf("no line is %s in\n%s", pattern, regexp.MustCompile(`(?m)^(#|go_|.*_bucket).*\n`).ReplaceAllString(body, ""))
			}
		}
		return nil
	}))
	return body
}

func TestMetrics(t *testing.T) {
	t.Parallel()
	b := startPlugin(t, plugin.Habits{})
	relay := startRelay(t, b.url[len("http://"):])
	w := newWorld(t, b)
	w.plant("west.example.com 300 A 203.0.113.1", withTTL(300, markOf("west", "a-west.example.com", "ingress/x/y")))
	w.put(web("shop/cart", "cart.example.com west.example.com", "192.0.2.10"))
	p := w.start("--interval=1s", "--min-event-sync-interval=0s", "--webhook-provider-url=http://"+relay.Addr())
	p.get("/readyz")
	w.put(web("blog/posts", "posts.example.com", "edge.example.net"))
	p.awaitMetrics(
		`hostmaster_names{state="published"} 2`, `hostmaster_names{state="blocked"} 1`, `hostmaster_names{state="pending"} 0`,
		`hostmaster_problems{reason="OtherOwner"} 1`, `hostmaster_held_deletions 0`, `hostmaster_leader 1`, `hostmaster_zones{state="ok"} 1`,
		`hostmaster_changes_total{action="create"} 2`, `hostmaster_publication_seconds_count [12]`,
		`hostmaster_provider_calls_total{operation="apply"} 4`, `external_dns_webhook_provider_applychanges_requests_total 4`,
		`external_dns_source_endpoints_total 3`, `external_dns_source_records{record_type="a"} 2`,
		`external_dns_registry_records{record_type="cname"} 1`, `external_dns_controller_verified_records{record_type="cname"} 1`,
		`external_dns_registry_errors_total 0`, `external_dns_source_errors_total 0`, `external_dns_controller_no_op_runs_total [1-9]\d*`,
		`external_dns_controller_last_sync_timestamp_seconds 1\.\d+e\+09`, `external_dns_build_info{.*} 1`,
		`external_dns_registry_skipped_records_owner_mismatch_per_sync{domain="webhook",foreign_owner="west",owner="e2e"} 1`,
		`external_dns_http_request_duration_seconds_count{.*method="POST",path="records",scheme="http",status="204"} 4`,
		`external_dns_http_request_duration_seconds_count{.*path="ingresses",scheme="https",status="200"} \d+`,
	)

	relay.Block()
	body := p.awaitMetrics(
		`hostmaster_zones{state="failing"} 1`, `hostmaster_provider_errors_total{kind="unknown",operation="list"} [1-9]\d*`,
		`external_dns_controller_consecutive_soft_errors [1-9]\d*`, `external_dns_webhook_provider_records_errors_total [1-9]\d*`,
	)
	assert.NotContains(t, body, "example.com", "no label holds a name")

	page, err := os.ReadFile("../../docs/operate/metrics.md")
	require.NoError(t, err)
	names := func(pattern, text string) (all []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			all = append(all, match[1])
		}
		return all
	}
	const name = `((?:hostmaster|external_dns)_\w+)`
	served := names("# TYPE "+name, body)
	assert.ElementsMatch(t, served, names("(?m)^\\| `"+name, string(page)), "the page lists exactly what is served")
}

func TestMetricsShowALostWatch(t *testing.T) {
	t.Parallel()
	w := newWorld(t, startBIND(t))
	relay := startRelay(t, w.cluster.Addr)
	w.put(web("shop/cart", "cart.example.com", "192.0.2.10"))
	p := w.start("--interval=1s", "--server=https://"+relay.Addr())
	p.get("/readyz")
	lastSync := func() string {
		return regexp.MustCompile(`(?m)^external_dns_controller_last_sync_timestamp_seconds .*`).FindString(p.get("/metrics"))
	}

	relay.Block()
	p.awaitMetrics(`hostmaster_unavailable_kinds{kind="ingress"} 1`)
	time.Sleep(2 * time.Second) // The next check for drift moves the time up to the moment of the loss.
	stopped := lastSync()
	require.NotEmpty(t, stopped)
	time.Sleep(3 * time.Second) // three checks for drift
	assert.Equal(t, stopped, lastSync())

	relay.Restore()
	until(t, "the sync time moves again", func() bool { return lastSync() != stopped })
	assert.Contains(t, p.get("/metrics"), `hostmaster_unavailable_kinds{kind="ingress"} 0`)
}
