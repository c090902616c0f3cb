package source_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/source"
)

const (
	current  = "external-dns.kubernetes.io/"
	alpha    = "external-dns.alpha.kubernetes.io/"
	patience = 2 * time.Minute
)

type (
	list = []string
	set  = map[string]string
)

// lines shows endpoints as "name type targets".
func lines(endpoints []*endpoint.Endpoint) list {
	var out list
	for _, e := range endpoints {
		out = append(out, e.DNSName+" "+e.RecordType+" "+strings.Join(e.Targets, ","))
	}
	return out
}

func describe(u source.Update) string {
	how := map[bool]string{true: "seen", false: "found"}[u.Witnessed]
	switch {
	case u.Claim == nil:
		return fmt.Sprint(how, " ", u.Resource, " gone")
	case u.Claim.Problem != "":
		return fmt.Sprint(how, " ", u.Resource, " problem")
	}
	return fmt.Sprint(how, " ", u.Resource, " ", u.Claim.Names, " ", u.Claim.Targets)
}

// recorder runs a Watcher until the test ends.
type recorder struct {
	t      *testing.T
	events chan string
	mu     sync.Mutex
	claims map[string]*endpoint.Claim
}

func record(t *testing.T, watcher source.Watcher) *recorder {
	r := &recorder{t: t, events: make(chan string, 1000), claims: map[string]*endpoint.Claim{}}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() {
		err := watcher.Watch(ctx, func(u source.Update) {
			r.mu.Lock()
			defer r.mu.Unlock()
			if r.claims[u.Resource] = u.Claim; u.Claim == nil {
				delete(r.claims, u.Resource)
			}
			r.events <- describe(u)
		}, func() { r.events <- "synced" })
		r.events <- fmt.Sprint("returned ", err)
		done <- err
	}()
	t.Cleanup(func() {
		cancel()
		assert.NoError(t, <-done)
	})
	return r
}

func (r *recorder) take(count int) (events list) {
	r.t.Helper()
	for range count {
		select {
		case event := <-r.events:
			events = append(events, event)
		case <-time.After(patience):
			require.Failf(r.t, "too few updates", "got %q", events)
		}
	}
	return events
}

// expectInAnyOrder is expect for updates that come from several informers, or from a map.
func (r *recorder) expectInAnyOrder(want ...string) {
	r.t.Helper()
	require.ElementsMatch(r.t, want, r.take(len(want)))
}

// expect demands that exactly these come next. An update too many fails the call after.
func (r *recorder) expect(want ...string) {
	r.t.Helper()
	require.Equal(r.t, want, r.take(len(want)))
}

func (r *recorder) claim(resource string) *endpoint.Claim {
	r.t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	require.Contains(r.t, slices.Collect(maps.Keys(r.claims)), resource)
	return r.claims[resource]
}

// must is for constructors that cannot fail on what the test gives them.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
