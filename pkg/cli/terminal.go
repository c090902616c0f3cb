package cli

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// terminalWidth returns the columns of the terminal that w is, or 0 if it is none.
func terminalWidth(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok {
		return 0
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return 0
	}
	return width
}

// style is a terminal's code for how text looks.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

// page collects output for people.
type page struct {
	strings.Builder
	color bool
	// width is that of the terminal, or 0 if lines may have any length.
	width int
}

// newPage returns a page for standard output. color is the value of --color.
func newPage(p *process, color string) *page {
	out := &page{color: color == "always", width: terminalWidth(p.Stdout)}
	if color == "auto" {
		out.color = isTerminal(p.Stdout) && p.Getenv("NO_COLOR") == "" && p.Getenv("TERM") != "dumb"
	}
	if columns, err := strconv.Atoi(p.Getenv("COLUMNS")); err == nil && columns > 0 {
		out.width = columns
	}
	return out
}

// line adds one line. Text from an object or a zone cannot add another, or control the terminal.
func (out *page) line(look style, format string, args ...any) {
	text := printable(fmt.Sprintf(format, args...))
	if out.color && look != plain {
		text = "\x1b[" + string(look) + "m" + text + "\x1b[0m"
	}
	out.WriteString(text)
	out.WriteByte('\n')
}

// diff adds the record sets that some edits take away and put in. Ownership records are faint.
func (out *page) diff(indent string, edits []endpoint.Edit) {
	for _, edit := range edits {
		minus, plus := red, green
		if edit.Ownership {
			minus, plus = faint, faint
		}
		if edit.Old != nil {
			out.line(minus, "%s- %s", indent, edit.Old)
		}
		if edit.New != nil {
			out.line(plus, "%s+ %s", indent, edit.New)
		}
	}
}
