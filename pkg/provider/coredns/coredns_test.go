package coredns

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/providertest"
	"github.com/hostmaster-dns/hostmaster/test/lab"
)

func startEtcd(t *testing.T) *lab.Etcd {
	t.Parallel()
	etcd, err := lab.StartEtcd()
	require.NoError(t, err)
	t.Cleanup(etcd.Close)
	return etcd
}

func open(t *testing.T, etcd *lab.Etcd, cfg Config) *Provider {
	cfg.URLs, cfg.Timeout = []string{etcd.URL}, time.Minute
	p, err := New(cfg)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, p.Close()) })
	return p
}

// store is a zone with helpers that fail the test.
type store struct {
	*zone
	t *testing.T
}

func openStore(t *testing.T, etcd *lab.Etcd, cfg Config) store {
	zones, err := open(t, etcd, cfg).Zones(t.Context())
	require.NoError(t, err)
	return store{zones[0].(*zone), t}
}

func (s store) put(key, value string) {
	_, err := s.etcd.Put(s.t.Context(), "/skydns/com/example/"+key, value)
	require.NoError(s.t, err)
}

// raw returns the sorted values of all keys.
func (s store) raw() (values []string) {
	reply, err := s.etcd.Get(s.t.Context(), "/", clientv3.WithPrefix())
	require.NoError(s.t, err)
	for _, kv := range reply.Kvs {
		values = append(values, string(kv.Value))
	}
	slices.Sort(values)
	return values
}

func (s store) lines() (lines []string, cursor string) {
	cursor, err := s.List(s.t.Context(), func(set endpoint.Record) { lines = append(lines, set.String()) })
	require.NoError(s.t, err)
	slices.Sort(lines)
	return lines, cursor
}

// set gives www.example.com these values of one type.
func (s store) set(recordType string, values ...string) error {
	const name = "www.example.com"
	sets, err := s.Read(s.t.Context(), name, recordType)
	require.NoError(s.t, err)
	var edit endpoint.Edit
	if len(sets) > 0 {
		edit.Old = &sets[0]
	}
	if len(values) > 0 {
		edit.New = &endpoint.Record{Name: name, Type: recordType, Values: values}
	}
	return s.Apply(s.t.Context(), []endpoint.Change{{Name: name, Edits: []endpoint.Edit{edit}}})
}

func TestConformance(t *testing.T) {
	etcd := startEtcd(t)
	server, err := lab.StartCoreDNS(etcd, "example.com", "in-addr.arpa")
	require.NoError(t, err)
	defer server.Close()
	providertest.Run(t, providertest.Config{
		Open:          func(t *testing.T) provider.Provider { return open(t, etcd, Config{}) },
		Domain:        "example.com",
		ReverseDomain: "2.0.192.in-addr.arpa",
		OneTXTValue:   true, // as CoreDNS 1.8 has it
		LocalMX:       true,
		NameServer:    server.Addr,
		Many:          pageSize/2 + 50,
		Samples:       []endpoint.Record{{Type: "A", Values: []string{"192.0.2.1"}, Properties: endpoint.ProviderSpecific{{Name: groupProperty, Value: "blue"}}}},
		Lookup: func(name, recordType string) []string {
			values, _ := lab.Lookup(server.Addr, name, dns.StringToType[recordType])
			return values
		},
	})
}

func TestStoredLayout(t *testing.T) {
	s := openStore(t, startEtcd(t), Config{Prefix: "skydns"})
	require.NoError(t, s.set("A", "192.0.2.1"))
	require.NoError(t, s.set("TXT", endpoint.QuoteTXT(strings.Repeat("x", 300))))
	assert.Equal(t, []string{
		`{"host":"192.0.2.1","targetstrip":1}`,
		`{"text":"` + strings.Repeat("x", 300) + `","targetstrip":1}`,
		`{"text":"` + strings.Repeat("x", 300) + `"}`,
	}, s.raw())
	read, err := s.snapshot(t.Context(), []string{"www.example.com"})
	require.NoError(t, err)
	assert.Regexp(t, `^/skydns/com/example/www/[0-9a-f]{8}$`, read.entries["www.example.com"][1].key)
}

