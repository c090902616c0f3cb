package cli

import (
	"github.com/hostmaster-dns/hostmaster/internal/option"
	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/crd"
)

// crdFlags are the flags of --source=crd.
type crdFlags struct{ options crd.Options }

func (f *crdFlags) bind(set *flagSet, _ *source.Options) {
	s := set.Section("DNSEndpoints")
	s.Flag("crd-source-apiversion", "The API group and version of the objects that --source=crd reads.").
		Default(crd.DefaultAPIVersion).PlaceHolder("GROUP/VERSION").StringVar(&f.options.APIVersion)
	s.Flag("crd-source-kind", "The kind of those objects.").Default(crd.DefaultKind).PlaceHolder("KIND").StringVar(&f.options.Kind)
}

func (f *crdFlags) kinds(string, source.Options) ([]source.AnyKind, error) {
	kind, err := crd.Kind(f.options)
	if err != nil {
		return nil, option.Flags{"APIVersion": "--crd-source-apiversion", "Kind": "--crd-source-kind"}.Reword(err)
	}
	return []source.AnyKind{kind}, nil
}
