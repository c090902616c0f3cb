// Package pdns publishes records through the HTTP API of the PowerDNS Authoritative Server.
package pdns

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/internal/option"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/jsonapi"
)

// The defaults of [Config].
const (
	defaultServer   = "http://localhost:8081"
	defaultServerID = "localhost"
)

const callTimeout = time.Minute

// Config says where the server is. Only APIKey is required.
type Config struct {
	// Server is the URL of the web server, with any path that a proxy puts before /api/v1.
	// The default is http://localhost:8081.
	Server string
	// ServerID is other than "localhost" only behind a proxy for several servers.
	ServerID string
	APIKey   string
	// TLS is nil for the system's certificate authorities.
	TLS *tls.Config
	// WrapTransport, if set, may watch or replace the HTTP transport.
	WrapTransport func(http.RoundTripper) http.RoundTripper
}

// Provider is one server.
type Provider struct {
	api *jsonapi.Client
	// path is that of the server's zones.
	path string
}

// New checks cfg. It sends nothing.
func New(cfg Config) (*Provider, error) {
	key := strings.TrimSpace(cfg.APIKey)
	if key == "" {
		return nil, option.Errorf("%s is needed", option.Field("APIKey"))
	}
	server := strings.TrimRight(strings.TrimSpace(cmp.Or(cfg.Server, defaultServer)), "/")
	api, err := jsonapi.New(jsonapi.Config{
		URL: strings.TrimSuffix(server, "/api/v1"), MediaType: "application/json", Header: http.Header{"X-Api-Key": {key}},
		Secret: key, Timeout: callTimeout, TLS: cfg.TLS, WrapTransport: cfg.WrapTransport,
	})
	if err != nil {
		return nil, option.Errorf("%s: %w", option.Field("Server"), err)
	}
	return &Provider{api: api, path: "/api/v1/servers/" + url.PathEscape(cmp.Or(cfg.ServerID, defaultServerID)) + "/zones"}, nil
}

// Zones returns the zones whose records are the server's own, which leaves out secondaries and catalogs.
func (p *Provider) Zones(ctx context.Context) ([]provider.Zone, error) {
	type listed struct{ ID, Name, Kind string }
	var zones []provider.Zone
	err := p.api.Do(ctx, jsonapi.Call{
		Method: http.MethodGet, Path: p.path, Query: url.Values{"dnssec": {"false"}},
		Read: func(_ http.Header, body *jsonapi.Reply) error {
			return jsonapi.Each(body, func(z *listed) error {
				if z.ID == "" || z.Name == "" {
					return errors.New("it lists a zone without an ID or a name")
				}
				isReadOnly := z.Kind == "Slave" || z.Kind == "Secondary" || z.Kind == "Consumer" || z.Kind == "Producer"
				isViewVariant := strings.Contains(z.Name, "..")
				if !isReadOnly && !isViewVariant {
					zones = append(zones, &zone{api: p.api, id: z.ID, apex: endpoint.FoldName(z.Name), path: p.path + "/" + url.PathEscape(z.ID)})
				}
				return nil
			})
		},
	})
	if err != nil {
		return nil, err
	}
	return zones, nil
}
