package aws

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/pace"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/stored"
)

const (
	defaultTTL = 300
	// listPage is the largest page that Route 53 gives.
	listPage = 300
	// readPage is enough for the sets of nearly any name.
	readPage = 20
	// A zone of up to smallZone sets is cheap enough to list at every interval.
	smallZone = 2 * listPage
)

// zone is one hosted zone.
type zone struct {
	hostedZone
	account *account
	batches pace.Draw

	// denials counts the batches of several names that IAM has refused since it last allowed a write.
	denials int
}

func newZone(a *account, hosted hostedZone) *zone {
	return &zone{hostedZone: hosted, account: a, batches: pace.Every(a.config.BatchInterval)}
}

// Count implements [provider.Counter]. Route 53's own count includes the SOA.
func (z *zone) Count() (sets int, ok bool) {
	if !z.isLarge() {
		return 0, false
	}
	return z.sets - 1, true
}

func (z *zone) Info() provider.ZoneInfo {
	config := z.account.config
	info := provider.ZoneInfo{
		ID: z.id, Name: z.apex, Atomic: true, Conditional: true, DefaultTTL: defaultTTL, SetIdentifiers: true,
		RecordTypes: stored.TypesExcept(endpoint.RecordTypeDNAME),
		Limits: []provider.Limit{
			limit(config.BatchChanges, maxBatchChanges, func(*endpoint.Record) int { return 1 }),
			limit(config.BatchValues, maxBatchValues, func(r *endpoint.Record) int { return len(r.Values) }),
			limit(config.BatchBytes, maxBatchBytes, valueBytes),
		},
	}
	if z.kind == Private {
		info.View = z.id // Each private zone may serve different networks.
	}
	return info
}

func (z *zone) List(ctx context.Context, add func(endpoint.Record)) (string, error) {
	return "", z.scan(ctx, &route53.ListResourceRecordSetsInput{MaxItems: new(int32(listPage))},
		func(*string, types.RRType) bool { return true }, add)
}

func (z *zone) Read(ctx context.Context, name, recordType string) (records []endpoint.Record, err error) {
	from := &route53.ListResourceRecordSetsInput{
		StartRecordName: &name, StartRecordType: types.RRType(recordType), MaxItems: new(int32(readPage)),
	}
	err = z.scan(ctx, from, func(at *string, of types.RRType) bool {
		return decodeName(at) == name && (recordType == "" || string(of) == recordType)
	}, func(r endpoint.Record) { records = append(records, r) })
	return records, err
}

// scan lists sets from a starting point for as long as they are within bounds.
func (z *zone) scan(
	ctx context.Context, in *route53.ListResourceRecordSetsInput,
	within func(name *string, recordType types.RRType) bool, add func(endpoint.Record),
) error {
	in.HostedZoneId = &z.id
	for {
		page, err := fetch(ctx, z.account, z.account.client.listSets, in)
		if err != nil {
			return err
		}
		for i := range page.ResourceRecordSets {
			if set := &page.ResourceRecordSets[i]; within(set.Name, set.Type) {
				add(z.decode(set))
			}
		}
		if !page.IsTruncated || !within(page.NextRecordName, page.NextRecordType) {
			return nil
		}
		in.StartRecordName = page.NextRecordName
		in.StartRecordType = page.NextRecordType
		in.StartRecordIdentifier = page.NextRecordIdentifier
	}
}
