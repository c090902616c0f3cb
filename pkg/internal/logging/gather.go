package logging

import (
	"io"
	"sync"
	"time"
)

const (
	// gatherFor is the longest that a line is held back.
	gatherFor = 5 * time.Millisecond
	// gatherBytes is the most that a pipe takes whole, so lines do not mix with another writer's.
	gatherBytes = 4096
)

// Gatherer joins the lines of a burst into few writes. A line that follows a pause goes out at once.
type Gatherer struct {
	mu    sync.Mutex
	out   io.Writer
	lines []byte
	burst bool
}

// Gather returns a Gatherer that writes to out.
func Gather(out io.Writer) *Gatherer { return &Gatherer{out: out} }

// Write takes one whole line.
func (g *Gatherer) Write(line []byte) (int, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.burst {
		g.burst = true
		time.AfterFunc(gatherFor, g.Flush)
		return g.out.Write(line)
	}
	if len(g.lines)+len(line) > gatherBytes {
		g.drain()
	}
	g.lines = append(g.lines, line...)
	return len(line), nil
}

// Flush writes what is held back.
func (g *Gatherer) Flush() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.drain()
	g.burst = false
}

func (g *Gatherer) drain() {
	if len(g.lines) > 0 {
		_, _ = g.out.Write(g.lines) // the log is where a failure would be told
		g.lines = g.lines[:0]
	}
}
