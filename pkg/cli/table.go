package cli

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// columnGap is the space between two columns of a table.
const columnGap = 2

// table is text in columns that fit the page.
type table struct {
	headings []string
	// minWidths are what each column may be cut down to, or 0 if it must be whole.
	minWidths []int
	rows      []tableRow
}

type tableRow struct {
	look  style
	cells []string
}

func (t *table) add(look style, cells ...string) {
	for i, cell := range cells {
		cells[i] = printable(cell)
	}
	t.rows = append(t.rows, tableRow{look: look, cells: cells})
}

func (t *table) writeText(out *page) {
	rows := slices.Concat([]tableRow{{look: bold, cells: t.headings}}, t.rows)
	widths := make([]int, len(t.headings))
	for _, row := range rows {
		for i, cell := range row.cells {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	if out.width > 0 {
		t.narrow(widths, out.width)
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row.cells {
			cell = truncate(cell, widths[i])
			line.WriteString(cell)
			line.WriteString(strings.Repeat(" ", widths[i]-utf8.RuneCountInString(cell)+columnGap))
		}
		out.line(row.look, "%s", strings.TrimRight(line.String(), " "))
	}
}

// narrow takes one character at a time from the column that is furthest above its least width,
// until the table fits or no column can give any more.
func (t *table) narrow(widths []int, pageWidth int) {
	total := columnGap * (len(widths) - 1)
	for _, width := range widths {
		total += width
	}
	for ; total > pageWidth; total-- {
		var widest, mostSpare int
		for i, width := range widths {
			if spare := width - t.minWidths[i]; t.minWidths[i] > 0 && spare > mostSpare {
				widest = i
				mostSpare = spare
			}
		}
		if mostSpare == 0 {
			return
		}
		widths[widest]--
	}
}
