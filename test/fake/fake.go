// Package fake holds what the stand-ins for cloud DNS services share. Each stand-in, in a package
// below this one, is an [http.Handler] that keeps to its vendor's documented limits and errors.
package fake

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
)

// Throttled is the name under which [Meter.Calls] counts the requests that were over a rate limit.
const Throttled = "throttled"

// Meter counts a service's requests and injects faults. The zero value is ready.
type Meter struct {
	// Unmetered lifts the service's rate limits. Set it before the first request.
	Unmetered bool

	mu             sync.Mutex
	calls          map[string]int
	throttle, lose int
	accepted       atomic.Int32
}

// Calls returns how often each operation was asked for since the last call of Calls.
func (m *Meter) Calls() map[string]int {
	m.mu.Lock()
	defer m.mu.Unlock()
	calls := map[string]int{}
	maps.Copy(calls, m.calls)
	clear(m.calls)
	return calls
}

// Throttle has the next n requests refused as over the rate limit.
func (m *Meter) Throttle(n int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.throttle = n
}

// LoseReplies has the next n writes take effect and then be answered with a server's error.
func (m *Meter) LoseReplies(n int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lose = n
}

// Count counts one call.
func (m *Meter) Count(operation string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.calls == nil {
		m.calls = map[string]int{}
	}
	m.calls[operation]++
}

// Admit counts a request, and reports whether it may go on: it must be within the service's limits,
// and not one that Throttle asked to refuse.
func (m *Meter) Admit(operation string, within bool) bool {
	m.Count(operation)
	if m.take(&m.throttle) || !within {
		m.Count(Throttled)
		return false
	}
	return true
}

// Accept counts a write that took effect, and reports whether LoseReplies asked to lose its reply.
func (m *Meter) Accept() (lost bool) {
	m.accepted.Add(1)
	return m.take(&m.lose)
}

// Accepted counts the writes through the API that took effect.
func (m *Meter) Accepted() int { return int(m.accepted.Load()) }

func (m *Meter) take(n *int) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	left := *n > 0
	*n = max(0, *n-1)
	return left
}

// Interceptor lets a test refuse requests with a service's own type of error. The zero value refuses none.
type Interceptor[Refusal any] struct {
	refuse atomic.Pointer[func(operation, zone string) *Refusal]
}

// Intercept has refuse asked about each request, one at a time. Where it returns nil the request goes on.
func (i *Interceptor[Refusal]) Intercept(refuse func(operation, zone string) *Refusal) {
	i.refuse.Store(&refuse)
}

// Intercepted returns the test's refusal of a request, or nil. The service calls it under its lock.
func (i *Interceptor[Refusal]) Intercepted(operation, zone string) *Refusal {
	if refuse := i.refuse.Load(); refuse != nil {
		return (*refuse)(operation, zone)
	}
	return nil
}

// Direct returns a WrapTransport that hands requests to a service without a socket, so that both
// can run on the clock of testing/synctest.
func Direct(service http.Handler) func(http.RoundTripper) http.RoundTripper {
	return func(http.RoundTripper) http.RoundTripper { return direct{service} }
}

type direct struct{ http.Handler }

func (d direct) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Body != nil {
		defer r.Body.Close()
	}
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	recorder := httptest.NewRecorder()
	d.ServeHTTP(recorder, r.Clone(r.Context()))
	response := recorder.Result()
	response.Request = r
	return response, nil
}
