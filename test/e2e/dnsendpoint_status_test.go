package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"github.com/hostmaster-dns/hostmaster/test/lab/apiserver"
)

// statusWorld is a world with the chart's DNSEndpoint CRD in an API group of its own, so that the
// API server's counts of requests are this test's alone. The binary has only the documented permissions.
type statusWorld struct {
	*world
	group   string
	client  dynamic.Interface
	objects dynamic.ResourceInterface
}

func newStatusWorld(t *testing.T, withConditions bool) *statusWorld {
	w := &statusWorld{world: newWorld(t, startBIND(t))}
	w.group = "dns" + w.suffix + ".example.com"
	w.client = dynamic.NewForConfigOrDie(w.cluster.Config)
	w.objects = w.client.Resource(schema.GroupVersionResource{Group: w.group, Version: "v1alpha1", Resource: "dnsendpoints"}).Namespace(w.real("shop"))
	w.install(withConditions)

	account, err := w.cluster.ServiceAccount(t.Context(), w.real("shop"), "dns",
		apiserver.Right{Namespace: w.real("shop"), Group: w.group, Resource: "dnsendpoints", Verbs: []string{"get", "list", "watch"}},
		apiserver.Right{Namespace: w.real("shop"), Group: w.group, Resource: "dnsendpoints/status", Verbs: []string{"update"}})
	require.NoError(t, err)
	w.use("--kubeconfig="+account.Kubeconfig, "--namespace=shop", "--source=crd", "--crd-source-apiversion="+w.group+"/v1alpha1")
	return w
}

