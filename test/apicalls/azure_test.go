package apicalls

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/test/fake"
	"github.com/hostmaster-dns/hostmaster/test/fake/azuredns"
)

// Azure is not asked for every type before a write. Whatever someone else has put at the name since
// the last listing, the zone must end up as if it had been.
func TestAzureLeavesANameThatWasTakenSinceTheListing(t *testing.T) {
	const published, unpublished = 0, 1
	mail := azuredns.Set{Type: "MX", Records: []azuredns.Record{{Preference: new(10), Exchange: "mail.example.net"}}}
	for name, c := range map[string]struct {
		ingress int
		target  string
		foreign azuredns.Set
	}{
		"an address of the other version": {unpublished, "192.0.2.2", azuredns.Set{Type: "AAAA", Records: []azuredns.Record{{IPv6: "2001:db8::1"}}}},
		"a delegation":                    {unpublished, "192.0.2.2", azuredns.Set{Type: "NS", Records: []azuredns.Record{{NS: "ns.example.net"}}}},
		"an ownership record":             {unpublished, "192.0.2.2", azuredns.Set{Type: "TXT", Records: []azuredns.Record{{Strings: []string{`"heritage=external-dns,external-dns/owner=other"`}}}}},
		"an MX before a new CNAME":        {unpublished, "lb.example.net", mail},
		"an MX before a change to CNAME":  {published, "lb.example.net", mail},
	} {
		for _, private := range []bool{false, true} {
			if private && c.foreign.Type == "NS" {
				continue // A private zone has no delegations.
			}
			subject := azureSubject(private)
			t.Run(subject.name+"/"+name, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					service := azuredns.New(private, "example.com")
					client, err := subject.open(t, fake.Direct(service))
					require.NoError(t, err)
					run := startController(t, client, newCluster(1), time.Hour)
					time.Sleep(time.Minute)

					c.foreign.Name = []string{"app-0", "app-1"}[c.ingress]
					c.foreign.TTL = 300
					require.NoError(t, service.Put("example.com", c.foreign))
					before := service.Sets("example.com")
					run.ingresses.point(c.ingress, c.target)
					time.Sleep(time.Minute)
					assert.Equal(t, before, service.Sets("example.com"))
				})
			})
		}
	}
}
