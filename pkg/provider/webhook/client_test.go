package webhook_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/providertest"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/webhook"
	"github.com/hostmaster-dns/hostmaster/test/fake/plugin"
)

func serve(t testing.TB, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func open(t testing.TB, url string) provider.Provider {
	p, err := webhook.New(webhook.Config{URL: url, Timeout: time.Minute})
	require.NoError(t, err)
	return p
}

func zoneOf(t testing.TB, p provider.Provider) provider.Zone {
	zones, err := p.Zones(t.Context())
	require.NoError(t, err)
	return zones[0]
}

// except is a plugin but for one call.
func except(call string, handle http.HandlerFunc) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", &plugin.Plugin{})
	mux.Handle(call, handle)
	return mux
}

func says(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "7")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func www(values ...string) *endpoint.Record {
	return &endpoint.Record{Name: "www.example.com", Type: "A", Values: values}
}

func apply(t *testing.T, zone provider.Zone, edit endpoint.Edit) error {
	return zone.Apply(t.Context(), []endpoint.Change{{Name: "www.example.com", Owner: "me", Resource: "ingress/a/b", Edits: []endpoint.Edit{edit}}})
}

func listed(t *testing.T, zone provider.Zone, name string) (found *endpoint.Record) {
	_, err := zone.List(t.Context(), func(set endpoint.Record) {
		if set.Name == name && set.Type != "NS" {
			found = &set
		}
	})
	require.NoError(t, err)
	return found
}

func TestConformanceOnAStrictPlugin(t *testing.T) {
	for name, habits := range map[string]plugin.Habits{
		"Plain":        {},
		"FinalDots":    {FinalDots: true, MinTTL: 60},
		"OnePerTarget": {OnePerTarget: true, BareTXT: true},
		"ByName":       {OnePerTarget: true, DeletesByName: true},
		"DeletesSets":  {OnePerTarget: true, DeletesSets: true},
		"IDs":          {OnePerTarget: true, IDs: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := serve(t, &plugin.Plugin{Habits: habits})
			providertest.Run(t, providertest.Config{
				Open:    func(t *testing.T) provider.Provider { return open(t, url) },
				Domain:  "example.com",
				Samples: []endpoint.Record{{Type: "A", Values: []string{"192.0.2.1"}, Properties: endpoint.ProviderSpecific{{Name: "webhook/proxied", Value: "true"}}}},
			})
		})
	}
}

func TestOldRecordsAreEchoedAndLabelsKept(t *testing.T) {
	const old = `{"dnsName":"WWW.example.com.","targets":["192.0.2.2","192.0.2.1"],"recordType":"A","recordTTL":60,` +
		`"labels":{"id":"7"},"providerSpecific":[{"name":"z","value":"1"},{"name":"a","value":"2"}]}`
	var got []byte
	mux := except("GET /records", says(200, "["+old+`,null,{"dnsName":"plain.example.com","recordType":"A","targets":["192.0.2.1"],"labels":{}}]`)).(*http.ServeMux)
	mux.HandleFunc("POST /records", func(w http.ResponseWriter, r *http.Request) {
		got, _ = io.ReadAll(r.Body)
		w.WriteHeader(http.StatusNoContent)
	})
	zone := zoneOf(t, open(t, serve(t, mux)))
	assert.Empty(t, listed(t, zone, "plain.example.com").Token, "a record that can be rebuilt costs no token")
	require.NoError(t, apply(t, zone, endpoint.Edit{Old: listed(t, zone, "www.example.com"), New: www("192.0.2.3")}))
	assert.JSONEq(t, `{"updateOld":[`+old+`],"updateNew":[{"dnsName":"www.example.com","targets":["192.0.2.3"],"recordType":"A",
		"labels":{"id":"7","owner":"me","resource":"ingress/a/b"}}]}`, string(got))

	require.NoError(t, apply(t, zone, endpoint.Edit{New: www("192.0.2.4")}))
	assert.JSONEq(t, `{"create":[{"dnsName":"www.example.com","targets":["192.0.2.4"],"recordType":"A",
		"labels":{"owner":"me","resource":"ingress/a/b"}}]}`, string(got), "a write has no label of the one before")
}

func TestABadReplyIsNeverAnEmptyZone(t *testing.T) {
	cutOff := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		_, _ = io.WriteString(w, "[]")
	}
	for i, handle := range []http.HandlerFunc{
		says(200, ""), says(200, "{}"), says(200, "<html>"), says(200, "["), says(200, "[] []"), says(200, `"ok"`), says(200, `[{"id":1}]`),
		says(200, `[{"dnsName":"a.example.com","recordType":"A"},`), says(204, ""), says(404, "[]"), says(429, "[]"), says(500, "[]"),
		cutOff, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		_, err := zoneOf(t, open(t, serve(t, except("GET /records", handle)))).List(t.Context(), func(endpoint.Record) {})
		require.ErrorContains(t, err, "GET /records", "reply %d", i)
	}
	for _, body := range []string{"null\n", "[]"} {
		assert.Nil(t, listed(t, zoneOf(t, open(t, serve(t, except("GET /records", says(200, body))))), "www.example.com"))
	}
}

