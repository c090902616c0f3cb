//go:build unix

package controller_test

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/sirupsen/logrus"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
	"github.com/hostmaster-dns/hostmaster/source"
)

// These benchmarks run the controller between a source and a zone that cost next to nothing. Run them
// with GOGC=20, as the command does.

// benchSource starts with some objects, each with a host of its own, and then passes on what it is sent.
type benchSource struct {
	objects int
	updates chan source.Update
}

func benchClaim(i int, target string) *endpoint.Claim {
	return &endpoint.Claim{
		Resource: fmt.Sprintf("ingress/team-%d/app-%08x-%d", i%200, i*7919, i), Created: int64(i),
		Names: []string{fmt.Sprintf("app-%08x-%d.example.com", i*7919, i)}, Targets: endpoint.Targets{target},
	}
}

func (s *benchSource) Watch(ctx context.Context, update func(source.Update), synced func()) error {
	for i := range s.objects {
		claim := benchClaim(i, "192.0.2.1")
		update(source.Update{Resource: claim.Resource, Claim: claim})
	}
	synced()
	for {
		select {
		case u := <-s.updates:
			update(u)
		case <-ctx.Done():
			return nil
		}
	}
}

// benchZone lists the records of some objects, and counts the changes that it is sent.
type benchZone struct {
	published int
	changes   atomic.Int64
}

func (z *benchZone) Zones(context.Context) ([]provider.Zone, error) { return []provider.Zone{z}, nil }

func (z *benchZone) Info() provider.ZoneInfo {
	return provider.ZoneInfo{ID: "bench", Name: "example.com", Atomic: true, Conditional: true, DefaultTTL: 300}
}

func (z *benchZone) List(_ context.Context, add func(endpoint.Record)) (string, error) {
	for i := range z.published {
		claim := benchClaim(i, "192.0.2.1")
		ownership := `"heritage=external-dns,external-dns/owner=us,external-dns/resource=` + claim.Resource + `"`
		add(endpoint.Record{Name: claim.Names[0], Type: "A", TTL: 300, Values: claim.Targets})
		add(endpoint.Record{Name: "a-" + claim.Names[0], Type: "TXT", TTL: 300, Values: []string{ownership}})
	}
	return "", nil
}

func (z *benchZone) Apply(_ context.Context, changes []endpoint.Change) error {
	z.changes.Add(int64(len(changes)))
	return nil
}

func (z *benchZone) awaitChanges(n int) {
	for z.changes.Load() < int64(n) {
		time.Sleep(5 * time.Millisecond)
	}
}

func benchOptions(b *testing.B) controller.Options {
	r, err := registry.New(registry.Config{OwnerID: "us"})
	require.NoError(b, err)
	log := logrus.New()
	log.Out = io.Discard
	return controller.Options{Registry: r, Log: log, DeletionDelay: 50 * time.Millisecond}
}

// runUntilReady starts a controller that runs until the benchmark ends.
func runUntilReady(b *testing.B, src source.Watcher, p provider.Provider) {
	c, err := controller.New(src, p, benchOptions(b))
	require.NoError(b, err)
	done := make(chan error)
	go func() { done <- c.Run(b.Context()) }()
	b.Cleanup(func() { require.NoError(b, <-done) })
	for c.Ready() != nil {
		time.Sleep(5 * time.Millisecond)
	}
}

// measure runs work in the benchmark's loop, and also reports the CPU time of all goroutines.
func measure(b *testing.B, work func()) {
	cpu := func() time.Duration {
		var usage syscall.Rusage
		require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	b.ReportAllocs()
	before := cpu()
	for b.Loop() {
		work()
	}
	b.ReportMetric((cpu()-before).Seconds()*1000/float64(b.N), "cpu-ms/op")
}

func BenchmarkOnce(b *testing.B) {
	const objects = 10_000
	for title, published := range map[string]int{"first sync": 0, "restart": objects} {
		b.Run(title, func(b *testing.B) {
			measure(b, func() {
				zone := &benchZone{published: published}
				c, err := controller.New(&benchSource{objects: objects}, zone, benchOptions(b))
				require.NoError(b, err)
				require.NoError(b, c.Once(b.Context()))
				require.EqualValues(b, objects-published, zone.changes.Load())
			})
		})
	}
}

func BenchmarkNewAddressForAll(b *testing.B) {
	const objects = 10_000
	src := &benchSource{objects: objects, updates: make(chan source.Update, objects)}
	zone := &benchZone{published: objects}
	runUntilReady(b, src, zone)
	round := 0
	measure(b, func() {
		round++
		for i := range objects {
			claim := benchClaim(i, fmt.Sprint("192.0.2.", 1+round%2))
			src.updates <- source.Update{Resource: claim.Resource, Claim: claim, Witnessed: true}
		}
		zone.awaitChanges(round * objects)
	})
}

// BenchmarkCrowdedHost adds objects that share one host, at the pace of an API server, and removes them again.
func BenchmarkCrowdedHost(b *testing.B) {
	for _, namespaces := range []int{1, 200} {
		for _, objects := range []int{300, 3000} {
			b.Run(fmt.Sprintf("%d objects in %d namespaces", objects, namespaces), func(b *testing.B) {
				src := &benchSource{updates: make(chan source.Update)}
				zone := &benchZone{}
				runUntilReady(b, src, zone)
				resource := func(i int) string { return fmt.Sprintf("ingress/team-%d/app-%d", i%namespaces, i) }
				measure(b, func() {
					for i := range objects {
						claim := benchClaim(0, fmt.Sprint("192.0.2.", 1+i%4))
						claim.Resource = resource(i)
						claim.Created = int64(i)
						src.updates <- source.Update{Resource: claim.Resource, Claim: claim, Witnessed: true}
						time.Sleep(time.Millisecond)
					}
					for i := range objects {
						src.updates <- source.Update{Resource: resource(i), Witnessed: true}
						time.Sleep(time.Millisecond)
					}
					time.Sleep(time.Second)
				})
			})
		}
	}
}

// BenchmarkLiveHeap reports what a running controller keeps for each name, its claim included.
func BenchmarkLiveHeap(b *testing.B) {
	const objects = 100_000
	live := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	before := live()
	for b.Loop() {
		runUntilReady(b, &benchSource{objects: objects}, &benchZone{published: objects})
	}
	b.ReportMetric((live()-before)/float64(objects*b.N), "live-B/name")
}
