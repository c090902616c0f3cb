package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"sync/atomic"

	"github.com/hostmaster-dns/hostmaster/pkg/internal/probes"
	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/connector"
)

// connectorFlags serve the sources to ExternalDNS.
type connectorFlags struct {
	address string
	synced  atomic.Bool
}

func (f *connectorFlags) bind(s *section) {
	s.Flag("serve-connector", "Serve the objects' endpoints here, without authentication, to ExternalDNS's --source=connector. Needs no --provider.").
		PlaceHolder("HOST:PORT").StringVar(&f.address)
}

// serve answers ExternalDNS until ctx ends. It has a watch of its own, since the controller keeps
// claims and not endpoints.
func (f *connectorFlags) serve(ctx context.Context, a *app) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", f.address)
	if err != nil {
		return fmt.Errorf("--serve-connector=%s: %w", f.address, err)
	}
	defer listener.Close()
	options := source.Options{EmptyTargetGrace: cmp.Or(a.options.EmptyTargetGrace, -1)}
	if a.provider == nil {
		options.Log = a.log // otherwise the controller tells of each object's problems
	}
	endpoints, err := source.NewSource(ctx, a.source, options)
	if ctx.Err() != nil {
		return nil
	}
	if err != nil {
		return err
	}
	f.synced.Store(true)
	a.log.WithField("address", listener.Addr().String()).Info("Serving the connector")
	return connector.Serve(ctx, listener, endpoints, a.log)
}

func (f *connectorFlags) ready() error {
	if !f.synced.Load() {
		return errors.New("the objects have not been read yet")
	}
	return nil
}

// runConnectorAlone serves the connector when there is no --provider, and so no controller.
func (c *runCommand) runConnectorAlone(ctx context.Context, p *process, endpoints probes.Options) error {
	if err := c.source.check(c.owner.id()); err != nil {
		return err
	}
	controllerFlags := []string{
		"domain-filter", "exclude-domains", "regex-domain-filter", "regex-domain-exclusion",
		"managed-record-types", "exclude-record-types", "create-ptr", "dry-run",
	}
	for _, flag := range controllerFlags {
		if p.flags.Given(flag) {
			return fmt.Errorf("--%s has no effect on what --serve-connector serves: give it to ExternalDNS", flag)
		}
	}
	a, err := c.newApp(p)
	if err != nil {
		return err
	}
	if err := c.addSource(ctx, p, a); err != nil {
		return err
	}
	endpoints.Ready = c.connector.ready
	a.serveProbes(endpoints)
	return a.run(ctx, func(ctx context.Context) error { return c.connector.serve(ctx, a) })
}
