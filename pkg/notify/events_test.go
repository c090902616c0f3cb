package notify_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/hostmaster-dns/hostmaster/pkg/notify"
	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/event"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/outbox"
	"github.com/hostmaster-dns/hostmaster/test/lab"
	"github.com/hostmaster-dns/hostmaster/test/lab/notifylab"
)

func TestAnEventOfFluxIsDeliveredWithItsMetadata(t *testing.T) {
	w := newTenant(t)
	w.apply(`Provider out spec: {type: generic, address: "INBOX"}`,
		`Alert apps spec: {providerRef: {name: out}, eventSources: [{kind: Kustomization, name: apps}], eventMetadata: {env: prod}}`)
	w.await("alert/apps", v1.ReasonSucceeded)
	object := fmt.Sprintf(`{"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization", "namespace": %q, "name": "apps", "uid": "7"}`, w.namespace)
	common := `"involvedObject": ` + object + `, "severity": "info", "timestamp": "2027-01-02T03:04:05Z", "message": "Applied",
		"reason": "Done", "reportingController": "kustomize-controller", "reportingInstance": "one"`

	assert.Equal(t, http.StatusAccepted, w.post(leader.events+"/any/path", "\ufeff{"+common+`, "unknown": 1, "metadata": {
		"kustomize.toolkit.fluxcd.io/revision": "main@sha1:1", "kustomize.toolkit.fluxcd.io/token": "t", "event.toolkit.fluxcd.io/env": "dev"}}`))

	assert.JSONEq(t, "{"+common+`, "metadata": {"env": "prod", "revision": "main@sha1:1"}}`, w.letters(1, "")[0].Body)
	assert.Contains(t, w.warning("MetadataConflict"), `"env"`)
}

func TestRepeats(t *testing.T) {
	w := newTenant(t)
	assert.Equal(t, http.StatusAccepted, w.emit("web", "down"))
	assert.Equal(t, http.StatusTooManyRequests, w.emit("web", "down"), "also with no Alert")
	w.alertAll()
	assert.Equal(t, http.StatusAccepted, w.emit("web", "down"), "it is news to the new Alert")
	assert.Equal(t, http.StatusTooManyRequests, w.emit("web", "down"))

	first := notifylab.Event(w.namespace+"/web", "down")
	variant := func(old, changed string) int { return w.post(leader.events, strings.Replace(first, old, changed, 1)) }
	assert.Equal(t, http.StatusTooManyRequests, variant("0001-", "2027-"))
	assert.Equal(t, http.StatusTooManyRequests, variant(`"error"`, `"Warning"`))
	assert.Equal(t, http.StatusAccepted, variant(`"error"`, `"info"`))
	assert.Equal(t, http.StatusAccepted, variant(`"Test"`, `"Other"`))
	for _, key := range []string{"revision", "originRevision", event.TokenKey} {
		assert.Equal(t, http.StatusAccepted, variant(`{`, `{"metadata": {"networking.k8s.io/`+key+`": "2"},`), key)
	}
	w.emit("web", "last")
	w.letters(1, "last")
	assert.Len(t, w.inbox.Letters("down"), 6)
}

func TestAFailedDeliveryIsToldAndIsNoRepeat(t *testing.T) {
	w := newTenant(t)
	w.apply(`Secret hook stringData: {address: "INBOX/s3cret-path"}`, `Provider out spec: {type: slack, secretRef: {name: hook}}`,
		`Alert all spec: {providerRef: {name: out}, eventSources: [{kind: Ingress, name: "*"}]}`)
	w.await("alert/all", v1.ReasonSucceeded)
	w.inbox.Refuse.Store(http.StatusBadRequest)
	assert.Equal(t, http.StatusAccepted, w.emit("web", "down"))
	assert.Equal(t, `A notification to the Provider "out" could not be delivered: the answer was 400 Bad Request`, w.warning("NotificationDispatchFailed"))

	w.inbox.Refuse.Store(0)
	assert.Equal(t, http.StatusAccepted, w.emit("web", "down"))
	w.letters(1, "down")
	assert.NotContains(t, leader.logged(), "s3cret-path")
	assert.NotContains(t, leader.logged(), "the inbox's own words")
}

