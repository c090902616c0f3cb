package source

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// build returns the claim for all that the kind has asked for, or nil if there is nothing to tell.
func (r *Reading) build() *endpoint.Claim {
	claim := r.claim
	groups := slices.DeleteFunc(slices.Clone(r.groups), func(g group) bool { return g.givenUp || len(g.names) == 0 })
	r.checkLimits(groups)
	if claim.Problem != "" {
		claim.Records = slices.DeleteFunc(claim.Records, func(record endpoint.ClaimedRecord) bool { return record.Optional })
		names := claim.AllNames()
		for _, g := range r.groups {
			names = append(names, g.names...)
		}
		claim.Names = sortedSet(names)
		claim.Records = nil
		r.extras.UnknownNames = nil
		claim.SetExtras(r.extras)
		return claim
	}
	r.layOut(r.layOutPlain(groups))
	r.extras.Properties = r.propertiesFor(claim.Targets)
	slices.SortStableFunc(claim.Records, endpoint.ClaimedRecord.Compare)

	r.extras.UnknownNames = sortedSet(r.extras.UnknownNames)
	r.extras.WhyNoAddress = r.whyNoAddress()
	if len(r.groups) == 0 {
		r.preferShorthand()
	}
	claim.SetExtras(r.extras)

	asksForNothing := len(claim.Names) == 0 && len(claim.Records) == 0 && len(r.extras.UnknownNames) == 0 && claim.Generation == 0
	gaveUp := slices.ContainsFunc(r.groups, func(g group) bool { return g.givenUp })
	if r.trace.Dropped != "" || asksForNothing && (gaveUp || len(r.extras.Warnings) == 0) {
		return nil
	}
	return claim
}

// preferShorthand moves a lone set of plain addresses into Names and Targets. Most DNSEndpoints have
// just that, and the controller keeps a second copy of the claim for each set in Records.
func (r *Reading) preferShorthand() {
	claim := r.claim
	if len(claim.Records) != 1 || r.extras.HideNames() || len(r.extras.Properties) > 0 {
		return
	}
	set := claim.Records[0]
	holdsAddresses := set.Type == endpoint.RecordTypeA || set.Type == endpoint.RecordTypeAAAA
	if !holdsAddresses || len(set.Values) == 0 || len(set.Properties) > 0 {
		return
	}
	claim.Names = []string{set.Name}
	claim.Targets = set.Values
	r.extras.SetIdentifier = set.SetIdentifier
	claim.TTL = set.TTL
	claim.Records = nil
}

// checkLimits counts before anything is multiplied out, so that a refusal is quick.
func (r *Reading) checkLimits(groups []group) {
	names := r.claim.AllNames()
	var targets, records int
	for _, g := range groups {
		names = append(names, g.names...)
		targets = max(targets, len(g.targets))
		records += len(g.names) * len(g.targets)
	}
	for _, record := range r.claim.Records {
		targets = max(targets, len(record.Values))
		records += len(record.Values)
	}
	r.checkLimit("names", len(sortedSet(names)), MaxNames)
	r.checkLimit("targets", targets, MaxTargets)
	r.checkLimit("records (names times targets)", records, MaxRecords)
}

func (r *Reading) checkLimit(what string, count, limit int) {
	if count > limit {
		r.Refuse(fmt.Sprintf("it has %d %s, and the limit for one %s is %d", count, what, r.kind.api.kind, limit))
	}
}

// layOut puts the names that have the targets of the very first into the claim's Names, and the
// others into its Records.
func (r *Reading) layOut(groups []group) {
	claim := r.claim
	if len(groups) == 0 {
		return
	}
	if len(groups) == 1 {
		claim.Names = groups[0].names
		claim.Targets = groups[0].targets
		return
	}
	targetsOf := targetsByName(groups)
	claim.Targets = targetsOf[groups[0].names[0]]
	for _, name := range slices.Sorted(maps.Keys(targetsOf)) {
		switch targets := targetsOf[name]; {
		case slices.Equal(targets, claim.Targets):
			claim.Names = append(claim.Names, name)
		case len(targets) == 0:
			claim.Records = append(claim.Records, r.NewRecord(name, endpoint.RecordTypeA))
		default:
			for _, set := range endpoint.Targets(targets).Records(name) {
				record := r.NewRecord(name, set.Type, set.Values...)
				record.Properties = r.propertiesFor(targets)
				claim.Records = append(claim.Records, record)
			}
		}
	}
}

// layOutPlain puts the names that only plain groups have into the claim's Records, if the object has
// settings to keep from them. It returns the groups that are left.
func (r *Reading) layOutPlain(groups []group) []group {
	claim := r.claim
	hasSettings := claim.TTL != r.defaultTTL() || r.extras.SetIdentifier != "" || len(r.extras.Properties) > 0 || r.Annotation("alias").Present()
	if !hasSettings || !slices.ContainsFunc(groups, func(g group) bool { return g.plain }) {
		return groups
	}
	ordinary := targetsByName(slices.DeleteFunc(slices.Clone(groups), func(g group) bool { return g.plain }))
	var left []group
	for name, targets := range targetsByName(groups) {
		if _, found := ordinary[name]; found {
			left = append(left, group{names: []string{name}, targets: targets})
			continue
		}
		record := endpoint.ClaimedRecord{Name: name, Type: endpoint.RecordTypeA, TTL: r.defaultTTL()}
		if r.prefersAlias(targets) {
			record.Properties = record.Properties.With(endpoint.AliasProperty, "true")
		}
		if len(targets) == 0 {
			claim.Records = append(claim.Records, record)
		}
		for _, set := range endpoint.Targets(targets).Records(name) {
			record.Type = set.Type
			record.Values = set.Values
			claim.Records = append(claim.Records, record)
		}
	}
	slices.SortFunc(left, func(a, b group) int { return slices.Compare(a.names, b.names) })
	return left
}

// targetsByName returns the sorted targets that each name has in any of the groups.
func targetsByName(groups []group) map[string][]string {
	targetsOf := map[string][]string{}
	for _, g := range groups {
		for _, name := range g.names {
			targetsOf[name] = append(targetsOf[name], g.targets...)
		}
	}
	for name, targets := range targetsOf {
		targetsOf[name] = sortedSet(targets)
	}
	return targetsOf
}
