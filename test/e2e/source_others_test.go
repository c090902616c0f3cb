package e2e

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/restmapper"

	"github.com/hostmaster-dns/hostmaster/test/lab"
	"github.com/hostmaster-dns/hostmaster/test/lab/apiserver"
)

// customWorld is a world with other projects' kinds. Its objects are in the namespace shop.
type customWorld struct{ *world }

func parseObjects(t *testing.T, text string) (objects []*unstructured.Unstructured) {
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(text)); ; {
		object := &unstructured.Unstructured{}
		err := decoder.Decode(&object.Object)
		if errors.Is(err, io.EOF) {
			return objects
		}
		require.NoError(t, err)
		if object.Object != nil {
			objects = append(objects, object)
		}
	}
}

// change calls act on the object of a manifest, as soon as its kind is served.
func (w customWorld) change(object *unstructured.Unstructured, act func(dynamic.ResourceInterface) error) {
	w.Helper()
	var mapping *meta.RESTMapping
	require.NoError(w, lab.Await(func() error {
		groups, err := restmapper.GetAPIGroupResources(w.cluster.Client.Discovery())
		if err != nil {
			return err
		}
		kind := object.GroupVersionKind()
		mapping, err = restmapper.NewDiscoveryRESTMapper(groups).RESTMapping(kind.GroupKind(), kind.Version)
		return err
	}))
	if mapping.Scope == meta.RESTScopeNamespace {
		object.SetNamespace(w.real("shop"))
	}
	require.NoError(w, act(dynamic.NewForConfigOrDie(w.cluster.Config).Resource(mapping.Resource).Namespace(object.GetNamespace())))
}

func (w customWorld) applyObjects(objects ...*unstructured.Unstructured) {
	w.Helper()
	options := metav1.ApplyOptions{FieldManager: "test", Force: true}
	for _, object := range objects {
		w.change(object, func(client dynamic.ResourceInterface) error {
			_, err := client.Apply(w.Context(), object.GetName(), object, options)
			if err != nil || object.Object["status"] == nil || object.GetKind() == "CustomResourceDefinition" {
				return err
			}
			_, err = client.ApplyStatus(w.Context(), object.GetName(), object, options)
			if apierrors.IsNotFound(err) {
				return nil // Its status is no subresource, and has been written.
			}
			return err
		})
	}
}

func (w customWorld) apply(manifests ...string) {
	w.Helper()
	w.applyObjects(parseObjects(w.T, strings.Join(manifests, "\n"))...)
}

func (w customWorld) discard(manifest string) {
	w.Helper()
	object := parseObjects(w.T, manifest)[0]
	w.change(object, func(client dynamic.ResourceInterface) error {
		return client.Delete(w.Context(), object.GetName(), metav1.DeleteOptions{})
	})
}

// installCRDs installs the CRDs of kinds given as KIND.VERSION.GROUP. They are the projects' own if
// SOURCE_CRDS names a folder, and otherwise stand-ins without a schema.
func (w customWorld) installCRDs(kinds ...string) {
	var published []*unstructured.Unstructured
	folder := os.Getenv("SOURCE_CRDS")
	if folder == "" {
		w.Log("Using stand-in CRDs. Set SOURCE_CRDS to a folder of the projects' own to use those.")
	} else {
		paths, err := filepath.Glob(filepath.Join(folder, "*.yaml"))
		require.NoError(w, err)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			require.NoError(w, err)
			published = append(published, parseObjects(w.T, string(text))...)
		}
	}
	for _, kind := range kinds {
		parts := strings.SplitN(kind, ".", 3)
		plural := strings.Replace(strings.ToLower(parts[0])+"s", "proxys", "proxies", 1)
		if folder == "" {
			w.apply(standInCRD(parts[0], plural, parts[1], parts[2], "Namespaced"))
			continue
		}
		i := slices.IndexFunc(published, func(crd *unstructured.Unstructured) bool { return crd.GetName() == plural+"."+parts[2] })
		require.GreaterOrEqual(w, i, 0, "%s has no CRD of %s", folder, kind)
		w.applyObjects(published[i])
	}
}

