package cli

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite docs/operate/flags.md and the golden files")

// golden compares got with a file that "make docs" writes.
func golden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(got), 0o644))
	}
	want, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, string(want), got, `%s is stale; run "make docs"`, path)
}

const referenceIntro = `# Flags

<!-- Generated from pkg/cli by "make docs". -->

- Write a value as ~--flag=VALUE~, and a switch as ~--flag~, ~--no-flag~ or ~--flag=false~.
- A flag marked ~...~ can be repeated. Durations are like ~30s~, ~5m~, ~1h~ or ~2d~.
- ~@FILE~ stands for the arguments in a file of up to 1 MiB, one on each line. ~#~ starts a comment line.
  A flag on the command line replaces all its values in the file.
- Each flag of ~run~ is also a variable: ~--txt-owner-id~ is ~EXTERNAL_DNS_TXT_OWNER_ID~. An argument
  wins, an empty variable counts as unset, and a repeated flag takes one value on each line.
  Pass secrets this way.
`

func TestFlagReference(t *testing.T) {
	var out strings.Builder
	out.WriteString(strings.ReplaceAll(referenceIntro, "~", "`"))
	for _, entry := range commandTable() {
		flags := bindCommand(entry)
		fmt.Fprintf(&out, "\n## %s\n\n%s Usage: `%s`\n", entry.name, entry.summary, flags.usage())
		if flags.ownSectionCount > 0 {
			out.WriteString("\nIt takes all the flags and variables of `run` too.\n")
		}
		for _, s := range flags.ownSections() {
			writeSection(&out, s)
		}
	}
	golden(t, "../../docs/operate/flags.md", out.String())
}

func writeSection(out *strings.Builder, s *section) {
	if len(s.flags)+len(s.inert) == 0 {
		return
	}
	code := func(text string) string {
		if text == "" {
			return ""
		}
		return "`" + strings.ReplaceAll(text, "|", `\|`) + "`"
	}
	prose := strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`).Replace
	fmt.Fprintf(out, "\n### %s\n", s.title)
	if s.topics != nil {
		fmt.Fprintf(out, "\nFor `--provider=%s`.\n", strings.Join(s.topics, "`, `"))
	}
	if len(s.flags) > 0 {
		out.WriteString("\n| Flag | Default | Meaning |\n|---|---|---|\n")
	}
	for _, flag := range s.visible() {
		fmt.Fprintf(out, "| %s | %s | %s |\n", code(s.set.spelling(flag)), code(defaultOf(flag)), prose(flag.Help))
	}
	if len(s.inert) > 0 {
		out.WriteString("\n| ExternalDNS's flag | Here it | Why |\n|---|---|---|\n")
	}
	for rest := slices.Clone(s.inert); len(rest) > 0; {
		first := rest[0]
		var names []string
		rest = slices.DeleteFunc(rest, func(flag *inertFlag) bool {
			same := flag.why == first.why && flag.refused == first.refused
			if same {
				names = append(names, code("--"+flag.name))
			}
			return same
		})
		effect := map[bool]string{false: "is accepted", true: "stops the start"}[first.refused]
		fmt.Fprintf(out, "| %s | %s | %s |\n", strings.Join(names, ", "), effect, prose(first.why))
	}
}
