package aws

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/stored"
)

// decode returns the record for a stored set. A DELETE has to repeat the set exactly. If encode
// would give something else, such as another spelling, the whole set is kept in the token.
func (z *zone) decode(set *types.ResourceRecordSet) endpoint.Record {
	if set.AliasTarget != nil {
		set.TTL = nil // An alias has no TTL, but an emulator may give one.
	}
	r := endpoint.Record{
		Name: decodeName(set.Name), Type: string(set.Type), SetIdentifier: sdk.ToString(set.SetIdentifier),
		TTL: endpoint.TTL(sdk.ToInt64(set.TTL)), Properties: decodeRouting(set),
	}
	for _, record := range set.ResourceRecords {
		value := sdk.ToString(record.Value)
		if hasEscapes(r.Type) {
			value = rewriteEscapes(value, 8, func(c byte) string { return fmt.Sprintf(`\%03d`, c) })
		}
		r.Values = append(r.Values, value)
	}
	r.Values = stored.Values(r.Type, r.Values)

	plain := *set
	plain.Name = &r.Name
	if target := set.AliasTarget; target != nil {
		r.Values = []string{decodeName(target.DNSName)}
		r.Properties = append(r.Properties, z.aliasProperties(
			r.Values[0], sdk.ToString(target.HostedZoneId), strconv.FormatBool(target.EvaluateTargetHealth))...)
		r.Properties.Sort()
		plain.ResourceRecords = nil
		plain.AliasTarget = new(*target)
		plain.AliasTarget.DNSName = &r.Values[0]
	}
	if again, err := z.encode(&r); err != nil || !reflect.DeepEqual(again, &plain) {
		token, _ := json.Marshal(set) // A set holds only strings and numbers, so this cannot fail.
		r.Token = string(token)
	}
	return r
}

// original returns the set that r was decoded from.
func (z *zone) original(r *endpoint.Record) (*types.ResourceRecordSet, error) {
	if r.Token == "" {
		return z.encode(r)
	}
	var set types.ResourceRecordSet
	return &set, json.Unmarshal([]byte(r.Token), &set)
}

// encode returns the set to create for r.
func (z *zone) encode(r *endpoint.Record) (set *types.ResourceRecordSet, err error) {
	set = &types.ResourceRecordSet{Name: new(r.Name), Type: types.RRType(r.Type), SetIdentifier: optional(r.SetIdentifier)}
	if err := encodeRouting(r.Properties, set); err != nil {
		return nil, err
	}
	// An ownership record comes with the properties of the alias that it owns.
	if r.IsAlias() && r.Type != endpoint.RecordTypeTXT {
		set.AliasTarget, err = z.aliasTarget(r)
		return set, err
	}
	set.TTL = new(int64(cmp.Or(r.TTL, defaultTTL)))
	for _, value := range stored.AsExternalDNS(r.Type, r.Values) {
		if hasEscapes(r.Type) {
			value = rewriteEscapes(value, 10, func(c byte) string { return fmt.Sprintf(`\%03o`, c) })
		}
		set.ResourceRecords = append(set.ResourceRecords, types.ResourceRecord{Value: &value})
	}
	return set, nil
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
