package azure_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/azure"
	fakes "github.com/hostmaster-dns/hostmaster/test/fake"
	"github.com/hostmaster-dns/hostmaster/test/fake/azuredns"
)

const apex = "example.com"

type fixture struct {
	*testing.T
	fake *azuredns.Service
	zone provider.Zone
}

func newFixture(t *testing.T, private bool) fixture {
	fake := unmetered(private, apex)
	zones, err := open(t, fake, azure.Config{Private: private}).Zones(t.Context())
	require.NoError(t, err)
	return fixture{t, fake, zones[0]}
}

func (f fixture) put(set azuredns.Set) { require.NoError(f, f.fake.Put(apex, set)) }

func (f fixture) read(name, recordType string) []endpoint.Record {
	records, err := f.zone.(provider.NameReader).Read(f.Context(), name, recordType)
	require.NoError(f, err)
	return records
}

func (f fixture) apply(old, updated *endpoint.Record) error {
	return f.zone.Apply(f.Context(), []endpoint.Change{{Edits: []endpoint.Edit{{Old: old, New: updated}}}})
}

// last returns the set whose name sorts last.
func (f fixture) last() azuredns.Set {
	sets := f.fake.Sets(apex)
	return sets[len(sets)-1]
}

func address(name string) *endpoint.Record {
	return &endpoint.Record{Name: name, Type: "A", TTL: 300, Values: []string{"192.0.2.1"}}
}

func kindOf(err error) provider.Failure {
	kind, _ := provider.Classify(err)
	return kind
}

func TestOwnershipKeepsItsQuotes(t *testing.T) {
	onBoth(t, func(t *testing.T, private bool) {
		f := newFixture(t, private)
		const text = `"heritage=external-dns,external-dns/owner=default"`
		require.NoError(t, f.apply(nil, &endpoint.Record{Name: "a-www.example.com", Type: "TXT", TTL: 300, Values: []string{text}}))
		assert.Equal(t, azuredns.Set{Name: "a-www", Type: "TXT", TTL: 300, Records: []azuredns.Record{{Strings: []string{text}}}}, f.last())
	})
}

func TestUpdateKeepsWhatOthersPutInTheSet(t *testing.T) {
	onBoth(t, func(t *testing.T, private bool) {
		f := newFixture(t, private)
		theirs := azuredns.Set{
			Name: "www", Type: "TXT", TTL: 60, Metadata: map[string]string{"note": "a=1,b=2"},
			Records: []azuredns.Record{{Strings: []string{"v=DKIM1; ", "p=" + strings.Repeat("é", 100), "tail"}}},
		}
		f.put(theirs)
		for _, values := range []func([]string) []string{
			func(read []string) []string { return append([]string{`"ours"`}, read...) },
			func(read []string) []string { return read[1:] },
		} {
			old := &f.read("www.example.com", "TXT")[0]
			updated := old.Clone()
			updated.Values = values(old.Values)
			require.NoError(t, f.apply(old, updated))
		}
		assert.Equal(t, theirs, f.last())
	})
}

func TestTagsBecomeMetadataInPublicZones(t *testing.T) {
	onBoth(t, func(t *testing.T, private bool) {
		f := newFixture(t, private)
		wanted := address("www.example.com")
		wanted.Properties = wanted.Properties.With("azure/tags", " team = web,\nCost-Center=a=1, bare, empty=, Managed By=us, app.io/name=x, cost:center=1, größe=2,")
		normal, err := f.zone.(provider.Normalizer).Normalize(t.Context(), []endpoint.Record{*wanted})
		require.NoError(t, err)
		require.NoError(t, f.apply(nil, normal[0].Clone()))

		want := map[string]string{"team": "web", "Cost-Center": "a=1"}
		if private {
			want = nil
		}
		assert.Equal(t, want, f.last().Metadata)
		assert.True(t, normal[0].Equal(&f.read("www.example.com", "A")[0]), "a second pass would write again")
	})
}