func TestFailuresAreClassed(t *testing.T) {
	for status, want := range map[int]provider.Failure{
		200: provider.FailureUnknown, 500: provider.FailureUnknown, 400: provider.FailureRejected,
		403: provider.FailureDenied, 429: provider.FailureThrottled,
	} {
		url := serve(t, except("POST /records", says(status, "quota\r\nof hunter2 \x1b[31mspent"+strings.Repeat("!", 1<<20))))
		err := apply(t, zoneOf(t, open(t, strings.Replace(url, "//", "//user:hunter2@", 1))), endpoint.Edit{New: www("192.0.2.1")})
		kind, after := provider.Classify(err)
		assert.Equal(t, want, kind, status)
		assert.Equal(t, want == provider.FailureThrottled, after == 7*time.Second)
		require.ErrorContains(t, err, fmt.Sprintf("status %d: quota of [secret] [31mspent!", status))
		assert.NotContains(t, err.Error(), "hunter2")
		assert.Less(t, len(err.Error()), 500)
	}
}

func TestATimeoutIsNamed(t *testing.T) {
	url := serve(t, except("GET /{$}", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	p, err := webhook.New(webhook.Config{URL: url, Timeout: 50 * time.Millisecond, StartWait: time.Nanosecond})
	require.NoError(t, err)
	_, err = p.Zones(t.Context())
	require.ErrorContains(t, err, "no whole reply within 50ms")
}

func TestNegotiation(t *testing.T) {
	var calls atomic.Int32
	p := open(t, serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", plugin.MediaType)
		switch calls.Add(1) {
		case 1:
			panic(http.ErrAbortHandler)
		case 2:
			w.WriteHeader(http.StatusServiceUnavailable)
		case 3, 4:
			_, _ = io.WriteString(w, `{"include":["Example.com."],"exclude":["internal.example.com"]}`)
		case 5:
			_, _ = io.WriteString(w, `{"regexInclude":"\\.org$"}`)
		default:
			w.Header().Set("Content-Type", "text/html")
		}
	})))
	first := zoneOf(t, p).Info()
	assert.True(t, first.Filter.Match("www.example.com"))
	assert.False(t, first.Filter.Match("db.internal.example.com"))
	assert.Equal(t, first.ID, zoneOf(t, p).Info().ID)
	changed := zoneOf(t, p).Info()
	assert.NotEqual(t, first.ID, changed.ID)
	assert.True(t, changed.Filter.Match("example.org"))
	_, err := p.Zones(t.Context())
	require.ErrorContains(t, err, `its Content-Type is "text/html"`)
}

func TestAnOwnershipRecordThatIsSkippedIsRefused(t *testing.T) {
	backend := &plugin.Plugin{Habits: plugin.Habits{NoFilter: true, HidesUnderscores: true}}
	zone := zoneOf(t, open(t, serve(t, backend)))
	own := func(name string) error {
		return apply(t, zone, endpoint.Edit{Ownership: true, New: &endpoint.Record{Name: name, Type: "TXT", Values: []string{`"owned"`}}})
	}
	kind, _ := provider.Classify(own("a-example.com"))
	assert.Equal(t, provider.FailureRejected, kind)

	for _, name := range []string{"a-one.example.com", "a-two.example.com", "a-three.eu.example.com"} {
		require.NoError(t, own(name))
	}
	listings, _ := backend.Counts()
	assert.Equal(t, 2, listings, "a domain is checked once")
	require.ErrorContains(t, own("_owner.example.com"), "does not list it")
}

func TestAPluginThatSparesSiblingsIsCheckedOnce(t *testing.T) {
	backend := &plugin.Plugin{}
	zone := zoneOf(t, open(t, serve(t, backend)))
	require.NoError(t, apply(t, zone, endpoint.Edit{New: &endpoint.Record{Name: "www.example.com", Type: "AAAA", Values: []string{"2001:db8::1"}}}))
	require.NoError(t, apply(t, zone, endpoint.Edit{New: www("192.0.2.0")}))
	for i := range 3 {
		listed(t, zone, "")
		require.NoError(t, apply(t, zone, endpoint.Edit{Old: www(fmt.Sprint("192.0.2.", i)), New: www(fmt.Sprint("192.0.2.", i+1))}))
	}
	listings, _ := backend.Counts()
	assert.Equal(t, 3+2, listings)
}

