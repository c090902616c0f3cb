package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/internal/crdstatus"
	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/crd"
)

// writeStatus has the app write the status of DNSEndpoints, if it reads those from a cluster. It must
// come after the election is set up. With --once nothing is written before flush is called.
func (c *runCommand) writeStatus(a *app) (flush func(context.Context), err error) {
	if !slices.Contains(c.source.chosen(), crd.Label) || len(c.source.manifests) > 0 {
		return func(context.Context) {}, nil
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
	if !c.once {
		a.Go(func(ctx context.Context) error { writer.Run(ctx); return nil })
	}
	return writer.Flush, nil
}
