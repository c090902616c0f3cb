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
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/pager"

	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
)

// Touch sets [v1.RequestedAtAnnotation] on each object of a reference that admit lets through, and
// counts them. One object's failure stops no other, and the first is returned.
func (c *Client) Touch(ctx context.Context, reference v1.Reference, at time.Time, admit func(*metav1.PartialObjectMetadata) (bool, error)) (n int, err error) {
	kind, err := c.Touchable(ctx, reference)
	if err != nil {
		return 0, err
	}
	patch, err := json.Marshal(map[string]metav1.ObjectMeta{
		"metadata": {Annotations: map[string]string{v1.RequestedAtAnnotation: at.UTC().Format(time.RFC3339Nano)}},
	})
	if err != nil {
		return 0, err
	}
	place := objects{c.touched, kind.GroupVersionResource, reference.Namespace}
	var patches errgroup.Group
	patches.SetLimit(8)
	var filterErr error
	err = place.each(ctx, reference, func(object *metav1.PartialObjectMetadata) {
		object.TypeMeta = metav1.TypeMeta{APIVersion: kind.GroupVersion().String(), Kind: kind.Name}
		// The annotation is a copy of the whole object, and a filter is to see only metadata.
		delete(object.Annotations, corev1.LastAppliedConfigAnnotation)
		admitted, err := admit(object)
		if err != nil && filterErr == nil {
			filterErr = fmt.Errorf("filtering %s: %w", object.Name, err)
		}
		if admitted {
			n++
			patches.Go(func() error {
				err := place.patch(ctx, object.Name, patch)
				if apierrors.IsNotFound(err) {
					return nil // deleted since it was read
				}
				return err
			})
		}
	})
	return n, cmp.Or(err, filterErr, patches.Wait())
}

// Touchable returns the kind of a reference if its objects may be patched. Nothing else may be read
// for a Receiver, since the outcome of a filter tells its author about the object.
func (c *Client) Touchable(ctx context.Context, reference v1.Reference) (Kind, error) {
	kind, err := c.Kinds.Find(ctx, reference.APIVersion, reference.Kind)
	if err != nil {
		return Kind{}, err
	}
	if !kind.Namespaced {
		return Kind{}, fmt.Errorf("%w: the kind %s is in no namespace", errUnknownKind, kind.Name)
	}
	name := reference.Name
	if name == v1.AnyName {
		name = ""
	}
	return kind, c.checkPatch(ctx, kind, reference.Namespace, name)
}

func (o objects) each(ctx context.Context, reference v1.Reference, visit func(*metav1.PartialObjectMetadata)) error {
	selector, err := labels.ValidatedSelectorFromSet(reference.MatchLabels)
	if err != nil {
		return err
	}
	if reference.Name != v1.AnyName {
		object, err := o.get(ctx, reference.Name)
		if err == nil && selector.Matches(labels.Set(object.Labels)) {
			visit(object)
		}
		return err
	}
	pages := pager.New(o.source(selector.String()).ListWithContext)
	pages.PageBufferSize = 0
	return pages.EachListItem(ctx, metav1.ListOptions{}, func(item runtime.Object) error {
		visit(item.(*metav1.PartialObjectMetadata))
		return nil
	})
}
