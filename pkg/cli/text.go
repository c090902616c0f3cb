package cli

import (
	"cmp"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// printable escapes what would move a terminal's cursor, change its colours or start a new line.
func printable(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) || r == utf8.RuneError }) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

// wrap breaks text into indented lines that fit a narrow terminal.
func wrap(text, indent string) string {
	const width = 100
	var out strings.Builder
	line := indent
	for word := range strings.FieldsSeq(text) {
		if line != indent && len(line)+len(word) >= width {
			out.WriteString(line + "\n")
			line = indent
		}
		if line != indent {
			line += " "
		}
		line += word
	}
	return out.String() + line + "\n"
}

// closest returns the candidate that word is most likely a typo of: the nearest within two edits.
func closest(word string, candidates []string) (best string, found bool) {
	fewestEdits := 3
	for _, candidate := range candidates {
		if len(word) > 2*len(candidate) {
			continue
		}
		if edits := levenshtein.ComputeDistance(word, candidate); edits < fewestEdits {
			best = candidate
			fewestEdits = edits
		}
	}
	return best, best != ""
}

// count returns "1 name" or "2 names".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// short formats a duration as people type it: 1h, not 1h0m0s.
func short(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}

// truncate cuts text to at most width characters, of which the last then is an ellipsis.
func truncate(text string, width int) string {
	if utf8.RuneCountInString(text) <= width {
		return text
	}
	return string([]rune(text)[:width-1]) + "…"
}

// parenthesis returns " (text)", or nothing if there is no text.
func parenthesis(text string) string {
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}

// zoneTitle returns a zone's name, with its ID if that says more.
func zoneTitle(name, id string) string {
	if endpoint.FoldName(id) == name || id == name {
		return name
	}
	return name + parenthesis(id)
}

// subject returns what a problem is about: a name and its object, or either alone, or "all".
func subject(name, resource string) string {
	if name == "" {
		return cmp.Or(resource, "all")
	}
	return name + parenthesis(resource)
}
