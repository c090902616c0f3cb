package azure

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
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
		line := 1 + bytes.Count(data[:syntax.Offset], []byte("\n"))
		return account, fmt.Errorf("%s is not valid JSON at line %d: look for a comment, a spare comma or a missing quote", path, line)
	}
	if err != nil {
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
