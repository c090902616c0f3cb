// Package contour reads Contour's HTTPProxies.
package contour

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/internal/core"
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
		AddSampleAddress: func(proxy *httpProxy) bool { return core.AddSampleAddress(&proxy.Status.LoadBalancer) },
	}
}

func read(r *source.Reading, proxy *httpProxy) {
	var hosts []source.Item
	if proxy.Spec.VirtualHost != nil {
		hosts = append(hosts, source.Item{Value: proxy.Spec.VirtualHost.Fqdn, Field: "spec.virtualhost.fqdn"})
	}
	hosts = append(hosts, r.HostAnnotation("hostname")...)
	hosts = append(hosts, r.TemplateHosts(hosts)...)

	status := core.BalancerTargets(proxy.Status.LoadBalancer)
	if len(status) == 0 {
		r.WhyNoAddress("Contour has written none into status.loadBalancer; check its class and Envoy's Service, or set the target annotation")
	}
	r.Point(hosts, r.Annotation("target"), status)
}

func class(proxy *httpProxy) string {
	annotations := proxy.Annotations
	return cmp.Or(annotations["projectcontour.io/ingress.class"], annotations["kubernetes.io/ingress.class"], proxy.Spec.IngressClassName)
}
