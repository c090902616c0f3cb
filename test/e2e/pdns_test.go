package e2e

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/test/lab"
)

// pdnsBackend is reached through a proxy with TLS, which counts the writes.
type pdnsBackend struct {
	*lab.PowerDNS
	*writeCounter
	flags []string
}

type pdnsSet struct {
	Name       string      `json:"name"`
	Type       string      `json:"type"`
	TTL        int         `json:"ttl"`
	ChangeType string      `json:"changetype"`
	Records    []pdnsValue `json:"records"`
}

type pdnsValue struct {
	Content string `json:"content"`
}

func startPowerDNS(t *testing.T) *pdnsBackend {
	server, err := lab.StartPowerDNS(testZones()...)
	require.NoError(t, err)
	t.Cleanup(server.Close)
	counter := countWrites(t, server.URL)
	proxy := httptest.NewTLSServer(counter)
	t.Cleanup(proxy.Close)
	return &pdnsBackend{server, counter, withFlags(server.Flags(), "--pdns-server="+proxy.URL, "--tls-ca="+certificateFile(t, proxy))}
}

func (b *pdnsBackend) Flags() []string { return b.flags }

func (b *pdnsBackend) Records() (lines []string, _ error) {
	for _, zone := range testZones() {
		var reply struct{ RRsets []pdnsSet }
		body, err := b.Call(http.MethodGet, "/zones/"+zone+".", "")
		if err == nil {
			err = json.Unmarshal([]byte(body), &reply)
		}
		if err != nil {
			return nil, err
		}
		for _, set := range reply.RRsets {
			for _, value := range set.Records {
				if set.Name != zone+"." || set.Type != "SOA" && set.Type != "NS" {
					lines = append(lines, recordLine{set.Name, set.Type, value.Content, set.TTL}.String())
				}
			}
		}
	}
	return lines, nil
}

func (b *pdnsBackend) Edit(remove, add []string) error {
	return editSets(b, remove, add, func(apex string, record endpoint.Record) error {
		set := pdnsSet{Name: record.Name + ".", Type: record.Type, TTL: int(record.TTL), ChangeType: "REPLACE", Records: []pdnsValue{}}
		for _, value := range record.Values {
			if set.Type == "CNAME" {
				value += "."
			}
			set.Records = append(set.Records, pdnsValue{value})
		}
		body, err := json.Marshal(map[string][]pdnsSet{"rrsets": {set}})
		if err == nil {
			_, err = b.Call(http.MethodPatch, "/zones/"+apex+".", string(body))
		}
		return err
	})
}

func TestLoopOnPowerDNS(t *testing.T) {
	t.Parallel()
	runLoopCases(t, func(t *testing.T) backend { return startPowerDNS(t) })
}

func TestPowerDNSAliasesAndCertificates(t *testing.T) {
	t.Parallel()
	w := newWorld(t, startPowerDNS(t))
	w.put(web("shop/cart", "example.com", "edge.example.net"), annotated(web("blog/posts", "posts.example.com", "edge.example.net"), "alias", "true"))
	w.once(1, "!--tls-ca").says("certificate")
	w.sync("!--tls-ca", "--pdns-skip-tls-verify")
	w.want("example.com ALIAS edge.example.net", "posts.example.com ALIAS edge.example.net")
	w.put(web("shop/cart", "example.com", "192.0.2.10"), web("blog/posts", "posts.example.com", "edge.example.net"))
	w.sync()
	w.want("example.com A 192.0.2.10", "posts.example.com CNAME edge.example.net")
}
