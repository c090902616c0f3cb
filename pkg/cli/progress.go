package cli

import (
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hostmaster-dns/hostmaster/pkg/controller"
)

// startProgress shows what status returns until stop is called, if w is a terminal.
func startProgress(w io.Writer, status func() string) (stop func()) {
	if !isTerminal(w) {
		return func() {}
	}
	ctx, cancel := context.WithCancel(context.Background())
	var showing sync.WaitGroup
	showing.Go(func() { showProgress(ctx, w, status) })
	return func() {
		cancel()
		showing.Wait()
	}
}

// showProgress rewrites one line every second, and wipes it when ctx ends.
func showProgress(ctx context.Context, terminal io.Writer, status func() string) {
	const wipe = "\r\x1b[K"
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for seconds := 1; ; seconds++ {
		select {
		case <-ctx.Done():
			if seconds > 1 {
				fmt.Fprint(terminal, wipe)
			}
			return
		case <-ticker.C:
			line := fmt.Sprintf("(%ds) %s", seconds, printable(status()))
			// A line that wraps could not be wiped.
			if width := terminalWidth(terminal); width > 1 {
				line = truncate(line, width-1)
			}
			fmt.Fprint(terminal, wipe, line)
		}
	}
}

// readCounter counts the reads of the provider, to show a waiting user that work goes on.
type readCounter struct{ zones, names atomic.Int64 }

func (r *readCounter) count(call controller.Call) {
	switch call.Operation {
	case controller.OperationList:
		r.zones.Add(1)
	case controller.OperationRead:
		r.names.Add(1)
	}
}

func (r *readCounter) String() string {
	return fmt.Sprintf("Reading objects and zones: %s and %s so far", count(int(r.zones.Load()), "zone"), count(int(r.names.Load()), "single name"))
}
