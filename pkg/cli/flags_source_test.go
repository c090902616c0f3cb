package cli

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// emptyCluster serves every resource, with no objects. It returns a kubeconfig, and a function that
// tells which resources have been asked for.
func emptyCluster(t *testing.T) (kubeconfig string, requested func() []string) {
	var mu sync.Mutex
	resources := map[string]bool{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.URL.Path == "/api/v1" {
			fmt.Fprint(w, `{"resources": [{"name": "configmaps", "kind": "ConfigMap", "namespaced": true}]}`)
			return
		}
		mu.Lock()
		resources[path.Base(r.URL.Path)] = true
		mu.Unlock()
		if r.URL.Query().Has("sendInitialEvents") {
			http.Error(w, "this server streams no listings", http.StatusUnprocessableEntity)
			return
		}
		if !r.URL.Query().Has("watch") {
			fmt.Fprint(w, `{"metadata": {"resourceVersion": "1"}, "items": []}`)
			return
		}
		assert.NoError(t, http.NewResponseController(w).Flush())
		<-r.Context().Done()
	}))
	t.Cleanup(server.Close)
	kubeconfig = filepath.Join(t.TempDir(), "kubeconfig")
	text := "{current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: '" + server.URL + "'}}]}"
	require.NoError(t, os.WriteFile(kubeconfig, []byte(text), 0o600))
	return kubeconfig, func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Sorted(maps.Keys(resources))
	}
}

func TestOnlyTheChosenSourceIsWatched(t *testing.T) {
	want := map[string]string{
		"ingress": "ingresses", "service": "services", "node": "nodes", "pod": "pods", "crd": "dnsendpoints",
		"gateway-httproute": "httproutes", "gateway-grpcroute": "grpcroutes", "gateway-tlsroute": "tlsroutes",
		"gateway-tcproute": "tcproutes", "gateway-udproute": "udproutes",
		"istio-gateway": "gateways", "istio-virtualservice": "virtualservices", "contour-httpproxy": "httpproxies",
		"traefik-proxy": "ingressroutes ingressroutetcps ingressrouteudps", "openshift-route": "routes", "unstructured": "configmaps",
	}
	for _, entry := range sourceTable() {
		for _, name := range entry.names {
			t.Run(name, func(t *testing.T) {
				kubeconfig, requested := emptyCluster(t)
				// The flags of other sources start nothing either.
				got := execute(t, nil, "--once", "--provider=inmemory", "--inmemory-zone=example.com", "--metrics-address=0",
					"--kubeconfig="+kubeconfig, "--source="+name,
					"--traefik-enable-legacy", "--gateway-listener-sets", "--unstructured-resource=configmaps.v1")
				require.Zero(t, got.status, got.stderr)
				assert.Equal(t, strings.Fields(want[name]), requested())
			})
		}
	}
}
