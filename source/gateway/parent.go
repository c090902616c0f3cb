package gateway

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/source"
)

// parent is all that is kept of a Gateway or a ListenerSet. A change to anything else, such as the
// count of attached routes, reaches no route. Its texts are made here, once for all its routes.
type parent struct {
	title     string
	listeners []listener
	target    source.Annotation

	// The fields below are a Gateway's. filtered says why its labels leave it out.
	filtered    string
	addresses   []source.Item
	allowedSets namespaceRule

	// The fields below are a ListenerSet's. refused says why it is not accepted.
	gateway parentID
	refused string
}

func gatewayDependency(labelFilter labels.Selector) source.Dependency[gatewayv1.Gateway, *parent] {
	return source.Dependency[gatewayv1.Gateway, *parent]{
		Resource: source.Resource[gatewayv1.Gateway]{
			Group: gatewayv1.GroupName, Kind: kindGateway, Plural: "gateways", Versions: []string{"v1", "v1beta1"},
			Predict: predictGateway,
			Reads:   source.Fields[gatewayv1.Gateway](withListenerFields("spec.addresses", "spec.allowedListeners")...),
		},
		Reduce: func(gateway *gatewayv1.Gateway, ours source.Annotations) *parent {
			// A server-side filter would make a Gateway that is left out look like one that is missing.
			if !labelFilter.Matches(labels.Set(gateway.Labels)) {
				return &parent{filtered: fmt.Sprintf("its labels do not match --gateway-label-filter=%q", labelFilter)}
			}
			return reduceGateway(gateway, ours)
		},
	}
}

func listenerSetDependency() source.Dependency[gatewayv1.ListenerSet, *parent] {
	return source.Dependency[gatewayv1.ListenerSet, *parent]{
		Resource: source.Resource[gatewayv1.ListenerSet]{
			Group: gatewayv1.GroupName, Kind: kindListenerSet, Plural: "listenersets", Versions: []string{"v1"},
			Predict: predictListenerSet,
			Reads:   source.Fields[gatewayv1.ListenerSet](withListenerFields("spec.parentRef")...),
		},
		Reduce: reduceListenerSet,
	}
}

// withListenerFields adds the fields of listeners that are read.
func withListenerFields(fields ...string) []string {
	return append(fields,
		"spec.listeners.name", "spec.listeners.hostname", "spec.listeners.port", "spec.listeners.protocol", "spec.listeners.allowedRoutes")
}

func newParent(kind string, object *metav1.ObjectMeta, ours source.Annotations) *parent {
	p := &parent{title: parentID{kind: kind, namespace: object.Namespace, name: object.Name}.String(), target: ours["target"]}
	if p.target.Present() {
		p.target.Key += " of " + p.title // The route's trace and problems must say whose annotation it is.
	}
	return p
}

func reduceGateway(gateway *gatewayv1.Gateway, ours source.Annotations) *parent {
	p := newParent(kindGateway, &gateway.ObjectMeta, ours)
	for _, written := range gateway.Spec.Listeners {
		p.listeners = append(p.listeners, newListener(written, p.title, gateway.Namespace))
	}
	for _, address := range gateway.Status.Addresses {
		if address.Value != "" {
			p.addresses = append(p.addresses, source.Item{
				Value: address.Value, Field: "status.addresses of " + p.title, Dropped: whyNoTarget(address),
			})
		}
	}
	var allowed gatewayv1.ListenerNamespaces
	if gateway.Spec.AllowedListeners != nil {
		allowed = ptr.Deref(gateway.Spec.AllowedListeners.Namespaces, allowed)
	}
	p.allowedSets = newNamespaceRule(ptr.Deref(allowed.From, gatewayv1.NamespacesFromNone), allowed.Selector, gateway.Namespace)
	return p
}

// whyNoTarget says why an address is left out, or returns "". One of a vendor's own type may be any
// text, such as the name of a reserved address, and is then no mistake.
func whyNoTarget(address gatewayv1.GatewayStatusAddress) string {
	addressType := ptr.Deref(address.Type, gatewayv1.IPAddressType)
	if addressType == gatewayv1.IPAddressType || addressType == gatewayv1.HostnameAddressType {
		return ""
	}
	if target, err := endpoint.ParseTarget(address.Value); err == nil && strings.ContainsAny(target, ".:") {
		return ""
	}
	return fmt.Sprintf("it has the type %.100q, and is neither an IP address nor a host name", addressType)
}

func reduceListenerSet(set *gatewayv1.ListenerSet, ours source.Annotations) *parent {
	p := newParent(kindListenerSet, &set.ObjectMeta, ours)
	ref := set.Spec.ParentRef
	written := gatewayv1.ParentReference{Group: ref.Group, Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name}
	p.gateway = newReference(written, set.Namespace).parentID
	p.refused = whyNotAccepted(meta.FindStatusCondition(set.Status.Conditions, conditionAccepted))
	for _, entry := range set.Spec.Listeners {
		l := newListener(gatewayv1.Listener(entry), p.title, set.Namespace)
		l.refused = whyNotAccepted(listenerAcceptance(set, entry.Name))
		p.listeners = append(p.listeners, l)
	}
	return p
}

func listenerAcceptance(set *gatewayv1.ListenerSet, name gatewayv1.SectionName) *metav1.Condition {
	for _, status := range set.Status.Listeners {
		if condition := meta.FindStatusCondition(status.Conditions, conditionAccepted); condition != nil && status.Name == name {
			return condition
		}
	}
	return nil
}

// whyNotAccepted returns "" if the Accepted condition, which may be nil, is true.
func whyNotAccepted(condition *metav1.Condition) string {
	switch {
	case isTrue(condition):
		return ""
	case condition == nil:
		return "it is not accepted yet: its status has no Accepted condition"
	case condition.Reason == "":
		return "it is not accepted"
	}
	return fmt.Sprintf("it is not accepted, for the reason %.100q", condition.Reason)
}

// hasAddress reports whether a Gateway's status has anything that could be a target.
func (p *parent) hasAddress() bool {
	for _, address := range p.addresses {
		if address.Dropped == "" {
			return true
		}
	}
	return false
}
