package cloudflare_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/cloudflare"
	"github.com/hostmaster-dns/hostmaster/test/fake"
	emulated "github.com/hostmaster-dns/hostmaster/test/fake/cloudflare"
)

// rig is the zone example.com, on the free plan, from both sides.
type rig struct {
	*testing.T
	service *emulated.Service
	stored  *emulated.Zone
	zone    provider.Zone
	// serve answers requests, and is the service until a test replaces it.
	serve http.HandlerFunc
}

func newRig(t *testing.T, config cloudflare.Config) *rig {
	r := &rig{T: t, service: emulated.New()}
	r.stored, r.serve = r.service.AddZone(emulated.Zone{Name: "example.com"}), r.service.ServeHTTP
	zones, err := direct(t, &r.serve, config).Zones(t.Context())
	require.NoError(t, err)
	r.zone = zones[0]
	r.service.Calls()
	return r
}

func (r *rig) read(recordType string) *endpoint.Record {
	records, err := r.zone.(provider.NameReader).Read(r.Context(), www, recordType)
	require.NoError(r, err)
	require.Len(r, records, 1)
	return &records[0]
}

func (r *rig) normalize(wanted endpoint.Record) *endpoint.Record {
	records, err := r.zone.(provider.Normalizer).Normalize(r.Context(), []endpoint.Record{wanted})
	require.NoError(r, err)
	return &records[0]
}

func (r *rig) apply(edit endpoint.Edit) error {
	return r.zone.Apply(r.Context(), []endpoint.Change{{Edits: []endpoint.Edit{edit}}})
}

func kindOf(err error) provider.Failure {
	kind, _ := provider.Classify(err)
	return kind
}

func TestDefaultsYieldToAnnotations(t *testing.T) {
	r := newRig(t, cloudflare.Config{Proxied: true, Comment: "from the flag"})
	assert.Equal(t, record("A", "192.0.2.1", "proxied=true", "record-comment=from the flag"), *r.normalize(record("A", "192.0.2.1", "region-key=eu")))
	assert.Equal(t, record("A", "192.0.2.1", "proxied=false"), *r.normalize(record("A", "192.0.2.1", "proxied=false", "record-comment=")))
}

func TestNewValueKeepsTheEntry(t *testing.T) {
	r := newRig(t, cloudflare.Config{})
	r.stored.Add(emulated.Record{Name: www, Type: "A", Content: "192.0.2.1"}, emulated.Record{Name: www, Type: "A", Content: "192.0.2.2"})
	before, now := r.stored.Records(), r.normalize(record("A", "192.0.2.2 192.0.2.3"))
	require.NoError(t, r.apply(endpoint.Edit{Old: r.read("A"), New: now}))
	after := r.stored.Records()
	assert.Equal(t, []string{before[0].ID, "192.0.2.3"}, []string{after[0].ID, after[0].Content})
	assert.Equal(t, before[1:], after[1:])
	assert.Equal(t, r.read("A"), now)
}

func TestEntriesThatDisagreeAreBroughtIntoLine(t *testing.T) {
	r := newRig(t, cloudflare.Config{})
	r.stored.Add(emulated.Record{Name: www, Type: "A", Content: "192.0.2.1", Proxied: true}, emulated.Record{Name: www, Type: "A", Content: "192.0.2.2"})
	old, wanted := r.read("A"), r.normalize(record("A", "192.0.2.1 192.0.2.2", "proxied=true"))
	require.NotEqual(t, wanted.Properties, old.Properties)
	require.NoError(t, r.apply(endpoint.Edit{Old: old, New: wanted.Clone()}))
	assert.Equal(t, wanted.Properties, r.read("A").Properties)
}

func TestValuesBesideAnOwnershipRecordAreLeftAlone(t *testing.T) {
	r := newRig(t, cloudflare.Config{Proxied: true, Comment: "ours"})
	r.stored.Add(
		emulated.Record{Name: www, Type: "TXT", Content: "theirs", TTL: 600, Comment: "by hand"},
		emulated.Record{Name: www, Type: "TXT", Content: "heritage=external-dns", TTL: 600},
	)
	theirs := r.stored.Records()[0]
	assert.Equal(t, []string{"heritage=external-dns", "theirs"}, r.read("TXT").Values, "unquoted values are read as they are")
	for _, values := range []string{`"heritage=external-dns,x" theirs`, "theirs", `"again" theirs`} {
		require.NoError(t, r.apply(endpoint.Edit{Old: r.read("TXT"), New: new(record("TXT", values)), Ownership: true}))
		assert.Equal(t, strings.Fields(values), r.read("TXT").Values)
		assert.Equal(t, theirs, r.stored.Records()[0])
	}
}

func TestOtherSpellingsAndTypes(t *testing.T) {
	r := newRig(t, cloudflare.Config{})
	r.stored.Add(
		emulated.Record{Name: www, Type: "AAAA", Content: "2001:DB8:0::1"},
		emulated.Record{Name: www, Type: "AAAA", Content: "2001:db8::1"},
		emulated.Record{Name: www, Type: "MX", Content: "mx.example.net", Priority: new(10)},
	)
	assert.Equal(t, []string{"10 mx.example.net"}, r.read("MX").Values)
	assert.Equal(t, []string{"2001:db8::1"}, r.read("AAAA").Values)
	require.NoError(t, r.apply(endpoint.Edit{Old: r.read("AAAA")}))
	assert.Len(t, r.stored.Records(), 1)
}

