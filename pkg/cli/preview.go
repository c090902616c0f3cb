package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/source"
)

// preview is what plan prints. Its JSON is documented in docs/commands.md.
type preview struct {
	Zones []*zonePreview `json:"zones"`
	// Problems are those that concern no zone.
	Problems   []namedProblem `json:"problems"`
	Summary    summary        `json:"summary"`
	Incomplete bool           `json:"incomplete"`
	// unread is the first thing that made it incomplete.
	unread string
}

type zonePreview struct {
	Name     string         `json:"name"`
	ID       string         `json:"id"`
	Changes  []namedChange  `json:"changes"`
	Problems []namedProblem `json:"problems"`
}

type namedChange struct {
	Action action `json:"action"`
	endpoint.Change
}

type namedProblem struct {
	Name string `json:"name,omitempty"`
	plan.Problem
}

// summary counts changes by action, and problems.
type summary struct {
	Create    int `json:"create"`
	Update    int `json:"update"`
	Delete    int `json:"delete"`
	Ownership int `json:"ownership"`
	Held      int `json:"held"`
	Skipped   int `json:"skipped"`
}

type action string

const (
	actionCreate    action = "create"
	actionUpdate    action = "update"
	actionDelete    action = "delete"
	actionOwnership action = "ownership"
)

func actionOf(change endpoint.Change) action {
	var before, after bool
	for _, edit := range change.Edits {
		before = before || !edit.Ownership && edit.Old != nil
		after = after || !edit.Ownership && edit.New != nil
	}
	switch {
	case before && after:
		return actionUpdate
	case before:
		return actionDelete
	case after:
		return actionCreate
	}
	return actionOwnership
}

// isHeld tells a record that stays from a name that is not published.
func isHeld(problem plan.Problem) bool {
	return problem.Unclaimed || problem.Reason == controller.ReasonDeletionHeld
}

func newPreview(changes, problems []controller.Report) *preview {
	p := &preview{Zones: []*zonePreview{}, Problems: []namedProblem{}}
	reports := slices.Concat(changes, problems)
	slices.SortStableFunc(reports, func(a, b controller.Report) int {
		return cmp.Or(cmp.Compare(a.Zone, b.Zone), cmp.Compare(a.ZoneID, b.ZoneID), cmp.Compare(a.Name, b.Name),
			cmp.Compare(a.Problem.Resource, b.Problem.Resource), cmp.Compare(a.Problem.Message, b.Problem.Message))
	})
	for _, report := range reports {
		if len(report.Change.Edits) > 0 {
			p.addChange(report)
		} else {
			p.addProblem(report)
		}
	}
	return p
}

// zone relies on the order of the reports.
func (p *preview) zone(report controller.Report) *zonePreview {
	if n := len(p.Zones); n == 0 || p.Zones[n-1].ID != report.ZoneID {
		p.Zones = append(p.Zones, &zonePreview{Name: report.Zone, ID: report.ZoneID, Changes: []namedChange{}, Problems: []namedProblem{}})
	}
	return p.Zones[len(p.Zones)-1]
}

func (p *preview) addChange(report controller.Report) {
	zone, change := p.zone(report), namedChange{actionOf(report.Change), report.Change}
	zone.Changes = append(zone.Changes, change)
	switch change.Action {
	case actionCreate:
		p.Summary.Create++
	case actionUpdate:
		p.Summary.Update++
	case actionDelete:
		p.Summary.Delete++
	case actionOwnership:
		p.Summary.Ownership++
	}
}

func (p *preview) addProblem(report controller.Report) {
	problem := namedProblem{report.Name, report.Problem}
	problem.Resource = cmp.Or(problem.Resource, report.Resource)
	list := &p.Problems
	if report.ZoneID != "" {
		list = &p.zone(report).Problems
	}
	*list = append(*list, problem)
	switch {
	case problem.Reason == controller.ReasonZoneUnavailable,
		problem.Reason == controller.ReasonInvalid && strings.HasPrefix(problem.Resource, source.FilePrefix):
		p.Incomplete = true
		p.unread = cmp.Or(p.unread, cmp.Or(report.Zone, problem.Resource, "provider")+": "+problem.Text())
	case isHeld(problem.Problem):
		p.Summary.Held++
	default:
		p.Summary.Skipped++
	}
}

func (p *preview) write(out *page) {
	for _, zone := range p.Zones {
		out.line(bold, "Zone %s", zoneTitle(zone.Name, zone.ID))
		for _, change := range zone.Changes {
			out.line(plain, "  %s %s%s", change.Action, change.Name, parenthesis(change.Resource))
			out.diff("    ", change.Change)
		}
		out.problems(zone.Problems)
		out.line(plain, "")
	}
	if len(p.Problems) > 0 {
		out.line(bold, "In no zone")
		out.problems(p.Problems)
		out.line(plain, "")
	}
	out.line(bold, "%s", p.headline())
}

func (p *preview) headline() string {
	s := p.Summary
	text := fmt.Sprintf("Plan: %d to create, %d to update, %d to delete", s.Create, s.Update, s.Delete)
	switch {
	case s.Ownership > 0:
		text += fmt.Sprintf(", %d for ownership only", s.Ownership)
	case s.Create+s.Update+s.Delete == 0 && !p.Incomplete:
		text = "No changes"
	}
	if s.Held+s.Skipped > 0 {
		text += fmt.Sprintf("; %d held, %d skipped", s.Held, s.Skipped)
	}
	return text + "."
}

func (out *page) problems(problems []namedProblem) {
	for _, problem := range problems {
		verb := "skip"
		if isHeld(problem.Problem) {
			verb = "hold"
		}
		subject := cmp.Or(problem.Name, problem.Resource, "all")
		if problem.Name != "" {
			subject += parenthesis(problem.Resource)
		}
		out.line(yellow, "  %s %s", verb, subject)
		out.line(plain, "    %s: %s", problem.Reason, problem.Text())
	}
}

// diff shows the sets that a change takes away and puts in. Ownership records are in the background.
func (out *page) diff(indent string, change endpoint.Change) {
	for _, edit := range change.Edits {
		minus, plus := red, green
		if edit.Ownership {
			minus, plus = faint, faint
		}
		if edit.Old != nil {
			out.line(minus, "%s- %s", indent, edit.Old)
		}
		if edit.New != nil {
			out.line(plus, "%s+ %s", indent, edit.New)
		}
	}
}

func zoneTitle(name, id string) string {
	if endpoint.FoldName(id) == name || id == name {
		return name
	}
	return name + parenthesis(id)
}

func parenthesis(text string) string {
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}
