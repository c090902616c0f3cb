// Package source turns Kubernetes objects into the DNS names and targets that they ask for. It reads
// Ingresses, and each further [Kind] is a package below it.
//
// It has three layers, each usable alone. A [Translator] is the pure function from one Ingress to
// its names and targets. [FromCluster], [FromInformers] and [FromManifests] follow objects as they
// change, and tell of each through [Watcher]. A [Source], made by [NewIngressSource], keeps the
// result for tools that ask for all endpoints at once, as they would of ExternalDNS's library.
package source

import (
	"context"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// Watcher tells of objects one by one. It is what the controller needs of a source.
type Watcher interface {
	// Watch calls update for every object that there is, then synced, once, and then update for
	// every change to a claim. Calls come one at a time. It returns nil when ctx ends, and an error
	// if it cannot start, such as for want of an RBAC permission.
	Watch(ctx context.Context, update func(Update), synced func()) error
}

// Update replaces all that one object claims.
type Update struct {
	// Resource identifies the object, as in [endpoint.Claim].
	Resource string
	// Claim is nil if the object is gone or has left the filters. The receiver may keep it, but
	// shares it with the Watcher, and so must clone it to change it.
	Claim *endpoint.Claim
	// Witnessed is set if the change was seen to happen, and not if a listing found it.
	Witnessed bool
}