func standInCRD(kind, plural, version, group, scope string) string {
	return fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[2]s.%[4]s},
		spec: {group: %[4]s, scope: %[5]s, names: {kind: %[1]s, plural: %[2]s}, versions: [{name: %[3]s, served: true, storage: true,
		schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`, kind, plural, version, group, scope)
}

// customObject returns a manifest. In its annotations, "dns/" stands for the prefix.
func customObject(apiVersion, kind, name, annotations, rest string) string {
	annotations = strings.ReplaceAll(annotations, "dns/", "external-dns.kubernetes.io/")
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {name: %s, annotations: {%s}}, %s}\n", apiVersion, kind, name, annotations, rest)
}

func (w customWorld) awaitEventOf(kind, pattern string) {
	w.Helper()
	require.NoError(w, lab.Await(func() error {
		options := metav1.ListOptions{FieldSelector: "involvedObject.uid!=,involvedObject.apiVersion!=,involvedObject.kind=" + kind}
		events, err := w.cluster.Client.CoreV1().Events("").List(w.Context(), options)
		if err != nil {
			return err
		}
		var lines []string
		for _, e := range events.Items {
			lines = append(lines, e.Reason+" "+e.Message)
		}
		if !slices.ContainsFunc(lines, regexp.MustCompile(pattern).MatchString) {
			return fmt.Errorf("no Event of a %s matches %s: %q", kind, pattern, lines)
		}
		return nil
	}))
}

// wantResources checks the resources that the ownership records name.
func (w customWorld) wantResources(want ...string) {
	w.Helper()
	lines, err := w.records(true)
	require.NoError(w, err)
	var got []string
	for _, match := range regexp.MustCompile(`resource=([^",]*)`).FindAllStringSubmatch(strings.Join(lines, "\n"), -1) {
		got = append(got, shortNames(match[1]))
	}
	assert.ElementsMatch(w, want, got)
}

func TestOtherSources(t *testing.T) {
	t.Parallel()
	cluster, err := apiserver.Start(apiserver.Options{})
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	for name, test := range map[string]func(customWorld){
		"istio": istioSources, "traefik": traefikSource, "contour": contourSource, "openshift": openshiftSource, "unstructured": unstructuredSource,
	} {
		t.Run(name, func(t *testing.T) {
			w := customWorld{newWorldIn(t, cluster, startBIND(t))}
			w.use("--deletion-delay=0s")
			test(w)
		})
	}
}

func istioSources(w customWorld) {
	w.installCRDs("Gateway.v1.networking.istio.io", "VirtualService.v1.networking.istio.io")
	w.use("--source=istio-gateway", "--source=istio-virtualservice")
	balancer := func(address string) string {
		return customObject("v1", "Service", "lb", "", "spec: {type: LoadBalancer, selector: {istio: edge}, ports: [{port: 80}]}, "+
			"status: {loadBalancer: {ingress: [{ip: "+address+"}]}}")
	}
	gateway := func(annotations string) string {
		return customObject("networking.istio.io/v1", "Gateway", "edge", annotations,
			`spec: {selector: {istio: edge}, servers: [{port: {number: 80, name: http, protocol: HTTP}, hosts: ["./*.example.com"]}]}`)
	}
	records := func(address string) []string {
		return []string{"*.example.com A " + address, "www.example.com A " + address}
	}
	w.apply(balancer("192.0.2.1"), gateway(""),
		customObject("networking.istio.io/v1", "VirtualService", "web", "", "spec: {gateways: [edge], hosts: [www.example.com]}"))
	p := w.start()
	w.await(records("192.0.2.1")...)
	w.wantResources("gateway/shop/edge", "virtualservice/shop/web")
	w.apply(balancer("192.0.2.2"))
	w.await(records("192.0.2.2")...)
	assert.Regexp(w, `(?s)Gateway shop\S*/edge.*Service shop\S*/lb`, w.run("explain", "www.example.com").exits(0).Output())

	w.apply(gateway("dns/ingress: alb"))
	w.awaitEventOf("Gateway", "^NoAddress .*Ingress .*alb.*it does not exist")
	w.awaitEventOf("VirtualService", "^NoAddress .*Ingress .*alb.*it does not exist")
	w.want(records("192.0.2.2")...)
	w.put(web("shop/alb", "unread.example.com", "192.0.2.3"))
	w.await(records("192.0.2.3")...)
	w.discard(gateway(""))
	w.await("www.example.com A 192.0.2.3")
	p.Stop()
	w.idle(0).says("www.example.com", "it does not exist")
}

func traefikSource(w customWorld) {
	install := func(group string) {
		w.installCRDs("IngressRoute.v1alpha1."+group, "IngressRouteTCP.v1alpha1."+group, "IngressRouteUDP.v1alpha1."+group)
	}
	route := func(group, annotations, rule string) string {
		return customObject(group+"/v1alpha1", "IngressRoute", "web", annotations, fmt.Sprintf("spec: {routes: [{kind: Rule, match: %q}]}", rule))
	}
	const target = "dns/target: 192.0.2.1"
	records := []string{"tcp.example.com A 192.0.2.1", "udp.example.com A 192.0.2.1", "www.example.com A 192.0.2.1"}
	install("traefik.io")
	w.use("--source=traefik-proxy")
	w.once(1, "--traefik-disable-new").says("nothing to read")
	current := route("traefik.io", target, "Host(`www.example.com`) && !Host(`not.example.com`)")
	w.apply(current,
		customObject("traefik.io/v1alpha1", "IngressRouteTCP", "web", target, "spec: {routes: [{match: 'HostSNI(`tcp.example.com`)'}]}"),
		customObject("traefik.io/v1alpha1", "IngressRouteUDP", "web", target+", dns/hostname: udp.example.com", "spec: {routes: []}"))
	w.sync()
	w.want(records...)
	w.wantResources("ingressroute/shop/web", "ingressroutetcp/shop/web", "ingressrouteudp/shop/web")
	w.run("explain", "not.example.com").says("its matcher is negated")

	// The group that is missing may hide any object, so nothing is deleted until it can be read.
	w.discard(current)
	w.use("--traefik-enable-legacy")
	w.idle(1).says("traefik.containo.us", "install its CRD")
	install("traefik.containo.us")
	w.apply(current, route("traefik.containo.us", target, "Host(`www.example.com`, `old.example.com`)"))
	w.start()
	records = append([]string{"old.example.com A 192.0.2.1"}, records...)
	w.await(records...)
	w.discard(current)
	w.hold(time.Second, records...)
	w.apply(route("traefik.containo.us", target, "Host(`www.example.com`"))
	w.awaitEventOf("IngressRoute", "is not a Traefik rule")
	w.want(records...)
	w.discard(route("traefik.containo.us", "", ""))
	w.await("tcp.example.com A 192.0.2.1", "udp.example.com A 192.0.2.1")
}

func contourSource(w customWorld) {
	proxy := func(addresses string) string {
		return customObject("projectcontour.io/v1", "HTTPProxy", "web", "",
			"spec: {virtualhost: {fqdn: www.example.com}}, status: {currentStatus: valid, loadBalancer: {ingress: ["+addresses+"]}}")
	}
	w.installCRDs("HTTPProxy.v1.projectcontour.io")
	w.put(web("shop/web", "www.example.com", "192.0.2.1"))
	w.apply(proxy("{ip: 192.0.2.2}"))
	w.sync()
	w.start("--source=ingress", "--source=contour-httpproxy").says("www.example.com")
	w.remove("shop/web")
	w.await("www.example.com A 192.0.2.2")
	w.wantResources("HTTPProxy/shop/web")
	w.apply(proxy(""))
	w.awaitEventOf("HTTPProxy", "^NoAddress .*Contour has written none")
	w.want("www.example.com A 192.0.2.2")
	w.discard(proxy(""))
	w.await()
}

func openshiftSource(w customWorld) {
	const record = "www.example.com CNAME router.example.net"
	route := func(answers string) string {
		return customObject("route.openshift.io/v1", "Route", "web", "", "spec: {subdomain: www, to: {kind: Service, name: web}}, status: {ingress: ["+answers+"]}")
	}
	w.installCRDs("Route.v1.route.openshift.io")
	w.use("--source=openshift-route", "--openshift-router-name=public")
	w.apply(route(`{host: www.example.com, routerName: public, routerCanonicalHostname: router.example.net, conditions: [{type: Admitted, status: "True"}]}`))
	p := w.start()
	w.await(record)
	w.wantResources("route/shop/web")
	w.apply(route(""))
	w.awaitEventOf("Route", "^NoAddress .*no router has admitted it")
	p.Stop()
	w.idle(0).says("www.example.com", "no router has admitted it")
	w.want(record)
	w.start("--empty-target-grace=1s")
	w.await()
}

func unstructuredSource(w customWorld) {
	w.use("--source=unstructured", "--unstructured-resource=configmaps.v1", "--unstructured-resource=redises.v1.lab.example.com",
		"--unstructured-resource=machines.v1.late.example.com", "--fqdn-template={{.Name}}.{{.Kind}}.example.com", "--target-template={{.Status.address}}")
	w.apply(standInCRD("Redis", "redises", "v1", "lab.example.com", "Cluster"),
		customObject("lab.example.com/v1", "Redis", "cache", "", "status: {address: 192.0.2.1}"),
		customObject("v1", "ConfigMap", "web", "dns/hostname: www.example.com, dns/target: 192.0.2.2", "data: {}"))
	w.once(1).says("machines.late.example.com", "install its CRD")
	w.start().says("install its CRD")
	w.apply(standInCRD("Machine", "machines", "v1", "late.example.com", "Namespaced"),
		customObject("late.example.com/v1", "Machine", "one", "", "status: {address: 192.0.2.3}"))
	records := []string{"cache.redis.example.com A 192.0.2.1", "one.machine.example.com A 192.0.2.3", "www.example.com A 192.0.2.2"}
	w.await(records...)
	w.wantResources("redis//cache", "machine/shop/one", "configmap/shop/web")
	w.run("explain", "redis/cache").exits(0).says("cache.redis.example.com")
	w.apply(customObject("lab.example.com/v1", "Redis", "cache", "", "status: {phase: restarting}"),
		customObject("late.example.com/v1", "Machine", "one", "", "status: {phase: restarting}"))
	w.awaitEventOf("Redis", "^NoAddress ")
	w.awaitEventOf("Machine", "^NoAddress ")
	w.want(records...)
}