func TestReadSeesEveryKindOfSet(t *testing.T) {
	t.Parallel()
	f := newFixture(t, false)
	f.put(azuredns.Set{Name: "@", Type: "A", TTL: 60, TargetResource: "/subscriptions/s/publicIPAddresses/lb"})
	f.put(azuredns.Set{Name: "@", Type: "AAAA", TTL: 60, Records: []azuredns.Record{{IPv6: "2001:DB8:0::1"}}})
	f.put(azuredns.Set{Name: "@", Type: "MX", TTL: 60, Records: []azuredns.Record{{Preference: new(0), Exchange: "mail.example.com"}}})
	f.put(azuredns.Set{Name: "WWW", Type: "CNAME", TTL: 60, Records: []azuredns.Record{{CNAME: "LB.example.net."}}})
	var shown []string
	for _, record := range append(f.read(apex, ""), f.read("www.example.com", "")...) {
		shown = append(shown, record.String())
	}
	assert.Equal(t, []string{
		"example.com 60 A ", "example.com 60 AAAA 2001:db8::1", "example.com 60 MX 0 mail.example.com",
		"example.com 172800 NS ns1-01.azure-dns.com", "example.com 3600 SOA ns1-01.azure-dns.com.", "www.example.com 60 CNAME lb.example.net",
	}, shown)
	assert.Empty(t, f.read("a-*.example.com", "TXT"), "a name that Azure refuses holds nothing")
}

func TestNoWriteIsUnconditionalOrOutsideTheZone(t *testing.T) {
	onBoth(t, func(t *testing.T, private bool) {
		f := newFixture(t, private)
		written := address("www.example.com")
		require.NoError(t, f.apply(nil, written))
		before := f.fake.Sets(apex)
		assert.Equal(t, provider.FailureConflict, kindOf(f.apply(address("www.example.com"), nil)))
		assert.Equal(t, provider.FailureRejected, kindOf(f.apply(nil, address("a-example.com"))))
		assert.Equal(t, before, f.fake.Sets(apex))

		f.fake.Remove(apex, "www", "A")
		assert.Equal(t, provider.FailureConflict, kindOf(f.apply(written, nil)))
	})
}

func TestRedirectedDeletionIsNoSuccess(t *testing.T) {
	t.Parallel()
	fake := unmetered(false, apex)
	redirecting := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodDelete {
			http.Redirect(w, r, r.URL.String(), http.StatusFound)
			return
		}
		fake.ServeHTTP(w, r)
	})
	p, err := azure.New(azure.Config{Account: accountAt("https://127.0.0.1"), Credential: azuredns.Credential{}, WrapTransport: fakes.Direct(redirecting)})
	require.NoError(t, err)
	zones, err := p.Zones(t.Context())
	require.NoError(t, err)
	f, written := fixture{t, fake, zones[0]}, address("www.example.com")
	require.NoError(t, f.apply(nil, written))
	assert.ErrorContains(t, f.apply(written, nil), "302")
}

func TestFailuresAreClassed(t *testing.T) {
	onBoth(t, func(t *testing.T, private bool) {
		f := newFixture(t, private)
		for refusal, want := range map[azuredns.Refusal]provider.Failure{
			{Status: 429, Code: "Throttled", RetryAfter: 7 * time.Second}: provider.FailureThrottled,
			{Status: 403, Code: "AuthorizationFailed"}:                    provider.FailureDenied,
			{Status: 404, Code: "ParentResourceNotFound"}:                 provider.FailureDenied,
			{Status: 409, Code: "ReadOnlyDisabledSubscription"}:           provider.FailureDenied,
			{Status: 409, Code: "ScopeLocked"}:                            provider.FailureRejected,
			{Status: 409, Code: "Conflict"}:                               provider.FailureConflict,
			{Status: 503, Code: "ServerTimeout"}:                          provider.FailureUnknown,
		} {
			refusal.Message = "two\nlines"
			f.fake.Intercept(func(string, string) *azuredns.Refusal { return &refusal })
			err := f.apply(nil, address("www.example.com"))
			kind, after := provider.Classify(err)
			assert.Equal(t, want, kind, refusal.Code)
			assert.Equal(t, refusal.RetryAfter, after)
			assert.ErrorContains(t, err, refusal.Code+" from Azure: two lines")
			assert.Equal(t, 1, f.fake.Calls()[azuredns.Create], "a write is tried once")

			if want != provider.FailureThrottled {
				_, err = f.zone.(provider.NameReader).Read(t.Context(), "www.example.com", "A")
				assert.Error(t, err, "a failed read is not an empty name")
			}
		}
	})
}

