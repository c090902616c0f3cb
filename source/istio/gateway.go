package istio

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/internal/core"
)

// gateway has the Go field names of Istio's own type, since templates use them.
type gateway struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Selector map[string]string `json:"selector"`
		Servers  []server          `json:"servers"`
	} `json:"spec"`
}

type server struct {
	Name  string   `json:"name"`
	Hosts []string `json:"hosts"`
	Port  *struct {
		Number   uint32 `json:"number"`
		Name     string `json:"name"`
		Protocol string `json:"protocol"`
	} `json:"port"`
}

// Gateway returns the kind of --source=istio-gateway.
func (m *Mesh) Gateway() source.AnyKind {
	return source.Kind[gateway]{
		Resource:    m.gateways.Resource,
		Source:      "istio-gateway",
		Read:        m.readGateway,
		Needs:       []source.AnyDependency{m.services, m.ingresses},
		Annotations: []string{ingressKey},
	}
}

func (m *Mesh) readGateway(r *source.Reading, g *gateway) {
	own := newEntrance(g, r.Annotation("target"), r.Annotation("ingress"))
	hosts := hostItems(own.hosts, "spec.servers[].hosts")
	hosts = append(hosts, r.HostAnnotation("hostname")...)
	hosts = append(hosts, r.TemplateHosts(hosts)...)
	var found []source.Item
	if core.AnyUsed(hosts) {
		found = m.addresses(r, own)
	}
	r.Point(hosts, own.target, found)
}

// hostItems returns the hosts of a spec, without the namespaces that may stand before them.
func hostItems(written []string, field string) []source.Item {
	var hosts []source.Item
	for _, entry := range written {
		_, host := splitNamespace(entry, "*")
		item := source.Item{Value: host, Field: field}
		if host == "*" {
			item.Dropped = "it stands for any host"
		}
		hosts = append(hosts, item)
	}
	return hosts
}

// splitNamespace splits NAMESPACE/NAME. A name that stands alone gets the namespace given.
func splitNamespace(text, implied string) (namespace, name string) {
	namespace, name, found := strings.Cut(text, "/")
	if !found {
		return implied, text
	}
	return namespace, name
}
