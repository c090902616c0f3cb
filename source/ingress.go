package source

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
)

// classKey is the annotation that gave an Ingress its class before there was a field for it.
const classKey = "kubernetes.io/ingress.class"

// Ingress returns the kind that is read if [Options] name none.
func Ingress() Kind[networkingv1.Ingress] {
	return Kind[networkingv1.Ingress]{
		Resource: Resource[networkingv1.Ingress]{
			Group: networkingv1.GroupName, Kind: "Ingress", Plural: "ingresses", Versions: []string{"v1"},
			BuiltIn: true,
			Reads:   Fields[networkingv1.Ingress]("spec.ingressClassName", "spec.rules.host", "spec.tls.hosts"),
		},
		Read:             readIngress,
		Filter:           filterIngress,
		Class:            ingressClass,
		Annotations:      []string{classKey},
		IgnoresLabels:    true,
		AddSampleAddress: addSampleAddress,
		Inherit:          inheritClass,
	}
}

func readIngress(r *Reading, ing *networkingv1.Ingress) {
	notSpec, notAnnotation := r.HostnameSource("ingress-hostname-source")
	notRules := cmp.Or(reasonIf(r.kind.opts.IgnoreRules, "--ignore-ingress-rules-spec is set"), notSpec)
	notTLS := cmp.Or(reasonIf(r.kind.opts.IgnoreTLS, "--ignore-ingress-tls-spec is set"), notSpec)

	hosts := make([]Item, 0, 4) // Few Ingresses have more, so this stays on the stack.
	for _, rule := range ing.Spec.Rules {
		hosts = append(hosts, Item{Value: rule.Host, Field: "spec.rules[].host", Dropped: notRules})
	}
	for _, entry := range ing.Spec.TLS {
		for _, host := range entry.Hosts {
			hosts = append(hosts, Item{Value: host, Field: "spec.tls[].hosts", Dropped: notTLS})
		}
	}
	hosts = append(hosts, Drop(r.HostAnnotation("hostname"), notAnnotation)...)
	hosts = append(hosts, r.TemplateHosts(hosts)...)

	status := make([]Item, 0, 4)
	for _, entry := range ing.Status.LoadBalancer.Ingress {
		status = append(status, Item{Value: entry.IP, Field: "status.loadBalancer"}, Item{Value: entry.Hostname, Field: "status.loadBalancer"})
	}
	r.Point(hosts, r.Annotation("target"), status)
}

func filterIngress(r *Reading, ing *networkingv1.Ingress) string {
	classes := r.kind.filter.ingressClasses
	if len(classes) == 0 || slices.Contains(classes, ingressClass(ing)) {
		return ""
	}
	return fmt.Sprintf("its class %.100q is not in --ingress-class=%s", ingressClass(ing), strings.Join(classes, ","))
}

func ingressClass(ing *networkingv1.Ingress) string {
	if class := ing.Spec.IngressClassName; class != nil && *class != "" {
		return *class
	}
	return strings.TrimSpace(ing.Annotations[classKey])
}

func addSampleAddress(ing *networkingv1.Ingress) bool {
	if len(ing.Status.LoadBalancer.Ingress) > 0 {
		return false
	}
	ing.Status.LoadBalancer.Ingress = []networkingv1.IngressLoadBalancerIngress{
		{IP: "192.0.2.1", Hostname: "lb.invalid"}, {IP: "2001:db8::1"},
	}
	return true
}

// inheritClass keeps the default class that the cluster gave to an Ingress that names none.
func inheritClass(manifest, live *networkingv1.Ingress) {
	if ingressClass(manifest) == "" {
		manifest.Spec.IngressClassName = live.Spec.IngressClassName
	}
}
