package webhook_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/webhook"
	"github.com/hostmaster-dns/hostmaster/test/fake"
	"github.com/hostmaster-dns/hostmaster/test/fake/plugin"
)

func normalized(t *testing.T, zone provider.Zone, wanted ...endpoint.Record) []endpoint.Record {
	sets, err := zone.(provider.Normalizer).Normalize(t.Context(), slices.Clone(wanted)) // It may change its argument.
	require.NoError(t, err)
	return sets
}

func ownership(name string) endpoint.Edit {
	return endpoint.Edit{Ownership: true, New: &endpoint.Record{Name: name, Type: "TXT", Values: []string{`"owned"`}}}
}

func TestPropertiesThatAreListedUnderOtherNamesCompareEqual(t *testing.T) {
	for _, properties := range []endpoint.ProviderSpecific{
		nil,
		{{Name: "webhook/comment", Value: "shop"}},
		{{Name: "comment", Value: "shop"}, {Name: "webhook/disabled", Value: "false"}},
		{{Name: "webhook/disabled", Value: "true"}},
	} {
		url := serve(t, &plugin.Plugin{Habits: plugin.Habits{BareProperties: true}})
		wanted := www("192.0.2.1")
		wanted.Properties = properties
		zone := zoneOf(t, open(t, url))
		require.NoError(t, apply(t, zone, endpoint.Edit{New: &normalized(t, zone, *wanted)[0]}))

		restarted := zoneOf(t, open(t, url))
		old := listed(t, restarted, wanted.Name)
		assert.Equal(t, normalized(t, restarted, *wanted)[0].String(), old.String())
		require.NoError(t, apply(t, restarted, endpoint.Edit{Old: old}), "it goes back as it was listed")
	}
}

func TestPropertiesAreWrittenAsThePluginAdjustedThem(t *testing.T) {
	backend := &plugin.Plugin{}
	zone := zoneOf(t, open(t, serve(t, backend)))
	wanted := www("192.0.2.1")
	wanted.Properties = endpoint.ProviderSpecific{{Name: "weight", Value: "1"}}
	require.NoError(t, apply(t, zone, endpoint.Edit{New: &normalized(t, zone, *wanted)[0]}))
	assert.Equal(t, []plugin.Property{{Name: "weight", Value: "1"}}, backend.Records()[0].ProviderSpecific)
}

func TestASetThatIsListedInPiecesIsDeletedWhole(t *testing.T) {
	for _, habits := range []plugin.Habits{{OnePerTarget: true, DeletesSets: true}, {OnePerTarget: true, DeletesFirstTarget: true}} {
		backend := &plugin.Plugin{Habits: habits}
		zone := zoneOf(t, open(t, serve(t, backend)))
		require.NoError(t, apply(t, zone, endpoint.Edit{New: www("192.0.2.1", "192.0.2.2", "192.0.2.3")}))
		require.NoError(t, apply(t, zone, endpoint.Edit{Old: listed(t, zone, "www.example.com")}))
		assert.Empty(t, backend.Records())
	}
}

func TestAPluginWithoutTXTRecordsIsToldOnceAndNamesTheFlag(t *testing.T) {
	backend := &plugin.Plugin{Habits: plugin.Habits{NoTXT: true}}
	zone := zoneOf(t, open(t, serve(t, backend)))
	var changes []endpoint.Change
	for i := range 300 {
		changes = append(changes, endpoint.Change{Edits: []endpoint.Edit{ownership(fmt.Sprintf("a-%d.example.com", i))}})
	}
	assert.ErrorContains(t, zone.Apply(t.Context(), changes), "--registry=noop")
	for i := range changes {
		require.ErrorContains(t, zone.Apply(t.Context(), changes[i:i+1]), fmt.Sprintf("a-%d.example.com", i))
	}
	listings, writes := backend.Counts()
	assert.Equal(t, [2]int{1, 1}, [2]int{listings, writes})
}

func TestNamesWithAnUnderscoreAreConfirmedOnce(t *testing.T) {
	backend := &plugin.Plugin{}
	zone := zoneOf(t, open(t, serve(t, backend)))
	for i := range 5 {
		require.NoError(t, apply(t, zone, ownership(fmt.Sprintf("_owner-%d.example.com", i))))
	}
	listings, _ := backend.Counts()
	assert.Equal(t, 1, listings)
}

