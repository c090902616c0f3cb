package sink

import (
	"cmp"
	"html"
	"maps"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf16"
)

// An escaper makes text safe for one service.
type escaper func(string) string

func verbatim(text string) string { return text }

// fit returns text cleaned, escaped and, if need be, cut so that the result has at most limit
// characters. The cut comes before the escaping, so it never splits an escape.
func (escape escaper) fit(text string, limit int) string {
	runes := make([]rune, 0, min(len(text), limit+1))
	inColour := false // a terminal's colour code, which runs from ESC [ to a letter
	for i, r := range text {
		if len(runes) > limit {
			break
		}
		switch {
		case inColour, strings.HasPrefix(text[i:], "\x1b["):
			inColour = !unicode.IsLetter(r)
		case r == '\u2028', r == '\u2029':
			runes = append(runes, '\n')
		case r == '\n', r == '\t', !unicode.IsControl(r) && !unicode.Is(unicode.Bidi_Control, r):
			runes = append(runes, r)
		}
	}
	if whole := escape(string(runes)); length(whole) <= limit {
		return whole
	}
	cut := func(n int) string { return escape(string(runes[:n]) + "…") }
	tooLong := sort.Search(len(runes), func(n int) bool { return length(cut(n)) > limit })
	return cut(max(tooLong-1, 0))
}

// line is fit for a place that holds one line.
func (escape escaper) line(text string, limit int) string {
	return escaper(func(s string) string { return escape(strings.Join(strings.Fields(s), " ")) }).fit(text, limit)
}

// length counts UTF-16 units, which is the strictest reading of a limit in characters. Each is at
// most three bytes of our JSON.
func length(text string) (n int) {
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}

// defuse puts a zero-width space into text that a chat would turn into a mention or a link.
func defuse(text string) string {
	const gap = "\u200b"
	var out strings.Builder
	previous := ' '
	for i, r := range text {
		out.WriteRune(r)
		inWord := previous < unicode.MaxASCII && (unicode.IsLetter(previous) || unicode.IsDigit(previous))
		if r == '@' && !inWord || r == ':' && strings.HasPrefix(text[i+1:], "//") {
			out.WriteString(gap)
		}
		previous = r
	}
	return out.String()
}

// escapeHTML is for services that render some HTML.
func escapeHTML(text string) string { return html.EscapeString(defuse(text)) }

// backslash puts a backslash before each of the special characters.
func backslash(text, special string) string {
	var out strings.Builder
	for _, r := range text {
		if strings.ContainsRune(special, r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// text is the message, or something to stand for it where a service refuses empty text.
func (m *Message) text() string {
	return cmp.Or(strings.TrimSpace(m.Message), m.Reason, "(no message)")
}

// field is one entry of a message's metadata.
type field struct{ key, value string }

// The limits on fields are the narrowest of any service, which are Discord's.
const (
	maxFields     = 25
	maxFieldKey   = 256
	maxFieldValue = 1024
)

// fields returns as much of the metadata as fits in budget characters, escaped: the summary first
// and the rest in order.
func (m *Message) fields(escape escaper, budget int) []field {
	keys := slices.Sorted(maps.Keys(m.Metadata))
	if i := slices.Index(keys, "summary"); i > 0 {
		keys = slices.Insert(slices.Delete(keys, i, i+1), 0, "summary")
	}
	var fields []field
	for _, key := range keys[:min(len(keys), maxFields)] {
		f := field{escape.line(key, maxFieldKey), escape.fit(strings.TrimSpace(m.Metadata[key]), maxFieldValue)}
		if size := length(f.key) + length(f.value); f.key != "" && f.value != "" && size <= budget {
			fields = append(fields, f)
			budget -= size
		}
	}
	return fields
}

// plain is the message and its metadata as lines of text, in at most limit characters.
func (m *Message) plain(escape escaper, limit int) string {
	var tail strings.Builder
	for _, f := range m.fields(escape, limit/3) {
		tail.WriteString("\n" + f.key + ": " + f.value)
	}
	return escape.fit(m.text(), limit-length(tail.String())) + tail.String()
}

// details is the metadata for services that take it as a map.
func (m *Message) details(escape escaper, budget int) map[string]string {
	details := map[string]string{}
	for _, f := range m.fields(escape, budget) {
		details[f.key] = f.value
	}
	return details
}
