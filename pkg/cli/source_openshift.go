package cli

import (
	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/openshift"
)

// openshiftFlags are the flags of --source=openshift-route.
type openshiftFlags struct{ options openshift.Options }

func (f *openshiftFlags) bind(set *flagSet, _ *source.Options) {
	set.Section(sectionOtherSources).
		Flag("openshift-router-name", "Point Routes at this OpenShift router, in place of the first that has admitted them.").
		PlaceHolder("NAME").StringVar(&f.options.RouterName)
}

func (f *openshiftFlags) kinds(string, source.Options) ([]source.AnyKind, error) {
	return []source.AnyKind{openshift.Kind(f.options)}, nil
}
