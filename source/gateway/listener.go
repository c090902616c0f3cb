package gateway

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/source"
)

// listener is all that is kept of one listener of a Gateway or a ListenerSet.
type listener struct {
	title, name, protocol string
	port                  int32
	// host is canonical if it is valid. Its Value is empty if the listener takes any host.
	host source.Item
	// kinds are the kinds of route that it is limited to, or nil if it is not limited.
	kinds      []string
	namespaces namespaceRule
	// refused says why the listener of a ListenerSet is not accepted.
	refused string
}

func newListener(written gatewayv1.Listener, parentTitle, namespace string) listener {
	l := listener{
		title: fmt.Sprintf("listener %.253s of %s", written.Name, parentTitle),
		name:  string(written.Name), protocol: string(written.Protocol), port: written.Port,
	}
	l.host = source.Item{Value: string(ptr.Deref(written.Hostname, "")), Field: l.title}
	if name, err := endpoint.ParseName(l.host.Value); err == nil {
		l.host.Value = name
	}
	allowed := ptr.Deref(written.AllowedRoutes, gatewayv1.AllowedRoutes{})
	namespaces := ptr.Deref(allowed.Namespaces, gatewayv1.RouteNamespaces{})
	l.namespaces = newNamespaceRule(ptr.Deref(namespaces.From, gatewayv1.NamespacesFromSame), namespaces.Selector, namespace)
	for _, kind := range allowed.Kinds {
		name := string(kind.Kind)
		if group := ptr.Deref(kind.Group, gatewayv1.GroupName); group != gatewayv1.GroupName {
			name += "." + string(group)
		}
		l.kinds = append(l.kinds, name)
	}
	return l
}

// isNamedBy reports whether a reference means this listener, among others or alone.
func (l *listener) isNamedBy(ref reference) bool {
	return (ref.section == "" || ref.section == l.name) && (ref.port == 0 || ref.port == l.port)
}

// isFor reports whether the listener takes routes of a type.
func (l *listener) isFor(t *routeType) bool {
	return slices.Contains(t.protocols, l.protocol) && (l.kinds == nil || slices.Contains(l.kinds, t.kind))
}

// whyNotFor says why [listener.isFor] is false.
func (l *listener) whyNotFor(t *routeType) string {
	if slices.Contains(t.protocols, l.protocol) {
		return "its allowedRoutes.kinds leaves out " + t.kind
	}
	return fmt.Sprintf("its protocol %.100q is not for %ss", l.protocol, t.kind)
}

// share returns the narrower of a route's host and the listener's, if one of them covers the other.
func (l *listener) share(host source.Item) (shared source.Item, ok bool) {
	switch {
	case l.host.Value == "" || covers(l.host.Value, host.Value):
		return host, true
	case covers(host.Value, l.host.Value):
		return l.host, true
	}
	return source.Item{}, false
}

// covers reports whether name is pattern or, if that is a wildcard, any number of labels below it.
func covers(pattern, name string) bool {
	return name == pattern || isWildcard(pattern) && strings.HasSuffix(name, pattern[1:])
}

func isWildcard(name string) bool { return strings.HasPrefix(name, "*.") }
