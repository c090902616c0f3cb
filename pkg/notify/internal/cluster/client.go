// Package cluster is all that notify asks of the API server. It is built on plain REST clients,
// because importing client-go's typed ones costs every command megabytes at start.
package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/sirupsen/logrus"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	expiring "k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/rest"

	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
)

// requestTimeout bounds a request whose caller sets no shorter deadline.
const requestTimeout = 30 * time.Second

// Client reaches one API server. Each kind of work has its own rate limit, so that none starves another.
type Client struct {
	// Kinds finds the resource of a kind.
	Kinds *Kinds

	log                   logrus.FieldLogger
	namespace             string
	ours, secrets, events *rest.RESTClient
	// watched reads the labels of the objects that Alerts name. touched reads and patches those that Receivers name.
	watched, touched *rest.RESTClient
	// reviews asks what this account may do, and permissions holds the recent answers.
	reviews     *rest.RESTClient
	permissions *expiring.Expiring
}

// New returns a client whose watches cover namespace, or all if it is empty. It sends no request.
func New(config *rest.Config, namespace string, log logrus.FieldLogger) (*Client, error) {
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(corev1.SchemeGroupVersion, &corev1.Secret{})
	metav1.AddToGroupVersion(scheme, corev1.SchemeGroupVersion)
	if err := errors.Join(v1.AddToScheme(scheme), authorizationv1.AddToScheme(scheme), metav1.AddMetaToScheme(scheme)); err != nil {
		return nil, err
	}
	config = rest.CopyConfig(config)
	config.ContentConfig = rest.ContentConfig{NegotiatedSerializer: serializer.NewCodecFactory(scheme).WithoutConversion()}
	transport, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	restFor := func(path string, version schema.GroupVersion) (client *rest.RESTClient) {
		own := rest.CopyConfig(config)
		own.APIPath = path
		own.GroupVersion = &version
		if err == nil {
			client, err = rest.RESTClientForConfigAndClient(own, transport)
		}
		return client
	}
	core := func() *rest.RESTClient { return restFor("/api", corev1.SchemeGroupVersion) }
	c := &Client{
		Kinds: newKinds(core()), namespace: namespace, log: log,
		ours: restFor("/apis", v1.GroupVersion()), secrets: core(), events: core(), watched: core(), touched: core(),
		reviews: restFor("/apis", authorizationv1.SchemeGroupVersion), permissions: expiring.NewExpiring(),
	}
	return c, err
}

// IsPermanent reports whether a retry would fail in the same way. An unreachable API server is not permanent.
func IsPermanent(err error) bool {
	return errors.Is(err, errUnknownKind) || errors.Is(err, ErrSecret) ||
		apierrors.IsNotFound(err) || apierrors.IsForbidden(err) || apierrors.IsMethodNotSupported(err)
}

// SetStatus replaces the status of one of our objects, unless a new object has replaced it under the same name.
func (c *Client) SetStatus(ctx context.Context, resource string, object metav1.Object, status v1.ReceiverStatus) error {
	type operation struct {
		Op    string `json:"op"`
		Path  string `json:"path"`
		Value any    `json:"value"`
	}
	patch, err := json.Marshal([]operation{{"test", "/metadata/uid", object.GetUID()}, {"add", "/status", status}})
	if err != nil {
		return err
	}
	return c.ours.Patch(types.JSONPatchType).Namespace(object.GetNamespace()).Resource(resource).Name(object.GetName()).
		SubResource("status").Body(patch).Timeout(requestTimeout).Do(ctx).Error()
}
