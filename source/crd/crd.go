// Package crd reads DNSEndpoints, the objects that spell out record sets of any type.
package crd

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/internal/option"
	"github.com/hostmaster-dns/hostmaster/source"
)

// The type of ExternalDNS's DNSEndpoints.
const (
	DefaultAPIVersion = "externaldns.k8s.io/v1alpha1"
	DefaultKind       = "DNSEndpoint"
)

// Label starts the resource of each claim, whatever the objects' kind is called.
const Label = "crd"

// Options name the custom resource to read. It must have the spec of a DNSEndpoint.
type Options struct {
	APIVersion string // --crd-source-apiversion; empty means [DefaultAPIVersion]
	Kind       string // --crd-source-kind; empty means [DefaultKind]
}

// DNSEndpoint has the fields of such an object that are read.
type DNSEndpoint struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec   Spec   `json:"spec"`
	Status Status `json:"status,omitzero"`
}

// Spec is what a [DNSEndpoint] asks for.
type Spec struct {
	Endpoints []endpoint.Endpoint `json:"endpoints,omitempty"`
}

// Kind returns the kind for [source.Options].
func Kind(opts Options) (source.Kind[DNSEndpoint], error) {
	resource, err := opts.resource()
	return source.Kind[DNSEndpoint]{
		Resource: resource, Label: Label, Read: read,
		IgnoresAnnotations: true, IgnoresProperties: true,
	}, err
}

func (o Options) resource() (source.Resource[DNSEndpoint], error) {
	kind := cmp.Or(o.Kind, DefaultKind)
	version, err := schema.ParseGroupVersion(cmp.Or(o.APIVersion, DefaultAPIVersion))
	if err != nil || validation.IsDNS1123Subdomain(version.Group) != nil || validation.IsDNS1035Label(version.Version) != nil {
		return source.Resource[DNSEndpoint]{}, option.Errorf("%s: %q is not GROUP/VERSION, such as %s",
			option.Field("APIVersion"), o.APIVersion, DefaultAPIVersion)
	}
	plural, _ := meta.UnsafeGuessKindToResource(version.WithKind(kind))
	if validation.IsDNS1035Label(plural.Resource) != nil {
		return source.Resource[DNSEndpoint]{}, option.Errorf("%s: %q is not a kind, such as %s", option.Field("Kind"), o.Kind, DefaultKind)
	}
	return source.Resource[DNSEndpoint]{Group: version.Group, Kind: kind, Plural: plural.Resource, Versions: []string{version.Version}}, nil
}
