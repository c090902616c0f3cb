// Package google publishes records in Google Cloud DNS.
//
// A write is one atomic change whose deletions repeat what was read, so it fails if someone else
// got there first. Drift is found in the zone's list of changes.
package google

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"cloud.google.com/go/auth"
	"cloud.google.com/go/compute/metadata"
	dns "google.golang.org/api/dns/v1"
	"google.golang.org/api/googleapi"
	apioption "google.golang.org/api/option"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/internal/option"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/pace"
)

const requestTimeout = time.Minute

// Config says which zones to use and how to reach them.
type Config struct {
	// Project holds the zones. If it is empty, the metadata server is asked.
	Project string
	// Visibility is "public" or "private" to use only such zones, or "both". Empty is like "both",
	// except that a public and a private zone of one name are both left alone.
	Visibility string
	// Domains is the controller's domain filter. If it covers a zone that is not used, that zone's
	// names are declined. Otherwise they would go to a zone above it.
	Domains endpoint.DomainFilter
	// ZoneIDs, if there are any, admit only the zones whose name or number ends with one of them.
	ZoneIDs []string
	// BatchSize bounds the additions and deletions of one change together. With zero, only the
	// service's own limits apply.
	BatchSize int
	// BatchInterval is the least time between two changes to one zone.
	BatchInterval time.Duration

	// Endpoint replaces the API's address.
	Endpoint string
	// Credentials replace Application Default Credentials.
	Credentials *auth.Credentials
	// WrapTransport, if set, is put around the transport of the API's requests.
	WrapTransport func(http.RoundTripper) http.RoundTripper
}

// Provider is the Cloud DNS zones of one project.
type Provider struct {
	cfg Config
	api *dns.Service
	// Google sets request quotas for each project and publishes no figures. These buckets only
	// smooth out bursts. If Google throttles us all the same, the controller backs off.
	reads, writes pace.Draw
}

// New finds the credentials and the project. It does not call Cloud DNS.
func New(ctx context.Context, cfg Config) (*Provider, error) {
	if !slices.Contains([]string{"", "public", "private", "both"}, cfg.Visibility) {
		return nil, option.Errorf("%s is %q: use public, private or both", option.Field("Visibility"), cfg.Visibility)
	}
	if cfg.BatchSize < 0 {
		return nil, option.Errorf("%s is %d: use 0 or more", option.Field("BatchSize"), cfg.BatchSize)
	}
	if u, err := url.Parse(cfg.Endpoint); cfg.Endpoint != "" && (err != nil || u.Host == "") {
		return nil, option.Errorf("%s is not a URL such as https://dns.googleapis.com", option.Field("Endpoint"))
	}
	client, err := newClient(cfg)
	if err != nil {
		return nil, err
	}
	if cfg.Project == "" {
		ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
		defer cancel()
		if cfg.Project, err = metadata.NewClient(nil).GetWithContext(ctx, "project/project-id"); err != nil {
			return nil, option.Errorf("set %s, since the metadata server gave no project: %w", option.Field("Project"), err)
		}
	}
	api, err := dns.NewService(ctx, apioption.WithHTTPClient(client))
	if err != nil {
		return nil, err
	}
	api.BasePath = strings.TrimSuffix(cmp.Or(cfg.Endpoint, api.BasePath), "/") + "/"
	api.UserAgent = "hostmaster"
	return &Provider{cfg: cfg, api: api, reads: pace.Bucket(25, 250), writes: pace.Bucket(5, 100)}, nil
}

// read makes one read request within the quota.
func read[T any](ctx context.Context, p *Provider, do func(...googleapi.CallOption) (T, error)) (T, error) {
	return pace.Page(ctx, func() (T, error) {
		page, err := do()
		return page, classify(err, provider.Denied)
	}, p.reads)
}
