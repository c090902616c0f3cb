package service

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/internal/option"
)

// Options say how Services are read. Each field stands for the flag beside it. The zero value is
// the command's default.
type Options struct {
	// Types are the only types of Service to read. None means all. An item may itself be a list.
	Types []string // --service-type-filter

	PublishInternal      bool          // --publish-internal-services
	PublishHostIP        bool          // --publish-host-ip
	PublishNotReady      bool          // --always-publish-not-ready-addresses
	ExposeInternalIPv6   bool          // --expose-internal-ipv6
	IncludeUnschedulable bool          // --no-exclude-unschedulable
	ResolveLoadBalancers bool          // --resolve-service-load-balancer-hostname
	Compatibility        Compatibility // --compatibility
}

// Compatibility names an older controller whose annotations are read too. It is empty for none.
type Compatibility string

// The controllers whose annotations can be read.
const (
	Mate     Compatibility = "mate"
	Molecule Compatibility = "molecule"
	Kops     Compatibility = "kops-dns-controller"
)

// Check returns an error unless c is empty or one of the constants.
func (c Compatibility) Check() error {
	if !slices.Contains([]Compatibility{"", Mate, Molecule, Kops}, c) {
		return option.Errorf("%s: %q is not one of %s, %s and %s", option.Field("Compatibility"), c, Mate, Molecule, Kops)
	}
	return nil
}

// typesLeftOut returns the types that the lists do not name. It returns none if they name none.
func typesLeftOut(lists []string) ([]corev1.ServiceType, error) {
	known := []corev1.ServiceType{
		corev1.ServiceTypeClusterIP, corev1.ServiceTypeNodePort, corev1.ServiceTypeLoadBalancer, corev1.ServiceTypeExternalName,
	}
	var types []corev1.ServiceType
	for _, text := range endpoint.SplitList(lists...) {
		i := slices.IndexFunc(known, func(t corev1.ServiceType) bool { return strings.EqualFold(string(t), text) })
		if i < 0 {
			return nil, option.Errorf("%s: %q is not one of ClusterIP (which includes headless Services), NodePort, "+
				"LoadBalancer and ExternalName", option.Field("Types"), text)
		}
		types = append(types, known[i])
	}
	if types == nil {
		return nil, nil
	}
	return slices.DeleteFunc(known, func(t corev1.ServiceType) bool { return slices.Contains(types, t) }), nil
}
