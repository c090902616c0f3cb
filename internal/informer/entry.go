package informer

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// entry is what the shared informer stores in place of an object. It is never changed once stored.
type entry[V any] struct {
	key, version string
	value        V
	witnessed    bool
	// signal is set on an entry that stands for no object.
	signal *signal
}

// signal is news that has to pass through the shared informer in order with the objects.
type signal struct {
	// endsListing is set on the bookmark that ends a streamed listing.
	endsListing bool
	// watchOpened is set on the first event of each watch. A shared informer has no callback for
	// the end of a second listing, so that event poses as the deletion of an object without a name.
	watchOpened bool
	// failures is how many failures the Informer had counted when the watch opened.
	failures int
}

// GetObjectMeta gives client-go the little that it reads. Embedding an ObjectMeta would make each
// entry five times as large.
func (e *entry[V]) GetObjectMeta() metav1.Object {
	meta := &metav1.ObjectMeta{Name: e.key, ResourceVersion: e.version}
	if e.signal != nil && e.signal.endsListing {
		meta.Annotations = map[string]string{metav1.InitialEventsAnnotationKey: "true"}
	}
	return meta
}

// GetObjectKind implements [runtime.Object].
func (*entry[V]) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }

// DeepCopyObject implements [runtime.Object]. The copy shares the value, which nobody changes.
func (e *entry[V]) DeepCopyObject() runtime.Object { return new(*e) }
