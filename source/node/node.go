// Package node reads Nodes, for [source.Options.Kinds]. docs/sources/node.md has the rules.
package node

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/internal/core"
)

// Options say how Nodes are read. Each field stands for the flag beside it. The zero value is the
// command's default.
type Options struct {
	ExposeInternalIPv6   bool // --expose-internal-ipv6
	IncludeUnschedulable bool // --no-exclude-unschedulable
}

type reader struct {
	Options
	// ready tells of each Node within the filters whether it is published and ready.
	ready *source.Dependency[corev1.Node, bool]
}

// Kind returns the kind Node.
func Kind(options Options) source.AnyKind {
	n := &reader{Options: options}
	n.ready = &source.Dependency[corev1.Node, bool]{
		Resource: core.NodeResource(),
		Filtered: true,
		Reduce: func(node *corev1.Node, _ source.Annotations) bool {
			return !core.IsNotReady(node) && n.filter(nil, node) == "" && core.AnyUsed(n.addressesOf(node))
		},
	}
	return source.Kind[corev1.Node]{
		Resource:          core.NodeResource(),
		Needs:             []source.AnyDependency{n.ready},
		Read:              n.read,
		Filter:            n.filter,
		Trim:              trim,
		IgnoresProperties: true,
	}
}

func (n *reader) filter(_ *source.Reading, node *corev1.Node) string {
	if node.Spec.Unschedulable && !n.IncludeUnschedulable {
		return core.WhyCordoned
	}
	return ""
}

func (n *reader) read(r *source.Reading, node *corev1.Node) {
	hosts := source.Drop([]source.Item{{Value: node.Name, Field: "metadata.name"}}, r.TemplatesReplace())
	hosts = append(hosts, source.Drop(r.Annotation("hostname").Items(), "a Node is named by its own name or a template")...)
	pairs := r.PointTemplatePairs(nil)
	hosts = append(hosts, r.TemplateHosts(pairs)...)

	addresses := n.addressesOf(node)
	if len(addresses) == 0 && !core.Chosen(r.Annotation("target")) {
		r.DeadEnd("status.addresses", "it has no ExternalIP and no InternalIP")
	}
	r.Point(hosts, r.Annotation("target"), addresses)

	// If no Node is ready, the fault is more likely the control plane's.
	if core.IsNotReady(node) && slices.Contains(n.ready.All(r), true) {
		r.GiveUp(core.WhyNotReady)
	}
}

func (n *reader) addressesOf(node *corev1.Node) []source.Item {
	reduced := core.ReduceNode(node)
	if reduced.HasExternal() {
		return reduced.External(n.ExposeInternalIPv6)
	}
	return reduced.Internal()
}

func trim(node *corev1.Node) {
	var conditions []corev1.NodeCondition
	if core.IsNotReady(node) {
		conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionFalse}}
	}
	node.Labels = nil
	node.Spec = corev1.NodeSpec{Unschedulable: node.Spec.Unschedulable}
	node.Status = corev1.NodeStatus{Addresses: node.Status.Addresses, Conditions: conditions}
}
