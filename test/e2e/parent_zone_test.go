package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/test/fake/azuredns"
	"github.com/hostmaster-dns/hostmaster/test/fake/clouddns"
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

func TestGoogleZoneThatIsLeftOutShieldsItsParent(t *testing.T) {
	t.Parallel()
	b := startGoogle(t)
	w := internalWorld(t, b)
	b.AddZone(clouddns.Zone{Name: "internal", DNSName: "internal.example.com.", Visibility: "private"})
	for _, flag := range []string{"--google-zone-visibility=public", "--zone-id-filter=example-com"} {
		w.idle(0, flag).says("db.internal.example.com", "Declined")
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
