package istio

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/internal/core"
)

// Why a VirtualService asks for no names.
const (
	whyMeshOnly = "spec.gateways names no Gateway, so it serves only inside the mesh"
	whyOutside  = "the namespaces of its Gateways are not in --namespace"
)

// virtualService has the Go field names of Istio's own type, since templates use them.
type virtualService struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Hosts    []string `json:"hosts"`
		Gateways []string `json:"gateways"`
		ExportTo []string `json:"exportTo"`
	} `json:"spec"`
}

// VirtualService returns the kind of --source=istio-virtualservice.
func (m *Mesh) VirtualService() source.AnyKind {
	return source.Kind[virtualService]{
		Resource: resource[virtualService]("VirtualService", "virtualservices"),
		Source:   "istio-virtualservice",
		Read:     m.readVirtualService,
		Needs:    []source.AnyDependency{m.gateways, m.services, m.ingresses},
	}
}

func (m *Mesh) readVirtualService(r *source.Reading, vs *virtualService) {
	hosts := append(hostItems(vs.Spec.Hosts, "spec.hosts"), r.HostAnnotation("hostname")...)
	if target := r.Annotation("target"); core.Chosen(target) {
		r.Point(hosts, target, nil)
		// The annotation does not apply to the names of the template, which still have to bind.
		if templated := r.TemplateHosts(hosts); len(templated) > 0 {
			gateways, whyNone := m.gatewaysOf(r, vs)
			m.bind(r, vs, gateways, source.Drop(templated, whyNone))
		}
		return
	}
	gateways, whyNone := m.gatewaysOf(r, vs)
	if whyNone == whyOutside {
		r.GiveUp(whyNone)
	}
	if whyNone != "" {
		r.Want(source.Drop(hosts, whyNone))
		return
	}
	bound := m.bind(r, vs, gateways, hosts)
	m.bind(r, vs, gateways, r.TemplateHosts(bound))
}

// gatewaysOf returns the Gateways that exist and can see the VirtualService. whyNone is set if it
// names none that could ever be read, which is not the loss of an address.
func (m *Mesh) gatewaysOf(r *source.Reading, vs *virtualService) (gateways []*entrance, whyNone string) {
	whyNone = whyMeshOnly
	anyReadable := false
	for _, written := range vs.Spec.Gateways {
		if written == "" || written == "mesh" {
			continue
		}
		namespace, name := splitNamespace(written, ".")
		if namespace == "." || namespace == "" {
			namespace = vs.Namespace
		}
		to := fmt.Sprintf("Gateway %.320s", namespace+"/"+name)
		if !r.ReadsNamespace(namespace) {
			r.DeadEnd(to, "its namespace is not in --namespace")
			whyNone = whyOutside
			continue
		}
		anyReadable = true
		switch e, found := m.gateways.Get(r, namespace, name); {
		case !found:
			r.DeadEnd(to, "it does not exist")
		case !vs.isExportedTo(namespace):
			r.DeadEnd(to, "spec.exportTo leaves out its namespace")
		default:
			gateways = append(gateways, e)
		}
	}
	if anyReadable {
		return gateways, ""
	}
	return nil, whyNone
}

func (vs *virtualService) isExportedTo(namespace string) bool {
	admits := func(entry string) bool { return standsFor(entry, vs.Namespace, namespace) }
	return len(vs.Spec.ExportTo) == 0 || slices.ContainsFunc(vs.Spec.ExportTo, admits)
}

// standsFor reports whether an entry that is written in the namespace own takes in the namespace other.
func standsFor(entry, own, other string) bool {
	return entry == "*" || entry == other || entry == "." && own == other
}

// bind points each host at the Gateways that let it in, and returns the hosts that any does.
func (m *Mesh) bind(r *source.Reading, vs *virtualService, gateways []*entrance, hosts []source.Item) (bound []source.Item) {
	for _, e := range gateways {
		to := "Gateway " + e.namespace + "/" + e.name
		var admitted []source.Item
		for _, host := range hosts {
			name, err := endpoint.ParseName(host.Value)
			switch {
			case err != nil || host.Dropped != "":
			case e.admits(vs.Namespace, name):
				admitted = append(admitted, host)
			default:
				r.DeadEnd(to, fmt.Sprintf("no server has a host that admits %s from the namespace %s", name, vs.Namespace))
			}
		}
		if len(admitted) > 0 {
			r.Link(to, "")
			r.Point(admitted, e.target, m.addresses(r, e))
			bound = append(bound, admitted...)
		}
	}
	isBound := make(map[source.Item]bool, len(bound))
	for _, host := range bound {
		isBound[host] = true
	}
	r.Want(slices.DeleteFunc(slices.Clone(hosts), func(host source.Item) bool { return isBound[host] }))
	return bound
}

// admits reports whether a server of the Gateway takes a canonical name from the namespace.
func (e *entrance) admits(namespace, name string) bool {
	return slices.ContainsFunc(e.hosts, func(written string) bool {
		from, host := splitNamespace(written, "*")
		if !standsFor(from, e.namespace, namespace) {
			return false
		}
		if host == "*" {
			return true
		}
		pattern, err := endpoint.ParseName(host)
		return err == nil && (pattern == name || strings.HasPrefix(pattern, "*.") && strings.HasSuffix(name, pattern[1:]))
	})
}
