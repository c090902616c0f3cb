package cli

import (
	"errors"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/traefik"
)

// traefikFlags are the flags of --source=traefik-proxy.
type traefikFlags struct{ enableLegacy, disableNew bool }

func (f *traefikFlags) bind(set *flagSet, _ *source.Options) {
	s := set.Section(sectionOtherSources)
	s.Flag("traefik-enable-legacy", "Read Traefik's objects in the API group traefik.containo.us too.").BoolVar(&f.enableLegacy)
	s.Flag("traefik-disable-new", "Read none of Traefik's objects in the API group traefik.io.").BoolVar(&f.disableNew)
}

func (f *traefikFlags) kinds(string, source.Options) ([]source.AnyKind, error) {
	var kinds []source.AnyKind
	if !f.disableNew {
		kinds = traefik.Kinds(traefik.Group)
	}
	if f.enableLegacy {
		kinds = append(kinds, traefik.Kinds(traefik.LegacyGroup)...)
	}
	if len(kinds) == 0 {
		return nil, errors.New("--traefik-disable-new leaves --source=traefik-proxy nothing to read; remove it, or add --traefik-enable-legacy")
	}
	return kinds, nil
}
