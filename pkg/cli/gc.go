package cli

import (
	"runtime"
	"runtime/debug"
)

// The garbage collector's setting for all commands, unless GOGC gives one.
const (
	// gcPercent is low because the heap is mostly claims and records that live long. Go's default of
	// 100 would leave half of it empty.
	gcPercent = 20
	// gcHeadroom is how much the heap may grow between two collections on top of that. Without it,
	// a start, whose heap is small at first, takes a fifth more CPU.
	gcHeadroom = 1 << 20
)

// gcBallast is memory that is never touched, and so is never resident. Go has no setting for a fixed
// headroom, but it lets the heap grow by gcPercent of this too.
type gcBallast []byte

func tuneGC() gcBallast {
	ballast := make(gcBallast, gcHeadroom*100/gcPercent)
	debug.SetGCPercent(gcPercent)
	return ballast
}

// release marks the point up to which the ballast is needed.
func (b gcBallast) release() { runtime.KeepAlive(b) }
