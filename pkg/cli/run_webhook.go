package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/hostmaster-dns/hostmaster/pkg/provider/webhook"
)

// sidecarProbes is where ExternalDNS's chart probes a plugin. 7979 is the other container's.
const sidecarProbes = ":8080"

// pluginFlags make run a plugin of another controller, in place of a controller.
type pluginFlags struct {
	enabled bool
	addr    string
}

func (f *pluginFlags) bind(s *section) {
	s.Flag("webhook-server", "Read no objects, and serve the provider as a plugin of ExternalDNS. Probes and metrics move to "+sidecarProbes+".").
		BoolVar(&f.enabled)
	s.Flag("webhook-server-address", "Where --webhook-server listens. Whoever reaches it can change records.").
		Default("127.0.0.1:8888").PlaceHolder("HOST:PORT").StringVar(&f.addr)
}

// servePlugin serves the provider over ExternalDNS's webhook protocol until ctx ends.
func (c *runCommand) servePlugin(ctx context.Context, p *process) error {
	switch {
	case c.once:
		return errors.New("--webhook-server serves until it is stopped, so it cannot be used with --once")
	case c.provider.name == "webhook":
		return errors.New("--webhook-server serves a built-in provider, so it cannot be used with --provider=webhook")
	case !p.flags.Given("metrics-address"):
		c.probes.shared = sidecarProbes
	}
	endpoints, err := c.probes.options(p.flags)
	if err != nil {
		return err
	}
	a, err := c.newApp(p)
	if err != nil {
		return err
	}
	if err := c.addProvider(ctx, p, a, true); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", c.plugin.addr)
	if err != nil {
		return fmt.Errorf("--webhook-server-address: %w", err)
	}
	server := &http.Server{
		Handler:           webhook.NewHandler(a.provider, webhook.HandlerOptions{Filter: a.options.Filter, DryRun: a.options.DryRun, Log: a.log}),
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		// ReadTimeout also cancels a request whose body has been read, and a first sync can take long.
		ReadTimeout: 10 * time.Minute, WriteTimeout: 11 * time.Minute,
	}
	a.serveProbes(endpoints)
	a.Go(func(context.Context) error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	a.log.WithFields(logrus.Fields{"version": p.Version, "provider": c.provider.name, "address": listener.Addr().String()}).Info("Serving as a plugin")
	return a.run(ctx, func(ctx context.Context) error {
		<-ctx.Done()
		// A write that has begun gets a moment to finish.
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		if server.Shutdown(grace) != nil {
			return server.Close()
		}
		return nil
	})
}
