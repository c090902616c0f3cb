// Package library checks the project as a dependency of other programs.
package library

import (
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	module   = "github.com/hostmaster-dns/hostmaster"
	checkout = "../.."
)

func goCommand(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "go %s\n%s%s", strings.Join(args, " "), out, &stderr)
	return string(out)
}

// dependencies maps each of our packages to all that it imports, directly or not. Ours go by their
// path in the checkout, after a slash.
func dependencies(t *testing.T) map[string][]string {
	all := map[string][]string{}
	out := goCommand(t, checkout, "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...")
	for line := range strings.Lines(strings.ReplaceAll(strings.ReplaceAll(out, module+" ", "/ "), module, "")) {
		fields := strings.Fields(line)
		all[fields[0]] = fields[1:]
	}
	return all
}

func within(pkg string, trees ...string) bool {
	return slices.ContainsFunc(trees, func(tree string) bool { return pkg == tree || strings.HasPrefix(pkg, tree+"/") })
}

func TestLayers(t *testing.T) {
	// Each tree may import itself, internal/option and what is listed. A final "/..." takes in the packages below.
	allowed := map[string][]string{
		"/endpoint":       {},
		"/source":         {"/endpoint/...", "/internal/informer"},
		"/pkg/registry":   {"/endpoint"},
		"/pkg/provider":   {"/endpoint/...", "/pkg/registry"},
		"/pkg/plan":       {"/endpoint", "/pkg/registry", "/pkg/provider"},
		"/pkg/controller": {"/endpoint/...", "/source/...", "/internal/informer", "/pkg/registry", "/pkg/plan", "/pkg/provider"},
		"/pkg/notify":     {"/pkg/internal/...", "/internal/informer"},
	}
	all := dependencies(t)
	for tree, others := range allowed {
		require.Contains(t, all, tree)
		for pkg, imports := range all {
			for _, imported := range imports {
				if !within(pkg, tree) || !strings.HasPrefix(imported, "/") || within(imported, tree) || imported == "/internal/option" {
					continue
				}
				assert.True(t, slices.ContainsFunc(others, func(other string) bool {
					return imported == other || path.Base(other) == "..." && within(imported, path.Dir(other))
				}), "%s must not import %s", pkg, imported)
			}
		}
	}
}

func TestForbiddenImports(t *testing.T) {
	all := dependencies(t)
	for pkg, forbidden := range map[string][]string{
		"/endpoint":     {"k8s.io", "sigs.k8s.io"},
		"/pkg/registry": {"k8s.io", "github.com/sirupsen/logrus"},
		"/pkg/plan":     {"k8s.io", "github.com/sirupsen/logrus"},
		"/pkg/provider": {"k8s.io"},
		"/source":       {"cloud.google.com", "google.golang.org/api", "github.com/aws", "github.com/Azure", "github.com/cloudflare"},
		// The clientset registers every API group at start, which costs each process megabytes.
		"/": {"/test", "testing", "k8s.io/client-go/kubernetes"},
	} {
		require.Contains(t, all, pkg)
		for _, imported := range all[pkg] {
			assert.False(t, within(imported, forbidden...), "%s must not import %s", pkg, imported)
		}
	}
}

func TestSourcePullsInFewModules(t *testing.T) {
	modules := strings.Fields(goCommand(t, checkout, "list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}", "./source"))
	slices.Sort(modules)
	modules = slices.Compact(modules)
	t.Log(len(modules), "modules")
	assert.Contains(t, modules, "k8s.io/client-go")
	assert.LessOrEqual(t, len(modules), 55, "%s", modules)
}
