package webhook

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/jsonapi"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/timeout"
)

const (
	// maxAdjustFailures is how many failed requests one search may take. It finds one culprit among
	// a million sets.
	maxAdjustFailures = 24
	// retryRefusedAfter is how long the plugin is not asked again about something that it refused.
	retryRefusedAfter = time.Minute
)

// adjustFailure says why a name could not be adjusted.
type adjustFailure struct {
	err error
	at  time.Time
	// culprits are the name's sets that failed alone. There are none if it only shared a failed request.
	culprits []endpoint.Record
}

func (f adjustFailure) blames(set *endpoint.Record) bool {
	return slices.ContainsFunc(f.culprits, func(culprit endpoint.Record) bool { return culprit.Equal(set) })
}

// forgetFailures drops the failures of the names that are about to be asked for again, unless another
// set of the name is still waiting.
func (z *zone) forgetFailures(asked, waiting []endpoint.Record) {
	keep := map[string]bool{}
	for _, set := range waiting {
		keep[set.Name] = true
	}
	for _, set := range asked {
		if !keep[set.Name] {
			delete(z.unadjustable, set.Name)
		}
	}
}

// forgetCulprits drops the failures that blame sets which the plugin has now adjusted.
func (z *zone) forgetCulprits(sets []endpoint.Record) {
	for i := range sets {
		if z.unadjustable[sets[i].Name].blames(&sets[i]) {
			delete(z.unadjustable, sets[i].Name)
		}
	}
}

// culpritSearch splits a request that the plugin fails until it finds the sets that are the cause.
// After maxAdjustFailures, the sets that are left are rejected too, and are sent first the next time.
type culpritSearch struct {
	zone     *zone
	adjusted []endpoint.Record

	failures int
	lastErr  error
}

// run adds sets to s.adjusted. It returns an error only if the fault is not that of any set.
func (s *culpritSearch) run(ctx context.Context, sets []endpoint.Record) error {
	if len(sets) == 0 {
		return nil
	}
	if s.failures >= maxAdjustFailures {
		s.passThrough(sets, false)
		return nil
	}
	adjusted, err := s.zone.appendAdjusted(ctx, s.adjusted, sets)
	if err == nil {
		s.zone.forgetCulprits(sets)
		s.adjusted = adjusted
		return nil
	}
	s.failures++
	s.lastErr = err
	if kind, _ := provider.Classify(err); kind == provider.FailureThrottled || timeout.Is(err) || ctx.Err() != nil {
		return err
	}
	if s.failures == 1 && !s.zone.answersEmptyRequest(ctx) {
		return err
	}
	if len(sets) == 1 {
		s.passThrough(sets, true)
		return nil
	}
	if err := s.run(ctx, sets[:len(sets)/2]); err != nil {
		return err
	}
	return s.run(ctx, sets[len(sets)/2:])
}

// passThrough returns sets unadjusted, and notes the failure for Apply.
func (s *culpritSearch) passThrough(sets []endpoint.Record, failedAlone bool) {
	for _, set := range sets {
		failure := s.zone.unadjustable[set.Name]
		if !failedAlone && failure.blames(&set) {
			continue // It was not sent again, so it keeps its turn for the next time.
		}
		failure.err = s.lastErr
		failure.at = time.Now()
		if failedAlone && !failure.blames(&set) {
			failure.culprits = append(failure.culprits, *set.Clone())
		}
		s.zone.unadjustable[set.Name] = failure
	}
	s.adjusted = append(s.adjusted, sets...)
}

// answersEmptyRequest reports whether the plugin is up, so that a failure is the fault of some set.
func (z *zone) answersEmptyRequest(ctx context.Context) bool {
	call := jsonapi.Call{Method: http.MethodPost, Path: pathAdjust, Body: []endpoint.Endpoint{}}
	return z.endpoints(ctx, call, func(*endpoint.Endpoint) {}) == nil
}
