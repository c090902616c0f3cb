package informer

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// entry is what the shared informer stores in place of an object. It is never changed once stored.
type entry[V any] struct {
	*origin
	key, version string
	value        V
}

// origin says how an entry came about. All listed objects share one, and so do all watched ones.
type origin struct {
	// ObjectMeta makes an entry a [metav1.Object], without each entry paying for the fields.
	metav1.ObjectMeta
	// witnessed is set if the watch showed the object changing.
	witnessed bool
	// watchOpened is set on the first event of each watch. A shared informer has no callback for
	// the end of a second listing, so that event poses as the deletion of an object without a name.
	watchOpened bool
	// failures is how many failures the Informer had counted when the watch opened.
	failures int
}

// GetName returns the whole key. The namespace is always empty, so client-go arrives at the same key.
func (e *entry[V]) GetName() string { return e.key }

// GetResourceVersion implements [metav1.Object].
func (e *entry[V]) GetResourceVersion() string { return e.version }

// GetObjectMeta hides the method of the shared ObjectMeta, which has neither name nor version.
func (e *entry[V]) GetObjectMeta() metav1.Object { return e }

// GetObjectKind implements [runtime.Object].
func (*entry[V]) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }

// DeepCopyObject implements [runtime.Object]. The copy shares the value, which nobody changes.
func (e *entry[V]) DeepCopyObject() runtime.Object { return new(*e) }
