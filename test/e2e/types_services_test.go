package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/endpoint/rdata"
	"github.com/hostmaster-dns/hostmaster/test/fake/clouddns"
	"github.com/hostmaster-dns/hostmaster/test/fake/cloudflare"
	"github.com/hostmaster-dns/hostmaster/test/fake/plugin"
	"github.com/hostmaster-dns/hostmaster/test/fake/route53"
	"github.com/hostmaster-dns/hostmaster/test/lab"
)

const typedReverseZone = "2.0.192.in-addr.arpa"

// valueReader returns the values of one set, in zone file syntax.
type valueReader func(t *testing.T, name, recordType string) []string

// askServer reads values with a DNS query. Those of a delegation come as a referral.
func askServer(addr string) valueReader {
	return func(t *testing.T, name, recordType string) (values []string) {
		code := dns.StringToType[recordType]
		reply, _, err := (&dns.Client{Net: "tcp", Timeout: lab.Patience}).Exchange(new(dns.Msg).SetQuestion(name+".", code), addr)
		require.NoError(t, err)
		for _, rr := range slices.Concat(reply.Answer, reply.Ns) {
			if rr.Header().Name == name+"." && rr.Header().Rrtype == code {
				values = append(values, rdata.FromRR(rr))
			}
		}
		return values
	}
}

// readStored reads values from a service that answers no queries.
func readStored(b backend) valueReader {
	return func(t *testing.T, name, recordType string) (values []string) {
		lines, err := b.Records()
		require.NoError(t, err)
		for _, line := range lines {
			l := parseRecordLine(line)
			if strings.HasSuffix(l.value, " ") {
				l.value += "." // a line has no final dot, not even the root's
			}
			if l.name == name && l.recordType == recordType {
				values = append(values, l.value)
			}
		}
		return values
	}
}

// typedService is a provider under test, with [testZones] and [typedReverseZone].
type typedService struct {
	backend backend
	read    valueReader
	// lacks are the types that the service does not have.
	lacks []string
	flags []string
	// localMX is set if the host of an MX record must be in the record's zone.
	localMX bool
}

func storedService(b backend, lacks ...string) typedService {
	return typedService{backend: b, read: readStored(b), lacks: lacks}
}

// withRecords is a backend whose records are read in another way.
type withRecords struct {
	backend
	lines func() []string
}

func (b withRecords) Records() ([]string, error) { return b.lines(), nil }

// behindPlugin is a backend that is reached through the binary's own plugin server.
type behindPlugin struct {
	backend
	url string
}

func (b behindPlugin) Flags() []string { return pluginBackend{url: b.url}.Flags() }

func typedServices() map[string]func(*testing.T) typedService {
	return map[string]func(*testing.T) typedService{
		"BIND": typedBIND,
		"BINDAsAPlugin": func(t *testing.T) typedService {
			s, addr := typedBIND(t), lab.Loopback(lab.Port())
			launch(t, append(s.backend.Flags(), "--webhook-server", "--webhook-server-address="+addr, "--metrics-address=0")...)
			s.backend = behindPlugin{s.backend, "http://" + addr}
			return s
		},
		"PowerDNS": func(t *testing.T) typedService {
			b := startPowerDNS(t)
			_, err := b.Call(http.MethodPost, "/zones", `{"name":"`+typedReverseZone+`.","kind":"Native","nameservers":["ns.invalid."]}`)
			require.NoError(t, err)
			return typedService{backend: b, read: askServer(b.Addr)}
		},
		"CoreDNS": func(t *testing.T) typedService {
			b := startEtcd(t)
			server, err := lab.StartCoreDNS(b.Etcd, "example.com", "example.org", typedReverseZone)
			require.NoError(t, err)
			t.Cleanup(server.Close)
			return typedService{
				backend: b, read: askServer(server.Addr), flags: []string{"--domain-filter=" + typedReverseZone},
				lacks: []string{"NS", "CAA", "NAPTR", "DNAME", "HTTPS", "SVCB"}, localMX: true,
			}
		},
		"Moto": func(t *testing.T) typedService {
			b := newMotoBackend(t, startMoto(t))
			id, err := b.moto.AddZone(typedReverseZone)
			require.NoError(t, err)
			b.ids[typedReverseZone] = id
			return storedService(b, "DNAME")
		},
		"Route53": func(t *testing.T) typedService {
			b := startRoute53(t)
			b.zones[typedReverseZone] = b.AddZone(route53.Zone{Name: typedReverseZone})
			return storedService(b, "DNAME")
		},
		"Cloudflare": func(t *testing.T) typedService {
			b := startCloudflare(t)
			b.zones[typedReverseZone] = b.AddZone(cloudflare.Zone{Name: typedReverseZone})
			return storedService(b, "DNAME")
		},
		"Google": func(t *testing.T) typedService {
			b := startGoogle(t)
			b.AddZone(clouddns.Zone{Name: "reverse", DNSName: typedReverseZone + "."})
			return storedService(withRecords{b, func() []string {
				return slices.Concat(b.lines("reverse"), b.lines(clouddns.ZoneName("example.com")), b.lines(clouddns.ZoneName("example.org")))
			}}, "DNAME")
		},
		"Azure": func(t *testing.T) typedService { return typedAzure(t, "azure", "NAPTR", "DNAME", "HTTPS", "SVCB") },
		"AzurePrivate": func(t *testing.T) typedService {
			return typedAzure(t, "azure-private-dns", "NS", "CAA", "NAPTR", "DNAME", "HTTPS", "SVCB")
		},
		"Plugin": func(t *testing.T) typedService {
			b := startPlugin(t, plugin.Habits{OnePerTarget: true, IDs: true})
			b.FurtherZone = typedReverseZone
			return storedService(b)
		},
	}
}

func typedBIND(t *testing.T) typedService {
	bind, err := lab.StartBIND(lab.BINDOptions{Zones: append(testZones(), typedReverseZone)})
	require.NoError(t, err)
	t.Cleanup(bind.Close)
	return typedService{backend: bindBackend{bind}, read: askServer(bind.Addr())}
}

// typedAzure reads a TXT record as Azure would serve it, with any quotes as part of the text.
func typedAzure(t *testing.T, provider string, lacks ...string) typedService {
	b := startAzure(t, provider)
	b.AddZone(typedReverseZone)
	return storedService(withRecords{b, func() []string {
		return mapped(slices.Concat(b.lines(typedReverseZone), b.lines("example.com"), b.lines("example.org")), func(line string) string {
			l := parseRecordLine(line)
			if l.recordType == "TXT" {
				l.value = endpoint.QuoteTXT(l.value)
			}
			return l.String()
		})
	}}, lacks...)
}