func TestWhatAPluginAltersIsNotWrittenForEver(t *testing.T) {
	backend := &plugin.Plugin{Habits: plugin.Habits{Forgetful: true, MinTTL: 60}}
	zone := zoneOf(t, open(t, serve(t, backend)))
	wanted := www("192.0.2.1")
	wanted.TTL, wanted.Properties = 10, endpoint.ProviderSpecific{{Name: "webhook/comment", Value: "x"}}
	for range 5 {
		if old := listed(t, zone, wanted.Name); old == nil || !old.Equal(wanted) {
			require.NoError(t, apply(t, zone, endpoint.Edit{Old: old, New: wanted.Clone()}))
		}
	}
	_, writes := backend.Counts()
	assert.Equal(t, 2, writes)

	backend.Edit(func(all []plugin.Endpoint) []plugin.Endpoint { all[0].RecordTTL = 999; return all })
	assert.EqualValues(t, 999, listed(t, zone, wanted.Name).TTL, "a later edit by hand shows")
}

func TestNormalize(t *testing.T) {
	zone := zoneOf(t, open(t, serve(t, except("POST /adjustendpoints", func(w http.ResponseWriter, r *http.Request) {
		var asked, adjusted []plugin.Endpoint
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&asked))
		for _, e := range asked {
			if e.SetIdentifier, e.RecordTTL = "", max(e.RecordTTL, 60); e.DNSName != "declined.example.com" {
				adjusted = append(adjusted, e)
			}
		}
		_ = json.NewEncoder(w).Encode(adjusted)
	}))))
	blue, green, declined := www("192.0.2.1"), www("192.0.2.2"), www("192.0.2.3")
	blue.SetIdentifier, blue.TTL, green.SetIdentifier, declined.Name = "blue", 10, "green", "declined.example.com"
	green.Properties = endpoint.ProviderSpecific{{Name: "alias", Value: "true"}, {Name: "aws/weight", Value: "1"}, {Name: "webhook/x", Value: "y"}}
	sets, err := zone.(provider.Normalizer).Normalize(t.Context(), []endpoint.Record{*blue, *green, *declined})
	require.NoError(t, err)
	require.Len(t, sets, 2)
	assert.Equal(t, `www.example.com 60 A 192.0.2.1 set="blue"`, sets[0].String())
	assert.Equal(t, `www.example.com A 192.0.2.2 set="green" alias="true" webhook/x="y"`, sets[1].String())
}

func TestANameThatCannotBeAdjustedHoldsUpNoOther(t *testing.T) {
	var broken atomic.Bool
	zone := zoneOf(t, open(t, serve(t, except("POST /adjustendpoints", func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); broken.Load() || bytes.Contains(body, []byte("heavy")) {
			http.Error(w, "the weight is no number", http.StatusInternalServerError)
		} else {
			_, _ = w.Write(body)
		}
	}))))
	good, bad := www("192.0.2.1"), www("192.0.2.2")
	good.Name, bad.Properties = "good.example.com", endpoint.ProviderSpecific{{Name: "webhook/weight", Value: "heavy"}}
	normalize := zone.(provider.Normalizer).Normalize
	sets, err := normalize(t.Context(), []endpoint.Record{*bad, *good})
	require.NoError(t, err)
	assert.Equal(t, []endpoint.Record{*bad, *good}, sets)
	err = apply(t, zone, endpoint.Edit{New: bad})
	require.ErrorContains(t, err, "the weight is no number")
	kind, _ := provider.Classify(err)
	assert.Equal(t, provider.FailureRejected, kind)

	sets, err = normalize(t.Context(), []endpoint.Record{*www("192.0.2.2")})
	require.NoError(t, err)
	require.NoError(t, apply(t, zone, endpoint.Edit{New: &sets[0]}))

	broken.Store(true)
	_, err = normalize(t.Context(), sets)
	require.Error(t, err, "a plugin that adjusts nothing is no name's fault")
}

func BenchmarkList(b *testing.B) {
	var all []plugin.Endpoint
	for i := range 10_000 {
		host := fmt.Sprintf("app-%d.example.com", i)
		all = append(all, plugin.Endpoint{DNSName: host, RecordType: "A", Targets: []string{"192.0.2.1"}}, plugin.Endpoint{
			DNSName: "a-" + host, RecordType: "TXT",
			Targets: []string{`"heritage=external-dns,external-dns/owner=me,external-dns/resource=ingress/default/` + host + `"`},
		})
	}
	body, err := json.Marshal(all)
	require.NoError(b, err)
	zone := zoneOf(b, open(b, serve(b, except("GET /records", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.Copy(w, bytes.NewReader(body)) }))))
	b.ReportAllocs()
	for b.Loop() {
		_, err := zone.List(b.Context(), func(endpoint.Record) {})
		require.NoError(b, err)
	}
}
