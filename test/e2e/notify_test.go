package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
	"github.com/hostmaster-dns/hostmaster/test/lab"
	"github.com/hostmaster-dns/hostmaster/test/lab/notifylab"
)

// notifyWorld is a world that has the CRDs, and an inbox for Providers.
type notifyWorld struct {
	*world
	resources *notifylab.Cluster
	inbox     *notifylab.Inbox
}

// withNotify adds those to a world.
func withNotify(w *world) *notifyWorld {
	w.Helper()
	resources, err := notifylab.Install(w.Context(), w.cluster)
	require.NoError(w, err)
	n := &notifyWorld{world: w, resources: resources, inbox: notifylab.NewInbox()}
	w.Cleanup(n.inbox.Close)
	return n
}

// noDNS is the backend of a world in which nothing is published.
type noDNS struct{ backend }

func (noDNS) Flags() []string { return nil }

func onNotify(t *testing.T) *notifyWorld {
	t.Parallel()
	return withNotify(newWorld(t, noDNS{}))
}

// notifier is one run of `hostmaster notify`. Its url is that of the probes.
type notifier struct {
	*process
	events, receiver, metrics string
}

// launchNotify starts it in the namespace shop alone, so that it leaves other tests' resources be.
func (w *notifyWorld) launchNotify(flags ...string) *notifier {
	w.Helper()
	addr := func() string { return lab.Loopback(lab.Port()) }
	events, receiver, health, metrics := addr(), addr(), addr(), addr()
	p := launch(w.T, mapped(withFlags([]string{
		"notify", "--kubeconfig=" + w.cluster.Kubeconfig, "--watch-all-namespaces=false", "RUNTIME_NAMESPACE=shop",
		"--events-addr=" + events, "--receiverAddr=" + receiver, "--health-addr=" + health, "--metrics-addr=" + metrics,
	}, flags...), w.real)...)
	p.url = "http://" + health
	return &notifier{process: p, events: "http://" + events, receiver: "http://" + receiver, metrics: "http://" + metrics}
}

// startNotify also waits until it is ready.
func (w *notifyWorld) startNotify(flags ...string) *notifier {
	w.Helper()
	n := w.launchNotify(flags...)
	n.get("/readyz")
	return n
}

// declare applies an object, given as its kind, its ID and the rest of a YAML map.
func (w *notifyWorld) declare(kind, id, format string, args ...any) {
	w.Helper()
	namespace, name, _ := strings.Cut(w.real(id), "/")
	manifest := fmt.Sprintf("{kind: %s, metadata: {name: %s}, %s}", kind, name, fmt.Sprintf(format, args...))
	require.NoError(w, w.resources.Apply(w.Context(), namespace, manifest))
}

// reason waits until one of our objects in shop, given as kind/name, has this reason.
func (w *notifyWorld) reason(id, reason string) notifylab.Status {
	w.Helper()
	status, err := w.resources.Await(w.Context(), w.real("shop"), id, reason)
	require.NoError(w, err)
	return status
}

// alertOn sends the events of a namespace's Ingresses to the inbox, by a Provider out and an Alert all.
func (w *notifyWorld) alertOn(namespace string) {
	w.Helper()
	w.declare("Secret", namespace+"/out", `stringData: {address: %q}`, w.inbox.URL)
	w.declare("Provider", namespace+"/out", `spec: {type: slack, secretRef: {name: out}}`)
	w.declare("Alert", namespace+"/all", `spec: {providerRef: {name: out}, eventSources: [{kind: Ingress, name: "*"}]}`)
}

func (w *notifyWorld) post(url, body string, headers ...string) int {
	w.Helper()
	status, err := notifylab.Post(w.Context(), url, body, headers...)
	require.NoError(w, err)
	return status
}

// emit posts an event about an Ingress, and returns the status.
func (w *notifyWorld) emit(to *notifier, id, message string) int {
	w.Helper()
	return w.post(to.events, notifylab.Event(w.real(id), message))
}

// letter waits for a text to reach the inbox, and returns the body that holds it.
func (w *notifyWorld) letter(text string) string {
	w.Helper()
	letters, err := w.inbox.Await(1, text)
	require.NoError(w, err)
	return shortNames(letters[0].Body)
}

func TestAConflictArrivesInSlack(t *testing.T) {
	base, _ := onBIND(t)
	w := withNotify(base)
	w.alertOn("shop")
	n := w.startNotify(w.account("notify", notifylab.Permissions(w.real("shop"))...))
	w.reason("alert/all", v1.ReasonSucceeded)
	w.put(web("blog/posts", "www.example.com", "192.0.2.10"))
	w.start("--events-addr=" + n.events)
	w.await("www.example.com A 192.0.2.10")

	w.put(web("shop/cart", "www.example.com", "192.0.2.20"))
	var message struct {
		Username    string
		Attachments []struct {
			Color, Text string
			Author      string `json:"author_name"`
			Fields      []struct{ Title, Value string }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(w.letter("danger")), &message))
	require.Len(t, message.Attachments, 1)
	got := message.Attachments[0]
	assert.Equal(t, "hostmaster", message.Username)
	assert.Equal(t, "danger", got.Color)
	assert.Equal(t, "ingress/cart.shop", got.Author)
	assert.Contains(t, got.Text, "www.example.com: ingress/blog/posts holds the name")
	assert.Contains(t, got.Fields, struct{ Title, Value string }{"host", "www.example.com"})
	w.want("www.example.com A 192.0.2.10")

	w.put(web("shop/cart", "cart.example.com", "192.0.2.20"))
	assert.Contains(t, w.letter("is over"), `"color":"good"`)
	assert.Empty(t, w.inbox.Letters("ingress/posts."), "the other namespace has no Alert")
}

func TestASignedWebhookRepairsARecord(t *testing.T) {
	base, _ := onBIND(t)
	w := withNotify(base)
	w.alertOn("shop")
	w.declare("Secret", "shop/key", `stringData: {token: abc}`)
	w.declare("Receiver", "shop/repair", `spec: {type: github, events: [push], secretRef: {name: key}, resources: [{kind: Ingress, name: cart}]}`)
	n := w.startNotify(w.account("notify", notifylab.Permissions(w.real("shop"))...), "--log-level=trace")
	path := w.reason("receiver/repair", v1.ReasonSucceeded).WebhookPath
	w.put(web("shop/cart", "cart.example.com", "192.0.2.10"))
	w.start("--interval=1h", "--events-addr="+n.events)
	w.await("cart.example.com A 192.0.2.10")
	w.letter("cart.example.com")

	for _, body := range []string{`{"after": "1"}`, `{"after": "2"}`} { // the annotation is first added, then changed
		push := func(token string) int {
			return w.post(n.receiver+path, body, "X-GitHub-Event", "push", "X-Hub-Signature-256", notifylab.Signature(token, body))
		}
		w.edit([]string{"cart.example.com 300 A 192.0.2.10"}, []string{"cart.example.com 300 A 192.0.2.66"})
		assert.Equal(t, http.StatusBadRequest, push("wrong"))
		w.hold(2*time.Second, "cart.example.com A 192.0.2.66")
		assert.Equal(t, http.StatusOK, push("abc"))
		w.await("cart.example.com A 192.0.2.10")
	}
	_, err := w.inbox.Await(3, "cart.example.com")
	require.NoError(t, err, "each repair is told")
	assert.Zero(t, n.count(strings.TrimPrefix(path, "/hook/")), "the path is in the log")
}
