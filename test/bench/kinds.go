package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/contour"
	"github.com/hostmaster-dns/hostmaster/source/crd"
	"github.com/hostmaster-dns/hostmaster/source/istio"
	"github.com/hostmaster-dns/hostmaster/source/node"
	"github.com/hostmaster-dns/hostmaster/source/openshift"
	"github.com/hostmaster-dns/hostmaster/source/pod"
	"github.com/hostmaster-dns/hostmaster/source/service"
	"github.com/hostmaster-dns/hostmaster/source/traefik"
	"github.com/hostmaster-dns/hostmaster/source/unstructured"
	"github.com/hostmaster-dns/hostmaster/test/lab"
	"github.com/hostmaster-dns/hostmaster/test/lab/apiserver"
	"github.com/hostmaster-dns/hostmaster/test/lab/gatewaylab"
)

// kind says how apps look to one source.
type kind struct {
	// source is the value of --source, and flags are any others that it needs.
	source, title string
	flags         []string
	// standIns get CRDs without a schema. Then prepare, if there is one, creates what else all apps need.
	standIns []resource
	prepare  func(context.Context, *stage) error
	// object is the one that asks for the app's hosts, and companions are created beside it.
	object     func(app) object
	companions func(app) []object
	// A new address changes the object's spec, its status, or both.
	addressInSpec, addressInStatus bool
	// viaGateway says that an app has the address of one of the Gateways.
	viaGateway bool
	// library returns the same kinds for a Go program.
	library func() ([]source.AnyKind, error)
}

func kinds() []*kind {
	return []*kind{
		ingresses, services, httpRoutes, dnsEndpoints, grpcRoutes, tlsRoutes, tcpRoutes, udpRoutes,
		nodes, pods, virtualServices, ingressRoutes, httpProxies, openShiftRoutes, doors,
	}
}

func kindOf(source string) *kind {
	all := kinds()
	return all[slices.IndexFunc(all, func(k *kind) bool { return k.source == source })]
}

func (a app) objects() []object {
	objects := []object{a.kind.object(a)}
	if a.kind.companions != nil {
		objects = append(objects, a.kind.companions(a)...)
	}
	return objects
}

func one(k source.AnyKind, err error) ([]source.AnyKind, error) { return []source.AnyKind{k}, err }

var ingresses = &kind{
	source: "ingress", title: "Ingresses", addressInStatus: true,
	object: func(a app) object {
		value := apiserver.Ingress{ID: a.id(), Class: "public", Hosts: a.hosts, TLSHosts: a.hosts, Labels: a.labels, Annotations: a.annotations}.Object()
		markApplied(value)
		value.Status.LoadBalancer.Ingress = []networkingv1.IngressLoadBalancerIngress{{IP: a.address}}
		return object{resource{"networking.k8s.io/v1", "Ingress", "ingresses"}, value, true}
	},
	library: func() ([]source.AnyKind, error) { return one(source.Ingress(), nil) },
}

var services = &kind{
	source: "service", title: "Services, each with a Pod", addressInStatus: true,
	object:     loadBalancer,
	companions: func(a app) []object { return []object{replica{app: a}.object()} },
	library:    func() ([]source.AnyKind, error) { return one(service.Kind(service.Options{})) },
}

var dnsEndpointResource = resource{"externaldns.k8s.io/v1alpha1", "DNSEndpoint", "dnsendpoints"}

// dnsEndpoints start with the status that either controller would leave alone. Otherwise the first
// to run would be the only one to write it.
var dnsEndpoints = &kind{
	source: "crd", title: "DNSEndpoints", addressInSpec: true,
	flags: []string{"--kube-api-qps=5000", "--kube-api-burst=5000"}, // Writes of statuses are not to wait for a rate limit.
	prepare: func(ctx context.Context, st *stage) error {
		definition, err := os.ReadFile("deploy/chart/files/dnsendpoint-crd.yaml")
		if err != nil {
			return err
		}
		return st.define(ctx, dnsEndpointResource, string(definition))
	},
	object: func(a app) object {
		spec := fmt.Sprintf("endpoints: [{dnsName: %s, recordType: A, recordTTL: 300, targets: [%s]}]", a.lastHost(), a.address)
		return custom(dnsEndpointResource, a, spec, `{observedGeneration: 1, conditions: [{type: Ready, status: "True",
			reason: Published, message: its records are in DNS, observedGeneration: 1, lastTransitionTime: "2026-01-01T00:00:00Z"}]}`)
	},
	library: func() ([]source.AnyKind, error) { return one(crd.Kind(crd.Options{})) },
}

var nodes = &kind{
	source: "node", title: "Nodes", addressInStatus: true,
	object:  func(a app) object { return nodeObject(a.lastHost(), a.address) },
	library: func() ([]source.AnyKind, error) { return one(node.Kind(node.Options{}), nil) },
}

var pods = &kind{
	source: "pod", title: "Pods", addressInStatus: true,
	object: func(a app) object {
		o := replica{app: a}.object()
		value := o.value.(*corev1.Pod)
		value.Annotations[annotationPrefix+"internal-hostname"] = a.lastHost()
		value.Status.PodIP = a.address
		return o
	},
	library: func() ([]source.AnyKind, error) { return one(pod.Kind(pod.Options{})) },
}

