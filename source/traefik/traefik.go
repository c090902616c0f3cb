// Package traefik reads Traefik's IngressRoutes, IngressRouteTCPs and IngressRouteUDPs.
package traefik

import (
	"cmp"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/internal/core"
)

// Traefik's API groups.
const (
	Group = "traefik.io"
	// LegacyGroup is the only one before Traefik 2.10, and is gone in Traefik 3.
	LegacyGroup = "traefik.containo.us"
)

// ingressRoute serves all three kinds. It has the Go field names of Traefik's own types, since
// templates use them.
type ingressRoute struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		IngressClassName string   `json:"ingressClassName"`
		EntryPoints      []string `json:"entryPoints"`
		Routes           []struct {
			Match string `json:"match"`
		} `json:"routes"`
	} `json:"spec"`
}

// Kinds returns the three kinds of --source=traefik-proxy in one API group.
func Kinds(group string) []source.AnyKind {
	var kinds []source.AnyKind
	for _, kind := range []string{"IngressRoute", "IngressRouteTCP", "IngressRouteUDP"} {
		kinds = append(kinds, source.Kind[ingressRoute]{
			Resource: source.Resource[ingressRoute]{
				Reads: source.Fields[ingressRoute]("spec.ingressClassName", "spec.routes.match"),
				Group: group, Kind: kind, Plural: strings.ToLower(kind) + "s", Versions: []string{"v1alpha1"},
			},
			Source: "traefik-proxy",
			Read:   read,
			Class: func(route *ingressRoute) string {
				return cmp.Or(route.Spec.IngressClassName, route.Annotations["kubernetes.io/ingress.class"])
			},
		})
	}
	return kinds
}

func read(r *source.Reading, route *ingressRoute) {
	hosts := r.HostAnnotation("hostname")
	for i, entry := range route.Spec.Routes {
		field := fmt.Sprintf("spec.routes[%d].match", i)
		matched, err := hostsOfRule(entry.Match, field)
		if err != nil {
			r.Refuse(fmt.Sprintf("%s is not a Traefik rule: %.200q; correct it", field, err))
		}
		hosts = append(hosts, matched...)
	}
	target := r.Annotation("target")
	r.Point(hosts, target, nil)
	if core.Chosen(target) {
		r.PointTemplates(hosts)
		return
	}
	if core.AnyUsed(hosts) {
		r.Link("the target annotation", "it is missing, and Traefik writes no address into the object")
		r.WhyNoAddress("Traefik writes no address into it; put Traefik's address in the target annotation")
	}
	r.PointTemplates(nil)
}
