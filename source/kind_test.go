package source_test

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"
	framework "k8s.io/client-go/tools/cache/testing"
	"sigs.k8s.io/yaml"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/test/lab"
	"github.com/hostmaster-dns/hostmaster/test/lab/apiserver"
)

// door is a custom kind for these tests. Its host points at the address in the ConfigMap that it
// names, or at those of a pool of ConfigMaps, each of which also gets a name of its own.
type door struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Host string `json:"host"`
		Via  string `json:"via"`
		Pool string `json:"pool"`
	} `json:"spec"`
}

type balancer struct{ name, pool, address string }

// doorKind returns the kind in an API group of the test's own. reads counts the calls of Read.
func doorKind(group string, reads *atomic.Int32) source.AnyKind {
	balancers := &source.Dependency[corev1.ConfigMap, balancer]{
		Resource: source.Resource[corev1.ConfigMap]{Kind: "ConfigMap", Plural: "configmaps", Versions: list{"v1"}, BuiltIn: true},
		Reduce: func(m *corev1.ConfigMap, _ source.Annotations) balancer {
			return balancer{name: m.Name, pool: m.Namespace + "/" + m.Data["pool"], address: m.Data["address"]}
		},
		Index: func(b balancer) []string { return list{b.pool} },
	}
	return source.Kind[door]{
		Resource: source.Resource[door]{Group: group, Kind: "Door", Plural: "doors", Versions: list{"v1", "v1beta1"}},
		Needs:    []source.AnyDependency{balancers},
		Read: func(r *source.Reading, d *door) {
			reads.Add(1)
			hosts := []source.Item{{Value: d.Spec.Host, Field: "spec.host"}}
			hosts = append(hosts, r.PointTemplatePairs(hosts)...)
			found := r.TemplateTargets()
			if d.Spec.Via != "" {
				b, exists := balancers.Get(r, d.Namespace, d.Spec.Via)
				r.Link("ConfigMap "+d.Spec.Via, map[bool]string{false: "it does not exist"}[exists])
				found = append(found, source.Item{Value: b.address, Field: "data.address"})
			}
			var members []balancer
			if d.Spec.Pool != "" {
				members = balancers.Find(r, d.Namespace+"/"+d.Spec.Pool)
			}
			for _, b := range members {
				found = append(found, source.Item{Value: b.address, Field: "data.address"})
			}
			r.Point(hosts[:1], r.Annotation("target"), found)
			for _, b := range members {
				r.Point([]source.Item{{Value: b.name + "." + d.Spec.Host}}, source.Annotation{}, []source.Item{{Value: b.address}})
			}
		},
	}
}

func doorText(group, namespace, name, spec string) string {
	return fmt.Sprintf("---\n{apiVersion: %s/v1beta1, kind: Door, metadata: {namespace: %s, name: %s}, spec: {%s}}\n", group, namespace, name, spec)
}

func balancerText(namespace, name, data string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: %s}, data: {%s}}\n", namespace, name, data)
}

func parseObject(text string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(text), object); err != nil {
		panic(err)
	}
	return object
}

func (c cluster) clientFor(object *unstructured.Unstructured) dynamic.ResourceInterface {
	resource := object.GroupVersionKind().GroupVersion().WithResource(strings.ToLower(object.GetKind()) + "s")
	return dynamic.NewForConfigOrDie(c.Config).Resource(resource).Namespace(object.GetNamespace())
}

// apply waits for the kind to be served.
func (c cluster) apply(texts ...string) {
	for _, text := range texts {
		object := parseObject(text)
		require.NoError(c.t, lab.Await(func() error {
			_, err := c.clientFor(object).Apply(c.t.Context(), object.GetName(), object, metav1.ApplyOptions{FieldManager: "test"})
			return err
		}))
	}
}

func (c cluster) remove(text string) {
	object := parseObject(text)
	require.NoError(c.t, c.clientFor(object).Delete(c.t.Context(), object.GetName(), metav1.DeleteOptions{}))
}

