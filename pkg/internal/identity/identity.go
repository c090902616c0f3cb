// Package identity issues the bearer tokens with which notification Providers prove who is calling:
// ServiceAccount tokens from the API server, or JWT-SVIDs from a SPIFFE Broker.
package identity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"k8s.io/client-go/rest"

	"github.com/hostmaster-dns/hostmaster/pkg/internal/spiffe"
	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
)

// issuerKey is the annotation by which a ServiceAccount chooses "kubernetes" or "spiffe".
const issuerKey = "credential.auth.fluxcd.io/provider"

// requestTimeout bounds all the calls for one token.
const requestTimeout = 15 * time.Second

// Options configure an [Issuer].
type Options struct {
	// DefaultServiceAccount serves the Providers that name none. If it is empty they get no token.
	DefaultServiceAccount string
	// Broker is nil if there is none.
	Broker *spiffe.Broker
	// CacheSize is how many tokens are kept, and CacheDuration for how long at most. It is capped at an hour.
	CacheSize     int
	CacheDuration time.Duration
}

// Issuer implements the Identity of package notify. It is safe for concurrent use.
type Issuer struct {
	options  Options
	accounts *accounts
	cache    *cache
}

// New returns an Issuer for the cluster of config. It makes no request.
func New(config *rest.Config, options Options) (*Issuer, error) {
	accounts, err := newAccounts(config)
	if err != nil {
		return nil, err
	}
	return &Issuer{options: options, accounts: accounts, cache: newCache(options.CacheSize, options.CacheDuration)}, nil
}

// Token returns the Provider's token for audience, or "" if it has no ServiceAccount. An error
// never holds the audience.
func (i *Issuer) Token(ctx context.Context, provider *v1.Provider, audience string) (string, error) {
	name := cmp.Or(strings.TrimSpace(provider.Spec.ServiceAccountName), i.options.DefaultServiceAccount)
	if name == "" {
		return "", nil
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	token, err := i.token(ctx, provider, name, audience)
	if err != nil {
		return "", fmt.Errorf("ServiceAccount %q: %w", name, err)
	}
	return token, nil
}

func (i *Issuer) token(ctx context.Context, provider *v1.Provider, name, audience string) (string, error) {
	// It is read every time, so that deleting it, creating it again or changing its issuer takes effect at once.
	account, err := i.accounts.get(ctx, provider.Namespace, name)
	if err != nil {
		return "", err
	}
	issuer := strings.ToLower(strings.TrimSpace(cmp.Or(account.Annotations[issuerKey], account.Labels[issuerKey])))
	var issue issueFunc
	switch {
	case issuer == "" || issuer == "kubernetes":
		issue = func(ctx context.Context) (string, time.Time, error) { return i.accounts.token(ctx, account, audience) }
	case issuer != "spiffe":
		return "", fmt.Errorf("%s is %.50q: write kubernetes or spiffe", issuerKey, issuer)
	case i.options.Broker == nil:
		return "", errors.New("it asks for a JWT-SVID, which needs --spiffe-broker-endpoint and --spiffe-broker-id")
	default:
		issue = func(ctx context.Context) (string, time.Time, error) {
			return i.options.Broker.FetchJWT(ctx, spiffe.Object{
				Group: v1.Group, Plural: "providers", Namespace: provider.Namespace, Name: provider.Name, UID: string(provider.UID),
			}, audience)
		}
	}
	return i.cache.get(ctx, provider.UID, purpose{account: account.UID, issuer: issuer, audience: audience}, issue)
}

// Forget drops the token of a Provider that was deleted.
func (i *Issuer) Forget(provider *v1.Provider) { i.cache.forget(provider.UID) }
