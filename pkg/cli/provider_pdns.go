package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/hostmaster-dns/hostmaster/internal/option"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/pdns"
)

type pdnsFlags struct {
	config     pdns.Config
	skipVerify bool
}

func (f *pdnsFlags) bind(s *section) {
	s.Flag("pdns-server", "The server's API, with any path that a proxy puts before /api/v1.").
		Default("http://localhost:8081").PlaceHolder("URL").StringVar(&f.config.Server)
	s.Flag("pdns-server-id", "The server's ID, if a proxy serves several.").Default("localhost").PlaceHolder("ID").StringVar(&f.config.ServerID)
	s.Flag("pdns-api-key", "The server's api-key.").PlaceHolder("SECRET").StringVar(&f.config.APIKey)
	s.Flag("pdns-skip-tls-verify", "Accept any certificate of the server.").BoolVar(&f.skipVerify)
}

func (f *pdnsFlags) build(_ context.Context, env providerEnv) (_ provider.Provider, err error) {
	if strings.TrimSpace(f.config.APIKey) == "" {
		return nil, errors.New("--provider=pdns needs --pdns-api-key, or EXTERNAL_DNS_PDNS_API_KEY")
	}
	if f.config.TLS, err = env.TLS(); err != nil {
		return nil, err
	}
	f.config.TLS.InsecureSkipVerify = f.skipVerify
	f.config.WrapTransport = env.WrapTransport
	p, err := pdns.New(f.config)
	if err != nil {
		return nil, option.Flags{"Server": "--pdns-server", "APIKey": "--pdns-api-key"}.Reword(err)
	}
	return p, nil
}
