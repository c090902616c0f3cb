package notify_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hostmaster-dns/hostmaster/pkg/notify"
	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
	"github.com/hostmaster-dns/hostmaster/test/lab/notifylab"
)

// receive makes a Receiver called in, with the token abc, and returns its URL.
func (w *tenant) receive(spec, reason string) string {
	w.Helper()
	w.apply(`Secret key stringData: {token: "abc\n"}`, `Receiver in spec: {secretRef: {name: key}, `+spec+`}`)
	w.await("receiver/in", reason)
	return w.replica.receiver + w.path("abc")
}

func (w *tenant) path(token string) string {
	return fmt.Sprintf("/hook/%x", sha256.Sum256([]byte(token+"in"+w.namespace)))
}

// touched returns the Ingresses that were annotated at or after a time.
func (w *tenant) touched(since time.Time) (names []string) {
	w.Helper()
	list, err := cluster.Client.NetworkingV1().Ingresses(w.namespace).List(w.Context(), metav1.ListOptions{})
	require.NoError(w, err)
	for _, in := range list.Items {
		if at, err := time.Parse(time.RFC3339, in.Annotations[v1.RequestedAtAnnotation]); err == nil && !at.Before(since) {
			names = append(names, in.Name)
		}
	}
	return names
}

func TestEachTypeOfReceiver(t *testing.T) {
	const body = `{"ref": "main"}`
	for kind, headers := range map[string]func(token string) []string{
		"generic-hmac": func(token string) []string { return []string{"X-Signature", notifylab.Signature(token, body)} },
		"gitlab":       func(token string) []string { return []string{"X-Gitlab-Token", token, "X-Gitlab-Event", "Push Hook"} },
		"github": func(token string) []string {
			return []string{"X-Hub-Signature-256", notifylab.Signature(token, body), "X-GitHub-Event", "push"}
		},
		"bitbucket": func(token string) []string {
			return []string{"X-Hub-Signature", notifylab.Signature(token, body), "X-Event-Key", "repo:push"}
		},
	} {
		t.Run(kind, func(t *testing.T) {
			w, start := newTenant(t), time.Now()
			w.ingress("web", "")
			url := w.receive(`type: `+kind+`, events: [push, push hook, "repo:push"], `+onWeb, v1.ReasonSucceeded)
			assert.Equal(t, w.path("abc"), w.await("receiver/in", v1.ReasonSucceeded).WebhookPath)

			assert.Equal(t, http.StatusBadRequest, w.post(url, body))
			assert.Equal(t, http.StatusBadRequest, w.post(url, body, headers("abd")...))
			assert.Empty(t, w.touched(start))
			assert.Equal(t, http.StatusOK, w.post(url+"?from=test", body, headers("abc")...))
			assert.Equal(t, []string{"web"}, w.touched(start))

			assert.NotContains(t, w.warning("WebhookRefused"), w.path("abc")[6:])
			assert.NotContains(t, leader.logged(), w.path("abc")[6:])
		})
	}
}

func TestThePathOfAGenericReceiverIsItsSecret(t *testing.T) {
	w, start := newTenant(t), time.Now()
	w.ingress("web", "")
	url := w.receive(`type: generic, `+onWeb, v1.ReasonSucceeded)
	assert.NotContains(t, fmt.Sprint(w.await("receiver/in", v1.ReasonSucceeded)), w.path("abc")[6:])
	assert.Equal(t, http.StatusNotFound, w.post(leader.receiver+w.path("abd"), ""))
	assert.Equal(t, http.StatusNotFound, w.post(leader.receiver, ""))
	assert.Equal(t, http.StatusOK, w.post(url+"/", "not JSON, which no filter needs"))
	assert.Equal(t, []string{"web"}, w.touched(start))

	w.receive(`type: generic, suspend: true, `+onWeb, v1.ReasonSuspended)
	assert.Equal(t, http.StatusServiceUnavailable, w.post(url, ""))
	require.NoError(t, cluster.Remove(t.Context(), w.namespace, "receiver/in"))
	w.eventually("gone", func() bool { return w.post(url, "") == http.StatusNotFound })
}

