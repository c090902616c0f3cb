// Package informer is the project's one way to watch Kubernetes objects. It runs a shared informer
// of client-go over objects that were reduced as they arrived, and adds what an informer does not
// tell: which changes were witnessed, whether the watch works, and whether the cluster's history
// was replaced.
package informer

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
)

// Config says what an [Informer] follows, and whom it tells. V is what is kept of each object.
type Config[V any] struct {
	Collection

	// Reduce returns what is kept of an object, which it may change and keep. Malformed is set if
	// the object's JSON did not fit its Go type. The metadata is filled in even then.
	Reduce func(object metav1.Object, malformed error) V
	// Equal may be nil. If it is set, a change that leaves the value equal is not told.
	Equal func(a, b V) bool
	// Text may be nil. It returns a string that a value holds anyway. If that ends with the object's key,
	// the key takes no memory of its own.
	Text func(V) string

	// OnChange and OnStatus may be nil. Calls of the two come one at a time.
	OnChange func(Change[V])
	OnStatus func(Status)

	// CheckInterval is how often the resource version is checked. Zero means 30 seconds.
	CheckInterval time.Duration
}

// Change is one object's creation, edit or deletion.
type Change[V any] struct {
	// Key is namespace/name, or the name alone for an object without a namespace.
	Key string
	// Old is the zero value for a new object, and New for a deleted one.
	Old, New V
	// Witnessed is set if the watch showed the change, and not if a listing found it.
	Witnessed bool
}

// Status says how current an [Informer] is. It is live if Synced is set and Err is nil.
type Status struct {
	// Synced is set, and stays set, once a whole listing has been told and a watch has opened.
	Synced bool
	// Err says why the objects cannot be listed or watched at present. The Informer keeps trying.
	// Before the first sync, a server that is busy or breaks off gets one Timeout to recover first.
	Err error
}

// Informer follows one [Collection].
type Informer[V any] struct {
	config Config[V]
	shared cache.SharedIndexInformer
	// listed and watched are the origins of the entries of objects.
	listed, watched *origin

	// mu makes the calls of OnChange and OnStatus come one at a time, and guards the fields below.
	mu       sync.Mutex
	status   Status
	failures int
}

// New returns an Informer that does nothing until it is run.
func New[V any](config Config[V]) *Informer[V] {
	config.CheckInterval = cmp.Or(config.CheckInterval, 30*time.Second)
	i := &Informer[V]{config: config, listed: &origin{}, watched: &origin{witnessed: true}}
	source := &listWatch[V]{informer: i, api: newAPI(config.Collection)}
	functions := &cache.ListWatch{ListWithContextFunc: source.list, WatchFuncWithContext: source.watch}
	i.shared = cache.NewSharedIndexInformer(functions, &entry[V]{origin: i.listed}, 0, cache.Indexers{})
	return i
}

// Run follows the objects through every fault until ctx ends. It can be called once. No callback
// runs after it has returned.
func (i *Informer[V]) Run(ctx context.Context) {
	// All that client-go would log here is in the status.
	ctx = klog.NewContext(ctx, klog.Logger{})
	_, err := i.shared.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(item any) { i.stored(ctx, nil, item.(*entry[V])) },
		UpdateFunc: func(old, item any) { i.stored(ctx, old.(*entry[V]), item.(*entry[V])) },
		DeleteFunc: func(item any) { i.deleted(ctx, item) },
	})
	if err != nil {
		i.fail(ctx, err)
		return
	}
	i.shared.RunWithContext(ctx)
	i.whileRunning(ctx, nil) // This waits for a callback that is under way.
}

// Get returns the value of the object with the key. It may be ahead of what OnChange was told.
func (i *Informer[V]) Get(key string) (value V, found bool) {
	item, found, err := i.shared.GetStore().GetByKey(key)
	if err != nil || !found {
		return value, false
	}
	return item.(*entry[V]).value, true
}

// Values returns the values of all objects, in no particular order.
func (i *Informer[V]) Values() []V {
	items := i.shared.GetStore().List()
	values := make([]V, len(items))
	for n, item := range items {
		values[n] = item.(*entry[V]).value
	}
	return values
}

func (i *Informer[V]) reduce(object metav1.Object, malformed error, from *origin) *entry[V] {
	reduced := &entry[V]{origin: from, key: cache.MetaObjectToName(object).String(), version: object.GetResourceVersion()}
	reduced.value = i.config.Reduce(object, malformed)
	// The receiver may hold the old value. Keeping an equal copy beside it would double the memory.
	old, found := i.Get(reduced.key)
	if found && i.equal(old, reduced.value) {
		reduced.value = old
	}
	if i.config.Text != nil {
		if text := i.config.Text(reduced.value); strings.HasSuffix(text, reduced.key) {
			reduced.key = text[len(text)-len(reduced.key):]
		}
	}
	return reduced
}

func (i *Informer[V]) equal(a, b V) bool { return i.config.Equal != nil && i.config.Equal(a, b) }

func (i *Informer[V]) stored(ctx context.Context, old, now *entry[V]) {
	change := Change[V]{Key: now.key, New: now.value, Witnessed: now.witnessed}
	if old != nil {
		if i.equal(old.value, now.value) {
			return
		}
		change.Old = old.value
	}
	i.tell(ctx, change)
}

func (i *Informer[V]) deleted(ctx context.Context, item any) {
	tombstone, missed := item.(cache.DeletedFinalStateUnknown)
	if missed {
		item = tombstone.Obj
	}
	last := item.(*entry[V])
	if last.watchOpened {
		i.caughtUp(ctx, last.failures)
		return
	}
	i.tell(ctx, Change[V]{Key: last.key, Old: last.value, Witnessed: !missed})
}

func (i *Informer[V]) tell(ctx context.Context, change Change[V]) {
	if i.config.OnChange != nil {
		i.whileRunning(ctx, func() { i.config.OnChange(change) })
	}
}

// caughtUp records that all that came before a watch was told. The watch opened after the given
// number of failures, and has been lost already if there are more by now.
func (i *Informer[V]) caughtUp(ctx context.Context, failures int) {
	i.whileRunning(ctx, func() {
		status := Status{Synced: true}
		if failures != i.failures {
			status.Err = i.status.Err
		}
		i.setStatus(status)
	})
}

func (i *Informer[V]) fail(ctx context.Context, err error) {
	i.whileRunning(ctx, func() {
		i.failures++
		i.setStatus(Status{Synced: i.status.Synced, Err: err})
	})
}

func (i *Informer[V]) setStatus(status Status) {
	changed := status.Synced != i.status.Synced || message(status.Err) != message(i.status.Err)
	i.status = status
	if changed && i.config.OnStatus != nil {
		i.config.OnStatus(status)
	}
}

func (i *Informer[V]) progress() (synced bool, failures int) {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.status.Synced, i.failures
}

func (i *Informer[V]) whileRunning(ctx context.Context, do func()) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if ctx.Err() == nil && do != nil {
		do()
	}
}

func message(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
