// Package alerts posts the controller's reports to the event server of `hostmaster notify`, or to
// Flux's. It summarizes bulk changes, and never delays a write to DNS.
package alerts

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/internal/events"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/event"
)

const (
	// drainTime is how long unsent events may delay the shutdown.
	drainTime = 5 * time.Second
	// reminder is how often a standing problem is posted again. The event server keeps what it has
	// accepted only in memory, so without a reminder its crash could lose an error for good.
	reminder = 4 * time.Hour
)

// Options configure a [Poster].
type Options struct {
	// URL is the event server's.
	URL string
	// TLS is nil for the system's certificate authorities and no certificate of our own.
	TLS *tls.Config
	// Instance names this replica.
	Instance string
	Log      logrus.FieldLogger
}

// Poster gathers reports and posts them.
type Poster struct {
	opts    Options
	client  *http.Client
	dropped atomic.Uint64
	wake    chan struct{}

	mu sync.Mutex
	// Problems have a collector of their own, so that one is not held up by the wait after a bulk change.
	changes, problems collector

	// The rest belongs to Run.
	outbox []*entry
	// downUntil is when to try again after the server could not be reached.
	downUntil time.Time
	// failing is set once a failure has been logged, and until the outbox is empty again.
	failing bool
}

// New checks opts. The poster sends nothing before [Poster.Run].
func New(opts Options) (*Poster, error) {
	opts.URL = strings.TrimSpace(opts.URL)
	if u, err := url.Parse(opts.URL); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return nil, errors.New("it must be a URL such as http://hostmaster-notify:9090") // The URL is not quoted, as it may hold a password.
	}
	return &Poster{opts: opts, wake: make(chan struct{}, 1), client: &http.Client{
		Timeout:       postTimeout,
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: opts.TLS, IdleConnTimeout: postTimeout},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// Dropped counts the events that were given up.
func (p *Poster) Dropped() uint64 { return p.dropped.Load() }

// Report collects a report, if it tells of a change or a problem of an object. It never blocks.
func (p *Poster) Report(report controller.Report) {
	if report.DryRun || report.Standby || report.Problem.Expected || report.Outcome == controller.OutcomeOwnership {
		return
	}
	about, ok := events.ObjectOf(&report)
	if !ok {
		return
	}
	object := event.Object{APIVersion: about.APIVersion, Kind: about.Kind, Namespace: about.Namespace, Name: about.Name, UID: report.UID}

	p.mu.Lock()
	defer p.mu.Unlock()
	c := &p.changes
	if report.Problem.Reason != "" {
		c = &p.problems
		p.changes.beforeProblem = p.changes.beforeProblem || p.changes.singles[report.Resource]
	}
	c.add(&report, object, time.Now())
	if c.reports == 1 {
		select {
		case p.wake <- struct{}{}:
		default:
		}
	}
}

// Run posts events until ctx ends, and then for up to drainTime those that are left. standing returns
// the current problems.
func (p *Poster) Run(ctx context.Context, standing func() []controller.Report) {
	reminders := time.NewTicker(reminder)
	defer reminders.Stop()
	defer p.client.CloseIdleConnections()
	posting, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(drainTime, stop) })()

	for ctx.Err() == nil {
		var tick <-chan time.Time
		if p.collect(false) || len(p.outbox) > 0 {
			tick = time.After(quietTime / 4)
		}
		p.post(posting, false)
		select {
		case <-tick:
		case <-p.wake:
		case <-reminders.C:
			for _, report := range standing() {
				p.Report(report)
			}
		case <-ctx.Done():
		}
	}
	p.collect(true)
	p.post(posting, true)
	p.dropped.Add(uint64(len(p.outbox)))
}

// collect moves what is due, or all, into the outbox. It reports whether anything still waits.
// While the outbox is full, reports stay in the collectors and are summarized.
func (p *Poster) collect(all bool) (waiting bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	due := func(c *collector) bool { return all || c.due(now) && len(p.outbox) < maxOutbox }
	var ready []event.Event
	// Changes go first, because an info event that arrives after an error resolves that error's incident.
	if due(&p.changes) || p.changes.beforeProblem && due(&p.problems) {
		ready = p.changes.flush(now)
	}
	if due(&p.problems) {
		ready = append(ready, p.problems.flush(now)...)
	}
	for _, e := range ready {
		e.ReportingInstance = p.opts.Instance
		p.outbox = append(p.outbox, &entry{event: e, queued: now})
	}
	return p.changes.reports+p.problems.reports > 0
}
