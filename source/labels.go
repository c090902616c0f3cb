package source

import (
	"errors"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// Kinds of different API groups can share a label, as Traefik's old and new IngressRoutes do. Their
// ownership records cannot be told apart, so the receiver hears of them as one kind.

// kindsLabelled returns the kinds that have the label, in the order of the options.
func (o *Objects) kindsLabelled(label string) []*kind {
	return slices.DeleteFunc(slices.Clone(o.kinds), func(k *kind) bool { return k.label != label })
}

// claimOfResource takes in the claim of one kind's object, which may be nil, and returns that of all
// objects with the same resource.
func (e *engine) claimOfResource(k *kind, resource string, claim *endpoint.Claim) *endpoint.Claim {
	own := e.states[k].claims
	if own == nil {
		return claim
	}
	if claim == nil {
		delete(own, resource)
	} else {
		own[resource] = claim
	}
	var merged *endpoint.Claim
	for _, other := range e.kindsLabelled(k.label) {
		merged = mergeClaims(merged, e.states[other].claims[resource])
	}
	return merged
}

// mergeClaims adds to first the names for which only second has values. Either may be nil.
func mergeClaims(first, second *endpoint.Claim) *endpoint.Claim {
	switch {
	case first == nil:
		return second
	case second == nil || first.Problem != "":
		return first
	case second.Problem != "":
		return second // Only a claim with a problem keeps the records that it does not list.
	}
	merged := first.Clone()
	firstUnits := unitsOf(first)
	for _, record := range recordsOf(second) {
		u := unitOf(record.Name, record.Type, record.SetIdentifier)
		if firstUnits[u] == unitLostAddress && len(record.Values) > 0 {
			removeEmpty(merged, u)
		} else if firstUnits[u] != 0 {
			continue
		}
		merged.Records = append(merged.Records, record)
	}
	slices.SortStableFunc(merged.Records, endpoint.ClaimedRecord.Compare)
	extras := merged.Extras()
	extras.UnknownNames = sortedSet(append(extras.UnknownNames, second.Extras().UnknownNames...))
	extras.Warnings = withoutRepeats(append(extras.Warnings, second.Extras().Warnings...))
	merged.SetExtras(extras)
	return merged
}

// recordsOf returns all that a claim asks for as record sets.
func recordsOf(claim *endpoint.Claim) []endpoint.ClaimedRecord {
	records := slices.Clone(claim.Records)
	extras := claim.Extras()
	for _, name := range claim.Names {
		record := endpoint.ClaimedRecord{
			Name: name, Type: endpoint.RecordTypeA, SetIdentifier: extras.SetIdentifier, TTL: claim.TTL, Properties: extras.Properties,
		}
		if len(claim.Targets) == 0 {
			records = append(records, record)
		}
		for _, set := range claim.Targets.Records(name) {
			record.Type = set.Type
			record.Values = set.Values
			records = append(records, record)
		}
	}
	return records
}

// removeEmpty takes a unit that has no address out of the claim.
func removeEmpty(claim *endpoint.Claim, u unit) {
	if claim.Extras().SetIdentifier == u.setIdentifier {
		claim.Names = slices.DeleteFunc(claim.Names, func(name string) bool { return name == u.name })
	}
	claim.Records = slices.DeleteFunc(claim.Records, func(record endpoint.ClaimedRecord) bool {
		return len(record.Values) == 0 && unitOf(record.Name, record.Type, record.SetIdentifier) == u
	})
}

// statusOfLabel returns the worst status of the kinds that have the label.
func (e *engine) statusOfLabel(label string) KindStatus {
	kinds := e.kindsLabelled(label)
	if len(kinds) == 1 {
		return e.states[kinds[0]].status
	}
	worst := KindStatus{Kind: label, State: KindLive}
	anyPasses := false
	for _, k := range kinds {
		state := e.states[k]
		if worst.State != KindUnread && state.status.State != KindLive {
			worst.State = state.status.State
		}
		worst.Err = errors.Join(worst.Err, state.status.Err)
		worst.AllFilteredOut = worst.AllFilteredOut || state.status.AllFilteredOut
		anyPasses = anyPasses || !state.nonePasses()
	}
	worst.AllFilteredOut = worst.AllFilteredOut && !anyPasses
	return worst
}
