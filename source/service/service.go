// Package service reads Services of every type, for [source.Options.Kinds]. docs/sources/service.md
// has the rules.
package service

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/internal/core"
)

// reader holds the options, and the objects that Services depend on.
type reader struct {
	Options
	// leftOut are the types that the filter leaves out. A misspelt type passes, so that it is reported.
	leftOut []corev1.ServiceType
	nodes   *source.Dependency[corev1.Node, *core.Node]
	pods    *source.Dependency[corev1.Pod, *pod]
	slices  *source.Dependency[discoveryv1.EndpointSlice, *endpointSlice]
}

// Kind returns the kind Service. Nodes, Pods and EndpointSlices are read only from the moment that a
// NodePort or headless Service with a name needs them.
func Kind(options Options) (source.AnyKind, error) {
	if err := options.Compatibility.Check(); err != nil {
		return nil, err
	}
	leftOut, err := typesLeftOut(options.Types)
	if err != nil {
		return nil, err
	}
	s := &reader{Options: options, leftOut: leftOut, nodes: core.NewNodes(), pods: newPods(), slices: newEndpointSlices()}
	return source.Kind[corev1.Service]{
		Resource:         core.ServiceResource(),
		Needs:            []source.AnyDependency{s.nodes, s.pods, s.slices},
		Read:             s.read,
		Filter:           s.filter,
		Trim:             trim,
		Annotations:      []string{mateKey, moleculeKey, core.KopsExternalKey, core.KopsInternalKey},
		AddSampleAddress: addSampleAddress,
		Inherit:          inherit,
	}, nil
}

// typeOf fills in the default, which a manifest leaves out.
func typeOf(svc *corev1.Service) corev1.ServiceType {
	return cmp.Or(svc.Spec.Type, corev1.ServiceTypeClusterIP)
}

func isHeadless(svc *corev1.Service) bool {
	return typeOf(svc) == corev1.ServiceTypeClusterIP && svc.Spec.ClusterIP == corev1.ClusterIPNone
}

func (s *reader) filter(_ *source.Reading, svc *corev1.Service) string {
	if !slices.Contains(s.leftOut, typeOf(svc)) {
		return ""
	}
	return fmt.Sprintf("its type %s is not in --service-type-filter", typeOf(svc))
}

// read takes names from four places in turn. Each stands back if an earlier one has given a name.
func (s *reader) read(r *source.Reading, svc *corev1.Service) {
	withheld := s.whyWithheld(r, svc)
	hosts := source.Drop(r.HostAnnotation("hostname"), withheld)
	internal := r.HostAnnotation("internal-hostname")

	given := slices.Concat(hosts, internal)
	if !r.AnyMeant(given) {
		given = append(given, s.pointLegacyHosts(r, svc)...)
	}
	given = append(given, r.PointTemplatePairs(given)...)
	hosts = append(hosts, source.Drop(r.TemplateHosts(given), withheld)...)

	hasClusterAddress := typeOf(svc) == corev1.ServiceTypeLoadBalancer || typeOf(svc) == corev1.ServiceTypeClusterIP && !isHeadless(svc)
	if !hasClusterAddress {
		s.point(r, svc, append(hosts, internal...))
		return
	}
	s.point(r, svc, hosts)
	if len(internal) > 0 {
		r.Point(internal, r.Annotation("target"), clusterIP(svc))
	}
}

// whyWithheld says why the Service's public names are left out, or returns "".
func (s *reader) whyWithheld(r *source.Reading, svc *corev1.Service) string {
	if typeOf(svc) != corev1.ServiceTypeClusterIP || isHeadless(svc) || s.PublishInternal || core.Chosen(r.Annotation("target")) {
		return ""
	}
	return "the Service is a ClusterIP; use the annotation internal-hostname or target, or --publish-internal-services"
}

