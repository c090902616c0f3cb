// Package queue holds the names of one zone that have to be planned.
package queue

import (
	"slices"
	"sync"
	"time"

	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/deadline"
)

// Cause is why a name has to be planned.
type Cause struct {
	// SeenAt is when the watch showed an object changing. It is zero if that is not the cause.
	SeenAt time.Time
	// Listing is the number of the zone's first listing that is recent enough to write on.
	Listing uint32
	// ClaimChanged is set if what is wanted of the name has changed, however that was learned.
	ClaimChanged bool
	// Unwitnessed is set if the plan may find a deletion that nobody witnessed, which the guard waits for.
	Unwitnessed bool
	// Drift is set if someone else has changed the name in the zone.
	Drift bool
	// Confirmed is set once the name has waited for a second listing, because the first was in doubt.
	Confirmed bool
}

// Witnessed reports whether the watch showed an object changing.
func (c Cause) Witnessed() bool { return !c.SeenAt.IsZero() }

// Merge returns the cause of a name that has both. It keeps the earlier listing, so that a name
// which changes all the time is still written after each listing.
func (c Cause) Merge(other Cause) Cause {
	return Cause{
		SeenAt:       deadline.Earliest(c.SeenAt, other.SeenAt),
		Listing:      min(c.Listing, other.Listing),
		ClaimChanged: c.ClaimChanged || other.ClaimChanged,
		Unwitnessed:  c.Unwitnessed || other.Unwitnessed,
		Drift:        c.Drift || other.Drift,
		Confirmed:    c.Confirmed || other.Confirmed,
	}
}

// Entry is a name with its cause.
type Entry struct {
	Name string
	Cause
}

// Queue hands names out from each end in turn, so that one urgent change does not wait behind ten
// thousand others, and none of those waits for ever. The zero value is empty and ready.
//
// Any goroutine may add names and ask questions. One takes them, and ends each with Done, Park,
// Delay or PutBack.
type Queue struct {
	mu sync.Mutex
	// waiting has the names that are in line, parked or delayed. taken has those being worked on.
	// A name that is added while it is taken is in both.
	waiting, taken map[string]Cause
	line           []string
	parked         []string
	delayed        deadline.Set[string]
	// backlog has the names that stand before the front of the line. They may be waiting as well.
	backlog backlog
	// tookFromBack says which end the taken names came from.
	tookFromBack bool
	// unwitnessed counts the entries of waiting and taken with such a cause.
	unwitnessed int
	added       uint64
}

// Add puts a name at the back of the line, unless it is waiting already.
func (q *Queue) Add(name string, cause Cause) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.added++
	if q.wait(name, cause) {
		q.line = append(q.line, name)
	}
}

// AddToBacklog puts a name before the front of the line. It is for the thousands of names of a
// start: they get one merged cause, which must be Unwitnessed and have no SeenAt.
func (q *Queue) AddToBacklog(name string, cause Cause) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.added++
	q.backlog.add(name, cause)
}

// admitBacklog moves up to n names from the backlog to the front of the line.
func (q *Queue) admitBacklog(n int) {
	var names []string
	for _, name := range q.backlog.take(n) {
		if q.wait(name, q.backlog.cause) {
			names = append(names, name)
		}
	}
	q.line = slices.Insert(q.line, 0, names...)
}

// wait records the cause of a waiting name, and reports whether the name still needs a place.
func (q *Queue) wait(name string, cause Cause) (isNew bool) {
	earlier, present := q.waiting[name]
	if present {
		cause = cause.Merge(earlier)
	}
	if cause.Unwitnessed && !earlier.Unwitnessed {
		q.unwitnessed++
	}
	if q.waiting == nil {
		q.waiting = map[string]Cause{}
	}
	q.waiting[name] = cause
	return !present
}

