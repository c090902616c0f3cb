package cli

import (
	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/contour"
)

// contourFlags stand for --source=contour-httpproxy, which has no flags of its own.
type contourFlags struct{}

func (contourFlags) bind(*flagSet, *source.Options) {}

func (contourFlags) kinds(string, source.Options) ([]source.AnyKind, error) {
	return []source.AnyKind{contour.Kind()}, nil
}