// point gives hosts the targets of the Service's type.
func (s *reader) point(r *source.Reading, svc *corev1.Service, hosts []source.Item) {
	target := r.Annotation("target")
	// Returning before any lookup is what keeps Nodes and Pods from being watched for nothing.
	if !core.AnyUsed(hosts) || core.Chosen(target) {
		r.Point(hosts, target, nil)
		return
	}
	switch typeOf(svc) {
	case corev1.ServiceTypeLoadBalancer:
		if len(svc.Status.LoadBalancer.Ingress) == 0 && len(svc.Spec.ExternalIPs) == 0 {
			r.DeadEnd("status.loadBalancer", "it is empty; wait for the load balancer, or set the target annotation")
		}
		r.Point(hosts, target, s.loadBalancerTargets(r, svc))
	case corev1.ServiceTypeExternalName:
		r.Point(hosts, target, externalNameTargets(svc))
	case corev1.ServiceTypeNodePort:
		names := r.Point(hosts, target, s.nodePortTargets(r, svc))
		addSRVRecords(r, svc, names)
	case corev1.ServiceTypeClusterIP:
		if isHeadless(svc) {
			s.pointHeadless(r, svc, hosts)
		} else {
			r.Point(hosts, target, clusterIP(svc))
		}
	default:
		r.Point(hosts, target, nil)
		r.Refuse(fmt.Sprintf("spec.type is %.100q: write ClusterIP, NodePort, LoadBalancer or ExternalName", svc.Spec.Type))
	}
}

func clusterIP(svc *corev1.Service) []source.Item {
	return []source.Item{{Value: svc.Spec.ClusterIP, Field: "spec.clusterIP"}}
}

func externalIPs(svc *corev1.Service) []source.Item {
	var items []source.Item
	for _, address := range svc.Spec.ExternalIPs {
		items = append(items, source.Item{Value: address, Field: "spec.externalIPs"})
	}
	return items
}

func externalNameTargets(svc *corev1.Service) []source.Item {
	if len(svc.Spec.ExternalIPs) > 0 {
		return externalIPs(svc)
	}
	return []source.Item{{Value: svc.Spec.ExternalName, Field: "spec.externalName"}}
}

func (s *reader) loadBalancerTargets(r *source.Reading, svc *corev1.Service) []source.Item {
	status := core.BalancerTargets(svc.Status.LoadBalancer)
	if len(svc.Spec.ExternalIPs) > 0 {
		return append(externalIPs(svc), source.Drop(status, "spec.externalIPs replaces it")...)
	}
	if !s.ResolveLoadBalancers {
		return status
	}
	var targets []source.Item
	for _, item := range status {
		// A name of one label, such as localhost, is a placeholder. It is reported and not resolved.
		host, err := endpoint.ParseTarget(item.Value)
		if err == nil && endpoint.TargetType(host) == endpoint.RecordTypeCNAME && strings.Contains(host, ".") {
			targets = append(targets, r.Resolve(host)...)
		} else {
			targets = append(targets, item)
		}
	}
	return targets
}

func trim(svc *corev1.Service) {
	label, isLabelled := svc.Labels[moleculeLabel]
	svc.Labels = nil
	if isLabelled {
		svc.Labels = map[string]string{moleculeLabel: label}
	}
	spec := svc.Spec
	svc.Spec = corev1.ServiceSpec{
		Type: spec.Type, ClusterIP: spec.ClusterIP, ExternalIPs: spec.ExternalIPs, ExternalName: spec.ExternalName,
		Selector: spec.Selector, ExternalTrafficPolicy: spec.ExternalTrafficPolicy, PublishNotReadyAddresses: spec.PublishNotReadyAddresses,
	}
	if spec.Type == corev1.ServiceTypeNodePort {
		svc.Spec.Ports = spec.Ports
	}
	svc.Status.Conditions = nil
}

func addSampleAddress(svc *corev1.Service) bool {
	usesStatus := svc.Spec.Type == corev1.ServiceTypeLoadBalancer && len(svc.Spec.ExternalIPs) == 0
	return usesStatus && core.AddSampleAddress(&svc.Status.LoadBalancer)
}

// inherit keeps the cluster address and the node ports that the API server has allocated.
func inherit(manifest, live *corev1.Service) {
	manifest.Spec.ClusterIP = cmp.Or(manifest.Spec.ClusterIP, live.Spec.ClusterIP)
	manifest.Spec.Ports = slices.Clone(manifest.Spec.Ports)
	for i := range manifest.Spec.Ports {
		port := &manifest.Spec.Ports[i]
		j := slices.IndexFunc(live.Spec.Ports, func(other corev1.ServicePort) bool { return other.Name == port.Name })
		if port.NodePort == 0 && j >= 0 {
			port.NodePort = live.Spec.Ports[j].NodePort
		}
	}
}
