package cli

import (
	"github.com/hostmaster-dns/hostmaster/internal/option"
	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/gateway"
)

const sectionGateway = "Gateway API routes"

// gatewayFlags are the flags of --source=gateway-httproute and the other routes.
type gatewayFlags struct {
	options gateway.Options
	// routes is made for the first source chosen, so that all share their Gateways.
	routes *gateway.Routes
}

func gatewaySources() []string {
	return []string{"gateway-httproute", "gateway-grpcroute", "gateway-tlsroute", "gateway-tcproute", "gateway-udproute"}
}

func (f *gatewayFlags) bind(set *flagSet, _ *source.Options) {
	o := &f.options
	s := set.Section(sectionGateway)
	s.Flag("gateway-name", "Use only the Gateways of this name.").PlaceHolder("NAME").StringVar(&o.Name)
	s.Flag("gateway-namespace", "Use only the Gateways in this namespace, for which a Role is enough.").
		PlaceHolder("NAME").StringVar(&o.Namespace)
	s.Flag("gateway-label-filter", "Use only the Gateways whose labels match.").PlaceHolder("SELECTOR").StringVar(&o.LabelFilter)
	s.Flag("gateway-listener-sets", "Also publish routes that are attached to ListenerSets.").BoolVar(&o.ListenerSets)
}

func (f *gatewayFlags) kinds(name string, _ source.Options) ([]source.AnyKind, error) {
	if f.routes == nil {
		routes, err := gateway.New(f.options)
		if err != nil {
			flags := option.Flags{"Name": "--gateway-name", "Namespace": "--gateway-namespace", "LabelFilter": "--gateway-label-filter"}
			return nil, flags.Reword(err)
		}
		f.routes = routes
	}
	kinds := map[string]func() source.AnyKind{
		"gateway-httproute": f.routes.HTTP, "gateway-grpcroute": f.routes.GRPC, "gateway-tlsroute": f.routes.TLS,
		"gateway-tcproute": f.routes.TCP, "gateway-udproute": f.routes.UDP,
	}
	return []source.AnyKind{kinds[name]()}, nil
}
