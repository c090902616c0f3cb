package writer

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
)

func TestANoteIsOneLineWithinTheBound(t *testing.T) {
	got := note("a\nb\x1b\xff" + strings.Repeat("é", maxNote))
	assert.True(t, strings.HasPrefix(got, "a b é") && utf8.ValidString(got), got)
	assert.LessOrEqual(t, len(got), maxNote)
}
