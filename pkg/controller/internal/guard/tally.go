package guard

import (
	"fmt"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/problems"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

// Deletions are too many if they are at least massCount, and over massPercent of what we own.
const (
	massCount   = 5
	massPercent = 30
)

// scope is a part of what we own. A zero field means all zones, or all kinds.
type scope struct {
	zone problems.Zone
	kind string
}

// scopesOf returns the scopes that a unit counts in, the widest first.
func scopesOf(unit Unit) [4]scope {
	kind := endpoint.KindOf(unit.Resource)
	return [4]scope{{}, {zone: unit.Zone}, {kind: kind}, {zone: unit.Zone, kind: kind}}
}

func (s scope) String() string {
	where := "in all zones"
	if s.zone != (problems.Zone{}) {
		where = "in zone " + s.zone.Label
	}
	if s.kind == "" {
		return where
	}
	return "of kind " + s.kind + " " + where
}

// distinct counts some units in names and in objects. A name in two zones is one name.
type distinct struct {
	names   map[nameKey]bool
	objects map[string]bool
}

type nameKey struct {
	name string
	unit plan.Unit
}

func newDistinct() distinct {
	return distinct{names: map[nameKey]bool{}, objects: map[string]bool{}}
}

func (d distinct) add(unit Unit) {
	d.names[nameKey{unit.Name, unit.Unit}] = true
	if unit.Resource != "" {
		d.objects[unit.Resource] = true
	}
}

// addWhileItMatters stops counting what we own once so much is found that the deletions are few
// beside it. That keeps the count small in a large zone.
func (d distinct) addWhileItMatters(unit Unit, deleted distinct) {
	if isMass(len(deleted.names), len(d.names)) || isMass(len(deleted.objects), len(d.objects)) {
		d.add(unit)
	}
}

func isMass(deleted, owned int) bool {
	return deleted >= massCount && deleted*100 > owned*massPercent
}

// tally has what would be deleted, and what we own, for each scope with any deletion.
type tally struct{ deleted, owned map[scope]distinct }

func count(candidates []candidate, survey Survey) tally {
	t := tally{deleted: map[scope]distinct{}, owned: map[scope]distinct{}}
	graceEnded := false
	for _, c := range candidates {
		claimants := ClaimantsOf(c.Unit, survey)
		if !c.stray && slices.ContainsFunc(claimants, plan.Claimant.Keeps) {
			continue // It is wanted again, and is about to be planned.
		}
		t.addDeleted(c.Unit)
		lapsed := slices.ContainsFunc(claimants, func(c plan.Claimant) bool { return c.Standing == plan.Lapsed && !c.NoGrace })
		graceEnded = graceEnded || c.due && lapsed
	}
	// Grace periods end one by one, so when one has ended, the names still in theirs count too.
	if graceEnded {
		for unit := range survey.InGrace() {
			t.addDeleted(unit)
		}
	}
	if all := t.deleted[scope{}]; len(all.names) < massCount && len(all.objects) < massCount {
		return t
	}
	for unit := range survey.Owned() {
		for _, s := range scopesOf(unit) {
			if deleted, found := t.deleted[s]; found {
				t.owned[s].addWhileItMatters(unit, deleted)
			}
		}
	}
	return t
}

// ClaimantsOf returns the claimants of a unit. It takes one without a set identifier to be any
// claimant's of its family, since a zone may drop identifiers.
func ClaimantsOf(unit Unit, survey Survey) []plan.Claimant {
	return slices.DeleteFunc(survey.Claimants(unit.Name), func(c plan.Claimant) bool {
		return c.Family != unit.Family || unit.SetIdentifier != "" && c.Extras().SetIdentifier != unit.SetIdentifier
	})
}

// addDeleted counts the unit as owned too, because the survey does not yield stray ownership records.
func (t tally) addDeleted(unit Unit) {
	for _, s := range scopesOf(unit) {
		if _, found := t.deleted[s]; !found {
			t.deleted[s] = newDistinct()
			t.owned[s] = newDistinct()
		}
		t.deleted[s].add(unit)
		t.owned[s].add(unit)
	}
}

// tooMany explains why the deletions around a unit are too many, or returns "" if they are not.
func (t tally) tooMany(unit Unit) string {
	for _, s := range scopesOf(unit) {
		deleted, owned := t.deleted[s], t.owned[s]
		if isMass(len(deleted.names), len(owned.names)) {
			return fmt.Sprintf("%d of our %d names %s would be deleted, and nobody saw them given up",
				len(deleted.names), len(owned.names), s)
		}
		if isMass(len(deleted.objects), len(owned.objects)) {
			return fmt.Sprintf("names of %d of our %d objects %s would be deleted, and nobody saw them given up",
				len(deleted.objects), len(owned.objects), s)
		}
	}
	return ""
}
