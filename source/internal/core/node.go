// Package core holds what the kinds Service, Node and Pod share.
package core

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/hostmaster-dns/hostmaster/source"
)

// Why a Node is left out.
const (
	WhyCordoned = "the Node is cordoned, and --exclude-unschedulable is set"
	WhyNotReady = "the Node is not ready, and others are"
)

// workerLabel is how kOps tells workers from the control plane.
const workerLabel = "node-role.kubernetes.io/node"

// Node is what is kept of a Node. Its heartbeats change none of it.
type Node struct {
	Cordoned, NotReady, Worker bool

	external, internal []source.Item
}

// NodeResource says where Nodes are served.
func NodeResource() source.Resource[corev1.Node] {
	return source.Resource[corev1.Node]{
		Kind: "Node", Plural: "nodes", Versions: []string{"v1"}, ClusterScoped: true, BuiltIn: true,
		Reads: source.Fields[corev1.Node]("spec.unschedulable"),
	}
}

// NewNodes returns a dependency on all Nodes.
func NewNodes() *source.Dependency[corev1.Node, *Node] {
	return &source.Dependency[corev1.Node, *Node]{
		Resource: NodeResource(),
		Reduce:   func(node *corev1.Node, _ source.Annotations) *Node { return ReduceNode(node) },
	}
}

// ReduceNode returns what is kept of node.
func ReduceNode(node *corev1.Node) *Node {
	_, worker := node.Labels[workerLabel]
	return &Node{
		Cordoned: node.Spec.Unschedulable,
		NotReady: IsNotReady(node),
		Worker:   worker,
		external: addressesOf(node, corev1.NodeExternalIP),
		internal: addressesOf(node, corev1.NodeInternalIP),
	}
}

// IsNotReady reports whether the Node's Ready condition is present and not true.
func IsNotReady(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(condition corev1.NodeCondition) bool {
		return condition.Type == corev1.NodeReady && condition.Status != corev1.ConditionTrue
	})
}

func addressesOf(node *corev1.Node, addressType corev1.NodeAddressType) []source.Item {
	var items []source.Item
	for _, address := range node.Status.Addresses {
		if address.Type == addressType {
			items = append(items, source.Item{Value: address.Address, Field: "the " + string(addressType) + " of Node " + node.Name})
		}
	}
	return DropInvalid(items)
}

// HasExternal reports whether the Node has an ExternalIP.
func (n *Node) HasExternal() bool { return len(n.external) > 0 }

// External returns a new list of the Node's ExternalIPs. Most clusters call a Node's public IPv6
// address an InternalIP, so those can be added.
func (n *Node) External(withInternalIPv6 bool) []source.Item {
	items := slices.Clone(n.external)
	for _, item := range n.internal {
		if withInternalIPv6 && strings.Contains(item.Value, ":") {
			items = append(items, item)
		}
	}
	return items
}

// Internal returns a new list of the Node's InternalIPs.
func (n *Node) Internal() []source.Item { return slices.Clone(n.internal) }
