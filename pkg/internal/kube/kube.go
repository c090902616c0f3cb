// Package kube finds the cluster that a command is to talk to.
package kube

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// Options select a cluster and bound the load on it.
type Options struct {
	// Kubeconfig is a file. Without one it is $KUBECONFIG, ~/.kube/config or the Pod's own account.
	Kubeconfig string
	// Context and Server replace the kubeconfig's current context and its address.
	Context, Server string
	// QPS and Burst limit the requests of each client.
	QPS   float32
	Burst int
	// Timeout bounds every request but a watch or a page of a listing. Zero means no bound.
	Timeout   time.Duration
	UserAgent string
}

// Cluster says how to reach one API server.
type Cluster struct {
	// Config asks for protobuf. The dynamic client changes that to JSON by itself.
	Config *rest.Config
	// Namespace is the one that the process runs in: $RUNTIME_NAMESPACE, else that of the
	// kubeconfig's context or of the Pod.
	Namespace string
}

// Load reads the configuration. It sends no request.
func Load(options Options) (*Cluster, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = options.Kubeconfig
	rules.MigrationRules = nil // They would copy files in the home directory.
	overrides := &clientcmd.ConfigOverrides{CurrentContext: options.Context}
	overrides.ClusterInfo.Server = options.Server
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides)

	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no cluster found: give --kubeconfig, set KUBECONFIG, or run in a Pod with a service account token")
	}
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	namespace, _, err := loader.Namespace()
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}

	config.QPS = options.QPS
	config.Burst = options.Burst
	config.UserAgent = options.UserAgent
	config.ContentType = runtime.ContentTypeProtobuf
	config.AcceptContentTypes = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON
	if options.Timeout > 0 {
		config.Wrap(func(next http.RoundTripper) http.RoundTripper { return deadline{next, options.Timeout} })
	}
	return &Cluster{Config: config, Namespace: cmp.Or(os.Getenv("RUNTIME_NAMESPACE"), namespace)}, nil
}

// Account returns the service account whose token is mounted in the Pod, or "" outside a Pod. The
// token is not verified, so the result serves only to tell one installation from another.
func (c *Cluster) Account() string {
	parts := strings.Split(c.Config.BearerToken, ".")
	if c.Config.BearerTokenFile == "" || len(parts) != 3 {
		return ""
	}
	var claims struct {
		Subject string `json:"sub"`
	}
	if payload, err := base64.RawURLEncoding.DecodeString(parts[1]); err != nil || json.Unmarshal(payload, &claims) != nil {
		return ""
	}
	return claims.Subject
}

// deadline stands in for [rest.Config.Timeout], which would cut watches off too.
type deadline struct {
	next    http.RoundTripper
	timeout time.Duration
}

func (d deadline) RoundTrip(request *http.Request) (*http.Response, error) {
	// An informer ends a watch or a listing only when no data arrives, so that it can finish on a slow link.
	query := request.URL.Query()
	if query.Get("watch") == "true" || query.Has("limit") {
		return d.next.RoundTrip(request)
	}
	ctx, cancel := context.WithTimeout(request.Context(), d.timeout)
	response, err := d.next.RoundTrip(request.WithContext(ctx))
	if err != nil {
		cancel()
		return nil, err
	}
	response.Body = cancelOnClose{response.Body, cancel}
	return response, nil
}

// WrappedRoundTripper lets client-go reach the transport to close its idle connections.
func (d deadline) WrappedRoundTripper() http.RoundTripper { return d.next }

type cancelOnClose struct {
	io.ReadCloser
	cancel context.CancelFunc
}

func (c cancelOnClose) Close() error {
	defer c.cancel()
	return c.ReadCloser.Close()
}