func TestListingWaitsOutAThrottleButNoOtherFailure(t *testing.T) {
	onBoth(t, func(t *testing.T, private bool) {
		f := newFixture(t, private)
		f.fake.PageSize = 2
		for i := range 4 {
			require.NoError(t, f.apply(nil, address(fmt.Sprintf("h%d.example.com", i))))
		}
		list := func(secondStatus int) (sets int, err error) {
			page := 0
			f.fake.Intercept(func(string, string) *azuredns.Refusal {
				if page++; page == 2 {
					return &azuredns.Refusal{Status: secondStatus}
				}
				return nil
			})
			_, err = f.zone.List(t.Context(), func(endpoint.Record) { sets++ })
			return sets, err
		}

		sets, err := list(http.StatusTooManyRequests)
		require.NoError(t, err)
		assert.Len(t, f.fake.Sets(apex), sets)
		assert.Equal(t, 4, f.fake.Calls()[azuredns.List])

		_, err = list(http.StatusInternalServerError)
		assert.Error(t, err)
	})
}

// Five zones work flat out for some virtual minutes, against a fake that meters every request.
func TestPublishedQuotasAreKept(t *testing.T) {
	onBoth(t, func(t *testing.T, private bool) {
		work := func(t *testing.T, share float64) (throttled int) {
			fake := azuredns.New(private, "a.example", "b.example", "c.example", "d.example", "e.example")
			p, err := azure.New(azure.Config{
				Account: accountAt("https://127.0.0.1"), Private: private, QuotaShare: share, Credential: azuredns.Credential{},
				WrapTransport: fakes.Direct(fake),
			})
			require.NoError(t, err)
			zones, err := p.Zones(t.Context())
			require.NoError(t, err)
			var workers sync.WaitGroup
			for _, zone := range zones {
				workers.Go(func() {
					f := fixture{t, fake, zone}
					for i := range 250 {
						_ = f.apply(nil, address(fmt.Sprintf("h%d.%s", i, zone.Info().Name)))
					}
					for range 40 {
						_, _ = zone.(provider.NameReader).Read(t.Context(), "h0."+zone.Info().Name, "")
					}
				})
			}
			workers.Wait()
			calls := fake.Calls()
			assert.Equal(t, 5*250, calls[azuredns.Create])
			return calls[fakes.Throttled]
		}
		synctest.Test(t, func(t *testing.T) { assert.Zero(t, work(t, 0)) })
		synctest.Test(t, func(t *testing.T) { assert.NotZero(t, work(t, 2), "the fake does not enforce the quotas") })
	})
}

func TestUsersTextsAreStoredWithoutQuotes(t *testing.T) {
	t.Parallel()
	f := newFixture(t, false)
	const name = "note.example.com"
	f.put(azuredns.Set{Name: "note", Type: "TXT", TTL: 60, Records: []azuredns.Record{{Strings: []string{`"v=spf1 -all"`}}}})
	old := f.read(name, "TXT")[0]
	assert.Equal(t, `"v=spf1 -all"`, endpoint.UnquoteTXT(old.Values[0]), "quotes that Azure serves are part of the text")

	token := strings.Repeat("dG9rZW4h", 11)
	fresh := &endpoint.Record{Name: name, Type: "TXT", TTL: 60, Values: []string{endpoint.QuoteTXT(token), `"v=spf1 -all"`}}
	require.NoError(t, f.zone.Apply(t.Context(), []endpoint.Change{{Name: name, Edits: []endpoint.Edit{{Old: &old, New: fresh}}}}))
	sets := f.fake.Sets(apex)
	assert.Equal(t, []azuredns.Record{{Strings: []string{token}}, {Strings: []string{"v=spf1 -all"}}}, sets[len(sets)-1].Records)
}
