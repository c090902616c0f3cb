package cli

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/source"
)

// preview is what plan prints. Its JSON is documented in docs/operate/commands.md.
type preview struct {
	Zones []*zonePreview `json:"zones"`
	// Problems are those that concern no zone.
	Problems       []namedProblem  `json:"problems"`
	UnwatchedKinds []unwatchedKind `json:"unwatchedKinds,omitempty"`
	Kept           []keptNames     `json:"kept,omitempty"`
	Ignored        []filteredName  `json:"ignored,omitempty"`
	Summary        summary         `json:"summary"`
	Incomplete     bool            `json:"incomplete"`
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
	// Existing is set if the cluster has the problem without the manifests of --with too.
	Existing bool `json:"existing,omitempty"`
	// zoneID is "" for a problem in no zone, and uid for one whose object is not in the cluster.
	zoneID, uid string
}

// problemKey tells whether two plans have the same problem.
type problemKey struct {
	zoneID, name, resource, message string
	reason                          plan.Reason
}

func (p *namedProblem) key() problemKey {
	key := problemKey{zoneID: p.zoneID, name: p.Name, resource: p.Resource, reason: p.Reason}
	// The message of a hold counts names, and so changes with any new one.
	if p.Reason != controller.ReasonDeletionHeld {
		key.message = p.Message
	}
	return key
}

// unwatchedKind counts the record sets of our owner ID that were made for a kind which is not watched.
type unwatchedKind struct {
	Kind    string `json:"kind"`
	Source  string `json:"source,omitempty"`
	Records int    `json:"records"`
}

// summary counts changes by action, and problems.
type summary struct {
	Create    int `json:"create"`
	Update    int `json:"update"`
	Delete    int `json:"delete"`
	Ownership int `json:"ownership"`
	Held      int `json:"held"`
	Skipped   int `json:"skipped"`
	Kept      int `json:"kept"`
	Ignored   int `json:"ignored"`
}

func (s summary) changes() int { return s.Create + s.Update + s.Delete + s.Ownership }

// action is what a change does to a name's records.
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
		if !edit.Ownership {
			before = before || edit.Old != nil
			after = after || edit.New != nil
		}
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

// withoutOwnership returns the edits of the records themselves.
func withoutOwnership(edits []endpoint.Edit) []endpoint.Edit {
	return slices.DeleteFunc(slices.Clone(edits), func(edit endpoint.Edit) bool { return edit.Ownership })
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

// addUnwatchedKinds counts their records as held, since nothing updates or deletes them.
func (p *preview) addUnwatchedKinds(records map[string]int) {
	for _, kind := range slices.Sorted(maps.Keys(records)) {
		p.UnwatchedKinds = append(p.UnwatchedKinds, unwatchedKind{Kind: kind, Source: sourceOfKind(kind), Records: records[kind]})
		p.Summary.Held += records[kind]
	}
}

func (p *preview) addKept(groups []keptNames) {
	p.Kept = groups
	for _, group := range groups {
		p.Summary.Kept += len(group.Names)
	}
}

func (p *preview) addIgnored(names []filteredName) {
	p.Ignored = names
	p.Summary.Ignored = len(names)
}

// allProblems returns the problems in the zones, and then the others.
func (p *preview) allProblems() []*namedProblem {
	var all []*namedProblem
	for _, zone := range p.Zones {
		for i := range zone.Problems {
			all = append(all, &zone.Problems[i])
		}
	}
	for i := range p.Problems {
		all = append(all, &p.Problems[i])
	}
	return all
}

// markExisting marks the problems that an earlier plan has too.
func (p *preview) markExisting(before *preview) {
	existing := map[problemKey]bool{}
	for _, problem := range before.allProblems() {
		existing[problem.key()] = true
	}
	for _, problem := range p.allProblems() {
		problem.Existing = existing[problem.key()]
	}
}

// zone returns the entry for a report's zone. The reports come in order, so that is the last or a new one.
func (p *preview) zone(report controller.Report) *zonePreview {
	if n := len(p.Zones); n == 0 || p.Zones[n-1].ID != report.ZoneID {
		p.Zones = append(p.Zones, &zonePreview{Name: report.Zone, ID: report.ZoneID, Changes: []namedChange{}, Problems: []namedProblem{}})
	}
	return p.Zones[len(p.Zones)-1]
}

func (p *preview) addChange(report controller.Report) {
	change := namedChange{actionOf(report.Change), report.Change}
	zone := p.zone(report)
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
	problem := namedProblem{Name: report.Name, Problem: report.Problem, zoneID: report.ZoneID, uid: report.UID}
	problem.Resource = cmp.Or(problem.Resource, report.Resource)
	if report.ZoneID == "" {
		p.Problems = append(p.Problems, problem)
	} else {
		zone := p.zone(report)
		zone.Problems = append(zone.Problems, problem)
	}
	switch unread := whatIsUnread(report); {
	case unread != "":
		p.Incomplete = true
		p.unread = cmp.Or(p.unread, unread)
	case isHeld(problem.Problem):
		p.Summary.Held++
	default:
		p.Summary.Skipped++
	}
}

// whatIsUnread describes the zone, the kind or the file that a problem says could not be read. For any other
// problem it returns "".
func whatIsUnread(report controller.Report) string {
	problem := report.Problem
	resource := cmp.Or(problem.Resource, report.Resource)
	isFile := problem.Reason == controller.ReasonInvalid && strings.HasPrefix(resource, source.FilePrefix)
	switch {
	case isFile || problem.Reason == controller.ReasonZoneUnavailable:
		return cmp.Or(report.Zone, resource, "provider") + ": " + problem.Text()
	case problem.Reason == controller.ReasonSourceUnavailable:
		return problem.Text()
	}
	return ""
}
