// Package problems keeps the standing problems, so that each is reported once when it comes, once
// when it changes and once when it goes.
package problems

import (
	"slices"
	"sync"

	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

// Zone identifies a zone. The zero value is none.
type Zone struct {
	ID string
	// Label is the apex or, where there is none, the ID.
	Label string
}

// Subject is what some problems are about: an object, a kind, a zone, a name in a zone, or a name
// in no zone. The zero value is the provider.
type Subject struct {
	Zone     Zone
	Name     string
	Resource string
	Kind     string
}

// Problem is a problem together with the name that it concerns, which may be none.
type Problem struct {
	Name string
	plan.Problem
}

// At returns some problems as those of name.
func At(name string, problems ...plan.Problem) []Problem {
	var named []Problem
	for _, problem := range problems {
		named = append(named, Problem{Name: name, Problem: problem})
	}
	return named
}

// ForClaimants returns a problem once for each object that wants name.
func ForClaimants(name string, claimants []plan.Claimant, problem plan.Problem) []Problem {
	var named []Problem
	for _, claimant := range claimants {
		// An object has one claimant for each unit, and they are next to each other.
		if claimant.Standing == plan.Active && claimant.Resource != problem.Resource {
			problem.Resource = claimant.Resource
			named = append(named, Problem{Name: name, Problem: problem})
		}
	}
	return named
}

// Notice says that a problem stands or, with Cleared, that it is over.
type Notice struct {
	Subject Subject
	Problem Problem
	Cleared bool
}

// Set is safe for concurrent use.
type Set struct {
	notify func(Notice)

	mu       sync.Mutex
	byZone   map[Zone]map[Subject]entry
	revision uint64
}

type entry struct {
	problems []Problem
	// suspended problems were those of a zone that we no longer work on. They are not listed, and
	// are kept so that their end is reported if we work on the zone again.
	suspended bool
}

// NewSet returns an empty set. It calls notify in order and with the set locked, so notify must
// only put the notice in a queue.
func NewSet(notify func(Notice)) *Set {
	return &Set{notify: notify, byZone: map[Zone]map[Subject]entry{}}
}

// Replace sets all the problems of a subject, and reports how they differ from those before.
func (s *Set) Replace(subject Subject, problems []Problem) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replace(subject, problems)
}

func (s *Set) replace(subject Subject, problems []Problem) {
	before := s.byZone[subject.Zone][subject]
	if !before.suspended && slices.Equal(before.problems, problems) {
		return
	}
	s.revision++
	if s.byZone[subject.Zone] == nil {
		s.byZone[subject.Zone] = map[Subject]entry{}
	}
	if len(problems) == 0 {
		delete(s.byZone[subject.Zone], subject)
	} else {
		s.byZone[subject.Zone][subject] = entry{problems: problems}
	}
	s.notifyNew(subject, before, problems)
	s.notifyCleared(subject, before, problems)
}

func (s *Set) notifyNew(subject Subject, before entry, problems []Problem) {
	reported := make(map[Problem]bool, len(before.problems))
	for _, problem := range before.problems {
		reported[problem] = !before.suspended
	}
	for _, problem := range problems {
		if !reported[problem] {
			s.notify(Notice{Subject: subject, Problem: problem})
		}
	}
}

// notifyCleared leaves out a problem that has only given way to another of the same name and object.
func (s *Set) notifyCleared(subject Subject, before entry, problems []Problem) {
	type party struct{ name, resource string }
	troubled := make(map[party]bool, len(problems))
	for _, problem := range problems {
		troubled[party{problem.Name, problem.Resource}] = true
	}
	for _, problem := range before.problems {
		if !troubled[party{problem.Name, problem.Resource}] {
			s.notify(Notice{Subject: subject, Problem: problem, Cleared: true})
		}
	}
}

// Of returns the problems of a subject, suspended or not. The caller must not change them.
func (s *Set) Of(subject Subject) []Problem {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byZone[subject.Zone][subject].problems
}

// NamesIn returns the names that have problems in a zone, suspended or not.
func (s *Set) NamesIn(zone Zone) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var names []string
	for subject := range s.byZone[zone] {
		if subject.Name != "" {
			names = append(names, subject.Name)
		}
	}
	return names
}

// Suspend puts a zone's problems aside while another replica works on the zone.
func (s *Set) Suspend(zone Zone) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.revision++
	for subject, e := range s.byZone[zone] {
		e.suspended = true
		s.byZone[zone][subject] = e
	}
}

// Clear ends all problems of a zone that is gone.
func (s *Set) Clear(zone Zone) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for subject := range s.byZone[zone] {
		s.replace(subject, nil)
	}
	delete(s.byZone, zone)
}

// Standing returns all problems that are not suspended, in any order.
func (s *Set) Standing() []Notice {
	s.mu.Lock()
	defer s.mu.Unlock()
	var notices []Notice
	s.eachStanding(func(notice Notice) { notices = append(notices, notice) })
	return notices
}

// Repeat reports all standing problems again, as a replica does when it takes the lead.
func (s *Set) Repeat() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.eachStanding(s.notify)
}

func (s *Set) eachStanding(visit func(Notice)) {
	for _, subjects := range s.byZone {
		for subject, e := range subjects {
			if e.suspended {
				continue
			}
			for _, problem := range e.problems {
				visit(Notice{Subject: subject, Problem: problem})
			}
		}
	}
}

// Revision rises with every change.
func (s *Set) Revision() uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.revision
}