func TestEntriesThatOthersWrote(t *testing.T) {
	s := openStore(t, startEtcd(t), Config{})
	s.put("www/0a", `{"host":"192.0.2.1","text":"\"owned\"","priority":10,"targetstrip":1}`)
	s.put("www/eu/x/y", `{"host":"LB.example.net.","ttl":60,"targetstrip":2}`)
	s.put("bare", `{"host":"2001:DB8::0:1"}`)
	s.put("mail/0a", `{"host":"x.mx.example.net","mail":true,"targetstrip":1}`)
	s.put("Upper", `{"host":"192.0.2.2"}`)
	s.put("broken", `{"host":`)
	s.put("overstripped", `{"host":"192.0.2.2","targetstrip":9}`)
	lines, _ := s.lines()
	assert.Equal(t, []string{
		"bare.example.com AAAA 2001:db8::1",
		"eu.www.example.com 60 CNAME lb.example.net",
		"mail.example.com MX 10 mx.example.net",
		"www.example.com A 192.0.2.1",
		`www.example.com TXT "\"owned\""`,
	}, lines)

	require.NoError(t, s.set("A"))
	assert.Contains(t, s.raw(), `{"priority":10,"text":"\"owned\"","targetstrip":1}`, "the other half of the entry stays")
	require.NoError(t, s.set("TXT"))
	assert.Len(t, s.raw(), 6)
}

func TestMoreCopiesThanFitATransaction(t *testing.T) {
	s := openStore(t, startEtcd(t), Config{})
	for i := range 2 * maxOperations {
		s.put(fmt.Sprintf("www/%08x", i), `{"text":"\"owned\"","targetstrip":1}`)
	}
	require.NoError(t, s.set("TXT", `"heritage=external-dns,new"`))
	assert.Equal(t, []string{`{"text":"\"heritage=external-dns,new\"","targetstrip":1}`}, s.raw())
}

func TestAHundredAddressesMoveAtOnce(t *testing.T) {
	s := openStore(t, startEtcd(t), Config{})
	addresses := func(network string, n int) (all []string) {
		for i := range n {
			all = append(all, fmt.Sprint(network, i))
		}
		return all
	}
	require.NoError(t, s.set("A", addresses("192.0.2.", 100)...))
	require.NoError(t, s.set("A", addresses("198.51.100.", 100)...))
	assert.NotContains(t, strings.Join(s.raw(), ""), "192.0.2.")

	kind, _ := provider.Classify(s.set("A", addresses("192.0.2.", 200)...))
	assert.Equal(t, provider.FailureRejected, kind)
}

func TestAWriteBetweenReadAndCommitIsAConflict(t *testing.T) {
	s := openStore(t, startEtcd(t), Config{})
	names := []string{"www.example.com"}
	for what, interfere := range map[string]func(){
		"added":   func() { s.put("www/0b", `{"host":"192.0.2.2","targetstrip":1}`) },
		"bare":    func() { s.put("www", `{"host":"192.0.2.2"}`) },
		"changed": func() { s.put("www/0a", `{"host":"192.0.2.2","targetstrip":1}`) },
		"deleted": func() { _, _ = s.etcd.Delete(t.Context(), "/skydns/com/example/www/0a") },
	} {
		s.put("www/0a", `{"host":"192.0.2.1","targetstrip":1}`)
		read, err := s.snapshot(t.Context(), names)
		require.NoError(t, err)
		conditions := (&transaction{layout: s.layout, read: read}).conditions(names, []endpoint.Key{{Name: names[0], Type: "A"}})
		s.put("www-2/0a", `{"host":"192.0.2.3","targetstrip":1}`)
		require.NoError(t, s.commitIfUnmoved(t.Context(), conditions, nil), "a neighbour is no conflict")
		interfere()
		kind, _ := provider.Classify(s.commitIfUnmoved(t.Context(), conditions, nil))
		assert.Equal(t, provider.FailureConflict, kind, what)
	}
}

func TestOwnersShareAName(t *testing.T) {
	etcd := startEtcd(t)
	east, west := openStore(t, etcd, Config{Owner: "east"}), openStore(t, etcd, Config{Owner: "west"})
	require.NoError(t, east.set("A", "192.0.2.1"))
	require.NoError(t, west.set("A", "192.0.2.2"))
	lines, _ := east.lines()
	assert.Equal(t, []string{"www.example.com A 192.0.2.1"}, lines)
	require.NoError(t, east.set("A"))
	assert.Equal(t, []string{`{"host":"192.0.2.2","targetstrip":1,"owner":"west"}`}, east.raw())
}

