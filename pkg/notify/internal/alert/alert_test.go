package alert

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/event"
)

const onWeb = `eventSources: [{kind: Ingress, name: web}]`

func rule(t *testing.T, namespace, spec string, trusted bool) *Rule {
	a := &v1.Alert{}
	a.Namespace = namespace
	require.NoError(t, yaml.UnmarshalStrict([]byte("{"+spec+"}"), &a.Spec))
	return Compile(a, trusted)
}

func published() *event.Event {
	return &event.Event{
		InvolvedObject: event.Object{APIVersion: "networking.k8s.io/v1", Kind: "Ingress", Namespace: "shop", Name: "web"},
		OtherNames:     []string{"cart"}, Severity: event.Info, Message: "a.example.com was published",
	}
}

func labels(name string) (map[string]string, error) {
	return map[string]string{"app": name, "team": "shop"}, nil
}

func matches(t *testing.T, r *Rule, e *event.Event) int {
	x := NewIndex()
	x.Set("key", r)
	matched, err := x.Match(e, labels)
	require.NoError(t, err)
	return len(matched)
}

func TestMatching(t *testing.T) {
	for _, spec := range []string{
		onWeb,
		`eventSources: [{kind: ingress, name: "*", apiVersion: other/v9}]`,
		`eventSources: [{kind: Ingress, name: web}, {kind: Ingress, name: "*"}, {kind: Ingress, name: cart}]`,
		`eventSources: [{kind: Ingress, name: cart}]`,
		`eventSources: [{kind: Ingress, name: "*", matchLabels: {team: shop, app: cart}}]`,
		`eventSources: [{kind: Ingress, name: "*", matchLabels: {team: blog}}, {kind: Ingress, name: web}]`,
		onWeb + `, inclusionList: [removed, "publish"], exclusionList: ["^published"]`,
	} {
		assert.Equal(t, 1, matches(t, rule(t, "shop", spec, true), published()), spec)
	}
	for _, spec := range []string{
		`eventSources: [{kind: Service, name: "*"}]`,
		`eventSources: [{kind: Ingress, name: we}]`,
		`eventSources: [{kind: Ingress, name: "*", namespace: blog}]`,
		`eventSources: [{kind: Ingress, name: "*", matchLabels: {team: shop, tier: ""}}]`,
		`eventSources: [{kind: Ingress, name: web, matchLabels: {app: cart}}]`,
		onWeb + `, eventSeverity: error`,
		onWeb + `, suspend: true`,
		onWeb + `, inclusionList: [removed]`,
		onWeb + `, inclusionList: [published], exclusionList: ["example"]`,
		onWeb + `, exclusionList: ["("]`,
		onWeb + `, inclusionList: ["("]`,
	} {
		assert.Zero(t, matches(t, rule(t, "shop", spec, true), published()), spec)
	}

	failed := published()
	failed.Severity = event.Error
	for _, severity := range []string{"info", "error"} {
		assert.Equal(t, 1, matches(t, rule(t, "shop", onWeb+", eventSeverity: "+severity, true), failed))
	}
}

func TestOtherNamespaces(t *testing.T) {
	const foreign = `eventSources: [{kind: Ingress, name: "*", namespace: shop}]`
	assert.Zero(t, matches(t, rule(t, "ops", onWeb, true), published()))
	assert.Equal(t, 1, matches(t, rule(t, "ops", foreign, true), published()))
	assert.Zero(t, matches(t, rule(t, "ops", foreign, false), published()))
	assert.Equal(t, 1, matches(t, rule(t, "shop", foreign, false), published()))
}

func TestTheWholeClusterAndObjectsInNoNamespace(t *testing.T) {
	const everywhere = `eventSources: [{kind: Ingress, name: "*", namespace: "*"}, {kind: Node, name: "*"}]`
	node := &event.Event{InvolvedObject: event.Object{APIVersion: "v1", Kind: "Node", Name: "worker"}}
	for _, e := range []*event.Event{published(), node} {
		assert.Equal(t, 1, matches(t, rule(t, "ops", everywhere, true), e))
		assert.Zero(t, matches(t, rule(t, "ops", everywhere, false), e))
	}
}

func TestUnreadableLabelsHoldUpOnlyTheRulesThatNeedThem(t *testing.T) {
	x, plain := NewIndex(), rule(t, "shop", onWeb, true)
	x.Set("labelled", rule(t, "shop", `eventSources: [{kind: Ingress, name: "*", matchLabels: {a: b}}]`, true))
	x.Set("plain", plain)
	away := func(string) (map[string]string, error) { return nil, errors.New("away") }
	matched, err := x.Match(published(), away)
	require.Error(t, err)
	assert.Equal(t, []*Rule{plain}, matched)

	x.Set("labelled", nil)
	x.Set("plain", rule(t, "shop", onWeb+", suspend: true", true))
	matched, err = x.Match(published(), away)
	require.NoError(t, err)
	assert.Empty(t, matched)
	assert.Empty(t, x.sources)
}

func TestMetadata(t *testing.T) {
	e := published()
	e.Metadata = map[string]string{
		"event.toolkit.fluxcd.io/owner": "object", "event.toolkit.fluxcd.io/env": "object",
		"networking.k8s.io/zone": "sender", "networking.k8s.io/token": "x", "networking.k8s.io/digest": "x", "networking.k8s.io/checksum": "x",
		"other.example.com/key": "x", "bare": "x",
	}
	merged, clashes := rule(t, "shop", `summary: old, eventMetadata: {env: alert, zone: alert, summary: alert, team: alert}`, true).Metadata(e)
	assert.Equal(t, map[string]string{"owner": "object", "env": "alert", "team": "alert", "summary": "old", "zone": "sender"}, merged)
	assert.Equal(t, []string{"env", "summary", "zone"}, clashes)
}
