package cli

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/sirupsen/logrus"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// providerTable lists the providers. Each has its flags in a file provider_NAME.go.
func providerTable() []providerEntry {
	return []providerEntry{
		{"Amazon Route 53", []string{"aws"}, &awsFlags{}},
		{"Cloudflare", []string{"cloudflare"}, &cloudflareFlags{}},
		{"Google Cloud DNS", []string{"google"}, &googleFlags{}},
		{"Azure DNS", []string{"azure", "azure-dns", azurePrivate}, &azureFlags{}},
		{"RFC 2136", []string{"rfc2136"}, &rfc2136Flags{}},
		{"PowerDNS", []string{"pdns"}, &pdnsFlags{}},
		{"CoreDNS", []string{"coredns", "skydns"}, &corednsFlags{}},
		{"Pi-hole", []string{"pihole"}, &piholeFlags{}},
		{"Plugins", []string{"webhook"}, &webhookFlags{}},
		{"In memory", []string{"inmemory"}, &inmemoryFlags{}},
	}
}

type providerEntry struct {
	title string
	// names are the values of --provider that choose it.
	names []string
	flags providerFlags
}

// providerFlags are one provider's flags. All are bound, and only the chosen one is built.
type providerFlags interface {
	bind(s *section)
	build(ctx context.Context, env providerEnv) (provider.Provider, error)
}

// providerEnv is what a provider may need besides its own flags.
type providerEnv struct {
	// Name is the value of --provider.
	Name    string
	Log     logrus.FieldLogger
	Domains endpoint.DomainFilter
	// ZoneIDs and ZoneNames are --zone-id-filter and --zone-name-filter.
	ZoneIDs, ZoneNames []string
	OwnerID, UserAgent string
	// WritesOwnership is set if this process keeps ownership records in the provider.
	WritesOwnership bool
	// Serving is set if the process stays up, and so may listen.
	Serving bool
	Metrics prometheus.Registerer
	// WrapTransport is for the provider's HTTP client, whose requests it times.
	WrapTransport func(http.RoundTripper) http.RoundTripper
	// TLS reads the files of --tls-ca, --tls-client-cert and --tls-client-cert-key.
	TLS func() (*tls.Config, error)
	// Go runs a task until the command ends. An error from it ends the command.
	Go func(task func(context.Context) error)
	// Given reports whether the user set a flag.
	Given func(flag string) bool
	// Getenv is [Program.Getenv].
	Getenv func(name string) string
}

func providerNames() []string {
	var names []string
	for _, entry := range providerTable() {
		names = append(names, entry.names...)
	}
	slices.Sort(names)
	return names
}

// providerChoice is --provider, the flags that providers share, and each provider's own.
type providerChoice struct {
	name               string
	zoneIDs, zoneNames []string
	tls                tlsFlags
	table              []providerEntry
}

func (f *providerChoice) bind(set *flagSet) {
	set.Section(sectionCommon).Flag("provider", "The DNS service: "+strings.Join(providerNames(), ", ")+".").
		PlaceHolder("NAME").HintOptions(providerNames()...).StringVar(&f.name)
	s := set.Section(sectionNames)
	s.Flag("zone-id-filter", "Use only the zones with these IDs, on aws, azure, cloudflare and google.").
		PlaceHolder("ID").StringsVar(&f.zoneIDs)
	s.Flag("zone-name-filter", "Use only the zones with these names, on azure.").PlaceHolder("DOMAIN").StringsVar(&f.zoneNames)
	f.tls.bind(set.Section("TLS to the provider"))
	f.table = providerTable()
	for _, entry := range f.table {
		s := set.Section(entry.title)
		s.topics = entry.names
		entry.flags.bind(s)
	}
}

// build completes env and returns the chosen provider.
func (f *providerChoice) build(ctx context.Context, set *flagSet, env providerEnv) (provider.Provider, error) {
	i := slices.IndexFunc(f.table, func(entry providerEntry) bool { return slices.Contains(entry.names, f.name) })
	known := strings.Join(providerNames(), ", ")
	switch {
	case f.name == "":
		return nil, fmt.Errorf("--provider is needed: one of %s; see \"hostmaster --help\"", known)
	case i < 0:
		return nil, fmt.Errorf("--provider=%s is not built in: choose one of %s, or use --provider=webhook with a sidecar: "+
			"its plugin, or ExternalDNS itself with --webhook-server (see docs/providers/sidecar.md)", f.name, known)
	}
	if set.Given("serve-dns") && f.name != "inmemory" {
		return nil, errors.New("--serve-dns needs --provider=inmemory")
	}
	if err := set.Section(f.table[i].title).refusal(); err != nil {
		return nil, err
	}
	env.Name = f.name
	env.TLS = f.tls.config
	env.Given = set.Given
	env.ZoneIDs = endpoint.SplitList(f.zoneIDs...)
	env.ZoneNames = endpoint.SplitList(f.zoneNames...)
	return f.table[i].flags.build(ctx, env)
}
