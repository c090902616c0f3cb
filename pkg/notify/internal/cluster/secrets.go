package cluster

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/hostmaster-dns/hostmaster/internal/informer"
	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/secret"
)

// Secrets reads Secrets, from the API server each time or from a cache of them all.
type Secrets struct {
	client *Client
	// At most one of these is set. labelled follows only the names of Secrets with [v1.WatchLabel].
	cache    *Watch[*corev1.Secret]
	labelled *Watch[*metav1.PartialObjectMetadata]
}

// NewSecrets returns a reader that calls changed, unless it is nil, with namespace/name whenever a
// Secret that has [v1.WatchLabel] changes.
func NewSecrets(client *Client, cached bool, changed func(key string)) *Secrets {
	s := &Secrets{client: client}
	switch {
	case cached:
		s.cache = newWatch(client, informer.Collection{
			Client:    client.secrets,
			Namespace: client.namespace,
			Resource: informer.Resource{
				Plural: "secrets", Versions: []string{"v1"},
				New:     func() metav1.Object { return &corev1.Secret{} },
				BuiltIn: true,
			},
		}, dropCopies, ifLabelled[*corev1.Secret](changed))
	case changed != nil:
		kind := Kind{GroupVersionResource: corev1.SchemeGroupVersion.WithResource("secrets"), Namespaced: true}
		s.labelled = client.watchLabels(kind, v1.WatchLabel+"="+v1.WatchEnabled, ifLabelled[*metav1.PartialObjectMetadata](changed))
	}
	return s
}

// ifLabelled passes on the changes to a Secret that has [v1.WatchLabel], or had it until then.
func ifLabelled[T Object](changed func(key string)) func(before, after T) {
	return func(before, after T) {
		var none T
		for _, object := range []T{before, after} {
			if changed != nil && object != none && object.GetLabels()[v1.WatchLabel] == v1.WatchEnabled {
				changed(Key(object))
				return
			}
		}
	}
}

// Run watches until ctx ends.
func (s *Secrets) Run(ctx context.Context) {
	switch {
	case s.cache != nil:
		s.cache.Run(ctx)
	case s.labelled != nil:
		s.labelled.Run(ctx)
	}
}

// Synced returns nil once Get can be used, or why the cache could not be filled.
func (s *Secrets) Synced(ctx context.Context) error {
	if s.cache == nil {
		return nil
	}
	return s.cache.Synced(ctx)
}

// Get returns the data of a Secret, which the caller must not change. A nil reference has none.
func (s *Secrets) Get(ctx context.Context, namespace string, reference *v1.LocalReference) (secret.Data, error) {
	if reference == nil {
		return nil, nil
	}
	found, err := s.get(ctx, namespace, reference.Name)
	if err != nil {
		return nil, fmt.Errorf("reading the Secret %q: %w", reference.Name, err)
	}
	return found.Data, nil
}

func (s *Secrets) get(ctx context.Context, namespace, name string) (*corev1.Secret, error) {
	if s.cache != nil {
		if found := s.cache.Get(namespace + "/" + name); found != nil {
			return found, nil
		}
	} else if len(validation.IsDNS1123Subdomain(name)) == 0 {
		found := &corev1.Secret{}
		return found, s.client.secrets.Get().Namespace(namespace).Resource("secrets").Name(name).Timeout(requestTimeout).Do(ctx).Into(found)
	}
	return nil, apierrors.NewNotFound(corev1.Resource("secrets"), name)
}
