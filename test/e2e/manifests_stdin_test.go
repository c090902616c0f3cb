package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestManifestsFromStandardInputAndExcludedPaths(t *testing.T) {
	t.Parallel()
	manifest, err := json.Marshal(web("shop/cart", "cart.example.com", "192.0.2.10").Object())
	require.NoError(t, err)
	plan := func(input string, flags ...string) *process {
		args := []string{"-c", `printf %s "$0" | "$@"`, input, binary(t), "plan", "--provider=inmemory", "--inmemory-zone=example.com"}
		return launchProgram(t, "sh", append(args, flags...)...)
	}
	plan(string(manifest), "--manifests", "-").exits(0).says("create cart.example.com")
	plan("", "--manifests=-").exits(1).says("standard input", "it is empty")

	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "draft.yaml"), []byte("kind: [Ingress"), 0o600))
	plan(string(manifest), "--manifests="+dir, "--with=-").exits(1).says("draft.yaml")
	plan(string(manifest), "--manifests="+dir, "--with=-", "--exclude-path=draft.*").exits(0).says("create cart.example.com")
	plan(string(manifest), "--manifests="+dir, "--with=-", "--with-old=-").exits(1).says("--with-old", "only once")
	plan("", "--manifests="+dir, "--exclude-path=[").exits(1).says("--exclude-path")
}
