// Package aws publishes to Amazon Route 53.
//
// Every write is a compare-and-swap: one batch deletes each set exactly as it was read and creates
// it as it is to be. Names of load balancers and other AWS services become alias records.
package aws

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/internal/option"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/unlisted"
)

// The limits of Route 53 on one batch.
const (
	maxBatchChanges = 1000
	maxBatchValues  = 1000
	maxBatchBytes   = 32000
)

// ZoneType tells public hosted zones from private ones.
type ZoneType string

// The types of hosted zone.
const (
	Public  ZoneType = "public"
	Private ZoneType = "private"
)

// Config says which hosted zones to use and how. The zero value uses all those that the SDK's
// default credential chain can list.
type Config struct {
	// Profiles of the shared configuration files, each of which contributes its zones.
	Profiles []string
	// AssumeRole is the ARN of a role to assume, with ExternalID if the role asks for one.
	AssumeRole, ExternalID string
	// Credentials replace the default chain.
	Credentials sdk.CredentialsProvider
	// Endpoint replaces the address of Route 53 and STS.
	Endpoint string
	// WrapTransport, if set, wraps the transport of the requests to Route 53.
	WrapTransport func(http.RoundTripper) http.RoundTripper

	// Domains keeps the zones whose apex it admits. MatchParent adds those that lie above one of
	// its domains.
	Domains     endpoint.DomainFilter
	MatchParent bool
	// ZoneIDs, if there are any, keeps the zones whose ID ends in one of them.
	ZoneIDs []string
	// ZoneType, if set, keeps the zones of that type.
	ZoneType ZoneType
	// ZoneTags keeps the zones that have all these tags, each given as "key" or "key=value".
	ZoneTags []string
	// ZonesCache is the least time between two looks for zones that have come or gone.
	ZonesCache time.Duration

	// PreferCNAME makes an alias only of a record that asks for one.
	PreferCNAME bool
	// IgnoreTargetHealth turns off the evaluation of a target's health on aliases that do not say.
	IgnoreTargetHealth bool

	// BatchChanges, BatchValues and BatchBytes lower the limits on one batch.
	BatchChanges, BatchValues, BatchBytes int
	// BatchInterval is the least time between two batches to one zone.
	BatchInterval time.Duration
}

// Provider is the hosted zones of one or more AWS accounts.
type Provider struct {
	config Config

	mu       sync.Mutex
	accounts []*account
}

// New loads the SDK's configuration for each profile. It sends no request.
func New(ctx context.Context, config Config) (*Provider, error) {
	if !slices.Contains([]ZoneType{"", Public, Private}, config.ZoneType) {
		return nil, option.Errorf("%s: %q is neither public nor private", option.Field("ZoneType"), config.ZoneType)
	}
	if min(config.BatchChanges, config.BatchValues, config.BatchBytes) < 0 {
		return nil, option.Errorf("%s, %s and %s must not be negative", option.Field("BatchChanges"), option.Field("BatchValues"), option.Field("BatchBytes"))
	}
	profiles := slices.Compact(slices.Sorted(slices.Values(config.Profiles)))
	if len(profiles) == 0 {
		profiles = []string{""}
	}
	p := &Provider{config: config}
	for _, profile := range profiles {
		account, err := connect(ctx, &p.config, profile)
		if err != nil {
			return nil, err
		}
		p.accounts = append(p.accounts, account)
	}
	return p, nil
}

// Zones implements [provider.Provider]. A profile that is denied does not hide the others' zones.
func (p *Provider) Zones(ctx context.Context) ([]provider.Zone, error) {
	p.mu.Lock()
	defer p.mu.Unlock()

	var zones []provider.Zone
	var denials []error
	var parent string
	seen := map[string]bool{}
	for _, account := range p.accounts {
		if err := account.refresh(ctx); err != nil {
			name := "profile " + cmp.Or(account.profile, "default")
			err = fmt.Errorf("list the hosted zones of %s: %w", name, err)
			if kind, _ := provider.Classify(err); kind != provider.FailureDenied {
				return nil, err
			}
			denials = append(denials, err)
			if account.listed.IsZero() {
				zones = append(zones, unlisted.Zone(name, err))
			}
		}
		parent = cmp.Or(parent, account.parent)
		for _, z := range account.zones {
			if !seen[z.id] {
				seen[z.id] = true
				zones = append(zones, newZone(account, z))
			}
		}
	}
	if len(denials) == len(p.accounts) {
		return nil, errors.Join(denials...)
	}
	if len(zones) == 0 && parent != "" {
		return nil, fmt.Errorf("no hosted zone is within the domain filter; to use the parent zone %s, add --aws-zone-match-parent", parent)
	}
	return zones, nil
}
