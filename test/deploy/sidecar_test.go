package deploy_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheDocumentedSidecar(t *testing.T) {
	t.Parallel()
	values, err := os.ReadFile("testdata/sidecar.yaml")
	require.NoError(t, err)
	page, err := os.ReadFile("../../docs/providers/sidecar.md")
	require.NoError(t, err)
	assert.Contains(t, string(page), string(values))

	spec := pod(t, "dns", "--values=testdata/sidecar.yaml")
	require.Len(t, spec.Containers, 2)
	assert.Contains(t, spec.Containers[0].Args, "--provider=webhook")
	assert.Subset(t, spec.Containers[1].Args, []string{"--webhook-server", "--metrics-address=:8080"})
	assert.EqualValues(t, 8080, spec.Containers[1].Ports[0].ContainerPort)
}
