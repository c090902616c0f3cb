package endpoint

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxTXTString is the most bytes that one string of a TXT record holds.
const maxTXTString = 255

// QuoteTXT returns text as a zone file has it: in quoted strings of at most 255 bytes each.
func QuoteTXT(text string) string {
	if len(text) <= maxTXTString && !slices.ContainsFunc([]byte(text), needsEscape) {
		return `"` + text + `"`
	}
	var b strings.Builder
	b.Grow(len(text) + 2)
	b.WriteByte('"')
	for i, c := range []byte(text) {
		if i > 0 && i%maxTXTString == 0 {
			b.WriteString(`" "`)
		}
		switch {
		case c == '"' || c == '\\':
			b.WriteByte('\\')
			b.WriteByte(c)
		case needsEscape(c):
			fmt.Fprintf(&b, `\%03d`, c)
		default:
			b.WriteByte(c)
		}
	}
	b.WriteByte('"')
	return b.String()
}

func needsEscape(c byte) bool { return c < ' ' || c > '~' || c == '"' || c == '\\' }

// NeedsNoQuotes reports whether a text can be sent bare and still be read as itself.
func NeedsNoQuotes(text string) bool {
	printable := utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
	return printable && text != "" && text == strings.TrimSpace(text) && text[0] != '"'
}

// UnquoteTXT joins the quoted strings of a TXT value. A value without quotes is its own text.
func UnquoteTXT(value string) string {
	if len(value) < 2 || value[0] != '"' || value[len(value)-1] != '"' {
		return value
	}
	if inner := value[1 : len(value)-1]; !strings.Contains(inner, `"`) && !strings.Contains(inner, `\`) {
		return inner
	}
	text := make([]byte, 0, len(value))
	inQuotes := false
	for i := 0; i < len(value); i++ {
		switch c := value[i]; {
		case c == '"':
			inQuotes = !inQuotes
		case c == '\\' && i+1 < len(value):
			escaped, length := unescape(value[i+1:])
			text = append(text, escaped)
			i += length
		case inQuotes:
			text = append(text, c)
		}
	}
	return string(text)
}

// unescape reads what follows a backslash: a byte's number in three digits, or the byte itself.
func unescape(text string) (c byte, length int) {
	const digits = 3
	if number, err := strconv.ParseUint(text[:min(digits, len(text))], 10, 8); err == nil {
		return byte(number), digits
	}
	return text[0], 1
}
