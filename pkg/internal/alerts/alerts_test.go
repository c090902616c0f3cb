package alerts

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sirupsen/logrus/hooks/test"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/event"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

// bench is a poster in virtual time, and the server that it posts to.
type bench struct {
	*Poster
	log  *test.Hook
	stop func()

	mu sync.Mutex
	// answer returns the status for an event, or zero for no reply.
	answer   func(event.Event) int
	accepted []event.Event
	problems []controller.Report
}

func (b *bench) standing() []controller.Report {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.problems
}

func (b *bench) stand(problems ...controller.Report) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.problems = problems
}

func (b *bench) RoundTrip(r *http.Request) (*http.Response, error) {
	var e event.Event
	if err := json.NewDecoder(r.Body).Decode(&e); err != nil {
		return nil, err
	}
	status := b.answer(e)
	if status == 0 {
		return nil, errors.New("connection refused")
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if status == http.StatusAccepted {
		b.accepted = append(b.accepted, e)
	}
	return &http.Response{StatusCode: status, Body: http.NoBody}, nil
}

func (b *bench) after(d time.Duration) []event.Event {
	time.Sleep(d)
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.accepted
}

func onBench(t *testing.T, answer func(event.Event) int, run func(*testing.T, *bench)) {
	synctest.Test(t, func(t *testing.T) {
		log, hook := test.NewNullLogger()
		p, err := New(Options{URL: "http://user:hunter2@127.0.0.1:9090/secret", Instance: "pod", Log: log})
		require.NoError(t, err)
		ctx, cancel := context.WithCancel(t.Context())
		var running sync.WaitGroup
		b := &bench{Poster: p, log: hook, answer: answer, stop: func() { cancel(); running.Wait() }}
		p.client.Transport = b
		running.Go(func() { p.Run(ctx, b.standing) })
		defer b.stop()
		run(t, b)
	})
}

func accept(event.Event) int { return http.StatusAccepted }

func published(namespace string, i int) controller.Report {
	name := fmt.Sprintf("app%d.example.com", i)
	return controller.Report{
		Outcome: controller.OutcomePublished, Name: name, Zone: "example.com", Resource: fmt.Sprintf("ingress/%s/app%d", namespace, i), UID: "uid",
		Change: endpoint.Change{Edits: []endpoint.Edit{{New: &endpoint.Record{Name: name, Type: "A", Values: []string{"192.0.2.1"}}}}},
	}
}

func conflict(outcome controller.Outcome) controller.Report {
	return controller.Report{
		Outcome: outcome, Name: "www.example.com", Resource: "ingress/blog/posts",
		Problem: plan.Problem{Reason: plan.ReasonNameTaken, Message: "another holds it"},
	}
}

func lines(events []event.Event) (all []string) {
	for _, e := range events {
		all = append(all, fmt.Sprint(e.Severity, " ", e.Reason, " ", e.InvolvedObject, " ", e.Message))
	}
	return all
}

func reasons(events []event.Event) (all []string) {
	for _, e := range events {
		all = append(all, e.Reason)
	}
	return all
}

func TestSingleEvents(t *testing.T) {
	onBench(t, accept, func(t *testing.T, b *bench) {
		for _, mute := range []func(*controller.Report){
			func(r *controller.Report) { r.DryRun = true },
			func(r *controller.Report) { r.Standby = true },
			func(r *controller.Report) { r.Problem.Expected = true },
			func(r *controller.Report) { r.Resource = "" },
			func(r *controller.Report) { r.Outcome = controller.OutcomeOwnership },
		} {
			report := published("shop", 0)
			mute(&report)
			b.Report(report)
		}
		b.Report(published("shop", 1))
		b.Report(conflict(controller.OutcomeProblem))
		b.Report(conflict(controller.OutcomeCleared))
		b.Report(conflict(controller.OutcomeProblem))
		events := b.after(2 * time.Second)
		require.Equal(t, []string{
			"info Published ingress/app1.shop app1.example.com: published in zone example.com: create app1.example.com A 192.0.2.1",
			"error NameTaken ingress/posts.blog www.example.com: another holds it",
			"info Recovered ingress/posts.blog www.example.com: the problem NameTaken is over",
			"error NameTaken ingress/posts.blog www.example.com: another holds it",
		}, lines(events))
		assert.Equal(t, "example.com", events[0].Metadata["networking.k8s.io/zone"])
		assert.NotEqual(t, events[1].Metadata["networking.k8s.io/token"], events[3].Metadata["networking.k8s.io/token"])
	})
}

func TestEventsHaveTheKindOfTheClaim(t *testing.T) {
	onBench(t, accept, func(t *testing.T, b *bench) {
		report := func(resource string, object *endpoint.ObjectType) {
			r := conflict(controller.OutcomeProblem)
			r.Resource, r.Object, r.Problem.Detail = resource, object, "for the operator"
			b.Report(r)
		}
		report("crd/shop/web", &endpoint.ObjectType{APIVersion: "externaldns.k8s.io/v1alpha1", Kind: "DNSEndpoint"})
		report("widget//web", &endpoint.ObjectType{APIVersion: "example.com/v1", Kind: "Widget"})
		for i := range 6 {
			report(fmt.Sprint("service/shop/web", i), &endpoint.ObjectType{APIVersion: "v1", Kind: "Service"})
			report(fmt.Sprint("node/worker", i), &endpoint.ObjectType{APIVersion: "v1", Kind: "Node"})
		}
		var got []string
		for _, e := range b.after(2 * time.Second) {
			heading, _, _ := strings.Cut(e.Message, "\n")
			got = append(got, fmt.Sprint(e.InvolvedObject.APIVersion, " ", e.InvolvedObject, " ", heading))
			assert.NotContains(t, e.Message, "operator")
		}
		assert.Equal(t, []string{
			"externaldns.k8s.io/v1alpha1 dnsendpoint/web.shop www.example.com: another holds it",
			"example.com/v1 widget/web www.example.com: another holds it",
			"v1 service/web0.shop NameTaken: 6 names in namespace shop",
			"v1 node/worker0 NameTaken: 6 names",
		}, got)
	})
}

func TestAStandingErrorIsPostedEveryFourHours(t *testing.T) {
	onBench(t, accept, func(t *testing.T, b *bench) {
		problem, expected := conflict(controller.OutcomeProblem), conflict(controller.OutcomeProblem)
		expected.Problem.Expected = true
		b.stand(problem, expected)
		b.Report(problem)
		require.Len(t, b.after(4*time.Hour-time.Minute), 1)
		events := b.after(4*time.Hour + 2*time.Minute)
		require.Equal(t, []string{"NameTaken", "NameTaken", "NameTaken"}, reasons(events))
		tokens := map[string]bool{}
		for _, e := range events {
			tokens[e.Metadata[e.InvolvedObject.MetadataKey(event.TokenKey)]] = true
		}
		assert.Len(t, tokens, 3, "the event server would take one for a repeat")

		b.stand()
		assert.Len(t, b.after(24*time.Hour), 3)
	})
}

func TestABulkChangeIsSummedUp(t *testing.T) {
	for _, c := range []struct {
		gap  time.Duration
		most int
	}{{0, 10}, {300 * time.Millisecond, 650}} { // the second takes fifty minutes
		onBench(t, accept, func(t *testing.T, b *bench) {
			for i := range 10_000 {
				b.Report(published(fmt.Sprint("team", i%10), i))
				time.Sleep(c.gap)
			}
			events, named := b.after(10*time.Minute), 0
			for _, e := range events {
				named += 1 + len(e.OtherNames)
			}
			assert.Equal(t, 10_000, named)
			assert.LessOrEqual(t, len(events), c.most)
			assert.Regexp(t, `^Published: \d+ names in namespace team\d\napp`, events[0].Message)
		})
	}
}

func TestAProblemDoesNotWaitBehindABulkChange(t *testing.T) {
	onBench(t, accept, func(t *testing.T, b *bench) {
		for i := range 200 {
			b.Report(published(fmt.Sprint("team", i), i))
		}
		require.Len(t, b.after(2*time.Second), 200)
		b.Report(conflict(controller.OutcomeProblem))
		assert.Len(t, b.after(2*time.Second), 201)
	})
}

func TestAnOutageLosesNothingAndKeepsTheOrder(t *testing.T) {
	back := time.Date(2000, 1, 1, 0, 5, 0, 0, time.UTC)
	onBench(t, func(event.Event) int {
		if time.Now().Before(back) {
			return 0
		}
		return http.StatusAccepted
	}, func(t *testing.T, b *bench) {
		b.Report(conflict(controller.OutcomeProblem))
		time.Sleep(time.Minute)
		b.Report(conflict(controller.OutcomeCleared))
		events := b.after(5 * time.Minute)
		require.Len(t, events, 2)
		assert.Equal(t, event.Error, events[0].Severity)
		require.Len(t, b.log.AllEntries(), 1)
		line, _ := b.log.LastEntry().String()
		assert.NotRegexp(t, "hunter2|secret", line)
	})
}

func TestOneEventThatIsPutOffHoldsUpNoOther(t *testing.T) {
	onBench(t, func(e event.Event) int {
		return map[string]int{"dead": 503, "bad": 400, "repeat": 429, "shop": 202}[e.InvolvedObject.Namespace]
	}, func(t *testing.T, b *bench) {
		for i, namespace := range strings.Fields("dead bad repeat shop") {
			b.Report(published(namespace, i))
		}
		assert.Len(t, b.after(2*time.Second), 1)
		assert.EqualValues(t, 1, b.Dropped())
		time.Sleep(retryFor + time.Minute)
		assert.EqualValues(t, 2, b.Dropped())
	})
}

func TestGoodNewsDoesNotOvertakeAnErrorThatWasPutOff(t *testing.T) {
	ready := time.Date(2000, 1, 1, 0, 1, 10, 0, time.UTC)
	onBench(t, func(event.Event) int {
		if time.Now().Before(ready) {
			return http.StatusServiceUnavailable
		}
		return http.StatusAccepted
	}, func(t *testing.T, b *bench) {
		b.Report(conflict(controller.OutcomeProblem))
		time.Sleep(time.Until(ready))
		b.Report(conflict(controller.OutcomeCleared))
		assert.Equal(t, []string{"NameTaken", "Recovered"}, reasons(b.after(time.Minute)))
	})
}

func TestAnErrorDoesNotOvertakeAChangeToItsIngress(t *testing.T) {
	onBench(t, accept, func(t *testing.T, b *bench) {
		for i := range 200 { // changes now wait for minutes
			b.Report(published(fmt.Sprint("team", i), i))
		}
		require.Len(t, b.after(2*time.Second), 200)
		change, problem := published("shop", 1), conflict(controller.OutcomeProblem)
		problem.Resource, problem.Name = change.Resource, change.Name
		b.Report(change)
		b.Report(problem)
		assert.Equal(t, []string{"Published", "NameTaken"}, reasons(b.after(2 * time.Second)[200:]))
	})
}

func TestEachOutageIsLoggedOnce(t *testing.T) {
	onBench(t, func(event.Event) int {
		if time.Now().Minute()%10 == 0 {
			return 0
		}
		return http.StatusAccepted
	}, func(t *testing.T, b *bench) {
		for range 2 {
			b.Report(published("shop", 1))
			b.Report(published("shop", 2))
			time.Sleep(10 * time.Minute)
		}
		assert.Len(t, b.after(0), 4)
		assert.Len(t, b.log.AllEntries(), 2)
	})
}

func TestWhatWaitsIsPostedAtTheEnd(t *testing.T) {
	onBench(t, accept, func(t *testing.T, b *bench) {
		b.Report(published("shop", 1))
		b.stop()
		assert.Len(t, b.after(0), 1)
	})
}

func TestNewRefusesAnAddressThatIsNoURL(t *testing.T) {
	_, err := New(Options{URL: ":9090"})
	require.ErrorContains(t, err, "must be a URL")
}

func TestAnEventThatOvertookAnotherIsPostedAgainAfterIt(t *testing.T) {
	ready := time.Date(2000, 1, 1, 0, 3, 0, 0, time.UTC)
	for _, c := range []struct {
		first, second controller.Outcome
		want          []string
	}{
		{controller.OutcomeProblem, controller.OutcomeCleared, []string{"Recovered", "NameTaken", "Recovered"}},
		{controller.OutcomeCleared, controller.OutcomeProblem, []string{"NameTaken", "Recovered", "NameTaken"}},
	} {
		onBench(t, func(e event.Event) int {
			if e.Reason == c.want[1] && time.Now().Before(ready) {
				return http.StatusServiceUnavailable
			}
			return http.StatusAccepted
		}, func(t *testing.T, b *bench) {
			b.Report(conflict(c.first))
			b.Report(conflict(c.second))
			require.Equal(t, c.want[:1], reasons(b.after(2*time.Second)), "the Alerts that work do not wait")
			events := b.after(time.Hour)
			require.Equal(t, c.want, reasons(events))
			token := events[0].InvolvedObject.MetadataKey(event.TokenKey)
			assert.NotEqual(t, events[0].Metadata[token], events[2].Metadata[token], "the event server would take it for a repeat")
			assert.Zero(t, b.Dropped())
		})
	}
}
