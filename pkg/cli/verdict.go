package cli

import (
	"fmt"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

// state is one word for how a name stands: one of those below, or the reason of a problem.
type state string

const (
	// statePublished: the zone holds what is asked for.
	statePublished state = "Published"
	// statePending: the controller has a change to write.
	statePending state = "Pending"
	// stateFiltered: a flag or an annotation leaves the object or the name out.
	stateFiltered state = "Filtered"
	// stateUnclaimed: no object asks for the name.
	stateUnclaimed state = "Unclaimed"
	// stateUnread: wait could not read the objects or the zones.
	stateUnread state = "Unread"
)

// isProblem reports whether s is the reason of a problem.
func (s state) isProblem() bool {
	return s != statePublished && s != statePending && s != stateFiltered && s != stateUnclaimed
}

func (s state) look() style {
	if s == statePublished {
		return green
	}
	return yellow
}

// verdict says how a name stands, for one object if Resource is set. explain, list and wait all
// come to theirs through this file, so that they agree.
type verdict struct {
	State    state  `json:"state"`
	Resource string `json:"resource,omitempty"`
	Message  string `json:"message"`
}

func verdictOfProblem(problem plan.Problem) verdict {
	return verdict{State: state(problem.Reason), Resource: problem.Resource, Message: problem.Text()}
}

const outsideDomainFilter = "the name is outside --domain-filter or --regex-domain-filter, or within an exclusion"

// judge says how an inspected name stands for one of its claimants in one of its zones. zone is nil
// if the name has none.
func judge(name *controller.Inspection, zone *controller.ZoneInspection, claimant plan.Claimant) verdict {
	v := verdict{Resource: claimant.Resource}
	problem, blocked := findObstacle(name.Problems, claimant.Resource)
	if !blocked && zone != nil {
		problem, blocked = findObstacle(zone.Problems, claimant.Resource)
	}
	switch {
	case !name.Admitted:
		v.State = stateFiltered
		v.Message = outsideDomainFilter
	case blocked:
		v.State = state(problem.Reason)
		v.Message = problem.Text()
	case zone == nil:
		v.State = state(controller.ReasonNoZone)
		v.Message = "the provider has no zone for the name"
	case editsFamily(zone.Change, claimant.Family) || len(recordsFor(zone, claimant)) == 0:
		v.State = statePending
		v.Message = pendingMessage(zone)
	default:
		v.State = statePublished
		v.Message = "zone " + zoneTitle(zone.Zone, zone.ZoneID) + " holds what " + claimant.Resource + " asks for"
	}
	return v
}

func pendingMessage(zone *controller.ZoneInspection) string {
	return fmt.Sprintf("the controller has yet to write a change (%s) to zone %s", actionOf(zone.Change), zoneTitle(zone.Zone, zone.ZoneID))
}

// findObstacle returns the first problem that keeps an object from getting what it asks for.
func findObstacle(problems []plan.Problem, resource string) (plan.Problem, bool) {
	for _, problem := range problems {
		concernsIt := problem.Resource == resource || problem.Resource == ""
		if concernsIt && problem.Reason != controller.ReasonIgnored && !isHeld(problem) {
			return problem, true
		}
	}
	return plan.Problem{}, false
}

// isHeld reports whether a problem is about a record that stays though nothing wants it. All other
// problems are about something that is wanted and not published.
func isHeld(problem plan.Problem) bool {
	return problem.Unclaimed || problem.Reason == controller.ReasonDeletionHeld
}

// editsFamily reports whether a change touches records of this family, ownership records apart.
func editsFamily(change endpoint.Change, family endpoint.Family) bool {
	return slices.ContainsFunc(change.Edits, func(edit endpoint.Edit) bool {
		return !edit.Ownership && endpoint.FamilyOf(edit.Key().Type) == family
	})
}

// recordsFor returns what a zone holds of the unit that a claimant asks for.
func recordsFor(zone *controller.ZoneInspection, claimant plan.Claimant) []endpoint.Record {
	var records []endpoint.Record
	for _, record := range zone.Records {
		if asksFor(claimant, record) {
			records = append(records, record)
		}
	}
	return records
}

// asksFor reports whether a record is of the unit that a claimant asks for.
func asksFor(claimant plan.Claimant, record endpoint.Record) bool {
	// A zone that has no set identifiers drops the claimant's.
	sameSet := record.SetIdentifier == claimant.Extras().SetIdentifier || record.SetIdentifier == ""
	return sameSet && endpoint.FamilyOf(record.Type) == claimant.Family
}

// zonesOrNil returns the zones of a name for [judge], which for a name without one is a single nil.
func zonesOrNil(name *controller.Inspection) []*controller.ZoneInspection {
	zones := make([]*controller.ZoneInspection, max(len(name.Zones), 1))
	for i := range name.Zones {
		zones[i] = &name.Zones[i]
	}
	return zones
}
