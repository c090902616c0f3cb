package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hostmaster-dns/hostmaster/test/lab"
	"github.com/hostmaster-dns/hostmaster/test/lab/notifylab"
)

const (
	alertCount  = 1000
	eventRate   = 2000
	stormLength = time.Minute
	// One Alert in hangEvery, and so one event in as many, is for the Provider that hangs.
	hangEvery = 20
)

// notify posts distinct events to the event server at a steady rate while one Provider hangs, and
// fails unless each that was accepted arrives once.
func (s settings) notify(ctx context.Context) error {
	header("Providers that answer", "Events a second", "Accepted", "503, for the one that hangs", "Delivered",
		"Answer, p50 and p99 ms", "Delivery, p50 and p99 ms", "CPU per event, ms", "Resident memory every 10 s, MB")
	for _, namespaces := range []int{hangEvery, 1} {
		fleet := fleetOf(alertCount, func(i int) app {
			a := typical(ingresses, i)
			a.namespace = namespaceName(i % namespaces)
			a.labels["site"] = "s" + strconv.Itoa(i)
			return a
		})
		if err := s.onStage(ctx, fleet, func(st *stage) error { return st.storm(ctx, max(namespaces-1, 1)) }); err != nil {
			return err
		}
	}
	return nil
}

// fate is what became of one event. Times count from the moment at which it was due.
type fate struct {
	status              int
	answered            time.Duration
	arrived, deliveries atomic.Int64
}

// storm is one minute of events.
type storm struct {
	began    time.Time
	released chan struct{}
	events   []fate
}

func (s *storm) due(i int) time.Time { return s.began.Add(time.Duration(i) * time.Second / eventRate) }

// ServeHTTP is every Provider's service. The one that hangs never answers what came before its release.
func (s *storm) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if r.URL.Path == "/hangs" {
		select {
		case <-s.released:
		default:
			<-r.Context().Done()
			return
		}
	}
	_, rest, _ := strings.Cut(string(body), "event #")
	number, _, _ := strings.Cut(rest, ".")
	i, err := strconv.Atoi(number)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.events[i].arrived.Store(int64(time.Since(s.due(i))))
	s.events[i].deliveries.Add(1)
}

func (st *stage) storm(ctx context.Context, providers int) error {
	s := &storm{released: make(chan struct{}), events: make([]fate, eventRate*stormLength/time.Second)}
	service := httptest.NewServer(s)
	defer service.Close()
	events, probes := lab.Loopback(lab.Port()), lab.Loopback(lab.Port())
	cluster, err := st.declareAlerts(ctx, service.URL)
	if err != nil {
		return err
	}
	p, err := spawn(ctx, []string{
		st.binary, "notify", "--kubeconfig=" + st.api.Kubeconfig, "--events-addr=" + events,
		"--receiverAddr=" + lab.Loopback(lab.Port()), "--health-addr=" + probes, "--metrics-addr=" + probes,
	})
	if err != nil {
		return err
	}
	defer p.Kill()
	if err := each(st.fleet, func(a app) error {
		_, err := cluster.Await(ctx, a.namespace, "alert/"+a.name, "Succeeded")
		return err
	}); err != nil {
		return err
	}

	cpu := p.cpu()
	memory := s.post(ctx, "http://"+events, st.fleet, p)
	took, cpu := time.Since(s.began), p.cpu()-cpu
	close(s.released)
	for metrics := ""; !strings.Contains(metrics, "\nhostmaster_notify_queued 0\n"); time.Sleep(time.Second) {
		if metrics, err = lab.Get("http://" + probes + "/metrics"); err != nil {
			return err
		}
	}
	return s.report(providers, took, cpu, memory)
}

