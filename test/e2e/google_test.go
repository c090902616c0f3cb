package e2e

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/test/fake/clouddns"
)

type googleBackend struct {
	*clouddns.Service
	server *httptest.Server
}

func startGoogle(t *testing.T) googleBackend {
	service := clouddns.New(testZones()...)
	service.PageSize = 5
	server := httptest.NewServer(service)
	t.Cleanup(server.Close)
	return googleBackend{service, server}
}

// Flags leave the token and the project to the fake's metadata server, as on GKE.
func (b googleBackend) Flags() []string {
	return []string{"--provider=google", "--google-endpoint=" + b.server.URL, "GCE_METADATA_HOST=" + b.server.Listener.Addr().String()}
}

func (b googleBackend) Writes() (int, error) { return b.Accepted(), nil }

func (b googleBackend) Records() (lines []string, _ error) {
	for _, apex := range testZones() {
		lines = append(lines, b.lines(clouddns.ZoneName(apex))...)
	}
	return lines, nil
}

func (b googleBackend) lines(zone string) (lines []string) {
	sets := b.Sets(zone)
	for _, set := range sets {
		atApex := slices.ContainsFunc(sets, func(other clouddns.Set) bool { return other.Name == set.Name && other.Type == "SOA" })
		for _, data := range set.Rrdatas {
			if !atApex || set.Type != "SOA" && set.Type != "NS" {
				lines = append(lines, fmt.Sprint(endpoint.FoldName(set.Name), " ", set.TTL, " ", set.Type, " ", strings.TrimSuffix(data, ".")))
			}
		}
	}
	return lines
}

func (b googleBackend) Edit(remove, add []string) error {
	return editSets(b, remove, add, func(apex string, set endpoint.Record) error {
		if set.Type == "CNAME" {
			set.Values = mapped(set.Values, func(target string) string { return target + "." })
		}
		return b.Put(clouddns.ZoneName(apex), clouddns.Set{Name: set.Name + ".", Type: set.Type, TTL: int64(set.TTL), Rrdatas: set.Values})
	})
}

func TestLoopOnGoogle(t *testing.T) {
	t.Parallel()
	runLoopCases(t, func(t *testing.T) backend { return startGoogle(t) })
}

func TestGoogleKeepsPrivateNamesPrivate(t *testing.T) {
	t.Parallel()
	b := startGoogle(t)
	b.AddZone(clouddns.Zone{Name: "internal", DNSName: "internal.example.com.", Visibility: "private"})
	b.AddZone(clouddns.Zone{Name: "twin", DNSName: "example.org.", Visibility: "private"})
	w := newWorld(t, b)
	w.put(web("shop/cart", "db.internal.example.com cart.example.org", "192.0.2.10"))

	w.sync("--google-zone-visibility=private")
	w.wantEmpty()
	require.Contains(t, b.lines("internal"), "db.internal.example.com 300 A 192.0.2.10")
	require.Contains(t, b.lines("twin"), "cart.example.org 300 A 192.0.2.10")

	w.put(web("shop/cart", "db.internal.example.com cart.example.org", "192.0.2.11"))
	const why = "both a public and a private zone example.org"
	w.sync().says("cart.example.org", "Declined", why, "--google-zone-visibility")
	w.run("plan").says(why)
	w.run("explain", "cart.example.org").says(why)
	w.wantEmpty()
	require.Contains(t, b.lines("internal"), "db.internal.example.com 300 A 192.0.2.11")
	require.Contains(t, b.lines("twin"), "cart.example.org 300 A 192.0.2.10")

	w.sync("--google-zone-visibility=both")
	w.want("cart.example.org A 192.0.2.11")
	require.Contains(t, b.lines("twin"), "cart.example.org 300 A 192.0.2.11")
}

func TestGoogleWithAKeyFileAndFlags(t *testing.T) {
	t.Parallel()
	b := startGoogle(t)
	key, err := clouddns.KeyFile(b.server.URL + "/token")
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "key.json")
	require.NoError(t, os.WriteFile(path, key, 0o600))
	w := newWorld(t, b)
	w.use("GOOGLE_APPLICATION_CREDENTIALS="+path, "EXTERNAL_DNS_GOOGLE_PROJECT="+clouddns.Project, "--zone-id-filter=example-com")
	w.put(fleet(4, "shop/app#", "app#.example.com app#.example.org", "192.0.2.10")...)

	w.once(1, "--google-project=another").says("project another", "403")
	w.sync("--google-batch-change-size=4", "--google-batch-change-interval=10ms")
	w.want(numbered(4, "app#.example.com A 192.0.2.10")...)
	require.Equal(t, 2, w.writes())
}

func TestGoogleDeniedZoneThrottlesLostRepliesAndNewZone(t *testing.T) {
	t.Parallel()
	b := startGoogle(t)
	b.Intercept(func(_, zone string) *clouddns.Refusal {
		if zone == "example-org" {
			return clouddns.Forbidden()
		}
		return nil
	})
	weatherTrouble(newWorld(t, b), &b.Meter, "403", func(apex string) func() int {
		b.AddZone(clouddns.Zone{Name: "later", DNSName: apex + "."})
		return func() int { return len(b.lines("later")) }
	})
}
