// Package gateway has the routes of the Kubernetes Gateway API as kinds for package source.
//
// A route gets the host names that it shares with the listeners that it is attached to, and they
// point at the addresses of those listeners' Gateways.
package gateway

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/hostmaster-dns/hostmaster/internal/option"
	"github.com/hostmaster-dns/hostmaster/source"
)

// Options say which Gateways count. The zero value takes all of them, and no ListenerSet. Each field
// stands for the flag beside it, by which traces call it.
type Options struct {
	Name         string // --gateway-name
	Namespace    string // --gateway-namespace
	LabelFilter  string // --gateway-label-filter
	ListenerSets bool   // --gateway-listener-sets
}

// Routes makes the kinds for [source.Options]. Those of one Routes share what they look up.
type Routes struct {
	options      Options
	gateways     *scoped[gatewayv1.Gateway, *parent]
	listenerSets *scoped[gatewayv1.ListenerSet, *parent]
	namespaces   *source.Dependency[corev1.Namespace, labels.Set]
}

// New checks the options.
func New(options Options) (*Routes, error) {
	options.Name = strings.TrimSpace(options.Name)
	options.Namespace = strings.TrimSpace(options.Namespace)
	if options.Name != "" && validation.IsDNS1123Subdomain(options.Name) != nil {
		return nil, option.Errorf("%s: %q is not the name of one Gateway; give its namespace in %s, or choose several by %s",
			option.Field("Name"), options.Name, option.Field("Namespace"), option.Field("LabelFilter"))
	}
	if options.Namespace != "" && validation.IsDNS1123Label(options.Namespace) != nil {
		return nil, option.Errorf("%s: %q is not the name of one namespace", option.Field("Namespace"), options.Namespace)
	}
	labelFilter, err := labels.Parse(options.LabelFilter)
	if err != nil {
		return nil, option.Errorf("%s %q: %w", option.Field("LabelFilter"), options.LabelFilter, err)
	}
	return &Routes{
		options:      options,
		gateways:     newScoped(gatewayDependency(labelFilter), options.Namespace),
		listenerSets: newScoped(listenerSetDependency(), options.Namespace),
		namespaces:   namespaceDependency(),
	}, nil
}

// whyFiltered says why the options leave out the parent with this ID, or returns "". The labels of a
// Gateway are judged when it is reduced.
func (o *Options) whyFiltered(id parentID) string {
	switch {
	case id.group != gatewayv1.GroupName || id.kind != kindGateway && id.kind != kindListenerSet:
		return "it is neither a Gateway nor a ListenerSet of the Gateway API"
	case id.kind == kindListenerSet && o.ListenerSets:
		return ""
	case id.kind == kindListenerSet:
		return "--gateway-listener-sets is not set"
	case o.Name != "" && id.name != o.Name:
		return "its name is not --gateway-name=" + o.Name
	case o.Namespace != "" && id.namespace != o.Namespace:
		return "its namespace is not --gateway-namespace=" + o.Namespace
	}
	return ""
}

// scoped looks an object up in the narrowest watch that can show it. A watch starts with its first
// lookup, so Roles are enough until a route names a parent in a namespace that no option gives.
type scoped[O, V any] struct {
	// inRouteNamespaces covers the namespaces of [source.Options], and inGatewayNamespace that of [Options].
	inRouteNamespaces, inGatewayNamespace, everywhere source.Dependency[O, V]
}

func newScoped[O, V any](dependency source.Dependency[O, V], gatewayNamespace string) *scoped[O, V] {
	s := &scoped[O, V]{inRouteNamespaces: dependency, inGatewayNamespace: dependency, everywhere: dependency}
	s.inGatewayNamespace.Namespace = gatewayNamespace
	s.everywhere.AllNamespaces = true
	return s
}

func (s *scoped[O, V]) dependencies() []source.AnyDependency {
	return []source.AnyDependency{&s.inRouteNamespaces, &s.inGatewayNamespace, &s.everywhere}
}

func (s *scoped[O, V]) get(r *source.Reading, id parentID) (value V, found bool) {
	switch {
	case id.namespace == s.inGatewayNamespace.Namespace:
		return s.inGatewayNamespace.Get(r, id.namespace, id.name)
	case r.ReadsNamespace(id.namespace):
		return s.inRouteNamespaces.Get(r, id.namespace, id.name)
	}
	return s.everywhere.Get(r, id.namespace, id.name)
}