// declareAlerts gives each Ingress an Alert with both lists. One in ten goes by labels.
func (st *stage) declareAlerts(ctx context.Context, service string) (*notifylab.Cluster, error) {
	const manifests = `
{kind: Secret, metadata: {name: %[1]s}, stringData: {address: "%[2]s/%[1]s"}}
---
{kind: Provider, metadata: {name: %[1]s}, spec: {type: slack, secretRef: {name: %[1]s}}}
---
{kind: Alert, metadata: {name: %[3]s}, spec: {providerRef: {name: %[1]s}, eventSources: [{kind: Ingress, %[4]s}],
  inclusionList: ['example\.com'], exclusionList: ['^preview-\d+'], eventMetadata: {cluster: bench}}}`
	cluster, err := notifylab.Install(ctx, st.api)
	for i := 0; err == nil && i < len(st.fleet); i++ {
		namespace, name := st.fleet[i].namespace, st.fleet[i].name
		provider, source := "answers", "name: "+name
		if i%hangEvery == 0 {
			provider = "hangs"
		}
		if i < len(st.fleet)/10 {
			source = fmt.Sprintf(`name: "*", matchLabels: {site: s%d}`, i)
		}
		err = cluster.Apply(ctx, namespace, fmt.Sprintf(manifests, provider, service, name, source))
	}
	return cluster, err
}

// post posts each event when it is due, and returns samples of the process's memory.
func (s *storm) post(ctx context.Context, url string, fleet []app, p process) (memory []string) {
	const senders = 32
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: senders}, Timeout: time.Minute}
	defer client.CloseIdleConnections()
	due := make(chan int)
	var sending sync.WaitGroup
	s.began = time.Now()
	for range senders {
		sending.Go(func() {
			for i := range due {
				a := fleet[i%len(fleet)]
				body := notifylab.Event(a.id(), fmt.Sprintf("%s: another Ingress holds the name, with other targets; event #%d.", a.lastHost(), i))
				if response, err := client.Post(url, "application/json", strings.NewReader(body)); err == nil {
					_, _ = io.Copy(io.Discard, response.Body)
					_ = response.Body.Close()
					s.events[i].status, s.events[i].answered = response.StatusCode, time.Since(s.due(i))
				}
			}
		})
	}
	for i := 0; i < len(s.events) && ctx.Err() == nil; i++ {
		time.Sleep(time.Until(s.due(i)))
		due <- i
		if (i+1)%(10*eventRate) == 0 {
			memory = append(memory, number(p.field("status", "VmRSS:")/1024))
		}
	}
	close(due)
	sending.Wait()
	return memory
}

func (s *storm) report(providers int, took, cpu time.Duration, memory []string) error {
	var accepted, refused, delivered, shed, wrong int
	var answers, delays []time.Duration
	for i := range s.events {
		e, hangs := &s.events[i], i%hangEvery == 0
		deliveries := int(e.deliveries.Load())
		answers, delivered = append(answers, e.answered), delivered+deliveries
		switch {
		case e.status == http.StatusAccepted && deliveries == 1:
			accepted++
			if !hangs {
				delays = append(delays, time.Duration(e.arrived.Load()))
			}
		case e.status == http.StatusServiceUnavailable && deliveries == 0 && hangs:
			refused++
		case e.status == http.StatusServiceUnavailable && deliveries == 0:
			shed++
		default:
			wrong++
		}
	}
	if len(delays) == 0 {
		return errors.New("nothing was delivered")
	}
	spread := func(times []time.Duration) string {
		slices.Sort(times)
		return number(milliseconds(times[len(times)/2])) + ", " + number(milliseconds(times[len(times)*99/100]))
	}
	n := float64(len(s.events))
	row(strconv.Itoa(providers), number(n/took.Seconds()), strconv.Itoa(accepted), strconv.Itoa(refused), strconv.Itoa(delivered),
		spread(answers), spread(delays), number(milliseconds(cpu)/n), strings.Join(memory, ", "))
	if wrong+shed > 0 {
		return fmt.Errorf("%d events were lost, unanswered or delivered twice, and %d got 503 though their Provider answers", wrong, shed)
	}
	return nil
}
