package crdstatus

import (
	"cmp"
	"context"
	"path"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/internal/informer"
	"github.com/hostmaster-dns/hostmaster/source/crd"
)

const fieldManager = "hostmaster"

// api makes the requests.
type api struct {
	objects    informer.Collection
	namespaces []string
	kind       metav1.GroupVersionKind
}

func newAPI(o Options) api {
	a := api{
		namespaces: o.Namespaces,
		kind:       metav1.GroupVersionKind{Group: o.Resource.Group, Version: o.Resource.Versions[0], Kind: o.Resource.Kind},
	}
	if len(a.namespaces) == 0 {
		a.namespaces = []string{metav1.NamespaceAll}
	}
	a.objects = informer.Collection{
		Client: o.Client, LabelSelector: o.LabelSelector, Timeout: cmp.Or(max(0, o.Timeout), 30*time.Second),
		Resource: informer.Resource{
			Group: a.kind.Group, Plural: o.Resource.Plural, Versions: []string{a.kind.Version},
			New: func() metav1.Object { return &unstructured.Unstructured{} },
		},
	}
	return a
}

// each lists the objects.
func (a api) each(ctx context.Context, visit func(resource string, object *unstructured.Unstructured)) error {
	for _, namespace := range a.namespaces {
		objects := a.objects
		objects.Namespace = namespace
		err := objects.Each(ctx, func(object metav1.Object, _ error) {
			visit(path.Join(crd.Label, object.GetNamespace(), object.GetName()), object.(*unstructured.Unstructured))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (a api) get(ctx context.Context, resource string) ([]byte, error) {
	return a.send(ctx, a.about(a.objects.Client.Get(), resource))
}

func (a api) updateStatus(ctx context.Context, resource string, object *unstructured.Unstructured) error {
	body, err := object.MarshalJSON()
	if err != nil {
		return err
	}
	request := a.about(a.objects.Client.Put(), resource).SubResource("status").Param("fieldManager", fieldManager)
	_, err = a.send(ctx, request.SetHeader("Content-Type", "application/json").Body(body))
	return err
}

// openAPI returns the description of the objects' API group, which every account may read.
func (a api) openAPI(ctx context.Context) ([]byte, error) {
	return a.send(ctx, a.objects.Client.Get().AbsPath("/openapi/v3/apis", a.kind.Group, a.kind.Version))
}

// about points a request at one object.
func (a api) about(request *rest.Request, resource string) *rest.Request {
	namespace := endpoint.NamespaceOf(resource)
	return request.AbsPath("/apis", a.kind.Group, a.kind.Version).NamespaceIfScoped(namespace, namespace != "").
		Resource(a.objects.Plural).Name(path.Base(resource))
}

func (a api) send(ctx context.Context, request *rest.Request) ([]byte, error) {
	result := request.SetHeader("Accept", "application/json").Timeout(a.objects.Timeout).Do(ctx)
	body, _ := result.Raw() // Error has the server's own message.
	return body, result.Error()
}
