package aws

import (
	"fmt"
	"strconv"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// hasEscapes reports whether the quoted strings of a type hold bytes in octal.
func hasEscapes(recordType string) bool {
	return recordType == endpoint.RecordTypeTXT || recordType == endpoint.RecordTypeNAPTR
}

// decodeName undoes the octal escapes of all that Route 53 also accepts unescaped.
func decodeName(name *string) string {
	return endpoint.FoldName(rewriteEscapes(sdk.ToString(name), 8, func(c byte) string {
		if c <= ' ' || c > '~' || c == '.' || c == '\\' {
			return fmt.Sprintf(`\%03o`, c)
		}
		return string(rune(c))
	}))
}

// rewriteEscapes replaces each backslash and three digits in base with spell of that byte. Route 53
// counts in octal where zone files count in decimal.
func rewriteEscapes(text string, base int, spell func(byte) string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(text, `\`)
		if !found || rest == "" {
			return b.String() + text
		}
		b.WriteString(before)
		if code, err := strconv.ParseUint(rest[:min(3, len(rest))], base, 8); err == nil && len(rest) >= 3 {
			b.WriteString(spell(byte(code)))
			text = rest[3:]
		} else {
			b.WriteString(`\` + rest[:1])
			text = rest[1:]
		}
	}
}
