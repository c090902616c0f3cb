package cli

import (
	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/istio"
)

// istioFlags stand for --source=istio-gateway and istio-virtualservice, which have no flags of their own.
type istioFlags struct {
	// mesh is made for the first source chosen, so that both share their Services.
	mesh *istio.Mesh
}

func (*istioFlags) bind(*flagSet, *source.Options) {}

func (f *istioFlags) kinds(name string, _ source.Options) ([]source.AnyKind, error) {
	if f.mesh == nil {
		f.mesh = istio.New()
	}
	if name == "istio-gateway" {
		return []source.AnyKind{f.mesh.Gateway()}, nil
	}
	return []source.AnyKind{f.mesh.VirtualService()}, nil
}