func TestFiltersAndLabelsChooseTheObjects(t *testing.T) {
	w := newTenant(t)
	for name, team := range map[string]string{"cart": "shop", "pay": "shop", "cart-old": "shop", "cart-blog": "blog"} {
		w.ingress(name, team)
	}
	url := w.receive(`type: generic, resourceFilter: "res.kind == 'Ingress' && res.metadata.name.startsWith(req.app)", resources: [
		{kind: Ingress, name: "*", matchLabels: {team: shop}, filter: "!res.metadata.name.endsWith('-old')"},
		{kind: Ingress, name: "*", matchLabels: {team: nobody}}]`, v1.ReasonSucceeded)
	start := time.Now()
	assert.Equal(t, http.StatusOK, w.post(url, `{"app": "cart"}`))
	assert.Equal(t, []string{"cart"}, w.touched(start))

	start = time.Now()
	assert.Equal(t, http.StatusBadRequest, w.post(url, `{"app": `))
	assert.Equal(t, http.StatusInternalServerError, w.post(url, `{}`))
	assert.Contains(t, w.warning("WebhookFailed"), "no such key: app")
	assert.Empty(t, w.touched(start))

	w.receive(`type: generic, resources: [{kind: ingress, name: "*", matchLabels: {}}]`, v1.ReasonSucceeded)
	assert.Equal(t, http.StatusOK, w.post(url, ""))
	assert.Len(t, w.touched(start), 4)

	w.receive(`type: generic, resourceFilter: "(", `+onWeb, v1.ReasonInvalidCELExpression)
	assert.Equal(t, http.StatusServiceUnavailable, w.post(url, ""))
}

func TestOneFailingEntryStopsNoOther(t *testing.T) {
	w, start := newTenant(t), time.Now()
	w.ingress("web", "")
	require.NoError(t, cluster.Apply(t.Context(), w.namespace, `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}`))
	url := w.receive(`type: generic, resources: [{kind: Ingress, name: absent}, {kind: Deployment, name: a},
		{kind: ConfigMap, name: settings}, {kind: Ingress, name: web}]`, v1.ReasonAccessDenied)
	assert.Equal(t, http.StatusInternalServerError, w.post(url, ""))
	assert.Equal(t, []string{"web"}, w.touched(start))
	settings, err := cluster.Client.CoreV1().ConfigMaps(w.namespace).Get(t.Context(), "settings", metav1.GetOptions{})
	require.NoError(t, err)
	assert.Contains(t, settings.Annotations, v1.RequestedAtAnnotation)
	assert.Regexp(t, `(?s)resources\[0\].*not found.*resources\[1\].*patch deployments`, w.warning("WebhookFailed"))
}

func TestAReplayIsRefusedUnlessTheFirstFailed(t *testing.T) {
	w := newTenant(t)
	url := w.receive(`type: github, `+onWeb, v1.ReasonSucceeded)
	push := func(body, id string) int {
		return w.post(url, body, "X-Hub-Signature-256", notifylab.Signature("abc", body), "X-GitHub-Delivery", id)
	}
	assert.Equal(t, http.StatusInternalServerError, push(`{"after": "1"}`, "a"))
	w.ingress("web", "")
	assert.Equal(t, http.StatusOK, push(`{"after": "1"}`, "a"))
	start := time.Now()
	assert.Equal(t, http.StatusTooManyRequests, push(`{"after": "1"}`, "b"))
	assert.Empty(t, w.touched(start))
	assert.Equal(t, http.StatusOK, push(`{"after": "2"}`, "c"))
}

func TestOnlyItsOwnSenderUsesUpAReceiversRate(t *testing.T) {
	w := newTenant(t)
	url := w.receive(`type: gitlab, resourceFilter: "true", `+onWeb, v1.ReasonSucceeded)
	for range 300 {
		require.Equal(t, http.StatusBadRequest, w.post(url, "", "X-Gitlab-Token", "wrong"))
	}
	w.ingress("web", "")
	assert.Equal(t, http.StatusOK, w.post(url, "", "X-Gitlab-Token", "abc"))

	w.useStandby(restricted, notify.Options{CacheSecrets: true})
	limited := false
	for i := 0; i < 5000 && !limited; i++ { // a body that is no JSON ends each request before any write
		limited = w.post(w.replica.receiver+w.path("abc"), "{", "X-Gitlab-Token", "abc") == http.StatusTooManyRequests
	}
	assert.True(t, limited)
}

func TestAnOldTokenStopsWorkingAtOnce(t *testing.T) {
	w := newTenant(t)
	w.ingress("web", "")
	w.receive(`type: gitlab, `+onWeb, v1.ReasonSucceeded)
	w.useStandby(restricted, notify.Options{DisableSecretWatch: true})
	hook := func(token string) int { return w.post(w.replica.receiver+w.path(token), "", "X-Gitlab-Token", token) }
	assert.Equal(t, http.StatusOK, hook("abc"))

	w.apply(`Secret key stringData: {token: xyz}`)
	assert.Equal(t, http.StatusNotFound, hook("abc"))
	w.eventually("the new path", func() bool { return hook("xyz") == http.StatusOK })

	w.apply(`Secret key stringData: {token: ""}`)
	assert.Empty(t, w.await("receiver/in", v1.ReasonTokenNotFound).WebhookPath)
	assert.Equal(t, http.StatusNotFound, hook("xyz"))
	assert.Equal(t, http.StatusNotFound, hook(""))
}
