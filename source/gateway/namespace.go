package gateway

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/hostmaster-dns/hostmaster/source"
)

// namespaceRule says from which namespaces a listener takes routes, or a Gateway takes ListenerSets.
type namespaceRule struct {
	from gatewayv1.FromNamespaces
	// own is the namespace of the object that has the rule.
	own string
	// selector is nil if it is missing or invalid.
	selector labels.Selector
	// needsLabels is set if the selector asks about more than the name of a namespace.
	needsLabels bool
}

func newNamespaceRule(from gatewayv1.FromNamespaces, written *metav1.LabelSelector, own string) namespaceRule {
	rule := namespaceRule{from: from, own: own}
	selector, err := metav1.LabelSelectorAsSelector(written)
	if written == nil || err != nil {
		return rule
	}
	rule.selector = selector
	requirements, _ := selector.Requirements()
	rule.needsLabels = slices.ContainsFunc(requirements, func(r labels.Requirement) bool { return r.Key() != corev1.LabelMetadataName })
	return rule
}

func namespaceDependency() *source.Dependency[corev1.Namespace, labels.Set] {
	return &source.Dependency[corev1.Namespace, labels.Set]{
		Resource: source.Resource[corev1.Namespace]{
			Kind: "Namespace", Plural: "namespaces", Versions: []string{"v1"}, ClusterScoped: true, BuiltIn: true,
		},
		Reduce: func(namespace *corev1.Namespace, _ source.Annotations) labels.Set {
			return labels.Merge(namespace.Labels, nameLabel(namespace.Name))
		},
	}
}

// nameLabel returns the label that the API server gives every namespace, and that manifests lack.
func nameLabel(namespace string) labels.Set { return labels.Set{corev1.LabelMetadataName: namespace} }

// whyNotAllowed says why a rule keeps out the objects of a namespace, or returns "".
func (r *routeReading) whyNotAllowed(rule *namespaceRule, namespace string) string {
	var why string
	switch rule.from {
	case gatewayv1.NamespacesFromAll:
	case gatewayv1.NamespacesFromSame:
		if namespace != rule.own {
			why = "only " + rule.own + " is"
		}
	case gatewayv1.NamespacesFromSelector:
		why = r.whyNotSelected(rule, namespace)
	default:
		why = "none is"
	}
	if why == "" {
		return ""
	}
	return fmt.Sprintf("namespace %s is not allowed (%s)", namespace, why)
}

func (r *routeReading) whyNotSelected(rule *namespaceRule, namespace string) string {
	if rule.selector == nil {
		return "the selector is missing or invalid"
	}
	var set labels.Set
	if rule.needsLabels {
		var found bool
		set, found = r.routes.namespaces.Get(r.Reading, "", namespace)
		if !found {
			return "there is no such Namespace for the selector to match"
		}
	} else {
		set = nameLabel(namespace)
	}
	if !rule.selector.Matches(set) {
		return "its labels do not match the selector"
	}
	return ""
}
