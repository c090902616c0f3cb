package source_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/source"
)

func manifest(name, host string) string {
	return fmt.Sprintf("---\napiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata:\n  name: %s\nspec:\n  rules:\n  - host: %s\n", name, host)
}

// write replaces a file in one step, so that however slow the machine, no half of it is read.
func write(t *testing.T, path, content string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	draft := filepath.Join(filepath.Dir(path), ".draft")
	require.NoError(t, os.WriteFile(draft, []byte(content), 0o600))
	require.NoError(t, os.Rename(draft, path))
}

func follow(t *testing.T, paths ...string) *recorder {
	return record(t, must(source.FromManifests(paths, source.Options{})))
}

const (
	cleanYAML = `apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: web
  namespace: shop
  annotations:
    external-dns.kubernetes.io/ttl: "60"
    external-dns.kubernetes.io/set-identifier: "1.10"
spec:
  rules:
  - host: www.example.com
status:
  loadBalancer:
    ingress:
    - ip: 192.0.2.1
`
	cleanBody = `"metadata": {"name": "web", "namespace": "shop", "annotations": {"smile": "\ud83d\ude00",
	"external-dns.kubernetes.io\/ttl": "60", "external-dns.kubernetes.io/set-identifier": "1.10"}},
	"spec": {"rules": [{"host": "www.example.com"}]}, "status": {"loadBalancer": {"ingress": [{"ip": "192.0.2.1"}]}}}`
	cleanJSON = `{"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", ` + cleanBody
	helmNoise = `Pulled: registry.example/web:1.0
---
# Source: web/templates/empty.yaml
---
apiVersion: apps/v1
kind: Deployment
spec: {replicas: 1, replicas: 2, limit: .inf}
---
apiVersion: config.openshift.io/v1
kind: Ingress
spec: {domain: apps.example.com}
---
apiVersion: networking.internal.knative.dev/v1alpha1
kind: Ingress
spec: {rules: [{hosts: [a.example.com]}]}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
---
apiVersion: v1
kind: ServiceList
items: [{spec: {ports: []}}]
---
items: [tea, {kind: milk}]
---
- {op: add, path: /spec}
--- # the one that matters
`
)

func TestManifestsAsPeopleSaveThem(t *testing.T) {
	want := &endpoint.Claim{
		Resource: webResource, Object: ingressType(), Names: list{"www.example.com"}, Targets: list{"192.0.2.1"}, TTL: 60,
	}
	want.SetExtras(endpoint.Extras{SetIdentifier: "1.10"})
	ttl := "    external-dns.kubernetes.io/ttl: \"60\"\n"
	for name, content := range map[string]string{
		"clean":           cleanYAML,
		"CRLF and BOM":    "\ufeff" + strings.ReplaceAll("---\n"+cleanYAML+"---\n", "\n", "\r\n"),
		"UTF-16":          must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cleanYAML)),
		"Latin-1 comment": "# caf\xe9\n" + cleanYAML,
		"no quotes":       strings.ReplaceAll(cleanYAML, `"`, ""),
		"repeated pair":   strings.Replace(cleanYAML, ttl, ttl+ttl, 1),
		"twice the same":  cleanYAML + "...\n---\n" + cleanYAML,
		"directive":       "# one\n---\n...\n%YAML 1.1\n---\n" + cleanYAML,
		"earlier anchor":  "apiVersion: v1\nkind: ConfigMap\ndata: {host: &host www.example.com}\n---\n" + strings.Replace(cleanYAML, "www.example.com", "*host", 1),
		"dashes in text":  strings.Replace(cleanYAML, ttl, ttl+"    note: |\n      ---\n    more: \"a\n---b\"\n", 1),
		"helm template":   helmNoise + cleanYAML,
		"old version":     strings.NewReplacer("networking.k8s.io/v1", "extensions/v1beta1", "spec:", "spec:\n  backend: {serviceName: web}").Replace(cleanYAML),
		"List":            "apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: Service}\n- " + strings.ReplaceAll(cleanYAML, "\n", "\n  "),
		"JSON":            "\ufeff" + cleanJSON,
		"JSON stream":     `{"kind": "Service"}` + "\n" + cleanJSON,
		"JSON array":      "[ " + cleanJSON + " ]",
		"IngressList":     `{"apiVersion": "networking.k8s.io/v1", "kind": "IngressList", "items": [ {` + cleanBody + `]}`,
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "any.name")
			write(t, path, content)
			r := follow(t, path)
			r.expect("found ingress/shop/web [www.example.com] [192.0.2.1]", "synced")
			assert.Equal(t, want, r.claim(webResource))
		})
	}
}

