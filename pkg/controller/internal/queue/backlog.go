package queue

import "slices"

// backlog holds many names that have one cause, in a sixth of the memory that the line would take.
// The zero value is empty.
type backlog struct {
	cause Cause
	names []string
	// sorted is how many of the names, from the front, are in order and distinct.
	sorted int
}

// add keeps few repeats. At a restart each name comes three times: for its claim, its record and
// its ownership record.
func (b *backlog) add(name string, cause Cause) {
	if len(b.names) > 0 {
		cause = cause.Merge(b.cause)
	}
	b.cause = cause
	if _, found := slices.BinarySearch(b.names[:b.sorted], name); found {
		return
	}
	b.names = append(b.names, name)
	if len(b.names) > 2*b.sorted {
		b.sort()
	}
}

func (b *backlog) sort() {
	if b.sorted == len(b.names) {
		return
	}
	slices.Sort(b.names)
	b.names = slices.Compact(b.names)
	b.sorted = len(b.names)
}

func (b *backlog) has(name string) bool {
	b.sort()
	_, found := slices.BinarySearch(b.names, name)
	return found
}

// take removes and returns up to n names.
func (b *backlog) take(n int) []string {
	b.sort()
	n = min(n, len(b.names))
	taken := b.names[:n]
	b.names = b.names[n:]
	b.sorted = len(b.names)
	if len(b.names) == 0 {
		b.names = nil
	}
	return taken
}
