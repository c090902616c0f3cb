package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

// report collects tables whose cells come from several clusters.
type report struct{ tables []*table }

// table returns the one with this title, which it adds if need be.
func (r *report) table(title string) *table {
	for _, t := range r.tables {
		if t.title == title {
			return t
		}
	}
	t := &table{title: title}
	r.tables = append(r.tables, t)
	return t
}

func (r *report) print() {
	for _, t := range r.tables {
		fmt.Printf("\n%s\n\n", t.title)
		t.print()
	}
}

// table keeps its rows and columns in the order of their first use.
type table struct {
	title         string
	rows, columns []string
	cells         map[position]string
}

type position struct{ row, column string }

func (t *table) set(row, column, cell string) {
	progress("%s | %s | %s", row, column, cell)
	if t.cells == nil {
		t.cells = map[position]string{}
	}
	if !slices.Contains(t.rows, row) {
		t.rows = append(t.rows, row)
	}
	if !slices.Contains(t.columns, column) {
		t.columns = append(t.columns, column)
	}
	t.cells[position{row, column}] = cell
}

func (t *table) print() {
	header(append([]string{""}, t.columns...)...)
	for _, name := range t.rows {
		cells := []string{name}
		for _, column := range t.columns {
			cells = append(cells, t.cells[position{name, column}])
		}
		row(cells...)
	}
}

// progress writes to standard error, which leaves standard output to the tables.
func progress(format string, args ...any) {
	fmt.Fprintln(os.Stderr, time.Now().Format(time.TimeOnly), fmt.Sprintf(format, args...))
}

func header(cells ...string) {
	row(cells...)
	fmt.Println(strings.Repeat("|---", len(cells)) + "|")
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

// number gives about three significant digits.
func number(value float64) string {
	switch {
	case value >= 100:
		return count(int(value + 0.5))
	case value >= 10:
		return fmt.Sprintf("%.1f", value)
	}
	return fmt.Sprintf("%.2f", value)
}

// count writes n with commas between the thousands.
func count(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", count(n/1000), n%1000)
}

// versus words Hostmaster's figure and, if there is a second, that of ExternalDNS and their ratio.
func versus(values ...float64) string {
	if len(values) == 1 {
		return number(values[0])
	}
	return number(values[0]) + " / " + withRatio(values[1], values[0])
}

// withRatio words a figure, and how many times Hostmaster's it is.
func withRatio(theirs, ours float64) string {
	if ours == 0 {
		return number(theirs)
	}
	return fmt.Sprintf("%s (%s×)", number(theirs), number(theirs/ours))
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }
