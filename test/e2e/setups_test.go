package e2e

import (
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/test/fake/pihole"
	"github.com/hostmaster-dns/hostmaster/test/fake/plugin"
)

// These are arguments that ExternalDNS commonly runs with. Each set gets only the address and the
// credentials of its fake provider, and a file in place of a cluster.
func TestCommonSetUpsStartAndPlan(t *testing.T) {
	t.Parallel()
	route53 := func(t *testing.T) backend { return startRoute53(t) }
	cloudflare := func(t *testing.T) backend { return startCloudflare(t) }
	webhook := func(t *testing.T) backend { return startPlugin(t, plugin.Habits{}) }
	for _, c := range []struct {
		name    string
		start   func(*testing.T) backend
		args    string
		publish []string
	}{
		{
			"ChartDefault", route53,
			"--source=service --source=ingress --provider=aws --policy=upsert-only --registry=txt --interval=1m",
			[]string{"ingress", "service"},
		},
		{
			"PublicNames", cloudflare,
			`--source=crd --source=gateway-httproute --provider=cloudflare --cloudflare-proxied --gateway-name=external --txt-prefix=k8s.
			--crd-source-apiversion=externaldns.k8s.io/v1alpha1 --crd-source-kind=DNSEndpoint --events`,
			[]string{"crd", "public"},
		},
		{
			"PrivateNames", webhook,
			"--source=gateway-httproute --source=service --provider=webhook --txt-prefix=k8s.main.%{record_type}-",
			[]string{"private", "public", "service"},
		},
		{
			"MovingOffIngress", route53,
			"--source=ingress --source=gateway-httproute --provider=aws --managed-record-types=A --managed-record-types=AAAA",
			[]string{"ingress", "private", "public"},
		},
		{
			"EveryRouteKind", cloudflare,
			"--source=service --source=gateway-httproute --source=gateway-tlsroute --source=gateway-tcproute --provider=cloudflare",
			[]string{"private", "public", "service", "tcp", "tls"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			service := c.start(t)
			access := slices.DeleteFunc(service.Flags(), func(flag string) bool { return strings.HasPrefix(flag, "--provider=") })
			args := slices.Concat(strings.Fields(c.args), access, []string{"--manifests=testdata/setups.yaml", "--metrics-address=0"})
			plan := append([]string{"plan"}, args...)

			planned := launch(t, plan...).exits(0).Output()
			for _, label := range c.publish {
				assert.Contains(t, planned, label+".example.com")
			}
			assert.Empty(t, publishedLabels(t, service), "plan wrote")

			launch(t, append(args, "--once")...).exits(0)
			assert.Equal(t, c.publish, publishedLabels(t, service))
			assert.Contains(t, launch(t, plan...).exits(0).Output(), "No changes.")
		})
	}
}

func TestSetUpWithoutTXTStartsAndPlans(t *testing.T) {
	t.Parallel()
	resolver := pihole.New("e2e-password")
	server := httptest.NewServer(resolver)
	t.Cleanup(server.Close)
	args := append(strings.Fields("--source=gateway-httproute --provider=pihole --registry=noop --policy=upsert-only --pihole-api-version=6"),
		"--pihole-server="+server.URL, "EXTERNAL_DNS_PIHOLE_PASSWORD=e2e-password", "--manifests=testdata/setups.yaml", "--metrics-address=0")
	plan := append([]string{"plan"}, args...)

	assert.Contains(t, launch(t, plan...).exits(0).Output(), "private.example.com")
	assert.Empty(t, resolver.Entries(pihole.Hosts), "plan wrote")

	launch(t, append(args, "--once")...).exits(0)
	assert.ElementsMatch(t, []string{"192.0.2.4 public.example.com", "192.0.2.5 private.example.com"}, resolver.Entries(pihole.Hosts))
	assert.Contains(t, launch(t, plan...).exits(0).Output(), "No changes.")
}

// publishedLabels returns the first label of each A record, in order.
func publishedLabels(t *testing.T, service backend) (labels []string) {
	t.Helper()
	lines, err := service.Records()
	require.NoError(t, err)
	for _, line := range lines {
		if record := parseRecordLine(line); record.recordType == "A" {
			labels = append(labels, strings.TrimSuffix(record.name, ".example.com"))
		}
	}
	slices.Sort(labels)
	return labels
}
