package gateway

import (
	"fmt"
	"slices"

	"github.com/hostmaster-dns/hostmaster/source"
)

// routeReading follows one route through its listeners and Gateways to their addresses.
//
// Where a link of that chain fails, the route still wants its hosts, and so keeps their records for
// the grace period. Only the route itself and the options can give a host up.
type routeReading struct {
	*source.Reading
	routes    *Routes
	routeType *routeType
	route     route

	hosts routeHosts
	// filtered is set if the options leave out any parent.
	filtered bool
	// listenersMissing is set if some parent, or the listener meant, is not there to say which hosts it takes.
	listenersMissing bool
	// tried are the listeners that the route's hosts were compared with.
	tried []*listener
}

// attachment is the way from one entry of parentRefs to the addresses.
type attachment struct {
	ref reference
	// parent has the listeners. It is the gateway itself, or a ListenerSet. It is nil if it is missing.
	parent *parent
	// gateway is nil if it is missing.
	gateway *parent
	// broken is set if a link on the way fails.
	broken bool
}

func (r *routeReading) read() {
	var attachments []attachment
	for _, written := range r.route.spec.ParentRefs {
		ref := newReference(written, r.route.meta.Namespace)
		if a, counts := r.findParent(ref.parentID); counts {
			a.ref = ref
			attachments = append(attachments, a)
		}
	}
	if len(attachments) == 0 {
		// The hosts are only for the trace. Whatever else is wrong with the route is no concern of ours.
		r.Want(append(r.specHosts(), r.HostAnnotation("hostname")...))
		r.GiveUp("its spec.parentRefs name no Gateway that is read")
		return
	}
	r.hosts = r.readHosts()
	for _, a := range attachments {
		r.follow(a)
	}
	r.wantUncovered()
	r.ignoreOwnTarget()
}

// follow asks for the hosts that the route has through one entry of its parentRefs.
func (r *routeReading) follow(a attachment) {
	if a.parent == nil {
		r.listenersMissing = true
		return
	}
	served, waiting := r.attach(a.ref, a.parent)
	if !r.isAccepted(a.ref, a.parent) || a.broken {
		r.Want(distinct(append(waiting, served...)))
		return
	}
	if len(served) > 0 {
		r.point(distinct(served), a)
	}
	if len(waiting) > 0 {
		r.Want(distinct(waiting))
	}
}

// findParent looks up a parent and its Gateway. It reports false if the options leave either out.
func (r *routeReading) findParent(id parentID) (a attachment, counts bool) {
	if id.kind != kindListenerSet {
		a.gateway, counts = r.findGateway(id)
		a.parent = a.gateway
		return a, counts
	}
	if r.leavesOut(id, r.routes.options.whyFiltered(id)) {
		return a, false
	}
	set, found := r.routes.listenerSets.get(r.Reading, id)
	if !found {
		r.DeadEnd(id.String(), "it does not exist")
		return a, true
	}
	a.parent = set
	a.gateway, counts = r.findGateway(set.gateway)
	if a.gateway == nil {
		a.broken = true
		return a, counts
	}
	why := set.refused
	if notAllowed := r.whyNotAllowed(&a.gateway.allowedSets, id.namespace); notAllowed != "" {
		why = "by allowedListeners of " + a.gateway.title + ", " + notAllowed
	}
	if why != "" {
		r.DeadEnd(set.title, why)
		a.broken = true
	}
	return a, true
}

// findGateway returns nil for a Gateway that is missing, which still counts, or is left out.
func (r *routeReading) findGateway(id parentID) (gateway *parent, counts bool) {
	why := r.routes.options.whyFiltered(id)
	if id.kind == kindListenerSet {
		why = "it is no Gateway"
	}
	if r.leavesOut(id, why) {
		return nil, false
	}
	gateway, found := r.routes.gateways.get(r.Reading, id)
	switch {
	case !found:
		r.DeadEnd(id.String(), "it does not exist")
		return nil, true
	case r.leavesOut(id, gateway.filtered):
		return nil, false
	}
	return gateway, true
}

// leavesOut notes that a parent does not count, unless why is empty.
func (r *routeReading) leavesOut(id parentID, why string) bool {
	if why == "" {
		return false
	}
	r.filtered = true
	r.Link(id.String(), why)
	return true
}

// attach returns the hosts that the route shares with the listeners that a reference means. Those
// that wait are of the listeners that do not admit the route.
func (r *routeReading) attach(ref reference, p *parent) (served, waiting []source.Item) {
	listeners := r.listenersFor(ref, p)
	r.tried = append(r.tried, listeners...)
	for _, l := range listeners {
		shared := r.hosts.sharedWith(l)
		if len(shared) == 0 {
			continue
		}
		why := l.refused
		if why == "" {
			why = r.whyNotAllowed(&l.namespaces, r.route.meta.Namespace)
		}
		if why == "" {
			r.Link(l.title, "")
			served = append(served, shared...)
		} else {
			r.DeadEnd(l.title, why)
			waiting = append(waiting, r.withoutHostOf(l, shared)...)
		}
	}
	return served, waiting
}