func (c cluster) installDoors(group string) {
	c.apply(fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: doors.%s},
		spec: {group: %[1]s, scope: Namespaced, names: {kind: Door, plural: doors}, versions: [{name: v1beta1, served: true, storage: true,
		schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`, group))
}

// withStatuses is a Watcher that tells each status as the removal of a resource that describes it.
type withStatuses struct{ source.KindWatcher }

func (w withStatuses) Watch(ctx context.Context, update func(source.Update), synced func()) error {
	return w.WatchKinds(ctx, update, synced, func(s source.KindStatus) {
		text := fmt.Sprint("kind ", s.Kind, " ", list{"unread", "live", "stale"}[s.State])
		if s.AllFilteredOut {
			text += " filtered"
		}
		if s.Err != nil {
			text += ": " + s.Err.Error()
		}
		update(source.Update{Resource: text})
	})
}

func status(text string) string { return "found kind " + text + " gone" }

func TestAChangedDependencyReachesJustItsReaders(t *testing.T) {
	c := sharedCluster(t)
	const group, ns = "reach.test", "reach"
	c.installDoors(group)
	c.apply(doorText(group, ns, "plain", "host: plain.test"), doorText(group, ns, "odd", "host: odd.test, via: [1]"),
		balancerText(ns, "one", "address: 192.0.2.1, pool: blue"), balancerText(ns, "two", "address: 192.0.2.2"))
	var reads, requests atomic.Int32
	config := c.altered(func(r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "configmaps") {
			requests.Add(1)
		}
	})
	objects := fromConfig(config, source.Options{Kinds: []source.AnyKind{doorKind(group, &reads)}, Namespaces: list{ns}})
	r := record(t, objects)
	r.expect("found door/reach/odd problem", "found door/reach/plain [plain.test] []", "synced")
	assert.Equal(t, &endpoint.ObjectType{APIVersion: group + "/v1beta1", Kind: "Door"}, r.claim("door/reach/plain").Object)
	assert.Zero(t, requests.Load(), "nothing has looked a ConfigMap up")

	c.apply(doorText(group, ns, "a", "host: a.test, via: one"))
	r.expect("seen door/reach/a [a.test] [192.0.2.1]")
	c.apply(doorText(group, ns, "b", "host: b.test, via: two"), doorText(group, ns, "pool", "host: pool.test, pool: blue"))
	r.expectInAnyOrder("seen door/reach/b [b.test] [192.0.2.2]", "seen door/reach/pool [one.pool.test pool.test] [192.0.2.1]")

	before := reads.Load()
	c.apply(balancerText(ns, "one", "address: 192.0.2.1, pool: blue, unread: x"), balancerText(ns, "two", "address: 192.0.2.3"))
	r.expect("seen door/reach/b [b.test] [192.0.2.3]")
	assert.Equal(t, before+1, reads.Load())

	c.apply(balancerText(ns, "three", "address: 192.0.2.4, pool: blue"))
	r.expect("seen door/reach/pool [pool.test] [192.0.2.1 192.0.2.4]")
	assert.Equal(t, list{"pool.test A 192.0.2.1,192.0.2.4", "one.pool.test A 192.0.2.1", "three.pool.test A 192.0.2.4"},
		lines(r.claim("door/reach/pool").Endpoints()))

	c.remove(balancerText(ns, "two", ""))
	r.expect("seen door/reach/b [b.test] []")
	traces := must(objects.Explain(t.Context(), "door/reach/b"))
	require.Len(t, traces, 1)
	assert.Equal(t, []source.Link{{To: "ConfigMap two", Broken: "it does not exist"}}, traces[0].Links)

	c.apply(doorText(group, ns, "a", "host: a.test"))
	r.expect("seen door/reach/a [a.test] []")
	c.remove(doorText(group, ns, "b", ""))
	r.expect("seen door/reach/b gone")

	file := filepath.Join(t.TempDir(), "change.yaml")
	write(t, file, balancerText(ns, "three", "address: 192.0.2.4")+doorText(group, ns, "new", "host: new.test, via: three"))
	assert.Equal(t, list{"seen door/reach/new [new.test] [192.0.2.4]", "seen door/reach/pool [one.pool.test pool.test] [192.0.2.1]", "synced"},
		record(t, must(objects.Overlay(source.OverlayOptions{Paths: list{file}}))).take(7)[4:])
}

func TestAKindThatCannotBeReadHoldsUpNoOtherAndStartsByItself(t *testing.T) {
	c := sharedCluster(t)
	const group, ns = "late.test", "late"
	c.put(site(ns+"/web", "www.test"))
	c.apply(balancerText(ns, "one", "address: 192.0.2.1"))
	read := func(group, resource string) apiserver.Right {
		return apiserver.Right{Namespace: ns, Group: group, Resource: resource, Verbs: list{"list", "watch"}}
	}
	config := c.configFor("late", apiserver.ReadIngresses(ns), read(group, "doors"))
	doors := doorKind(group, &atomic.Int32{})
	assert.ErrorContains(t, startError(t, fromConfig(config, source.Options{Kinds: []source.AnyKind{doors}, Namespaces: list{ns}})), "install its CRD")

	objects := fromConfig(config, source.Options{Kinds: []source.AnyKind{source.Ingress(), doors}, Namespaces: list{ns}})
	r := record(t, withStatuses{objects})
	r.expect("found ingress/late/web [www.test] []", status("ingress live"))
	assert.Regexp(t, "kind door unread: cannot list doors.late.test .* install its CRD", r.take(1)[0])
	r.expect("synced")
	src := must(source.NewSource(t.Context(), objects, source.Options{}))
	_, err := src.Endpoints(t.Context())
	require.ErrorContains(t, err, "doors.late.test")

	c.installDoors(group)
	r.takeUntil(status("door live"))
	c.apply(doorText(group, ns, "a", "host: a.test, via: one"))
	r.expect("seen door/late/a problem")
	assert.Regexp(t, "kind door stale: .* cannot list configmaps in namespace late .* RBAC", r.take(1)[0])
	assert.NotContains(t, r.claim("door/late/a").Problem, "serviceaccount")

	c.configFor("late", read("", "configmaps"))
	assert.Contains(t, r.takeUntil(status("door live")), "found door/late/a [a.test] [192.0.2.1]")
	require.NoError(t, lab.Await(func() error {
		_, err := src.Endpoints(t.Context())
		return err
	}))
}

func TestKindsShareAnInformer(t *testing.T) {
	c := sharedCluster(t)
	c.put(site("share/web", "www.test"))
	second := source.Ingress()
	second.Label = "second"
	var listings atomic.Int32
	config := c.altered(func(r *http.Request) {
		if r.URL.Query().Get("limit") == "250" {
			listings.Add(1)
		}
	})
	r := record(t, fromConfig(config, source.Options{Kinds: []source.AnyKind{source.Ingress(), second}, Namespaces: list{"share"}}))
	r.expect("found ingress/share/web [www.test] []", "found second/share/web [www.test] []", "synced")
	assert.EqualValues(t, 1, listings.Load())
}

func TestAllFilteredOut(t *testing.T) {
	c := sharedCluster(t)
	ing := site("filtered/web", "www.test")
	c.put(ing)
	here := list{"filtered"}
	namespaced := c.configFor("filtered", apiserver.ReadIngresses("filtered"), apiserver.ReadIngresses("typo"))
	for want, objects := range map[string][]*source.Objects{
		"ingress live filtered": {
			fromConfig(c.Config, source.Options{Namespaces: list{"typo"}}),
			fromConfig(c.Config, source.Options{LabelFilter: "typo"}),
			fromConfig(namespaced, source.Options{Namespaces: here, LabelFilter: "typo"}),
			fromConfig(namespaced, source.Options{Namespaces: here, IngressClasses: list{"typo"}}),
		},
		"ingress live": {fromConfig(namespaced, source.Options{Namespaces: list{"typo"}})},
	} {
		for _, o := range objects {
			record(t, withStatuses{o}).expect(status(want), "synced")
		}
	}

	r := record(t, withStatuses{fromConfig(namespaced, source.Options{Namespaces: here, LabelFilter: "dns"})})
	r.takeUntil("synced")
	ing.Labels = set{"dns": "on"}
	c.put(ing)
	r.expect("seen ingress/filtered/web [www.test] []", status("ingress live"))
	ing.Labels = nil
	c.put(ing)
	r.expect("seen ingress/filtered/web gone", status("ingress live filtered"))
}

func TestManifestsFeedEveryKind(t *testing.T) {
	t.Parallel()
	const group = "files.test"
	dir := t.TempDir()
	write(t, filepath.Join(dir, "doors.yaml"), doorText(group, "a", "via", "host: via.test, via: one, unread: 1")+doorText(group, "a", "pairs", ""))
	write(t, filepath.Join(dir, "maps.yaml"), balancerText("a", "one", "address: 192.0.2.1")+manifest("ignored", "www.test"))
	r := record(t, must(source.FromManifests(list{dir}, source.Options{
		Kinds:               []source.AnyKind{doorKind(group, &atomic.Int32{})},
		TargetTemplates:     list{"{{if .Spec.Via}}192.0.2.9{{end}}"},
		FQDNTargetTemplates: list{"{{.Name}}.{{.Kind}}.test:2001:db8::1"},
	})))
	r.expect("found door/a/pairs [pairs.door.test] [2001:db8::1]", "found door/a/via [via.test] [192.0.2.1 192.0.2.9]", "synced")
	write(t, filepath.Join(dir, "maps.yaml"), balancerText("a", "one", "address: 192.0.2.2"))
	r.expect("seen door/a/via [via.test] [192.0.2.2 192.0.2.9]")
}

func TestInformersFeedEveryKind(t *testing.T) {
	t.Parallel()
	const group = "informers.test"
	informers := map[schema.GroupResource]cache.SharedInformer{}
	start := func(resource schema.GroupResource, text string) *framework.FakeControllerSource {
		objects := framework.NewFakeControllerSource()
		t.Cleanup(objects.Shutdown)
		objects.Add(parseObject(text))
		informer := cache.NewSharedInformer(objects, &unstructured.Unstructured{}, 0)
		go informer.RunWithContext(t.Context())
		informers[resource] = informer
		return objects
	}
	start(schema.GroupResource{Group: group, Resource: "doors"}, doorText(group, "a", "via", "host: via.test, via: one"))
	balancers := start(schema.GroupResource{Resource: "configmaps"}, balancerText("a", "one", "address: 192.0.2.1"))
	r := record(t, must(source.FromInformers(informers, source.Options{Kinds: []source.AnyKind{doorKind(group, &atomic.Int32{})}})))
	r.expect("found door/a/via [via.test] [192.0.2.1]", "synced")
	balancers.Modify(parseObject(balancerText("a", "one", "address: 192.0.2.2")))
	r.expect("seen door/a/via [via.test] [192.0.2.2]")
}

func TestEndpointsKeepEachRecordSetThatIsLostOrBroken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		claim := func(address list, mail endpoint.ClaimedRecord) *endpoint.Claim {
			mail.Name, mail.Type = "b.test", "MX"
			return &endpoint.Claim{Resource: webResource, Records: []endpoint.ClaimedRecord{{Name: "a.test", Type: "A", Values: address}, mail}}
		}
		s := newScript(claim(list{"192.0.2.1"}, endpoint.ClaimedRecord{Values: list{"10 mail.test"}}))
		src := must(source.NewSource(t.Context(), s, source.Options{}))
		damaged := claim(nil, endpoint.ClaimedRecord{Problem: "a typo"})
		s.send(webResource, damaged)
		assert.Equal(t, list{"a.test A 192.0.2.1", "b.test MX 10 mail.test"}, lines(must(src.Endpoints(t.Context()))))
		damaged = damaged.Clone()
		damaged.NoGrace = true
		s.send(webResource, damaged)
		assert.Equal(t, list{"b.test MX 10 mail.test"}, lines(must(src.Endpoints(t.Context()))))
	})
}
