package logging

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/sirupsen/logrus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/klog/v2"
)

func TestAMessageStaysOneLine(t *testing.T) {
	for _, asJSON := range []bool{false, true} {
		var out bytes.Buffer
		New(&out, logrus.InfoLevel, asJSON).WithField("name", "a\nb").Info("one\nlevel=error msg=two")
		assert.Equal(t, 1, strings.Count(out.String(), "\n"), out.String())
	}
}

// writes has the text of each call of Write.
type writes []string

func (w *writes) Write(text []byte) (int, error) {
	*w = append(*w, string(text))
	return len(text), nil
}

func TestGatheredLinesAreOneWriteAndKeepTheirOrder(t *testing.T) {
	var got writes
	out := &output{to: &got}
	fmt.Fprintln(out, "before")
	out.Gather(func() {
		fmt.Fprintln(out, "one")
		fmt.Fprintln(out, "two")
	})
	out.Gather(func() {})
	fmt.Fprintln(out, "after")
	assert.Equal(t, writes{"before\n", "one\ntwo\n", "after\n"}, got)
}

func TestKlogGoesToTheLoggerWithoutBodies(t *testing.T) {
	var out bytes.Buffer
	RouteKlog(New(&out, logrus.TraceLevel, true))
	t.Cleanup(klog.ClearLogger)

	klog.Background().V(8).Info("Response Body", "body", "a secret")
	klog.Background().WithValues("type", "Ingress").Error(errors.New("refused"), "Failed to watch")

	var line map[string]string
	require.NoError(t, json.Unmarshal(out.Bytes(), &line))
	delete(line, "time")
	assert.Equal(t, map[string]string{"level": "warning", "msg": "Failed to watch", "error": "refused", "type": "Ingress"}, line)
}
