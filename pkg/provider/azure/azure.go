// Package azure publishes records in Azure DNS and Azure Private DNS.
//
// Neither service has batches: each record set is one request, guarded by its ETag. Both speak the
// same protocol through two SDKs, so all that differs between them lies behind one interface.
package azure

import (
	"cmp"
	"net/http"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/internal/option"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/cloudhttp"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/pace"
)

const requestTimeout = time.Minute

// Config says which zones to use and how to reach them.
type Config struct {
	Account
	// Private chooses Azure Private DNS.
	Private bool
	// ZoneIDs, if there are any, admit only the zones whose resource ID ends with one of them.
	ZoneIDs []string
	// ZoneNames, if there are any, admit the zones in these domains whatever their ID. Any other
	// zone must then itself be a name that DomainFilter admits.
	ZoneNames []string
	// DomainFilter is the controller's domain filter. If it covers a zone that is not used, such as one
	// of the other service, that zone's names are declined. Otherwise they would go to a zone above it.
	DomainFilter endpoint.DomainFilter
	// QuotaShare multiplies the published request quotas: 0.5 leaves half to others. Zero means 1.
	QuotaShare float64

	// Credential replaces the identity that Account describes.
	Credential azcore.TokenCredential
	// WrapTransport, if set, is put around the transport of every request.
	WrapTransport func(http.RoundTripper) http.RoundTripper
}

// Provider is the public or the private zones of one resource group.
type Provider struct {
	cfg       Config
	zoneNames endpoint.DomainFilter
	service   service
	// other is the private service beside the public one, or the reverse. Only its zones are listed.
	other    service
	manager  managerBuckets
	listings pace.Draw
}

// New checks cfg and prepares the clients. It sends nothing.
func New(cfg Config) (*Provider, error) {
	switch {
	case cfg.SubscriptionID == "":
		return nil, option.Errorf("set subscriptionId in the Azure configuration file, or %s", option.Field("SubscriptionID"))
	case cfg.ResourceGroup == "":
		return nil, option.Errorf("set resourceGroup in the Azure configuration file, or %s", option.Field("ResourceGroup"))
	case !(cfg.QuotaShare >= 0 && cfg.QuotaShare <= maxQuotaShare):
		return nil, option.Errorf("%s is %v: use a number between 0 and %d", option.Field("QuotaShare"), cfg.QuotaShare, maxQuotaShare)
	}
	cfg.QuotaShare = cmp.Or(cfg.QuotaShare, 1)
	zoneNames, err := endpoint.NewDomainFilter(cfg.ZoneNames, nil)
	if err != nil {
		return nil, option.Errorf("%s: %w", option.Field("ZoneNames"), err)
	}
	public, private, err := connect(cfg)
	if err != nil {
		return nil, err
	}
	p := &Provider{cfg: cfg, zoneNames: zoneNames, service: public, other: private, manager: newManagerBuckets(cfg.QuotaShare)}
	if cfg.Private {
		p.service, p.other = private, public
	}
	p.listings = perMinute(p.service.traits().listingsPerMinute, cfg.QuotaShare)
	return p, nil
}

func connect(cfg Config) (public, private service, err error) {
	cloud, err := cfg.cloud()
	if err != nil {
		return nil, nil, err
	}
	options := azcore.ClientOptions{Cloud: cloud, Transport: cloudhttp.NewClient(requestTimeout, cfg.WrapTransport)}
	options.Telemetry.ApplicationID = "hostmaster"
	if cfg.Credential == nil {
		if cfg.Credential, err = cfg.credential(options); err != nil {
			return nil, nil, err
		}
	}
	options.Retry.MaxRetries = -1 // The controller does the retrying.
	credential := deniedOnFailure{cfg.Credential}
	clientOptions := &arm.ClientOptions{ClientOptions: options, DisableRPRegistration: true}
	if public, err = openPublic(cfg.Account, credential, clientOptions); err != nil {
		return nil, nil, err
	}
	private, err = openPrivate(cfg.Account, credential, clientOptions)
	return public, private, err
}
