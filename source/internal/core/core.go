package core

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/source"
)

// The annotations of the DNS controller of kOps.
const (
	KopsExternalKey = "dns.alpha.kubernetes.io/external"
	KopsInternalKey = "dns.alpha.kubernetes.io/internal"
)

// PodResource says where Pods are served.
func PodResource() source.Resource[corev1.Pod] {
	return source.Resource[corev1.Pod]{
		Kind: "Pod", Plural: "pods", Versions: []string{"v1"}, BuiltIn: true,
		Reads: source.Fields[corev1.Pod]("spec.nodeName", "spec.hostname", "spec.hostNetwork"),
	}
}

// ServiceResource says where Services are served.
func ServiceResource() source.Resource[corev1.Service] {
	return source.Resource[corev1.Service]{
		Kind: "Service", Plural: "services", Versions: []string{"v1"}, BuiltIn: true, Reads: serviceFields,
	}
}

func serviceFields(svc *corev1.Service) []string {
	fields := []string{
		"spec.type", "spec.clusterIP", "spec.clusterIPs", "spec.externalIPs", "spec.externalName", "spec.selector",
		"spec.externalTrafficPolicy", "spec.publishNotReadyAddresses",
	}
	if svc.Spec.Type == corev1.ServiceTypeNodePort {
		// These make its SRV records.
		fields = append(fields, "spec.ports.nodePort", "spec.ports.protocol")
	}
	return fields
}

// HostsIn returns the hosts in an annotation outside our prefixes.
func HostsIn(annotations map[string]string, key string) []source.Item {
	return source.Annotation{Key: key, Value: annotations[key]}.Items()
}

// AnyUsed reports whether any of the items is not left out.
func AnyUsed(items []source.Item) bool {
	return slices.ContainsFunc(items, func(item source.Item) bool { return item.Dropped == "" })
}

// Chosen reports whether the target annotation replaces an object's own targets.
func Chosen(target source.Annotation) bool { return len(target.Items()) > 0 }

// BalancerTargets returns the addresses and host names in the status of a load balancer.
func BalancerTargets(status corev1.LoadBalancerStatus) []source.Item {
	const field = "status.loadBalancer"
	var items []source.Item
	for _, entry := range status.Ingress {
		items = append(items, source.Item{Value: entry.IP, Field: field}, source.Item{Value: entry.Hostname, Field: field})
	}
	return items
}

// AddSampleAddress is [source.Kind.AddSampleAddress] for the status of a load balancer.
func AddSampleAddress(status *corev1.LoadBalancerStatus) bool {
	if len(status.Ingress) > 0 {
		return false
	}
	status.Ingress = []corev1.LoadBalancerIngress{{IP: "192.0.2.1", Hostname: "lb.invalid"}, {IP: "2001:db8::1"}}
	return true
}

// DropInvalid leaves out, in place, the items that are no targets. It is for the values of other
// objects, whose faults must not make the object that looks them up unreadable.
func DropInvalid(targets []source.Item) []source.Item {
	for i, target := range targets {
		if _, err := endpoint.ParseTarget(target.Value); err != nil {
			source.Drop(targets[i:i+1], err.Error())
		}
	}
	return targets
}

// Step adds a step to the trace, as a dead end unless it holds.
func Step(r *source.Reading, to string, holds bool, whyNot string) {
	if holds {
		r.Link(to, "")
	} else {
		r.DeadEnd(to, whyNot)
	}
}
