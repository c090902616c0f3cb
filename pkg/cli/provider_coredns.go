package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/internal/option"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/coredns"
)

type corednsFlags struct {
	prefix        string
	strictlyOwned bool
}

func (f *corednsFlags) bind(s *section) {
	s.Flag("coredns-prefix", "The path of the records in etcd, which the variable ETCD_URLS locates.").
		Default("/skydns/").PlaceHolder("PATH").StringVar(&f.prefix)
	s.Flag("coredns-strictly-owned", "Write the owner ID into each entry and see no others, so that clusters can share a name.").
		BoolVar(&f.strictlyOwned)
}

func (f *corednsFlags) build(_ context.Context, env providerEnv) (_ provider.Provider, err error) {
	variable := func(name string) string { return strings.TrimSpace(env.Getenv("ETCD_" + name)) }
	config := coredns.Config{
		URLs: []string{variable("URLS")}, Prefix: f.prefix, Domains: env.Domains,
		Username: variable("USERNAME"), Password: strings.TrimRight(env.Getenv("ETCD_PASSWORD"), "\r\n"),
	}
	if f.strictlyOwned {
		config.Owner = env.OwnerID
	}
	if strings.HasPrefix(strings.ToLower(variable("URLS")), "https:") {
		files := tlsFlags{ca: variable("CA_FILE"), cert: variable("CERT_FILE"), key: variable("KEY_FILE")}
		if config.TLS, err = files.load("ETCD_CA_FILE", "ETCD_CERT_FILE", "ETCD_KEY_FILE"); err != nil {
			return nil, err
		}
		config.TLS.ServerName = variable("TLS_SERVER_NAME")
		config.TLS.InsecureSkipVerify = slices.Contains([]string{"true", "yes", "1"}, strings.ToLower(variable("TLS_INSECURE")))
	}
	p, err := coredns.New(config)
	if err != nil {
		return nil, option.Flags{"URLs": "ETCD_URLS", "Username": "ETCD_USERNAME", "Password": "ETCD_PASSWORD"}.Reword(err)
	}
	env.Go(func(ctx context.Context) error {
		<-ctx.Done()
		_ = p.Close() // all that was written has been confirmed
		return nil
	})
	return p, nil
}
