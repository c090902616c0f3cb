package claims

import (
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

// request is what an object's present claim asks of one unit of a name.
type request struct {
	claimant plan.Claimant
	// event is asksWithTargets, asksWithoutTargets or asksBrokenly.
	event event
	// answered is set once an earlier claimant of the object has been found to stand for the request.
	answered bool
}

// requestsAt returns one request for each unit of name that the claim asks for. The claim may be nil.
func requestsAt(claim *endpoint.Claim, name string) []request {
	if claim == nil {
		return nil
	}
	var requests []request
	if _, found := slices.BinarySearch(claim.Names, name); found {
		requests = append(requests, newRequest(claim, endpoint.FamilyAddresses))
	}
	records := recordsAt(claim, name)
	for _, record := range records {
		unit := unitOf(record)
		if !slices.ContainsFunc(requests, func(r request) bool { return r.claimant.Unit() == unit }) {
			requests = append(requests, newRequest(narrow(claim, records, unit), unit.Family))
		}
	}
	return requests
}

func newRequest(claim *endpoint.Claim, family endpoint.Family) request {
	r := request{claimant: plan.Claimant{Claim: claim, Family: family}}
	switch {
	case len(claim.Targets) > 0:
		r.event = asksWithTargets
	case claim.Problem != "":
		r.event = asksBrokenly
	default:
		r.event = asksWithoutTargets
	}
	return r
}

func recordsAt(claim *endpoint.Claim, name string) []endpoint.ClaimedRecord {
	first, _ := slices.BinarySearchFunc(claim.Records, name, func(record endpoint.ClaimedRecord, name string) int {
		return strings.Compare(record.Name, name)
	})
	end := first
	for end < len(claim.Records) && claim.Records[end].Name == name {
		end++
	}
	return claim.Records[first:end]
}

func unitOf(record endpoint.ClaimedRecord) plan.Unit {
	return plan.Unit{SetIdentifier: record.SetIdentifier, Family: endpoint.FamilyOf(record.Type)}
}

// narrow returns a copy of claim that asks only for one unit, in the form that [plan.Claimant] describes.
// The records are those of the claim at the unit's name.
func narrow(claim *endpoint.Claim, records []endpoint.ClaimedRecord, unit plan.Unit) *endpoint.Claim {
	narrowed := *claim
	narrowed.Names = nil
	narrowed.Targets = nil
	narrowed.Records = records

	// Most names have one set, and then the copy shares its memory with the claim.
	elsewhere := func(record endpoint.ClaimedRecord) bool { return unitOf(record) != unit }
	if slices.ContainsFunc(records, elsewhere) {
		narrowed.Records = slices.DeleteFunc(slices.Clone(records), elsewhere)
	}
	narrowed.TTL = narrowed.Records[0].TTL
	extras := claim.Extras()
	extras.SetIdentifier = unit.SetIdentifier
	extras.Properties = narrowed.Records[0].Properties
	narrowed.SetExtras(extras)
	for _, record := range narrowed.Records {
		if narrowed.Problem == "" {
			narrowed.Problem = record.Problem
		}
		narrowed.Targets = union(narrowed.Targets, record.Values)
	}
	if claim.Problem != "" {
		narrowed.Targets = nil
	}
	return &narrowed
}

// union merges two sorted lists, and changes neither.
func union(a, b []string) []string {
	if len(a) == 0 {
		return b
	}
	return sortedSet(slices.Concat(a, b))
}

// sortedSet sorts values in place and drops the repeats.
func sortedSet(values []string) []string {
	slices.Sort(values)
	return slices.Compact(values)
}

// requestFor returns the request that continues an earlier claimant, or nil if there is none.
// The earlier claimants are all that the object had at the name.
func requestFor(claimant plan.Claimant, requests []request, earlier []plan.Claimant) *request {
	for i, r := range requests {
		if r.claimant.Unit() == claimant.Unit() {
			return &requests[i]
		}
	}
	if claimant.Standing == plan.Left {
		return nil
	}
	// An edit that changes the set identifier and leaves no targets must not cost the old records.
	for i, r := range requests {
		isNew := !slices.ContainsFunc(earlier, func(c plan.Claimant) bool { return c.Unit() == r.claimant.Unit() })
		if isNew && r.event != asksWithTargets && r.claimant.Family == claimant.Family {
			return &requests[i]
		}
	}
	return nil
}
