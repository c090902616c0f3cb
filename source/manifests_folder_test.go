package source_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/source"
)

// tree holds the content of files by their path.
type tree map[string]string

func (files tree) save(t *testing.T) string {
	dir := t.TempDir()
	for path, content := range files {
		write(t, filepath.Join(dir, path), content)
	}
	return dir
}

// readOnce returns the names that the paths ask for, and their problems.
func readOnce(t *testing.T, options source.Options, paths ...string) (names list, problems string) {
	objects, err := source.FromManifests(paths, options)
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err = objects.Watch(ctx, func(update source.Update) {
		names = append(names, update.Claim.Names...)
		problems += update.Claim.Problem
	}, cancel)
	if err != nil {
		problems += err.Error()
	}
	return names, problems
}

const chart = "apiVersion: v2\nname: web\nversion: 1.0.0\n"

func TestFilesOfNoConcernArePassedOver(t *testing.T) {
	dir := tree{
		"web.yaml":                     manifest("web", "web.test"),
		"values.yaml":                  "",
		"helmfile.yaml":                "releases:\n{{- range .Values.apps }}\n- name: {{ . }}\n{{- end }}\n",
		"tsconfig.json":                "{\n  // a comment\n  \"strict\": true,,\n}",
		"words.json":                   `["tea", "milk"]`,
		"broken.yaml":                  "apiVersion: v1\nkind: ConfigMap\ndata: {a\n",
		"chart/Chart.yaml":             chart,
		"chart/templates/account.yaml": "{{- if .Values.account }}\napiVersion: v1\nkind: ServiceAccount\n{{- end }}\n",
		"chart/templates/server.yaml":  "apiVersion: apps/v1\nkind: {{ .Values.kind }}\n",
		"chart/templates/scaler.yaml":  "apiVersion: {{ .Values.api }}\nkind: Scaler\nspec:\n  ref:\n    kind: Ingress\n",
		"flux/kustomization.yaml":      "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nspec: {path: ./apps}\n",
		"release/kustomization.yaml":   "namespace: shop\nresources: [release.yaml]\n",
		"release/release.yaml":         "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\n",
	}.save(t)
	names, problems := readOnce(t, source.Options{}, dir)
	assert.Equal(t, list{"web.test"}, names)
	assert.Empty(t, problems)
	_, err := must(source.FromManifests(list{dir}, source.Options{})).Overlay(source.OverlayOptions{Paths: list{dir}, OldPaths: list{dir}})
	assert.NoError(t, err)

	_, problems = readOnce(t, source.Options{}, filepath.Join(dir, "values.yaml"))
	assert.Contains(t, problems, "it is empty", "a file that is named has to parse")
}

func TestFileThatMayHoldAnObjectHasToParse(t *testing.T) {
	ingress := manifest("web", "web.test")
	for name, c := range map[string]struct{ path, content, want string }{
		"template":        {"templates/a.yaml", "{{ if .Values.on }}\n" + ingress + "{{ end }}", "line 1: it is a Helm template; give the output of `helm template`"},
		"valid template":  {"templates/a.yaml", manifest("web", "web.{{ .Values.domain }}"), "line 8: it is a Helm template"},
		"included kind":   {"templates/a.yaml", `{{ include "all" . }}`, "helm template"},
		"loose template":  {"a.yaml", manifest("{{ .Name }}", "web.test"), "helm template"},
		"second document": {"a.yaml", "apiVersion: v1\nkind: ConfigMap\n" + ingress + "  - [", "line "},
		"cut before kind": {"a.json", `{"apiVersion": "networking.k8s.io/v1", "metadata": {"na`, "line 1"},
		"cut list":        {"a.json", `{"apiVersion": "v1", "items": [` + cleanJSON, "line "},
		"old line ends":   {"a.yaml", strings.ReplaceAll(ingress+"  - [", "\n", "\r"), "line "},
		"UTF-16, no BOM":  {"a.yaml", strings.Join(strings.Split(ingress, ""), "\x00"), "save the file as UTF-8"},
		"curly quotes":    {"a.yaml", strings.Replace(ingress, "Ingress", "“Ingress”", 1), "line 3: its kind is"},
		"tab":             {"a.yaml", strings.Replace(ingress, "  name", "\tname", 1), "line 5 has a tab"},
		"fence":           {"a.yaml", "```yaml\n" + ingress + "```", "line 1 has a Markdown fence"},
		"no-break space":  {"a.yaml", strings.Replace(ingress, "kind: ", "kind:\u00a0", 1), "line 3 has a no-break space"},
		"wildcard":        {"a.yaml", manifest("web", "*x"), "line 8: unknown anchor"},
	} {
		t.Run(name, func(t *testing.T) {
			_, problems := readOnce(t, source.Options{}, tree{"Chart.yaml": chart, c.path: c.content}.save(t))
			assert.Contains(t, problems, c.path)
			assert.Contains(t, problems, c.want)
		})
	}
}

func TestFileThatIsEmptiedKeepsItsObjects(t *testing.T) {
	t.Parallel()
	dir := tree{"a.yaml": manifest("a", "a.test")}.save(t)
	path := filepath.Join(dir, "a.yaml")
	r := follow(t, dir)
	r.expect("found ingress/default/a [a.test] []", "synced")
	write(t, path, "")
	r.expect("seen file/" + path + " problem")
	write(t, path, "---\napiVers")
	r.expect("seen file/" + path + " problem")
	write(t, path, manifest("a", "a.test"))
	r.expect("seen file/" + path + " gone")
}

