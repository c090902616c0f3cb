package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestThePageQuotesThisCode(t *testing.T) {
	// Indentation apart.
	read := func(paths ...string) (all string) {
		for _, path := range paths {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			all += strings.ReplaceAll(string(text), "\t", "")
		}
		return all
	}
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(read("../../docs/library/writing-a-provider.md"), -1)
	require.NotEmpty(t, blocks)
	for _, block := range blocks {
		assert.Contains(t, read("main.go", "zone.go", "zone_test.go"), block[1])
	}
}
