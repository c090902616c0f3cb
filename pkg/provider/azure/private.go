package azure

import (
	"context"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/dns/armdns"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/privatedns/armprivatedns"

	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/pace"
)

type private struct {
	group      string
	zoneClient *armprivatedns.PrivateZonesClient
	setClient  *armprivatedns.RecordSetsClient
}

func openPrivate(account Account, credential azcore.TokenCredential, options *arm.ClientOptions) (service, error) {
	clients, err := armprivatedns.NewClientFactory(account.SubscriptionID, credential, options)
	if err != nil {
		return nil, err
	}
	return private{account.ResourceGroup, clients.NewPrivateZonesClient(), clients.NewRecordSetsClient()}, nil
}

func (private) traits() traits {
	return traits{
		name:            "Azure Private DNS",
		recordTypes:     []string{"A", "AAAA", "CNAME", "MX", "PTR", "SRV", "TXT"},
		writesPerMinute: 60, getsPerMinute: 200, listingsPerMinute: 100,
	}
}

func (s private) zones(ctx context.Context, draws []pace.Draw, add func(id, name string)) error {
	pager := s.zoneClient.NewListByResourceGroupPager(s.group, nil)
	return eachPage(ctx, pager, draws, func(page armprivatedns.PrivateZonesClientListByResourceGroupResponse) {
		for _, zone := range page.Value {
			add(value(zone.ID), value(zone.Name))
		}
	})
}

func (s private) list(ctx context.Context, zone string, draws []pace.Draw, add func(*armdns.RecordSet)) error {
	pager := s.setClient.NewListPager(s.group, zone, &armprivatedns.RecordSetsClientListOptions{Top: new(pageSize)})
	return eachPage(ctx, pager, draws, func(page armprivatedns.RecordSetsClientListResponse) {
		for _, set := range page.Value {
			add(fromPrivate(set))
		}
	})
}

func (s private) get(ctx context.Context, at address) (*armdns.RecordSet, error) {
	reply, err := s.setClient.Get(ctx, s.group, at.zone, armprivatedns.RecordType(at.recordType), at.name, nil)
	return fromPrivate(&reply.RecordSet), err
}

func (s private) put(ctx context.Context, at address, set *armdns.RecordSetProperties, ifMatch, ifNoneMatch *string) (*armdns.RecordSet, error) {
	reply, err := s.setClient.CreateOrUpdate(ctx, s.group, at.zone, armprivatedns.RecordType(at.recordType), at.name,
		toPrivate(set), &armprivatedns.RecordSetsClientCreateOrUpdateOptions{IfMatch: ifMatch, IfNoneMatch: ifNoneMatch})
	return fromPrivate(&reply.RecordSet), err
}

func (s private) delete(ctx context.Context, at address, ifMatch *string) error {
	_, err := s.setClient.Delete(ctx, s.group, at.zone, armprivatedns.RecordType(at.recordType), at.name,
		&armprivatedns.RecordSetsClientDeleteOptions{IfMatch: ifMatch})
	return err
}

func fromPrivate(set *armprivatedns.RecordSet) *armdns.RecordSet {
	p := value(set.Properties)
	return &armdns.RecordSet{Name: set.Name, Type: set.Type, Etag: set.Etag, Properties: &armdns.RecordSetProperties{
		TTL: p.TTL, Metadata: p.Metadata,
		CnameRecord: (*armdns.CnameRecord)(p.CnameRecord),
		SoaRecord:   &armdns.SoaRecord{Host: value(p.SoaRecord).Host},
		ARecords:    mapped(p.ARecords, func(r *armprivatedns.ARecord) *armdns.ARecord { return (*armdns.ARecord)(r) }),
		AaaaRecords: mapped(p.AaaaRecords, func(r *armprivatedns.AaaaRecord) *armdns.AaaaRecord { return (*armdns.AaaaRecord)(r) }),
		MxRecords:   mapped(p.MxRecords, func(r *armprivatedns.MxRecord) *armdns.MxRecord { return (*armdns.MxRecord)(r) }),
		PtrRecords:  mapped(p.PtrRecords, func(r *armprivatedns.PtrRecord) *armdns.PtrRecord { return (*armdns.PtrRecord)(r) }),
		SrvRecords:  mapped(p.SrvRecords, func(r *armprivatedns.SrvRecord) *armdns.SrvRecord { return (*armdns.SrvRecord)(r) }),
		TxtRecords:  mapped(p.TxtRecords, func(r *armprivatedns.TxtRecord) *armdns.TxtRecord { return (*armdns.TxtRecord)(r) }),
	}}
}

func toPrivate(p *armdns.RecordSetProperties) armprivatedns.RecordSet {
	return armprivatedns.RecordSet{Properties: &armprivatedns.RecordSetProperties{
		TTL: p.TTL, Metadata: p.Metadata,
		CnameRecord: (*armprivatedns.CnameRecord)(p.CnameRecord),
		ARecords:    mapped(p.ARecords, func(r *armdns.ARecord) *armprivatedns.ARecord { return (*armprivatedns.ARecord)(r) }),
		AaaaRecords: mapped(p.AaaaRecords, func(r *armdns.AaaaRecord) *armprivatedns.AaaaRecord { return (*armprivatedns.AaaaRecord)(r) }),
		MxRecords:   mapped(p.MxRecords, func(r *armdns.MxRecord) *armprivatedns.MxRecord { return (*armprivatedns.MxRecord)(r) }),
		PtrRecords:  mapped(p.PtrRecords, func(r *armdns.PtrRecord) *armprivatedns.PtrRecord { return (*armprivatedns.PtrRecord)(r) }),
		SrvRecords:  mapped(p.SrvRecords, func(r *armdns.SrvRecord) *armprivatedns.SrvRecord { return (*armprivatedns.SrvRecord)(r) }),
		TxtRecords:  mapped(p.TxtRecords, func(r *armdns.TxtRecord) *armprivatedns.TxtRecord { return (*armprivatedns.TxtRecord)(r) }),
	}}
}