func TestManyNamesThatCannotBeAdjustedTakeFewRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		requests, refusing := 0, true
		backend := except("POST /adjustendpoints", func(w http.ResponseWriter, r *http.Request) {
			requests++
			if body, _ := io.ReadAll(r.Body); refusing && bytes.Contains(body, []byte("bad-")) {
				w.WriteHeader(http.StatusInternalServerError)
			} else {
				_, _ = w.Write(body)
			}
		})
		p, err := webhook.New(webhook.Config{WrapTransport: fake.Direct(backend)})
		require.NoError(t, err)
		zone := zoneOf(t, p)
		var wanted []endpoint.Record
		for i := range 300 {
			wanted = append(wanted, endpoint.Record{Name: fmt.Sprintf("bad-%d.example.com", i), Type: "A", Values: []string{"192.0.2.1"}})
		}
		wanted = append(wanted, *www("192.0.2.1"))
		retry := func(after time.Duration) {
			time.Sleep(after)
			requests = 0
			assert.Len(t, normalized(t, zone, wanted...), len(wanted))
			require.LessOrEqual(t, requests, 30)
		}

		for range 40 {
			retry(5 * time.Minute)
		}
		require.NoError(t, apply(t, zone, endpoint.Edit{New: www("192.0.2.1")}), "known culprits hold up no other name")

		refusing = false
		retry(5 * time.Minute)
		assert.NoError(t, zone.Apply(t.Context(), []endpoint.Change{{Name: wanted[0].Name, Owner: "me", Edits: []endpoint.Edit{{New: &wanted[0]}}}}))
	})
}

func TestEveryTimeoutIsRecognisable(t *testing.T) {
	var requests atomic.Int32
	hang := func(_ http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}
	impatient := func(call string, handle http.HandlerFunc) provider.Zone {
		p, err := webhook.New(webhook.Config{URL: serve(t, except(call, handle)), Timeout: time.Second})
		require.NoError(t, err)
		return zoneOf(t, p)
	}
	create := endpoint.Edit{New: www("192.0.2.1")}
	assert.ErrorIs(t, apply(t, impatient("POST /records", hang), create), context.DeadlineExceeded)
	assert.ErrorIs(t, apply(t, impatient("POST /records", says(504, "")), create), context.DeadlineExceeded)
	assert.ErrorIs(t, apply(t, impatient("GET /records", hang), ownership("a-www.example.com")), context.DeadlineExceeded)

	requests.Store(0)
	_, err := impatient("POST /adjustendpoints", hang).(provider.Normalizer).Normalize(t.Context(), []endpoint.Record{*create.New})
	assert.ErrorIs(t, err, context.DeadlineExceeded)
	assert.LessOrEqual(t, requests.Load(), int32(1), "a plugin that is still working is sent nothing more")
}

func TestNoSecretIsInAnError(t *testing.T) {
	const secret = "s3cr3t-0123456789abcdef"
	basic := base64.StdEncoding.EncodeToString([]byte("user:" + secret))
	for _, c := range []struct{ user, suffix, reply string }{
		{user: secret + "@", reply: "no user " + secret},
		{user: "user:" + secret + "@", reply: "bad header " + basic},
		{suffix: "?k=" + secret, reply: secret + " has expired"},
		{suffix: "/" + secret, reply: "no route for /" + secret + "/records"},
		{reply: `Get "https://api.example.net/dns?apikey=` + secret + `&zone=1": EOF`},
		{reply: `Get "https://admin:` + secret + `@api.example.net/dns": EOF`},
		{reply: `sent {"api_token": "` + secret + `"}`},
		{reply: "Authorization: Bearer " + secret},
		{reply: "X-Api-Key: " + secret},
	} {
		url := strings.Replace(serve(t, says(http.StatusForbidden, c.reply)), "//", "//"+c.user, 1) + c.suffix
		_, err := open(t, url).Zones(t.Context())
		assert.ErrorContains(t, err, "[secret]", c.reply)
		assert.NotContains(t, err.Error(), secret)
		assert.NotContains(t, err.Error(), basic)
	}
}
