package source

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"

	"github.com/hostmaster-dns/hostmaster/internal/informer"
)

// NewClient returns a client for [FromCluster] and [NewIngressSource] that needs no clientset.
// If you have a clientset, pass its NetworkingV1().RESTClient() to them instead.
func NewClient(config *rest.Config) (rest.Interface, error) {
	scheme := runtime.NewScheme()
	metav1.AddToGroupVersion(scheme, schema.GroupVersion{Version: "v1"}) // for the Status of an error
	config = rest.CopyConfig(config)
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	config.Timeout = 0 // It would cut every watch short.
	return rest.UnversionedRESTClientFor(config)
}

// FromCluster reads objects from an API server, with shared informers of its own that reduce each
// object as it arrives. It needs the RBAC permissions list and watch, in opts.Namespaces or else in
// the whole cluster. The client may be that of any API group.
func FromCluster(client rest.Interface, opts Options) (*Objects, error) {
	if typed, ok := client.(*rest.RESTClient); client == nil || ok && typed == nil {
		return nil, errors.New("the REST client is nil; with a fake clientset, use FromInformer")
	}
	o, err := newObjects(opts)
	if err != nil {
		return nil, err
	}
	o.feed = &cluster{client: client, timeout: opts.RequestTimeout}
	return o, nil
}

// cluster is the feed of an API server.
type cluster struct {
	client  rest.Interface
	timeout time.Duration
}

// everywhere returns the objects of an input's type in the whole cluster, unfiltered.
func (c *cluster) everywhere(in *input) informer.Collection {
	return informer.Collection{Client: c.client, Resource: in.api.Resource, Timeout: c.timeout}
}

// scopes returns one unfiltered collection for each namespace, so that a Role in each is enough.
func (c *cluster) scopes(in *input) []informer.Collection {
	if len(in.namespaces) == 0 {
		return []informer.Collection{c.everywhere(in)}
	}
	scopes := make([]informer.Collection, len(in.namespaces))
	for i, namespace := range in.namespaces {
		scopes[i] = c.everywhere(in)
		scopes[i].Namespace = namespace
	}
	return scopes
}

func (c *cluster) open(ctx context.Context, _ []*input, to *engine) (func(*input), error) {
	return func(in *input) { c.follow(ctx, in, to) }, nil
}

func (c *cluster) follow(ctx context.Context, in *input, to *engine) {
	scopes := c.scopes(in)
	var mu sync.Mutex
	statuses := make([]informer.Status, len(scopes))
	var running sync.WaitGroup
	for i, scope := range scopes {
		scope.LabelSelector = in.labelSelector
		scope.Lean = in.lean()
		objects := informer.New(informer.Config[reductions]{
			Collection: scope, Reduce: in.reduce, Equal: reductions.equal, Text: reductions.resource,
			OnChange: func(c change) { to.postChange(in, c) },
			OnStatus: func(status informer.Status) {
				mu.Lock()
				defer mu.Unlock()
				statuses[i] = status
				to.postStatus(in, worstOf(statuses))
			},
		})
		running.Go(func() { objects.Run(ctx) })
	}
	running.Wait()
}

func worstOf(statuses []informer.Status) informer.Status {
	worst := informer.Status{Synced: true}
	for _, status := range statuses {
		worst.Synced = worst.Synced && status.Synced
		worst.Err = cmp.Or(worst.Err, status.Err)
	}
	return worst
}

func (c *cluster) each(ctx context.Context, in *input, visit func(metav1.Object, error), forget func()) error {
	err := c.everywhere(in).EachFromCache(ctx, visit, forget)
	if !apierrors.IsForbidden(err) || len(in.namespaces) == 0 {
		return err
	}
	for _, scope := range c.scopes(in) {
		if err := scope.Each(ctx, visit); err != nil {
			return err
		}
	}
	return nil
}

// hidesAny is asked only while the input shows no object, so any that exists is a hidden one.
func (c *cluster) hidesAny(ctx context.Context, in *input) bool {
	if len(in.namespaces) > 0 {
		if found, err := c.everywhere(in).Any(ctx); err == nil {
			return found
		}
	}
	if in.labelSelector == "" {
		return false
	}
	for _, scope := range c.scopes(in) {
		if found, err := scope.Any(ctx); err == nil && found {
			return true
		}
	}
	return false
}
