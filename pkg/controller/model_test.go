package controller_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// TestModel drives the real loop against faulty zones while objects change, other writers
// interfere and the controller restarts. Every edit that the controller makes is checked as it is
// made. For a long run, pass -rapid.checks=3500 and another -rapid.seed.
//
// The steps are in model_steps_test.go and model_restart_test.go. The checks are in
// model_audit_test.go, model_guard_test.go and model_converge_test.go.
func TestModel(t *testing.T) {
	given := map[string]bool{}
	flag.Visit(func(f *flag.Flag) { given[f.Name] = true })
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "80", "rapid.nofailfile": "true", "rapid.shrinktime": "1s"} {
		if !given[name] {
			require.NoError(t, flag.Set(name, value))
		}
	}
	totals := map[string]int{}
	// Jitter and scheduling keep a seed from replaying exactly, so the first failure is always printed.
	var first sync.Once
	report := func(history string) { first.Do(func() { t.Log("The first failure, and what led to it: " + history) }) }
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			m := newModel(t, totals)
			m.report = report
			defer func() { m.stop() }()
			m.start(sight{})
			t.Repeat(map[string]func(*rapid.T){"step": m.step})
			m.converge()
		})
	})
	for _, what := range slices.Sorted(maps.Keys(totals)) {
		t.Logf("%7d %s", totals[what], what)
	}
}

const (
	parentApex = "example.com"
	childApex  = "sub.example.com"
	// The zones refuse this host, and this target.
	refusedHost   = "bad.example.com"
	refusedTarget = "bad.example.net"
	// fleetSize is how many objects of one kind have hosts to themselves. They are enough to trip the guard.
	fleetSize = 7
)

// sharedHosts are those that several objects compete for.
func sharedHosts() []string {
	return []string{
		"x.example.com", "a-x.example.com", "y.example.com", parentApex, "*.example.com", refusedHost,
		strings.Repeat("l", 63) + ".example.com", childApex, "z." + childApex,
	}
}

// fleetHost returns the host of one object of a fleet. Every third lies below childApex.
func fleetHost(kind string, i int) string {
	if i%3 == 2 {
		return fmt.Sprintf("%s%d.%s", kind, i, childApex)
	}
	return fmt.Sprintf("%s%d.%s", kind, i, parentApex)
}

func allHosts() []string {
	hosts := sharedHosts()
	for i := range fleetSize {
		hosts = append(hosts, fleetHost(kindIngress, i), fleetHost(kindService, i))
	}
	return hosts
}

func modelTypes() []string { return []string{"A", "AAAA", "CNAME", "MX", "TXT"} }

// affixes are the ways to name ownership records.
func affixes() []registry.Config {
	return []registry.Config{
		{OwnerID: "us"},
		{OwnerID: "us", Prefix: "own."},
		{OwnerID: "us", Suffix: "-own"},
		{OwnerID: "us", Suffix: "-k8s-own"},
		{OwnerID: "us", WildcardReplacement: "any"},
	}
}

// hostUnit is one family of records at one host.
type hostUnit struct {
	host   string
	family endpoint.Family
}

func hostUnitOf(key endpoint.Key) hostUnit { return hostUnit{key.Name, endpoint.FamilyOf(key.Type)} }

// model is the truth against which the controller is judged.
type model struct {
	*rig
	cluster *modelCluster
	lease   *modelLease
	// mu is the lock of all zones. It also covers the fields below.
	mu     *sync.Mutex
	audits []*zoneAudit
	wishes *wishes
	guard  *guardOracle
	// registry has the right affix. misled is set while the controller runs with another.
	registry *registry.Registry
	misled   *misledRun

	totals            map[string]int
	history, failures []string
	report            func(history string)
}

func newModel(t *rapid.T, totals map[string]int) *model {
	m := &model{rig: newRig(t), cluster: newModelCluster(), totals: totals}
	m.mu = m.zone.mu
	m.guard = &guardOracle{model: m}
	m.watcher = m.cluster
	m.lease = newModelLease()
	m.opts.Lease = m.lease
	m.opts.OnReport = nil
	m.opts.RecordTypes = modelTypes()
	m.opts.AllowMassDeletion = rapid.IntRange(0, 5).Draw(t, "guard") == 5
	affix := rapid.SampledFrom(affixes()).Draw(t, "affix")
	m.useRegistry(affix)
	m.registry = m.opts.Registry
	m.note("%+v, mass deletion allowed: %t", affix, m.opts.AllowMassDeletion)

	m.provider.zones = nil
	m.drawZone(t, parentApex, "")
	switch rapid.SampledFrom([]string{"child", "view", "none"}).Draw(t, "second zone") {
	case "child":
		m.drawZone(t, childApex, "")
	case "view":
		m.drawZone(t, parentApex, "private")
	}
	return m
}

func (m *model) drawZone(t *rapid.T, apex, view string) {
	z := newZone(apex, rapid.Bool().Draw(t, "atomic"), rapid.Bool().Draw(t, "conditional"))
	z.mu = m.mu
	z.info.ID = view + "@" + apex
	z.info.View = view
	z.info.RecordTypes = modelTypes()
	z.info.Limits = []provider.Limit{provider.MaxEdits(rapid.SampledFrom([]int{100, 5, 1}).Draw(t, "limit"))}
	z.latency = rapid.SampledFrom([]time.Duration{0, 40 * time.Millisecond}).Draw(t, "latency")
	z.refuses = func(set *endpoint.Record) bool {
		return set.Name == refusedHost || set.Name == "a-*.example.com" || slices.Contains(set.Values, refusedTarget)
	}
	remote := []provider.Zone{z, tracked{z}, readable{z}}[rapid.IntRange(0, 2).Draw(t, "abilities")]
	m.provider.zones = append(m.provider.zones, remote)
	m.audits = append(m.audits, newZoneAudit(m, z))
	m.note("zone %s: %T, atomic %t, conditional %t, latency %s", z.info.ID, remote, z.info.Atomic, z.info.Conditional, z.latency)
}

// locked runs change under the lock. The guard's oracle sees the state before it and after it.
func (m *model) locked(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.guard.observe()
	change()
	m.guard.observe()
}

// note adds to the history that a failure prints.
func (m *model) note(format string, args ...any) {
	m.history = append(m.history, time.Now().Format("15:04:05.000 ")+fmt.Sprintf(format, args...))
}

func (m *model) fail(format string, args ...any) {
	m.note("FAILURE: "+format, args...)
	m.failures = append(m.failures, fmt.Sprintf(format, args...))
}

// except counts a breach that cannot be avoided, mostly for want of a trait of the zone. docs/operate/guarantees.md lists them.
func (m *model) except(what string) {
	m.note("exception: %s", what)
	m.totals["exception: "+what]++
}

// verify checks what must hold between any two calls, and ends the run if anything has failed.
func (m *model) verify() {
	synctest.Wait()
	var report []string
	m.locked(func() {
		for _, audit := range m.audits {
			audit.verify()
		}
		if m.failures != nil {
			report = slices.Concat(m.failures, m.history)
		}
	})
	if report != nil {
		m.report(strings.Join(report, "\n"))
		require.Fail(m.t, report[0])
	}
}
