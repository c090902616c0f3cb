package zone

import (
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/queue"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/reader"
)

// This file finds the names that have to be planned again when something changes in a zone.

// replan has a name planned again because the plan of another has changed what it rests on.
func (z *Zone) replan(name string) { z.Enqueue(name, queue.Cause{}) }

// sweep enqueues the names that the zone holds for us, claimed or not. It counts, by kind, the
// units that it finds of kinds which are not read.
func (z *Zone) sweep() (unwatched map[string]int) {
	planner, v := z.env.Planner(), z.view()
	cause := queue.Cause{Unwitnessed: true}
	if v.layout.parentOf(z) != nil {
		z.Enqueue(z.Info.Name, cause) // Its ownership record may lie in the parent.
	}
	// An earlier time as leader may have left problems that are over now.
	for _, name := range z.env.Problems.NamesIn(z.Key) {
		z.Enqueue(name, cause)
	}
	unclaimed := map[string]bool{}
	for name := range z.mirror.Names() {
		planner.NamesConcerned(v, v.Records(name), false, func(host string) {
			z.Enqueue(host, cause)
			if !z.env.Claims.Claimed(host) {
				unclaimed[host] = true
			}
		})
	}
	unwatched = map[string]int{}
	for host := range unclaimed {
		for _, unit := range planner.Unwatched(v, host) {
			unwatched[endpoint.KindOf(unit.Resource)]++
		}
	}
	return unwatched
}

// drifted enqueues the names whose plans may differ now that a read has found other sets at a name.
func (s *syncer) drifted(drift reader.Drift) {
	z := s.zone
	s.unfinished.Confirm(drift.Name)
	if z.Status().State < FirstSync {
		return
	}
	planner, v := z.env.Planner(), z.view()
	enqueue := func(host string) {
		if drift.Doubtful {
			z.reader.Doubt(host)
		}
		if !s.willPlanAgain(host) {
			z.Enqueue(host, queue.Cause{Drift: true, Unwitnessed: true})
		}
		for _, child := range v.layout.byApex[host] {
			if v.layout.parentOf(child) == z {
				child.Enqueue(host, queue.Cause{Drift: true})
			}
		}
	}
	after := z.mirror.Records(drift.Name)
	enqueue(drift.Name)
	planner.NamesConcerned(v, slices.Concat(drift.Before, after), true, enqueue)
	planner.RivalHosts(v, drift.Name, enqueue)
	z.replanApexInParent(drift.Name)
	if drift.Name != z.Info.Name && anyDelegates(drift.Before) != anyDelegates(after) {
		s.settler.delegations[drift.Name] = true
	}
}

// willPlanAgain reports whether the attempt in progress has a name in hand and has not settled it.
func (s *syncer) willPlanAgain(name string) bool {
	return slices.ContainsFunc(s.inHand, func(it *item) bool { return it.Name == name && it.progress != settled })
}

func delegates(recordType string) bool {
	return recordType == endpoint.RecordTypeNS || recordType == endpoint.RecordTypeDNAME
}

func anyDelegates(sets []endpoint.Record) bool {
	return slices.ContainsFunc(sets, func(set endpoint.Record) bool { return delegates(set.Type) })
}

// replanDelegated enqueues the claimed names at and below the delegations that have come or gone.
// It looks at every claimed name, so it is called once for all that one task has found.
func (s *settler) replanDelegated() {
	if len(s.delegations) == 0 {
		return
	}
	for name := range s.zone.env.Claims.Names() {
		for domain := range domainsOf(name) {
			if s.delegations[domain] {
				s.zone.Enqueue(name, queue.Cause{Drift: true})
				break
			}
		}
	}
	clear(s.delegations)
}

// ExternalDNS keeps the ownership record of a zone's apex in the parent zone, so the plans of an apex
// in the two zones depend on each other.

// awaitsParent reports whether name is the apex, and cannot be planned because the parent has not been read.
func (z *Zone) awaitsParent(name string) bool {
	if name != z.Info.Name {
		return false
	}
	parent := z.env.Table.Layout().parentOf(z)
	return parent != nil && !parent.standby && !parent.Status().Tried()
}

// replanApexInParent has the parent plan name again if it is the apex.
func (z *Zone) replanApexInParent(name string) {
	if name != z.Info.Name {
		return
	}
	if parent := z.env.Table.Layout().parentOf(z); parent != nil {
		parent.replan(name)
	}
}

// enqueueParentAndChildren has the apexes planned again that the zone shares with others, now that it has been tried.
func (z *Zone) enqueueParentAndChildren() {
	layout := z.env.Table.Layout()
	cause := queue.Cause{Unwitnessed: true}
	if parent := layout.parentOf(z); parent != nil {
		parent.Enqueue(z.Info.Name, cause)
	}
	for _, child := range layout.childrenOf(z) {
		child.Enqueue(child.Info.Name, cause)
	}
}
