package zone

import (
	"maps"
	"time"
)

const (
	// crowd is the number of claimants from which on a name rests.
	crowd = 100
	// The shortest and the longest rest, for each claimant.
	shortestRest = 5 * time.Microsecond
	longestRest  = 100 * time.Microsecond
)

// rests keep crowded names from being planned again at once. The time to plan a name grows with its
// claimants, so objects that arrive one by one would cost the square of their number. With a rest
// that grows in the same way, they share their plans.
//
// A rest is short at first, and doubles for as long as changes arrive during it. So a single change does not wait.
type rests map[string]rest

type rest struct {
	length time.Duration
	until  time.Time
	// disturbed is set if a change has had to wait for the rest to end.
	disturbed bool
}

// hold reports whether a name that is to be planned has to wait, and until when.
func (r rests) hold(name string, now time.Time) (until time.Time, held bool) {
	current := r[name]
	if !now.Before(current.until) {
		return time.Time{}, false
	}
	current.disturbed = true
	r[name] = current
	return current.until, true
}

// planned starts the rest of a name that had this many claimants.
func (r rests) planned(name string, claimants int, now time.Time) {
	last := r[name]
	delete(r, name)
	if claimants < crowd {
		return
	}
	maps.DeleteFunc(r, func(_ string, other rest) bool { return !other.disturbed && other.until.Before(now) })
	length := time.Duration(claimants) * shortestRest
	if last.disturbed {
		length = max(length, 2*last.length)
	}
	length = min(length, time.Duration(claimants)*longestRest)
	r[name] = rest{length: length, until: now.Add(length)}
}
