package aws

import (
	"context"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// propertyZone keeps a name to one of the zones that could hold it.
const propertyZone = "aws/hosted-zone-id"

// WhyDeclined implements [provider.Decliner]. Normalize has only this one reason to leave a name out.
func (z *zone) WhyDeclined(string) string {
	return "the provider leaves the name out of this zone, because the aws-hosted-zone-id annotation picks another; " +
		"check that ID if the name is in no zone"
}

func (z *zone) Normalize(ctx context.Context, wanted []endpoint.Record) ([]endpoint.Record, error) {
	out := make([]endpoint.Record, 0, len(wanted))
	typesByTarget := map[string][]string{}
	for _, r := range wanted {
		if only, _ := r.Properties.Get(propertyZone); only != "" && bareID(only) != z.id {
			continue
		}
		z.chooseAlias(&r)
		// What encode cannot parse stays as it is, for Apply to reject.
		if set, err := z.encode(&r); err == nil {
			r.Properties = z.decode(set).Properties
		}
		if !r.IsAlias() || r.Type != endpoint.RecordTypeCNAME {
			out = append(out, r)
			continue
		}
		target := r.Values[0]
		if typesByTarget[target] == nil {
			types, err := z.aliasTypes(ctx, target, wanted)
			if err != nil {
				return nil, err
			}
			typesByTarget[target] = types
		}
		for _, recordType := range typesByTarget[target] {
			alias := r.Clone()
			alias.Type = recordType
			out = append(out, *alias)
		}
	}
	return out, nil
}

// chooseAlias gives r the alias property if it is to be an alias, and otherwise takes it away.
func (z *zone) chooseAlias(r *endpoint.Record) {
	asked, annotated := r.Properties.Get(endpoint.AliasProperty)
	isAddress := endpoint.FamilyOf(r.Type) == endpoint.FamilyAddresses
	toHost := isAddress && len(r.Values) == 1 && endpoint.TargetType(r.Values[0]) == endpoint.RecordTypeCNAME
	switch {
	case toHost && z.kind == Private && z.targetZone(r) == cloudFrontZone:
		// Route 53 takes no alias to CloudFront in a private zone.
		r.Properties = r.Properties.With(endpoint.AliasProperty, "false")
	case toHost && (asked == "true" || !annotated && !z.account.config.PreferCNAME && serviceZone(r.Values[0]) != ""):
		r.TTL = 0
		r.Properties = r.Properties.With(endpoint.AliasProperty, "true")
	case annotated:
		r.Properties = r.Properties.With(endpoint.AliasProperty, "false")
	}
}

// aliasTypes returns the types of the aliases that stand for a CNAME to target. An AWS service
// takes both. Within the zone, Route 53 refuses an alias of a type that its target lacks,
// and the target may be among the wanted sets of this very batch.
func (z *zone) aliasTypes(ctx context.Context, target string, wanted []endpoint.Record) ([]string, error) {
	both := []string{endpoint.RecordTypeA, endpoint.RecordTypeAAAA}
	if !endpoint.InDomain(target, z.apex) {
		return both, nil
	}
	stored, err := z.Read(ctx, target, "")
	if err != nil {
		return nil, err
	}
	present := slices.DeleteFunc(slices.Clone(both), func(recordType string) bool {
		isTarget := func(r endpoint.Record) bool { return r.Name == target && r.Type == recordType }
		return !slices.ContainsFunc(stored, isTarget) && !slices.ContainsFunc(wanted, isTarget)
	})
	if len(present) == 0 {
		return both, nil
	}
	return present, nil
}
