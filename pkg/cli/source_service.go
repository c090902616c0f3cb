package cli

import (
	"github.com/hostmaster-dns/hostmaster/internal/option"
	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/node"
	"github.com/hostmaster-dns/hostmaster/source/pod"
	"github.com/hostmaster-dns/hostmaster/source/service"
)

const sectionServices = "Services, Nodes and Pods"

// serviceFlags are the flags of the sources service, node and pod, which share three of them.
type serviceFlags struct {
	service service.Options
	pod     pod.Options

	compatibility                            string
	excludeUnschedulable, exposeInternalIPv6 bool
}

func (f *serviceFlags) bind(set *flagSet, _ *source.Options) {
	s := set.Section(sectionServices)
	s.Flag("service-type-filter", "Read only Services of this type: ClusterIP, NodePort, LoadBalancer or ExternalName.").
		PlaceHolder("TYPE").StringsVar(&f.service.Types)
	s.Flag("publish-internal-services", "Point the names of a ClusterIP Service at its cluster address.").BoolVar(&f.service.PublishInternal)
	s.Flag("publish-host-ip", "Point the names of a headless Service at the host addresses of its Pods.").BoolVar(&f.service.PublishHostIP)
	s.Flag("always-publish-not-ready-addresses", "Publish the Pods of a headless Service even if they are not ready.").
		BoolVar(&f.service.PublishNotReady)
	s.Flag("resolve-service-load-balancer-hostname", "Publish the addresses of a Service's load balancer in place of its host name.").
		BoolVar(&f.service.ResolveLoadBalancers)
	s.Flag("listen-endpoint-events", "Has no effect, because a change to an EndpointSlice always goes out at once, like any other.").Bool()
	s.Flag("compatibility", "Read the annotations of an older controller too: mate, molecule or kops-dns-controller.").
		PlaceHolder("NAME").StringVar(&f.compatibility)
	s.Flag("exclude-unschedulable", "Leave cordoned Nodes out.").Default("true").BoolVar(&f.excludeUnschedulable)
	s.Flag("expose-internal-ipv6", "Publish a Node's IPv6 InternalIPs beside its ExternalIPs.").BoolVar(&f.exposeInternalIPv6)
	s.Flag("pod-source-domain", "Give every Pod a name in this domain.").PlaceHolder("DOMAIN").StringVar(&f.pod.Domain)
	s.Flag("ignore-non-host-network-pods", "Read only Pods on the host's network, except for templates.").BoolVar(&f.pod.HostNetworkOnly)
}

func (f *serviceFlags) kinds(name string, _ source.Options) ([]source.AnyKind, error) {
	kind, err := f.kind(name)
	flags := option.Flags{"Types": "--service-type-filter", "Compatibility": "--compatibility", "Domain": "--pod-source-domain"}
	return []source.AnyKind{kind}, flags.Reword(err)
}

func (f *serviceFlags) kind(name string) (source.AnyKind, error) {
	compatibility := service.Compatibility(f.compatibility)
	if err := compatibility.Check(); err != nil {
		return nil, err
	}
	switch name {
	case "node":
		return node.Kind(node.Options{ExposeInternalIPv6: f.exposeInternalIPv6, IncludeUnschedulable: !f.excludeUnschedulable}), nil
	case "pod":
		options := f.pod
		options.KopsAnnotations = compatibility == service.Kops
		return pod.Kind(options)
	default:
		options := f.service
		options.Compatibility = compatibility
		options.ExposeInternalIPv6 = f.exposeInternalIPv6
		options.IncludeUnschedulable = !f.excludeUnschedulable
		return service.Kind(options)
	}
}
