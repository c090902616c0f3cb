package informer

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
)

// watchSpacing keeps a server that ends every watch at once from causing a busy loop.
const watchSpacing = 200 * time.Millisecond

var (
	errWentBack = errors.New("the resource version went back, as it does when etcd is restored from a backup")
	// errNotStreamed makes the reflector list page by page. It hides the cause, because some causes
	// would make the reflector try streaming again and again.
	errNotStreamed = errors.New("the listing was not streamed")
)

// listWatch answers the calls of the shared informer's reflector, which come one at a time. It
// retries by itself. The reflector would back off for up to a minute, and would list again after
// most faults, so that the changes made meanwhile would go unwitnessed.
type listWatch[V any] struct {
	informer *Informer[V]
	api      *api
	history  history
	// justListed is set from a listing of the latest state until the next watch.
	justListed bool
	lastWatch  time.Time
}

func (l *listWatch[V]) list(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
	list := &internalversion.List{}
	add := func(object metav1.Object, malformed error) {
		list.Items = append(list.Items, l.informer.reduce(object, malformed, l.informer.listed))
	}
	// A later listing must not come from a cache, which may be behind what has been told already.
	if l.history.latest() == 0 {
		if version, ok := l.api.listCached(ctx, add); ok {
			list.ResourceVersion = version
			l.history.restart(version)
			return list, nil
		}
	}
	err := l.retry(ctx, func(error) bool { return false }, func() (err error) {
		list.Items = nil
		list.ResourceVersion, err = l.api.list(ctx, add)
		return err
	})
	l.history.restart(list.ResourceVersion)
	l.justListed = true
	return list, err
}

func (l *listWatch[V]) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	options.Watch = true
	options.LabelSelector = l.api.LabelSelector
	options.FieldSelector = l.api.FieldSelector
	if options.SendInitialEvents != nil {
		return l.streamListing(ctx, options)
	}
	if err := sleep(ctx, watchSpacing-time.Since(l.lastWatch)); err != nil {
		return nil, err
	}
	var answer *body
	err := l.retry(ctx, needsListing, func() (err error) {
		answer, err = l.resume(ctx, options)
		return err
	})
	if err != nil {
		return nil, err
	}
	l.lastWatch = time.Now()
	return l.startStream(ctx, answer, options), nil
}

// resume opens a watch from a known version. A server accepts a version from the future and then
// stays silent, so the version is checked first.
func (l *listWatch[V]) resume(ctx context.Context, options metav1.ListOptions) (*body, error) {
	if !l.justListed {
		if err := l.checkHistory(ctx); err != nil {
			return nil, err
		}
	}
	l.justListed = false
	answer, err := l.api.open(ctx, options)
	if err != nil {
		return nil, l.api.describe("watch", err)
	}
	return answer, nil
}

// streamListing opens a watch that begins with all present objects.
func (l *listWatch[V]) streamListing(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	options.ResourceVersion = "" // This asks for the latest state, even if the version went back.
	answer, err := l.api.open(ctx, options)
	if err == nil {
		return l.startStream(ctx, answer, options), nil
	}
	if !isAnswer(err) && !isTransient(err) {
		l.informer.fail(ctx, l.api.describe("list", err)) // The paged listing would take as long to fail.
	}
	return nil, errNotStreamed
}

// checkHistory returns errWentBack if the cluster is at an earlier version than one that was seen.
func (l *listWatch[V]) checkHistory(ctx context.Context) error {
	seen := l.history.latest()
	version, _, err := l.api.probe(ctx)
	if err != nil {
		return err
	}
	if versionNumber(version) < seen {
		return l.api.describe("watch", fmt.Errorf("%w; listing again", errWentBack))
	}
	l.history.observe(version)
	return nil
}

// retry calls attempt until it succeeds, ctx ends or the error is final, and reports the failures.
func (l *listWatch[V]) retry(ctx context.Context, isFinal func(error) bool, attempt func() error) error {
	backoff := wait.Backoff{Duration: 100 * time.Millisecond, Factor: 2, Jitter: 0.5, Steps: math.MaxInt, Cap: 5 * time.Second}
	began := time.Now()
	for {
		err := attempt()
		if err == nil {
			return nil
		}
		synced, _ := l.informer.progress()
		if synced || !isTransient(err) || time.Since(began) > l.api.Timeout {
			l.informer.fail(ctx, err)
		}
		if isFinal(err) {
			return err
		}
		if err := sleep(ctx, backoff.Step()); err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
	return ctx.Err()
}

// needsListing reports whether a watch that failed with err can never resume.
func needsListing(err error) bool {
	return errors.Is(err, errWentBack) || isExpired(err) || apierrors.IsNotFound(err)
}

func isExpired(err error) bool {
	return apierrors.IsResourceExpired(err) || apierrors.IsGone(err) ||
		apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge)
}

// isAnswer reports whether err is the server's answer, as opposed to the lack of one.
func isAnswer(err error) bool {
	_, answered := errors.AsType[*apierrors.StatusError](err)
	return answered
}

// isTransient reports whether err shows a server that is there, and is busy or restarting.
func isTransient(err error) bool {
	if answer, ok := errors.AsType[*apierrors.StatusError](err); ok {
		return answer.ErrStatus.Code >= http.StatusInternalServerError || apierrors.IsTooManyRequests(err) || isExpired(err)
	}
	return errors.Is(err, errCutShort) || utilnet.IsProbableEOF(err) || utilnet.IsConnectionReset(err)
}

// history is the highest resource version that was seen since the last listing.
type history struct {
	mu      sync.Mutex
	highest uint64
}

func (h *history) restart(version string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.highest = versionNumber(version)
}

func (h *history) observe(version string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.highest = max(h.highest, versionNumber(version))
}

func (h *history) latest() uint64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.highest
}
