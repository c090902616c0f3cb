package queue

import "slices"

// backlog holds many names that have one cause, in a sixth of the memory that the line would take.
// The zero value is empty.
type backlog struct {
	cause Cause
	// names may be out of order and have repeats while unsorted is set.
	names    []string
	unsorted bool
}

func (b *backlog) add(name string, cause Cause) {
	if len(b.names) > 0 {
		cause = cause.Merge(b.cause)
	}
	b.cause = cause
	b.names = append(b.names, name)
	b.unsorted = true
}

func (b *backlog) sort() {
	if !b.unsorted {
		return
	}
	slices.Sort(b.names)
	b.names = slices.Clone(slices.Compact(b.names)) // The copy frees the room of the repeats.
	b.unsorted = false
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
	if len(b.names) == 0 {
		b.names = nil
	}
	return taken
}
