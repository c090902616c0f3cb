package e2e

import (
	"encoding/xml"
	"net/http/httptest"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/test/fake/route53"
	"github.com/hostmaster-dns/hostmaster/test/lab"
)

func startMoto(t *testing.T) *lab.Moto {
	t.Helper()
	moto, err := lab.StartMoto()
	require.NoError(t, err)
	t.Cleanup(moto.Close)
	return moto
}

// motoBackend is one set of [testZones] in a moto that may hold others.
type motoBackend struct {
	moto *lab.Moto
	ids  map[string]string
	// url leads to moto through the counter.
	url string
	*writeCounter
}

func newMotoBackend(t *testing.T, moto *lab.Moto) *motoBackend {
	t.Helper()
	b := &motoBackend{moto: moto, ids: map[string]string{}, writeCounter: countWrites(t, moto.URL)}
	for _, name := range testZones() {
		id, err := moto.AddZone(name)
		require.NoError(t, err)
		b.ids[name] = id
	}
	server := httptest.NewServer(b.writeCounter)
	t.Cleanup(server.Close)
	b.url = server.URL
	return b
}

func (b *motoBackend) Flags() []string {
	flags := awsFlags(b.url)
	for _, id := range b.ids {
		flags = append(flags, "--zone-id-filter="+id)
	}
	return flags
}

func (b *motoBackend) sets(zone string) ([]route53.Set, error) {
	var page struct {
		Sets []route53.Set `xml:"ResourceRecordSets>ResourceRecordSet"`
	}
	err := b.moto.Route53("/"+b.ids[zone]+"/rrset", nil, &page)
	return page.Sets, err
}

func (b *motoBackend) Records() (lines []string, _ error) {
	for zone := range b.ids {
		sets, err := b.sets(zone)
		if err != nil {
			return nil, err
		}
		lines = append(lines, route53Lines(sets)...)
	}
	return lines, nil
}

func (b *motoBackend) Edit(remove, add []string) error {
	return editSets(b, remove, add, func(apex string, set endpoint.Record) error {
		request := struct {
			XMLName xml.Name    `xml:"ChangeResourceRecordSetsRequest"`
			Action  string      `xml:"ChangeBatch>Changes>Change>Action"`
			Set     route53.Set `xml:"ChangeBatch>Changes>Change>ResourceRecordSet"`
		}{Action: "UPSERT", Set: route53Set(set)}
		if len(set.Values) == 0 {
			sets, err := b.sets(apex)
			if err != nil {
				return err
			}
			at := slices.IndexFunc(sets, func(s route53.Set) bool { return plainName(s.Name) == set.Name && s.Type == set.Type })
			request.Action, request.Set = "DELETE", sets[at]
		}
		return b.moto.Route53("/"+b.ids[apex]+"/rrset", request, &struct{}{})
	})
}

func TestLoopOnMoto(t *testing.T) {
	t.Parallel()
	moto := startMoto(t)
	// moto refuses to create a set again that was once deleted, and lets one be created twice.
	runLoopCases(t, func(t *testing.T) backend { return newMotoBackend(t, moto) }, "TypeChange", "TakenMeanwhile")
}

// TestHandOverOnMoto passes a zone from ExternalDNS to Hostmaster and back.
func TestHandOverOnMoto(t *testing.T) {
	program := os.Getenv("PEER")
	if program == "" {
		t.Skip("set PEER to the absolute path of ExternalDNS v0.22")
	}
	t.Parallel()
	w := newWorld(t, newMotoBackend(t, startMoto(t)))
	w.use("--namespace=shop", "--source=ingress", "--policy=sync", "--annotation-prefix=external-dns.alpha.kubernetes.io/", "AWS_REGION=us-east-1")
	peer := func(writes bool) {
		t.Helper()
		before := w.writes()
		launchProgram(t, program, mapped(withFlags(w.flags, "--once", "--metrics-address="+lab.Loopback(lab.Port())), w.real)...).exits(0)
		require.Equal(t, writes, w.writes() > before, "whether ExternalDNS wrote")
	}
	// moto deletes all the sets with an identifier together, so each weighted name has its own.
	put := func(address, target, weight string) (lines []string) {
		w.put(
			web("shop/plain", "plain.example.com", address+" 2001:db8::c"),
			web("shop/named", "named.example.com", "edge.example.net"),
			web("shop/wild", "*.apps.example.com", address),
			web("shop/alias", "alias.example.com", target),
			web("shop/cdn", "cdn.example.com", "d1.cloudfront.net"),
			weighted(web("shop/blue", "split.example.com", address), "blue", weight),
			weighted(web("shop/green", "both.example.com", target), "green", weight),
		)
		return slices.Concat(
			[]string{"plain.example.com A " + address, "plain.example.com AAAA 2001:db8::c", "named.example.com CNAME edge.example.net"},
			[]string{"*.apps.example.com A " + address, "split.example.com A " + address + " blue:" + weight},
			aliases("alias.example.com", target), aliases("cdn.example.com", "d1.cloudfront.net"), aliases("both.example.com", target+" green:"+weight))
	}

	lines := put("192.0.2.10", balancer, "10")
	peer(true)
	w.want(lines...)
	w.idle(0)

	lines = put("192.0.2.11", otherBalancer, "20")
	w.put(web("shop/fresh", "fresh.example.com", balancer))
	w.sync()
	w.want(append(lines, aliases("fresh.example.com", balancer)...)...)
	peer(false)

	w.remove("shop/plain", "shop/named", "shop/wild", "shop/alias", "shop/cdn", "shop/blue", "shop/green", "shop/fresh")
	peer(true)
	w.wantEmpty()
}