func TestAFullQueueGives503AndHoldsUpNoOther(t *testing.T) {
	w := newTenant(t)
	dead := notifylab.NewInbox()
	defer dead.Close()
	dead.Refuse.Store(http.StatusBadGateway)
	w.apply(`Provider dead spec: {type: generic, address: "`+dead.URL+`"}`,
		`Alert dead spec: {providerRef: {name: dead}, eventSources: [{kind: Ingress, name: "*"}]}`)
	w.await("alert/dead", v1.ReasonSucceeded)
	const fit = 4
	for i := range fit {
		require.Equal(t, http.StatusAccepted, w.emit("web", fmt.Sprint(i, strings.Repeat("x", outbox.MaxBytes/fit-2048))))
	}
	w.alertAll()

	late := "late" + strings.Repeat("x", 8192)
	assert.Equal(t, http.StatusServiceUnavailable, w.emit("web", late))
	assert.Equal(t, http.StatusServiceUnavailable, w.emit("web", late), "the retry is no repeat")
	w.letters(1, "late")
	assert.Contains(t, w.warning("NotificationRefused"), "queue is full")
	assert.Contains(t, w.warning("NotificationDelayed"), "502")

	dead.Refuse.Store(0)
	w.eventually("room", func() bool { return w.emit("web", late) == http.StatusAccepted })
	_, err := dead.Await(fit+1, "")
	require.NoError(t, err)
	assert.Equal(t, http.StatusTooManyRequests, w.emit("web", late))
	assert.Len(t, w.inbox.Letters("late"), 1)
	assert.Len(t, dead.Letters("late"), 1)
}

func TestWhatIsQueuedWaitsForItsProviderToBeFixed(t *testing.T) {
	w := newTenant(t)
	w.apply(`Alert all spec: {providerRef: {name: out}, eventSources: [{kind: Ingress, name: "*"}]}`)
	w.await("alert/all", v1.ReasonProviderNotFound)
	assert.Equal(t, http.StatusAccepted, w.emit("web", "early"))
	w.apply(`Provider out spec: {type: generic, secretRef: {name: hook}}`)
	w.await("provider/out", v1.ReasonSecretUnavailable)
	assert.Contains(t, w.await("alert/all", v1.ReasonProviderNotReady).Ready.Message, `secrets "hook" not found`)

	w.apply(`Secret hook stringData: {address: "INBOX\n"}`)
	w.await("alert/all", v1.ReasonSucceeded)
	w.letters(1, "early")
}

func TestSuspendedAndDeletedSendNothing(t *testing.T) {
	w := newTenant(t)
	w.alertAll()
	w.apply(`Provider idle spec: {type: generic, address: "INBOX", suspend: true}`,
		`Alert to-idle spec: {providerRef: {name: idle}, eventSources: [{kind: Ingress, name: web}]}`,
		`Alert gone spec: {providerRef: {name: out}, eventSources: [{kind: Ingress, name: web}]}`)
	require.NoError(t, cluster.Remove(t.Context(), w.namespace, "alert/gone"))
	w.apply(`Alert paused spec: {providerRef: {name: out}, eventSources: [{kind: Ingress, name: web}], suspend: true}`)
	w.await("alert/paused", v1.ReasonSuspended)
	w.await("alert/to-idle", v1.ReasonProviderNotReady)

	assert.Equal(t, http.StatusAccepted, w.emit("web", "first"))
	w.emit("web", "last")
	w.letters(1, "last")
	assert.Len(t, w.inbox.Letters("first"), 1)
}

func TestLabelsMatchAlsoAfterDeletion(t *testing.T) {
	w := newTenant(t)
	w.ingress("cart", "shop")
	w.ingress("posts", "blog")
	w.apply(`Provider out spec: {type: generic, address: "INBOX"}`,
		`Alert shop spec: {providerRef: {name: out}, eventSources: [{kind: Ingress, name: "*", matchLabels: {team: shop}}]}`)
	w.await("alert/shop", v1.ReasonSucceeded)
	w.useStandby(restricted, notify.Options{})
	w.emit("cart", "living")
	w.letters(1, "living")

	require.NoError(t, cluster.Delete(t.Context(), w.namespace+"/cart"))
	w.ingress("new", "shop")
	for name, message := range map[string]string{"cart": "deleted", "new": "just made", "posts": "other team", "never": "unknown", "a/..": "odd"} {
		assert.Equal(t, http.StatusAccepted, w.emit(name, message))
	}
	summary := strings.Replace(notifylab.Event(w.namespace+"/posts", "summary"), "{", `{"otherNames": ["never", "cart"],`, 1)
	assert.Equal(t, http.StatusAccepted, w.post(w.replica.events, summary))

	require.NoError(t, w.replica.stop())
	var messages []string
	for _, letter := range w.inbox.Letters("") {
		var e event.Event
		require.NoError(t, json.Unmarshal([]byte(letter.Body), &e))
		messages = append(messages, e.Message)
	}
	assert.ElementsMatch(t, []string{"living", "deleted", "just made", "summary"}, messages)
}

