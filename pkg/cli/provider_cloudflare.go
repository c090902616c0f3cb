package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/hostmaster-dns/hostmaster/internal/option"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/cloudflare"
)

type cloudflareFlags struct{ config cloudflare.Config }

func (f *cloudflareFlags) bind(s *section) {
	c := &f.config
	s.Flag("cloudflare-proxied", "Send traffic through Cloudflare's proxy, unless an annotation says otherwise.").BoolVar(&c.Proxied)
	s.Flag("cloudflare-record-comment", "The comment on records whose object gives none.").PlaceHolder("TEXT").StringVar(&c.Comment)
	s.Flag("cloudflare-dns-records-per-page", "How many records to read with one request.").
		Default("5000").IntVar(&c.PerPage)
	s.Flag("batch-change-size", "The maximum number of records in one batch, or 0 for as many as the zone's plan allows.").Default("0").IntVar(&c.BatchSize)
	s.Flag("batch-change-interval", "The minimum time between two batches to one zone. Cloudflare's rate limit is kept without it.").
		Default("0s").DurationVar(&c.BatchInterval)

	const saas, regional = "custom hostnames (Cloudflare for SaaS) are not managed", "regional hostnames (Regional Services) are not managed"
	s.Refused("cloudflare-custom-hostnames", kindSwitch, saas)
	s.Ignored("cloudflare-custom-hostnames-min-tls-version", kindValue, saas)
	s.Ignored("cloudflare-custom-hostnames-certificate-authority", kindValue, saas)
	s.Refused("cloudflare-regional-services", kindSwitch, regional)
	s.Refused("cloudflare-region-key", kindValue, regional)
}

func (f *cloudflareFlags) build(_ context.Context, env providerEnv) (provider.Provider, error) {
	c := f.config
	c.WrapTransport = env.WrapTransport
	c.ZoneIDs = env.ZoneIDs
	c.BaseURL = strings.TrimSpace(env.Getenv("CLOUDFLARE_BASE_URL"))
	c.Token = strings.TrimSpace(env.Getenv("CF_API_TOKEN"))
	c.Key = env.Getenv("CF_API_KEY")
	c.Email = env.Getenv("CF_API_EMAIL")
	if path, ok := strings.CutPrefix(c.Token, "file:"); ok {
		c.Token = ""
		c.TokenFile = strings.TrimSpace(path)
	}
	if c.Token == "" && c.TokenFile == "" && (c.Key == "" || c.Email == "") {
		return nil, errors.New("--provider=cloudflare needs CF_API_TOKEN, or CF_API_KEY with CF_API_EMAIL")
	}
	p, err := cloudflare.New(c)
	if err != nil {
		return nil, cloudflareFields().Reword(err)
	}
	return p, nil
}

// cloudflareFields gives the flag for each field that the provider's errors name.
func cloudflareFields() option.Flags {
	return option.Flags{
		"PerPage":   "--cloudflare-dns-records-per-page",
		"BatchSize": "--batch-change-size",
		"BaseURL":   "CLOUDFLARE_BASE_URL",
	}
}
