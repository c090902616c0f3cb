package istio

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/internal/core"
)

// ingressKey is read whatever the annotation prefix is, as ExternalDNS does.
const ingressKey = "external-dns.kubernetes.io/ingress"

// entrance is what is kept of a Gateway: the hosts that it lets in, and where its addresses are.
type entrance struct {
	namespace, name string
	// hosts are as the servers have them, with or without a namespace.
	hosts    []string
	selector []string
	target   source.Annotation
	// ingress is NAME or NAMESPACE/NAME, or empty.
	ingress string
}

func newEntrance(g *gateway, target, ingress source.Annotation) *entrance {
	e := &entrance{
		namespace: g.Namespace, name: g.Name, selector: pairs(g.Spec.Selector), target: target,
		ingress: cmp.Or(ingress.Value, strings.TrimSpace(g.Annotations[ingressKey])),
	}
	for _, server := range g.Spec.Servers {
		e.hosts = append(e.hosts, server.Hosts...)
	}
	return e
}

// pairs returns the KEY=VALUE entries of a selector, in order.
func pairs(selector map[string]string) []string {
	var entries []string
	for key, value := range selector {
		entries = append(entries, key+"="+value)
	}
	slices.Sort(entries)
	return entries
}

// balancer is what is kept of a Service or an Ingress that may stand before a Gateway.
type balancer struct {
	title     string
	selector  []string
	addresses []source.Item
}

func (b *balancer) add(address, field string) {
	if address != "" {
		item := source.Item{Value: address, Field: field + " of " + b.title}
		b.addresses = append(b.addresses, core.DropInvalid([]source.Item{item})...)
	}
}

func reduceService(service *corev1.Service, _ source.Annotations) *balancer {
	b := &balancer{title: "Service " + service.Namespace + "/" + service.Name, selector: pairs(service.Spec.Selector)}
	for _, address := range service.Spec.ExternalIPs {
		b.add(address, "spec.externalIPs")
	}
	if len(b.addresses) > 0 {
		return b
	}
	for _, entry := range service.Status.LoadBalancer.Ingress {
		b.add(cmp.Or(entry.IP, entry.Hostname), "status.loadBalancer")
	}
	return b
}

func reduceIngress(ingress *networkingv1.Ingress, _ source.Annotations) *balancer {
	b := &balancer{title: "Ingress " + ingress.Namespace + "/" + ingress.Name}
	for _, entry := range ingress.Status.LoadBalancer.Ingress {
		b.add(cmp.Or(entry.IP, entry.Hostname), "status.loadBalancer")
	}
	return b
}

// addresses returns those of what stands before a Gateway. It looks nothing up if they would be replaced.
func (m *Mesh) addresses(r *source.Reading, e *entrance) []source.Item {
	switch {
	case core.Chosen(e.target):
		return nil
	case e.ingress != "":
		return m.ingressAddresses(r, e)
	}
	return m.serviceAddresses(r, e)
}

func (m *Mesh) ingressAddresses(r *source.Reading, e *entrance) []source.Item {
	namespace, name := splitNamespace(e.ingress, e.namespace)
	namespace = cmp.Or(namespace, e.namespace)
	to := fmt.Sprintf("Ingress %.320q in the ingress annotation of Gateway %s/%s", namespace+"/"+name, e.namespace, e.name)
	if !r.ReadsNamespace(namespace) {
		r.DeadEnd(to, "its namespace is not in --namespace")
		return nil
	}
	ingress, found := m.ingresses.Get(r, namespace, name)
	switch {
	case !found:
		r.DeadEnd(to, "it does not exist")
		return nil
	case len(ingress.addresses) == 0:
		r.DeadEnd(to, "it has no address")
		return nil
	}
	r.Link(to, "")
	return ingress.addresses
}

func (m *Mesh) serviceAddresses(r *source.Reading, e *entrance) []source.Item {
	var services []*balancer
	if len(e.selector) == 0 {
		services = m.services.All(r)
	} else {
		services = m.services.FindByAll(r, e.selector)
	}
	var addresses []source.Item
	for _, service := range services {
		if len(service.addresses) > 0 {
			r.Link(service.title, "")
			addresses = append(addresses, service.addresses...)
		}
	}
	to := fmt.Sprintf("Services with the selector of Gateway %s/%s", e.namespace, e.name)
	switch {
	case len(services) == 0:
		r.DeadEnd(to, "there is none; correct spec.selector, or give the Gateway the target annotation")
	case len(addresses) == 0:
		r.DeadEnd(to, "none has an external address")
	}
	return addresses
}
