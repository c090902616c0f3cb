package logging

import (
	"bytes"
	"io"
	"sync"
)

// output is where a logger of [New] writes. It passes each line on at once, except during Gather.
type output struct {
	to io.Writer

	mu        sync.Mutex
	gathering bool
	gathered  bytes.Buffer
}

func (o *output) Write(line []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.gathering {
		return o.gathered.Write(line)
	}
	return o.to.Write(line)
}

// Gather calls logLines, which must not wait for anything, and then writes all its lines at once. Each
// write wakes the process that reads the log, and that costs more than making the line.
func (o *output) Gather(logLines func()) {
	o.mu.Lock()
	o.gathering = true
	o.mu.Unlock()
	defer o.flush()
	logLines()
}

func (o *output) flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.gathering = false
	_, _ = o.gathered.WriteTo(o.to) // A log has nowhere to report its own failure.
	o.gathered.Reset()
}
