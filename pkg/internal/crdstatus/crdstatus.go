// Package crdstatus writes the controller's verdicts into the status of DNSEndpoints.
//
// It writes only when a verdict changes, and never because a status does. So no other writer, and no
// schema that prunes what it writes, can draw it into a loop.
package crdstatus

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/sirupsen/logrus"
	"k8s.io/client-go/rest"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/crd"
)

// The backoff after a failure. The longest is also how often a CRD without conditions is looked at again.
const (
	firstBackoff = time.Second
	maxBackoff   = 5 * time.Minute
)

// Options configure a [Writer].
type Options struct {
	// Client reaches the API server, for whichever API group.
	Client   rest.Interface
	Resource source.Resource[crd.DNSEndpoint]
	// Namespaces and LabelSelector are those of the source. No namespace means all.
	Namespaces    []string
	LabelSelector string
	// Timeout bounds one request. Zero means 30 seconds.
	Timeout time.Duration
	// Lease is nil if this is the only replica.
	Lease controller.Lease
	Log   logrus.FieldLogger
}

// verdicts has the latest verdict on each object, by resource.
type verdicts map[string]controller.Verdict

// Writer keeps the verdicts that are not written yet. Only [Writer.Tell] is safe for concurrent use.
type Writer struct {
	options Options
	api     api
	wake    chan struct{}

	mu    sync.Mutex
	fresh verdicts

	// failed could not be written.
	failed verdicts
	// pruned is set if some statuses lack their condition, because the CRD has no room for it.
	pruned bool
	schema schema
}

// New returns a writer that sends nothing before [Writer.Run] or [Writer.Flush].
func New(options Options) *Writer {
	return &Writer{
		options: options, api: newAPI(options), wake: make(chan struct{}, 1),
		fresh: verdicts{}, failed: verdicts{},
	}
}

// Tell is the controller's OnVerdict. It never blocks.
func (w *Writer) Tell(verdict controller.Verdict) {
	if endpoint.KindOf(verdict.Resource) != crd.Label {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.fresh[verdict.Resource] = verdict
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// Run writes verdicts as they come, until ctx ends. What is left then, the next leader finds.
// When the CRD has got room for conditions, it calls repeat to be told all verdicts again.
func (w *Writer) Run(ctx context.Context, repeat func()) {
	backoff := firstBackoff
	var retry <-chan time.Time
	recheck := time.NewTicker(maxBackoff)
	defer recheck.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-w.wake:
			w.Flush(ctx)
		case <-retry:
			retry = nil
			backoff = min(2*backoff, maxBackoff)
			w.write(ctx, maps.Clone(w.failed))
		case <-recheck.C:
			if w.pruned && w.schema.hasConditions(ctx, w.api) {
				w.pruned = false
				repeat()
			}
		}
		if len(w.failed) == 0 {
			backoff = firstBackoff
		} else if retry == nil {
			retry = time.After(backoff)
		}
	}
}

// Flush tries once to write each verdict that has come since the last call.
func (w *Writer) Flush(ctx context.Context) {
	w.mu.Lock()
	taken := w.fresh
	w.fresh = verdicts{}
	w.mu.Unlock()
	w.write(ctx, taken)
}

func (w *Writer) write(ctx context.Context, all verdicts) {
	wasFailing := len(w.failed) > 0
	for resource, verdict := range all {
		delete(w.failed, resource)
		if verdict.Generation == 0 {
			delete(all, resource)
		}
	}
	if len(all) == 0 {
		return
	}
	r := &round{api: w.api, lease: w.options.Lease, withCondition: w.schema.hasConditions(ctx, w.api)}
	if !r.withCondition {
		w.pruned = true
	}
	maps.DeleteFunc(all, func(_ string, verdict controller.Verdict) bool { return isShown(verdict, r.withCondition) })
	failed, err := r.write(ctx, all)
	maps.Copy(w.failed, failed)
	if err != nil && !wasFailing && ctx.Err() == nil {
		w.options.Log.WithError(err).Warnf("Cannot write the status of a %s, which changes nothing in DNS; "+
			"it takes get on %s, update on %[2]s/status, and a CRD with a status subresource", w.options.Resource.Kind, w.options.Resource.Plural)
	}
}
