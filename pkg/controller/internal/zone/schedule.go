package zone

import (
	"time"

	"golang.org/x/time/rate"

	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/deadline"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/queue"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/reader"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/recovery"
)

const (
	// freshBurst lets an isolated change have its listing even if another came just before it.
	freshBurst = 2
	// Listings for retries have a pace of their own, so that they use up no turn of a fresh change.
	retryListInterval = 4 * time.Second
	retryBurst        = 4
	// confirmAfter is the least time between a listing that has lost some sets and the next one.
	// Whatever made the first one incomplete may have passed by then.
	confirmAfter = time.Second
	// relistInterval is the longest that a zone goes without a full listing.
	relistInterval = time.Hour
	// countedRelistInterval is the same for a zone that is checked by its number of record sets, which
	// shows no edit in place. It leaves a minute for the listing, to find such an edit within 15.
	countedRelistInterval = 14 * time.Minute
)

// task is one piece of work for a zone's worker.
type task int

const (
	taskNone task = iota
	// taskList and taskCatchUp are reads that writing has to wait for.
	taskList
	taskCatchUp
	// taskListForFresh and taskListForRetry are listings that some names wait for.
	taskListForFresh
	taskListForRetry
	// taskCheck is the routine look for drift.
	taskCheck
	taskSync
	taskRetry
)

// need is the read that must come before any write.
type need int

const (
	needNothing need = iota
	needCatchUp
	needListing
)

// schedule decides what a zone's worker does next, and when. It does no I/O.
type schedule struct {
	settings *Settings
	need     need
	// historyInDoubt is set if the zone's server has been unreachable. It may have been restored from
	// a backup meanwhile, and then its history does not lead from our mirror to what it holds.
	historyInDoubt bool
	// listingRequested is set if someone has asked for a check at once.
	listingRequested bool
	// eventsDue is set, under NoEvents, from a check for drift until the queue is empty.
	eventsDue bool
	// countedAt is when the provider last gave the zone's number of record sets. countDiffers is set
	// from a number that was not the mirror's until the next listing.
	countedAt    time.Time
	countDiffers bool
	// notBefore ends the zone's backoff, and checkAt is the time of the next check for drift.
	notBefore, checkAt           time.Time
	freshListings, retryListings *rate.Limiter
}

func newSchedule(settings *Settings) schedule {
	return schedule{
		settings:      settings,
		need:          needListing,
		freshListings: rate.NewLimiter(rate.Every(settings.ListInterval), freshBurst),
		retryListings: rate.NewLimiter(rate.Every(retryListInterval), retryBurst),
	}
}

func (s *schedule) checkInterval() time.Duration { return min(s.settings.Interval, relistInterval) }

// situation is what a choice depends on, besides the schedule's own state.
type situation struct {
	now     time.Time
	state   State
	queue   queue.Counts
	retries recovery.Outlook
	latest  reader.Listing
	// listsToWrite is set if the zone has no cheaper way than a listing to read before it writes.
	listsToWrite bool
}

