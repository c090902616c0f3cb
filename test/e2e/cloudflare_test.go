package e2e

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/test/fake/cloudflare"
	"github.com/hostmaster-dns/hostmaster/test/lab"
)

type cloudflareBackend struct {
	*cloudflare.Service
	url   string
	zones map[string]*cloudflare.Zone
}

func startCloudflare(t *testing.T) *cloudflareBackend {
	b := &cloudflareBackend{Service: cloudflare.New(), zones: map[string]*cloudflare.Zone{}}
	for _, name := range testZones() {
		b.zones[name] = b.AddZone(cloudflare.Zone{Name: name, Plan: cloudflare.Pro})
	}
	server := httptest.NewServer(b)
	t.Cleanup(server.Close)
	b.url = server.URL
	return b
}

func (b *cloudflareBackend) Flags() []string {
	return []string{"--provider=cloudflare", "CLOUDFLARE_BASE_URL=" + b.url, "CF_API_TOKEN=" + cloudflare.Token}
}

// Records ends a line in the record's settings, if it has any.
func (b *cloudflareBackend) Records() (lines []string, _ error) {
	for _, zone := range b.zones {
		for _, r := range zone.Records() {
			line := fmt.Sprint(r.Name, " ", r.TTL, " ", r.Type, " ", r.ZoneFile())
			if r.Proxied {
				line += " proxied"
			}
			lines = append(lines, strings.TrimSpace(strings.Join(slices.Concat([]string{line}, r.Tags, []string{r.Comment}), " ")))
		}
	}
	return lines, nil
}

func (b *cloudflareBackend) Edit(remove, add []string) error {
	for i, line := range slices.Concat(remove, add) {
		l := parseRecordLine(line)
		if zone := b.zones[lab.ZoneOf(l.name, testZones())]; i < len(remove) {
			zone.Remove(l.name, l.value)
		} else {
			zone.Add(cloudflare.Record{Name: l.name, TTL: l.ttl, Type: l.recordType, Content: l.value})
		}
	}
	return nil
}

func (b *cloudflareBackend) Writes() (int, error) { return b.Accepted(), nil }

func TestLoopOnCloudflare(t *testing.T) {
	t.Parallel()
	runLoopCases(t, func(t *testing.T) backend { return startCloudflare(t) })
}

func TestCloudflareSettings(t *testing.T) {
	t.Parallel()
	w := newWorld(t, startCloudflare(t))
	w.use("--cloudflare-proxied", "--cloudflare-record-comment=by the cluster")
	cart := annotated(web("shop/cart", "cart.example.com", "192.0.2.10"), "ttl", "120")
	w.put(cart)
	w.sync()
	w.want("cart.example.com 1 A 192.0.2.10 proxied by the cluster")

	w.put(annotated(cart, "cloudflare-proxied", "false", "cloudflare-tags", "team:web, env:prod", "cloudflare-record-comment", strings.Repeat("x", 600)))
	w.sync()
	w.want("cart.example.com 120 A 192.0.2.10 env:prod team:web " + strings.Repeat("x", 500))

	w.put(cart)
	w.sync("!--cloudflare-record-comment")
	w.want("cart.example.com 1 A 192.0.2.10 proxied")
}

func TestCloudflareFlattensACNAMEAtTheApex(t *testing.T) {
	t.Parallel()
	w := newWorld(t, startCloudflare(t))
	w.plant(`example.com 1 TXT "v=spf1 -all"`)
	w.put(web("shop/cart", "example.com", "edge.example.net"))
	w.sync()
	w.want("example.com 1 CNAME edge.example.net")
}

func TestCloudflareUnquotedOwnershipRecord(t *testing.T) {
	t.Parallel()
	w := newWorld(t, startCloudflare(t))
	w.plant("cart.example.com 1 A 192.0.2.10", strings.ReplaceAll(withTTL(1, mark("a-cart.example.com", "shop/cart")), `"`, ""))
	w.put(web("shop/cart", "cart.example.com", "192.0.2.10"))
	w.idle(0)
	w.remove("shop/cart")
	w.sync()
	w.wantEmpty()
}

func TestCloudflareRefusalsStopNothingElse(t *testing.T) {
	t.Parallel()
	b := startCloudflare(t)
	w := newWorld(t, b)
	b.zones["example.org"].Deny(true)
	w.put(fleet(20, "shop/app#", "app#.example.com", "192.0.2.10")...)
	w.put(annotated(web("blog/posts", "posts.example.com posts.example.org", "10.0.0.1"), "cloudflare-proxied", "true"))
	byID := "--zone-id-filter=" + b.zones["example.com"].ID + "," + b.zones["example.org"].ID
	for _, p := range []*process{w.once(1, byID), w.once(1)} {
		p.says("Authentication error").says("blog/posts", "posts.example.com", "not allowed for a proxied record")
		assert.NotContains(t, p.Output(), cloudflare.Token)
		w.want(numbered(20, "app#.example.com A 192.0.2.10")...)
	}
}

func TestCloudflareDeniedZoneThrottlesLostRepliesAndNewZone(t *testing.T) {
	t.Parallel()
	b := startCloudflare(t)
	b.zones["example.org"].Deny(true)
	weatherTrouble(newWorld(t, b), &b.Meter, "403", func(apex string) func() int {
		zone := b.AddZone(cloudflare.Zone{Name: apex})
		return func() int { return len(zone.Records()) }
	})
}

func TestCloudflareStart(t *testing.T) {
	t.Parallel()
	w := newWorld(t, startCloudflare(t))
	path := filepath.Join(t.TempDir(), "token")
	require.NoError(t, os.WriteFile(path, []byte(cloudflare.Token+"\n"), 0o600))
	w.once(0, "CF_API_TOKEN=file:"+path)
	w.once(0, "CF_API_TOKEN=", "CF_API_KEY="+cloudflare.Key, "CF_API_EMAIL="+cloudflare.Email)
	w.once(1, "CF_API_TOKEN=").says("CF_API_TOKEN")
	for _, flag := range []string{"--cloudflare-custom-hostnames", "--cloudflare-regional-services", "--cloudflare-region-key=eu"} {
		w.once(1, flag).says(strings.TrimSuffix(flag, "=eu"), "not supported")
	}
}
