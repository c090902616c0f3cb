package gateway

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
)

const (
	kindGateway     = "Gateway"
	kindListenerSet = "ListenerSet"

	// conditionAccepted is the same for a route, a ListenerSet and a listener.
	conditionAccepted = "Accepted"
)

// parentID identifies what a route or a ListenerSet attaches to.
type parentID struct{ group, kind, namespace, name string }

func (id parentID) String() string { return id.kind + " " + id.namespace + "/" + id.name }

// reference is an entry of parentRefs, with its defaults filled in.
type reference struct {
	parentID
	// section and port are zero if any listener will do.
	section string
	port    int32
}

// newReference takes the namespace of the object that has the entry.
func newReference(ref gatewayv1.ParentReference, namespace string) reference {
	id := parentID{
		group: string(ptr.Deref(ref.Group, gatewayv1.GroupName)), kind: string(ptr.Deref(ref.Kind, kindGateway)),
		namespace: namespace, name: string(ref.Name),
	}
	if ref.Namespace != nil && *ref.Namespace != "" {
		id.namespace = string(*ref.Namespace)
	}
	return reference{parentID: id, section: string(ptr.Deref(ref.SectionName, "")), port: ptr.Deref(ref.Port, 0)}
}

// listenerText describes the listeners that the reference means.
func (ref reference) listenerText() string {
	text := "listener"
	if ref.section != "" {
		text += fmt.Sprintf(" named %.253q", ref.section)
	}
	if ref.port != 0 {
		text += fmt.Sprintf(" on port %d", ref.port)
	}
	return text
}

// acceptance returns the Accepted condition that the route's status has for a reference, or nil.
// If several controllers have written one, the one that accepts counts.
func (r route) acceptance(ref reference) *metav1.Condition {
	var found *metav1.Condition
	for _, entry := range r.status.Parents {
		condition := meta.FindStatusCondition(entry.Conditions, conditionAccepted)
		if condition != nil && !isTrue(found) && newReference(entry.ParentRef, r.meta.Namespace) == ref {
			found = condition
		}
	}
	return found
}

func isTrue(condition *metav1.Condition) bool {
	return condition != nil && condition.Status == metav1.ConditionTrue
}
