package gateway

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/hostmaster-dns/hostmaster/source"
)

// HTTP returns the kind HTTPRoute.
func (g *Routes) HTTP() source.AnyKind {
	t := &routeType{kind: "HTTPRoute", versions: []string{"v1", "v1beta1"}, protocols: []string{"HTTP", "HTTPS"}}
	return newKind(g, t, func(o *gatewayv1.HTTPRoute) route {
		return route{&o.TypeMeta, &o.ObjectMeta, &o.Spec.CommonRouteSpec, &o.Spec.Hostnames, &o.Status.RouteStatus}
	})
}

// GRPC returns the kind GRPCRoute.
func (g *Routes) GRPC() source.AnyKind {
	t := &routeType{kind: "GRPCRoute", versions: []string{"v1", "v1alpha2"}, protocols: []string{"HTTP", "HTTPS"}}
	return newKind(g, t, func(o *gatewayv1.GRPCRoute) route {
		return route{&o.TypeMeta, &o.ObjectMeta, &o.Spec.CommonRouteSpec, &o.Spec.Hostnames, &o.Status.RouteStatus}
	})
}

// TLS returns the kind TLSRoute.
func (g *Routes) TLS() source.AnyKind {
	t := &routeType{kind: "TLSRoute", versions: []string{"v1", "v1alpha3", "v1alpha2"}, protocols: []string{"TLS"}}
	return newKind(g, t, func(o *gatewayv1.TLSRoute) route {
		return route{&o.TypeMeta, &o.ObjectMeta, &o.Spec.CommonRouteSpec, &o.Spec.Hostnames, &o.Status.RouteStatus}
	})
}

// TCP returns the kind TCPRoute.
func (g *Routes) TCP() source.AnyKind {
	t := &routeType{kind: "TCPRoute", versions: []string{"v1", "v1alpha2"}, protocols: []string{"TCP", "TLS"}}
	return newKind(g, t, func(o *gatewayv1.TCPRoute) route {
		return route{&o.TypeMeta, &o.ObjectMeta, &o.Spec.CommonRouteSpec, new([]gatewayv1.Hostname), &o.Status.RouteStatus}
	})
}

// UDP returns the kind UDPRoute.
func (g *Routes) UDP() source.AnyKind {
	t := &routeType{kind: "UDPRoute", versions: []string{"v1", "v1alpha2"}, protocols: []string{"UDP"}}
	return newKind(g, t, func(o *gatewayv1.UDPRoute) route {
		return route{&o.TypeMeta, &o.ObjectMeta, &o.Spec.CommonRouteSpec, new([]gatewayv1.Hostname), &o.Status.RouteStatus}
	})
}

// routeType is what tells the kinds of route apart.
type routeType struct {
	kind string
	// versions all have the fields that are read in the same form, so the Go type of v1 serves for each.
	versions []string
	// protocols are those of the listeners that it can attach to.
	protocols []string
}

// route points at the parts that all kinds of route have.
type route struct {
	typeMeta  *metav1.TypeMeta
	meta      *metav1.ObjectMeta
	spec      *gatewayv1.CommonRouteSpec
	hostnames *[]gatewayv1.Hostname
	status    *gatewayv1.RouteStatus
}

func newKind[O any](g *Routes, t *routeType, parts func(*O) route) source.AnyKind {
	label := strings.ToLower(t.kind)
	needs := append(g.gateways.dependencies(), g.namespaces)
	if g.options.ListenerSets {
		needs = append(needs, g.listenerSets.dependencies()...)
	}
	return source.Kind[O]{
		Resource: source.Resource[O]{
			Group: gatewayv1.GroupName, Kind: t.kind, Plural: label + "s", Versions: t.versions,
			Reads: source.Fields[O]("spec.hostnames", "spec.parentRefs"),
			Predict: func(manifest, live *O) {
				if live == nil {
					predictNewRoute(parts(manifest))
				} else {
					predictEditedRoute(parts(manifest), parts(live))
				}
			},
		},
		Source: "gateway-" + label,
		Needs:  needs,
		Read: func(r *source.Reading, object *O) {
			reading := routeReading{Reading: r, routes: g, routeType: t, route: parts(object)}
			reading.read()
		},
		Pack: newPacker(parts).pack,
	}
}
