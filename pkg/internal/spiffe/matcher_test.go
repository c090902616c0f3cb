package spiffe

import (
	"strings"
	"testing"

	"github.com/spiffe/go-spiffe/v2/spiffeid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMatcher(t *testing.T) {
	ids := []string{"own", "own/a", "own/A", "own/ab", "own/a/b", "own/a/b/c", "other/a", "other/a/b", "own.other/a", "self/a"}
	for pattern, want := range map[string]string{
		"spiffe://own/a":                     "own/a",
		"spiffe://own/a/":                    "own/a/b own/a/b/c",
		"spiffe://other":                     "other/a other/a/b",
		"spiffe://other/":                    "other/a other/a/b",
		"spiffe://self":                      "own own/a own/A own/ab own/a/b own/a/b/c",
		"spiffe://self/a":                    "own/a",
		"spiffe://self/a/b/":                 "own/a/b/c",
		"spiffe://own/ab,\nspiffe://other/a": "own/ab other/a",
	} {
		m, err := ParseMatcher("--flag", []string{pattern})
		require.NoError(t, err)
		var got []string
		for _, id := range ids {
			if m.admits(spiffeid.RequireFromString("spiffe://"+id), spiffeid.RequireTrustDomainFromString("own")) {
				got = append(got, id)
			}
		}
		assert.Equal(t, want, strings.Join(got, " "), pattern)
		assert.False(t, m.admits(spiffeid.ID{}, spiffeid.TrustDomain{}))
	}
}

func TestInvalidValueIsNamed(t *testing.T) {
	for _, value := range []string{
		"", " ", "self", "own/a", "https://own/a", "spiffe://", "spiffe:///a", "spiffe://Own/a", "spiffe://own:443/a", "spiffe://me@own",
		"spiffe://own//", "spiffe://own/a//", "spiffe://own/a/../b", "spiffe://own/*", "spiffe://own/a?b", "spiffe://own/%61",
		"spiffe://" + strings.Repeat("a", 256), "spiffe://own/" + strings.Repeat("a", 2048),
	} {
		_, err := ParseMatcher("--flag", []string{"spiffe://self", value})
		assert.ErrorContains(t, err, "--flag", value)
		assert.ErrorContains(t, err, value[:min(len(value), 100)])
	}
}
