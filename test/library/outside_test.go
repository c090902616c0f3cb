package library

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/test/lab/apiserver"
	"github.com/hostmaster-dns/hostmaster/test/lab/gatewaylab"
	"github.com/hostmaster-dns/hostmaster/test/lab/notifylab"
)

func read(t *testing.T, path ...string) string {
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(data)
}

func write(t *testing.T, content string, path ...string) {
	file := filepath.Join(path...)
	require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
	require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
}

// outsideModule makes a module that depends on the checkout, at the checkout's versions.
func outsideModule(t *testing.T) string {
	dir := t.TempDir()
	root, err := filepath.Abs(checkout)
	require.NoError(t, err)
	write(t, read(t, root, "go.mod"), dir, "go.mod")
	write(t, read(t, root, "go.sum"), dir, "go.sum")
	goCommand(t, dir, "mod", "edit", "-module=example.com/outside", "-require="+module+"@v0.0.0", "-replace="+module+"="+root)
	return dir
}

// The examples and programs see a cluster with the CRDs, one Ingress and one HTTPRoute.
func TestOutsideTheCheckout(t *testing.T) {
	cluster, err := apiserver.Start(apiserver.Options{})
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	_, err = notifylab.Install(t.Context(), cluster)
	require.NoError(t, err)
	require.NoError(t, cluster.Put(t.Context(), apiserver.Ingress{ID: "shop/web", Hosts: []string{"www.example.com"}, Status: []string{"192.0.2.1"}}))
	require.NoError(t, gatewaylab.Install(t.Context(), cluster, "standard", "gateways", "httproutes"))
	require.NoError(t, gatewaylab.Apply(t.Context(), cluster,
		gatewaylab.Gateway("shop/edge", "listeners: [{name: http, port: 80, protocol: HTTP}]", "192.0.2.2")+
			gatewaylab.Route("HTTPRoute", "shop/api", "name: edge", "api.example.com")))
	t.Setenv("KUBECONFIG", cluster.Kubeconfig)

	t.Run("every public package has examples that run", runExamples)
	t.Run("each program of the manual prints what follows it", runPrograms)
}

func runExamples(t *testing.T) {
	dir := outsideModule(t)
	listed := goCommand(t, checkout, "list", "-f", "{{.ImportPath}}\t{{.Dir}}\t{{.Doc}}", "./endpoint/...", "./source/...", "./pkg/...")
	for line := range strings.Lines(listed) {
		fields := strings.Split(strings.TrimPrefix(line, module), "\t")
		pkg, folder, comment := fields[0], fields[1], fields[2]
		if strings.Contains(pkg+"/", "/internal/") {
			continue
		}
		assert.True(t, strings.HasPrefix(comment, "Package "), "%s has no package comment", pkg)
		files, err := filepath.Glob(filepath.Join(folder, "example*_test.go"))
		require.NoError(t, err)
		assert.NotEmpty(t, files, "%s has no example_test.go", pkg)
		for _, file := range files {
			write(t, read(t, file), dir, pkg, filepath.Base(file))
		}
	}
	for line := range strings.Lines(goCommand(t, dir, "test", "-vet=off", "-ldflags=-s -w", "./...")) {
		assert.NotContains(t, line, "no tests to run", "an example without an Output comment is not run")
	}
}

func runPrograms(t *testing.T) {
	dir, manual := outsideModule(t), read(t, checkout, "docs", "library", "usage.md")
	programs := regexp.MustCompile("(?s)```go\n(.*?)```\\s*```text\n(.*?)```").FindAllStringSubmatch(manual, -1)
	require.NotEmpty(t, programs)
	require.Len(t, programs, strings.Count(manual, "```go"))
	for i, program := range programs {
		name := fmt.Sprint("program", i+1)
		write(t, program[1], dir, name, "main.go")
		assert.Equal(t, program[2], goCommand(t, dir, "run", "./"+name), name)
	}
}
