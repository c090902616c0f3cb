package informer

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
)

// Resource is a type of object in the Kubernetes API.
type Resource struct {
	// Group is empty for the core group. Plural is the name in URLs, such as "ingresses".
	Group, Plural string
	// Versions are in order of preference. Each listing takes the first that the cluster serves.
	Versions []string

	// New returns an empty object to decode into. Any struct that embeds an ObjectMeta will do.
	New func() metav1.Object
	// BuiltIn is set for a type of k8s.io/api, which is read as protobuf. A custom resource is read as JSON.
	BuiltIn bool
	// MetadataOnly has the server leave out all but the metadata.
	MetadataOnly bool
}

// String returns the name by which RBAC rules and CRDs know the resource.
func (r Resource) String() string {
	if r.Group == "" {
		return r.Plural
	}
	return r.Plural + "." + r.Group
}

// Collection is a set of objects on an API server.
type Collection struct {
	// Client can be that of any API group. Its scheme need not know the resource.
	Client rest.Interface
	Resource
	// Namespace is empty for all namespaces, and for a resource that has none.
	Namespace                    string
	LabelSelector, FieldSelector string
	// Lean is nil if all metadata is read.
	Lean *Lean
	// Timeout is how long the server may stay silent over a request. Zero means 30 seconds. An
	// answer that keeps arriving may take any time.
	Timeout time.Duration
}

// Each lists the objects once and hands them to visit, as [Config.Reduce] gets them.
func (c Collection) Each(ctx context.Context, visit func(object metav1.Object, malformed error)) error {
	_, err := newAPI(c).list(ctx, visit)
	return err
}

// EachFromCache is [Collection.Each] for a caller that can do with a state of a moment ago. A large
// collection then comes from the server's cache. If that turns out to lag, it calls forget and starts over.
func (c Collection) EachFromCache(ctx context.Context, visit func(object metav1.Object, malformed error), forget func()) error {
	if _, ok := newAPI(c).listCached(ctx, visit); ok {
		return nil
	}
	forget()
	return c.Each(ctx, visit)
}

// Any reports whether the namespace holds any object of the resource, whatever the selectors say.
// It costs the server one small request.
func (c Collection) Any(ctx context.Context) (bool, error) {
	_, count, err := newAPI(c).probe(ctx)
	return count > 0, err
}