func TestExcludedPaths(t *testing.T) {
	dir := tree{"apps/web/a.yaml": manifest("a", "a.test"), "apps/old/b.yaml": manifest("b", "b.test")}.save(t)
	for _, pattern := range (list{"old", "old/", "./apps/old", "b.*", "apps/*/b.yaml", "**/old/**", filepath.Join(dir, "apps/old")}) {
		names, problems := readOnce(t, source.Options{ExcludePaths: list{pattern}}, dir)
		assert.Equal(t, list{"a.test"}, names, pattern)
		assert.Empty(t, problems)
	}
	for _, pattern := range (list{"[", "", "a/**/b"}) {
		_, err := source.FromManifests(list{dir}, source.Options{ExcludePaths: list{pattern}})
		assert.ErrorContains(t, err, "ExcludePaths")
	}

	write(t, filepath.Join(dir, "apps/old/b.yaml"), "kind: [Ingress")
	objects := must(source.FromManifests(list{dir}, source.Options{ExcludePaths: list{"old"}}))
	_, err := objects.Overlay(source.OverlayOptions{Paths: list{dir}, OldPaths: list{dir}})
	assert.NoError(t, err)
}

func TestKustomizationThatOnlyListsIsRead(t *testing.T) {
	dir := tree{
		"kustomization.yaml":      "resources:\n- a.yaml\n# - off.yaml\n- more\npatches: []\nimages: [{name: web, newTag: v2}]\n",
		"a.yaml":                  manifest("a", "a.test"),
		"off.yaml":                manifest("off", "off.test"),
		"more/kustomization.yaml": "resources: [./b.yaml]\n",
		"more/b.yaml":             manifest("b", "b.test"),
	}.save(t)
	for _, path := range (list{dir, filepath.Join(dir, "kustomization.yaml")}) {
		names, problems := readOnce(t, source.Options{}, path)
		assert.Equal(t, list{"a.test", "b.test"}, names)
		assert.Empty(t, problems)
	}
	require.NoError(t, os.Remove(filepath.Join(dir, "a.yaml")))
	_, problems := readOnce(t, source.Options{}, dir)
	assert.Contains(t, problems, "a kustomization lists it")
}

func TestKustomizationThatChangesObjectsIsRefused(t *testing.T) {
	for field, cause := range map[string]string{
		"namespace: shop":                     "namespace changes",
		"namePrefix: prod-":                   "namePrefix changes",
		"patches: [{path: patch.yaml}]":       "patches changes",
		"commonAnnotations: {a: b}":           "commonAnnotations changes",
		"labels: [{pairs: {a: b}}]":           "labels changes",
		"replacements: [{path: r.yaml}]":      "replacements changes",
		"components: [tls]":                   "components can add",
		"helmCharts: [{name: web}]":           "helmCharts can add",
		"bases: ['https://git.test/a?ref=b']": "a resource is outside",
	} {
		dir := tree{"app/kustomization.yaml": "resources: [a.yaml]\n" + field, "app/a.yaml": manifest("a", "a.test")}.save(t)
		names, problems := readOnce(t, source.Options{}, dir)
		assert.Empty(t, names, field)
		assert.Contains(t, problems, "kustomization.yaml, line 2: ")
		assert.Contains(t, problems, cause)
		assert.Contains(t, problems, "kubectl kustomize")
	}

	dir := tree{
		"base/kustomization.yaml": "resources: [a.yaml]", "base/a.yaml": manifest("a", "placeholder.test"),
		"prod/kustomization.yaml": "resources: [../base]",
	}.save(t)
	names, problems := readOnce(t, source.Options{}, dir)
	assert.Empty(t, names, "the base's host is not published")
	assert.Contains(t, problems, "it is a base of")
}

func TestWrongTypeMattersOnlyWhereItIsRead(t *testing.T) {
	const backend = "    http:\n      paths:\n      - backend: {service: {name: 7, port: {number: '${PORT}'}}}\n"
	read := func(content string, templates ...string) (list, string) {
		return readOnce(t, source.Options{FQDNTemplates: templates}, tree{"a.yaml": content}.save(t))
	}
	names, problems := read(manifest("web", "web.test") + backend)
	assert.Equal(t, list{"web.test"}, names)
	assert.Empty(t, problems)

	_, problems = read(manifest("web", "web.test") + backend + "  - host: [a.test]\n")
	assert.Contains(t, problems, `a.yaml": line 12: the Ingress "web": spec.rules[1].host is a list, but must be text`)
	_, problems = read(manifest("web", "web.test")+backend, "{{range .Spec.Rules}}{{range .HTTP.Paths}}{{.Backend.Service.Port.Number}}{{end}}{{end}}.test")
	assert.Contains(t, problems, `port.number is the text "${PORT}", but must be a whole number`)
	_, problems = read("{}\n" + `{"kind": "List", "items": [{"kind": "Ingress",` + "\n" + `"metadata": {"name": "web"},` + "\n" + `"spec": {"tls": 1}}]}`)
	assert.Contains(t, problems, `line 4: the Ingress "web": spec.tls is the number 1, but must be a list`)
}
