package pihole_test

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/pihole"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/providertest"
	"github.com/hostmaster-dns/hostmaster/test/fake"
	fakepihole "github.com/hostmaster-dns/hostmaster/test/fake/pihole"
)

const password = "correct horse"

func open(t *testing.T, server http.Handler) (*pihole.Provider, provider.Zone) {
	t.Helper()
	p, err := pihole.New(pihole.Config{Server: "http://127.0.0.1/admin/", Password: password + "\n", WrapTransport: fake.Direct(server)})
	require.NoError(t, err)
	zones, err := p.Zones(t.Context())
	require.NoError(t, err)
	return p, zones[0]
}

func list(t *testing.T, zone provider.Zone) error {
	_, err := zone.List(t.Context(), func(endpoint.Record) {})
	return err
}

func put(name, recordType string, values ...string) endpoint.Change {
	return endpoint.Change{Name: name, Edits: []endpoint.Edit{{New: &endpoint.Record{Name: name, Type: recordType, Values: values}}}}
}

func TestConformance(t *testing.T) {
	server := fakepihole.New(password)
	providertest.Run(t, providertest.Config{
		Open: func(t *testing.T) provider.Provider {
			p, _ := open(t, server)
			return p
		},
		Domain: "example.com", NoTXT: true, Many: 120,
		Except: map[string]string{"Wildcard": "Pi-hole has no wildcards"},
	})
}

func TestHandMadeEntriesSurvive(t *testing.T) {
	for _, c := range []struct {
		list   string
		before string
		change endpoint.Change
		after  []string
	}{
		{fakepihole.Hosts, "192.0.2.1 NAS App.lan # rack", put("app.lan", "A", "192.0.2.1"), []string{"192.0.2.1 NAS App.lan # rack"}},
		{fakepihole.Hosts, "192.0.2.1\tNAS App.lan # 5% ?", put("app.lan", "A", "192.0.2.2"), []string{"192.0.2.1 NAS # 5% ?", "192.0.2.2 app.lan"}},
		{fakepihole.Hosts, "192.0.2.1 nas app.lan # a/b", put("app.lan", "A", "192.0.2.2"), []string{"192.0.2.1 nas # a/b", "192.0.2.2 app.lan"}},
		{fakepihole.Hosts, "192.0.2.1 nas # app.lan", put("app.lan", "A", "192.0.2.2"), []string{"192.0.2.1 nas # app.lan", "192.0.2.2 app.lan"}},
		{fakepihole.CNAMEs, "tv.lan,app.lan,nas,60", put("app.lan", "CNAME", "lb.lan"), []string{"tv.lan,nas,60", "app.lan,lb.lan"}},
	} {
		server := fakepihole.New("")
		server.Add(c.list, c.before)
		_, zone := open(t, server)
		require.NoError(t, zone.Apply(t.Context(), []endpoint.Change{c.change}))
		assert.Equal(t, c.after, server.Entries(c.list))
	}
}

func TestABatchRestartsOnceAndKeepsAConcurrentEdit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := fakepihole.New(password)
		server.RestartTime = 3 * time.Second
		server.Add(fakepihole.CNAMEs, "a.lan,old.lan")
		p, zone := open(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodGet && strings.HasPrefix(r.URL.Path, "/api/config") && server.Counts().Writes == 0 {
				server.Add(fakepihole.CNAMEs, "theirs.lan,nas")
			}
			server.ServeHTTP(w, r)
		}))
		require.NoError(t, zone.Apply(t.Context(), []endpoint.Change{put("a.lan", "CNAME", "lb.lan"), put("b.lan", "CNAME", "lb.lan")}))
		require.NoError(t, p.Close(t.Context()), "it waits for the restart")
		assert.Equal(t, []string{"theirs.lan,nas", "a.lan,lb.lan", "b.lan,lb.lan"}, server.Entries(fakepihole.CNAMEs))
		assert.Equal(t, fakepihole.Counts{Logins: 1, Logouts: 1, Writes: 3, Restarts: 1}, server.Counts())
	})
}

func TestTheSessionIsReusedAndRenewed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := fakepihole.New(password)
		p, zone := open(t, server)
		for range 20 {
			require.NoError(t, list(t, zone))
			time.Sleep(10 * time.Minute)
		}
		assert.Equal(t, 1, server.Counts().Logins)
		time.Sleep(time.Hour)
		require.NoError(t, list(t, zone))
		require.NoError(t, p.Close(t.Context()))
		assert.Equal(t, fakepihole.Counts{Logins: 2, Logouts: 1}, server.Counts())
	})
}

func TestFailures(t *testing.T) {
	_, zone := open(t, fakepihole.New("another"))
	kind, _ := provider.Classify(list(t, zone))
	assert.Equal(t, provider.FailureDenied, kind)

	_, zone = open(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("{}")) }))
	require.ErrorContains(t, list(t, zone), "lacks dns.", "it is no empty zone")

	server := fakepihole.New(password)
	_, zone = open(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if id := r.Header.Get("X-FTL-SID"); id != "" {
			http.Error(w, id+" and "+password, http.StatusInternalServerError)
			return
		}
		server.ServeHTTP(w, r)
	}))
	require.ErrorContains(t, list(t, zone), "status 500: [secret] and [secret]")
}

func TestStoredCNAMEsAreServedAlthoughTheLastIsRefused(t *testing.T) {
	server := fakepihole.New("")
	_, zone := open(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "refused.lan") {
			http.Error(w, "Invalid configuration", http.StatusBadRequest)
			return
		}
		server.ServeHTTP(w, r)
	}))
	err := zone.Apply(t.Context(), []endpoint.Change{put("a.lan", "CNAME", "lb.lan"), put("refused.lan", "CNAME", "lb.lan")})
	kind, _ := provider.Classify(err)
	assert.Equal(t, provider.FailureRejected, kind)
	assert.Equal(t, fakepihole.Counts{Writes: 1, Restarts: 1}, server.Counts())
}
