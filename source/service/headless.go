package service

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/internal/core"
)

// endpointSlice is what is kept of an EndpointSlice.
type endpointSlice struct {
	name string
	// service is the namespace and name of its Service.
	service string
	// isIP is not set if its addresses are host names.
	isIP    bool
	members []member
}

// member is one endpoint of a slice.
type member struct {
	// pod is empty if the endpoint is no Pod's.
	pod, address string
	ready        bool
}

func newEndpointSlices() *source.Dependency[discoveryv1.EndpointSlice, *endpointSlice] {
	return &source.Dependency[discoveryv1.EndpointSlice, *endpointSlice]{
		Resource: source.Resource[discoveryv1.EndpointSlice]{
			Group: discoveryv1.GroupName, Kind: "EndpointSlice", Plural: "endpointslices", Versions: []string{"v1"},
			BuiltIn: true,
			Reads:   source.Fields[discoveryv1.EndpointSlice]("addressType", "endpoints"),
		},
		Reduce: reduceEndpointSlice,
		Index:  func(slice *endpointSlice) []string { return []string{slice.service} },
	}
}

func reduceEndpointSlice(slice *discoveryv1.EndpointSlice, _ source.Annotations) *endpointSlice {
	kept := &endpointSlice{
		name:    slice.Name,
		service: slice.Namespace + "/" + slice.Labels[discoveryv1.LabelServiceName],
		isIP:    slice.AddressType == discoveryv1.AddressTypeIPv4 || slice.AddressType == discoveryv1.AddressTypeIPv6,
		members: make([]member, len(slice.Endpoints)),
	}
	for i, e := range slice.Endpoints {
		m := &kept.members[i]
		m.ready = e.Conditions.Ready == nil || *e.Conditions.Ready
		if len(e.Addresses) > 0 {
			m.address = e.Addresses[0]
		}
		// Kubernetes writes no apiVersion here, and ExternalDNS passes over an endpoint that has one.
		if ref := e.TargetRef; ref != nil && ref.Kind == "Pod" && ref.APIVersion == "" {
			m.pod = ref.Name
		}
	}
	return kept
}

// pointHeadless points hosts at all of the Service's Pods, and a name below each host at each Pod
// that has a host name.
func (s *reader) pointHeadless(r *source.Reading, svc *corev1.Service, hosts []source.Item) {
	r.NoGrace()
	backends := s.backendsOf(r, svc)
	var all []source.Item
	for _, b := range backends {
		all = append(all, b.targets...)
	}
	if len(backends) > 0 && !core.AnyUsed(all) {
		r.WhyNoAddress("it has no ready Pod with an address")
	}
	names := r.Point(hosts, source.Annotation{}, all)
	for _, b := range backends {
		if b.hostname == "" {
			continue
		}
		var own []source.Item
		for _, name := range names {
			if !strings.HasPrefix(name, "*.") {
				own = append(own, source.Item{Value: b.hostname + "." + name, Field: "spec.hostname of Pod " + b.pod})
			}
		}
		if !core.AnyUsed(b.targets) {
			source.Drop(own, "the Pod is not ready, or has no address")
		}
		r.Point(own, source.Annotation{}, b.targets)
	}
}

// backend is one Pod behind a headless Service. A Pod with two address families is two backends.
type backend struct {
	pod, hostname string
	targets       []source.Item
}

func (s *reader) backendsOf(r *source.Reading, svc *corev1.Service) []backend {
	found := s.slices.Find(r, svc.Namespace+"/"+svc.Name)
	if len(found) == 0 {
		r.DeadEnd("its EndpointSlices", "there are none; check its selector")
	}
	selector := selectorKeys(svc)
	var backends []backend
	for _, slice := range found {
		core.Step(r, "EndpointSlice "+slice.name, len(slice.members) > 0, "it has no endpoints")
		for _, m := range slice.members {
			p := s.podOf(r, svc.Namespace, m, selector)
			if p == nil {
				continue
			}
			targets := s.podTargets(r, slice, m, p)
			if !m.ready && !svc.Spec.PublishNotReadyAddresses && !s.PublishNotReady {
				source.Drop(targets, "Pod "+m.pod+" is not ready")
			}
			backends = append(backends, backend{pod: m.pod, hostname: p.hostname, targets: targets})
		}
	}
	return backends
}

// podOf returns the Pod of an endpoint, or nil if it has none that the selector matches.
func (s *reader) podOf(r *source.Reading, namespace string, m member, selector []string) *pod {
	if m.pod == "" {
		r.DeadEnd("endpoint "+m.address, "its targetRef is not a Pod without an apiVersion")
		return nil
	}
	p, found := s.pods.Get(r, namespace, m.pod)
	switch {
	case !found:
		r.DeadEnd("Pod "+m.pod, "it does not exist")
		return nil
	case !p.matches(selector):
		r.DeadEnd("Pod "+m.pod, "it does not match the Service's selector")
		return nil
	}
	return p
}

// podTargets returns a new list of the targets of one endpoint.
func (s *reader) podTargets(r *source.Reading, slice *endpointSlice, m member, p *pod) []source.Item {
	switch endpointsType := r.Annotation("endpoints-type").Value; {
	case len(p.targets) > 0:
		for _, target := range p.targets {
			if target.Dropped != "" {
				r.Warn("", fmt.Sprintf("%s: %.300q is ignored: %s", target.Field, target.Value, target.Dropped))
			}
		}
		return slices.Clone(p.targets)
	case endpointsType == "NodeExternalIP":
		return s.nodeTargets(r, p)
	case endpointsType == "HostIP" || s.PublishHostIP:
		return core.DropInvalid([]source.Item{{Value: p.hostIP, Field: "status.hostIP of Pod " + m.pod}})
	}
	targets := []source.Item{{Value: m.address, Field: "the endpoint of Pod " + m.pod}}
	if !slice.isIP {
		source.Drop(targets, "its EndpointSlice is neither IPv4 nor IPv6")
	}
	return core.DropInvalid(targets)
}

func (s *reader) nodeTargets(r *source.Reading, p *pod) []source.Item {
	// Leaving NodePort out of the filter is how users of ExternalDNS keep it from reading Nodes.
	if slices.Contains(s.leftOut, corev1.ServiceTypeNodePort) {
		r.DeadEnd("the Nodes of its Pods", "Nodes are not read unless --service-type-filter has NodePort")
		return nil
	}
	node, found := s.nodes.Get(r, "", p.node)
	if !found {
		r.DeadEnd("Node "+p.node, "it does not exist")
		return nil
	}
	targets := node.External(s.ExposeInternalIPv6)
	core.Step(r, "Node "+p.node, len(targets) > 0, "it has no ExternalIP")
	return targets
}
