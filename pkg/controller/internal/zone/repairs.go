package zone

import (
	"time"

	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/deadline"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/queue"
)

// contestedAfter repairs of one name, each within [Calm] of the last, mean that there is another writer.
const contestedAfter = 3

const contestedMessage = "another writer keeps changing the name, or the provider does not store it as asked; " +
	"look for a second controller with the same owner ID"

// Calm returns how long a name must be left alone by others before its history is forgotten.
func Calm(interval time.Duration) time.Duration { return max(30*time.Minute, 3*interval) }

// repairs is the recent history of the names that have drifted.
type repairs struct {
	interval time.Duration
	byName   map[string]repairHistory
	// calmAt is when a name's history is forgotten, and postponedUntil when its next repair is due.
	calmAt, postponedUntil deadline.Set[string]
}

type repairHistory struct {
	count int
	last  time.Time
}

func newRepairs(interval time.Duration) *repairs {
	return &repairs{interval: interval, byName: map[string]repairHistory{}}
}

func (r *repairs) add(name string, now time.Time) {
	r.byName[name] = repairHistory{count: r.byName[name].count + 1, last: now}
	r.calmAt.Put(name, now.Add(Calm(r.interval)))
}

func (r *repairs) contested(name string) bool { return r.byName[name].count >= contestedAfter }

// postpone reports whether a name is contested and has been repaired within the interval. It then
// has the name planned again when the interval is over.
func (r *repairs) postpone(name string, now time.Time) bool {
	due := r.byName[name].last.Add(r.interval)
	if !r.contested(name) || !now.Before(due) {
		return false
	}
	r.postponedUntil.Put(name, due)
	return true
}

// advance calls enqueue for the names whose time has come. It returns the next such time, or the zero time.
func (r *repairs) advance(now time.Time, enqueue func(string, queue.Cause)) time.Time {
	for name, due := r.calmAt.PopDue(now); due; name, due = r.calmAt.PopDue(now) {
		delete(r.byName, name)
		enqueue(name, queue.Cause{})
	}
	for name, due := r.postponedUntil.PopDue(now); due; name, due = r.postponedUntil.PopDue(now) {
		enqueue(name, queue.Cause{Drift: true})
	}
	return deadline.Earliest(r.calmAt.Next(), r.postponedUntil.Next())
}
