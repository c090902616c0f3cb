package coredns

import (
	"testing"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/test/lab"
)

func TestAnMXRecordIsNeverServedAsACNAME(t *testing.T) {
	etcd := startEtcd(t)
	server, err := lab.StartCoreDNS(etcd, "example.com")
	require.NoError(t, err)
	defer server.Close()
	answers := func(recordType uint16) []string {
		values, err := lab.Lookup(server.Addr, "www.example.com", recordType)
		require.NoError(t, err)
		return values
	}
	s := openStore(t, etcd, Config{})
	s.put("mail/x", `{"host":"192.0.2.9","targetstrip":1}`)
	require.NoError(t, s.set("A", "192.0.2.1"))
	require.NoError(t, s.set("MX", "10 mail.example.com"))

	for _, outside := range []string{"20 mx.example.net", "0 ."} {
		err := s.set("MX", "10 mail.example.com", outside)
		kind, _ := provider.Classify(err)
		assert.Equal(t, provider.FailureRejected, kind, outside)
		assert.ErrorContains(t, err, "outside the zone example.com")
	}
	assert.Equal(t, []string{"10 mail.example.com"}, answers(dns.TypeMX))
	assert.Equal(t, []string{"192.0.2.1"}, answers(dns.TypeA))
	assert.Empty(t, answers(dns.TypeAAAA))
	lines, _ := s.lines()
	assert.Equal(t, []string{"mail.example.com A 192.0.2.9", "www.example.com A 192.0.2.1", "www.example.com MX 10 mail.example.com"}, lines)

	// This is why such a host is refused. One that is stored already can still be deleted.
	s.put("www/0a", `{"host":"x.mx.example.net","mail":true,"targetstrip":1}`)
	assert.Equal(t, []string{"192.0.2.1", "x.mx.example.net"}, answers(dns.TypeA))
	require.NoError(t, s.set("MX"))
	assert.Equal(t, []string{"192.0.2.1"}, answers(dns.TypeA))
}

func TestTheDomainFilterNamesTheZoneOfAnMXRecord(t *testing.T) {
	etcd := startEtcd(t)
	for _, c := range []struct {
		domains []string
		host    string
		taken   bool
	}{
		{nil, "mail.example.com", true},
		{nil, "mail.other.com", false},
		{[]string{"com"}, "mail.other.com", true},
		{[]string{"example.com", "example.org"}, "mail.example.org", false},
		{[]string{"example.com", "www.example.com"}, "mail.example.com", false},
		{[]string{"example.com", "www.example.com"}, "mail.www.example.com", true},
	} {
		filter, err := endpoint.NewDomainFilter(c.domains, nil)
		require.NoError(t, err)
		err = openStore(t, etcd, Config{Domains: filter}).set("MX", "10 "+c.host)
		assert.Equal(t, c.taken, err == nil, "%s under %v: %v", c.host, c.domains, err)
	}
}
