package cli

import (
	"context"

	"github.com/hostmaster-dns/hostmaster/internal/option"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/google"
)

type googleFlags struct{ config google.Config }

func (f *googleFlags) bind(s *section) {
	c := &f.config
	s.Flag("google-project", "The project that holds the zones. Without it the metadata server is asked.").PlaceHolder("ID").StringVar(&c.Project)
	s.Flag("google-zone-visibility", "Use the public zones, the private ones, or both. Without it, a public and a private zone of one name are left alone.").
		PlaceHolder("KIND").HintOptions("public", "private", "both").StringVar(&c.Visibility)
	s.Flag("google-batch-change-size", "The maximum number of additions and deletions in one change. 0 leaves only Google's own limits.").
		Default("1000").IntVar(&c.BatchSize)
	s.Flag("google-batch-change-interval", "The minimum time between two changes to one zone.").DurationVar(&c.BatchInterval)
	s.Flag("google-endpoint", "Another address for the API, such as one of Private Service Connect.").PlaceHolder("URL").StringVar(&c.Endpoint)
}

func (f *googleFlags) build(ctx context.Context, env providerEnv) (provider.Provider, error) {
	config := f.config
	config.ZoneIDs = env.ZoneIDs
	config.WrapTransport = env.WrapTransport
	config.Domains = env.Domains
	p, err := google.New(ctx, config)
	if err != nil {
		return nil, googleFields().Reword(err)
	}
	return p, nil
}

// googleFields gives the flag for each field that the provider's errors name.
func googleFields() option.Flags {
	return option.Flags{
		"Project":    "--google-project",
		"Visibility": "--google-zone-visibility",
		"BatchSize":  "--google-batch-change-size",
		"Endpoint":   "--google-endpoint",
	}
}
