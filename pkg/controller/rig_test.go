package controller_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
	"github.com/hostmaster-dns/hostmaster/source"
)

// rig is a controller between a fake cluster and fake zones, on the clock of a synctest bubble.
type rig struct {
	t        require.TestingT
	opts     controller.Options
	source   *fakeSource
	provider *fakeProvider
	zone     *fakeZone
	// watcher is what the controller reads: source, unless a test puts another in its place.
	watcher source.Watcher

	controller *controller.Controller
	stop       func()

	mu      sync.Mutex
	reports []controller.Report
}

func newRig(t require.TestingT) *rig {
	r := &rig{
		t: t, opts: controller.DefaultOptions(), source: &fakeSource{objects: map[string]*endpoint.Claim{}},
		zone: newZone("example.com", true, true), stop: func() {},
	}
	r.watcher = r.source
	r.provider = &fakeProvider{zones: []provider.Zone{tracked{r.zone}}}
	r.useRegistry(registry.Config{OwnerID: "us"})
	r.opts.OnReport = func(report controller.Report) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.reports = append(r.reports, report)
	}
	return r
}

// scenario runs a test in a bubble, which also fails it if a goroutine is left behind.
func scenario(t *testing.T, test func(t *testing.T, r *rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		defer func() { r.stop() }()
		test(t, r)
	})
}

func (r *rig) useRegistry(config registry.Config) {
	var err error
	r.opts.Registry, err = registry.New(config)
	require.NoError(r.t, err)
}

// only makes zone the provider's one zone.
func (r *rig) only(zone provider.Zone) { r.provider.zones = []provider.Zone{zone} }

func (r *rig) addZone(apex string) *fakeZone {
	z := newZone(apex, true, true)
	r.provider.mu.Lock()
	defer r.provider.mu.Unlock()
	r.provider.zones = append(r.provider.zones, tracked{z})
	return z
}

func (r *rig) fresh() *controller.Controller {
	r.stop()
	var err error
	r.controller, err = controller.New(r.watcher, r.provider, r.opts)
	require.NoError(r.t, err)
	return r.controller
}

// run starts a controller in place of any that is running.
func (r *rig) run() {
	c := r.fresh()
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- c.Run(ctx) }()
	r.stop = func() {
		r.stop = func() {}
		cancel()
		require.NoError(r.t, <-done)
	}
	synctest.Wait()
}

func (r *rig) once() error { return r.fresh().Once(context.Background()) }

func (r *rig) wait(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// claim returns the claim of namespace/name on hosts in example.com, or on full names that end in a dot.
func claim(object, hosts, targets string) *endpoint.Claim {
	c := &endpoint.Claim{Resource: "ingress/" + object, Targets: strings.Fields(targets)}
	for host := range strings.FieldsSeq(hosts) {
		name, full := strings.CutSuffix(host, ".")
		if !full {
			name += ".example.com"
		}
		c.Names = append(c.Names, name)
	}
	slices.Sort(c.Names)
	slices.Sort(c.Targets)
	return c
}

func (r *rig) apply(c *endpoint.Claim) {
	r.source.set(c.Resource, c, true)
	synctest.Wait()
}

func (r *rig) put(object, hosts, targets string) { r.apply(claim(object, hosts, targets)) }

func (r *rig) remove(object string) {
	r.source.set("ingress/"+object, nil, true)
	synctest.Wait()
}

// fleet puts objects shop/w0 and up, each with the host of its name.
func (r *rig) fleet(n int, targets string) {
	for i := range n {
		c := claim(fmt.Sprint("shop/w", i), fmt.Sprint("w", i), targets)
		r.source.set(c.Resource, c, true)
	}
	synctest.Wait()
}

func (r *rig) want(lines ...string) {
	require.ElementsMatch(r.t, lines, r.zone.lines(false))
}

// seen returns the reports of one outcome.
func (r *rig) seen(outcome controller.Outcome) []controller.Report {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.reports), func(report controller.Report) bool { return report.Outcome != outcome })
}

// reasons returns the reason of each standing problem.
func (r *rig) reasons() (reasons []plan.Reason) {
	for _, report := range r.controller.Problems() {
		reasons = append(reasons, report.Problem.Reason)
	}
	return reasons
}

func mark(name, owner, object string) string {
	return fmt.Sprintf(`%s TXT "heritage=external-dns,external-dns/owner=%s,external-dns/resource=ingress/%s"`, name, owner, object)
}
