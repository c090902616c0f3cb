package notify_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/hostmaster-dns/hostmaster/pkg/notify"
	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
	"github.com/hostmaster-dns/hostmaster/test/lab/apiserver"
	"github.com/hostmaster-dns/hostmaster/test/lab/notifylab"
)

const (
	lastApplied = "kubectl.kubernetes.io/last-applied-configuration"
	// quotingFilter fails with an error that quotes the annotation.
	quotingFilter = `resourceFilter: "req[res.metadata.annotations['` + lastApplied + `']] == 1"`
	vault         = `metadata: {name: vault, labels: {app: vault}, annotations: {` + lastApplied + `: made-up-password}}`
)

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// useAccount sends later requests to a replica that has further permissions. It returns the number
// of requests to the API server whose URL holds a text.
func (w *tenant) useAccount(text string, permissions ...apiserver.Right) *atomic.Int32 {
	account, err := cluster.ServiceAccount(w.Context(), w.namespace, "notify", append(notifylab.Permissions(w.namespace), permissions...)...)
	require.NoError(w, err)
	config := rest.CopyConfig(restricted)
	config.BearerToken = account.Token
	var requests atomic.Int32
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if strings.Contains(r.URL.String(), text) {
				requests.Add(1)
			}
			return next.RoundTrip(r)
		})
	})
	w.useStandby(config, notify.Options{})
	return &requests
}

func TestAReceiverNeverReadsASecret(t *testing.T) {
	for _, reference := range []string{`kind: Secret, name: vault`, `kind: secret, apiVersion: v1, name: "*", matchLabels: {app: vault}`} {
		t.Run(reference, func(t *testing.T) {
			w := newTenant(t)
			require.NoError(t, cluster.Apply(t.Context(), w.namespace, `{kind: Secret, `+vault+`}`))
			w.apply(`Secret key stringData: {token: abc}`,
				`Receiver in spec: {type: generic, secretRef: {name: key}, `+quotingFilter+`, resources: [{`+reference+`}]}`)
			reads := w.useAccount("vault", apiserver.Right{Namespace: w.namespace, Resource: "secrets", Verbs: []string{"patch"}})

			assert.Equal(t, http.StatusInternalServerError, w.post(w.replica.receiver+w.path("abc"), "{}"))
			assert.NotContains(t, w.warning("WebhookFailed"), "made-up-password")
			assert.NotContains(t, w.replica.logged(), "made-up-password")
			require.Zero(t, reads.Load(), "the Secret was read")
			assert.Contains(t, w.await("receiver/in", v1.ReasonAccessDenied).Ready.Message, "Secret")
		})
	}
}

func TestAnAlertNeverReadsTheLabelsOfSecrets(t *testing.T) {
	w := newTenant(t)
	w.apply(`Alert all spec: {providerRef: {name: out}, eventSources: [{kind: Secret, name: "*", matchLabels: {app: vault}}]}`)
	assert.Contains(t, w.await("alert/all", v1.ReasonKindUnavailable).Ready.Message, "Secret")
}

func TestAReceiverReadsOnlyWhatItMayPatch(t *testing.T) {
	w := newTenant(t)
	require.NoError(t, cluster.Apply(t.Context(), w.namespace, `{apiVersion: v1, kind: ServiceAccount, `+vault+`}`))
	w.apply(`Secret key stringData: {token: abc}`, `Receiver in spec: {type: generic, secretRef: {name: key}, resourceFilter: "false", resources: [
		{kind: ServiceAccount, name: vault}, {kind: ServiceAccount, name: "*", matchLabels: {}}]}`)
	reads := w.useAccount("/serviceaccounts", apiserver.Right{Namespace: w.namespace, Resource: "serviceaccounts", Verbs: []string{"get", "list"}})

	assert.Equal(t, http.StatusInternalServerError, w.post(w.replica.receiver+w.path("abc"), "{}"))
	require.Zero(t, reads.Load(), "the object was read")
	assert.Contains(t, w.warning("WebhookFailed"), "patch serviceaccounts")
	assert.Contains(t, w.await("receiver/in", v1.ReasonAccessDenied).Ready.Message, "patch serviceaccounts")
}

func TestAFilterDoesNotSeeTheLastAppliedManifest(t *testing.T) {
	w := newTenant(t)
	annotations := map[string]string{lastApplied: "made-up-password", "team": "shop"}
	require.NoError(t, cluster.Put(t.Context(), apiserver.Ingress{ID: w.namespace + "/web", Annotations: annotations}))
	start := time.Now()
	url := w.receive(`type: generic, resourceFilter: "res.metadata.annotations == {'team': 'shop'}", `+onWeb, v1.ReasonSucceeded)
	assert.Equal(t, http.StatusOK, w.post(url, "{}"))
	assert.Equal(t, []string{"web"}, w.touched(start))
}