// Take hands out up to n names, the one nearest its end first.
func (q *Queue) Take(n int) []Entry {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.tookFromBack = !q.tookFromBack
	if q.tookFromBack {
		q.admitBacklog(max(0, n-len(q.line)))
	} else {
		q.admitBacklog(n)
	}
	n = min(n, len(q.line))
	var names []string
	if q.tookFromBack {
		names = q.line[len(q.line)-n:]
		q.line = q.line[:len(q.line)-n]
		slices.Reverse(names)
	} else {
		names = q.line[:n]
		q.line = q.line[n:]
	}
	if q.taken == nil {
		q.taken = make(map[string]Cause, n)
	}
	entries := make([]Entry, n)
	for i, name := range names {
		entries[i] = Entry{Name: name, Cause: q.waiting[name]}
		q.taken[name] = entries[i].Cause
		delete(q.waiting, name)
	}
	return entries
}

// Done ends the work on a name.
func (q *Queue) Done(name string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.done(name)
	if len(q.waiting)+len(q.taken)+len(q.backlog.names) == 0 {
		// A map never gives its memory back, and after a bulk change these are large.
		q.waiting = nil
		q.taken = nil
		q.line = nil
	}
}

func (q *Queue) done(name string) {
	if q.taken[name].Unwitnessed {
		q.unwitnessed--
	}
	delete(q.taken, name)
}

// Park has a taken name wait until [Queue.Unpark].
func (q *Queue) Park(entry Entry) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.done(entry.Name)
	if q.wait(entry.Name, entry.Cause) {
		q.parked = append(q.parked, entry.Name)
	}
}

// Unpark puts the parked names at the back of the line.
func (q *Queue) Unpark() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.line = append(q.line, q.parked...)
	q.parked = nil
}

// Delay has a taken name wait until a time, when [Queue.Advance] puts it in line.
func (q *Queue) Delay(entry Entry, until time.Time) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.done(entry.Name)
	if q.wait(entry.Name, entry.Cause) {
		q.delayed.Put(entry.Name, until)
	}
}

// Advance ends the delays that are over. It returns when the next one is, or the zero time.
func (q *Queue) Advance(now time.Time) time.Time {
	q.mu.Lock()
	defer q.mu.Unlock()
	for name, due := q.delayed.PopDue(now); due; name, due = q.delayed.PopDue(now) {
		q.line = append(q.line, name)
	}
	return q.delayed.Next()
}

// PutBack returns taken names to the end that they came from.
func (q *Queue) PutBack(entries []Entry) {
	q.mu.Lock()
	defer q.mu.Unlock()
	var names []string
	for _, entry := range entries {
		q.done(entry.Name)
		if q.wait(entry.Name, entry.Cause) {
			names = append(names, entry.Name)
		}
	}
	if !q.tookFromBack {
		q.line = slices.Insert(q.line, 0, names...)
		return
	}
	// They go before the last few names, so that those which have come meanwhile are taken first.
	slices.Reverse(names)
	q.line = slices.Insert(q.line, max(0, len(q.line)-len(entries)), names...)
}

// Has reports whether a name is waiting or being worked on.
func (q *Queue) Has(name string) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	_, waiting := q.waiting[name]
	_, taken := q.taken[name]
	return waiting || taken || q.backlog.has(name)
}

// Waiting reports whether a name is waiting. It may be worked on at the same time.
func (q *Queue) Waiting(name string) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	_, waiting := q.waiting[name]
	return waiting || q.backlog.has(name)
}

// Witnessed returns the waiting names whose objects were seen to change.
func (q *Queue) Witnessed() []string {
	q.mu.Lock()
	defer q.mu.Unlock()
	var names []string
	for name, cause := range q.waiting {
		if cause.Witnessed() {
			names = append(names, name)
		}
	}
	return names
}

// Counts describe a queue at one moment.
type Counts struct {
	// All counts the names that wait or are being worked on. InLine, Parked and Unwitnessed count some of them.
	// A name in the backlog may be counted more than once.
	All, InLine, Parked, Unwitnessed int
	// Added counts all names that have been added so far.
	Added uint64
}

// Counts returns the present counts.
func (q *Queue) Counts() Counts {
	q.mu.Lock()
	defer q.mu.Unlock()
	backlog := len(q.backlog.names)
	return Counts{
		All:         len(q.waiting) + len(q.taken) + backlog,
		InLine:      len(q.line) + backlog,
		Parked:      len(q.parked),
		Unwitnessed: q.unwitnessed + backlog,
		Added:       q.added,
	}
}
