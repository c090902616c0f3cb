package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/gateway"
	"github.com/hostmaster-dns/hostmaster/test/lab/gatewaylab"
)

const gatewayAPI = "gateway.networking.k8s.io/v1"

var (
	httpRoutes = routeKind("HTTP", (*gateway.Routes).HTTP)
	grpcRoutes = routeKind("GRPC", (*gateway.Routes).GRPC)
	tlsRoutes  = routeKind("TLS", (*gateway.Routes).TLS)
	tcpRoutes  = routeKind("TCP", (*gateway.Routes).TCP)
	udpRoutes  = routeKind("UDP", (*gateway.Routes).UDP)
)

// routeKind returns the kind of the routes of a protocol, on the Gateway API's own CRDs.
func routeKind(protocol string, library func(*gateway.Routes) source.AnyKind) *kind {
	name := protocol + "Route"
	routes := resource{gatewayAPI, name, strings.ToLower(name) + "s"}
	return &kind{
		source: "gateway-" + strings.ToLower(name), title: name + "s", addressInSpec: true, addressInStatus: true, viaGateway: true,
		prepare: func(ctx context.Context, st *stage) error { return st.installGateways(ctx, routes) },
		object: func(a app) object {
			parent := fmt.Sprintf("{group: gateway.networking.k8s.io, kind: Gateway, namespace: edge, name: %s}", gatewayName(a.address))
			spec := fmt.Sprintf("parentRefs: [%s]\nrules: [{backendRefs: [{name: web, port: 80}]}]\n", parent)
			if protocol == "TCP" || protocol == "UDP" {
				a = a.with("hostname", a.lastHost())
			} else {
				spec += fmt.Sprintf("hostnames: [%s]", a.lastHost())
			}
			status := fmt.Sprintf("parents: [{parentRef: %s, controllerName: example.com/lab, conditions: %s}]", parent, gatewaylab.Accepted)
			return custom(routes, a, spec, status)
		},
		library: func() ([]source.AnyKind, error) {
			all, err := gateway.New(gateway.Options{})
			if err != nil {
				return nil, err
			}
			return one(library(all), nil)
		},
	}
}

// gatewayName names a Gateway after the address that it starts with.
func gatewayName(address string) string { return "edge-" + strings.ReplaceAll(address, ".", "-") }

// edge returns the app that stands for one of the Gateways.
func edge(i int) app {
	name := gatewayName(balancerAddress(i))
	return app{namespace: "edge", name: name, labels: map[string]string{"edge": name}, address: balancerAddress(i)}
}

func gatewayObject(a app) object {
	const spec = `{gatewayClassName: lab, listeners: [
		{name: http, port: 80, protocol: HTTP, allowedRoutes: {namespaces: {from: All}}},
		{name: tls, port: 443, protocol: TLS, tls: {mode: Passthrough}, allowedRoutes: {namespaces: {from: All}}},
		{name: tcp, port: 5432, protocol: TCP, allowedRoutes: {namespaces: {from: All}}},
		{name: udp, port: 4433, protocol: UDP, allowedRoutes: {namespaces: {from: All}}}]}`
	return custom(resource{gatewayAPI, "Gateway", "gateways"}, a, spec, fmt.Sprintf("addresses: [{type: IPAddress, value: %s}]", a.address))
}

func (st *stage) installGateways(ctx context.Context, routes resource) error {
	if err := gatewaylab.Install(ctx, st.api, "standard", "gateways", routes.plural); err != nil {
		return err
	}
	return each(fleetOf(balancerCount, edge), func(a app) error { return st.create(ctx, gatewayObject(a)) })
}

// gatewayMoves gives one Gateway a new address, and then all at once.
func (st *stage) gatewayMoves(ctx context.Context) error {
	sizes := []int{1, balancerCount}
	seconds := map[int][]float64{}
	for _, c := range st.contenders() {
		if err := st.fillZone(ctx, c); err != nil {
			return err
		}
		err := st.running(ctx, c, func(process) error {
			for _, n := range sizes {
				took, err := st.moveGatewaysAndBack(ctx, n)
				if err != nil {
					return err
				}
				seconds[n] = append(seconds[n], took.Seconds())
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	t := st.report.table(fmt.Sprintf("Gateways get a new address under %s HTTPRoutes: Hostmaster / ExternalDNS", count(len(st.fleet))))
	for _, n := range sizes {
		t.set(fmt.Sprintf("%d of the %d Gateways", n, balancerCount), "Until the last name answers, s", versus(seconds[n]...))
	}
	return nil
}

// moveGatewaysAndBack returns the mean time of two moves: to new addresses, and back to the usual ones.
func (st *stage) moveGatewaysAndBack(ctx context.Context, n int) (time.Duration, error) {
	usual := fleetOf(n, edge)
	moved := slices.Clone(usual)
	for i := range moved {
		moved[i].address = st.nextAddress()
	}
	there, err := st.moveGateways(ctx, usual, moved)
	if err != nil {
		return 0, err
	}
	back, err := st.moveGateways(ctx, moved, usual)
	return (there + back) / 2, err
}

func (st *stage) moveGateways(ctx context.Context, from, to []app) (time.Duration, error) {
	for i, route := range st.fleet {
		if at := slices.IndexFunc(from, func(g app) bool { return g.address == route.address }); at >= 0 {
			st.fleet[i].address = to[at].address
		}
	}
	began := time.Now()
	if err := each(to, func(g app) error { return st.writeStatus(ctx, gatewayObject(g)) }); err != nil {
		return 0, err
	}
	finished, err := st.awaitZone(ctx)
	return finished.Sub(began), err
}
