package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hostmaster-dns/hostmaster/internal/option"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/azure"
)

const azurePrivate = "azure-private-dns"

type azureFlags struct {
	file, subscription, group, identity string
	quotaShare                          float64
}

func (f *azureFlags) bind(s *section) {
	s.Flag("azure-config-file", "The file that names the subscription, the resource group and the identity.").
		Default("/etc/kubernetes/azure.json").PlaceHolder("FILE").StringVar(&f.file)
	s.Flag("azure-subscription-id", "The subscription, in place of the file's.").PlaceHolder("ID").StringVar(&f.subscription)
	s.Flag("azure-resource-group", "The resource group that holds the zones, in place of the file's.").PlaceHolder("NAME").StringVar(&f.group)
	s.Flag("azure-user-assigned-identity-client-id", "The managed identity, in place of the file's.").PlaceHolder("ID").StringVar(&f.identity)
	s.Flag("azure-quota-share", "The part of Azure's published request quotas to use: 0.5 leaves half to another cluster, and 2 suits doubled ones.").
		Default("1").Float64Var(&f.quotaShare)
	s.Ignored("azure-zones-cache-duration", kindValue, "zones are listed once per --interval, and never for a write")
	s.Ignored("azure-maxretries-count", kindValue, "a failed call is tried again, with backoff, until it succeeds")
}

func (f *azureFlags) build(_ context.Context, env providerEnv) (provider.Provider, error) {
	account, err := azure.ReadAccount(f.file)
	if err != nil {
		return nil, fmt.Errorf("--azure-config-file: %w", err)
	}
	account.SubscriptionID = cmp.Or(f.subscription, account.SubscriptionID)
	account.ResourceGroup = cmp.Or(f.group, account.ResourceGroup)
	account.ManagedIdentityID = cmp.Or(f.identity, account.ManagedIdentityID)
	p, err := azure.New(azure.Config{
		Account: account, Private: env.Name == azurePrivate, QuotaShare: f.quotaShare,
		ZoneIDs: env.ZoneIDs, ZoneNames: env.ZoneNames, DomainFilter: env.Domains, WrapTransport: env.WrapTransport,
	})
	if err != nil {
		return nil, azureFields().Reword(err)
	}
	return p, nil
}

// azureFields gives the flag for each field that the provider's errors name.
func azureFields() option.Flags {
	return option.Flags{
		"SubscriptionID": "--azure-subscription-id",
		"ResourceGroup":  "--azure-resource-group",
		"QuotaShare":     "--azure-quota-share",
		"ZoneNames":      "--zone-name-filter",
	}
}
