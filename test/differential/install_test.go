package differential

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/restmapper"
	"sigs.k8s.io/yaml"

	"github.com/hostmaster-dns/hostmaster/test/lab"
	"github.com/hostmaster-dns/hostmaster/test/lab/gatewaylab"
)

// prepareAPI installs the CRDs and the namespaces that all clusters share.
func (s *stage) prepareAPI(t *testing.T) {
	// Only the experimental channel has the versions of TCPRoute and UDPRoute that ExternalDNS reads.
	require.NoError(t, gatewaylab.Install(t.Context(), s.api, "experimental",
		"gateways", "listenersets", "httproutes", "grpcroutes", "tlsroutes", "tcproutes", "udproutes"))

	definitions := s.client.Resource(schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"})
	var kinds []schema.GroupKind
	for _, text := range openDefinitions() {
		definition := decode(t, text)
		_, err := definitions.Create(t.Context(), definition, metav1.CreateOptions{})
		require.NoError(t, err)
		group, _, _ := unstructured.NestedString(definition.Object, "spec", "group")
		kind, _, _ := unstructured.NestedString(definition.Object, "spec", "names", "kind")
		kinds = append(kinds, schema.GroupKind{Group: group, Kind: kind})
	}
	require.NoError(t, lab.Await(func() error { return s.discover(kinds) }))

	for _, namespace := range []string{"shop, labels: {team: sales}", "blog, labels: {team: press}", "edge"} {
		object := decode(t, "{apiVersion: v1, kind: Namespace, metadata: {name: "+namespace+"}}")
		require.NoError(t, create(t.Context(), s.clientFor(t, object), object, false))
	}
}

func (s *stage) discover(kinds []schema.GroupKind) error {
	groups, err := restmapper.GetAPIGroupResources(s.api.Client.Discovery())
	if err != nil {
		return err
	}
	s.mapper = restmapper.NewDiscoveryRESTMapper(groups)
	for _, kind := range kinds {
		if _, err := s.mapper.RESTMapping(kind); err != nil {
			return err
		}
	}
	return nil
}

// openDefinitions stand in for the CRDs of other projects, and accept any fields.
func openDefinitions() (texts []string) {
	add := func(group, version, kind, plural string) {
		texts = append(texts, fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
  metadata: {name: %[4]s.%[1]s, annotations: {api-approved.kubernetes.io: "unapproved, for a test"}},
  spec: {group: %[1]s, scope: Namespaced, names: {kind: %[3]s, plural: %[4]s},
    versions: [{name: %[2]s, served: true, storage: true, subresources: {status: {}},
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`, group, version, kind, plural))
	}
	add("externaldns.k8s.io", "v1alpha1", "DNSEndpoint", "dnsendpoints")
	add("networking.istio.io", "v1", "Gateway", "gateways")
	add("networking.istio.io", "v1", "VirtualService", "virtualservices")
	add("projectcontour.io", "v1", "HTTPProxy", "httpproxies")
	add("route.openshift.io", "v1", "Route", "routes")
	add("machines.test", "v1", "Machine", "machines")
	for _, group := range []string{"traefik.io", "traefik.containo.us"} {
		for _, kind := range []string{"IngressRoute", "IngressRouteTCP", "IngressRouteUDP"} {
			add(group, "v1alpha1", kind, strings.ToLower(kind)+"s")
		}
	}
	return texts
}

// install creates the objects of a cluster, and deletes them when the test ends.
func (s *stage) install(t *testing.T, c *cluster) {
	ctx := context.WithoutCancel(t.Context())
	var creations, deletions errgroup.Group
	t.Cleanup(func() { assert.NoError(t, deletions.Wait()) })
	for _, o := range c.objects {
		object := o.decode(t)
		client := s.clientFor(t, object)
		creations.Go(func() error { return create(ctx, client, object, o.terminating) })
		t.Cleanup(func() {
			deletions.Go(func() error { return client.Delete(ctx, o.name, *metav1.NewDeleteOptions(0)) })
		})
	}
	require.NoError(t, creations.Wait())
}

func (s *stage) clientFor(t *testing.T, object *unstructured.Unstructured) dynamic.ResourceInterface {
	t.Helper()
	kind := object.GroupVersionKind()
	mapping, err := s.mapper.RESTMapping(kind.GroupKind(), kind.Version)
	require.NoError(t, err)
	return s.client.Resource(mapping.Resource).Namespace(object.GetNamespace())
}

func create(ctx context.Context, client dynamic.ResourceInterface, object *unstructured.Unstructured, terminating bool) error {
	created, err := client.Create(ctx, object, metav1.CreateOptions{FieldValidation: "Strict"})
	if err != nil {
		return err
	}
	if status, found := object.Object["status"]; found {
		created.Object["status"] = status
		if _, err := client.UpdateStatus(ctx, created, metav1.UpdateOptions{FieldValidation: "Strict"}); err != nil {
			return err
		}
	}
	if terminating {
		return client.Delete(ctx, object.GetName(), *metav1.NewDeleteOptions(3600))
	}
	return nil
}

func decode(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	require.NoError(t, err, text)
	object := &unstructured.Unstructured{}
	require.NoError(t, object.UnmarshalJSON(data), text)
	return object
}
