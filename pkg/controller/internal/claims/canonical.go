package claims

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/endpoint/rdata"
	"github.com/hostmaster-dns/hostmaster/source"
)

// Canonical returns the update with its claim in the form that [endpoint.Claim] describes. Anyone
// can write a Watcher, and a claim that is out of order would look as if it had given names up.
// A name that cannot be parsed becomes a warning, and a target that cannot becomes a problem.
func Canonical(update source.Update) source.Update {
	if update.Claim == nil {
		return update
	}
	update.Resource = cmp.Or(update.Resource, update.Claim.Resource)
	if update.Claim.Resource == update.Resource && hasOnlyCanonicalHosts(update.Claim) {
		return update
	}
	claim := update.Claim.Clone()
	claim.Resource = update.Resource
	extras := claim.Extras()
	extras.Properties.Sort()
	extras.Unclear = sortedSet(extras.Unclear)
	claim.SetExtras(extras)
	canonicalNames(claim)
	canonicalTargets(claim)
	canonicalRecords(claim)
	// The source may keep its claim too, so using that one where it will do saves memory.
	if !claim.Equal(update.Claim) {
		update.Claim = claim
	}
	return update
}

// hasOnlyCanonicalHosts recognises the usual claim, which needs no copy to be put in order.
func hasOnlyCanonicalHosts(claim *endpoint.Claim) bool {
	extras := claim.Extras()
	simple := claim.Problem == "" && len(claim.Records)+len(extras.Unclear) == 0 && len(extras.Properties) <= 1
	return simple && isCanonicalSet(claim.Names, endpoint.ParseName) && isCanonicalSet(claim.Targets, endpoint.ParseTarget)
}

// isCanonicalSet reports whether values are sorted and distinct, and each is as parse returns it.
func isCanonicalSet(values []string, parse func(string) (string, error)) bool {
	for i, value := range values {
		parsed, err := parse(value)
		if err != nil || parsed != value || i > 0 && value <= values[i-1] {
			return false
		}
	}
	return true
}

func canonicalNames(claim *endpoint.Claim) {
	names := claim.Names[:0]
	for _, text := range claim.Names {
		if name, ok := parseName(claim, text); ok {
			names = append(names, name)
		}
	}
	claim.Names = sortedSet(names)
}

func parseName(claim *endpoint.Claim, text string) (name string, ok bool) {
	name, err := endpoint.ParseName(text)
	if err != nil {
		addWarning(claim, endpoint.Warning{
			Name:    fmt.Sprintf("%.300s", text),
			Message: fmt.Sprintf("%.300q is not a DNS name: %v", text, err),
		})
	}
	return name, err == nil
}

func addWarning(claim *endpoint.Claim, warning endpoint.Warning) {
	extras := claim.Extras()
	extras.Warnings = append(extras.Warnings, warning)
	claim.SetExtras(extras)
}

func canonicalTargets(claim *endpoint.Claim) {
	for i, text := range claim.Targets {
		target, err := endpoint.ParseTarget(text)
		if err != nil && claim.Problem == "" {
			claim.Problem = fmt.Sprintf("the target %.300q: %v", text, err)
		}
		claim.Targets[i] = target
	}
	claim.Targets = sortedSet(claim.Targets)
	if claim.Problem != "" {
		claim.Targets = nil
	}
}

func canonicalRecords(claim *endpoint.Claim) {
	records := claim.Records[:0]
	for _, record := range claim.Records {
		name, ok := parseName(claim, record.Name)
		if !ok {
			continue
		}
		record.Name = name
		record.Type = strings.ToUpper(record.Type)
		record.Properties.Sort()
		canonicalValues(&record)
		records = append(records, record)
	}
	slices.SortStableFunc(records, endpoint.ClaimedRecord.Compare)
	claim.Records = records
}

func canonicalValues(record *endpoint.ClaimedRecord) {
	for i, text := range record.Values {
		value, err := parseValue(record.Type, text)
		if err != nil && record.Problem == "" {
			record.Problem = fmt.Sprintf("the %s value %.300q: %v", record.Type, text, err)
		}
		record.Values[i] = value
	}
	record.Values = sortedSet(record.Values)
	if record.Problem != "" {
		record.Values = nil
	}
}

func parseValue(recordType, text string) (string, error) {
	if endpoint.FamilyOf(recordType) == endpoint.FamilyAddresses {
		return endpoint.ParseTarget(text) // An alias has a host name in an A or AAAA set.
	}
	return rdata.Parse(recordType, text)
}

// WithoutUnmanagedOptional returns the claim without those optional sets whose type is not managed.
// The claim may be nil, and is not changed.
func WithoutUnmanagedOptional(claim *endpoint.Claim, managed []string) *endpoint.Claim {
	unwanted := func(record endpoint.ClaimedRecord) bool {
		return record.Optional && !slices.Contains(managed, record.Type)
	}
	if claim == nil || !slices.ContainsFunc(claim.Records, unwanted) {
		return claim
	}
	trimmed := *claim
	trimmed.Records = slices.DeleteFunc(slices.Clone(claim.Records), unwanted)
	return &trimmed
}
