package source

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"

	"github.com/hostmaster-dns/hostmaster/source/internal/listwatch"
)

// NewClient returns a client for [FromCluster] and [NewIngressSource] that needs no clientset.
// If you have a clientset, pass its NetworkingV1().RESTClient() to them instead.
func NewClient(config *rest.Config) (rest.Interface, error) {
	scheme := runtime.NewScheme()
	metav1.AddToGroupVersion(scheme, schema.GroupVersion{Version: "v1"}) // for the Status of an error
	config = rest.CopyConfig(config)
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	config.Timeout = 0 // it would cut every watch short
	return rest.UnversionedRESTClientFor(config)
}

// FromCluster reads Ingresses from an API server. It needs the rights to list and watch them, in
// opts.Namespaces or else in the whole cluster. Each is reduced to its claim as it arrives.
//
// Watch fails if the first listing or watch does. Later faults are logged and tried again.
func FromCluster(client rest.Interface, opts Options) (*Ingresses, error) {
	if typed, ok := client.(*rest.RESTClient); client == nil || ok && typed == nil {
		return nil, errors.New("the REST client is nil; with a fake clientset, use FromInformer")
	}
	return newIngresses(opts, func(t *Translator) (feed, error) {
		return &cluster{translator: t, all: listwatch.Resource[networkingv1.Ingress]{
			Client:  client,
			Type:    networkingv1.SchemeGroupVersion.WithResource("ingresses"),
			Decode:  newDecoder(t),
			Timeout: cmp.Or(max(0, opts.RequestTimeout), 30*time.Second),
			Log:     opts.logger(),
		}}, nil
	})
}

type cluster struct {
	translator *Translator
	all        listwatch.Resource[networkingv1.Ingress]
}

// scopes returns one resource for each namespace, so that a Role in each is enough.
func (c *cluster) scopes() []listwatch.Resource[networkingv1.Ingress] {
	var scopes []listwatch.Resource[networkingv1.Ingress]
	for _, namespace := range c.translator.filter.namespaces {
		scope := c.all
		scope.Namespace = namespace
		scopes = append(scopes, scope)
	}
	if scopes == nil {
		scopes = append(scopes, c.all)
	}
	return scopes
}

func (c *cluster) Watch(ctx context.Context, update func(Update), synced func()) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var oneAtATime sync.Mutex
	deliver := func(u Update) {
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
		update(u)
	}
	var followers []func()
	for _, scope := range c.scopes() {
		scope.LabelSelector = c.translator.filter.labels.String()
		follow, err := scope.Start(ctx, c.handler(newLedger(deliver)))
		if err != nil {
			return err
		}
		followers = append(followers, follow)
	}
	synced()
	var group sync.WaitGroup
	for _, follow := range followers {
		group.Go(follow)
	}
	group.Wait()
	return nil
}

func (c *cluster) handler(claims *ledger) listwatch.Handler[networkingv1.Ingress] {
	return listwatch.Handler[networkingv1.Ingress]{
		BeginList: claims.beginListing,
		Listed: func(ing *networkingv1.Ingress) {
			if claim := c.translator.Claim(ing); claim != nil { // the end of the listing withdraws the others
				claims.set(claim.Resource, claim, false)
			}
		},
		EndList: claims.endListing,
		Event: func(event watch.EventType, ing *networkingv1.Ingress) {
			if event == watch.Deleted {
				claims.set(resourceOf(ing), nil, true)
			} else {
				claims.set(resourceOf(ing), c.translator.Claim(ing), true)
			}
		},
	}
}

func (c *cluster) each(ctx context.Context, visit func(*networkingv1.Ingress)) error {
	_, err := c.all.List(ctx, visit)
	if !apierrors.IsForbidden(err) {
		return err
	}
	for _, scope := range c.scopes() {
		if _, err := scope.List(ctx, visit); err != nil {
			return err
		}
	}
	return nil
}
