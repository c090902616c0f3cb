package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/rest"
)

// discoveryLife is how long a new kind can go unnoticed.
const discoveryLife = 30 * time.Second

// errUnknownKind means that a kind names no single resource of the cluster.
var errUnknownKind = errors.New("cannot tell which resource is meant")

// Kind is a kind and the resource under which it is served.
type Kind struct {
	schema.GroupVersionResource
	Name       string
	Namespaced bool
}

// Kinds finds kinds by the API server's discovery. It is safe for concurrent use.
type Kinds struct {
	client    rest.Interface
	documents *cache.Expiring
}

func newKinds(client rest.Interface) *Kinds {
	return &Kinds{client: client, documents: cache.NewExpiring()}
}

// Find looks a kind up by its name, ignoring case. Only the group of apiVersion counts, since every
// version has the same metadata. If apiVersion is empty and several groups have the kind, it chooses
// the built-in one, or else Flux's.
func (k *Kinds) Find(ctx context.Context, apiVersion, name string) (Kind, error) {
	const networking = "networking.k8s.io"
	group := groupOf(apiVersion)
	if strings.EqualFold(name, "Ingress") && (apiVersion == "" || group == networking) {
		return Kind{schema.GroupVersionResource{Group: networking, Version: "v1", Resource: "ingresses"}, "Ingress", true}, nil
	}
	list, err := discover[metav1.APIGroupList](ctx, k, "/apis")
	if err != nil {
		return Kind{}, err
	}
	core := metav1.APIGroup{Versions: []metav1.GroupVersionForDiscovery{{GroupVersion: "v1", Version: "v1"}}}
	var found []Kind
	var failure error
	for _, candidate := range append([]metav1.APIGroup{core}, list.Groups...) {
		if apiVersion != "" && candidate.Name != group {
			continue
		}
		kind, err := k.findIn(ctx, candidate, name)
		switch {
		case err != nil:
			failure = err // One broken extension server must not hide the other groups.
		case kind != nil && !strings.Contains(kind.Group, "."):
			return *kind, nil
		case kind != nil:
			found = append(found, *kind)
		}
	}
	if len(found) == 0 && failure != nil {
		return Kind{}, failure
	}
	return choose(found, name)
}

func choose(found []Kind, name string) (Kind, error) {
	flux := slices.IndexFunc(found, func(kind Kind) bool { return strings.HasSuffix(kind.Group, ".toolkit.fluxcd.io") })
	switch {
	case len(found) == 0:
		return Kind{}, fmt.Errorf("%w: the cluster has no kind %s, or not in that API group", errUnknownKind, name)
	case len(found) > 1 && flux < 0:
		return Kind{}, fmt.Errorf("%w: %s and %s both have a kind %s; give apiVersion", errUnknownKind, found[0].Group, found[1].Group, name)
	}
	return found[max(flux, 0)], nil
}

// groupOf returns the group of an apiVersion, also if the version was left out.
func groupOf(apiVersion string) string {
	if group, _, ok := strings.Cut(apiVersion, "/"); ok || group != "v1" {
		return group
	}
	return ""
}

func (k *Kinds) findIn(ctx context.Context, group metav1.APIGroup, name string) (*Kind, error) {
	for _, version := range group.Versions {
		served := schema.GroupVersion{Group: group.Name, Version: version.Version}
		list, err := discover[metav1.APIResourceList](ctx, k, apiPath(served))
		if err != nil {
			return nil, err
		}
		for _, resource := range list.APIResources {
			if strings.EqualFold(resource.Kind, name) && !strings.Contains(resource.Name, "/") {
				return &Kind{served.WithResource(resource.Name), resource.Kind, resource.Namespaced}, nil
			}
		}
	}
	return nil, nil
}

// discover reads a discovery document. Failures are cached too, so that a server that hangs delays
// only the first caller.
func discover[Document any](ctx context.Context, k *Kinds, path string) (Document, error) {
	type result struct {
		document Document
		err      error
	}
	if known, ok := k.documents.Get(path); ok {
		return known.(result).document, known.(result).err
	}
	var r result
	body, err := k.client.Get().AbsPath(path).Timeout(10 * time.Second).DoRaw(ctx)
	if err == nil {
		err = json.Unmarshal(body, &r.document)
	}
	if err != nil {
		r.err = fmt.Errorf("discovering %s: %w", path, err)
	}
	if ctx.Err() == nil {
		k.documents.Set(path, r, discoveryLife)
	}
	return r.document, r.err
}