// install applies the CRD. Without conditions it is like ExternalDNS's, whose status prunes them.
func (w *statusWorld) install(withConditions bool) {
	data, err := os.ReadFile("../../deploy/chart/files/dnsendpoint-crd.yaml")
	require.NoError(w, err)
	text := strings.ReplaceAll(string(data), "externaldns.k8s.io", w.group)
	if !withConditions {
		text, _, _ = strings.Cut(text, "              conditions:\n")
	}
	crds := w.client.Resource(schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"})
	require.NoError(w, w.applyYAML(crds, "dnsendpoints."+w.group, text))
	until(w.T, "the CRD is served", func() bool {
		described, err := w.cluster.Client.RESTClient().Get().AbsPath("/openapi/v3/apis", w.group, "v1alpha1").DoRaw(w.Context())
		_, listErr := w.objects.List(w.Context(), metav1.ListOptions{})
		return err == nil && listErr == nil && strings.Contains(string(described), "Ready says") == withConditions
	})
}

func (w *statusWorld) applyYAML(to dynamic.ResourceInterface, name, text string, subresources ...string) error {
	data, err := yaml.YAMLToJSON([]byte(text))
	require.NoError(w, err)
	_, err = to.Patch(w.Context(), name, types.ApplyPatchType, data, metav1.PatchOptions{FieldManager: "test"}, subresources...)
	return err
}

// apply sets the rest of an object, such as its spec.
func (w *statusWorld) apply(name, rest string, subresources ...string) {
	w.Helper()
	text := fmt.Sprintf("{apiVersion: %s/v1alpha1, kind: DNSEndpoint, metadata: {name: %s}, %s}", w.group, name, rest)
	require.NoError(w, w.applyYAML(w.objects, name, text, subresources...))
}

func (w *statusWorld) point(name, address string) {
	w.Helper()
	w.apply(name, fmt.Sprintf("spec: {endpoints: [{dnsName: %s.example.com, recordType: A, targets: [%s]}]}", name, address))
}

// status returns the observed generation, and then each condition as TYPE=STATUS/REASON/GENERATION.
func (w *statusWorld) status(name string) (summary, messages string) {
	object, err := w.objects.Get(w.Context(), name, metav1.GetOptions{})
	require.NoError(w, err)
	observed, _, _ := unstructured.NestedInt64(object.Object, "status", "observedGeneration")
	summary = strconv.FormatInt(observed, 10)
	conditions, _, _ := unstructured.NestedSlice(object.Object, "status", "conditions")
	for _, item := range conditions {
		c := item.(map[string]any)
		summary += fmt.Sprintf(" %v=%v/%v/%v", c["type"], c["status"], c["reason"], c["observedGeneration"])
		messages += fmt.Sprint(c["message"])
	}
	return summary, messages
}

func (w *statusWorld) awaitStatus(name, want string) {
	w.Helper()
	until(w.T, name+" has the status "+want, func() bool {
		got, _ := w.status(name)
		return got == want
	})
}

// statusUpdates counts the requests to update a status, also those that changed nothing.
func (w *statusWorld) statusUpdates() int { return w.requests(`subresource="status",verb="PUT"`) }

// requests counts those for the test's API group whose metric has these labels.
func (w *statusWorld) requests(labels string) (total int) {
	metrics, err := w.cluster.Client.RESTClient().Get().AbsPath("/metrics").DoRaw(w.Context())
	require.NoError(w, err)
	series := regexp.MustCompile(`(?m)^apiserver_request_total\{.*group="` + w.group + `".*` + labels + `.* (\d+)$`)
	for _, match := range series.FindAllStringSubmatch(string(metrics), -1) {
		count, _ := strconv.Atoi(match[1])
		total += count
	}
	return total
}

func TestDNSEndpointStatus(t *testing.T) {
	t.Parallel()
	w := newStatusWorld(t, true)
	w.plant("taken.example.com 300 A 203.0.113.7")
	w.point("web", "192.0.2.1")
	w.point("taken", "192.0.2.1")
	w.apply("empty", "spec: {}")
	w.apply("web", `status: {conditions: [{type: Checked, status: "True", reason: ByOthers, observedGeneration: 1}]}`, "status")

	w.once(0, "--dry-run")
	assert.Zero(t, w.statusUpdates())

	w.once(0)
	assert.Equal(t, 3, w.statusUpdates())
	w.awaitStatus("web", "1 Checked=True/ByOthers/1 Ready=True/Published/1")
	w.awaitStatus("empty", "1 Ready=True/Published/1")
	summary, message := w.status("taken")
	assert.Equal(t, "0 Ready=False/NotOwned/1", summary)
	assert.NotContains(t, message, "203.0.113.7", "that value is someone else's")

	const readsOfOne = `subresource="",verb="GET"`
	before := w.requests(readsOfOne)
	w.once(0)
	assert.Equal(t, 1, w.requests(readsOfOne)-before, "a restart reads again only the object that is not ready")

	w.start("--interval=1s")
	w.point("web", "192.0.2.1000")
	w.awaitStatus("web", "1 Checked=True/ByOthers/1 Ready=False/Invalid/2")
	w.point("web", "192.0.2.2")
	w.awaitStatus("web", "3 Checked=True/ByOthers/1 Ready=True/Published/3")
	w.want("web.example.com A 192.0.2.2", "taken.example.com A 203.0.113.7")

	w.edit([]string{"taken.example.com 300 A 203.0.113.7"}, nil)
	w.awaitStatus("taken", "1 Ready=True/Published/1")
}

func TestDNSEndpointStatusWithoutConditions(t *testing.T) {
	t.Parallel()
	const objects = 60 // enough to be listed, and not read one by one
	w := newStatusWorld(t, false)
	for i := range objects {
		w.point(fmt.Sprint("w", i), "192.0.2.1")
	}
	w.point("bad", "192.0.2.1000")
	w.sync()
	assert.Equal(t, objects, w.statusUpdates(), "one for each that is in DNS, and none after the restart")
	w.awaitStatus("w7", "1")
	w.awaitStatus("bad", "0")

	w.install(true)
	w.sync()
	assert.Equal(t, 2*objects+1, w.statusUpdates())
	w.awaitStatus("w7", "1 Ready=True/Published/1")
}