func TestRefusalsGiveTheCause(t *testing.T) {
	brief := record("A", "192.0.2.1")
	brief.TTL = 10
	for want, wanted := range map[string]endpoint.Record{
		`cloudflare-proxied is "yes", and must be true or false`: record("A", "192.0.2.1", "proxied=yes"),
		"exceeding the quota of 0. (9300)":                       record("A", "192.0.2.1", "tags=team:web"),
		"not allowed for a proxied record":                       record("A", "10.0.0.1", "proxied=true"),
		"TTL must be between 60":                                 brief,
	} {
		r := newRig(t, cloudflare.Config{})
		err := r.apply(endpoint.Edit{New: r.normalize(wanted)})
		require.ErrorContains(t, err, want)
		assert.Equal(t, provider.FailureRejected, kindOf(err))
	}
}

func TestFailures(t *testing.T) {
	r := newRig(t, cloudflare.Config{})
	create := func() error { return r.apply(endpoint.Edit{New: new(record("A", "192.0.2.1"))}) }

	r.service.Throttle(1)
	kind, after := provider.Classify(create())
	assert.Equal(t, provider.FailureThrottled, kind)
	assert.Equal(t, time.Second, after)
	r.service.LoseReplies(1)
	err := create()
	require.Error(t, err)
	assert.Equal(t, provider.FailureUnknown, kindOf(err))
	assert.Equal(t, map[string]int{"BatchRecords": 2, fake.Throttled: 1}, r.service.Calls(), "a write is tried once")

	assert.Equal(t, provider.FailureConflict, kindOf(create()))
	old := r.read("A")
	r.stored.Remove(www, "192.0.2.1")
	assert.Equal(t, provider.FailureConflict, kindOf(r.apply(endpoint.Edit{Old: old})))

	r.stored.Deny(true)
	assert.Equal(t, provider.FailureDenied, kindOf(create()))

	for status, want := range map[int]provider.Failure{200: provider.FailureUnknown, 307: provider.FailureUnknown, 429: provider.FailureThrottled, 502: provider.FailureUnknown} {
		r.serve = func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(status)
			fmt.Fprint(w, "<html>a proxy's page</html>")
		}
		err := create()
		require.Error(t, err)
		assert.Equal(t, want, kindOf(err), status)
	}
}

func TestListingThatShiftsIsAnError(t *testing.T) {
	r := newRig(t, cloudflare.Config{PerPage: 5})
	for i := range 12 {
		r.stored.Add(emulated.Record{Name: fmt.Sprintf("n%d.example.com", i), Type: "A", Content: "192.0.2.1"})
	}
	r.serve = func(w http.ResponseWriter, request *http.Request) {
		r.service.ServeHTTP(w, request)
		r.stored.Remove("n0.example.com", "192.0.2.1")
	}
	_, err := r.zone.List(t.Context(), func(endpoint.Record) {})
	require.ErrorContains(t, err, "changed while page 2 was read")

	count := 0
	_, err = r.zone.List(t.Context(), func(endpoint.Record) { count++ })
	require.NoError(t, err)
	assert.Equal(t, 11, count)
}

func TestStaysWithinTheRateLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, cloudflare.Config{})
		r.stored.Add(emulated.Record{Name: www, Type: "A", Content: "192.0.2.1"})
		for range 2500 {
			r.read("A")
		}
		assert.Equal(t, map[string]int{"ListRecords": 2500}, r.service.Calls())

		r.service.Throttle(2)
		start := time.Now()
		r.read("A")
		assert.GreaterOrEqual(t, time.Since(start), 2*time.Second, "a read waits as long as it is told")
	})
}

func TestReadingANameTrustsNoTotal(t *testing.T) {
	r := newRig(t, cloudflare.Config{PerPage: 5})
	for i := range 7 {
		r.stored.Add(emulated.Record{Name: www, Type: "A", TTL: 60, Content: fmt.Sprint("192.0.2.", i)})
		r.stored.Add(emulated.Record{Name: "other.example.com", Type: "A", TTL: 60, Content: fmt.Sprint("192.0.2.", i)})
	}
	assert.Len(t, r.read("A").Values, 7)
	assert.Equal(t, map[string]int{"ListRecords": 1}, r.service.Calls())
}

func TestAReplyThatQuotesTheTokenIsShownWithoutIt(t *testing.T) {
	r := newRig(t, cloudflare.Config{Token: emulated.Token})
	r.serve = func(w http.ResponseWriter, request *http.Request) {
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprintf(w, `{"errors":[{"code":6003,"message":"bad header %s"}]}`, request.Header.Get("Authorization"))
	}
	_, err := r.zone.List(t.Context(), func(endpoint.Record) {})
	assert.ErrorContains(t, err, "bad header Bearer [secret]")
}
