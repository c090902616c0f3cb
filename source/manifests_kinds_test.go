package source_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/gateway"
	"github.com/hostmaster-dns/hostmaster/source/service"
)

const (
	serviceManifest = `apiVersion: v1
kind: Service
metadata:
  name: web
  annotations: {external-dns.kubernetes.io/hostname: web.test, external-dns.kubernetes.io/target: 192.0.2.1}
spec:
  type: LoadBalancer
  ports:
  - port: ${PORT}
    nodePort: ${NODE_PORT}
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
  - resources: {limits: {cpu: "${CPU}"}}
`
	routeManifest = `apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: web}
spec:
  parentRefs: [{name: edge}]
  hostnames: [web.test]
  rules:
  - backendRefs: [{name: web, port: "${PORT}"}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  addresses: [{value: 192.0.2.1}]
  listeners: [{name: http, port: 80, protocol: HTTP}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
`
)

func TestManifestsOfOtherKinds(t *testing.T) {
	read := func(content string) (list, string) {
		kinds := []source.AnyKind{must(service.Kind(service.Options{})), must(gateway.New(gateway.Options{})).HTTP()}
		return readOnce(t, source.Options{Kinds: kinds}, tree{"a.yaml": content}.save(t))
	}
	for _, content := range (list{serviceManifest, routeManifest}) {
		names, problems := read(content)
		assert.Contains(t, names, "web.test")
		assert.Empty(t, problems)
	}

	for _, c := range []struct{ content, from, to, want string }{
		{serviceManifest, "LoadBalancer", "NodePort", `line 10: the Service "web": spec.ports[0].nodePort is the text "${NODE_PORT}"`},
		{serviceManifest, "kind: Service", "kind: Servcie", "write Service and v1"},
		{serviceManifest, "kind: Pod", "kind: Pod\n  broken: [", "line "},
		{routeManifest, "port: 80", "port: http", "line 15: the Gateway"},
		{routeManifest, "hostnames:", "hostname:", `line 6: the HTTPRoute "web": unknown field "spec.hostname"`},
		{routeManifest, "  rules:", "rules:", `unknown field "rules"`},
		{routeManifest, "kind: HTTPRoute\n", "", "it has no kind"},
		{routeManifest, "HTTPRoute", "", "it has no kind"},
		{routeManifest, "HTTPRoute", "HTTPRoute.", "write HTTPRoute"},
		{routeManifest, "HTTPRoute", "ＨＴＴＰＲｏｕｔｅ", "write HTTPRoute"},
		{routeManifest, "k8s.io", "k8s.oi", "write HTTPRoute and gateway.networking.k8s.io/v1"},
		{routeManifest, "apiVersion: gateway.networking.k8s.io/v1\n", "", "write HTTPRoute"},
	} {
		names, problems := read(strings.Replace(c.content, c.from, c.to, 1))
		assert.Empty(t, names, c.to)
		assert.Contains(t, problems, c.want)
	}
}
