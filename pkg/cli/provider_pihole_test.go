package cli

import (
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/test/fake/pihole"
)

const piholeIngress = `apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: shop
  namespace: shop
  annotations: {external-dns.kubernetes.io/ttl: "60"}
spec:
  rules: [{host: old.example.com}, {host: new.example.com}, {host: "*.example.com"}]
status:
  loadBalancer: {ingress: [{ip: 192.0.2.1}]}
`

func TestPihole(t *testing.T) {
	server := pihole.New("correct horse")
	server.Add(pihole.Hosts, "192.0.2.1 old.example.com", "192.0.2.9 nas tv # by hand")
	web := httptest.NewTLSServer(server)
	defer web.Close()
	env := map[string]string{"EXTERNAL_DNS_PIHOLE_PASSWORD": server.Password}
	base := []string{"--provider=pihole", "--pihole-server=" + web.URL, "--pihole-tls-skip-verify", "--manifests=" + writeFile(t, "shop.yaml", piholeIngress)}
	run := func(args ...string) outcome { return execute(t, env, slices.Concat(args, base)...) }

	assert.Contains(t, run("--once").stderr, "needs --registry=noop")
	assert.Contains(t, run("--once", "--registry=noop", "--pihole-api-version=5").stderr, "Only Pi-hole v6")

	base = append(base, "--registry=noop", "--pihole-api-version=6")
	assert.Contains(t, run("plan").stdout, "have no wildcards")
	for range 2 {
		got := run("--once")
		require.Zero(t, got.status, got.stderr)
	}
	assert.Contains(t, run("list").stdout, "new.example.com")
	assert.Contains(t, run("explain", "new.example.com").stdout, "192.0.2.1")
	assert.Equal(t, []string{"192.0.2.1 old.example.com", "192.0.2.9 nas tv # by hand", "192.0.2.1 new.example.com"}, server.Entries(pihole.Hosts))
	assert.Equal(t, pihole.Counts{Logins: 5, Logouts: 5, Writes: 1}, server.Counts())
}
