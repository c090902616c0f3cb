package source

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Overlay returns the Ingresses as they would be once the manifests at paths were applied. The
// files are read now, and all must parse. The Watcher tells of the present Ingresses first and
// then, as witnessed changes before it is synced, of those in the manifests, which keep their
// present status and age.
func (in *Ingresses) Overlay(paths []string) (Watcher, error) {
	files, err := newManifests(paths, in.translator)
	if err != nil {
		return nil, err
	}
	o := &overlay{base: in, wanted: map[string]*networkingv1.Ingress{}}
	var conflict error
	problems := files.readAll(func(ing *networkingv1.Ingress) {
		resource := resourceOf(ing)
		if other, ok := o.wanted[resource]; ok && !equality.Semantic.DeepEqual(other, ing) {
			conflict = fmt.Errorf("the manifests define %s twice, in different ways", resource)
		}
		o.wanted[resource] = ing
	})
	if err := errors.Join(append(problems, conflict)...); err != nil {
		return nil, err
	}
	return o, nil
}

type overlay struct {
	base   *Ingresses
	wanted map[string]*networkingv1.Ingress
}

func (o *overlay) Watch(ctx context.Context, update func(Update), synced func()) error {
	// The watch shows neither the status nor an Ingress that the manifest would bring into a filter.
	live := map[string]*networkingv1.Ingress{}
	err := o.base.feed.each(ctx, func(ing *networkingv1.Ingress) {
		if resource := resourceOf(ing); o.wanted[resource] != nil {
			live[resource] = ing.DeepCopy()
		}
	})
	if ctx.Err() != nil {
		return nil // the end of ctx is no failure of a Watcher
	}
	if err != nil {
		return err
	}
	laid, claims := false, newLedger(update)
	return o.base.Watch(ctx, func(u Update) {
		if o.wanted[u.Resource] == nil {
			update(u)
		} else if !laid {
			claims.set(u.Resource, u.Claim, u.Witnessed)
		}
	}, func() {
		for _, resource := range slices.Sorted(maps.Keys(o.wanted)) {
			claims.set(resource, o.base.translator.Claim(applied(*o.wanted[resource], live[resource])), true)
		}
		laid = true
		synced()
	})
}

// applied returns what the API server would make of manifest, given the live object if there is one.
func applied(manifest networkingv1.Ingress, live *networkingv1.Ingress) *networkingv1.Ingress {
	if live == nil {
		manifest.UID, manifest.CreationTimestamp = "", metav1.Now()
		return &manifest
	}
	manifest.UID, manifest.CreationTimestamp, manifest.Status = live.UID, live.CreationTimestamp, live.Status
	if classOf(&manifest) == "" {
		manifest.Spec.IngressClassName = live.Spec.IngressClassName // the cluster's default class
	}
	return &manifest
}
