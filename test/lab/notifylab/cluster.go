// Package notifylab is what tests and benchmarks of `hostmaster notify` need around it: its
// resources in a real API server, and a service that keeps what it is sent.
package notifylab

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	apiruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/dynamic"

	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
	"github.com/hostmaster-dns/hostmaster/test/lab"
	"github.com/hostmaster-dns/hostmaster/test/lab/apiserver"
)

// Cluster is an API server that has the CRDs.
type Cluster struct {
	*apiserver.Server
	Dynamic dynamic.Interface
}

// Install applies deploy/crds, and returns once they are served. It may be called again.
func Install(ctx context.Context, server *apiserver.Server) (*Cluster, error) {
	client, err := dynamic.NewForConfig(server.Config)
	if err != nil {
		return nil, err
	}
	c := &Cluster{Server: server, Dynamic: client}
	_, here, _, _ := runtime.Caller(0)
	for _, resource := range []string{"alerts", "providers", "receivers"} {
		manifest, err := os.ReadFile(filepath.Join(here, "../../../../deploy/crds", v1.Group+"_"+resource+".yaml"))
		if err != nil {
			return nil, err
		}
		if err := c.Apply(ctx, "", string(manifest)); err != nil {
			return nil, err
		}
		if err := lab.Await(func() error {
			_, err := client.Resource(v1.GroupVersion().WithResource(resource)).List(ctx, metav1.ListOptions{Limit: 1})
			return err
		}); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// Apply creates or replaces the objects of a YAML stream in a namespace. The apiVersion may be left
// out of a Secret and of our own kinds.
func (c *Cluster) Apply(ctx context.Context, namespace, manifests string) error {
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifests))
	for {
		var object unstructured.Unstructured
		if err := decoder.Decode(&object.Object); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch {
		case object.Object == nil:
			continue
		case object.GetKind() == "Secret":
			object.SetAPIVersion("v1")
		case object.GetAPIVersion() == "":
			object.SetAPIVersion(v1.GroupVersion().String())
		}
		object.SetNamespace(namespace)
		resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
		options := metav1.ApplyOptions{FieldManager: "lab", Force: true}
		if _, err := c.Dynamic.Resource(resource).Namespace(namespace).Apply(ctx, object.GetName(), &object, options); err != nil {
			return err
		}
	}
}

// resource takes the kind/name of one of our objects, such as "alert/dns".
func (c *Cluster) resource(namespace, id string) (dynamic.ResourceInterface, string) {
	kind, name, _ := strings.Cut(id, "/")
	return c.Dynamic.Resource(v1.GroupVersion().WithResource(kind + "s")).Namespace(namespace), name
}

// Remove deletes one of our objects, given as kind/name.
func (c *Cluster) Remove(ctx context.Context, namespace, id string) error {
	objects, name := c.resource(namespace, id)
	return objects.Delete(ctx, name, metav1.DeleteOptions{})
}

// Status is that of any of the three kinds.
type Status struct {
	v1.ReceiverStatus
	// Ready is zero until the present generation has the condition.
	Ready metav1.Condition
}

// Status reads the status of one of our objects, given as kind/name.
func (c *Cluster) Status(ctx context.Context, namespace, id string) (status Status, err error) {
	objects, name := c.resource(namespace, id)
	object, err := objects.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return status, err
	}
	fields, _, _ := unstructured.NestedMap(object.Object, "status")
	err = apiruntime.DefaultUnstructuredConverter.FromUnstructured(fields, &status.ReceiverStatus)
	if ready := meta.FindStatusCondition(status.Conditions, v1.ConditionReady); ready != nil && status.ObservedGeneration == object.GetGeneration() {
		status.Ready = *ready
	}
	return status, err
}

// Await waits until the Ready condition of one of our objects has this reason.
func (c *Cluster) Await(ctx context.Context, namespace, id, reason string) (status Status, err error) {
	err = lab.Await(func() (err error) {
		if status, err = c.Status(ctx, namespace, id); err == nil && status.Ready.Reason != reason {
			err = fmt.Errorf("%s has the reason %q and not %s: %s", id, status.Ready.Reason, reason, status.Ready.Message)
		}
		return err
	})
	return status, err
}

// Permissions returns what notify needs, in one namespace or, for "", in all.
func Permissions(namespace string) []apiserver.Right {
	permission := func(group, resource string, verbs ...string) apiserver.Right {
		return apiserver.Right{Namespace: namespace, Group: group, Resource: resource, Verbs: verbs}
	}
	permissions := []apiserver.Right{
		permission("", "secrets", "get", "list", "watch"), permission("events.k8s.io", "events", "create"),
		permission("networking.k8s.io", "ingresses", "get", "list", "watch", "patch"),
	}
	for _, resource := range []string{"alerts", "providers", "receivers"} {
		permissions = append(permissions, permission(v1.Group, resource, "list", "watch"), permission(v1.Group, resource+"/status", "patch"))
	}
	return permissions
}
