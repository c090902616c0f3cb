package cli

import (
	"context"
	"errors"
	"time"

	"github.com/hostmaster-dns/hostmaster/internal/option"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/pihole"
)

// piholeLogoutTime allows for a restart of Pi-hole, and fits within a Pod's grace period.
const piholeLogoutTime = 10 * time.Second

type piholeFlags struct {
	config     pihole.Config
	skipVerify bool
}

func (f *piholeFlags) bind(s *section) {
	s.Flag("pihole-server", "Pi-hole's web server, with any path that a proxy puts before /api.").PlaceHolder("URL").StringVar(&f.config.Server)
	s.Flag("pihole-password", "The password of the web interface, or an application password.").PlaceHolder("SECRET").StringVar(&f.config.Password)
	s.Flag("pihole-tls-skip-verify", "Accept any certificate of the server.").BoolVar(&f.skipVerify)
	s.Refused("pihole-api-version", kindValue, "Only Pi-hole v6 is supported. Upgrade Pi-hole, and give 6 or leave the flag out.", "6")
}

func (f *piholeFlags) build(_ context.Context, env providerEnv) (_ provider.Provider, err error) {
	if env.WritesOwnership {
		return nil, errors.New("--provider=pihole needs --registry=noop, since Pi-hole stores no TXT records")
	}
	if f.config.TLS, err = env.TLS(); err != nil {
		return nil, err
	}
	f.config.TLS.InsecureSkipVerify = f.skipVerify
	f.config.WrapTransport = env.WrapTransport
	p, err := pihole.New(f.config)
	if err != nil {
		return nil, option.Flags{"Server": "--pihole-server"}.Reword(err)
	}
	env.Go(func(ctx context.Context) error {
		<-ctx.Done()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), piholeLogoutTime)
		defer cancel()
		if err := p.Close(ctx); err != nil {
			env.Log.WithError(err).Warn("Cannot end the Pi-hole session, so it stays until it expires")
		}
		return nil
	})
	return p, nil
}
