package e2e

import (
	"encoding/json"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/test/lab"
)

func TestRecipeSwapOnPeerChart(t *testing.T) {
	chart := os.Getenv("PEER_CHART")
	if chart == "" {
		t.Skip("set PEER_CHART to the absolute path of ExternalDNS's Helm chart")
	}
	t.Parallel()
	w := newWorld(t, startBIND(t))
	home := w.real("shop")
	w.clusterTool("", "kubectl", "create", "namespace", home)
	w.put(web("shop/cart", "cart.example.com", "192.0.2.10"))
	w.plant("cart.example.com 300 A 192.0.2.10", withTTL(300, mark("a-cart.example.com", "shop/cart")))
	values, err := json.Marshal(map[string]any{
		"txtOwnerId": "e2e", "policy": "sync", "namespaced": true, "provider": map[string]string{"name": "rfc2136"},
		"extraArgs": withFlags(w.backend.Flags(), "!--provider"),
	})
	require.NoError(t, err)
	helm := func(input string, args ...string) string {
		return w.clusterTool(input, "helm", append(args, "--namespace="+home)...)
	}
	helm(string(values), "install", "external-dns", chart, "--skip-crds", "--values=-")
	w.awaitRight(home, "external-dns", "list ingresses.networking.k8s.io", home)
	original := helm("", "get", "manifest", "external-dns")
	before := w.writes()

	page, err := os.ReadFile("../../docs/migrate/helm.md")
	require.NoError(t, err)
	imageValues := regexp.MustCompile("(?s)```yaml\n( *image:.*?) *```").FindSubmatch(page)
	require.NotNil(t, imageValues)
	launch(t, "plan", "--kubeconfig="+w.cluster.Kubeconfig, "--from-deployment="+home+"/external-dns").exits(0).says("No changes.")
	helm(string(imageValues[1]), "upgrade", "external-dns", chart, "--reuse-values", "--values=-")
	p := w.runPod(home, "external-dns").ready()
	assert.Equal(t, "registry.example.com/hostmaster:v1.0.0", p.container.Image)
	w.put(web("shop/new", "new.example.com", "192.0.2.11"))
	w.await("cart.example.com A 192.0.2.10", "new.example.com A 192.0.2.11")
	assert.Equal(t, before+1, w.writes(), "only the new name was written")

	helm("", "rollback", "external-dns")
	assert.Equal(t, original, helm("", "get", "manifest", "external-dns"))
}

// newPeerWorld returns a world whose flags suit ExternalDNS too, and a function that runs that once as the owner "prod".
func newPeerWorld(t *testing.T) (w *world, peer func(sources ...string)) {
	program := os.Getenv("PEER")
	if program == "" {
		t.Skip("set PEER to the absolute path of ExternalDNS v0.22")
	}
	t.Parallel()
	w = newWorld(t, startBIND(t))
	w.use("--namespace=shop", "--source=ingress", "--policy=sync", "--txt-owner-id=prod")
	return w, func(sources ...string) {
		t.Helper()
		flags := withFlags(w.flags, append(sources, "--once", "--txt-owner-id=prod", "--metrics-address="+lab.Loopback(lab.Port()))...)
		launchProgram(t, program, mapped(flags, w.real)...).exits(0)
	}
}

func TestRecipeRollBackToPeer(t *testing.T) {
	w, peer := newPeerWorld(t)
	w.put(web("shop/cart", "cart.example.com", "192.0.2.10"), web("shop/old", "old.example.com", "192.0.2.11"))
	w.once(0)
	before := w.writes()
	peer()
	assert.Equal(t, before, w.writes(), "ExternalDNS finds nothing to change")

	w.put(web("shop/cart", "cart.example.com", "192.0.2.12"))
	w.remove("shop/old")
	peer()
	w.want("cart.example.com A 192.0.2.12")
	w.wantTXT(markOf("prod", "a-cart.example.com", "ingress/shop/cart"))
}

func TestRecipeRollBackToPeerFromSideBySide(t *testing.T) {
	w, peer := newPeerWorld(t)
	both := []string{"--source=ingress", "--source=service"}
	w.put(web("shop/cart", "cart.example.com", "192.0.2.10"))
	w.clusterTool(`{"apiVersion": "v1", "kind": "Service", "spec": {"type": "ExternalName", "externalName": "lb.example.net"},
		"metadata": {"name": "db", "annotations": {"external-dns.kubernetes.io/hostname": "db.example.com"}}}`,
		"kubectl", "create", "--namespace="+w.real("shop"), "--filename=-")
	peer(both...)
	w.use("--txt-owner-id=prod-2")
	w.put(web("shop/new", "new.example.com", "192.0.2.11"))
	w.once(0, "--migrate-from-txt-owner=prod")
	peer("--source=service")
	published := []string{"cart.example.com A 192.0.2.10", "new.example.com A 192.0.2.11", "db.example.com CNAME lb.example.net"}
	w.want(published...)

	before := w.writes()
	peer(both...)
	w.run("adopt", "--all", "--from-owner=prod-2", "--txt-owner-id=prod", "--dry-run").exits(0).says("Would adopt 2 names")
	assert.Equal(t, before, w.writes())
	w.run("adopt", "--all", "--from-owner=prod-2", "--txt-owner-id=prod").exits(0)
	before = w.writes()
	peer(both...)
	assert.Equal(t, before, w.writes(), "ExternalDNS finds nothing to change")
	w.want(published...)

	w.put(web("shop/cart", "cart.example.com", "192.0.2.12"))
	w.remove("shop/new")
	peer(both...)
	w.want("cart.example.com A 192.0.2.12", "db.example.com CNAME lb.example.net")
}