func TestManifestThatDoesNotParseIsNamedWithTheCause(t *testing.T) {
	edit := func(from, to string) string {
		return manifest("ok", "ok.test") + "---\n" + strings.Replace(cleanYAML, from, to, 1)
	}
	for cause, content := range map[string]string{
		"line 13":                     edit("  name: web", "\tname: web"),
		`unknown field "spec.rule"`:   edit("rules:", "rule:"),
		`its kind is "Ingres"`:        edit("kind: Ingress", "kind: Ingres"),
		"it has no kind":              edit("kind: Ingress\n", ""),
		`"list" and not List`:         "apiVersion: v1\nkind: list\nitems:\n- " + strings.ReplaceAll(cleanYAML, "\n", "\n  "),
		`"" and not List`:             `{"items": [ {` + cleanBody + `]}`,
		"metadata.name":               edit("name: web", "name: a,external-dns/owner=x"),
		"metadata.namespace":          edit("namespace: shop", "namespace: Shop"),
		"spec.rules":                  edit("  - host", "    host"),
		"line 13: a key is not text":  edit("name: web", "name: {{ .Release.Name }}"),
		"already defined":             cleanYAML + cleanYAML,
		"it is empty":                 "\n",
		"plain text":                  "Error from server",
		"did not find expected":       `{"kind": "List", "items": [{}`,
		"larger than 64 MiB":          strings.Repeat("#", source.MaxManifestSize+1),
		"contains excessive aliasing": "a0: &a0 [x, x]\n" + aliasesOfAliases(40),
	} {
		t.Run(cause, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "bad.yaml")
			write(t, path, content)
			r := follow(t, path)
			r.expect("found file/"+path+" problem", "synced")
			problem := r.claim("file/" + path).Problem
			assert.Contains(t, strings.Replace(problem, path, "", 1), cause)
			assert.Contains(t, problem, "bad.yaml")
			assert.True(t, r.claim("file/"+path).Unreadable)
			assert.NotContains(t, problem, "\n")
		})
	}
}

func aliasesOfAliases(depth int) (text string) {
	for i := range depth {
		text += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	return text
}

func TestManifestEditsAreFollowed(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	a, b := filepath.Join(dir, "a.yaml"), filepath.Join(dir, "team", "B.YML")
	write(t, a, manifest("one", "one.test")+manifest("two", "two.test"))
	write(t, filepath.Join(dir, "README.md"), "not a manifest")
	write(t, filepath.Join(dir, ".git", "x.yaml"), "not one either")
	require.NoError(t, os.Symlink(dir, filepath.Join(dir, "loop")))
	r := follow(t, dir, a)
	r.expect("found ingress/default/one [one.test] []", "found ingress/default/two [two.test] []", "synced")

	write(t, a, manifest("one", "uno.test")+manifest("two", "two.test"))
	r.expect("found ingress/default/one [uno.test] []")
	write(t, a, "kind: [")
	r.expect("seen file/" + a + " problem")
	write(t, a, manifest("one", "uno.test"))
	r.expect("found ingress/default/two gone", "seen file/"+a+" gone")

	write(t, b, manifest("one", "other.test"))
	r.expect("seen ingress/default/one problem")
	assert.Equal(t, list{"other.test", "uno.test"}, r.claim("ingress/default/one").Names)
	require.NoError(t, os.Remove(a))
	r.expect("found ingress/default/one [other.test] []")
	write(t, a, manifest("three", "three.test"))
	r.expect("seen ingress/default/three [three.test] []")
	write(t, a, "# nothing\n")
	r.expect("found ingress/default/three gone")
	write(t, a, manifest("three", "three.test"))
	r.take(1)
	require.NoError(t, os.Remove(a))
	r.expect("found ingress/default/three gone")

	require.NoError(t, os.Rename(filepath.Dir(b), filepath.Join(dir, ".away")))
	assert.Contains(t, strings.Join(r.takeUntil("ingress/default/one gone"), "\n"), "found ingress/default/one gone")
}

func TestEditThatLeavesSizeAndTimeIsFollowed(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		path, saved := filepath.Join(t.TempDir(), "web.yaml"), time.Now()
		save := func(host string) {
			require.NoError(t, os.WriteFile(path, []byte(manifest("web", host)), 0o600))
			require.NoError(t, os.Chtimes(path, saved, saved))
		}
		save("one.test")
		r := follow(t, path)
		r.expect("found ingress/default/web [one.test] []", "synced")
		save("two.test")
		r.expect("found ingress/default/web [two.test] []")
	})
}