// withoutHostOf leaves out the host of a listener that does not admit the route. On a shared Gateway
// it is likely another tenant's, so the route has a stake in it only if it had its records.
func (r *routeReading) withoutHostOf(l *listener, hosts []source.Item) []source.Item {
	for i, host := range hosts {
		if host == l.host {
			hosts[i].Dropped = "the listener does not admit the route"
			r.WantUnknown(host.Value)
		}
	}
	return hosts
}

// listenersFor returns the listeners that a reference means, and that take this kind of route.
func (r *routeReading) listenersFor(ref reference, p *parent) []*listener {
	var fitting, others []*listener
	for i := range p.listeners {
		switch l := &p.listeners[i]; {
		case !l.isNamedBy(ref):
		case l.isFor(r.routeType):
			fitting = append(fitting, l)
		default:
			others = append(others, l)
		}
	}
	if len(fitting) > 0 {
		return fitting
	}
	r.listenersMissing = true
	for _, l := range others {
		r.DeadEnd(l.title, l.whyNotFor(r.routeType))
	}
	if len(others) == 0 {
		r.DeadEnd(p.title, "it has no "+ref.listenerText())
	}
	return nil
}

func (r *routeReading) isAccepted(ref reference, p *parent) bool {
	switch condition := r.route.acceptance(ref); {
	case condition == nil:
		r.DeadEnd(p.title, "it has not accepted the route: status.parents has no answer for this entry of spec.parentRefs")
	case !isTrue(condition) && condition.Reason == "":
		r.DeadEnd(p.title, "it has not accepted the route")
	case !isTrue(condition):
		r.DeadEnd(p.title, fmt.Sprintf("it has not accepted the route, for the reason %.100q", condition.Reason))
	case condition.Reason == reasonAssumed:
		r.Link(p.title+", which is assumed to accept this manifest", "")
		return true
	default:
		r.Link(p.title, "")
		return true
	}
	return false
}

// point gives hosts the target annotation of the ListenerSet, or else that of the Gateway, or else
// the Gateway's addresses.
func (r *routeReading) point(hosts []source.Item, a attachment) {
	if a.parent != a.gateway {
		r.Link(a.gateway.title, "")
	}
	target := a.parent.target
	if target.Value == "" {
		target = a.gateway.target
	}
	if target.Value == "" && !a.gateway.hasAddress() {
		r.DeadEnd("address of "+a.gateway.title, "its status has none; wait for its controller, or give the Gateway the target annotation")
	}
	r.Point(hosts, target, a.gateway.addresses)
}

// wantUncovered deals with the hosts that the listeners at hand have not settled.
func (r *routeReading) wantUncovered() {
	uncovered := r.hosts.uncovered()
	if r.listenersMissing {
		r.Want(uncovered)
		r.wantBelowWildcards(r.hosts.own)
		if r.hosts.inherits {
			r.WantUnknown("*")
		}
		return
	}
	if len(uncovered) == 0 {
		return
	}
	for _, l := range r.tried {
		r.DeadEnd(l.title, fmt.Sprintf("%s is outside its host name %.300s", hostsText(uncovered), l.host.Value))
	}
	if r.filtered {
		// A route on a public and an internal Gateway has hosts that are meant for only one of them.
		r.Want(source.Drop(uncovered, "no listener of a Gateway that is read takes it"))
		return
	}
	r.Want(uncovered)
	r.wantBelowWildcards(uncovered)
}

// wantBelowWildcards keeps the names that listeners may have narrowed wildcard hosts to.
func (r *routeReading) wantBelowWildcards(hosts []source.Item) {
	for _, host := range hosts {
		if isWildcard(host.Value) {
			r.WantUnknown(host.Value)
		}
	}
}

func (r *routeReading) ignoreOwnTarget() {
	const why = "a route's target is ignored; put the annotation on its Gateway"
	if target := r.Annotation("target"); target.Value != "" {
		r.Link(target.Field()+" on the route", why)
		r.Warn("", target.Field()+": "+why)
	}
}

// hostsText names a few hosts as the subject of a sentence.
func hostsText(hosts []source.Item) string {
	hosts = distinct(slices.Clone(hosts))
	if len(hosts) == 1 {
		return hosts[0].Value
	}
	return fmt.Sprintf("%s, like %d more of the route's hosts,", hosts[0].Value, len(hosts)-1)
}
