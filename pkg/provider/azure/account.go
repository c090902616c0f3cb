package azure

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Account is what azure.json holds: where the zones are and whom to sign in as.
type Account struct {
	SubscriptionID string `json:"subscriptionId"`
	ResourceGroup  string `json:"resourceGroup"`

	// The first identity that is described is used: a client secret, workload identity, or a
	// managed identity.
	TenantID            string `json:"tenantId"`
	ClientID            string `json:"aadClientId"`
	ClientSecret        string `json:"aadClientSecret"`
	UseWorkloadIdentity bool   `json:"useWorkloadIdentityExtension"`
	UseManagedIdentity  bool   `json:"useManagedIdentityExtension"`
	// ManagedIdentityID is the client ID of a user-assigned identity.
	ManagedIdentityID string `json:"userAssignedIdentityID"`

	// Cloud is AzurePublicCloud if it is empty. The three addresses are for AzureStackCloud alone.
	Cloud                   string `json:"cloud"`
	AuthorityHost           string `json:"activeDirectoryAuthorityHost"`
	ResourceManagerEndpoint string `json:"resourceManagerEndpoint"`
	ResourceManagerAudience string `json:"resourceManagerAudience"`
}

// ReadAccount reads an azure.json. Its errors never quote the file, which may hold a secret.
func ReadAccount(path string) (Account, error) {
	var account Account
	data, err := os.ReadFile(path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		return account, err
	}
	err = json.Unmarshal(data, &account)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return account, fmt.Errorf("%s is not valid JSON at line %d: look for a comment, a spare comma or a missing quote", path, 1+bytes.Count(data[:syntax.Offset], []byte("\n")))
	} else if err != nil {
		return account, fmt.Errorf("%s: %w", path, err)
	}
	for _, field := range []*string{
		&account.SubscriptionID, &account.ResourceGroup, &account.TenantID, &account.ClientID, &account.ClientSecret,
		&account.ManagedIdentityID, &account.Cloud, &account.AuthorityHost,
		&account.ResourceManagerEndpoint, &account.ResourceManagerAudience,
	} {
		*field = strings.TrimSpace(*field)
	}
	return account, nil
}

func (a Account) onStack() bool { return strings.EqualFold(a.Cloud, "AzureStackCloud") }

func (a Account) cloud() (cloud.Configuration, error) {
	switch strings.ToLower(a.Cloud) {
	case "", "azurecloud", "azurepubliccloud":
		return cloud.AzurePublic, nil
	case "azureusgovernment", "azureusgovernmentcloud":
		return cloud.AzureGovernment, nil
	case "azurechinacloud":
		return cloud.AzureChina, nil
	}
	if !a.onStack() {
		return cloud.Configuration{}, fmt.Errorf(
			"the Azure cloud %q is unknown: use AzurePublicCloud, AzureUSGovernmentCloud, AzureChinaCloud or AzureStackCloud", a.Cloud)
	}
	if a.ResourceManagerEndpoint == "" || a.ResourceManagerAudience == "" {
		return cloud.Configuration{}, errors.New("AzureStackCloud needs resourceManagerEndpoint and resourceManagerAudience")
	}
	return cloud.Configuration{
		ActiveDirectoryAuthorityHost: a.AuthorityHost,
		Services: map[cloud.ServiceName]cloud.ServiceConfiguration{
			cloud.ResourceManager: {Endpoint: a.ResourceManagerEndpoint, Audience: a.ResourceManagerAudience},
		},
	}, nil
}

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
		return nil, fmt.Errorf("no identity in the Azure configuration file: %w", err)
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
