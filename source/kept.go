package source

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// keptObject is an object that stays in memory, because it is read again when what it looks up changes.
type keptObject struct {
	resource string
	// trimmed is the result of [kind.trimmed].
	trimmed any
}

// trimmed returns the parts of an object that are needed to read it again, packed if the kind can.
func (k *kind) trimmed(object metav1.Object) any {
	if k.templates.any() {
		return object
	}
	kept := k.api.shallowCopy(object)
	kept.SetManagedFields(nil)
	kept.SetOwnerReferences(nil)
	kept.SetFinalizers(nil)
	kept.SetResourceVersion("")
	kept.SetAnnotations(nil)
	for key, value := range object.GetAnnotations() {
		if k.metadata.HasAnnotation(key) {
			if kept.GetAnnotations() == nil {
				kept.SetAnnotations(map[string]string{})
			}
			kept.GetAnnotations()[key] = value
		}
	}
	if k.trim != nil {
		k.trim(kept)
	}
	if k.pack != nil {
		return k.pack(kept)
	}
	return kept
}

// restored returns the object in the form that the kind reads.
func (k *kind) restored(kept *keptObject) metav1.Object {
	if object, isWhole := kept.trimmed.(metav1.Object); isWhole {
		return object
	}
	object := k.unpack(kept.trimmed)
	key := k.keyOfResource(kept.resource)
	object.SetName(key)
	if namespace, name, namespaced := strings.Cut(key, "/"); namespaced {
		object.SetNamespace(namespace)
		object.SetName(name)
	}
	return object
}