// choose returns the most urgent task. If there is none, it returns when there will be, or the zero time.
func (s *schedule) choose(at situation) (task, time.Time) {
	if at.now.Before(s.notBefore) {
		return taskNone, s.notBefore
	}
	// A retry would only find that it needs a listing, so it need not be planned first.
	listingTooOld := at.retries.Ready && at.listsToWrite && !at.latest.Recent()
	retryReady := at.retries.Ready && !listingTooOld
	outage := at.retries.Ready && at.retries.Urgency == recovery.Outage

	var freshListAt, retryListAt, checkAt time.Time
	if at.queue.Parked > 0 || s.listingRequested {
		freshListAt = nextListing(s.freshListings, at)
	}
	if at.retries.NeedsListing || listingTooOld {
		retryListAt = nextListing(s.retryListings, at)
	}
	if !s.settings.SinglePass {
		checkAt = s.checkAt
	}
	due := func(t time.Time) bool { return !t.IsZero() && !t.After(at.now) }

	switch {
	case s.need == needListing:
		return taskList, at.now
	case s.need == needCatchUp:
		return taskCatchUp, at.now
	case at.retries.OutageNeedsListing || outage && listingTooOld:
		return taskListForRetry, at.now
	case outage:
		return taskRetry, at.now
	case due(freshListAt):
		return taskListForFresh, at.now
	case due(checkAt) && at.now.Sub(checkAt) > s.checkInterval():
		return taskCheck, at.now // Steady churn must not put it off for ever.
	case at.queue.InLine > 0 && s.maySync(at.state):
		return taskSync, at.now
	case due(retryListAt):
		return taskListForRetry, at.now
	case retryReady:
		return taskRetry, at.now
	case due(checkAt):
		return taskCheck, at.now
	}
	return taskNone, deadline.Earliest(freshListAt, retryListAt, checkAt, at.retries.Next)
}

func (s *schedule) maySync(state State) bool {
	heldBack := s.settings.NoEvents && !s.settings.SinglePass && state == Running && !s.eventsDue
	return state >= FirstSync && !heldBack
}

// nextListing returns when a limiter allows the next listing.
func nextListing(limiter *rate.Limiter, at situation) time.Time {
	allowed := at.now
	if missing := 1 - limiter.TokensAt(at.now); missing > 0 && limiter.Limit() != rate.Inf {
		seconds := missing / float64(limiter.Limit())
		allowed = at.now.Add(time.Duration(seconds * float64(time.Second)))
	}
	if confirmAt := at.latest.At.Add(confirmAfter); at.latest.LostSets && confirmAt.After(allowed) {
		return confirmAt
	}
	return allowed
}

// listingForFresh takes the turn of a listing for fresh changes. That listing serves the retries too,
// so it also takes their next turn, unless an earlier one has.
func (s *schedule) listingForFresh(now time.Time) {
	s.freshListings.ReserveN(now, 1)
	if s.retryListings.TokensAt(now) >= 0 {
		s.retryListings.ReserveN(now, 1)
	}
}

// listed notes a listing that has been accepted.
func (s *schedule) listed(now time.Time) {
	s.need = needNothing
	s.historyInDoubt = false
	s.countDiffers = false
	s.eventsDue = s.eventsDue || s.listingRequested
	s.listingRequested = false
	s.checkAt = now.Add(s.checkInterval())
}

// checked notes a check for drift that has succeeded.
func (s *schedule) checked(now time.Time) {
	s.eventsDue = true
	s.checkAt = now.Add(s.checkInterval())
}

// listingDue reports whether a check has to be a listing, since the last would be too old by the next check.
func (s *schedule) listingDue(latest reader.Listing, maxAge time.Duration) bool {
	return time.Since(latest.At)+s.checkInterval() > maxAge
}

// counted notes the zone's number of record sets. One that is not the mirror's makes a check due at once.
func (s *schedule) counted(now time.Time, agrees bool) {
	s.countedAt = now
	s.countDiffers = !agrees
	if !agrees {
		s.checkAt = deadline.Earliest(s.checkAt, now)
	}
}

// notCounted notes that the provider gave no number. If it gave one before, a check is due at once,
// because a deletion may be what made the zone too small to be counted.
func (s *schedule) notCounted(now time.Time) {
	if !s.countedAt.IsZero() {
		s.countedAt = time.Time{}
		s.checkAt = deadline.Earliest(s.checkAt, now)
	}
}

// countSuffices reports whether a check needs no listing, because the number of record sets shows no
// drift. A number comes once an interval, but not in step with the checks, so it is good for two.
func (s *schedule) countSuffices(latest reader.Listing) bool {
	recent := time.Since(s.countedAt) < 2*s.checkInterval()
	return recent && !s.countDiffers && !s.listingDue(latest, countedRelistInterval)
}
