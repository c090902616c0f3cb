package notify

import (
	"context"
	"crypto/tls"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/sirupsen/logrus"

	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
)

// Options configure a [Controller]. The zero value works.
type Options struct {
	// Namespace confines the watches to one namespace. Empty means all.
	Namespace string
	// TrustedNamespaces are those whose Alerts and Receivers may reach other namespaces, and objects
	// that have none. [v1.AnyNamespace] trusts all. Every other resource reaches only its own namespace.
	TrustedNamespaces []string
	// NoCrossNamespaceRefs trusts no namespace, whatever TrustedNamespaces says.
	NoCrossNamespaceRefs bool
	// Concurrent is the number of workers for each kind of resource, at least one. It does not
	// bound deliveries.
	Concurrent int
	// RateLimitInterval is how long an event or a signed webhook counts as a repeat. Zero turns that off.
	RateLimitInterval time.Duration

	// CacheSecrets keeps all Secrets in memory, in place of reading one when it is needed.
	CacheSecrets bool
	// DisableSecretWatch turns off the watch on Secrets with [v1.WatchLabel]. A change to one is then
	// noticed at the next interval, as for any other Secret.
	DisableSecretWatch bool

	// EventsTLS and ReceiverTLS, if set, make that server accept only TLS.
	EventsTLS, ReceiverTLS *tls.Config
	// Identity, if set, gives Providers their bearer tokens.
	Identity Identity
	// Lease, if set, says which of several replicas writes statuses. All of them serve.
	Lease Lease

	// Log and Metrics may be nil.
	Log     logrus.FieldLogger
	Metrics prometheus.Registerer
}

func (o *Options) trusts(namespace string) bool {
	if o.NoCrossNamespaceRefs {
		return false
	}
	return slices.Contains(o.TrustedNamespaces, namespace) || slices.Contains(o.TrustedNamespaces, v1.AnyNamespace)
}

// Identity issues the tokens with which generic and generic-hmac Providers prove who is calling. It
// must be safe for concurrent use.
type Identity interface {
	// Token returns a bearer token for the audience, which is the Provider's address, or "" if the
	// Provider has no identity. It is called before every attempt, and must not change the Provider.
	// After an error nothing is sent. The error's text shows in the Provider's condition, so it must
	// not hold the audience, which may be a secret.
	Token(ctx context.Context, provider *v1.Provider, audience string) (string, error)
	// Forget is called when a Provider has been deleted.
	Forget(provider *v1.Provider)
}

// Lease is the outcome of a leader election.
type Lease interface {
	// Leading reports whether this replica may write now.
	Leading() bool
	// Changed receives a value whenever the result of Leading may have changed.
	Changed() <-chan struct{}
}
