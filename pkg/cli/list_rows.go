package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// nameList is what list prints.
type nameList struct {
	Rows       []nameRow `json:"names"`
	Incomplete bool      `json:"incomplete"`
	// unread is the first thing that made it incomplete.
	unread string
}

// nameRow is one unit of a name, for one object in one zone. A problem of a whole object or zone has no Name.
type nameRow struct {
	Name          string   `json:"name"`
	SetIdentifier string   `json:"setIdentifier,omitempty"`
	Types         []string `json:"types"`
	Targets       []string `json:"targets"`
	Zone          string   `json:"zone,omitempty"`
	ZoneID        string   `json:"zoneID,omitempty"`
	verdict
}

func newNameList(inspections []controller.Inspection, problems []controller.Report, options controller.Options) *nameList {
	list := &nameList{Rows: make([]nameRow, 0, len(inspections))}
	for i := range inspections {
		name := &inspections[i]
		for _, zone := range zonesOrNil(name) {
			for _, claimant := range name.Claimants {
				list.Rows = append(list.Rows, claimantRow(name, zone, claimant))
			}
			if zone != nil {
				list.Rows = append(list.Rows, unclaimedRows(name, zone, options)...)
			}
		}
	}
	list.addProblems(problems)
	return list
}

// addProblems adds a row for each problem that the names' rows cannot show: that of a host which is no
// DNS name, of an object without names, and of a zone or a kind that cannot be read.
func (l *nameList) addProblems(problems []controller.Report) {
	if len(problems) == 0 {
		return
	}
	hasRow := map[string]bool{} // by name, and by resource
	for _, row := range l.Rows {
		hasRow[row.Name] = true
		hasRow[row.Resource] = row.Resource != ""
	}
	for _, report := range problems {
		if unread := whatIsUnread(report); unread != "" {
			l.Incomplete = true
			l.unread = cmp.Or(l.unread, unread)
		}
		row := newRow(report.Name, nil, verdictOfProblem(report.Problem))
		row.Resource = cmp.Or(row.Resource, report.Resource)
		row.Zone = report.Zone
		row.ZoneID = report.ZoneID
		if !hasRow[cmp.Or(row.Name, row.Resource)] || report.Problem.Reason == controller.ReasonIgnored {
			l.Rows = append(l.Rows, row)
		}
	}
}

func newRow(name string, zone *controller.ZoneInspection, v verdict) nameRow {
	row := nameRow{Name: name, Types: []string{}, Targets: []string{}, verdict: v}
	if zone != nil {
		row.Zone = zone.Zone
		row.ZoneID = zone.ZoneID
	}
	return row
}

func (r *nameRow) show(recordType string, values []string) {
	r.Types = append(r.Types, recordType)
	r.Targets = append(r.Targets, values...)
}

// claimantRow shows what the zone holds if that is what the claimant asks for, and else what it asks for.
func claimantRow(name *controller.Inspection, zone *controller.ZoneInspection, claimant plan.Claimant) nameRow {
	row := newRow(name.Name, zone, judge(name, zone, claimant))
	row.SetIdentifier = claimant.Extras().SetIdentifier
	var records []endpoint.Record
	switch {
	case row.State == statePublished:
		records = recordsFor(zone, claimant)
	case claimant.Family == endpoint.FamilyAddresses:
		records = claimant.Targets.Records(name.Name)
	default:
		records = []endpoint.Record{{Type: string(claimant.Family), Values: claimant.Targets}}
	}
	for _, record := range records {
		row.show(record.Type, record.Values)
	}
	return row
}

// unclaimedRows returns a row for each unit of a name that is ours and that no object asks for.
func unclaimedRows(name *controller.Inspection, zone *controller.ZoneInspection, options controller.Options) []nameRow {
	var rows []nameRow
	var units []plan.Unit // of the rows
	for _, record := range zone.Records {
		unit := plan.Unit{SetIdentifier: record.SetIdentifier, Family: endpoint.FamilyOf(record.Type)}
		if slices.ContainsFunc(name.Claimants, func(claimant plan.Claimant) bool { return asksFor(claimant, record) }) {
			continue
		}
		resource, ours := ownerOf(unit, zone, options.Registry)
		if !ours || !slices.Contains(options.RecordTypes, record.Type) {
			continue
		}
		i := slices.Index(units, unit)
		if i < 0 {
			i = len(rows)
			units = append(units, unit)
			rows = append(rows, newRow(name.Name, zone, judgeUnclaimed(zone, unit, resource)))
			rows[i].SetIdentifier = unit.SetIdentifier
		}
		rows[i].show(record.Type, record.Values)
	}
	return rows
}

// ownerOf reports whether a unit is ours, and returns the object that its ownership record names.
func ownerOf(unit plan.Unit, zone *controller.ZoneInspection, txt *registry.Registry) (resource string, ours bool) {
	if txt == nil {
		return "", true
	}
	for _, record := range zone.Ownership {
		family := endpoint.FamilyAddresses
		if record.Type != registry.Untyped {
			family = endpoint.FamilyOf(record.Type)
		}
		if record.Owner == txt.Owner() && record.SetIdentifier == unit.SetIdentifier && family == unit.Family {
			return record.Resource, true
		}
	}
	return "", false
}

// judgeUnclaimed says why a unit of ours that nothing wants is still there.
func judgeUnclaimed(zone *controller.ZoneInspection, unit plan.Unit, resource string) verdict {
	for _, problem := range zone.Problems {
		if isHeld(problem) && (problem.Resource == resource || problem.Resource == "") {
			return verdict{State: state(problem.Reason), Resource: resource, Message: problem.Text()}
		}
	}
	v := verdict{State: stateUnclaimed, Resource: resource, Message: "no object asks for the name"}
	if editsFamily(zone.Change, unit.Family) {
		v.Message += ", and " + pendingMessage(zone)
	}
	return v
}

func (l *nameList) writeText(out *page) {
	t := &table{
		headings:  []string{"NAME", "TYPE", "TARGETS", "OBJECT", "ZONE", "STATE"},
		minWidths: []int{20, 4, 9, 12, 6, 0},
	}
	for _, row := range l.Rows {
		look := plain
		if row.State.isProblem() {
			look = yellow
		}
		t.add(look, cmp.Or(row.Name, "-")+parenthesis(row.SetIdentifier), cell(row.Types...), cell(row.Targets...),
			cell(row.Resource), cell(row.Zone), string(row.State))
	}
	t.writeText(out)
}

// cell joins values for a table. It is never empty, so that a script can count the columns.
func cell(values ...string) string { return cmp.Or(strings.Join(values, ","), "-") }
