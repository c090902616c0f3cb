package azure

import (
	"context"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/dns/armdns"
	pdns "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/privatedns/armprivatedns"

	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/pace"
)

type private struct {
	group      string
	zoneClient *pdns.PrivateZonesClient
	setClient  *pdns.RecordSetsClient
}

func openPrivate(account Account, credential azcore.TokenCredential, options *arm.ClientOptions) (service, error) {
	clients, err := pdns.NewClientFactory(account.SubscriptionID, credential, options)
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
	return eachPage(ctx, pager, draws, func(page pdns.PrivateZonesClientListByResourceGroupResponse) {
		for _, zone := range page.Value {
			add(value(zone.ID), value(zone.Name))
		}
	})
}

func (s private) list(ctx context.Context, zone string, draws []pace.Draw, add func(*armdns.RecordSet)) error {
	pager := s.setClient.NewListPager(s.group, zone, &pdns.RecordSetsClientListOptions{Top: new(pageSize)})
	return eachPage(ctx, pager, draws, func(page pdns.RecordSetsClientListResponse) {
		for _, set := range page.Value {
			add(fromPrivate(set))
		}
	})
}

func (s private) get(ctx context.Context, at address) (*armdns.RecordSet, error) {
	reply, err := s.setClient.Get(ctx, s.group, at.zone, pdns.RecordType(at.recordType), at.name, nil)
	return fromPrivate(&reply.RecordSet), err
}

func (s private) put(ctx context.Context, at address, set *armdns.RecordSetProperties, ifMatch, ifNoneMatch *string) (*armdns.RecordSet, error) {
	reply, err := s.setClient.CreateOrUpdate(ctx, s.group, at.zone, pdns.RecordType(at.recordType), at.name,
		toPrivate(set), &pdns.RecordSetsClientCreateOrUpdateOptions{IfMatch: ifMatch, IfNoneMatch: ifNoneMatch})
	return fromPrivate(&reply.RecordSet), err
}

func (s private) delete(ctx context.Context, at address, ifMatch *string) error {
	_, err := s.setClient.Delete(ctx, s.group, at.zone, pdns.RecordType(at.recordType), at.name,
		&pdns.RecordSetsClientDeleteOptions{IfMatch: ifMatch})
	return err
}

func fromPrivate(set *pdns.RecordSet) *armdns.RecordSet {
	p := value(set.Properties)
	return &armdns.RecordSet{Name: set.Name, Type: set.Type, Etag: set.Etag, Properties: &armdns.RecordSetProperties{
		TTL: p.TTL, Metadata: p.Metadata,
		CnameRecord: (*armdns.CnameRecord)(p.CnameRecord),
		SoaRecord:   &armdns.SoaRecord{Host: value(p.SoaRecord).Host},
		ARecords:    mapped(p.ARecords, func(r *pdns.ARecord) *armdns.ARecord { return (*armdns.ARecord)(r) }),
		AaaaRecords: mapped(p.AaaaRecords, func(r *pdns.AaaaRecord) *armdns.AaaaRecord { return (*armdns.AaaaRecord)(r) }),
		MxRecords:   mapped(p.MxRecords, func(r *pdns.MxRecord) *armdns.MxRecord { return (*armdns.MxRecord)(r) }),
		PtrRecords:  mapped(p.PtrRecords, func(r *pdns.PtrRecord) *armdns.PtrRecord { return (*armdns.PtrRecord)(r) }),
		SrvRecords:  mapped(p.SrvRecords, func(r *pdns.SrvRecord) *armdns.SrvRecord { return (*armdns.SrvRecord)(r) }),
		TxtRecords:  mapped(p.TxtRecords, func(r *pdns.TxtRecord) *armdns.TxtRecord { return (*armdns.TxtRecord)(r) }),
	}}
}

func toPrivate(p *armdns.RecordSetProperties) pdns.RecordSet {
	return pdns.RecordSet{Properties: &pdns.RecordSetProperties{
		TTL: p.TTL, Metadata: p.Metadata,
		CnameRecord: (*pdns.CnameRecord)(p.CnameRecord),
		ARecords:    mapped(p.ARecords, func(r *armdns.ARecord) *pdns.ARecord { return (*pdns.ARecord)(r) }),
		AaaaRecords: mapped(p.AaaaRecords, func(r *armdns.AaaaRecord) *pdns.AaaaRecord { return (*pdns.AaaaRecord)(r) }),
		MxRecords:   mapped(p.MxRecords, func(r *armdns.MxRecord) *pdns.MxRecord { return (*pdns.MxRecord)(r) }),
		PtrRecords:  mapped(p.PtrRecords, func(r *armdns.PtrRecord) *pdns.PtrRecord { return (*pdns.PtrRecord)(r) }),
		SrvRecords:  mapped(p.SrvRecords, func(r *armdns.SrvRecord) *pdns.SrvRecord { return (*pdns.SrvRecord)(r) }),
		TxtRecords:  mapped(p.TxtRecords, func(r *armdns.TxtRecord) *pdns.TxtRecord { return (*pdns.TxtRecord)(r) }),
	}}
}
