package gateway_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/cache"
	framework "k8s.io/client-go/tools/cache/testing"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
	"sigs.k8s.io/yaml"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/gateway"
)

const accepted = `conditions: [{type: Accepted, status: "True"}]`

// object returns YAML. The ID is namespace/name, and may go on with further metadata.
func object(kind, id, rest string) string {
	namespace, name, _ := strings.Cut(id, "/")
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {namespace: %s, name: %s}, %s}", gatewayv1.GroupVersion, kind, namespace, name, rest)
}

// gatewayAt returns a Gateway with one listener, to which the fields given are added.
func gatewayAt(id, address, listener string) string {
	return object("Gateway", id, fmt.Sprintf("spec: {listeners: [{name: http, port: 80, protocol: HTTP, %s}]}, status: {addresses: [{value: %q}]}", listener, address))
}

// httpRoute returns a route that each of its parents has accepted.
func httpRoute(id, hosts string, parents ...string) string {
	var spec, status string
	for _, parent := range parents {
		spec += "{" + parent + "},"
		status += "{parentRef: {" + parent + "}, " + accepted + "},"
	}
	return object("HTTPRoute", id, fmt.Sprintf("spec: {hostnames: [%s], parentRefs: [%s]}, status: {parents: [%s]}", hosts, spec, status))
}

func namespace(name, labels string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {%s}}}", name, labels)
}

// cluster is a caller's informers with a Watch on them. It must be used in a synctest bubble.
type cluster struct {
	t       *testing.T
	sources map[string]*framework.FakeControllerSource
	objects *source.Objects
	// reads counts how often an HTTPRoute was read.
	reads atomic.Int64

	mu     sync.Mutex
	claims map[string]*endpoint.Claim
	status map[string]source.KindStatus
}

// newCluster has no informer for Namespaces unless the manifests have one.
func newCluster(t *testing.T, options gateway.Options, shared source.Options, manifests ...string) *cluster {
	c := &cluster{
		t: t, sources: map[string]*framework.FakeControllerSource{},
		claims: map[string]*endpoint.Claim{}, status: map[string]source.KindStatus{},
	}
	ctx, stop := context.WithCancel(t.Context())
	t.Cleanup(stop)
	informers := map[schema.GroupResource]cache.SharedInformer{}
	for _, kind := range []string{"HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute", "Gateway", "ListenerSet", "Namespace"} {
		resource := schema.GroupResource{Group: gatewayv1.GroupName, Resource: strings.ToLower(kind) + "s"}
		if kind == "Namespace" {
			resource.Group = ""
			if !strings.Contains(strings.Join(manifests, ""), "kind: Namespace") {
				continue
			}
		}
		c.sources[kind] = framework.NewFakeControllerSource()
		t.Cleanup(c.sources[kind].Shutdown)
		informers[resource] = cache.NewSharedInformer(c.sources[kind], &unstructured.Unstructured{}, 0)
	}
	for _, manifest := range manifests {
		c.sources[parse(t, manifest).GetKind()].Add(parse(t, manifest))
	}
	for _, informer := range informers {
		go informer.RunWithContext(ctx)
	}

	routes := must(gateway.New(options))
	http := routes.HTTP().(source.Kind[gatewayv1.HTTPRoute])
	read := http.Read
	http.Read = func(r *source.Reading, route *gatewayv1.HTTPRoute) {
		c.reads.Add(1)
		read(r, route)
	}
	shared.Kinds = []source.AnyKind{http, routes.GRPC(), routes.TLS(), routes.TCP(), routes.UDP()}
	c.objects = must(source.FromInformers(informers, shared))
	go func() { assert.NoError(t, c.objects.WatchKinds(ctx, c.update, func() {}, c.setStatus)) }()
	settle()
	return c
}

func settle() {
	time.Sleep(time.Second)
	synctest.Wait()
}

func parse(t *testing.T, manifest string) *unstructured.Unstructured {
	parsed := &unstructured.Unstructured{}
	require.NoError(t, yaml.Unmarshal([]byte(manifest), parsed), manifest)
	return parsed
}

func (c *cluster) update(u source.Update) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.claims[u.Resource] = u.Claim
}

func (c *cluster) setStatus(status source.KindStatus) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.status[status.Kind] = status
}

func (c *cluster) claim(resource string) *endpoint.Claim {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.claims[resource]
}

func (c *cluster) allFilteredOut() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.status["httproute"].AllFilteredOut
}

// edit replaces an object, and returns how many readings of HTTPRoutes that has caused.
func (c *cluster) edit(manifest string) int {
	before := c.reads.Load()
	edited := parse(c.t, manifest)
	c.sources[edited.GetKind()].Modify(edited)
	settle()
	return int(c.reads.Load() - before)
}

func (c *cluster) remove(manifest string) {
	removed := parse(c.t, manifest)
	c.sources[removed.GetKind()].Delete(removed)
	settle()
}

// describe shows a claim as "name=targets" for each name, and "?pattern" for each of its UnknownNames.
func describe(claim *endpoint.Claim) string {
	switch {
	case claim == nil:
		return "none"
	case claim.Problem != "":
		return "problem"
	}
	var words []string
	for _, name := range claim.Names {
		words = append(words, name+"="+strings.Join(claim.Targets, ","))
	}
	for _, record := range claim.Records {
		words = append(words, record.Name+"="+strings.Join(record.Values, ","))
	}
	for _, pattern := range claim.Extras().UnknownNames {
		words = append(words, "?"+pattern)
	}
	return strings.Join(words, " ")
}

// reasons returns all that a trace has to say against something.
func reasons(trace source.Trace) string {
	var all []string
	for _, link := range trace.Links {
		if link.Broken != "" {
			all = append(all, link.To+": "+link.Broken)
		}
	}
	for _, item := range append(trace.Hosts, trace.Targets...) {
		if item.Dropped != "" {
			all = append(all, item.Value+": "+item.Dropped)
		}
	}
	if trace.Claim != nil && trace.Claim.Problem != "" {
		all = append(all, trace.Claim.Problem)
	}
	return strings.Join(all, "\n")
}
