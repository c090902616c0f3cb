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

// What one Receiver takes of requests that have passed its check.
const (
	webhookRate     = 10
	webhookBurst    = 100
	webhooksAtATime = 32
)

// webhook is a Receiver in service. It does not change once it is among the [hooks].
type webhook struct {
	receiver *v1.Receiver
	// token and path are empty if the Secret has none.
	token, path string
	// open is false while requests are to get 503.
	open    bool
	filter  *hook.Filter
	filters []*hook.Filter // of each entry

	*limits
}

// limits are what one Receiver may use. They outlast changes to its spec.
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
	// byPath goes by a digest, so that the time of a look-up says nothing about a path. Several
	// Receivers can have one path, since token, name and namespace are joined with nothing between.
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

// at returns the webhook at a path, or nil. Of several it is the oldest, so that none can be taken over.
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

// cover reports whether each of the Receivers has been looked at.
func (h *hooks) cover(keys []string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { return h.of(key) == nil })
}
