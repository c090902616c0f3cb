package unstructured

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
)

// Resource is a type of object in the Kubernetes API.
type Resource struct {
	// Group is empty for the core group.
	Plural, Version, Group string
	// Kind and ClusterScoped are what [Resource.Discover] finds. An empty Kind is guessed from Plural.
	Kind          string
	ClusterScoped bool
}

// ParseResource reads PLURAL.VERSION.GROUP, or PLURAL.VERSION for the core group. Either may be
// followed by =KIND.
func ParseResource(text string) (Resource, error) {
	form := regexp.MustCompile(`(?i)^([a-z][a-z0-9-]*)\.(v[0-9][a-z0-9]*)(?:\.([a-z0-9][a-z0-9.-]*)?)?(?:=([a-z][a-z0-9-]*))?$`)
	parts := form.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return Resource{}, errors.New("write PLURAL.VERSION.GROUP, such as certificates.v1.cert-manager.io, or configmaps.v1 for the core group")
	}
	return Resource{
		Plural: strings.ToLower(parts[1]), Version: strings.ToLower(parts[2]), Group: strings.ToLower(parts[3]), Kind: parts[4],
	}, nil
}

// String returns the resource as [ParseResource] takes it, without the kind.
func (res Resource) String() string {
	return strings.TrimSuffix(res.Plural+"."+res.Version+"."+res.Group, ".")
}

// Discover asks the API server for the resource's kind and scope, which takes no RBAC permission.
// If that fails the resource is unchanged, and can still be read once it is served.
func (res *Resource) Discover(ctx context.Context, client rest.Interface) error {
	root := path.Join("/apis", res.Group, res.Version)
	if res.Group == "" {
		root = path.Join("/api", res.Version)
	}
	answer, err := client.Get().AbsPath(root).SetHeader("Accept", runtime.ContentTypeJSON).DoRaw(ctx)
	if err != nil {
		return fmt.Errorf("cannot discover %s: %w", res, err)
	}
	var list metav1.APIResourceList
	if err := json.Unmarshal(answer, &list); err != nil {
		return fmt.Errorf("cannot discover %s: %w", res, err)
	}
	for _, served := range list.APIResources {
		if served.Name == res.Plural {
			res.Kind = served.Kind
			res.ClusterScoped = !served.Namespaced
			return nil
		}
	}
	return fmt.Errorf("the cluster does not serve %s; kubectl api-resources lists what it does", res)
}

// kindOrGuess falls back on the English singular, since the kind has to be known before any object is.
func (res Resource) kindOrGuess() string {
	if res.Kind != "" {
		return res.Kind
	}
	if stem, found := strings.CutSuffix(res.Plural, "ies"); found {
		return stem + "y"
	}
	for _, ending := range []string{"sses", "xes", "shes", "tches", "tuses"} {
		if strings.HasSuffix(res.Plural, ending) {
			return strings.TrimSuffix(res.Plural, "es")
		}
	}
	return strings.TrimSuffix(res.Plural, "s")
}