func TestLabelsOfAnyKind(t *testing.T) {
	w := newTenant(t)
	require.NoError(t, cluster.Apply(t.Context(), w.namespace, `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, labels: {a: b}}}`))
	w.apply(`Provider out spec: {type: generic, address: "INBOX"}`,
		`Alert maps spec: {providerRef: {name: out}, eventSources: [{kind: ConfigMap, name: "*", matchLabels: {a: b}}]}`,
		`Alert pods spec: {providerRef: {name: out}, eventSources: [{kind: Pod, name: "*", matchLabels: {a: b}}]}`)
	w.await("alert/maps", v1.ReasonSucceeded)
	assert.Contains(t, w.await("alert/pods", v1.ReasonKindUnavailable).Ready.Message, "permission to list and watch pods")
	for _, kind := range []string{"Pod", "ConfigMap"} {
		body := fmt.Sprintf(`{"involvedObject": {"apiVersion": "v1", "kind": %q, "namespace": %q, "name": "settings"}}`, kind, w.namespace)
		assert.Equal(t, http.StatusAccepted, w.post(leader.events, body))
	}
	assert.Contains(t, w.letters(1, "")[0].Body, "ConfigMap")
}

func TestStoppingDeliversWhatWasAccepted(t *testing.T) {
	w := newTenant(t)
	w.alertAll()
	w.useStandby(restricted, notify.Options{})
	w.inbox.Refuse.Store(http.StatusServiceUnavailable)
	for i := range 20 {
		require.Equal(t, http.StatusAccepted, w.emit("web", fmt.Sprint("number ", i, ".")))
	}
	stopped := make(chan error)
	go func() { stopped <- w.replica.stop() }()
	w.eventually("draining", func() bool { return strings.Contains(w.replica.logged(), "Delivering what is queued") })
	require.Error(t, w.replica.Ready())
	w.inbox.Refuse.Store(0)
	require.NoError(t, <-stopped)

	letters := w.inbox.Letters("")
	require.Len(t, letters, 20)
	for i, letter := range letters {
		assert.Contains(t, letter.Body, fmt.Sprint("number ", i, "."))
	}
}

func TestAlertsGoOutWhileTheAPIServerIsAway(t *testing.T) {
	w := newTenant(t)
	w.ingress("web", "shop")
	w.apply(`Secret hook stringData: {address: "INBOX"}`, `Provider out spec: {type: generic, secretRef: {name: hook}}`,
		`Alert all spec: {providerRef: {name: out}, eventSources: [{kind: Ingress, name: "*", matchLabels: {team: shop}}]}`)
	relay, err := lab.StartRelay(cluster.Addr)
	require.NoError(t, err)
	t.Cleanup(relay.Close)
	config := rest.CopyConfig(restricted)
	config.Host = "https://" + relay.Addr()
	w.useStandby(config, notify.Options{})
	w.emit("web", "before")
	w.letters(1, "before")

	relay.Block()
	time.Sleep(1100 * time.Millisecond) // the Secret is due to be read again
	assert.Equal(t, http.StatusAccepted, w.emit("web", "during"))
	w.letters(1, "during")
	assert.Equal(t, http.StatusServiceUnavailable, w.emit("unseen", "its labels cannot be had"))
}

func TestIdentity(t *testing.T) {
	w := newTenant(t)
	w.alertAll()
	w.apply(`Provider out spec: {type: generic, address: "INBOX/hook", serviceAccountName: refused}`)
	assert.Equal(t, "not entitled", w.await("provider/out", v1.ReasonIdentityUnavailable).Ready.Message)
	w.emit("web", "down")
	assert.Contains(t, w.warning("NotificationDelayed"), "not entitled")
	assert.Empty(t, w.inbox.Letters(""))

	w.apply(`Provider out spec: {type: generic, address: "INBOX/hook", serviceAccountName: caller}`)
	assert.Equal(t, "Bearer caller for "+w.inbox.URL+"/hook", w.letters(1, "down")[0].Header.Get("Authorization"))

	require.NoError(t, cluster.Remove(t.Context(), w.namespace, "provider/out"))
	w.eventually("forgotten", func() bool { _, ok := identities.forgotten.Load(w.namespace + "/out"); return ok })
	w.await("alert/all", v1.ReasonProviderNotFound)
}
