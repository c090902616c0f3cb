package e2e

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/test/lab"
	"github.com/hostmaster-dns/hostmaster/test/lab/apiserver"
)

// looseDNSEndpointCRD takes any DNSEndpoint, so that neither program is held to the other's schema.
const looseDNSEndpointCRD = `{
	"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
	"metadata": {"name": "dnsendpoints.externaldns.k8s.io", "annotations": {"api-approved.kubernetes.io": "unapproved, for a test"}},
	"spec": {
		"group": "externaldns.k8s.io", "scope": "Namespaced", "names": {"kind": "DNSEndpoint", "plural": "dnsendpoints"},
		"versions": [{
			"name": "v1alpha1", "served": true, "storage": true, "subresources": {"status": {}},
			"schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}
		}]
	}
}`

// serverSideApply puts an object at a path, and waits until the API server takes it.
func serverSideApply(t *testing.T, cluster *apiserver.Server, path string, body []byte) {
	t.Helper()
	require.NoError(t, lab.Await(func() error {
		request := cluster.Client.RESTClient().Patch(types.ApplyPatchType).AbsPath(path)
		return request.Param("fieldManager", "e2e").Body(body).Do(t.Context()).Error()
	}))
}

// TestTypedHandOver passes a zone with TXT, MX, SRV and NS records from ExternalDNS to Hostmaster and back.
func TestTypedHandOver(t *testing.T) {
	program := os.Getenv("PEER")
	if program == "" {
		t.Skip("set PEER to the absolute path of ExternalDNS v0.22")
	}
	t.Parallel()
	cluster, err := apiserver.Start(apiserver.Options{})
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	serverSideApply(t, cluster, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/dnsendpoints.externaldns.k8s.io", []byte(looseDNSEndpointCRD))

	t.Run("Moto", func(t *testing.T) {
		b := newMotoBackend(t, startMoto(t))
		handOverTypes(newWorldIn(t, cluster, b), program, readStored(b))
	})
	t.Run("PowerDNS", func(t *testing.T) {
		b := startPowerDNS(t)
		handOverTypes(newWorldIn(t, cluster, b), program, askServer(b.Addr))
	})
}

func handOverTypes(w *world, program string, read valueReader) {
	w.use("--namespace=default", "--source=crd", "--policy=sync", "AWS_REGION=us-east-1")
	w.use("--managed-record-types=TXT", "--managed-record-types=MX", "--managed-record-types=SRV", "--managed-record-types=NS")
	peer := func(writes bool) {
		w.Helper()
		before := w.writes()
		launchProgram(w.T, program, withFlags(w.flags, "--once", "--metrics-address="+lab.Loopback(lab.Port()))...).exits(0)
		require.Equal(w, writes, w.writes() > before, "whether ExternalDNS wrote")
	}
	put := func(entries ...endpoint.Endpoint) {
		body, err := json.Marshal(typedObject("records", append([]endpoint.Endpoint{}, entries...)))
		require.NoError(w, err)
		serverSideApply(w.T, w.cluster, "/apis/externaldns.k8s.io/v1alpha1/namespaces/default/dnsendpoints/records", body)
	}
	resolves := func(entries []endpoint.Endpoint) {
		w.Helper()
		for _, e := range entries {
			got := read(w.T, e.DNSName, e.RecordType)
			assert.Equal(w, canonicalValues(w.T, e.RecordType, e.Targets), canonicalValues(w.T, e.RecordType, got), e.DNSName)
		}
	}
	// The values are in the only spellings that ExternalDNS settles on.
	records := func(host string) []endpoint.Endpoint {
		return []endpoint.Endpoint{
			{DNSName: "mail.example.com", RecordType: "TXT", Targets: []string{`"v=spf1 a:` + host + ` -all"`, `"site-check=abc"`}},
			{DNSName: "key._domainkey.example.com", RecordType: "TXT", Targets: []string{endpoint.QuoteTXT(strings.Repeat(host, 30))}},
			{DNSName: "mail.example.com", RecordType: "MX", RecordTTL: 600, Targets: []string{"10 " + host, "20 spare.example.net"}},
			{DNSName: "_sip._tcp.example.com", RecordType: "SRV", Targets: []string{"10 5 5060 " + host + ".", "20 0 5060 spare.example.net."}},
			{DNSName: "sub.example.com", RecordType: "NS", Targets: []string{host, "spare.example.net"}},
		}
	}

	// Its users also split texts where they like.
	first := append(records("one.example.net"), endpoint.Endpoint{DNSName: "note.example.com", RecordType: "TXT", Targets: []string{`"two " "parts"`}})
	put(first...)
	peer(true)
	resolves(first)
	filled, err := w.backend.Records()
	require.NoError(w, err)
	w.idle(0)
	taken, err := w.backend.Records()
	require.NoError(w, err)
	assert.ElementsMatch(w, filled, taken)

	second := slices.Concat(records("two.example.net"), []endpoint.Endpoint{
		{DNSName: "fresh.example.com", RecordType: "MX", Targets: []string{"5 two.example.net"}},
		first[len(first)-1],
	})
	put(second...)
	w.sync()
	resolves(second)
	peer(false)

	put()
	peer(true)
	w.wantEmpty()
}
