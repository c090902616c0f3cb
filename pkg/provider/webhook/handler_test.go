package webhook_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sirupsen/logrus/hooks/test"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/inmemory"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/providertest"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/webhook"
	"github.com/hostmaster-dns/hostmaster/test/fake/plugin"
)

func memory(t *testing.T) provider.Provider {
	p, err := inmemory.New(inmemory.Config{Zones: []string{"example.com", "team.example.com"}})
	require.NoError(t, err)
	return p
}

func send(h http.Handler, call, body string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(call, " ")
	reply := httptest.NewRecorder()
	h.ServeHTTP(reply, httptest.NewRequest(method, path, strings.NewReader(body)))
	return reply
}

func write(t *testing.T, h http.Handler, body string) {
	reply := send(h, "POST /records", body)
	require.Equal(t, http.StatusNoContent, reply.Code, reply.Body)
}

func stored(t *testing.T, h http.Handler) (lines []string) {
	var all []plugin.Endpoint
	require.NoError(t, json.Unmarshal(send(h, "GET /records", "").Body.Bytes(), &all))
	for _, e := range all {
		if e.RecordType != "NS" {
			lines = append(lines, fmt.Sprint(e.DNSName, " ", e.RecordTTL, " ", e.RecordType, " ", strings.Join(e.Targets, " ")))
		}
	}
	slices.Sort(lines)
	return lines
}

func one(name, recordType, target string) string {
	return fmt.Sprintf(`{"dnsName":%q,"recordType":%q,"targets":[%q]}`, name, recordType, target)
}

func ownershipOf(host, name, text string) string {
	return fmt.Sprintf(`{"dnsName":%q,"recordType":"TXT","targets":[%q],"labels":{"ownedRecord":%q}}`, name, `"`+text+`"`, host)
}

// spy changes what the zones of a provider declare, and sees their writes.
type spy struct {
	provider.Provider
	declare func(*provider.ZoneInfo)
	apply   func([]endpoint.Change) error
}

type spyZone struct {
	provider.Zone
	spy
}

func (s spy) Zones(ctx context.Context) ([]provider.Zone, error) {
	zones, err := s.Provider.Zones(ctx)
	for i, zone := range zones {
		zones[i] = spyZone{zone, s}
	}
	return zones, err
}

func (z spyZone) Info() provider.ZoneInfo {
	info := z.Zone.Info()
	z.declare(&info)
	return info
}

func (z spyZone) Apply(ctx context.Context, changes []endpoint.Change) error {
	if err := z.apply(changes); err != nil {
		return err
	}
	return z.Zone.Apply(ctx, changes)
}

func TestConformanceOnOurServer(t *testing.T) {
	t.Parallel()
	// The plugin behind the server keeps set identifiers, which the client declares for every plugin.
	url := serve(t, webhook.NewHandler(open(t, serve(t, &plugin.Plugin{})), webhook.HandlerOptions{}))
	providertest.Run(t, providertest.Config{
		Open: func(t *testing.T) provider.Provider { return open(t, url) }, Domain: "example.com", Many: 50,
	})
}

func TestConformanceOnOurServerOverMemory(t *testing.T) {
	t.Parallel()
	url := serve(t, webhook.NewHandler(memory(t), webhook.HandlerOptions{}))
	providertest.Run(t, providertest.Config{
		Domain: "example.com", Many: 1100,
		Open: func(t *testing.T) provider.Provider {
			return spy{open(t, url), func(info *provider.ZoneInfo) { info.SetIdentifiers = false }, func([]endpoint.Change) error { return nil }}
		},
	})
}

func TestWritesAsExternalDNSSendsThem(t *testing.T) {
	h := webhook.NewHandler(memory(t), webhook.HandlerOptions{})
	const host = "www.example.com"
	long := strings.Repeat("x", 300)
	write(t, h, `{"Create":[`+one(host, "A", "192.0.2.1")+`,`+ownershipOf(host, "a-"+host, long)+`,`+one("a-example.com", "TXT", "outside")+`],"UpdateOld":null}`)
	assert.Equal(t, []string{`a-www.example.com 300 TXT "` + long + `"`, "www.example.com 300 A 192.0.2.1"}, stored(t, h))

	// Under an owner migration, the old ownership record is not the stored one.
	write(t, h, `{"updateOld":[`+ownershipOf(host, "a-"+host, "new")+`],"updateNew":[`+ownershipOf(host, "a-"+host, "new")+`]}`)
	write(t, h, `{"create":[`+one("a-"+host, "TXT", "theirs")+`]}`)
	write(t, h, `{"create":[`+one(host, "CNAME", "lb.example.net.")+`],"delete":[`+one(host, "A", "192.0.2.1")+`,`+ownershipOf(host, "a-"+host, "new")+`,`+one("gone.example.com", "A", "192.0.2.1")+`]}`)
	assert.Equal(t, []string{`a-www.example.com 300 TXT "theirs"`, "www.example.com 300 CNAME lb.example.net"}, stored(t, h))
}

