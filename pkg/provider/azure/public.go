package azure

import (
	"context"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/dns/armdns"

	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/pace"
)

type public struct {
	group      string
	zoneClient *armdns.ZonesClient
	setClient  *armdns.RecordSetsClient
}

func openPublic(account Account, credential azcore.TokenCredential, options *arm.ClientOptions) (service, error) {
	clients, err := armdns.NewClientFactory(account.SubscriptionID, credential, options)
	if err != nil {
		return nil, err
	}
	return public{account.ResourceGroup, clients.NewZonesClient(), clients.NewRecordSetsClient()}, nil
}

func (public) traits() traits {
	return traits{
		name:        "Azure DNS",
		recordTypes: []string{"A", "AAAA", "CAA", "CNAME", "MX", "NS", "PTR", "SRV", "TXT"}, tags: true,
		writesPerMinute: 200, getsPerMinute: 2000, listingsPerMinute: 60,
	}
}

func (s public) zones(ctx context.Context, draws []pace.Draw, add func(id, name string)) error {
	pager := s.zoneClient.NewListByResourceGroupPager(s.group, nil)
	return eachPage(ctx, pager, draws, func(page armdns.ZonesClientListByResourceGroupResponse) {
		for _, zone := range page.Value {
			add(value(zone.ID), value(zone.Name))
		}
	})
}

func (s public) list(ctx context.Context, zone string, draws []pace.Draw, add func(*armdns.RecordSet)) error {
	pager := s.setClient.NewListAllByDNSZonePager(s.group, zone, &armdns.RecordSetsClientListAllByDNSZoneOptions{Top: new(pageSize)})
	return eachPage(ctx, pager, draws, func(page armdns.RecordSetsClientListAllByDNSZoneResponse) {
		for _, set := range page.Value {
			add(set)
		}
	})
}

func (s public) get(ctx context.Context, at address) (*armdns.RecordSet, error) {
	reply, err := s.setClient.Get(ctx, s.group, at.zone, at.name, armdns.RecordType(at.recordType), nil)
	return &reply.RecordSet, err
}

func (s public) put(ctx context.Context, at address, set *armdns.RecordSetProperties, ifMatch, ifNoneMatch *string) (*armdns.RecordSet, error) {
	reply, err := s.setClient.CreateOrUpdate(ctx, s.group, at.zone, at.name, armdns.RecordType(at.recordType),
		armdns.RecordSet{Properties: set}, &armdns.RecordSetsClientCreateOrUpdateOptions{IfMatch: ifMatch, IfNoneMatch: ifNoneMatch})
	return &reply.RecordSet, err
}

func (s public) delete(ctx context.Context, at address, ifMatch *string) error {
	_, err := s.setClient.Delete(ctx, s.group, at.zone, at.name, armdns.RecordType(at.recordType),
		&armdns.RecordSetsClientDeleteOptions{IfMatch: ifMatch})
	return err
}
