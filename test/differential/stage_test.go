package differential

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/dynamic"

	"github.com/hostmaster-dns/hostmaster/test/lab"
	"github.com/hostmaster-dns/hostmaster/test/lab/apiserver"
)

// stage is the API server and the DNS server that all clusters use in turn. The DNS server is
// PowerDNS, because ExternalDNS reads every record type back from it.
type stage struct {
	api    *apiserver.Server
	client *dynamic.DynamicClient
	mapper meta.RESTMapper

	dns *lab.PowerDNS
	// dnsURL leads to the DNS server's API, and counts the writes.
	dnsURL string
	writes atomic.Int32
}

func zoneNames() []string { return []string{"example.com", "example.org", "in-addr.arpa", "ip6.arpa"} }

func buildHostmaster(t *testing.T) string {
	if path := os.Getenv("HOSTMASTER_BINARY"); path != "" {
		return path
	}
	path := filepath.Join(t.TempDir(), "hostmaster")
	output, err := exec.CommandContext(t.Context(), "go", "build", "-o", path, "../..").CombinedOutput()
	require.NoError(t, err, "%s", output)
	return path
}

func startStage(t *testing.T) *stage {
	api, err := apiserver.Start(apiserver.Options{})
	require.NoError(t, err)
	t.Cleanup(api.Close)
	dns, err := lab.StartPowerDNS(zoneNames()...)
	require.NoError(t, err)
	t.Cleanup(dns.Close)
	s := &stage{api: api, client: dynamic.NewForConfigOrDie(api.Config), dns: dns}

	target, err := url.Parse(dns.URL)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport = &http.Transport{DisableKeepAlives: true}
	counter := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			s.writes.Add(1)
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(counter.Close)
	s.dnsURL = counter.URL

	s.prepareAPI(t)
	return s
}

// run makes one pass with a program, and returns its log.
func (s *stage) run(t *testing.T, program string, flags []string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, append([]string{
		"--once", "--policy=sync", "--txt-owner-id=differential", "--kubeconfig=" + s.api.Kubeconfig,
		"--metrics-address=" + lab.Loopback(lab.Port()), "--kube-api-qps=1000", "--kube-api-burst=1000",
		"--provider=pdns", "--pdns-server=" + s.dnsURL, "--pdns-api-key=" + lab.PowerDNSKey,
	}, flags...)...)
	// No variable of the caller's may add a flag or a proxy.
	cmd.Env = []string{"HOME=" + t.TempDir()}
	process, err := lab.Spawn(cmd)
	require.NoError(t, err)
	defer process.Kill()
	if !process.Wait(lab.Patience) || !process.State().Success() {
		t.Fatalf("%s failed:\n%s", filepath.Base(program), lab.Tail(process.Output()))
	}
	return process.Output()
}

// records returns the record sets of all zones, but for the SOA and NS at their apexes.
func (s *stage) records(t *testing.T) zone {
	t.Helper()
	sets := zone{}
	for _, apex := range zoneNames() {
		reply, err := s.dns.Call(http.MethodGet, "/zones/"+apex+".", "")
		require.NoError(t, err)
		var listing struct {
			RRSets []struct {
				Name, Type string
				TTL        int
				Records    []struct{ Content string }
			}
		}
		require.NoError(t, json.Unmarshal([]byte(reply), &listing))
		for _, set := range listing.RRSets {
			name := strings.TrimSuffix(set.Name, ".")
			if name == apex && (set.Type == "SOA" || set.Type == "NS") {
				continue
			}
			var values []string
			for _, record := range set.Records {
				values = append(values, record.Content)
			}
			slices.Sort(values)
			sets[setKey{name, set.Type}] = recordSet{ttl: set.TTL, values: strings.Join(values, " | ")}
		}
	}
	return sets
}

func (s *stage) emptyZones(t *testing.T) {
	t.Helper()
	deletions := map[string][]string{}
	for key := range s.records(t) {
		apex := lab.ZoneOf(key.name, zoneNames())
		deletions[apex] = append(deletions[apex], fmt.Sprintf(`{"name": "%s.", "type": %q, "changetype": "DELETE"}`, key.name, key.recordType))
	}
	for apex, sets := range deletions {
		_, err := s.dns.Call(http.MethodPatch, "/zones/"+apex+".", `{"rrsets": [`+strings.Join(sets, ",")+`]}`)
		require.NoError(t, err)
	}
}
