// Package gatewaylab installs the Gateway API's own CRDs in a test cluster, and writes its objects
// as their authors and a Gateway controller would.
package gatewaylab

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/dynamic"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/hostmaster-dns/hostmaster/test/lab"
	"github.com/hostmaster-dns/hostmaster/test/lab/apiserver"
)

// Accepted is the YAML of the conditions of a route's parent, a ListenerSet or a listener that is accepted.
const Accepted = `[{type: Accepted, status: "True", reason: Accepted, message: "", lastTransitionTime: "2026-01-01T00:00:00Z"}]`

// Install applies the CRDs of some resources, such as "gateways", from the channel "standard" or
// "experimental" of the module that we depend on. It returns once they are served.
func Install(ctx context.Context, server *apiserver.Server, channel string, resources ...string) error {
	module, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/gateway-api").Output()
	if err != nil {
		return fmt.Errorf("cannot find the module of the Gateway API: %w", err)
	}
	folder := filepath.Join(strings.TrimSpace(string(module)), "config", "crd", channel)
	for _, resource := range resources {
		manifest, err := os.ReadFile(filepath.Join(folder, gatewayv1.GroupName+"_"+resource+".yaml"))
		if err != nil {
			return err
		}
		if err := Apply(ctx, server, string(manifest)); err != nil {
			return err
		}
		err = lab.Await(func() error {
			return server.Client.RESTClient().Get().AbsPath("/apis", gatewayv1.GroupName, "v1", resource).Do(ctx).Error()
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Apply creates or replaces the objects of a YAML stream, and then the status of each that has one.
// The apiVersion may be left out for v1 of the Gateway API.
func Apply(ctx context.Context, server *apiserver.Server, manifests string) error {
	return each(server, manifests, func(client dynamic.ResourceInterface, object *unstructured.Unstructured) error {
		options := metav1.ApplyOptions{FieldManager: "lab", Force: true}
		_, err := client.Apply(ctx, object.GetName(), object, options)
		if err == nil && object.Object["status"] != nil && object.GetNamespace() != "" {
			_, err = client.ApplyStatus(ctx, object.GetName(), object, options)
		}
		return err
	})
}

// Delete deletes the objects of a YAML stream.
func Delete(ctx context.Context, server *apiserver.Server, manifests string) error {
	return each(server, manifests, func(client dynamic.ResourceInterface, object *unstructured.Unstructured) error {
		return client.Delete(ctx, object.GetName(), metav1.DeleteOptions{})
	})
}

func each(server *apiserver.Server, manifests string, visit func(dynamic.ResourceInterface, *unstructured.Unstructured) error) error {
	client, err := dynamic.NewForConfig(server.Config)
	if err != nil {
		return err
	}
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifests))
	for {
		var object unstructured.Unstructured
		err := decoder.Decode(&object.Object)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case object.Object == nil:
			continue
		case object.GetAPIVersion() == "":
			object.SetAPIVersion(gatewayv1.GroupVersion.String())
		}
		resource := object.GroupVersionKind().GroupVersion().WithResource(strings.ToLower(object.GetKind()) + "s")
		if err := visit(client.Resource(resource).Namespace(object.GetNamespace()), &object); err != nil {
			return fmt.Errorf("%s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
}

// Gateway returns the YAML of a Gateway with one IP address, or none if that is empty. Its ID is
// namespace/name, and spec has all but its class.
func Gateway(id, spec, address string) string {
	if address != "" {
		address = "{type: IPAddress, value: " + address + "}"
	}
	return fmt.Sprintf("---\n{%s, spec: {gatewayClassName: lab, %s}, status: {addresses: [%s]}}\n", header("Gateway", id), spec, address)
}

// Route returns the YAML of a route that its one parent has accepted. Parent has the fields of the
// reference, and hosts may be empty.
func Route(kind, id, parent, hosts string) string {
	spec := fmt.Sprintf("parentRefs: [{%s}], rules: [{backendRefs: [{name: web, port: 80}]}]", parent)
	if hosts != "" {
		spec += ", hostnames: [" + hosts + "]"
	}
	status := fmt.Sprintf("parents: [{parentRef: {%s}, controllerName: example.com/lab, conditions: %s}]", parent, Accepted)
	return fmt.Sprintf("---\n{%s, spec: {%s}, status: {%s}}\n", header(kind, id), spec, status)
}

func header(kind, id string) string {
	namespace, name, _ := strings.Cut(id, "/")
	return fmt.Sprintf("apiVersion: %s, kind: %s, metadata: {namespace: %s, name: %s}", gatewayv1.GroupVersion, kind, namespace, name)
}
