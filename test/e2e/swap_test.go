package e2e

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/test/lab/apiserver"
)

// The arguments, the right and the probe are those that ExternalDNS's chart 1.21.1 renders with
// "sources: [ingress]". The variables are what Kubernetes injects for that chart's Service.
func TestImageSwapUnderExternalDNSChart(t *testing.T) {
	t.Parallel()
	w := newWorld(t, startBIND(t))
	account, err := w.cluster.ServiceAccount(t.Context(), w.real("shop"), "external-dns", apiserver.ReadIngresses(""))
	require.NoError(t, err)
	w.use("!--namespace", "--kubeconfig="+account.Kubeconfig, "--label-filter=world=swap"+w.suffix,
		"--log-level=info", "--log-format=text", "--interval=1m", "--source=ingress", "--policy=upsert-only", "--registry=txt",
		"EXTERNAL_DNS_SERVICE_HOST=198.18.0.7", "EXTERNAL_DNS_SERVICE_PORT=7979", "EXTERNAL_DNS_PORT=tcp://198.18.0.7:7979")
	put := func(id, host string) { w.put(labelled(web(id, host, "192.0.2.10"), "world", "swap"+w.suffix)) }
	w.plant("cart.example.com 300 A 192.0.2.10", withTTL(300, mark("a-cart.example.com", "shop/cart")))
	put("shop/cart", "cart.example.com")
	before := w.writes()

	p := w.start()
	assert.Equal(t, "OK", p.get("/healthz"))
	p.get("/readyz")
	assert.Equal(t, before, w.writes(), "taking over writes nothing")

	// Each of these has a warning, for which there is no right to create an Event.
	put("shop/lost", "lost.example.net")
	put("blog/lost", "astray.example.net")
	p.says("astray.example.net", "NoZone")
	p.says("Events")
	put("blog/posts", "posts.example.com")
	w.await("cart.example.com A 192.0.2.10", "posts.example.com A 192.0.2.10")
	assert.Equal(t, "OK", p.get("/healthz"))
	p.Signal(syscall.SIGTERM)
	p.exits(0)
	assert.Equal(t, 1, p.count("Events"), "the missing right is said once")

	w.run("--source=gloo-proxy", "--source=ingress").exits(1).says("--source=gloo-proxy", "--migrate-from-txt-owner=e2e")
}
