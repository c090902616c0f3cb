package notify

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/hook"
)

// The limits of one Receiver. They apply only to requests that have passed its signature or token check.
const (
	webhookRate     = 10
	webhookBurst    = 100
	webhooksAtATime = 32
)

// webhook is a Receiver that is being served. It is not modified after it has been added to [hooks].
type webhook struct {
	receiver *v1.Receiver
	// token and path are empty if the Secret has none.
	token, path string
	// open is false while requests are to get 503.
	open bool
	// filter is spec.resourceFilter, and filters has that of each entry of spec.resources. Any may be nil.
	filter  *hook.Filter
	filters []*hook.Filter

	*limits
}

// limits bound what one Receiver may use. A change to its spec does not reset them.
type limits struct {
	limiter   *rate.Limiter
	running   *semaphore.Weighted
	memory    budget
	filtering sync.Mutex
}

func newLimits() *limits {
	return &limits{
		limiter: rate.NewLimiter(webhookRate, webhookBurst),
		running: semaphore.NewWeighted(webhooksAtATime),
		memory:  budget{size: receiverMemory},
	}
}

func (w *webhook) compile() (err error) {
	var compiler hook.Compiler
	w.filter, err = compiler.Compile(w.receiver.Spec.ResourceFilter)
	if err != nil {
		return fmt.Errorf("spec.resourceFilter: %w", err)
	}
	w.filters = make([]*hook.Filter, len(w.receiver.Spec.Resources))
	for i, entry := range w.receiver.Spec.Resources {
		w.filters[i], err = compiler.Compile(entry.Filter)
		if err != nil {
			return fmt.Errorf("spec.resources[%d].filter: %w", i, err)
		}
	}
	return nil
}

func (w *webhook) filtered() bool {
	return w.filter != nil || slices.ContainsFunc(w.filters, func(f *hook.Filter) bool { return f != nil })
}

// hooks finds webhooks by their Receiver's key and by path. The zero value is ready.
type hooks struct {
	mu    sync.RWMutex
	byKey map[string]*webhook
	// byPath is keyed by a hash of the path, so that the duration of a lookup reveals nothing about it.
	// Several Receivers can have one path, because token, name and namespace are joined without a separator.
	byPath map[[sha256.Size]byte][]*webhook
}

// set replaces the webhook of a Receiver, which keeps its limits. A nil one removes it.
func (h *hooks) set(key string, w *webhook) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.byKey == nil {
		h.byKey = map[string]*webhook{}
		h.byPath = map[[sha256.Size]byte][]*webhook{}
	}
	kept := newLimits()
	if old := h.byKey[key]; old != nil {
		kept = old.limits
		at := sha256.Sum256([]byte(old.path))
		h.byPath[at] = slices.DeleteFunc(h.byPath[at], func(other *webhook) bool { return other == old })
		if len(h.byPath[at]) == 0 {
			delete(h.byPath, at)
		}
		delete(h.byKey, key)
	}
	if w == nil {
		return
	}
	w.limits = kept
	h.byKey[key] = w
	if w.path != "" {
		at := sha256.Sum256([]byte(w.path))
		h.byPath[at] = append(h.byPath[at], w)
	}
}

func (h *hooks) of(key string) *webhook {
	h.mu.RLock()
	defer h.mu.RUnlock()
	return h.byKey[key]
}

// at returns the webhook at a path, or nil. If several have the path, the oldest Receiver gets it, so
// that a new one cannot take it over.
func (h *hooks) at(path string) *webhook {
	h.mu.RLock()
	defer h.mu.RUnlock()
	found := h.byPath[sha256.Sum256([]byte(path))]
	if len(found) == 0 {
		return nil
	}
	return slices.MinFunc(found, func(a, b *webhook) int {
		return a.receiver.CreationTimestamp.Compare(b.receiver.CreationTimestamp.Time)
	})
}

// hasAll reports whether each of these Receivers has been checked at least once.
func (h *hooks) hasAll(keys []string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { return h.of(key) == nil })
}
