// Package istio reads Istio's Gateways and VirtualServices.
package istio

import (
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/internal/core"
)

// Mesh makes the two kinds. Those of one Mesh share what they look up.
type Mesh struct {
	gateways  *source.Dependency[gateway, *entrance]
	services  *source.Dependency[corev1.Service, *balancer]
	ingresses *source.Dependency[networkingv1.Ingress, *balancer]
}

// New returns a Mesh.
func New() *Mesh {
	return &Mesh{
		gateways: &source.Dependency[gateway, *entrance]{
			Resource: resource[gateway]("Gateway", "gateways"),
			Reduce: func(g *gateway, ours source.Annotations) *entrance {
				return newEntrance(g, ours["target"], ours["ingress"])
			},
		},
		services: &source.Dependency[corev1.Service, *balancer]{
			Resource: core.ServiceResource(),
			Reduce:   reduceService,
			Index:    func(service *balancer) []string { return service.selector },
		},
		ingresses: &source.Dependency[networkingv1.Ingress, *balancer]{Resource: source.Ingress().Resource, Reduce: reduceIngress},
	}
}

func resource[O any](kind, plural string) source.Resource[O] {
	return source.Resource[O]{
		Group: "networking.istio.io", Kind: kind, Plural: plural, Versions: []string{"v1", "v1beta1", "v1alpha3"},
		Reads: source.Fields[O]("spec.selector", "spec.servers.hosts", "spec.hosts", "spec.gateways", "spec.exportTo"),
	}
}
