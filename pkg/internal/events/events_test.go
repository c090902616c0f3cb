package events

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sirupsen/logrus/hooks/test"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/client-go/rest"

	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/internal/events/writer"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

// bench is a recorder in virtual time, and an API server whose namespaces behave as they are named.
type bench struct {
	*Recorder
	hook *test.Hook
	stop func()

	lock     sync.Mutex
	requests int
	created  []string
}

func (b *bench) RoundTrip(r *http.Request) (*http.Response, error) {
	var e eventsv1.Event
	if err := json.NewDecoder(r.Body).Decode(&e); err != nil {
		return nil, err
	}
	if e.Namespace == "hanging" {
		<-r.Context().Done()
		return nil, r.Context().Err()
	}
	b.lock.Lock()
	defer b.lock.Unlock()
	b.requests++
	status := map[string]int{"forbidden": 403, "forbidden-too": 403, "gone": 404}[e.Namespace]
	if e.Namespace == "flaky" && b.requests < 3 {
		return nil, errors.New("connection refused")
	}
	if status == 0 {
		status, b.created = http.StatusCreated, append(b.created, e.Type+" "+e.Reason)
	}
	return &http.Response{StatusCode: status, Body: io.NopCloser(strings.NewReader("{}")), Header: http.Header{}}, nil
}

func (b *bench) after(d time.Duration) []string {
	time.Sleep(d)
	b.lock.Lock()
	defer b.lock.Unlock()
	return slices.Clone(b.created)
}

func onBench(t *testing.T, standing []controller.Report, run func(*testing.T, *bench)) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		var running sync.WaitGroup
		log, hook := test.NewNullLogger()
		b := &bench{hook: hook, stop: func() { cancel(); running.Wait() }}
		client, err := NewClient(&rest.Config{Host: "http://127.0.0.1", Transport: b, QPS: -1})
		require.NoError(t, err)
		b.Recorder = New(Options{Client: client, Ready: true, Instance: "pod", Log: log})
		running.Go(func() { b.Run(ctx, func() []controller.Report { return standing }) })
		defer b.stop()
		run(t, b)
	})
}

func report(namespace string, outcome controller.Outcome, expected bool) controller.Report {
	return controller.Report{
		Outcome: outcome, Name: "www.example.com", Resource: "ingress/" + namespace + "/web", UID: "uid",
		Problem: plan.Problem{Reason: plan.ReasonNoAddress, Message: "it has none", Expected: expected},
	}
}

func TestAnExpectedProblemIsToldOnlyIfItLasts(t *testing.T) {
	onBench(t, nil, func(t *testing.T, b *bench) {
		b.Report(report("shop", controller.OutcomeProblem, true))
		time.Sleep(expectedDelay / 2)
		b.Report(report("shop", controller.OutcomeCleared, true))
		require.Empty(t, b.after(2*expectedDelay))

		b.Report(report("shop", controller.OutcomeProblem, true))
		time.Sleep(2 * expectedDelay)
		b.Report(report("shop", controller.OutcomeCleared, true))
		assert.Equal(t, []string{"Normal NoAddress", "Normal Recovered"}, b.after(time.Second))
	})
}

func TestAStandingProblemIsToldAgainBeforeItsEventExpires(t *testing.T) {
	standby := report("shop", controller.OutcomeProblem, false)
	standby.Standby = true
	onBench(t, []controller.Report{report("shop", controller.OutcomeProblem, false), standby}, func(t *testing.T, b *bench) {
		assert.Equal(t, []string{"Warning NoAddress"}, b.after(time.Hour))
	})
}

func TestAMissingPermissionIsToldOnce(t *testing.T) {
	onBench(t, nil, func(t *testing.T, b *bench) {
		for namespace := range strings.FieldsSeq("gone forbidden forbidden forbidden-too shop") {
			b.Report(report(namespace, controller.OutcomeProblem, false))
		}
		assert.Len(t, b.after(time.Second), 1, "another namespace may have the permission")
		b.stop()
		assert.Equal(t, 4, b.requests)
		require.Len(t, b.hook.AllEntries(), 1)
		assert.Contains(t, b.hook.LastEntry().Message, "events.k8s.io")
	})
}

func TestAFaultIsRetried(t *testing.T) {
	onBench(t, nil, func(t *testing.T, b *bench) {
		b.Report(report("flaky", controller.OutcomeProblem, false))
		assert.Len(t, b.after(time.Minute), 1)
		assert.Zero(t, b.Dropped())
	})
}

func TestAServerThatHangsHoldsUpNeitherReportsNorTheEnd(t *testing.T) {
	onBench(t, nil, func(t *testing.T, b *bench) {
		began := time.Now()
		b.Report(report("hanging", controller.OutcomePublished, false))
		synctest.Wait()
		for range writer.QueueLength + 7 {
			b.Report(report("hanging", controller.OutcomePublished, false))
		}
		assert.EqualValues(t, 7, b.Dropped())
		b.stop()
		assert.Equal(t, writer.DrainTime, time.Since(began))
	})
}
