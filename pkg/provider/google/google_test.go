package google_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/google"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/providertest"
	"github.com/hostmaster-dns/hostmaster/test/fake/clouddns"
)

func serve(t *testing.T, handler http.Handler) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func open(t *testing.T, fake *clouddns.Service, cfg google.Config) *google.Provider {
	cfg.Project, cfg.Endpoint, cfg.Credentials = clouddns.Project, serve(t, fake).URL, clouddns.Credentials()
	p, err := google.New(t.Context(), cfg)
	require.NoError(t, err)
	return p
}

func zoneIDs(t *testing.T, p provider.Provider) (ids []string) {
	zones, err := p.Zones(t.Context())
	require.NoError(t, err)
	for _, zone := range zones {
		ids = append(ids, zone.Info().ID)
	}
	return ids
}

func TestConformance(t *testing.T) {
	t.Parallel()
	fake := clouddns.New("example.com")
	providertest.Run(t, providertest.Config{
		Open: func(t *testing.T) provider.Provider { return open(t, fake, google.Config{}) },
		Many: 1100,
	})
}

func TestZonesAreFiltered(t *testing.T) {
	t.Parallel()
	fake := clouddns.New()
	fake.PageSize = 2
	fake.AddZone(clouddns.Zone{Name: "inside", DNSName: "example.com.", ID: 771, Visibility: "private"})
	fake.AddZone(clouddns.Zone{Name: "old", DNSName: "example.org.", ID: 772})
	fake.AddZone(clouddns.Zone{Name: "outside", DNSName: "example.com.", ID: 773, Visibility: "public"})
	fake.AddZone(clouddns.Zone{Name: "peer", DNSName: "example.net.", ID: 774, Visibility: "private", PeeringConfig: &struct{}{}})

	assert.Equal(t, []string{"old", "example.com (not used)"}, zoneIDs(t, open(t, fake, google.Config{})))
	assert.Equal(t, []string{"inside", "old", "outside"}, zoneIDs(t, open(t, fake, google.Config{Visibility: "both"})))
	assert.Equal(t, []string{"old", "outside"}, zoneIDs(t, open(t, fake, google.Config{Visibility: "public"})))
	assert.Equal(t, []string{"inside"}, zoneIDs(t, open(t, fake, google.Config{Visibility: "private"})))
	assert.Equal(t, []string{"old", "outside"}, zoneIDs(t, open(t, fake, google.Config{ZoneIDs: []string{"outside", "772"}})))

	_, err := google.New(t.Context(), google.Config{Visibility: "internal", Project: clouddns.Project, Credentials: clouddns.Credentials()})
	assert.ErrorContains(t, err, "Visibility is")
}

func TestZonesThatHoldNoRecordsAreLeftOut(t *testing.T) {
	t.Parallel()
	fake := clouddns.New("example.com")
	for _, zone := range []clouddns.Zone{
		{Name: "forwarding", DNSName: "example.com.", ForwardingConfig: &struct{}{}},
		{Name: "directory", DNSName: "sd.example.com.", ServiceDirectoryConfig: &struct{}{}},
		{Name: "reverse", DNSName: "10.in-addr.arpa.", ReverseLookupConfig: &struct{}{}},
		{Name: "root", DNSName: "."},
	} {
		zone.Visibility = "private"
		fake.AddZone(zone)
	}
	assert.Equal(t, []string{"example-com"}, zoneIDs(t, open(t, fake, google.Config{})))
}

// isolate leaves the fake as the only source of default credentials.
func isolate(t *testing.T, server *httptest.Server) {
	t.Setenv("GCE_METADATA_HOST", server.Listener.Addr().String())
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", "")
	t.Setenv("CLOUDSDK_CONFIG", t.TempDir())
	t.Setenv("HOME", t.TempDir())
}

func useKeyFile(t *testing.T, tokenURL string) (privateKey string) {
	key, err := clouddns.KeyFile(tokenURL)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "key.json")
	require.NoError(t, os.WriteFile(path, key, 0o600))
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", path)
	var fields map[string]string
	require.NoError(t, json.Unmarshal(key, &fields))
	return fields["private_key"]
}

func TestDefaultCredentials(t *testing.T) {
	server := serve(t, clouddns.New("example.com"))
	signIn := func(t *testing.T, project string) *google.Provider {
		p, err := google.New(t.Context(), google.Config{Project: project, Endpoint: server.URL})
		require.NoError(t, err)
		return p
	}

	t.Run("the metadata server gives the token and the project", func(t *testing.T) {
		isolate(t, server)
		assert.Equal(t, []string{"example-com"}, zoneIDs(t, signIn(t, "")))
	})
	t.Run("a key file needs no metadata server", func(t *testing.T) {
		isolate(t, serve(t, http.NotFoundHandler()))
		useKeyFile(t, server.URL+"/token")
		assert.Equal(t, []string{"example-com"}, zoneIDs(t, signIn(t, clouddns.Project)))

		_, err := google.New(t.Context(), google.Config{Endpoint: server.URL})
		assert.ErrorContains(t, err, "set Project")
	})
	t.Run("a refused key is a denial on one line", func(t *testing.T) {
		isolate(t, server)
		privateKey := useKeyFile(t, server.URL+"/revoked")
		_, err := signIn(t, clouddns.Project).Zones(t.Context())
		kind, _ := provider.Classify(err)
		assert.Equal(t, provider.FailureDenied, kind)
		assert.ErrorContains(t, err, "sign in to Google")
		assert.NotContains(t, err.Error(), "\n")
		assert.NotContains(t, err.Error(), privateKey[40:80])
	})
}

func TestTokenFollowsNoRedirect(t *testing.T) {
	t.Parallel()
	elsewhere := clouddns.New("example.com")
	redirect := http.RedirectHandler(serve(t, elsewhere).URL+"/dns/v1/projects/test-project/managedZones", http.StatusFound)
	p, err := google.New(t.Context(), google.Config{Project: clouddns.Project, Endpoint: serve(t, redirect).URL, Credentials: clouddns.Credentials()})
	require.NoError(t, err)
	_, err = p.Zones(t.Context())
	assert.ErrorContains(t, err, "302")
	assert.Empty(t, elsewhere.Calls())
}