func TestOneBadNameHoldsUpNoOther(t *testing.T) {
	h := webhook.NewHandler(memory(t), webhook.HandlerOptions{})
	write(t, h, `{"create":[`+one("taken.example.com", "A", "192.0.2.9")+`]}`)
	reply := send(h, "POST /records", `{"create":[`+strings.Join([]string{
		one("a.example.com", "A", "192.0.2.1"), one("bad.example.com", "A", "nonsense"), one("taken.example.com", "A", "192.0.2.1"),
		one("b.team.example.com", "A", "192.0.2.1"), ownershipOf("bad.example.com", "a-bad.example.com", "owned"),
	}, ",")+`]}`)
	assert.Equal(t, http.StatusInternalServerError, reply.Code)
	assert.Regexp(t, `(?s)taken.example.com A cannot be created.*bad.example.com`, reply.Body.String())
	assert.Equal(t, []string{"a.example.com 300 A 192.0.2.1", "b.team.example.com 300 A 192.0.2.1", "taken.example.com 300 A 192.0.2.9"}, stored(t, h))
}

func TestAZoneThatIsNotAtomicGetsSafeSteps(t *testing.T) {
	var steps []string
	h := webhook.NewHandler(spy{memory(t), func(info *provider.ZoneInfo) { info.Atomic = false }, func(changes []endpoint.Change) error {
		require.Len(t, changes[0].Edits, 1)
		steps = append(steps, changes[0].Edits[0].Key().Name+" "+changes[0].Edits[0].Key().Type)
		return nil
	}}, webhook.HandlerOptions{})
	const host = "www.example.com"
	address := one(host, "A", "192.0.2.1") + `,` + ownershipOf(host, "a-"+host, "owned")
	write(t, h, `{"create":[`+address+`]}`)
	write(t, h, `{"create":[`+one(host, "CNAME", "lb.example.net")+`,`+ownershipOf(host, "cname-"+host, "owned")+`],"delete":[`+address+`]}`)
	assert.Equal(t, []string{
		"a-" + host + " TXT", host + " A",
		"cname-" + host + " TXT", host + " A", host + " CNAME", "a-" + host + " TXT",
	}, steps)
}

func TestDryRunAndFilter(t *testing.T) {
	p := memory(t)
	log, hook := test.NewNullLogger()
	write(t, webhook.NewHandler(p, webhook.HandlerOptions{DryRun: true, Log: log}), `{"create":[`+one("dry.example.com", "A", "192.0.2.1")+`]}`)
	assert.Equal(t, "dry.example.com 300 A 192.0.2.1", hook.LastEntry().Data["new"])

	filter, err := endpoint.NewDomainFilter([]string{"eu.example.com"}, nil)
	require.NoError(t, err)
	narrow := webhook.NewHandler(p, webhook.HandlerOptions{Filter: filter})
	negotiation := send(narrow, "GET /", "")
	assert.Equal(t, plugin.MediaType, negotiation.Header().Get("Content-Type"))
	assert.JSONEq(t, `{"include":["eu.example.com"]}`, negotiation.Body.String())
	write(t, narrow, `{"create":[`+one("a.eu.example.com", "A", "192.0.2.1")+`,`+one("a.us.example.com", "A", "192.0.2.1")+`]}`)
	assert.Equal(t, []string{"a.eu.example.com 300 A 192.0.2.1"}, stored(t, webhook.NewHandler(p, webhook.HandlerOptions{})))
}

func TestAdjustKeepsLabelsAndDropsWhatTheZoneCannotStore(t *testing.T) {
	reply := send(webhook.NewHandler(memory(t), webhook.HandlerOptions{}), "POST /adjustendpoints", `[null,{"dnsName":"WWW.example.com.","recordType":"A",
		"targets":["192.0.2.1"],"setIdentifier":"blue","labels":{"resource":"ingress/a/b"},"providerSpecific":[{"name":"webhook/x","value":"y"}]}]`)
	assert.JSONEq(t, `[{"dnsName":"www.example.com","recordType":"A","targets":["192.0.2.1"],"labels":{"resource":"ingress/a/b"}}]`, reply.Body.String())
}

func TestStatuses(t *testing.T) {
	h := webhook.NewHandler(spy{memory(t), func(*provider.ZoneInfo) {}, func([]endpoint.Change) error {
		return provider.Throttled(errors.New("slow down"), 3*time.Second)
	}}, webhook.HandlerOptions{})
	create := `{"create":[` + one("www.example.com", "A", "192.0.2.1") + `]}`
	throttled := send(h, "POST /records", create)
	assert.Equal(t, http.StatusServiceUnavailable, throttled.Code)
	assert.Equal(t, "4", throttled.Header().Get("Retry-After"))
	assert.Equal(t, http.StatusBadRequest, send(h, "POST /records", `{"create":`).Code)
	assert.Equal(t, http.StatusBadRequest, send(h, "POST /records", `{"updateOld":[{}]}`).Code)
	huge := `{"create":[` + strings.Repeat(`{"other":"`+strings.Repeat("x", 1<<20)+`"},`, 129)
	assert.Equal(t, http.StatusRequestEntityTooLarge, send(h, "POST /records", huge).Code)

	fromAPage, reply := httptest.NewRequest(http.MethodPost, "/records", strings.NewReader(create)), httptest.NewRecorder()
	fromAPage.Header.Set("Sec-Fetch-Site", "cross-site")
	h.ServeHTTP(reply, fromAPage)
	assert.Equal(t, http.StatusForbidden, reply.Code)
}
