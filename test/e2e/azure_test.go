package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/test/fake/azuredns"
)

type azureBackend struct {
	*azuredns.Service
	flags []string
}

// startAzure signs in as a service principal. The fake's quotas are tested on a virtual clock, in package azure.
func startAzure(t *testing.T, provider string) azureBackend {
	service := azuredns.New(provider == "azure-private-dns", testZones()...)
	service.Unmetered, service.PageSize = true, 5
	server := httptest.NewTLSServer(service)
	t.Cleanup(server.Close)

	fields := azuredns.Account(server.URL)
	fields["aadClientId"], fields["aadClientSecret"] = azuredns.ClientID, azuredns.ClientSecret
	account, err := json.Marshal(fields)
	require.NoError(t, err)
	config, roots := filepath.Join(t.TempDir(), "azure.json"), certificateFile(t, server)
	require.NoError(t, os.WriteFile(config, account, 0o600))
	return azureBackend{service, []string{"--provider=" + provider, "--azure-config-file=" + config, "--azure-quota-share=100", "SSL_CERT_FILE=" + roots}}
}

func (b azureBackend) Flags() []string { return b.flags }

func (b azureBackend) Writes() (int, error) { return b.Accepted(), nil }

func (b azureBackend) Records() (lines []string, _ error) {
	for _, apex := range testZones() {
		lines = append(lines, b.lines(apex)...)
	}
	return lines, nil
}

func (b azureBackend) lines(apex string) (lines []string) {
	for _, set := range b.Sets(apex) {
		for _, r := range set.Records {
			if set.Name != "@" || set.Type != "SOA" && set.Type != "NS" {
				lines = append(lines, fmt.Sprint(strings.TrimPrefix(set.Name+"."+apex, "@."), " ", set.TTL, " ", set.Type, " ", r.Data()))
			}
		}
	}
	return lines
}

func (b azureBackend) Edit(remove, add []string) error {
	return editSets(b, remove, add, func(apex string, record endpoint.Record) error {
		set := azuredns.Set{Name: strings.TrimSuffix(record.Name, "."+apex), Type: record.Type, TTL: int64(record.TTL)}
		if record.Name == apex {
			set.Name = "@"
		}
		for _, v := range record.Values {
			set.Records = append(set.Records, map[string]azuredns.Record{
				"A": {IPv4: v}, "AAAA": {IPv6: v}, "CNAME": {CNAME: v}, "TXT": {Strings: []string{v}},
			}[set.Type])
		}
		if len(set.Records) == 0 {
			b.Remove(apex, set.Name, set.Type)
			return nil
		}
		return b.Put(apex, set)
	})
}

func TestLoopOnAzure(t *testing.T) {
	t.Parallel()
	runLoopCases(t, func(t *testing.T) backend { return startAzure(t, "azure") })
}

func TestLoopOnAzurePrivate(t *testing.T) {
	t.Parallel()
	runLoopCases(t, func(t *testing.T) backend { return startAzure(t, "azure-private-dns") })
}

// The service fails from the second write on, so what is left shows which one came first.
func TestAzureOwnershipIsFirstInAndLastOut(t *testing.T) {
	t.Parallel()
	b := startAzure(t, "azure")
	var allowed atomic.Int32
	b.Intercept(func(operation, _ string) *azuredns.Refusal {
		if (operation == azuredns.Create || operation == azuredns.Delete) && allowed.Add(-1) < 0 {
			return &azuredns.Refusal{Status: http.StatusForbidden, Code: "AuthorizationFailed"}
		}
		return nil
	})
	w := newWorld(t, b)
	oneWrite := func(status int) {
		allowed.Store(1)
		w.once(status)
	}

	w.put(web("shop/cart", "cart.example.com", "192.0.2.10"))
	oneWrite(1)
	w.want()
	w.wantTXT(mark("a-cart.example.com", "shop/cart"))
	oneWrite(0)
	w.want("cart.example.com A 192.0.2.10")

	w.remove("shop/cart")
	oneWrite(1)
	w.want()
	w.wantTXT(mark("a-cart.example.com", "shop/cart"))
	oneWrite(0)
	w.wantEmpty()
}

func TestAzureTagsAndFlags(t *testing.T) {
	t.Parallel()
	b := startAzure(t, "azure-dns")
	w := newWorld(t, b)
	w.use("--zone-id-filter=/example.com", "--azure-maxretries-count=-1", "--azure-zones-cache-duration=5m")
	cart := web("shop/cart", "cart.example.com cart.example.org", "192.0.2.10")
	metadata := func() map[string]string {
		sets := b.Sets("example.com")
		return sets[len(sets)-1].Metadata
	}

	w.put(annotated(cart, "azure-tags", "team=web, env=prod"))
	w.sync()
	w.want("cart.example.com A 192.0.2.10")
	require.Equal(t, map[string]string{"team": "web", "env": "prod"}, metadata())
	w.put(cart)
	w.sync()
	require.Empty(t, metadata())

	p := w.once(1, "--azure-resource-group=another").says("resource group another", "AuthorizationFailed")
	require.Zero(t, p.count(azuredns.ClientSecret)+p.count(azuredns.Token))
	w.once(1, "EXTERNAL_DNS_AZURE_SUBSCRIPTION_ID=another").says("AuthorizationFailed")
	w.once(1, "--azure-config-file=missing.json").says("--azure-config-file", "missing.json")
}

func TestAzureDeniedZoneThrottlesLostRepliesAndNewZone(t *testing.T) {
	t.Parallel()
	b := startAzure(t, "azure")
	b.Intercept(func(_, zone string) *azuredns.Refusal {
		if zone == "example.org" {
			return azuredns.Forbidden()
		}
		return nil
	})
	weatherTrouble(newWorld(t, b), &b.Meter, "403", func(apex string) func() int {
		b.AddZone(apex)
		return func() int { return len(b.lines(apex)) }
	})
}
