package google_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/google"
	"github.com/hostmaster-dns/hostmaster/test/fake/clouddns"
)

const zoneName = "example-com"

type fixture struct {
	*testing.T
	fake *clouddns.Service
	zone provider.Zone
}

func newFixture(t *testing.T, cfg google.Config) fixture {
	t.Parallel()
	fake := clouddns.New("example.com")
	zones, err := open(t, fake, cfg).Zones(t.Context())
	require.NoError(t, err)
	return fixture{t, fake, zones[0]}
}

func (f fixture) put(set clouddns.Set) { require.NoError(f, f.fake.Put(zoneName, set)) }

func (f fixture) putHost(i int) {
	f.put(clouddns.Set{Name: fmt.Sprintf("h%d.example.com.", i), Type: "A", TTL: 60, Rrdatas: []string{"192.0.2.1"}})
}

func (f fixture) list() (records []endpoint.Record, cursor string) {
	cursor, err := f.zone.List(f.Context(), func(r endpoint.Record) { records = append(records, r) })
	require.NoError(f, err)
	return records, cursor
}

func (f fixture) since(cursor string) provider.Delta {
	delta, err := f.zone.(provider.Tracker).Since(f.Context(), cursor)
	require.NoError(f, err)
	return delta
}

func (f fixture) refuse(method string, refusal *clouddns.Refusal) {
	f.fake.Intercept(func(called, _ string) *clouddns.Refusal {
		if called == method {
			return refusal
		}
		return nil
	})
}

func creation(name string, values ...string) endpoint.Change {
	return endpoint.Change{Edits: []endpoint.Edit{{New: &endpoint.Record{Name: name, Type: "A", TTL: 300, Values: values}}}}
}

func TestSetsInAnySpellingCanBeDeleted(t *testing.T) {
	f := newFixture(t, google.Config{})
	policy := json.RawMessage(`{"wrr":{"items":[{"rrdatas":["192.0.2.1"],"weight":1}]}}`)
	for _, c := range []struct {
		set    clouddns.Set
		values []string
	}{
		{clouddns.Set{Type: "A", TTL: 60, Rrdatas: []string{"192.0.2.9", "192.0.2.1"}}, []string{"192.0.2.1", "192.0.2.9"}},
		{clouddns.Set{Type: "A", TTL: 0, Rrdatas: []string{"192.0.2.1"}}, []string{"192.0.2.1"}},
		{clouddns.Set{Type: "AAAA", TTL: 60, Rrdatas: []string{"2001:DB8:0:0::1"}}, []string{"2001:db8::1"}},
		{clouddns.Set{Type: "CNAME", TTL: 60, Rrdatas: []string{"LB.Example.net."}}, []string{"lb.example.net"}},
		{clouddns.Set{Type: "A", TTL: 60, RoutingPolicy: policy}, nil},
	} {
		c.set.Name = "www.example.com."
		f.put(c.set)
		records, err := f.zone.(provider.NameReader).Read(t.Context(), "www.example.com", "")
		require.NoError(t, err)
		require.Len(t, records, 1)
		assert.Equal(t, c.values, records[0].Values)
		require.NoError(t, f.zone.Apply(t.Context(), []endpoint.Change{{Edits: []endpoint.Edit{{Old: &records[0]}}}}))
		assert.Len(t, f.fake.Sets(zoneName), 2, "only NS and SOA are left")
	}
}

func TestChangesMayRelyOnOneSet(t *testing.T) {
	f := newFixture(t, google.Config{})
	f.put(clouddns.Set{Name: "note.example.com.", Type: "TXT", TTL: 60, Rrdatas: []string{`"b"`, `"a"`}})
	before := f.fake.Sets(zoneName)
	shared, err := f.zone.(provider.NameReader).Read(t.Context(), "note.example.com", "TXT")
	require.NoError(t, err)
	one, two := creation("one.example.com", "192.0.2.1"), creation("two.example.com", "192.0.2.2")
	one.Unchanged, two.Unchanged = shared, shared

	require.NoError(t, f.zone.Apply(t.Context(), []endpoint.Change{one, two}))
	assert.Subset(t, f.fake.Sets(zoneName), before)
	assert.Equal(t, 1, f.fake.Calls()["changes.create"])
}

func TestBatchSizeCountsAdditionsAndDeletions(t *testing.T) {
	f := newFixture(t, google.Config{BatchSize: 50})
	change := creation("www.example.com", "192.0.2.1")
	change.Unchanged = []endpoint.Record{{Name: "a-www.example.com", Type: "TXT", Values: []string{`"ours"`}}}
	var costs [][2]int
	for _, limit := range f.zone.Info().Limits {
		costs = append(costs, [2]int{limit.Cost(change), limit.Max})
	}
	assert.Equal(t, [][2]int{{2, 1000}, {1, 1000}, {9 + 6 + 6, 100_000}, {3, 50}}, costs)
}

