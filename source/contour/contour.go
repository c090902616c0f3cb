// Package contour reads Contour's HTTPProxies.
package contour

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hostmaster-dns/hostmaster/source"
)

// httpProxy has the Go field names of Contour's own type, since templates use them.
type httpProxy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		IngressClassName string `json:"ingressClassName"`
		VirtualHost      *struct {
			Fqdn string `json:"fqdn"`
		} `json:"virtualhost"`
	} `json:"spec"`
	Status struct {
		CurrentStatus string                    `json:"currentStatus"`
		Description   string                    `json:"description"`
		LoadBalancer  corev1.LoadBalancerStatus `json:"loadBalancer"`
	} `json:"status"`
}

// Kind returns the kind of --source=contour-httpproxy.
func Kind() source.AnyKind {
	return source.Kind[httpProxy]{
		Resource: source.Resource[httpProxy]{Group: "projectcontour.io", Kind: "HTTPProxy", Plural: "httpproxies", Versions: []string{"v1"}},
		// ExternalDNS's ownership records have this one kind in mixed case.
		Label:            "HTTPProxy",
		Source:           "contour-httpproxy",
		Read:             read,
		Class:            class,
		AddSampleAddress: addSampleAddress,
	}
}

func read(r *source.Reading, proxy *httpProxy) {
	var hosts []source.Item
	if proxy.Spec.VirtualHost != nil {
		hosts = append(hosts, source.Item{Value: proxy.Spec.VirtualHost.Fqdn, Field: "spec.virtualhost.fqdn"})
	}
	hosts = append(hosts, r.HostAnnotation("hostname")...)
	hosts = append(hosts, r.TemplateHosts(hosts)...)

	const field = "status.loadBalancer"
	var status []source.Item
	for _, entry := range proxy.Status.LoadBalancer.Ingress {
		status = append(status, source.Item{Value: entry.IP, Field: field}, source.Item{Value: entry.Hostname, Field: field})
	}
	if len(status) == 0 {
		r.WhyNoAddress("Contour has written none into status.loadBalancer; check its class and Envoy's Service, or set the target annotation")
	}
	r.Point(hosts, r.Annotation("target"), status)
}

func class(proxy *httpProxy) string {
	annotations := proxy.Annotations
	return cmp.Or(annotations["projectcontour.io/ingress.class"], annotations["kubernetes.io/ingress.class"], proxy.Spec.IngressClassName)
}

func addSampleAddress(proxy *httpProxy) bool {
	if len(proxy.Status.LoadBalancer.Ingress) > 0 {
		return false
	}
	proxy.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{IP: "192.0.2.1", Hostname: "lb.invalid"}, {IP: "2001:db8::1"}}
	return true
}
