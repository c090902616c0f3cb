package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestExplainNamesTheWildcardThatAnswers(t *testing.T) {
	s := newSite(t, manifest("shop/all", "192.0.2.10", "*.example.com", "own.example.com"), "x.team.example.com 300 A 192.0.2.1")
	s.expect(0, "--once")
	for name, answers := range map[string]bool{
		"any.example.com": true, "deep.any.example.com": true,
		"own.example.com": false, "below.own.example.com": false, "team.example.com": false, "y.team.example.com": false,
	} {
		got := s.expect(0, "explain "+name)
		const line = "answers with the wildcard *.example.com 300 A 192.0.2.10 (ingress/shop/all)"
		if answers {
			assert.Contains(t, got.stdout, line, name)
		} else {
			assert.NotContains(t, got.stdout, "wildcard", name)
		}
	}
}
