package cloudflare_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/cloudflare"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/providertest"
	"github.com/hostmaster-dns/hostmaster/test/fake"
	emulated "github.com/hostmaster-dns/hostmaster/test/fake/cloudflare"
)

const www = "www.example.com"

// direct returns a provider that reaches service without a socket, by default with the right token.
func direct(t *testing.T, service http.Handler, config cloudflare.Config) *cloudflare.Provider {
	t.Helper()
	if config.Token+config.TokenFile+config.Key == "" {
		config.Token = emulated.Token
	}
	config.BaseURL, config.WrapTransport = "http://127.0.0.1", fake.Direct(service)
	p, err := cloudflare.New(config)
	require.NoError(t, err)
	return p
}

// record returns a set at www. Annotations are given as name=value, without "cloudflare-".
func record(recordType, values string, annotations ...string) endpoint.Record {
	r := endpoint.Record{Name: www, Type: recordType, Values: strings.Fields(values)}
	for _, annotation := range annotations {
		name, value, _ := strings.Cut(annotation, "=")
		r.Properties = r.Properties.With("external-dns.kubernetes.io/cloudflare-"+name, value)
	}
	return r
}

func TestConformance(t *testing.T) {
	timed := record("A", "192.0.2.1 192.0.2.2", "proxied=true")
	timed.TTL = 600
	samples := []endpoint.Record{
		timed,
		record("CNAME", "lb.example.net", "proxied=True", "record-comment=two\r\nlines"),
		record("AAAA", "2001:db8::1", "record-comment="+strings.Repeat("é ", 300)),
	}
	for plan, samples := range map[emulated.Plan][]endpoint.Record{
		emulated.Free: samples,
		emulated.Pro:  append(samples[:3:3], record("A", "192.0.2.1", "tags=team:web, Env: Prod ,,bare,team:web")),
	} {
		t.Run(string(plan), func(t *testing.T) {
			t.Parallel()
			service := emulated.New()
			service.Unmetered = true
			service.AddZone(emulated.Zone{Name: "example.com", Plan: plan})
			server := httptest.NewServer(service)
			t.Cleanup(server.Close)
			providertest.Run(t, providertest.Config{Samples: samples, Open: func(t *testing.T) provider.Provider {
				p, err := cloudflare.New(cloudflare.Config{Token: emulated.Token, BaseURL: server.URL, PerPage: 100})
				require.NoError(t, err)
				p.Unpace()
				return p
			}})
		})
	}
}

func TestCredentials(t *testing.T) {
	service := emulated.New()
	path := filepath.Join(t.TempDir(), "token")
	save := func(text string) { require.NoError(t, os.WriteFile(path, []byte(text), 0o600)) }
	try := func(p provider.Provider) error {
		_, err := p.Zones(t.Context())
		return err
	}
	require.NoError(t, try(direct(t, service, cloudflare.Config{Token: emulated.Token + "\n"})))
	require.NoError(t, try(direct(t, service, cloudflare.Config{Key: emulated.Key + "\n", Email: " " + emulated.Email})))

	save("revoked-token")
	rotated := direct(t, service, cloudflare.Config{TokenFile: path})
	err := try(rotated)
	assert.Equal(t, provider.FailureDenied, kindOf(err))
	assert.NotContains(t, err.Error(), "revoked-token")

	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(emulated.Token + "\r\n")
	require.NoError(t, err)
	for _, text := range []string{emulated.Token, emulated.Token + "\r\n\r\n", "\ufeff" + emulated.Token, wide} {
		save(text)
		require.NoError(t, try(rotated), "%q", text)
	}
	for text, want := range map[string]string{"\n": "is empty", "Bearer hidden": "white space", strings.Repeat("x", 5000): "longer than"} {
		save(text)
		err := try(rotated)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hidden")
	}
}

func TestBadConfig(t *testing.T) {
	for want, config := range map[string]cloudflare.Config{
		"neither an API token": {Key: "key"},
		"no such file":         {TokenFile: filepath.Join(t.TempDir(), "absent")},
		"5 to 5000":            {Token: "token", PerPage: 5001},
		"negative":             {Token: "token", BatchSize: -1},
		"BaseURL is not":       {Token: "token", BaseURL: "localhost"},
	} {
		_, err := cloudflare.New(config)
		assert.ErrorContains(t, err, want)
	}
}

func TestZones(t *testing.T) {
	service := emulated.New()
	service.AddZone(emulated.Zone{ID: "old", Name: "example.com", Status: "moved"})
	service.AddZone(emulated.Zone{ID: "live", Name: "example.com"})
	service.AddZone(emulated.Zone{ID: "new", Name: "bücher.example", Status: "pending"})
	service.AddZone(emulated.Zone{ID: "closed", Name: "example.org"}).Deny(true)
	for i := range 100 {
		service.AddZone(emulated.Zone{Name: fmt.Sprintf("z%d.example", i)})
	}
	zones, err := direct(t, service, cloudflare.Config{}).Zones(t.Context())
	require.NoError(t, err)
	require.Len(t, zones, 103)
	assert.Equal(t, "live", zones[0].Info().ID)
	assert.Equal(t, "xn--bcher-kva.example", zones[1].Info().Name)
	assert.Equal(t, map[string]int{"ListZones": 3}, service.Calls())

	p := direct(t, service, cloudflare.Config{ZoneIDs: []string{"live", "closed"}})
	for range 2 {
		zones, err = p.Zones(t.Context())
		require.NoError(t, err)
	}
	assert.Equal(t, map[string]int{"GetZone": 3}, service.Calls(), "a zone that was found is not asked for again")
	_, err = zones[0].List(t.Context(), func(endpoint.Record) {})
	require.ErrorContains(t, err, `find the zone "closed": HTTP 403`)
	assert.False(t, zones[0].Info().Filter.Match(www))
	assert.Equal(t, "example.com", zones[1].Info().Name)

	_, err = direct(t, service, cloudflare.Config{ZoneIDs: []string{"typo"}}).Zones(t.Context())
	require.ErrorContains(t, err, `find the zone "typo"`)
}
