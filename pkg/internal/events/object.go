package events

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
)

// ObjectOf returns the Kubernetes object that a report is about, if there is one.
func ObjectOf(report *controller.Report) (object corev1.ObjectReference, ok bool) {
	kind, namespace := endpoint.KindOf(report.Resource), endpoint.NamespaceOf(report.Resource)
	name := report.Resource[strings.LastIndex(report.Resource, "/")+1:]
	if kind == "" || name == "" || !strings.Contains(report.Resource, "/") {
		return object, false
	}
	// An ownership record can name anything, and the namespace goes into a URL.
	if namespace != "" && len(validation.IsDNS1123Label(namespace)) > 0 {
		return object, false
	}
	objectType := report.Object
	if objectType == nil {
		objectType = usualType(kind)
	}
	if objectType == nil {
		return object, false
	}
	return corev1.ObjectReference{
		APIVersion: objectType.APIVersion, Kind: objectType.Kind, Namespace: namespace, Name: name, UID: types.UID(report.UID),
	}, true
}

// usualType guesses the type of an object that is known only from its ownership record, such as one that
// was deleted before the start. It returns nil if the resource is not a Kubernetes object.
func usualType(kind string) *endpoint.ObjectType {
	switch strings.ToLower(kind) {
	case "file":
		return nil // a manifest that could not be read
	case "crd":
		return &endpoint.ObjectType{APIVersion: "externaldns.k8s.io/v1alpha1", Kind: "DNSEndpoint"}
	}
	const gatewayAPI = "gateway.networking.k8s.io/v1"
	for _, known := range []endpoint.ObjectType{
		{APIVersion: "networking.k8s.io/v1", Kind: "Ingress"},
		{APIVersion: "v1", Kind: "Service"},
		{APIVersion: "v1", Kind: "Node"},
		{APIVersion: "v1", Kind: "Pod"},
		{APIVersion: gatewayAPI, Kind: "HTTPRoute"},
		{APIVersion: gatewayAPI, Kind: "GRPCRoute"},
		{APIVersion: gatewayAPI, Kind: "TLSRoute"},
		{APIVersion: gatewayAPI, Kind: "TCPRoute"},
		{APIVersion: gatewayAPI, Kind: "UDPRoute"},
	} {
		if strings.EqualFold(known.Kind, kind) {
			return &known
		}
	}
	// An Alert matches a kind in any case, so the resource's own spelling will do.
	return &endpoint.ObjectType{Kind: kind}
}
