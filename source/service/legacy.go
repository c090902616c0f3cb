package service

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/internal/core"
)

const (
	mateKey       = "zalando.org/dnsname"
	moleculeKey   = "domainName"
	moleculeLabel = "dns"
)

// pointLegacyHosts reads the annotations of the controller that the options name, and returns their hosts.
func (s *reader) pointLegacyHosts(r *source.Reading, svc *corev1.Service) []source.Item {
	var hosts []source.Item
	switch s.Compatibility {
	case Mate:
		hosts = core.HostsIn(svc.Annotations, mateKey)
	case Molecule:
		hosts = core.HostsIn(svc.Annotations, moleculeKey)
		if svc.Labels[moleculeLabel] != "route53" {
			source.Drop(hosts, "the Service lacks the label dns=route53")
		}
	case Kops:
		external := core.HostsIn(svc.Annotations, core.KopsExternalKey)
		internal := core.HostsIn(svc.Annotations, core.KopsInternalKey)
		if typeOf(svc) == corev1.ServiceTypeNodePort {
			return s.pointKopsNodePort(r, external, internal)
		}
		hosts = slices.Concat(external, internal)
	}
	if len(hosts) == 0 {
		return nil
	}
	if typeOf(svc) != corev1.ServiceTypeLoadBalancer {
		source.Drop(hosts, "the Service is not a LoadBalancer")
	}
	r.PointPlain(hosts, core.BalancerTargets(svc.Status.LoadBalancer))
	return hosts
}

// pointKopsNodePort points the hosts of one of the two annotations at the worker Nodes.
func (s *reader) pointKopsNodePort(r *source.Reading, external, internal []source.Item) []source.Item {
	hosts := slices.Concat(external, internal)
	switch {
	case len(hosts) == 0:
	case len(external) > 0 && len(internal) > 0:
		r.PointPlain(source.Drop(hosts, "a NodePort may have only one of the annotations external and internal"), nil)
	default:
		workers := slices.DeleteFunc(s.nodes.All(r), func(node *core.Node) bool { return !node.Worker })
		core.Step(r, "the Nodes with the label node-role.kubernetes.io/node", len(workers) > 0, "there are none")
		r.PointPlain(hosts, s.readyAddresses(workers, len(external) > 0))
	}
	return hosts
}
