// Package apicalls counts the requests that the controller makes of each cloud service, in a zone of
// 4,000 names. To see the table:
//
//	go test ./test/apicalls -v
//
// The real loop, providers and SDKs run against the fakes with all rate limits in force. The clock is
// virtual, so an hour takes seconds, and the times shown are waits for quota alone.
package apicalls

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/test/fake"
)

const names = 4000

func TestAPICalls(t *testing.T) {
	for _, s := range subjects() {
		t.Run(s.name, func(t *testing.T) { synctest.Test(t, s.measure) })
	}
}

func (s subject) measure(t *testing.T) {
	m := &meter{next: fake.Direct(s.service())(nil)}
	ingresses := newCluster(names)
	start := func(interval time.Duration) *running {
		client, err := s.open(t, func(http.RoundTripper) http.RoundTripper { return m })
		require.NoError(t, err)
		return startController(t, client, ingresses, interval)
	}
	phase := func(name string, work func()) tally {
		m.take()
		began := time.Now()
		work()
		count := m.take()
		count.took = time.Since(began)
		t.Logf("%-18s %-11s %6d reads %6d writes %10s", s.name, name, count.reads, count.writes, count.took.Round(100*time.Millisecond))
		assert.Zero(t, count.refused, "%s: requests were throttled or refused", name)
		return count
	}

	// No check for drift may fall into the first two phases.
	var run *running
	first := phase("first sync", func() { run = start(24 * time.Hour) })
	assert.LessOrEqual(t, first.took, s.firstSync)
	time.Sleep(10 * time.Minute)
	one := phase("one change", func() {
		ingresses.point(names/2, "198.51.100.1")
		run.settle(t)
	})
	assert.Equal(t, 1, one.writes)
	assert.LessOrEqual(t, one.reads+one.writes, s.oneChange)
	run.stop()

	restart := phase("restart", func() { run = start(controller.DefaultOptions().Interval) })
	idle := phase("idle hour", func() { time.Sleep(time.Hour) })
	assert.Zero(t, restart.writes+idle.writes)
	assert.LessOrEqual(t, idle.reads, s.idleHour)
	run.stop()
}

type running struct {
	*controller.Controller
	ingresses *cluster
	stop      func()
}

// startController runs a new controller until all the names are published.
func startController(t *testing.T, client provider.Provider, ingresses *cluster, interval time.Duration) *running {
	owner, err := registry.New(registry.Config{OwnerID: "production"})
	require.NoError(t, err)
	options := controller.DefaultOptions()
	options.Interval = interval
	options.Registry = owner
	c, err := controller.New(ingresses, client, options)
	require.NoError(t, err)

	ctx, cancel := context.WithCancel(t.Context())
	var group sync.WaitGroup
	group.Go(func() { assert.NoError(t, c.Run(ctx)) })
	r := &running{Controller: c, ingresses: ingresses, stop: func() { cancel(); group.Wait() }}
	t.Cleanup(r.stop)
	r.settle(t)
	return r
}

func (r *running) settle(t *testing.T) {
	for start := time.Now(); ; time.Sleep(max(10*time.Millisecond, time.Since(start)/100)) {
		synctest.Wait()
		stats := r.Stats()
		if r.Ready() == nil && stats.Published == len(r.ingresses.targets) && stats.Pending == 0 {
			return
		}
		require.Less(t, time.Since(start), 12*time.Hour, "not in step: %+v", stats)
	}
}

// cluster is a source of Ingresses with one host each.
type cluster struct {
	targets map[int]string
	changed chan int
}

func newCluster(size int) *cluster {
	c := &cluster{targets: map[int]string{}, changed: make(chan int)}
	for i := range size {
		c.targets[i] = "192.0.2.1"
	}
	return c
}

// point creates an Ingress or changes its target.
func (c *cluster) point(i int, target string) {
	synctest.Wait()
	c.targets[i] = target
	c.changed <- i
}

func (c *cluster) Watch(ctx context.Context, update func(source.Update), synced func()) error {
	send := func(i int, witnessed bool) {
		claim := &endpoint.Claim{
			Resource: fmt.Sprintf("ingress/shop/app-%d", i), Names: []string{fmt.Sprintf("app-%d.example.com", i)},
			Targets: []string{c.targets[i]},
		}
		update(source.Update{Resource: claim.Resource, Claim: claim, Witnessed: witnessed})
	}
	for i := range len(c.targets) {
		send(i, false)
	}
	synced()
	for {
		select {
		case i := <-c.changed:
			send(i, true)
		case <-ctx.Done():
			return nil
		}
	}
}

type tally struct {
	reads, writes, refused int
	took                   time.Duration
}

// meter counts requests on their way to a service.
type meter struct {
	next  http.RoundTripper
	mu    sync.Mutex
	count tally
}

func (m *meter) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := m.next.RoundTrip(r)
	m.mu.Lock()
	defer m.mu.Unlock()
	if r.Method == http.MethodGet {
		m.count.reads++
	} else {
		m.count.writes++
	}
	if err == nil && response.StatusCode >= http.StatusBadRequest && response.StatusCode != http.StatusNotFound {
		m.count.refused++
	}
	return response, err
}

// take returns the count and starts it anew.
func (m *meter) take() tally {
	m.mu.Lock()
	defer m.mu.Unlock()
	count := m.count
	m.count = tally{}
	return count
}
