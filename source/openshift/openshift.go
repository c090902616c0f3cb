// Package openshift reads OpenShift's Routes.
package openshift

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/internal/core"
)

// route has the Go field names of OpenShift's own type, since templates use them.
type route struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Host      string `json:"host"`
		Subdomain string `json:"subdomain"`
		Path      string `json:"path"`
		To        struct {
			Kind string `json:"kind"`
			Name string `json:"name"`
		} `json:"to"`
	} `json:"spec"`
	Status struct {
		Ingress []routerAnswer `json:"ingress"`
	} `json:"status"`

	// assumedAdmitted is set on a manifest that no router has seen.
	assumedAdmitted bool
}

// routerAnswer is what one router says about a Route.
type routerAnswer struct {
	Host                    string      `json:"host"`
	RouterName              string      `json:"routerName"`
	RouterCanonicalHostname string      `json:"routerCanonicalHostname"`
	Conditions              []condition `json:"conditions"`
}

type condition struct {
	Type   string `json:"type"`
	Status string `json:"status"`
	Reason string `json:"reason"`
}

// Options say how Routes are read.
type Options struct {
	// RouterName is the only router whose answer counts. If it is empty, the first that has admitted
	// the Route does.
	RouterName string
}

// Kind returns the kind of --source=openshift-route.
func Kind(opts Options) source.AnyKind {
	return source.Kind[route]{
		Resource: source.Resource[route]{
			Reads: source.Fields[route]("spec.host", "spec.subdomain"),
			Group: "route.openshift.io", Kind: "Route", Plural: "routes", Versions: []string{"v1"}, Predict: predict,
		},
		Source: "openshift-route",
		Read:   opts.read,
	}
}

func (o Options) read(r *source.Reading, rt *route) {
	target := r.Annotation("target")
	hosts := r.HostAnnotation("hostname")
	specHost := source.Item{Value: rt.Spec.Host, Field: "spec.host"}
	var found []source.Item
	switch answer := o.admission(r, rt); {
	case answer != nil:
		hosts = append(hosts, source.Item{Value: answer.Host, Field: "status.ingress[].host"})
		found = append(found, source.Item{Value: answer.RouterCanonicalHostname, Field: "status.ingress[].routerCanonicalHostname"})
	case rt.assumedAdmitted:
		hosts = append(hosts, specHost)
	default:
		// Any name that it had may have come from the status.
		r.WantUnknown("*")
		if !o.isOnlyOnOtherRouters(rt) {
			r.Want([]source.Item{specHost})
		}
	}
	// Without any target, the template would only add names that cannot be published.
	if len(found) > 0 || core.Chosen(target) || rt.assumedAdmitted {
		hosts = append(hosts, r.TemplateHosts(hosts)...)
	}
	r.Point(hosts, target, found)
}

// admission returns the answer that gives the Route its name and target, or nil if there is none.
func (o Options) admission(r *source.Reading, rt *route) *routerAnswer {
	for i, answer := range rt.Status.Ingress {
		to := fmt.Sprintf("router %.100q", answer.RouterName)
		why := o.whyNotUsed(answer)
		if why == "" {
			r.Link(to, "")
			return &rt.Status.Ingress[i]
		}
		r.DeadEnd(to, why)
	}
	if len(rt.Status.Ingress) == 0 {
		r.Link("a router", "none has answered in status.ingress")
		r.WhyNoAddress("no router has admitted it")
	}
	return nil
}

func (o Options) whyNotUsed(answer routerAnswer) string {
	i := slices.IndexFunc(answer.Conditions, func(c condition) bool { return c.Type == "Admitted" })
	switch {
	case !o.counts(answer):
		return "it is not --openshift-router-name=" + o.RouterName
	case i < 0:
		return "it has not admitted the Route"
	case answer.Conditions[i].Status != "True":
		return fmt.Sprintf("it has not admitted the Route, for the reason %.100q", answer.Conditions[i].Reason)
	case answer.RouterCanonicalHostname == "":
		return "it gives no routerCanonicalHostname"
	}
	return ""
}

func (o Options) counts(answer routerAnswer) bool {
	return o.RouterName == "" || answer.RouterName == o.RouterName
}

// isOnlyOnOtherRouters reports whether the Route belongs to another shard, which is nothing to warn of.
func (o Options) isOnlyOnOtherRouters(rt *route) bool {
	return len(rt.Status.Ingress) > 0 && !slices.ContainsFunc(rt.Status.Ingress, o.counts)
}

// predict assumes that routers admit a manifest, and follow an edit of its host.
func predict(manifest, live *route) {
	manifest.assumedAdmitted = live == nil && len(manifest.Status.Ingress) == 0
	if live == nil || manifest.Spec.Host == "" || manifest.Spec.Host == live.Spec.Host {
		return
	}
	manifest.Status.Ingress = slices.Clone(manifest.Status.Ingress)
	for i := range manifest.Status.Ingress {
		manifest.Status.Ingress[i].Host = manifest.Spec.Host
	}
}
