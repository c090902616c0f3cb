package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"strings"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"
)

// resource is a type of object, and its place in the API.
type resource struct{ apiVersion, kind, plural string }

func (r resource) path(namespace string) string {
	root := "/api"
	if strings.Contains(r.apiVersion, "/") {
		root = "/apis"
	}
	if namespace == "" {
		return path.Join(root, r.apiVersion, r.plural)
	}
	return path.Join(root, r.apiVersion, "namespaces", namespace, r.plural)
}

func (r resource) groupVersionKind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(r.apiVersion, r.kind)
}

// object is something to write to the API server. Those of built-in kinds have their Go types, since
// they then travel as protobuf and load faster.
type object struct {
	resource
	value interface {
		metav1.Object
		runtime.Object
	}
	// separateStatus says that its status takes a request of its own.
	separateStatus bool
}

// mustParse reads YAML that is part of this program.
func mustParse[T any](text string) (value T) {
	if err := yaml.Unmarshal([]byte(text), &value); err != nil {
		panic(fmt.Sprintf("%v in %s", err, text))
	}
	return value
}

// custom returns an object of a custom resource. Its spec and status are YAML, and the status may be empty.
func custom(r resource, a app, spec, status string) object {
	value := &unstructured.Unstructured{Object: map[string]any{"spec": mustParse[any](spec)}}
	value.SetGroupVersionKind(r.groupVersionKind())
	value.SetNamespace(a.namespace)
	value.SetName(a.name)
	value.SetLabels(a.labels)
	value.SetAnnotations(a.annotations)
	markApplied(value)
	if status != "" {
		value.Object["status"] = mustParse[any](status)
	}
	return object{resource: r, value: value, separateStatus: status != ""}
}

func (st *stage) request(method string, o object, below ...string) *rest.Request {
	return st.api.Client.CoreV1().RESTClient().Verb(method).AbsPath(o.path(o.value.GetNamespace())).Suffix(below...)
}

// create writes objects and then their status, under two field managers as in a real cluster.
func (st *stage) create(ctx context.Context, objects ...object) error {
	for _, o := range objects {
		request := st.request(http.MethodPost, o).Param("fieldManager", "helm")
		if value, isCustom := o.value.(*unstructured.Unstructured); isCustom {
			body, _ := value.MarshalJSON() // It was parsed from YAML.
			request.SetHeader("Content-Type", runtime.ContentTypeJSON).Body(body)
		} else {
			request.Body(o.value)
		}
		err := request.Do(ctx).Error()
		if err == nil && o.separateStatus {
			err = st.writeStatus(ctx, o)
		}
		if err != nil {
			return fmt.Errorf("cannot create the %s %s: %w", o.kind, o.value.GetName(), err)
		}
	}
	return nil
}

func (st *stage) writeSpec(ctx context.Context, o object) error {
	return st.write(ctx, o, "spec", "helm", o.value.GetName())
}

func (st *stage) writeStatus(ctx context.Context, o object) error {
	return st.write(ctx, o, "status", "controller", o.value.GetName(), "status")
}

// write updates an object in one request. A custom resource is patched in the given field, because
// replacing it would need its resourceVersion.
func (st *stage) write(ctx context.Context, o object, field, manager string, below ...string) error {
	value, isCustom := o.value.(*unstructured.Unstructured)
	if !isCustom {
		return st.request(http.MethodPut, o, below...).Param("fieldManager", manager).Body(o.value).Do(ctx).Error()
	}
	patch, _ := json.Marshal(map[string]any{field: value.Object[field]}) // It was parsed from YAML.
	request := st.request(http.MethodPatch, o, below...).Param("fieldManager", manager)
	return request.SetHeader("Content-Type", string(types.MergePatchType)).Body(patch).Do(ctx).Error()
}

// delete removes objects at once, since no kubelet is there to end a Pod.
func (st *stage) delete(ctx context.Context, objects ...object) error {
	for _, o := range objects {
		if err := st.request(http.MethodDelete, o, o.value.GetName()).Param("gracePeriodSeconds", "0").Do(ctx).Error(); err != nil {
			return err
		}
	}
	return nil
}

// each calls do for several items at a time, and stops at the first failure.
func each[T any](items []T, do func(T) error) error {
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(12)
	for _, item := range items {
		if failed.Err() == nil {
			group.Go(func() error { return do(item) })
		}
	}
	return group.Wait()
}
