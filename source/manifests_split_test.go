package source

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	networkingv1 "k8s.io/api/networking/v1"
)

func TestOnlyChangedDocumentsAreParsed(t *testing.T) {
	for form, document := range map[string]string{
		"YAML": "---\nkind: Ingress\nmetadata: {name: %s}\n",
		"CRLF": "--- # web\r\nkind: Ingress\r\nmetadata: {name: %s}\r\n",
		"JSON": `{"kind": "Ingress", "metadata": {"name": %q}}`,
	} {
		t.Run(form, func(t *testing.T) {
			var parts []part[string]
			edit := func(names ...string) (parsed int32, err error) {
				var text strings.Builder
				for _, name := range names {
					fmt.Fprintf(&text, document, name)
				}
				var calls atomic.Int32
				now, err := parseManifest([]byte(text.String()), "default", parts, func(ing *networkingv1.Ingress) string {
					calls.Add(1)
					return ing.Name
				})
				if err == nil {
					parts = now
					assert.Equal(t, names, keptIn(parts))
				}
				return calls.Load(), err
			}
			for _, step := range []struct {
				names  string
				parsed int32
			}{{"a b c", 3}, {"a x c", 1}, {"c x", 0}, {"new c x c", 1}} {
				parsed, err := edit(strings.Fields(step.names)...)
				require.NoError(t, err)
				assert.Equal(t, step.parsed, parsed, step.names)
			}
			_, err := edit("c", "First", "Second")
			assert.ErrorContains(t, err, `"First"`)
		})
	}
}
