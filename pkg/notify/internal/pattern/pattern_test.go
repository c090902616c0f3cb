package pattern

import (
	"regexp"
	"regexp/syntax"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPatternMatchesAsPackageRegexpDoes(t *testing.T) {
	for _, text := range []string{``, `^shop`, `a|^b`, `(?i)SHOP\.`, `^[a-z0-9-]{1,63}\.com$`, `^\pL{1,200}$`, `\Qshop.`, `(a*b){2,}`} {
		p, err := New(text, MaxSteps)
		require.NoError(t, err, text)
		for _, message := range []string{"", "shop.com", "b", "my shop.com", "abab"} {
			assert.Equal(t, regexp.MustCompile(text).MatchString(message), p.Matches(message), "%s on %q", text, message)
		}
		parsed, err := syntax.Parse(text, syntax.Perl)
		require.NoError(t, err)
		program, err := syntax.Compile(parsed.Simplify())
		require.NoError(t, err)
		assert.LessOrEqual(t, len(program.Inst), 2*p.Steps+2, text)
	}
}

func TestLargeExpressionsAreRefusedOrNotKept(t *testing.T) {
	for _, text := range []string{strings.Repeat(".{1000}", 290), strings.Repeat(`\pL`, 600), strings.Repeat("a", 8193)} {
		_, err := New(text, MaxSteps)
		assert.ErrorIs(t, err, ErrTooLarge)
	}
	p, err := New(".{1000}", MaxSteps)
	require.NoError(t, err)
	assert.Nil(t, p.compiled)
}
