package google

import (
	"context"
	"fmt"
	"net/http"

	"cloud.google.com/go/auth"
	"cloud.google.com/go/auth/credentials"
	"cloud.google.com/go/auth/httptransport"
	dns "google.golang.org/api/dns/v1"

	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/cloudhttp"
)

func newClient(cfg Config) (client *http.Client, err error) {
	if cfg.Credentials == nil {
		options := &credentials.DetectOptions{Scopes: []string{dns.NdevClouddnsReadwriteScope}}
		if cfg.Credentials, err = credentials.DetectDefault(options); err != nil {
			return nil, fmt.Errorf("no Google credentials from GOOGLE_APPLICATION_CREDENTIALS or Workload Identity: %w", err)
		}
	}
	client = cloudhttp.NewClient(requestTimeout, cfg.WrapTransport)
	signIn := *cfg.Credentials
	signIn.TokenProvider = deniedOnFailure{signIn.TokenProvider}
	return client, httptransport.AddAuthorizationMiddleware(client, &signIn)
}

// deniedOnFailure marks a failure to sign in as a denial, since no request reached Cloud DNS.
type deniedOnFailure struct{ auth.TokenProvider }

func (c deniedOnFailure) Token(ctx context.Context) (*auth.Token, error) {
	token, err := c.TokenProvider.Token(ctx)
	if err != nil && ctx.Err() == nil {
		err = provider.Denied(fmt.Errorf("sign in to Google: %s", oneLine(err.Error())))
	}
	return token, err
}
