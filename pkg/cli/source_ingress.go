package cli

import (
	"github.com/hostmaster-dns/hostmaster/source"
)

// ingressFlags are the flags of --source=ingress. The library has them among its shared options.
type ingressFlags struct{}

func (ingressFlags) bind(set *flagSet, o *source.Options) {
	s := set.Section(sectionObjects)
	s.Flag("ignore-ingress-rules-spec", "Take no names from spec.rules.").BoolVar(&o.IgnoreRules)
	s.Flag("ignore-ingress-tls-spec", "Take no names from spec.tls.").BoolVar(&o.IgnoreTLS)
}

func (ingressFlags) kinds(_ string, o source.Options) ([]source.AnyKind, error) {
	if len(o.DefaultTargets) > 0 && !o.ForceDefaultTargets {
		o.Log.Warn("--default-targets has no effect on Ingresses without --force-default-targets")
	}
	return []source.AnyKind{source.Ingress()}, nil
}
