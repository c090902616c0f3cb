package azure_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/azure"
	"github.com/hostmaster-dns/hostmaster/test/fake/azuredns"
)

func file(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "azure.json")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// signIn lists the zones with an azure.json that has these fields, and returns the tokens granted.
func signIn(t *testing.T, identity map[string]any) ([]string, error) {
	fake := unmetered(false, "example.com")
	server := serve(t, fake)
	t.Setenv("IDENTITY_ENDPOINT", server.URL+"/identity")
	t.Setenv("IDENTITY_HEADER", azuredns.IdentityHeader)
	t.Setenv("AZURE_FEDERATED_TOKEN_FILE", file(t, azuredns.FederatedToken))
	t.Setenv("AZURE_CLIENT_ID", azuredns.ClientID)
	fields := azuredns.Account(server.URL)
	maps.Copy(fields, identity)
	text, err := json.Marshal(fields)
	require.NoError(t, err)

	account, err := azure.ReadAccount(file(t, string(text)))
	require.NoError(t, err)
	p, err := azure.New(azure.Config{Account: account, WrapTransport: only(server)})
	require.NoError(t, err)
	_, err = p.Zones(t.Context())
	return fake.SignIns(), err
}

func TestEachIdentity(t *testing.T) {
	for name, c := range map[string]struct {
		fields map[string]any
		want   string
	}{
		"client secret": {map[string]any{"aadClientId": azuredns.ClientID, "aadClientSecret": azuredns.ClientSecret}, "secret"},
		"a secret comes first": {
			map[string]any{"aadClientId": azuredns.ClientID, "aadClientSecret": azuredns.ClientSecret, "useManagedIdentityExtension": true}, "secret",
		},
		"workload identity": {map[string]any{"useWorkloadIdentityExtension": true}, "federated"},
		"workload identity beside msi": {
			map[string]any{"useWorkloadIdentityExtension": true, "aadClientId": "msi", "aadClientSecret": "msi"}, "federated",
		},
		"system-assigned":     {map[string]any{"useManagedIdentityExtension": true}, "managed"},
		"user-assigned":       {map[string]any{"useManagedIdentityExtension": true, "userAssignedIdentityID": "-kubelet"}, "managed-kubelet"},
		"a node's own file":   {map[string]any{"useManagedIdentityExtension": true, "aadClientId": "msi", "aadClientSecret": "msi"}, "managed"},
		"an ID in lower case": {map[string]any{"useManagedIdentityExtension": true, "userAssignedIdentityId": "-dns"}, "managed-dns"},
	} {
		t.Run(name, func(t *testing.T) {
			granted, err := signIn(t, c.fields)
			require.NoError(t, err)
			assert.Equal(t, []string{c.want}, granted)
		})
	}
}

func TestWrongSecretIsADenialThatDoesNotShowIt(t *testing.T) {
	_, err := signIn(t, map[string]any{"aadClientId": azuredns.ClientID, "aadClientSecret": "expired-secret"})
	kind, _ := provider.Classify(err)
	assert.Equal(t, provider.FailureDenied, kind)
	require.ErrorContains(t, err, "AADSTS7000215")
	assert.NotContains(t, err.Error(), "expired-secret")
	assert.NotContains(t, err.Error(), "\n")
}

func TestEachCloudHasItsAddress(t *testing.T) {
	t.Parallel()
	for cloud, want := range map[string]string{
		"":                       "management.azure.com",
		"AZUREPUBLICCLOUD":       "management.azure.com",
		"AzureUSGovernmentCloud": "management.usgovcloudapi.net",
		"AzureChinaCloud":        "management.chinacloudapi.cn",
	} {
		var host string
		p, err := azure.New(azure.Config{
			Account: azure.Account{Cloud: cloud, SubscriptionID: "s", ResourceGroup: "g"}, Credential: azuredns.Credential{},
			WrapTransport: func(http.RoundTripper) http.RoundTripper {
				return transport(func(r *http.Request) (*http.Response, error) {
					host = r.URL.Host
					return nil, assert.AnError
				})
			},
		})
		require.NoError(t, err)
		_, err = p.Zones(t.Context())
		require.ErrorIs(t, err, assert.AnError)
		assert.Equal(t, want, host)
	}
}

func TestFileAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	clean := "{\n\t\"subscriptionId\": \"s\",\n\t\"aadClientSecret\": \"hunter2\",\n\t\"location\": \"westeurope\"\n}\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for _, text := range []string{
		clean, "\ufeff" + clean, wide, strings.ReplaceAll(clean, "\n", "\r\n"), strings.Replace(clean, `hunter2`, `hunter2\n`, 1),
	} {
		account, err := azure.ReadAccount(file(t, text))
		require.NoError(t, err)
		assert.Equal(t, azure.Account{SubscriptionID: "s", ClientSecret: "hunter2"}, account)
	}

	for text, want := range map[string]string{
		"": "not valid JSON at line 1",
		strings.Replace(clean, `"hunter2"`, "hunter2", 1): "not valid JSON at line 3",
		`{"useManagedIdentityExtension": "yes"}`:          "useManagedIdentityExtension",
	} {
		_, err := azure.ReadAccount(file(t, text))
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestBadConfigNamesWhatToSet(t *testing.T) {
	t.Parallel()
	for want, spoil := range map[string]func(*azure.Config){
		"SubscriptionID":               func(c *azure.Config) { c.SubscriptionID = "" },
		"ResourceGroup":                func(c *azure.Config) { c.ResourceGroup = "" },
		"QuotaShare":                   func(c *azure.Config) { c.QuotaShare = -1 },
		"ZoneNames":                    func(c *azure.Config) { c.ZoneNames = []string{"a..b"} },
		`cloud "Mars" is unknown`:      func(c *azure.Config) { c.Cloud = "Mars" },
		"resourceManagerEndpoint":      func(c *azure.Config) { c.Cloud = "AzureStackCloud" },
		"useWorkloadIdentityExtension": func(c *azure.Config) { c.Credential = nil },
	} {
		cfg := azure.Config{Account: azure.Account{SubscriptionID: "s", ResourceGroup: "g"}, Credential: azuredns.Credential{}}
		spoil(&cfg)
		_, err := azure.New(cfg)
		assert.ErrorContains(t, err, want)
	}
}
