package controller

import (
	"cmp"
	"slices"

	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

// subject is what a set of problems is about: an object, a name in a zone, a name in none, a zone,
// or, with every field empty, the provider.
type subject struct {
	zone           *zone
	name, resource string
}

type namedProblem struct {
	name string
	plan.Problem
}

// board holds the standing problems, so that each is reported when it comes, changes and goes.
type board map[subject][]namedProblem

func named(name string, problems []plan.Problem) []namedProblem {
	var out []namedProblem
	for _, problem := range problems {
		out = append(out, namedProblem{name, problem})
	}
	return out
}

// forClaimants returns the problem once for each object that wants name.
func (c *Controller) forClaimants(name string, problem plan.Problem) []namedProblem {
	var out []namedProblem
	for _, claimant := range c.claims.byName[name] {
		if claimant.Standing == plan.Active {
			problem.Resource = claimant.Resource
			out = append(out, namedProblem{name, problem})
		}
	}
	return out
}

// setProblems replaces the problems of one subject, and reports the difference.
func (c *Controller) setProblems(about subject, problems []namedProblem) {
	old := c.problems[about]
	if slices.Equal(old, problems) {
		return
	}
	if c.problems[about] = problems; len(problems) == 0 {
		delete(c.problems, about)
	}
	c.tally.stale = true
	type party struct{ name, resource string }
	known, troubled := make(map[namedProblem]bool, len(old)), make(map[party]bool, len(problems))
	for _, p := range old {
		known[p] = true
	}
	for _, p := range problems {
		if troubled[party{p.name, p.Resource}] = true; !known[p] {
			c.publish(c.problemReport(OutcomeProblem, about, p))
		}
	}
	for _, p := range old {
		if !troubled[party{p.name, p.Resource}] {
			c.publish(c.problemReport(OutcomeCleared, about, p))
		}
	}
}

func (c *Controller) problemReport(outcome Outcome, about subject, p namedProblem) Report {
	return c.locate(Report{Outcome: outcome, Name: p.name, Resource: p.Resource, Problem: p.Problem}, about.zone)
}

// locate fills in the fields that every report has.
func (c *Controller) locate(report Report, z *zone) Report {
	if z != nil {
		report.Zone, report.ZoneID = z.label(), z.info.ID
	}
	if claim := c.claims.objects[report.Resource]; claim != nil {
		report.UID = claim.UID
		report.Object = claim.Object
	}
	report.Standby = !c.leading
	return report
}

// Problems returns the standing problems, in order of zone, name and object.
func (c *Controller) Problems() []Report {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.standingProblems()
}

func (c *Controller) standingProblems() []Report {
	var reports []Report
	for about, problems := range c.problems {
		for _, p := range problems {
			reports = append(reports, c.problemReport(OutcomeProblem, about, p))
		}
	}
	slices.SortFunc(reports, func(a, b Report) int {
		return cmp.Or(cmp.Compare(a.Zone, b.Zone), cmp.Compare(a.ZoneID, b.ZoneID), cmp.Compare(a.Name, b.Name),
			cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Problem.Message, b.Problem.Message))
	})
	return reports
}
