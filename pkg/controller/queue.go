package controller

import (
	"slices"
	"time"
)

// cause is why a name is dirty.
type cause struct {
	// at is when an object was seen to change, if that is the cause.
	at time.Time
	// listing is the number of the zone's first listing that is fresh enough to write on.
	listing uint32
	// unwitnessed is set if a start, a relist or the end of a grace period is the cause.
	unwitnessed bool
	// drift is set if someone else has changed the name.
	drift bool
}

func (a cause) merge(b cause) cause {
	if a.at.IsZero() || !b.at.IsZero() && b.at.Before(a.at) {
		a.at = b.at
	}
	return cause{at: a.at, listing: min(a.listing, b.listing), unwitnessed: a.unwitnessed || b.unwitnessed, drift: a.drift || b.drift}
}

// queue holds a zone's dirty names. It hands them out from each end in turn, so that one urgent
// change does not wait behind ten thousand, and none of those waits for ever.
type queue struct {
	// waiting has the names of line and parked; taken has those being worked on. A name may be in both.
	waiting, taken map[string]cause
	line           []string
	// parked names wait for a listing.
	parked []string
	// unwitnessed counts the entries of both maps with such a cause.
	unwitnessed int
	fromBack    bool
}

func (q *queue) has(name string) bool {
	_, waiting := q.waiting[name]
	_, taken := q.taken[name]
	return waiting || taken
}

func (q *queue) empty() bool { return len(q.waiting)+len(q.taken) == 0 }

func (q *queue) add(name string, why cause) {
	if q.note(name, why) {
		q.line = append(q.line, name)
	}
}

// note records a waiting name, and reports whether it still needs a place.
func (q *queue) note(name string, why cause) bool {
	old, present := q.waiting[name]
	if present {
		why = why.merge(old)
	}
	if why.unwitnessed && !old.unwitnessed {
		q.unwitnessed++
	}
	if q.waiting == nil {
		q.waiting = map[string]cause{}
	}
	q.waiting[name] = why
	return !present
}

// take hands out up to n names, the one nearest its end first.
func (q *queue) take(n int) []*item {
	n = min(n, len(q.line))
	var names []string
	if q.fromBack = !q.fromBack; q.fromBack {
		q.line, names = q.line[:len(q.line)-n], q.line[len(q.line)-n:]
		slices.Reverse(names)
	} else {
		names, q.line = q.line[:n], q.line[n:]
	}
	if q.taken == nil {
		q.taken = make(map[string]cause, n)
	}
	items := make([]*item, n)
	for i, name := range names {
		items[i] = &item{name: name, cause: q.waiting[name]}
		q.taken[name] = items[i].cause
		delete(q.waiting, name)
	}
	if len(q.waiting) == 0 {
		q.waiting, q.line = nil, nil // a map never gives its memory back
	}
	return items
}

// done ends the work on a name, and reports whether it was still being worked on.
func (q *queue) done(name string) bool {
	why, taken := q.taken[name]
	if why.unwitnessed {
		q.unwitnessed--
	}
	delete(q.taken, name)
	return taken
}

// putBack returns the items that are not done to the end that they came from.
func (q *queue) putBack(items []*item) {
	var names []string
	for _, it := range items {
		if q.done(it.name) && q.note(it.name, it.cause) {
			names = append(names, it.name)
		}
	}
	if clear(q.taken); q.empty() {
		q.taken = nil
	}
	if q.fromBack {
		// Names that have come meanwhile stay nearest the end.
		slices.Reverse(names)
		q.line = slices.Insert(q.line, max(0, len(q.line)-len(items)), names...)
	} else {
		q.line = slices.Insert(q.line, 0, names...)
	}
}

func (q *queue) park(it *item) {
	if q.done(it.name) && q.note(it.name, it.cause) {
		q.parked = append(q.parked, it.name)
	}
}

func (q *queue) unpark() { q.line, q.parked = append(q.line, q.parked...), nil }
