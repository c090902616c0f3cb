package controller

import (
	"maps"
	"slices"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/zone"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/source"
)

// Stats are the controller's gauges at one moment.
type Stats struct {
	Leading bool
	Zones   int
	// FailingZones cannot be read or written. Failures is the longest present run of failed attempts.
	FailingZones, Failures int
	// Kinds are those that the source watches. UnavailableKinds are those of them that it cannot read,
	// or whose watch it has lost.
	Kinds, UnavailableKinds []string
	// Published, Pending and Blocked divide the claimed names: as wanted, waiting to be planned or
	// written, and with a problem.
	Published, Pending, Blocked int
	// HeldDeletions counts the deletions with ReasonDeletionHeld.
	HeldDeletions int
	// Problems counts the standing problems.
	Problems map[plan.Reason]int
	// Wanted, Stored and Verified count record sets by type: those that are claimed, those in the zones
	// except for TXT sets, and those that are both.
	Wanted, Stored, Verified map[string]int
	// LastAttempt is when a zone was last checked or written. LastSync is the latest time by which
	// every zone had been found or made as wanted. It stands still while a kind is unavailable.
	LastAttempt, LastSync time.Time
	// IdleChecks counts the checks for drift that found none.
	IdleChecks int
}

// Stats returns the present gauges.
func (c *Controller) Stats() Stats {
	l := c.loop.Load()
	if l == nil {
		return Stats{}
	}
	stats := c.currentCensus(l)
	stats.Leading = !l.reporter.standby.Load()
	stats.Failures = l.discovery.status().outage.Failures
	stats.addZones(l.table.Layout().All())
	for _, status := range l.kinds.statuses() {
		stats.Kinds = append(stats.Kinds, status.Kind)
		if status.State == source.KindLive {
			continue
		}
		stats.UnavailableKinds = append(stats.UnavailableKinds, status.Kind)
		if status.since.Before(stats.LastSync) {
			stats.LastSync = status.since
		}
	}
	return stats
}

func (s *Stats) addZones(zones []*zone.Zone) {
	s.Zones = len(zones)
	var lastSyncs []time.Time
	for _, z := range zones {
		status := z.Status()
		if status.State == zone.Standby {
			continue
		}
		lastSyncs = append(lastSyncs, status.LastSync)
		s.IdleChecks += status.IdleChecks
		if status.LastAttempt.After(s.LastAttempt) {
			s.LastAttempt = status.LastAttempt
		}
		if status.Outage.Err != nil {
			s.FailingZones++
			s.Failures = max(s.Failures, status.Outage.Failures)
		}
	}
	if lastSyncs != nil {
		s.LastSync = slices.MinFunc(lastSyncs, time.Time.Compare)
	}
}

// census is the part of [Stats] that needs a look at every name. layout and revision say when it is out of date.
type census struct {
	stats    Stats
	layout   *zone.Layout
	revision uint64
}

func (c *Controller) currentCensus(l *loop) Stats {
	c.censusMu.Lock()
	defer c.censusMu.Unlock()
	layout := l.table.Layout()
	revision := l.claims.Revision() + l.problems.Revision()
	for _, z := range layout.All() {
		revision += z.Mirror().Revision()
	}
	// A pending name can be settled without a change to any of these.
	if c.census.layout != layout || c.census.revision != revision || c.census.stats.Pending > 0 {
		c.census = census{stats: l.takeCensus(layout), layout: layout, revision: revision}
	}
	stats := c.census.stats
	stats.Problems = maps.Clone(stats.Problems)
	stats.Wanted = maps.Clone(stats.Wanted)
	stats.Stored = maps.Clone(stats.Stored)
	stats.Verified = maps.Clone(stats.Verified)
	return stats
}

func (l *loop) takeCensus(layout *zone.Layout) Stats {
	stats := Stats{Problems: map[plan.Reason]int{}, Wanted: map[string]int{}, Stored: map[string]int{}, Verified: map[string]int{}}
	blocked := map[string]bool{}
	for _, notice := range l.problems.Standing() {
		stats.Problems[notice.Problem.Reason]++
		// A name that one object has lost is published all the same.
		if notice.Problem.Reason != plan.ReasonNameTaken {
			blocked[notice.Subject.Name] = true
		}
	}
	stats.HeldDeletions = stats.Problems[ReasonDeletionHeld]
	for _, z := range layout.All() {
		for recordType, count := range z.Mirror().SetsByType() {
			if count > 0 && recordType != endpoint.RecordTypeTXT {
				stats.Stored[recordType] += count
			}
		}
	}
	for name := range l.claims.Names() {
		claimants := l.claims.Claimants(name)
		if !slices.ContainsFunc(claimants, stillAsks) {
			continue
		}
		var zones []*zone.Zone
		if layout != nil {
			zones = layout.Serving(name)
		}
		pendingIn := func(z *zone.Zone) bool { return z.Status().State < zone.FirstSync || z.Pending(name) }
		switch {
		case blocked[name]:
			stats.Blocked++
		case len(zones) == 0 || slices.ContainsFunc(zones, pendingIn):
			stats.Pending++
		default:
			stats.Published++
		}
		stats.countRecords(name, claimants, zones)
	}
	return stats
}

func stillAsks(c plan.Claimant) bool { return c.Standing != plan.Leaving && c.Standing != plan.Left }

func (s *Stats) countRecords(name string, claimants []plan.Claimant, zones []*zone.Zone) {
	var stored []endpoint.Record
	if len(zones) > 0 {
		stored = zones[0].Mirror().Records(name)
	}
	for _, recordType := range wantedTypes(claimants) {
		s.Wanted[recordType]++
		if slices.ContainsFunc(stored, func(set endpoint.Record) bool { return set.Type == recordType }) {
			s.Verified[recordType]++
		}
	}
}

func wantedTypes(claimants []plan.Claimant) []string {
	var types []string
	for _, claimant := range claimants {
		if claimant.Standing != plan.Active {
			continue
		}
		for _, target := range claimant.Targets {
			recordType := string(claimant.Family)
			if claimant.Family == endpoint.FamilyAddresses {
				recordType = endpoint.TargetType(target)
			}
			if !slices.Contains(types, recordType) {
				types = append(types, recordType)
			}
		}
	}
	return types
}
