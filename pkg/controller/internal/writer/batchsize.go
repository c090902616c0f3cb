package writer

import "time"

const (
	// MaxBatch bounds how long an urgent change waits for the batch before it, and how much a zone
	// that is not atomic can leave half done.
	MaxBatch = 500
	// quietBatch is the size after names that needed no write, as nearly all do at a restart. A large
	// batch would then save no call, and all its plans would be in memory at once.
	quietBatch = 100
	// ceilingLife is how long batches stay small after a timeout.
	ceilingLife = time.Hour
)

// BatchSize says how many names to plan for the next batch. Planning more than one call holds is
// wasted, since the rest is planned again. The zero value starts at [MaxBatch].
type BatchSize struct {
	size         int
	quiet        bool
	ceiling      int
	ceilingUntil time.Time
}

// Next returns the size to try.
func (b *BatchSize) Next(now time.Time) int {
	if b.size == 0 {
		b.size = MaxBatch
	}
	size := b.size
	if b.quiet {
		size = min(size, quietBatch)
	}
	if now.Before(b.ceilingUntil) {
		size = min(size, b.ceiling)
	}
	return size
}

// Swept notes how many names a sweep has left in line, and how many the zone has. A zone with that
// many has probably been written before, so the first batch will need no write either.
func (b *BatchSize) Swept(inLine, inZone int) { b.quiet = inLine > MaxBatch && inZone >= inLine }

// NothingToSend notes that none of the names that were planned needed a write.
func (b *BatchSize) NothingToSend(planned int) { b.quiet = b.quiet || planned >= quietBatch }

// Sent notes how many of the changes that were ready did fit into one call.
func (b *BatchSize) Sent(fitted, ready int) {
	b.quiet = false
	if fitted < ready {
		b.size = fitted
	}
	// The next changes may be smaller, so it always tries a little more.
	b.size = min(b.size+b.size/8+1, MaxBatch)
}

// TimedOut notes that the provider did not finish a batch of n names in time.
func (b *BatchSize) TimedOut(n int, now time.Time) {
	// The timeout of a single name is no sign that there were too many.
	if n > 1 {
		b.ceiling = max(n/4, 1)
		b.ceilingUntil = now.Add(ceilingLife)
	}
}