func TestWatch(t *testing.T) {
	etcd := startEtcd(t)
	s := openStore(t, etcd, Config{})
	_, cursor := s.lines()
	next := func() (delta provider.Delta) {
		require.Eventually(t, func() bool {
			var err error
			delta, err = s.Since(t.Context(), cursor)
			return err == nil && (delta.Relist || len(delta.Reread) > 0)
		}, time.Minute, 20*time.Millisecond)
		if cursor = delta.Cursor; delta.Relist {
			_, cursor = s.lines()
		}
		return delta
	}

	// The watch cannot start where the listing ended, since that has been compacted away.
	s.put("a/0a", `{"host":"192.0.2.1","targetstrip":1}`)
	last, err := s.etcd.Put(t.Context(), "/other", "")
	require.NoError(t, err)
	_, err = s.etcd.Compact(t.Context(), last.Header.Revision)
	require.NoError(t, err)
	told := make(chan struct{}, 100)
	go s.Watch(t.Context(), func() { told <- struct{}{} })
	<-told
	assert.True(t, next().Relist)

	require.NoError(t, s.set("A", "192.0.2.1"))
	assert.Equal(t, []string{"www.example.com"}, next().Reread)

	etcd.Kill()
	require.NoError(t, etcd.Start())
	require.NoError(t, openStore(t, etcd, Config{}).set("A"))
	if delta := next(); !delta.Relist {
		assert.Equal(t, []string{"www.example.com"}, delta.Reread)
	}
}

func TestLogin(t *testing.T) {
	etcd := startEtcd(t)
	ctx, admin := t.Context(), openStore(t, etcd, Config{}).etcd
	check := func(_ any, err error) { require.NoError(t, err) }
	for _, user := range []string{"root", "dns"} {
		check(admin.UserAdd(ctx, user, user+"-password"))
		check(admin.RoleAdd(ctx, user))
		check(admin.UserGrantRole(ctx, user, user))
	}
	check(admin.RoleGrantPermission(ctx, "dns", "/skydns/", clientv3.GetPrefixRangeEnd("/skydns/"), clientv3.PermissionType(clientv3.PermReadWrite)))
	check(admin.AuthEnable(ctx))

	require.NoError(t, openStore(t, etcd, Config{Username: "dns", Password: "dns-password"}).set("A", "192.0.2.1"))

	_, wrongPassword := open(t, etcd, Config{Username: "dns", Password: "guess"}).Zones(ctx)
	_, wrongPrefix := openStore(t, etcd, Config{Username: "dns", Password: "dns-password", Prefix: "/other"}).List(ctx, nil)
	for _, err := range []error{wrongPassword, wrongPrefix} {
		kind, _ := provider.Classify(err)
		assert.Equal(t, provider.FailureDenied, kind, err)
	}
}

func TestAnEtcdThatIsDownIsNamed(t *testing.T) {
	address := lab.Loopback(lab.Port())
	p, err := New(Config{URLs: []string{"http://" + address}, Timeout: 200 * time.Millisecond})
	require.NoError(t, err)
	defer p.Close()
	zones, err := p.Zones(t.Context())
	if err == nil {
		_, err = zones[0].List(t.Context(), nil)
	}
	require.ErrorContains(t, err, address)
	require.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestNewRefuses(t *testing.T) {
	for want, cfg := range map[string]Config{
		"must have the form": {URLs: []string{"etcd:2379"}},
		"mix http and https": {URLs: []string{"http://a:2379, https://b:2379"}},
		"or neither":         {Username: "dns"},
	} {
		_, err := New(cfg)
		require.ErrorContains(t, err, want)
	}
}

func TestAwkwardTextsAreServed(t *testing.T) {
	etcd := startEtcd(t)
	server, err := lab.StartCoreDNS(etcd, "example.com")
	require.NoError(t, err)
	defer server.Close()
	s := openStore(t, etcd, Config{})
	for _, text := range []string{`"all in quotes"`, `back\slash \065 \\ "b"`, strings.Repeat("x", 254) + "é", strings.Repeat("k", 700)} {
		require.NoError(t, s.set("TXT", endpoint.QuoteTXT(text)))
		values, err := lab.Lookup(server.Addr, "www.example.com", dns.TypeTXT)
		require.NoError(t, err)
		require.Len(t, values, 1)
		assert.Equal(t, text, endpoint.UnquoteTXT(values[0]))
	}
	assert.ErrorContains(t, s.set("TXT", endpoint.QuoteTXT(strings.Repeat("x", 254)+`\`)), "would lose a backslash")
}

func TestAnMXRecordOfExternalDNSIsReplaced(t *testing.T) {
	s := openStore(t, startEtcd(t), Config{})
	s.put("www/0a", `{"host":"10 mx.example.com","priority":10,"targetstrip":1}`)
	lines, _ := s.lines()
	assert.Equal(t, []string{"www.example.com MX 10 mx.example.com (not served)"}, lines)
	require.NoError(t, s.set("MX", "10 mx.example.com"))
	assert.Equal(t, []string{`{"host":"_cut.mx.example.com","priority":10,"mail":true,"targetstrip":1}`}, s.raw())
}
