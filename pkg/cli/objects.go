package cli

import (
	"context"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	"github.com/hostmaster-dns/hostmaster/pkg/internal/kube"
)

// objectGetter reads objects of one namespace without a clientset, which would link in every API group.
type objectGetter struct {
	client    rest.Interface
	namespace string
}

func newObjectGetter(cluster *kube.Cluster, namespace string) (objectGetter, error) {
	scheme := runtime.NewScheme()
	metav1.AddToGroupVersion(scheme, corev1.SchemeGroupVersion) // for the server's errors
	client, err := kube.NewClient(cluster.Config, corev1.SchemeGroupVersion, scheme)
	return objectGetter{client: client, namespace: namespace}, err
}

// request starts a GET of a resource, such as "secrets", below an API's path, such as "/api/v1".
func (g objectGetter) request(apiPath, resource string) *rest.Request {
	return g.client.Get().AbsPath(apiPath).Namespace(g.namespace).Resource(resource).SetHeader("Accept", "application/json")
}

func (g objectGetter) get(ctx context.Context, apiPath, resource, name string, into any) error {
	return decodeResponse(g.request(apiPath, resource).Name(name).Do(ctx), into)
}

func decodeResponse(response rest.Result, into any) error {
	if err := response.Error(); err != nil {
		return err
	}
	body, _ := response.Raw() // its error is the one above
	return json.Unmarshal(body, into)
}
