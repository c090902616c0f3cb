// Package cloudflare publishes to Cloudflare DNS.
//
// A write is one call of the batch endpoint, which takes effect whole or not at all. Cloudflare has
// no conditions, so the controller reads a name before it writes to it.
package cloudflare

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/hostmaster-dns/hostmaster/internal/option"
)

// maxPerPage is the largest page of records that Cloudflare gives.
const maxPerPage = 5000

const minPerPage, zonesPerPage = 5, 50

// Config says how to reach an account and what to write there.
type Config struct {
	// Token is an API token. TokenFile names a file that holds one, and is read for each request so
	// that the token can be rotated. Without either, Key is the global API key of the user Email.
	Token, TokenFile, Key, Email string
	// BaseURL replaces the address of the API.
	BaseURL string
	// WrapTransport, if set, wraps the transport of all requests.
	WrapTransport func(http.RoundTripper) http.RoundTripper

	// ZoneIDs are the zones to use. With none, all those that the credentials can list are used.
	ZoneIDs []string

	// Proxied and Comment are for records that do not say.
	Proxied bool
	Comment string

	// PerPage is the size of a page of records, by default 5,000.
	PerPage int
	// BatchSize lowers the limit that a zone's plan sets on the operations in one batch.
	BatchSize int
	// BatchInterval is the least time between two batches to one zone.
	BatchInterval time.Duration
}

// Provider is the zones that one token or user can reach.
type Provider struct {
	config Config
	api    *api

	mu sync.Mutex
	// named holds the zones of Config.ZoneIDs that were found. An ID keeps its name for good.
	named map[string]*zone
}

// New checks config. It sends no request.
func New(config Config) (*Provider, error) {
	config.PerPage = cmp.Or(config.PerPage, maxPerPage)
	if config.PerPage < minPerPage || config.PerPage > maxPerPage {
		return nil, option.Errorf("%s: a page holds %d to %d records, not %d", option.Field("PerPage"), minPerPage, maxPerPage, config.PerPage)
	}
	if config.BatchSize < 0 {
		return nil, option.Errorf("%s must not be negative", option.Field("BatchSize"))
	}
	if base, err := url.Parse(config.BaseURL); config.BaseURL != "" && (err != nil || base.Host == "") {
		return nil, option.Errorf("%s is not of the form https://host/path", option.Field("BaseURL"))
	}
	config.ZoneIDs = slices.Compact(slices.Sorted(slices.Values(config.ZoneIDs)))
	api, err := newAPI(config)
	if err != nil {
		return nil, err
	}
	return &Provider{config: config, api: api, named: map[string]*zone{}}, nil
}
