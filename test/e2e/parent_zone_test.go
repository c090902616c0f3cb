package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/test/fake/azuredns"
	"github.com/hostmaster-dns/hostmaster/test/fake/clouddns"
	"github.com/hostmaster-dns/hostmaster/test/fake/cloudflare"
)

// These tests are about example.com, which lies above the domain filter, and must not get the names
// of a zone at the filter.

const privateLine = "db.internal.example.com A 10.0.0.1"

func internalWorld(t *testing.T, b backend) *world {
	w := newWorld(t, b)
	w.use("--domain-filter=internal.example.com")
	w.put(web("shop/db", "db.internal.example.com", "10.0.0.1"))
	return w
}

// loseTheZoneAtTheFilter runs a controller while the zone internal.example.com is deleted.
func loseTheZoneAtTheFilter(t *testing.T, b backend, isFilled func() bool, remove func()) {
	w := internalWorld(t, b)
	p := w.start("--interval=200ms")
	until(t, "the name is in its own zone", isFilled)
	w.wantEmpty()

	remove()
	until(t, "it has seen the zone go", func() bool {
		return p.count("db.internal.example.com", "NoZone") > 0 || w.compare(false, nil) != nil
	})
	w.hold(time.Second)
	w.wantEmpty()
}

func TestGoogleParentDoesNotReplaceTheZoneAtTheFilter(t *testing.T) {
	t.Parallel()
	b := startGoogle(t)
	b.AddZone(clouddns.Zone{Name: "internal", DNSName: "internal.example.com.", Visibility: "private"})
	loseTheZoneAtTheFilter(t, b, func() bool { return len(b.lines("internal")) == 2 }, func() { b.RemoveZone("internal") })
}

func TestAzureParentDoesNotReplaceTheZoneAtTheFilter(t *testing.T) {
	t.Parallel()
	b := startAzure(t, "azure")
	const apex = "internal.example.com"
	b.AddZone(apex)
	loseTheZoneAtTheFilter(t, b, func() bool { return len(b.lines(apex)) == 2 }, func() { b.RemoveZone(apex) })
}

func TestCloudflareParentDoesNotReplaceTheZoneAtTheFilter(t *testing.T) {
	t.Parallel()
	b := startCloudflare(t)
	zone := b.AddZone(cloudflare.Zone{Name: "internal.example.com", Status: "pending"})
	loseTheZoneAtTheFilter(t, b, func() bool { return len(zone.Records()) == 2 }, zone.Delete)
}

func TestAParentIsUsedWhereNoZoneIsAtTheFilter(t *testing.T) {
	t.Parallel()
	for _, b := range []backend{startGoogle(t), startAzure(t, "azure"), startCloudflare(t)} {
		w := internalWorld(t, b)
		w.sync()
		w.want(privateLine)
	}
}

func TestGoogleZoneThatIsLeftOutShieldsItsParent(t *testing.T) {
	t.Parallel()
	b := startGoogle(t)
	w := internalWorld(t, b)
	b.AddZone(clouddns.Zone{Name: "internal", DNSName: "internal.example.com.", Visibility: "private"})
	for _, flag := range []string{"--google-zone-visibility=public", "--zone-id-filter=example-com"} {
		name, _, _ := strings.Cut(flag, "=")
		w.idle(0, flag).says("db.internal.example.com", "Declined", name+" leaves out")
	}
	b.AddZone(clouddns.Zone{Name: "internal", DNSName: "internal.example.com.", Visibility: "private", ForwardingConfig: &struct{}{}})
	w.idle(0).says("db.internal.example.com", "Declined")
	w.wantEmpty()
}

func TestAzureZoneOfTheOtherServiceShieldsItsParent(t *testing.T) {
	t.Parallel()
	for _, provider := range []string{"azure", "azure-private-dns"} {
		b := startAzure(t, provider)
		b.OtherZones = []string{"internal.example.com"}
		w := internalWorld(t, b)
		w.idle(0).says("db.internal.example.com", "Declined")
		w.sync("--zone-name-filter=example.com")
		w.want(privateLine)
	}
}

func TestAzureParentIsUsedOnlyOnceTheOtherServiceIsSeen(t *testing.T) {
	t.Parallel()
	b := startAzure(t, "azure")
	b.Intercept(func(operation, _ string) *azuredns.Refusal {
		if operation == azuredns.ListOtherZones {
			return azuredns.Forbidden()
		}
		return nil
	})
	w := internalWorld(t, b)
	w.idle(0).says("db.internal.example.com", "Declined")
	require.Positive(t, b.Calls()[azuredns.ListOtherZones])

	b.Intercept(func(string, string) *azuredns.Refusal { return nil })
	w.sync()
	w.want(privateLine)
}
