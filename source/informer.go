package source

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/tools/cache"

	"github.com/hostmaster-dns/hostmaster/internal/informer"
)

// FromInformer is [FromInformers] for the one informer of the first kind, which by default holds
// *networkingv1.Ingress objects.
func FromInformer(shared cache.SharedInformer, opts Options) (*Objects, error) {
	o, err := newObjects(opts)
	if err != nil {
		return nil, err
	}
	o.feed = informers{groupResourceOf(o.inputs[0]): shared}
	return o, nil
}

// FromInformers reads the objects of informers that the caller starts and may share. It changes
// neither the objects nor the informers' transforms and indexes. An informer may hold typed or
// unstructured objects. A kind or dependency that has none cannot be read.
//
// An informer does not say which edits it found by listing again, so all edits count as
// witnessed. A deletion that it found that way does not.
func FromInformers(shared map[schema.GroupResource]cache.SharedInformer, opts Options) (*Objects, error) {
	o, err := newObjects(opts)
	if err != nil {
		return nil, err
	}
	o.feed = informers(maps.Clone(shared))
	return o, nil
}

// informers is the feed of a caller's informers.
type informers map[schema.GroupResource]cache.SharedInformer

func groupResourceOf(in *input) schema.GroupResource {
	return schema.GroupResource{Group: in.api.Group, Resource: in.api.Plural}
}

func (f informers) of(in *input) (cache.SharedInformer, error) {
	shared := f[groupResourceOf(in)]
	if shared == nil {
		return nil, fmt.Errorf("no informer was given for %s", in.api)
	}
	return shared, nil
}

func (f informers) open(ctx context.Context, _ []*input, to *engine) (func(*input), error) {
	return func(in *input) {
		if err := f.follow(ctx, in, to); ctx.Err() == nil {
			to.postStatus(in, informer.Status{Err: err})
		}
	}, nil
}

// follow returns when ctx ends, or when the informer turns out to be of no use.
func (f informers) follow(ctx context.Context, in *input, to *engine) error {
	shared, err := f.of(in)
	if err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	known := tracker{}
	set := func(key string, now reductions, witnessed bool) {
		if c, changed := known.set(key, now, witnessed); changed {
			to.postChange(in, c)
		}
	}
	put := func(item any, witnessed bool) {
		err := visitItem(in, item, func(object metav1.Object, malformed error) {
			set(keyOf(object.GetNamespace(), object.GetName()), in.reduce(object, malformed), witnessed)
		})
		if err != nil {
			fail(err)
		}
	}
	registration, err := shared.AddEventHandler(cache.ResourceEventHandlerDetailedFuncs{
		AddFunc:    func(item any, initial bool) { put(item, !initial) },
		UpdateFunc: func(_, item any) { put(item, true) },
		DeleteFunc: func(item any) {
			_, missed := item.(cache.DeletedFinalStateUnknown)
			if key, err := cache.DeletionHandlingMetaNamespaceKeyFunc(item); err == nil {
				set(key, nil, !missed)
			}
		},
	})
	if err != nil {
		return fmt.Errorf("cannot follow the informer of %s: %w", in.api, err)
	}
	if cache.WaitForCacheSync(ctx.Done(), registration.HasSynced) && ctx.Err() == nil {
		to.postStatus(in, informer.Status{Synced: true})
	}
	<-ctx.Done()
	return errors.Join(context.Cause(ctx), shared.RemoveEventHandler(registration))
}

// visitItem hands an informer's item to visit, as an object of the input's own Go type.
func visitItem(in *input, item any, visit func(object metav1.Object, malformed error)) error {
	if reflect.TypeOf(item) == reflect.PointerTo(in.api.goType) {
		visit(item.(metav1.Object), nil)
		return nil
	}
	if _, unstructured := item.(runtime.Unstructured); in.api.BuiltIn && !unstructured {
		return fmt.Errorf("the informer holds a %T, not a *%s", item, in.api.goType)
	}
	text, err := json.Marshal(item)
	if err != nil {
		return fmt.Errorf("the informer holds a %T: %w", item, err)
	}
	object := in.api.New()
	malformed := kubejson.Unmarshal(text, object)
	visit(object, malformed)
	return nil
}

func (f informers) each(ctx context.Context, in *input, visit func(metav1.Object, error), _ func()) error {
	shared, err := f.of(in)
	if err != nil {
		return err
	}
	if !cache.WaitForCacheSync(ctx.Done(), shared.HasSynced) {
		return context.Cause(ctx)
	}
	for _, item := range shared.GetStore().List() {
		if err := visitItem(in, item, visit); err != nil {
			return err
		}
	}
	return nil
}

func (informers) hidesAny(context.Context, *input) bool { return false }
