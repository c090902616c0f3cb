package apiserver

import (
	"context"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"
)

// PutCore creates an object such as a Service, Pod or Node, or merges the manifest into it, and then
// writes its status.
func (s *Server) PutCore(ctx context.Context, manifest string) error {
	object, client, err := s.coreClient(manifest)
	if err != nil {
		return err
	}
	patch, err := object.MarshalJSON()
	if err != nil {
		return err
	}
	// Server-side apply would refuse a Node with two addresses of one type, which is a usual Node.
	_, err = client.Patch(ctx, object.GetName(), types.MergePatchType, patch, metav1.PatchOptions{})
	if apierrors.IsNotFound(err) {
		_, err = client.Create(ctx, object, metav1.CreateOptions{})
	}
	if err != nil || object.Object["status"] == nil {
		return err
	}
	_, err = client.Patch(ctx, object.GetName(), types.MergePatchType, patch, metav1.PatchOptions{}, "status")
	return err
}

// DeleteCore deletes the object of such a manifest at once, since no kubelet is there to end a Pod.
func (s *Server) DeleteCore(ctx context.Context, manifest string) error {
	object, client, err := s.coreClient(manifest)
	if err != nil {
		return err
	}
	return client.Delete(ctx, object.GetName(), *metav1.NewDeleteOptions(0))
}

func (s *Server) coreClient(manifest string) (*unstructured.Unstructured, dynamic.ResourceInterface, error) {
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(manifest), object); err != nil {
		return nil, nil, err
	}
	client, err := dynamic.NewForConfig(s.Config)
	if err != nil {
		return nil, nil, err
	}
	resource := object.GroupVersionKind().GroupVersion().WithResource(strings.ToLower(object.GetKind()) + "s")
	return object, client.Resource(resource).Namespace(object.GetNamespace()), nil
}
