package rdata

import (
	"errors"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// parseTXT reads one text. It is either quoted strings, which are joined, or bare, and then taken literally.
func parseTXT(text string, _ hostReader) (string, error) {
	// Tools that make DKIM keys print the strings in parentheses, over several lines.
	if strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") {
		if inner := strings.TrimSpace(text[1 : len(text)-1]); isQuotedStrings(inner) {
			text = inner
		}
	}
	switch {
	case text == "":
		return "", errors.New("it is empty")
	case isQuotedStrings(text):
		return endpoint.QuoteTXT(endpoint.UnquoteTXT(text)), nil
	case text[0] == '"':
		return "", errors.New(`it starts with a quote that does not enclose it; within quotes, write a quote as \"`)
	case strings.ContainsAny(text, "\r\n"):
		return "", errors.New("it has a line break; join the lines, or put each in quotes")
	}
	return endpoint.QuoteTXT(text), nil
}

// isQuotedStrings reports whether text is one or more quoted strings, with only white space between them.
func isQuotedStrings(text string) bool {
	inQuotes := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			inQuotes = !inQuotes
		case inQuotes && c == '\\':
			i++
		case !inQuotes && !strings.ContainsRune(" \t\r\n", rune(c)):
			return false
		}
	}
	return !inQuotes && strings.HasPrefix(text, `"`) && strings.HasSuffix(text, `"`)
}
