package kube

import (
	"context"
	"encoding/base64"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
)

const kubeconfig = `
apiVersion: v1
kind: Config
current-context: one
clusters:
- {name: one, cluster: {server: "https://127.0.0.1:1"}}
- {name: two, cluster: {server: "https://127.0.0.1:2"}}
contexts:
- {name: one, context: {cluster: one}}
- {name: two, context: {cluster: two, namespace: dns}}
`

func TestLoad(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config")
	require.NoError(t, os.WriteFile(path, []byte(kubeconfig), 0o600))
	for want, options := range map[string]Options{
		"https://127.0.0.1:1 default": {Kubeconfig: path},
		"https://127.0.0.1:2 dns":     {Kubeconfig: path, Context: "two"},
		"https://127.0.0.1:3 default": {Kubeconfig: path, Server: "https://127.0.0.1:3"},
	} {
		cluster, err := Load(options)
		require.NoError(t, err)
		assert.Equal(t, want, cluster.Config.Host+" "+cluster.Namespace)
	}

	t.Setenv("RUNTIME_NAMESPACE", "flux-system")
	t.Setenv("KUBECONFIG", path)
	cluster, err := Load(Options{})
	require.NoError(t, err)
	assert.Equal(t, "flux-system", cluster.Namespace)

	_, err = Load(Options{Kubeconfig: path + ".missing"})
	assert.ErrorContains(t, err, "config.missing")
}

func TestAccountComesFromAMountedToken(t *testing.T) {
	token := "head." + base64.RawURLEncoding.EncodeToString([]byte(`{"sub":"system:serviceaccount:dns:blue"}`)) + ".signature"
	account := func(token, file string) string {
		return (&Cluster{Config: &rest.Config{BearerToken: token, BearerTokenFile: file}}).Account()
	}
	assert.Equal(t, "system:serviceaccount:dns:blue", account(token, "token"))
	assert.Empty(t, account(token, ""))
	assert.Empty(t, account("opaque", "token"))
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestOnlyWatchesAndPagesHaveNoDeadline(t *testing.T) {
	for query, want := range map[string]bool{"": true, "limit=500": false, "watch=true": false} {
		var ctx context.Context
		client := http.Client{Transport: deadline{timeout: time.Hour, next: roundTripFunc(func(r *http.Request) (*http.Response, error) {
			ctx = r.Context()
			return &http.Response{Body: http.NoBody}, nil
		})}}
		response, err := client.Get("http://127.0.0.1/?" + query)
		require.NoError(t, err)
		_, has := ctx.Deadline()
		assert.Equal(t, want, has, query)
		assert.NoError(t, ctx.Err(), "the body can still be read")
		assert.NoError(t, response.Body.Close())
	}
}
