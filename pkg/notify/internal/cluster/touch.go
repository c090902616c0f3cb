package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/pager"

	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
)

// concurrentPatches is how many objects of one selection are patched at a time.
const concurrentPatches = 8

// Selection is the objects that one entry of a Receiver names, and that it may read and patch.
type Selection struct {
	kind    Kind
	objects objects
	// name is empty for any.
	name   string
	labels labels.Set
}

// Select resolves the reference of a Receiver in the namespace home. It reads no object. It refuses
// objects that may not be patched, because a filter could otherwise be used to spy on them.
func (c *Client) Select(ctx context.Context, reference v1.Reference, home string, trusted bool) (*Selection, error) {
	namespace := cmp.Or(reference.Namespace, home)
	if namespace != home && !trusted {
		return nil, ErrUntrusted
	}
	kind, err := c.Kinds.Find(ctx, reference.APIVersion, reference.Kind)
	if err != nil {
		return nil, err
	}
	if !kind.Namespaced && !trusted {
		return nil, ErrUntrusted
	}
	if !kind.Namespaced || namespace == v1.AnyNamespace {
		namespace = metav1.NamespaceAll
	}
	s := &Selection{kind: kind, objects: objects{c.touched, kind.GroupVersionResource, namespace}, labels: reference.MatchLabels}
	if reference.Name != v1.AnyName {
		s.name = reference.Name
	}
	if err := c.checkPatch(ctx, kind, namespace, s.name); err != nil {
		return nil, err
	}
	return s, nil
}

// Touch sets [v1.RequestedAtAnnotation] on each object that admit lets through, and counts them.
// It goes on after a failure, and returns the first error.
func (s *Selection) Touch(ctx context.Context, at time.Time, admit func(*metav1.PartialObjectMetadata) (bool, error)) (touched int, err error) {
	patch, err := json.Marshal(map[string]metav1.ObjectMeta{
		"metadata": {Annotations: map[string]string{v1.RequestedAtAnnotation: at.UTC().Format(time.RFC3339Nano)}},
	})
	if err != nil {
		return 0, err
	}
	var patches errgroup.Group
	patches.SetLimit(concurrentPatches)
	var filterErr error
	err = s.each(ctx, func(object *metav1.PartialObjectMetadata) {
		object.TypeMeta = metav1.TypeMeta{APIVersion: s.kind.GroupVersion().String(), Kind: s.kind.Name}
		// The annotation is a copy of the whole object, and a filter may see only metadata.
		delete(object.Annotations, corev1.LastAppliedConfigAnnotation)
		admitted, err := admit(object)
		if err != nil && filterErr == nil {
			filterErr = fmt.Errorf("filtering %s: %w", object.Name, err)
		}
		if admitted {
			touched++
			patches.Go(func() error { return s.patch(ctx, object, patch) })
		}
	})
	return touched, cmp.Or(err, filterErr, patches.Wait())
}

func (s *Selection) patch(ctx context.Context, object metav1.Object, patch []byte) error {
	inNamespace := s.objects
	inNamespace.namespace = object.GetNamespace()
	err := inNamespace.patch(ctx, object.GetName(), patch)
	if apierrors.IsNotFound(err) {
		return nil // It was deleted since it was read.
	}
	return err
}

func (s *Selection) each(ctx context.Context, visit func(*metav1.PartialObjectMetadata)) error {
	selector, err := labels.ValidatedSelectorFromSet(s.labels)
	if err != nil {
		return err
	}
	inEveryNamespace := s.kind.Namespaced && s.objects.namespace == metav1.NamespaceAll
	if s.name != "" && !inEveryNamespace {
		object, err := s.objects.get(ctx, s.name)
		if err == nil && selector.Matches(labels.Set(object.Labels)) {
			visit(object)
		}
		return err
	}
	options := metav1.ListOptions{LabelSelector: selector.String()}
	if s.name != "" {
		options.FieldSelector = fields.OneTermEqualSelector(metav1.ObjectNameField, s.name).String()
	}
	pages := pager.New(s.objects.list)
	pages.PageBufferSize = 0
	return pages.EachListItem(ctx, options, func(item runtime.Object) error {
		visit(item.(*metav1.PartialObjectMetadata))
		return nil
	})
}
