package cli

import (
	"context"
	"time"

	"github.com/hostmaster-dns/hostmaster/internal/option"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/webhook"
)

type webhookFlags struct {
	url         string
	read, write time.Duration
}

func (f *webhookFlags) bind(s *section) {
	s.Flag("webhook-provider-url", "Where the plugin listens.").Default("http://localhost:8888").PlaceHolder("URL").StringVar(&f.url)
	s.Flag("webhook-provider-read-timeout", "A call to the plugin times out after this plus --webhook-provider-write-timeout.").
		Default("5s").DurationVar(&f.read)
	s.Flag("webhook-provider-write-timeout", "Added to --webhook-provider-read-timeout.").Default("10s").DurationVar(&f.write)
}

func (f *webhookFlags) build(_ context.Context, env providerEnv) (provider.Provider, error) {
	p, err := webhook.New(webhook.Config{URL: f.url, Timeout: f.read + f.write, WrapTransport: env.WrapTransport})
	if err != nil {
		return nil, option.Flags{"URL": "--webhook-provider-url"}.Reword(err)
	}
	return p, nil
}
