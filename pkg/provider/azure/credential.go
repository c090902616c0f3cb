package azure

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

func (a Account) credential(options azcore.ClientOptions) (credential azcore.TokenCredential, err error) {
	clientID := withoutPlaceholder(a.ClientID)
	secret := withoutPlaceholder(a.ClientSecret)
	// Instance discovery asks the public cloud about the authority, and so fails for Azure Stack.
	private := a.onStack()
	switch {
	case clientID != "" && secret != "":
		credential, err = azidentity.NewClientSecretCredential(a.TenantID, clientID, secret,
			&azidentity.ClientSecretCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: private})
	case a.UseWorkloadIdentity:
		credential, err = azidentity.NewWorkloadIdentityCredential(&azidentity.WorkloadIdentityCredentialOptions{
			ClientOptions: options, DisableInstanceDiscovery: private, TenantID: a.TenantID, ClientID: clientID,
		})
	case a.UseManagedIdentity:
		managed := &azidentity.ManagedIdentityCredentialOptions{ClientOptions: options}
		if a.ManagedIdentityID != "" {
			managed.ID = azidentity.ClientID(a.ManagedIdentityID)
		}
		credential, err = azidentity.NewManagedIdentityCredential(managed)
	default:
		err = errors.New("set aadClientId and aadClientSecret, useWorkloadIdentityExtension or useManagedIdentityExtension")
	}
	if err != nil {
		return nil, fmt.Errorf("the Azure configuration file has no usable identity: %w", err)
	}
	return credential, nil
}

// withoutPlaceholder returns "" for "msi". The azure.json of a node with a managed identity has that
// word in place of a client ID and a secret.
func withoutPlaceholder(field string) string {
	if strings.EqualFold(field, "msi") {
		return ""
	}
	return field
}

// deniedOnFailure marks a failure to sign in as a denial, since no request reached the DNS service.
type deniedOnFailure struct{ azcore.TokenCredential }

func (c deniedOnFailure) GetToken(ctx context.Context, options policy.TokenRequestOptions) (azcore.AccessToken, error) {
	token, err := c.TokenCredential.GetToken(ctx, options)
	if err != nil && ctx.Err() == nil {
		err = provider.Denied(fmt.Errorf("sign in to Azure: %s", oneLine(err.Error())))
	}
	return token, err
}
