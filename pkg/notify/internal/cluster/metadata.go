package cluster

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
)

// objects reads and patches the metadata of one resource's objects.
type objects struct {
	client   rest.Interface
	resource schema.GroupVersionResource
	// namespace is empty for all, or for a kind that has none.
	namespace string
}

// apiPath returns where a group's version is served.
func apiPath(version schema.GroupVersion) string {
	if version.Group == "" {
		return "/api/" + version.Version
	}
	return "/apis/" + version.String()
}

// request asks for metadata only. The suffix is "List" for a list, and empty for one object.
func (o objects) request(start *rest.Request, suffix string) *rest.Request {
	return start.AbsPath(apiPath(o.resource.GroupVersion())).NamespaceIfScoped(o.namespace, o.namespace != "").Resource(o.resource.Resource).
		SetHeader("Accept", "application/json;as=PartialObjectMetadata"+suffix+";g=meta.k8s.io;v=v1")
}

func (o objects) get(ctx context.Context, name string) (*metav1.PartialObjectMetadata, error) {
	found := &metav1.PartialObjectMetadata{}
	return found, o.request(o.client.Get(), "").Name(name).Timeout(requestTimeout).Do(ctx).Into(found)
}

func (o objects) patch(ctx context.Context, name string, merge []byte) error {
	return o.request(o.client.Patch(types.MergePatchType), "").Name(name).Body(merge).Timeout(requestTimeout).Do(ctx).Error()
}

func (o objects) list(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	return o.request(o.client.Get(), "List").VersionedParams(&options, metav1.ParameterCodec).Timeout(requestTimeout).Do(ctx).Get()
}
