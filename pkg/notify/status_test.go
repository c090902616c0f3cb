package notify_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
)

const (
	toOut   = `providerRef: {name: out}, eventSources: [{kind: Ingress, name: web}]`
	withKey = `type: github, secretRef: {name: key}`
	onWeb   = `resources: [{kind: Ingress, name: web}]`
)

func TestConditions(t *testing.T) {
	w := newTenant(t)
	w.apply(`Secret key stringData: {token: abc}`, `Secret blank stringData: {token: " \n"}`, `Provider out spec: {type: slack, address: "INBOX"}`)
	for i, c := range []struct {
		kind, spec, reason, message string
		stalled                     bool
	}{
		{"Alert", toOut, v1.ReasonSucceeded, `"out"`, false},
		{"Alert", toOut + `, exclusionList: [ok, "("]`, v1.ReasonInvalidRegexp, "spec.exclusionList[1]", true},
		{"Alert", `providerRef: {name: out}, eventSources: [{kind: Nonesuch, name: a, matchLabels: {a: b}}]`, v1.ReasonKindUnavailable, "no kind Nonesuch", false},
		{"Provider", `type: slack`, v1.ReasonInvalidConfiguration, "no address", false},
		{"Provider", `type: generic-hmac, address: "INBOX", secretRef: {name: blank}`, v1.ReasonInvalidConfiguration, "key token", false},
		{"Provider", `type: generic, address: "INBOX", certSecretRef: {name: none}`, v1.ReasonSecretUnavailable, `"none"`, false},
		{"Provider", `type: generic, address: "INBOX", proxySecretRef: {name: "a/b"}`, v1.ReasonSecretUnavailable, `"a/b"`, false},
		{"Provider", `type: generic, suspend: true`, v1.ReasonSuspended, "", false},
		{"Receiver", withKey + `, ` + onWeb, v1.ReasonSucceeded, "", false},
		{"Receiver", `type: gitlab, secretRef: {name: blank}, ` + onWeb, v1.ReasonTokenNotFound, "missing or empty", false},
		{"Receiver", `type: gitlab, secretRef: {name: none}, ` + onWeb, v1.ReasonTokenNotFound, "not found", false},
		{"Receiver", withKey + `, resourceFilter: "1 +", ` + onWeb, v1.ReasonInvalidCELExpression, "spec.resourceFilter", true},
		{"Receiver", withKey + `, resources: [{kind: Ingress, name: a, filter: "1"}]`, v1.ReasonInvalidCELExpression, "must be a bool", true},
		{"Receiver", withKey + `, resources: [{kind: Ingress, name: "*", matchLabels: {a: "b,c"}}]`, v1.ReasonInvalidLabels, "spec.resources[0]", true},
		{"Receiver", withKey + `, resources: [{kind: Node, name: a}]`, v1.ReasonAccessDenied, "cluster-scoped objects", true},
		{"Receiver", withKey + `, resources: [{kind: Deployment, apiVersion: batch/v1, name: a}]`, v1.ReasonKindUnavailable, "no kind Deployment", false},
	} {
		w.apply(fmt.Sprintf("%s case%d spec: {%s}", c.kind, i, c.spec))
		status := w.await(fmt.Sprintf("%s/case%d", strings.ToLower(c.kind), i), c.reason)
		assert.Contains(t, status.Ready.Message, c.message)
		assert.Equal(t, c.reason == v1.ReasonSucceeded, status.Ready.Status == metav1.ConditionTrue, c.spec)
		assert.Equal(t, c.stalled, meta.IsStatusConditionTrue(status.Conditions, v1.ConditionStalled), c.spec)
	}

	w.apply("Alert case1 spec: {" + toOut + "}")
	assert.Len(t, w.await("alert/case1", v1.ReasonSucceeded).Conditions, 1, "no longer stalled")
}

func TestRequestedAtHasAResourceCheckedAgain(t *testing.T) {
	w := newTenant(t)
	const manifest = `{kind: Provider, metadata: {name: out, annotations: {reconcile.fluxcd.io/requestedAt: %s}}, spec: {type: telegram}}`
	for _, at := range []string{"first", "second"} {
		require.NoError(t, cluster.Apply(t.Context(), w.namespace, fmt.Sprintf(manifest, at)))
		w.eventually(at, func() bool {
			return w.await("provider/out", v1.ReasonInvalidConfiguration).LastHandledReconcileAt == at
		})
	}
}

func TestTheAPIServerRefusesWhatCannotWork(t *testing.T) {
	w := newTenant(t)
	for object, want := range map[string]string{
		`Provider a spec: {type: smoke}`:                                                    "Unsupported value",
		`Provider a spec: {type: slack, timeout: "15"}`:                                     "spec.timeout",
		`Provider a spec: {type: slack, timeout: 0s}`:                                       "timeout must be above",
		`Provider a spec: {type: slack, interval: 99999999999999h}`:                         "spec.interval",
		`Alert a spec: {providerRef: {name: out}, eventSources: []}`:                        "at least 1 items",
		`Alert a spec: {` + toOut + `, eventSeverity: warning}`:                             "Unsupported value",
		`Alert a spec: {providerRef: {name: out}, eventSources: [{kind: A, name: "web*"}]}`: "name takes no pattern",
		`Receiver a spec: {type: github, ` + onWeb + `}`:                                    "spec.secretRef: Required",
		`Receiver a spec: {` + withKey + `, resources: [{kind: Ingress, name: "*"}]}`:       "needs matchLabels",
	} {
		assert.ErrorContains(t, w.try(object), want, object)
	}
}

func TestPrinterColumns(t *testing.T) {
	w := newTenant(t)
	w.alertAll()
	table, err := cluster.Client.RESTClient().Get().AbsPath("/apis", v1.Group, "v1/namespaces", w.namespace, "alerts").
		SetHeader("Accept", "application/json;as=Table;g=meta.k8s.io;v=v1").DoRaw(t.Context())
	require.NoError(t, err)
	assert.Contains(t, string(table), `"cells":["all","out","True","Succeeded",`)
}

func TestTheManifestsOfTheDocsAreValid(t *testing.T) {
	w := newTenant(t)
	for _, page := range []string{"setup.md", "resources.md"} {
		text, err := os.ReadFile("../../docs/notify/" + page)
		require.NoError(t, err)
		blocks := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(string(text), -1)
		require.NotEmpty(t, blocks, page)
		for _, block := range blocks {
			assert.NoError(t, cluster.Apply(t.Context(), w.namespace, block[1]), block[1])
		}
	}
}
