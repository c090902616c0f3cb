package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/client-go/rest"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/unstructured"
)

const sectionOtherSources = "Traefik, OpenShift and unstructured"

// unstructuredFlags are the flags of --source=unstructured.
type unstructuredFlags struct {
	written   []string
	resources []unstructured.Resource
}

func (f *unstructuredFlags) bind(set *flagSet, _ *source.Options) {
	set.Section(sectionOtherSources).
		Flag("unstructured-resource", "A resource for --source=unstructured, such as certificates.v1.cert-manager.io or configmaps.v1.").
		PlaceHolder("RESOURCE").StringsVar(&f.written)
}

func (f *unstructuredFlags) discover(ctx context.Context, client rest.Interface, shared source.Options) error {
	f.resources = nil
	for _, text := range endpoint.SplitList(f.written...) {
		resource, err := unstructured.ParseResource(text)
		if err != nil {
			return fmt.Errorf("--unstructured-resource=%q: %w", text, err)
		}
		if !slices.Contains(f.resources, resource) {
			f.resources = append(f.resources, resource)
		}
	}
	if client == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(shared.RequestTimeout, 30*time.Second))
	defer cancel()
	for i := range f.resources {
		// A resource that is not served yet is reported like any kind without its CRD, and stops no other.
		if err := f.resources[i].Discover(ctx, client); err != nil {
			shared.Log.WithError(err).Warn("The kind of an --unstructured-resource is not confirmed")
		}
	}
	return nil
}

func (f *unstructuredFlags) kinds(string, source.Options) ([]source.AnyKind, error) {
	if len(f.resources) == 0 {
		return nil, errors.New("--source=unstructured needs --unstructured-resource, such as --unstructured-resource=configmaps.v1")
	}
	var kinds []source.AnyKind
	for _, resource := range f.resources {
		kinds = append(kinds, unstructured.Kind(resource))
	}
	return kinds, nil
}
