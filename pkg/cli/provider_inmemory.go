package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/internal/option"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/inmemory"
)

type inmemoryFlags struct {
	config inmemory.Config
	addr   string
}

func (f *inmemoryFlags) bind(s *section) {
	s.Flag("inmemory-zone", "A zone to keep in memory.").PlaceHolder("DOMAIN").StringsVar(&f.config.Zones)
	s.Flag("serve-dns", "Answer for the zones as an authoritative server, on UDP and TCP.").PlaceHolder("HOST:PORT").StringVar(&f.addr)
	s.Flag("serve-dns-nameserver", "A host that the parent zone delegates to, for the NS and SOA records. Without one it is ns.ZONE. "+
		"A host within a zone needs its addresses here, since no object can publish it.").
		PlaceHolder("NAME[=ADDRESS]").StringsVar(&f.config.NameServers)
}

func (f *inmemoryFlags) build(_ context.Context, env providerEnv) (provider.Provider, error) {
	if len(endpoint.SplitList(f.config.Zones...)) == 0 {
		return nil, errors.New("--provider=inmemory needs an --inmemory-zone")
	}
	p, err := inmemory.New(f.config)
	if err != nil {
		return nil, option.Flags{"Zones": "--inmemory-zone", "NameServers": "--serve-dns-nameserver"}.Reword(err)
	}
	if f.addr != "" && env.Serving {
		server, err := p.Listen(f.addr)
		if err != nil {
			return nil, fmt.Errorf("--serve-dns: %w", err)
		}
		env.Go(func(ctx context.Context) error {
			env.Log.WithField("address", server.Addr()).Info("Serving DNS")
			return server.Serve(ctx)
		})
	}
	return p, nil
}
