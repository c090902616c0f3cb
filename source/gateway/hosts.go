package gateway

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/source"
)

// routeHosts are the hosts that a route asks its listeners for.
type routeHosts struct {
	// own are canonical, and come from the spec, the annotation and the template.
	own []source.Item
	// covered says, for each of own, whether some listener has shared it.
	covered []bool
	// inherits is set if the route takes each listener's own host too.
	inherits bool
}

func (r *routeReading) specHosts() []source.Item {
	var hosts []source.Item
	for _, host := range *r.route.hostnames {
		hosts = append(hosts, source.Item{Value: string(host), Field: "spec.hostnames"})
	}
	return hosts
}

// readHosts returns the route's hosts. Those that can never be published go straight into the trace.
func (r *routeReading) readHosts() routeHosts {
	written := r.specHosts()
	notSpec, notAnnotation := r.HostnameSource("gateway-hostname-source")
	if notSpec == "" {
		written = append(written, r.TemplateHosts(written)...)
	}
	written = append(source.Drop(written, notSpec), source.Drop(r.HostAnnotation("hostname"), notAnnotation)...)

	hosts := routeHosts{inherits: len(*r.route.hostnames) == 0 && notSpec == "" && notAnnotation == ""}
	var unusable []source.Item
	for _, host := range written {
		name, err := endpoint.ParseName(host.Value)
		if err == nil && host.Dropped == "" && strings.Contains(name, "_") {
			host.Dropped = "the Gateway API allows no underscore in a host name"
			r.Warn(name, fmt.Sprintf("%s: %q is left out: %s; correct or remove it", host.Field, name, host.Dropped))
		}
		if err != nil || host.Dropped != "" {
			unusable = append(unusable, host)
			continue
		}
		host.Value = name
		hosts.own = append(hosts.own, host)
	}
	if unusable != nil {
		r.Want(unusable)
	}
	hosts.covered = make([]bool, len(hosts.own))
	return hosts
}

// sharedWith returns the hosts that the route has in common with a listener, and notes them as covered.
func (h *routeHosts) sharedWith(l *listener) []source.Item {
	var shared []source.Item
	for i, host := range h.own {
		if narrowed, ok := l.share(host); ok {
			h.covered[i] = true
			shared = append(shared, narrowed)
		}
	}
	if h.inherits && l.host.Value != "" {
		shared = append(shared, l.host)
	}
	return shared
}

// uncovered returns the route's own hosts that no listener has shared.
func (h *routeHosts) uncovered() []source.Item {
	var hosts []source.Item
	for i, host := range h.own {
		if !h.covered[i] {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

// distinct returns one host of each name, in order of name, and prefers one that is not left out. A
// Gateway often has an HTTP and an HTTPS listener for the same hosts.
func distinct(hosts []source.Item) []source.Item {
	slices.SortStableFunc(hosts, func(a, b source.Item) int {
		return cmp.Or(cmp.Compare(a.Value, b.Value), cmp.Compare(a.Dropped, b.Dropped))
	})
	return slices.CompactFunc(hosts, func(a, b source.Item) bool { return a.Value == b.Value })
}