// takeUntil returns the updates up to the first that ends in suffix.
func (r *recorder) takeUntil(suffix string) (events list) {
	for len(events) == 0 || !strings.HasSuffix(events[len(events)-1], suffix) {
		events = append(events, r.take(1)...)
	}
	return events
}

func TestVanishedFolderWithdrawsNothing(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "manifests")
	write(t, filepath.Join(dir, "a.yaml"), manifest("a", "a.test"))
	write(t, filepath.Join(dir, "b.yaml"), manifest("b", "b.test"))
	write(t, filepath.Join(dir, "c.yaml"), manifest("c", "c.test"))
	r := follow(t, dir)
	r.take(4)

	require.NoError(t, os.Rename(dir, dir+".away"))
	require.Equal(t, list{"seen file/" + dir + " problem"}, r.takeUntil(dir+" problem"))
	require.NoError(t, os.Remove(filepath.Join(dir+".away", "b.yaml")))
	write(t, filepath.Join(dir+".away", "c.yaml"), "# nothing\n")
	require.NoError(t, os.Rename(dir+".away", dir))
	r.expect("found ingress/default/b gone", "found ingress/default/c gone", "seen file/"+dir+" gone")
	write(t, filepath.Join(dir, "a.yaml"), "# nothing\n")
	r.expect("found ingress/default/a gone")

	_, err := source.FromManifests(list{dir + ".away"}, source.Options{})
	assert.ErrorContains(t, err, "manifests.away")
}

func TestMountedConfigMapIsFollowed(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	mount := func(version, host string) {
		write(t, filepath.Join(dir, version, "web.yaml"), manifest("web", host))
		require.NoError(t, os.Symlink(version, filepath.Join(dir, "..next")))
		require.NoError(t, os.Rename(filepath.Join(dir, "..next"), filepath.Join(dir, "..data")))
	}
	mount("..1", "one.test")
	require.NoError(t, os.Symlink("..data/web.yaml", filepath.Join(dir, "web.yaml")))
	r := follow(t, dir)
	r.expect("found ingress/default/web [one.test] []", "synced")
	mount("..2", "two.test")
	r.expect("found ingress/default/web [two.test] []")
}

func TestPipeIsReadOnce(t *testing.T) {
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	defer reader.Close()
	must(writer.WriteString(manifest("web", "www.test")))
	require.NoError(t, writer.Close())
	ingresses := must(source.FromManifests(list{fmt.Sprint("/dev/fd/", reader.Fd())}, source.Options{Namespaces: list{"shop"}}))
	assert.Len(t, must(ingresses.Explain(t.Context(), "shop/web")), 1)
	record(t, ingresses).expect("found ingress/shop/web [www.test] []", "synced")
}