func TestFailuresAreClassed(t *testing.T) {
	f := newFixture(t, google.Config{})
	for _, c := range []struct {
		refusal clouddns.Refusal
		kind    provider.Failure
		after   time.Duration
	}{
		{clouddns.Refusal{Status: 429, Reason: "rateLimitExceeded", RetryAfter: "7"}, provider.FailureThrottled, 7 * time.Second},
		{clouddns.Refusal{Status: 403, Reason: "rateLimitExceeded"}, provider.FailureThrottled, 0},
		{clouddns.Refusal{Status: 403, Reason: "quotaExceeded"}, provider.FailureRejected, 0},
		{clouddns.Refusal{Status: 403, Reason: "forbidden"}, provider.FailureDenied, 0},
		{clouddns.Refusal{Status: 401, Reason: "authError"}, provider.FailureDenied, 0},
		{clouddns.Refusal{Status: 503, Reason: "backendError"}, provider.FailureUnknown, 0},
	} {
		c.refusal.Message = "two\nlines"
		f.refuse("changes.create", &c.refusal)
		err := f.zone.Apply(t.Context(), []endpoint.Change{creation("www.example.com", "192.0.2.1")})
		kind, after := provider.Classify(err)
		assert.Equal(t, c.kind, kind, c.refusal)
		assert.Equal(t, c.after, after, c.refusal)
		assert.ErrorContains(t, err, "two lines")
		assert.Equal(t, 1, f.fake.Calls()["changes.create"], "a write is tried once")
	}
}

func TestListingWaitsOutAThrottleButNoOtherFailure(t *testing.T) {
	f := newFixture(t, google.Config{})
	f.fake.PageSize = 2
	for i := range 4 {
		f.putHost(i)
	}
	failSecondPage := func(status int) {
		page := 0
		f.fake.Intercept(func(method, _ string) *clouddns.Refusal {
			if method == "resourceRecordSets.list" {
				if page++; page == 2 {
					return &clouddns.Refusal{Status: status}
				}
			}
			return nil
		})
	}

	failSecondPage(http.StatusTooManyRequests)
	records, _ := f.list()
	assert.Len(t, records, 6)
	assert.Equal(t, 4, f.fake.Calls()["resourceRecordSets.list"])

	failSecondPage(http.StatusInternalServerError)
	_, err := f.zone.List(t.Context(), func(endpoint.Record) {})
	assert.Error(t, err)
}

func TestIdleCheckIsOneCall(t *testing.T) {
	f := newFixture(t, google.Config{})
	_, cursor := f.list()
	f.fake.Calls()
	assert.Equal(t, provider.Delta{Cursor: cursor}, f.since(cursor))
	assert.Equal(t, map[string]int{"changes.list": 1}, f.fake.Calls())
}

func TestSinceFollowsPagesUpToABound(t *testing.T) {
	f := newFixture(t, google.Config{})
	_, cursor := f.list()
	for i := range 45 {
		f.putHost(i)
	}
	delta := f.since(cursor)
	require.Len(t, delta.Steps, 45)
	assert.Equal(t, "h0.example.com", delta.Steps[0].Record.Name)
	assert.Empty(t, f.since(delta.Cursor).Steps)

	for i := range 60 {
		f.putHost(i)
	}
	assert.True(t, f.since(cursor).Relist)
}

func TestSinceRereadsARoutingPolicy(t *testing.T) {
	f := newFixture(t, google.Config{})
	_, cursor := f.list()
	f.put(clouddns.Set{Name: "geo.example.com.", Type: "A", TTL: 60, RoutingPolicy: json.RawMessage(`{"geo":{}}`)})
	assert.Equal(t, []string{"geo.example.com"}, f.since(cursor).Reread)
}

func TestZoneMadeAgainIsListed(t *testing.T) {
	f := newFixture(t, google.Config{})
	f.putHost(1)
	_, cursor := f.list()
	f.fake.AddZone(clouddns.Zone{Name: zoneName, DNSName: "example.com."})
	f.putHost(2)
	assert.True(t, f.since(cursor).Relist)
}

func TestNoFailureOfTheChangeListBlocksAListing(t *testing.T) {
	f := newFixture(t, google.Config{})
	for _, status := range []int{400, 403, 404, 500, 503} {
		f.refuse("changes.list", &clouddns.Refusal{Status: status})
		records, cursor := f.list()
		assert.Len(t, records, 2)
		assert.True(t, f.since(cursor).Relist)
	}
}
