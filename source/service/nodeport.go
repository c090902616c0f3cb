package service

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/internal/core"
)

// nodePortTargets returns the addresses of the Nodes that serve the Service.
func (s *reader) nodePortTargets(r *source.Reading, svc *corev1.Service) []source.Item {
	var nodes, cordoned []*core.Node
	for _, node := range s.servingNodes(r, svc) {
		if node.Cordoned && !s.IncludeUnschedulable {
			cordoned = append(cordoned, node)
		} else {
			nodes = append(nodes, node)
		}
	}
	// The choice counts the Nodes that are not ready too. Otherwise the failure of the only one with
	// a public address would publish the private addresses of the others.
	access := r.Annotation("access").Value
	public := access == "public" || access != "private" && slices.ContainsFunc(nodes, (*core.Node).HasExternal)
	targets := s.readyAddresses(nodes, public)
	for _, node := range cordoned {
		targets = append(targets, source.Drop(s.addressesOf(node, public), core.WhyCordoned)...)
	}
	switch {
	case len(nodes) == 0 && len(cordoned) > 0:
		r.WhyNoAddress("all its Nodes are cordoned; uncordon one")
	case len(nodes) > 0 && !core.AnyUsed(targets):
		r.WhyNoAddress("its Nodes have no address of the type that it needs; check the access annotation")
	}
	return targets
}

// servingNodes returns the Nodes that accept the Service's traffic.
func (s *reader) servingNodes(r *source.Reading, svc *corev1.Service) []*core.Node {
	if svc.Spec.ExternalTrafficPolicy != corev1.ServiceExternalTrafficPolicyLocal {
		nodes := s.nodes.All(r)
		core.Step(r, "all Nodes", len(nodes) > 0, "there are none")
		return nodes
	}
	pods := s.pods.FindByAll(r, selectorKeys(svc))
	core.Step(r, "its running Pods, since externalTrafficPolicy is Local", len(pods) > 0, "none matches its selector")
	var best []*core.Node
	bestHealth := podNotRunning
	for _, p := range pods {
		node, found := s.nodes.Get(r, "", p.node)
		switch {
		case !found:
			r.DeadEnd("Node "+p.node, "it does not exist")
		case p.health > bestHealth:
			best = []*core.Node{node}
			bestHealth = p.health
		case p.health == bestHealth && !slices.Contains(best, node):
			best = append(best, node)
		}
	}
	return best
}

// readyAddresses returns the Nodes' addresses. Those of Nodes that are not ready are left out, unless
// none would remain: that is more likely a fault of the control plane than of every Node.
func (s *reader) readyAddresses(nodes []*core.Node, public bool) []source.Item {
	var ready, notReady []source.Item
	for _, node := range nodes {
		if node.NotReady {
			notReady = append(notReady, s.addressesOf(node, public)...)
		} else {
			ready = append(ready, s.addressesOf(node, public)...)
		}
	}
	if core.AnyUsed(ready) {
		source.Drop(notReady, core.WhyNotReady)
	}
	return append(ready, notReady...)
}

func (s *reader) addressesOf(node *core.Node, public bool) []source.Item {
	if public {
		return node.External(s.ExposeInternalIPv6)
	}
	return node.Internal()
}

// addSRVRecords adds one set for each name and protocol, with a value for each node port.
func addSRVRecords(r *source.Reading, svc *corev1.Service, names []string) {
	for _, name := range names {
		sets := map[string][]string{}
		for _, port := range svc.Spec.Ports {
			if port.NodePort > 0 {
				protocol := strings.ToLower(string(cmp.Or(port.Protocol, corev1.ProtocolTCP)))
				owner := fmt.Sprintf("_%s._%s.%s", svc.Name, protocol, name)
				sets[owner] = append(sets[owner], fmt.Sprintf("0 50 %d %s", port.NodePort, name))
			}
		}
		for _, owner := range slices.Sorted(maps.Keys(sets)) {
			// Nobody asked for this name, so a wildcard or a long Service name is no cause for a warning.
			if _, err := endpoint.ParseName(owner); err != nil {
				r.Link("the SRV record "+owner, "it is not a DNS name: "+err.Error())
				continue
			}
			record := r.NewRecord(owner, endpoint.RecordTypeSRV, sets[owner]...)
			record.Optional = true
			r.AddRecord(record, "spec.ports[].nodePort, if SRV is among --managed-record-types")
		}
	}
}
