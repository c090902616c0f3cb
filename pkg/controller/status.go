package controller

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	// longestTurn is how long one turn of the loop may take. The longest ones look at every name.
	longestTurn = time.Minute
	// longestDelivery is how long the log and OnReport may take over one report. All work waits for them.
	longestDelivery = 5 * time.Second
)

// overdue reports whether something is in progress, and began longer ago than limit.
func overdue(began *time.Time, limit time.Duration) bool {
	return began != nil && time.Since(*began) > limit
}

// Ready returns nil from the first sync on: the source has synced, and each zone has been synced
// or has failed, but not all have failed. A standby needs only its source and local zones.
func (c *Controller) Ready() error {
	l := c.loop.Load()
	switch {
	case l == nil || !l.intake.synced.Load():
		return errors.New("the source has not synced")
	case l.ready.Load() || l.firstSyncDone():
		return nil
	default:
		return errors.New("the zones have not been synced")
	}
}

// Healthy returns an error if the loop is stuck. A provider that is down or slow does not cause one.
func (c *Controller) Healthy() error {
	l := c.loop.Load()
	if l == nil {
		return nil
	}
	// A turn takes the locks of the shared parts, so the next call notices if one is never released.
	l.wake.Send()
	if overdue(l.busySince.Load(), longestTurn) {
		return errors.New("the loop does not answer")
	}
	if overdue(l.reporter.deliveringSince.Load(), longestDelivery) {
		return errors.New("the log or the receiver of reports is blocked")
	}
	if l.discovery.calls.Stuck() {
		return errors.New("the call that lists the zones has not returned, although its timeout is over")
	}
	for _, z := range l.table.Layout().All() {
		if z.Stuck() {
			return fmt.Errorf("a call for zone %s has not returned, although its timeout is over", z.Key.Label)
		}
	}
	return nil
}

// Problems returns the standing problems, in order of zone, name and object.
func (c *Controller) Problems() []Report {
	l := c.loop.Load()
	if l == nil {
		return nil
	}
	var reports []Report
	for _, notice := range l.problems.Standing() {
		report := reportOf(notice)
		report.Standby = l.reporter.standby.Load()
		l.reporter.identify(&report)
		reports = append(reports, report)
	}
	slices.SortFunc(reports, func(a, b Report) int {
		return cmp.Or(
			cmp.Compare(a.Zone, b.Zone),
			cmp.Compare(a.ZoneID, b.ZoneID),
			cmp.Compare(a.Name, b.Name),
			cmp.Compare(a.Resource, b.Resource),
			cmp.Compare(a.Problem.Message, b.Problem.Message),
		)
	})
	return reports
}

// FrozenKinds counts, by kind, the record sets of our owner ID that were made for kinds which the
// source does not watch. Nothing updates or deletes them. It is complete from the first sync on.
func (c *Controller) FrozenKinds() map[string]int {
	l := c.loop.Load()
	if l == nil {
		return nil
	}
	return l.frozenKinds()
}

func (l *loop) frozenKinds() map[string]int {
	frozen := map[string]int{}
	for _, z := range l.table.Layout().All() {
		for kind, count := range z.Status().Unwatched {
			// A kind that is watched and cannot be read has a problem of its own.
			if !l.kinds.declared(kind) {
				frozen[kind] += count
			}
		}
	}
	return frozen
}
