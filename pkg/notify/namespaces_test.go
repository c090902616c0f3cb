package notify_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
)

// neighbour returns a tenant with the same inbox in another namespace.
func (w *tenant) neighbour(namespace string) *tenant {
	other := *w
	other.namespace = namespace
	return &other
}

func TestATenantReachesOnlyItsOwnNamespace(t *testing.T) {
	w, start := newTenant(t), time.Now()
	other := w.neighbour(w.namespace + "-other")
	w.ingress("web", "")
	other.ingress("web", "")
	references := `[{kind: Ingress, name: web, namespace: ` + other.namespace + `}, {kind: Ingress, name: web}]`
	w.apply(`Secret key stringData: {token: abc}`, `Receiver in spec: {type: generic, secretRef: {name: key}, resources: `+references+`}`,
		`Provider out spec: {type: generic, address: "INBOX"}`, `Alert all spec: {providerRef: {name: out}, eventSources: `+references+`}`)

	w.eventually("its own Ingress is annotated", func() bool {
		w.post(leader.receiver+w.path("abc"), "")
		return len(w.touched(start)) > 0
	})
	require.Empty(t, other.touched(start))
	assert.Contains(t, w.await("receiver/in", v1.ReasonAccessDenied).Ready.Message, "--trusted-namespace")
	assert.Contains(t, w.await("alert/all", v1.ReasonAccessDenied).Ready.Message, "--trusted-namespace")
	other.emit("web", "foreign")
	w.emit("web", "own")
	w.letters(1, "own")
	assert.Empty(t, w.inbox.Letters("foreign"))

	for i, reference := range []string{`{kind: Ingress, name: web, namespace: "*"}`, `{kind: Node, name: worker}`} {
		w.apply(fmt.Sprintf(`Alert wide%d spec: {providerRef: {name: out}, eventSources: [%s]}`, i, reference),
			fmt.Sprintf(`Receiver wide%d spec: {type: generic, secretRef: {name: key}, resources: [%s]}`, i, reference))
		w.await(fmt.Sprint("alert/wide", i), v1.ReasonAccessDenied)
		w.await(fmt.Sprint("receiver/wide", i), v1.ReasonAccessDenied)
	}
}

func TestATrustedNamespaceReachesTheWholeCluster(t *testing.T) {
	shop, start := newTenant(t), time.Now()
	blog, platform, inDefault := shop.neighbour(shop.namespace+"-blog"), shop.neighbour("platform"), shop.neighbour("default")
	shop.ingress("gateway", "")
	blog.ingress("gateway", "")
	blog.ingress("labelled", "platform")
	blog.ingress("plain", "")
	nodes := cluster.Client.CoreV1().Nodes()
	_, err := nodes.Create(t.Context(), &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "worker"}}, metav1.CreateOptions{})
	require.NoError(t, err)
	const references = `[{kind: Ingress, name: gateway, namespace: "*"}, {kind: Node, name: worker},
		{kind: Ingress, name: "*", namespace: "*", matchLabels: {team: platform}}]`

	assert.Equal(t, http.StatusOK, platform.post(platform.receive(`type: generic, resources: `+references, v1.ReasonSucceeded), ""))
	assert.Equal(t, []string{"gateway"}, shop.touched(start))
	assert.Equal(t, []string{"gateway", "labelled"}, blog.touched(start))
	node, err := nodes.Get(t.Context(), "worker", metav1.GetOptions{})
	require.NoError(t, err)
	assert.Contains(t, node.Annotations, v1.RequestedAtAnnotation)

	const provider = `Provider out spec: {type: generic, address: "INBOX"}`
	platform.apply(provider, `Alert all spec: {providerRef: {name: out}, eventSources: `+references+`}`)
	inDefault.apply(provider, `Alert nodes spec: {providerRef: {name: out}, eventSources: [{kind: Node, name: "*"}, {kind: Service, name: "*"}]}`)
	platform.await("alert/all", v1.ReasonSucceeded)
	inDefault.await("alert/nodes", v1.ReasonAccessDenied)
	blog.emit("plain", "unwanted")
	shop.emit("gateway", "wanted by name")
	blog.emit("labelled", "wanted by label")
	shop.post(leader.events, `{"involvedObject": {"kind": "Node", "name": "worker"}, "message": "wanted of a node"}`)
	shop.post(leader.events, `{"involvedObject": {"kind": "Service", "name": "web"}, "message": "wanted in default"}`)
	shop.letters(4, `"wanted`)
	assert.Len(t, shop.inbox.Letters("of a node"), 1)
	assert.Empty(t, shop.inbox.Letters("unwanted"))
}
