package cli

import (
	"fmt"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/internal/crdstatus"
	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/crd"
)

// newStatusWriter returns the writer of the DNSEndpoints' status, or nil if the app does not read those
// from a cluster. It must come after the election is set up, and before the controller is made.
func (c *runCommand) newStatusWriter(a *app) (*crdstatus.Writer, error) {
	if !slices.Contains(c.source.chosen(), crd.Label) || len(c.source.manifests) > 0 {
		return nil, nil
	}
	kind, err := crd.Kind(c.source.flagsOf(crd.Label).(*crdFlags).options)
	if err != nil {
		return nil, err
	}
	client, err := source.NewClient(a.cluster.Config)
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	options := crdstatus.Options{
		Client: client, Resource: kind.Resource, Timeout: c.kube.options.Timeout, Lease: a.options.Lease, Log: a.log,
		Namespaces: endpoint.SplitList(c.source.options.Namespaces...), LabelSelector: c.source.options.LabelFilter,
	}
	if !c.source.allNamespaces {
		options.Namespaces = []string{a.cluster.Namespace}
	}
	writer := crdstatus.New(options)
	a.options.OnVerdict = writer.Tell
	return writer, nil
}
