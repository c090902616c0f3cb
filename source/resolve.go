package source

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"time"

	"k8s.io/client-go/util/workqueue"
)

const (
	defaultResolveInterval = 30 * time.Second
	resolveTimeout         = 10 * time.Second
	// resolveWorkers is high because a name whose servers do not answer holds one until the timeout.
	resolveWorkers = 64
)

// Resolver finds the addresses of a host name. A [*net.Resolver] is one.
type Resolver interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// Resolve returns the addresses that DNS has for a canonical host name, and adds the step to the
// trace. There are none if the name cannot be resolved. It does not block: the claim waits for the
// first answer, and the object is read again when a later one differs.
func (r *Reading) Resolve(host string) []Item {
	q := query{by: byResolving, key: host}
	r.queries = append(r.queries, q)
	addresses, err := r.find(q)
	step := "the addresses of " + host
	switch {
	case errors.Is(err, errNotSynced):
		r.waiting = true
	case err != nil:
		r.Link(step, err.Error())
		// The error names the servers that were asked, which are no business of the object's author.
		r.WhyNoAddress(host + " cannot be resolved")
	default:
		r.Link(step, "")
	}
	items := make([]Item, len(addresses))
	for i, address := range addresses {
		items[i] = Item{Value: address.(string), Field: "resolving " + host}
	}
	return items
}

// resolution is the answer to a query about a host name.
type resolution struct {
	addresses []any
	err       error
}

// resolve asks the resolver of the options, and waits for its answer.
func (o *Options) resolve(ctx context.Context, host string) resolution {
	resolver := o.Resolver
	if resolver == nil {
		// Without StrictErrors, a timeout for one address family would pass for a name that has none.
		resolver = &net.Resolver{StrictErrors: true}
	}
	ctx, cancel := context.WithTimeout(ctx, resolveTimeout)
	defer cancel()
	// The final dot keeps the search domains of a Pod out of it.
	found, err := resolver.LookupNetIP(ctx, "ip", host+".")
	if err != nil {
		return resolution{err: err}
	}
	var result resolution
	for _, address := range slices.SortedFunc(slices.Values(found), netip.Addr.Compare) {
		result.addresses = append(result.addresses, address.Unmap().String())
	}
	return result
}

// resolutions are the host names that an engine keeps resolving.
type resolutions struct {
	// latest has an entry for each name that is followed. It is nil until the first answer.
	latest map[string]*resolution
	queue  workqueue.TypedDelayingInterface[string]
}

// resolved returns the latest answer for a host name, and starts to follow a new one.
func (e *engine) resolved(host string) ([]any, error) {
	if e.resolutions == nil {
		e.startResolving()
	}
	latest, followed := e.resolutions.latest[host]
	if !followed {
		e.resolutions.latest[host] = nil
		e.resolutions.queue.Add(host)
	}
	if latest == nil {
		return nil, errNotSynced
	}
	return latest.addresses, latest.err
}

// startResolving starts the workers, which end with the engine.
func (e *engine) startResolving() {
	queue := workqueue.NewTypedDelayingQueue[string]()
	e.resolutions = &resolutions{latest: map[string]*resolution{}, queue: queue}
	ctx, stop := context.WithCancel(context.Background())
	e.workers.Go(func() {
		<-e.done
		stop()
		queue.ShutDown()
	})
	for range resolveWorkers {
		e.workers.Go(func() {
			for {
				host, shutDown := queue.Get()
				if shutDown || ctx.Err() != nil {
					return
				}
				result := e.options().resolve(ctx, host)
				queue.Done(host)
				e.post(func() { e.takeResolution(host, result) })
			}
		})
	}
}

// takeResolution passes an answer on, and has the name resolved again for as long as it is needed.
func (e *engine) takeResolution(host string, now resolution) {
	q := query{by: byResolving, key: host}
	if len(e.dependents.readers[q]) == 0 {
		delete(e.resolutions.latest, host)
		return
	}
	before := e.resolutions.latest[host]
	e.resolutions.latest[host] = &now
	e.resolutions.queue.AddAfter(host, cmp.Or(e.options().ResolveInterval, defaultResolveInterval))
	if before != nil && slices.Equal(before.addresses, now.addresses) {
		return
	}
	if now.err != nil {
		e.log.WithField("host", host).WithError(now.err).Warn("Cannot resolve the host name of a load balancer; trying again")
	}
	e.dependents.touch([]query{q}, true)
}
