package source

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/hostmaster-dns/hostmaster/test/lab/apiserver"
)

// BenchmarkManifests measures the work on one YAML file of 10,000 Ingresses, without the pauses of polling.
func BenchmarkManifests(b *testing.B) {
	documents := make([][]byte, 10_000)
	render := func(i int, address string) {
		app := fmt.Sprint("app-", i)
		hosts := []string{app + ".example.com"}
		document, err := yaml.Marshal(apiserver.Ingress{
			ID: "team/" + app, Class: "nginx", Hosts: hosts, TLSHosts: hosts, Status: []string{address},
			Labels:      map[string]string{"app.kubernetes.io/name": app, "app.kubernetes.io/managed-by": "Helm"},
			Annotations: map[string]string{"meta.helm.sh/release-name": app, "cert-manager.io/cluster-issuer": "public"},
		}.Object())
		require.NoError(b, err)
		documents[i] = document
	}
	for i := range documents {
		render(i, "192.0.2.1")
	}
	path := filepath.Join(b.TempDir(), "all.yaml")
	save := func() { require.NoError(b, os.WriteFile(path, bytes.Join(documents, []byte("---\n")), 0o600)) }
	save()
	translator, err := NewTranslator(Options{})
	require.NoError(b, err)
	files, err := newManifests([]string{path}, translator)
	require.NoError(b, err)

	updates := 0
	start := func() *manifestWatch {
		updates = 0
		w := files.newWatch(func(Update) { updates++ })
		w.refresh(w.previous, false)
		require.Equal(b, len(documents), updates)
		return w
	}
	b.Run("start", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			start()
		}
	})
	b.Run("edit", func(b *testing.B) {
		b.ReportAllocs()
		w := start()
		for edit := 0; b.Loop(); edit++ {
			b.StopTimer()
			render(0, fmt.Sprintf("2001:db8::%x", edit))
			save()
			updates, w.previous = 0, w.scan()
			b.StartTimer()
			w.refresh(w.previous, true)
			require.Equal(b, 1, updates)
		}
	})
}
