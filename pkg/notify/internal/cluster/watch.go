package cluster

import (
	"context"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/hostmaster-dns/hostmaster/internal/informer"
	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
)

// Object is a pointer to a Kubernetes object.
type Object interface {
	comparable
	metav1.Object
}

// Key returns an object's key in a [Watch].
func Key(object metav1.Object) string { return cache.MetaObjectToName(object).String() }

// Watch holds the objects of one resource, which must not be changed. It is safe for concurrent use.
type Watch[T Object] struct {
	informer *informer.Informer[T]
	// answered is closed at the first sync or the first failure.
	answered chan struct{}

	mu     sync.Mutex
	status informer.Status
}

// WatchOurs returns a watch on one of our resources, such as "alerts". It calls changed with a nil
// before for a new object, and a nil after for a deleted one.
func WatchOurs[T Object](c *Client, resource string, empty func() T, changed func(before, after T)) *Watch[T] {
	return newWatch(c, informer.Collection{
		Client:    c.ours,
		Namespace: c.namespace,
		Resource: informer.Resource{
			Group: v1.Group, Plural: resource, Versions: []string{v1.GroupVersion().Version},
			New: func() metav1.Object { return empty() },
		},
	}, dropCopies, changed)
}

// watchLabels returns a watch that keeps only the names and labels of the objects that a selector picks.
func (c *Client) watchLabels(kind Kind, selector string, changed func(before, after *metav1.PartialObjectMetadata)) *Watch[*metav1.PartialObjectMetadata] {
	return newWatch(c, c.metadataOf(kind, selector), keepLabels, changed)
}

func (c *Client) metadataOf(kind Kind, selector string) informer.Collection {
	collection := informer.Collection{
		Client:        c.watched,
		LabelSelector: selector,
		Resource: informer.Resource{
			Group: kind.Group, Plural: kind.Resource, Versions: []string{kind.Version}, MetadataOnly: true,
			New: func() metav1.Object { return &metav1.PartialObjectMetadata{} },
		},
	}
	if kind.Namespaced {
		collection.Namespace = c.namespace
	}
	return collection
}

// dropCopies removes the metadata that repeats the rest of an object.
func dropCopies[T Object](object T) {
	object.SetManagedFields(nil)
	delete(object.GetAnnotations(), corev1.LastAppliedConfigAnnotation)
}

func keepLabels(object *metav1.PartialObjectMetadata) {
	object.ObjectMeta = metav1.ObjectMeta{Namespace: object.Namespace, Name: object.Name, Labels: object.Labels}
}

func newWatch[T Object](c *Client, collection informer.Collection, reduce func(T), changed func(before, after T)) *Watch[T] {
	w := &Watch[T]{answered: make(chan struct{})}
	answer := sync.OnceFunc(func() { close(w.answered) })
	log := c.log.WithField("resource", collection.String())
	w.informer = informer.New(informer.Config[T]{
		Collection: collection,
		Reduce: func(object metav1.Object, malformed error) (kept T) {
			// A partly decoded Alert could send what it should exclude, so the object is treated as absent.
			if malformed != nil {
				log.WithError(malformed).WithField("object", Key(object)).Warn("Ignoring an object that cannot be decoded")
				return kept
			}
			kept = object.(T)
			reduce(kept)
			return kept
		},
		OnChange: func(change informer.Change[T]) { forward(change.Old, change.New, changed) },
		OnStatus: func(status informer.Status) {
			if status.Err != nil {
				log.WithError(status.Err).Warn("Cannot watch; trying again")
			}
			w.mu.Lock()
			defer w.mu.Unlock()
			w.status = status
			answer()
		},
	})
	return w
}

// forward calls changed. An object that was deleted and created again while the watch was down is
// passed on as those two changes.
func forward[T Object](before, after T, changed func(before, after T)) {
	var none T
	switch {
	case before == none && after == none:
	case before != none && after != none && before.GetUID() != after.GetUID():
		changed(before, none)
		changed(none, after)
	default:
		changed(before, after)
	}
}

// Run watches until ctx ends.
func (w *Watch[T]) Run(ctx context.Context) { w.informer.Run(ctx) }

// Synced waits for the watch's first answer. It returns nil if all objects have been read, and
// otherwise why they could not be read so far. The watch keeps trying.
func (w *Watch[T]) Synced(ctx context.Context) error {
	select {
	case <-w.answered:
	case <-ctx.Done():
		return ctx.Err()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.status.Synced {
		return nil
	}
	return w.status.Err
}

// Get returns the object with a key, or nil.
func (w *Watch[T]) Get(key string) T {
	object, _ := w.informer.Get(key)
	return object
}

// Keys returns the keys of all objects.
func (w *Watch[T]) Keys() (keys []string) {
	var none T
	for _, object := range w.informer.Values() {
		if object != none {
			keys = append(keys, Key(object))
		}
	}
	return keys
}
