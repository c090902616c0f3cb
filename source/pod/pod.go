// Package pod reads Pods, for [source.Options.Kinds]. docs/sources/pod.md has the rules.
package pod

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/internal/option"
	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/internal/core"
)

// Options say how Pods are read. Each field stands for the flag beside it. The zero value is the
// command's default.
type Options struct {
	Domain          string // --pod-source-domain
	HostNetworkOnly bool   // --ignore-non-host-network-pods
	KopsAnnotations bool   // --compatibility=kops-dns-controller
}

type reader struct {
	Options
	nodes *source.Dependency[corev1.Node, *core.Node]
}

// Kind returns the kind Pod. Nodes are read only from the moment that a Pod has a name for its Node's address.
func Kind(options Options) (source.AnyKind, error) {
	p := &reader{Options: options, nodes: core.NewNodes()}
	p.Domain = strings.TrimPrefix(strings.TrimSpace(options.Domain), ".")
	if _, err := endpoint.ParseName("pod." + p.Domain); p.Domain != "" && err != nil {
		return nil, option.Errorf("%s: %q is not a domain: %w", option.Field("Domain"), options.Domain, err)
	}
	return source.Kind[corev1.Pod]{
		Resource:          core.PodResource(),
		Needs:             []source.AnyDependency{p.nodes},
		Read:              p.read,
		Trim:              trim,
		Annotations:       []string{core.KopsExternalKey, core.KopsInternalKey},
		IgnoresLabels:     true,
		IgnoresProperties: true,
		Inherit:           inheritNode,
	}, nil
}

func (p *reader) read(r *source.Reading, pod *corev1.Pod) {
	r.NoGrace()
	external := r.Annotation("hostname").Items()
	internal := r.Annotation("internal-hostname").Items()
	if p.Domain != "" {
		internal = append(internal, source.Item{Value: pod.Name + "." + p.Domain, Field: "--pod-source-domain"})
	}
	given := p.point(r, pod, external, internal, r.Annotation("target"))
	if p.KopsAnnotations {
		external = core.HostsIn(pod.Annotations, core.KopsExternalKey)
		internal = core.HostsIn(pod.Annotations, core.KopsInternalKey)
		given = append(given, p.point(r, pod, external, internal, source.Annotation{})...)
	}
	given = append(given, r.PointTemplatePairs(given)...)
	if hosts := r.TemplateHosts(given); len(hosts) > 0 {
		r.Point(hosts, source.Annotation{}, podIPs(r, pod))
	}
}

// point points the external hosts at the Pod's Node and the internal ones at the Pod, and returns them all.
func (p *reader) point(r *source.Reading, pod *corev1.Pod, external, internal []source.Item, target source.Annotation) []source.Item {
	hosts := slices.Concat(external, internal)
	if len(hosts) == 0 {
		return nil
	}
	if p.HostNetworkOnly && !pod.Spec.HostNetwork {
		r.Want(source.Drop(hosts, "the Pod is not on the host's network, and --ignore-non-host-network-pods is set"))
		return hosts
	}
	if core.Chosen(target) {
		r.Point(hosts, target, nil)
		return hosts
	}
	if len(external) > 0 {
		r.Point(external, target, p.nodeAddresses(r, pod))
	}
	if len(internal) > 0 {
		r.Point(internal, target, podIP(r, pod))
	}
	return hosts
}

func (p *reader) nodeAddresses(r *source.Reading, pod *corev1.Pod) []source.Item {
	if pod.Spec.NodeName == "" {
		r.DeadEnd("its Node", "the Pod has not been scheduled")
		return nil
	}
	step := "Node " + pod.Spec.NodeName
	node, found := p.nodes.Get(r, "", pod.Spec.NodeName)
	if !found {
		r.DeadEnd(step, "it does not exist")
		return nil
	}
	addresses := node.External(true)
	if len(addresses) == 0 {
		r.DeadEnd(step, "it has no ExternalIP and no IPv6 InternalIP")
		return nil
	}
	r.Link(step, "")
	return addresses
}

func podIP(r *source.Reading, pod *corev1.Pod) []source.Item {
	if pod.Status.PodIP == "" {
		r.DeadEnd("status.podIP", "it is empty until the Pod starts")
	}
	return []source.Item{{Value: pod.Status.PodIP, Field: "status.podIP"}}
}

func podIPs(r *source.Reading, pod *corev1.Pod) []source.Item {
	if len(pod.Status.PodIPs) == 0 {
		return podIP(r, pod)
	}
	var items []source.Item
	for _, address := range pod.Status.PodIPs {
		items = append(items, source.Item{Value: address.IP, Field: "status.podIPs"})
	}
	return items
}

func trim(pod *corev1.Pod) {
	pod.Labels = nil
	pod.Spec = corev1.PodSpec{NodeName: pod.Spec.NodeName, HostNetwork: pod.Spec.HostNetwork}
	pod.Status = corev1.PodStatus{PodIP: pod.Status.PodIP, PodIPs: pod.Status.PodIPs}
}

// inheritNode keeps the Node that the scheduler has chosen.
func inheritNode(manifest, live *corev1.Pod) {
	if manifest.Spec.NodeName == "" {
		manifest.Spec.NodeName = live.Spec.NodeName
	}
}