var (
	istioGateway   = resource{"networking.istio.io/v1", "Gateway", "gateways"}
	virtualService = resource{"networking.istio.io/v1", "VirtualService", "virtualservices"}
	ingressRoute   = resource{"traefik.io/v1alpha1", "IngressRoute", "ingressroutes"}
	httpProxy      = resource{"projectcontour.io/v1", "HTTPProxy", "httpproxies"}
	openShiftRoute = resource{"route.openshift.io/v1", "Route", "routes"}
	door           = resource{"bench.example.com/v1", "Door", "doors"}
)

var virtualServices = &kind{
	source: "istio-virtualservice", title: "Istio VirtualServices", addressInSpec: true, viaGateway: true,
	standIns: []resource{istioGateway, virtualService},
	prepare: func(ctx context.Context, st *stage) error {
		return each(fleetOf(balancerCount, edge), func(a app) error {
			spec := fmt.Sprintf(`{selector: {edge: %s}, servers: [{port: {number: 80, name: http, protocol: HTTP}, hosts: ["*"]}]}`, a.name)
			return st.create(ctx, loadBalancer(a), custom(istioGateway, a, spec, ""))
		})
	},
	object: func(a app) object {
		const spec = "{hosts: [%s], gateways: [edge/%s], http: [{route: [{destination: {host: web, port: {number: 80}}}]}]}"
		return custom(virtualService, a, fmt.Sprintf(spec, a.lastHost(), gatewayName(a.address)), "")
	},
	library: func() ([]source.AnyKind, error) { return one(istio.New().VirtualService(), nil) },
}

var ingressRoutes = &kind{
	source: "traefik-proxy", title: "Traefik IngressRoutes",
	standIns: []resource{
		ingressRoute, {ingressRoute.apiVersion, "IngressRouteTCP", "ingressroutetcps"}, {ingressRoute.apiVersion, "IngressRouteUDP", "ingressrouteudps"},
	},
	object: func(a app) object {
		const spec = "{entryPoints: [web], routes: [{kind: Rule, match: 'Host(`%s`) && PathPrefix(`/`)', services: [{name: web, port: 80}]}]}"
		return custom(ingressRoute, a.with("target", a.address), fmt.Sprintf(spec, a.lastHost()), "")
	},
	library: func() ([]source.AnyKind, error) { return traefik.Kinds(traefik.Group), nil },
}

var httpProxies = &kind{
	source: "contour-httpproxy", title: "Contour HTTPProxies", addressInStatus: true, standIns: []resource{httpProxy},
	object: func(a app) object {
		spec := fmt.Sprintf("{virtualhost: {fqdn: %s}, routes: [{services: [{name: web, port: 80}]}]}", a.lastHost())
		return custom(httpProxy, a, spec, fmt.Sprintf("{currentStatus: valid, loadBalancer: {ingress: [{ip: %s}]}}", a.address))
	},
	library: func() ([]source.AnyKind, error) { return one(contour.Kind(), nil) },
}

// openShiftRoutes have a target annotation, so that they get an A record as all other apps do.
var openShiftRoutes = &kind{
	source: "openshift-route", title: "OpenShift Routes", standIns: []resource{openShiftRoute},
	object: func(a app) object {
		const status = `ingress: [{host: %s, routerName: default, routerCanonicalHostname: router.example.net,
			conditions: [{type: Admitted, status: "True"}]}]`
		spec := fmt.Sprintf("{host: %s, to: {kind: Service, name: web}}", a.lastHost())
		return custom(openShiftRoute, a.with("target", a.address), spec, fmt.Sprintf(status, a.lastHost()))
	},
	library: func() ([]source.AnyKind, error) { return one(openshift.Kind(openshift.Options{}), nil) },
}

const doorResourceName = "doors.v1.bench.example.com"

var doors = &kind{
	source: "unstructured", title: "Unstructured objects", standIns: []resource{door},
	flags: []string{"--unstructured-resource=" + doorResourceName},
	object: func(a app) object {
		return custom(door, a.with("hostname", a.lastHost()).with("target", a.address), "{service: web, port: 80}", "")
	},
	library: func() ([]source.AnyKind, error) {
		parsed, err := unstructured.ParseResource(doorResourceName)
		return one(unstructured.Kind(parsed), err)
	},
}

// install makes the cluster ready for apps of a kind, and has the controllers read them.
func (st *stage) install(ctx context.Context, k *kind) error {
	st.title = k.title
	st.kinds = append(st.kinds, k)
	const standIn = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[1]s.%[2]s},
		spec: {group: %[2]s, scope: Namespaced, names: {plural: %[1]s, kind: %[3]s}, versions: [{name: %[4]s, served: true, storage: true,
		subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`
	for _, r := range k.standIns {
		id := r.groupVersionKind()
		if err := st.define(ctx, r, fmt.Sprintf(standIn, r.plural, id.Group, id.Kind, id.Version)); err != nil {
			return err
		}
	}
	if k.prepare == nil {
		return nil
	}
	return k.prepare(ctx, st)
}

// define applies a CRD, and returns once its resource is served.
func (st *stage) define(ctx context.Context, r resource, definition string) error {
	if err := gatewaylab.Apply(ctx, st.api, "---\n"+definition); err != nil {
		return err
	}
	return lab.Await(func() error { return st.api.Client.RESTClient().Get().AbsPath(r.path("")).Do(ctx).Error() })
}
