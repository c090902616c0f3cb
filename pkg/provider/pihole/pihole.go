// Package pihole publishes local DNS records through the API of Pi-hole v6.
//
// Pi-hole stores no TXT records, so a controller that uses it must run without a registry.
package pihole

import (
	"context"
	"crypto/tls"
	"net/http"
	"strings"
	"time"

	"github.com/hostmaster-dns/hostmaster/internal/option"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/jsonapi"
)

const callTimeout = 30 * time.Second

// Config says where the server is. Only Server is required.
type Config struct {
	// Server is the URL of the web server, with any path that a proxy puts before /api.
	Server string
	// Password is that of the web interface, or an application password.
	Password string
	// TLS is nil for the system's certificate authorities.
	TLS *tls.Config
	// WrapTransport, if set, may watch or replace the HTTP transport.
	WrapTransport func(http.RoundTripper) http.RoundTripper
}

// Provider is one Pi-hole. Call [Provider.Close] when it is no longer needed.
type Provider struct{ session *session }

// New checks cfg. It sends nothing.
func New(cfg Config) (*Provider, error) {
	server := strings.TrimRight(strings.TrimSpace(cfg.Server), "/")
	if server == "" {
		return nil, option.Errorf("%s is needed", option.Field("Server"))
	}
	// People copy the address of the web interface, or that of the API.
	server = strings.TrimSuffix(strings.TrimSuffix(server, "/admin"), "/api")
	password := strings.TrimRight(cfg.Password, "\r\n")
	api, err := jsonapi.New(jsonapi.Config{
		URL: server, MediaType: "application/json", Secret: password,
		Timeout: callTimeout, TLS: cfg.TLS, WrapTransport: cfg.WrapTransport,
	})
	if err != nil {
		return nil, option.Errorf("%s: %w", option.Field("Server"), err)
	}
	return &Provider{session: &session{api: api, password: password}}, nil
}

// Zones returns one zone without an apex, since Pi-hole takes any name.
func (p *Provider) Zones(context.Context) ([]provider.Zone, error) {
	return []provider.Zone{&zone{session: p.session}}, nil
}

// Close ends the session, which would otherwise count against Pi-hole's limit on sessions until it expires.
func (p *Provider) Close(ctx context.Context) error { return p.session.logOut(ctx) }
