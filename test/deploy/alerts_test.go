package deploy_test

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/test/lab"
)

// Prometheus's own tool evaluates the shipped rules over series that the cases describe.
func TestTheShippedAlertsFire(t *testing.T) {
	t.Parallel()
	promtool, err := lab.Find("promtool")
	require.NoError(t, err)
	output, err := exec.CommandContext(t.Context(), promtool, "test", "rules", "testdata/alerts/cases.yaml").CombinedOutput()
	require.NoError(t, err, "%s", output)
}
