package azure

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/dns/armdns"
	"golang.org/x/sync/errgroup"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/pace"
)

const defaultTTL = 300

type zone struct {
	traits
	service service
	apex    string
	// Each kind of request draws on a bucket of the zone and on one of the subscription.
	listings, gets, creations, updates, deletions []pace.Draw
}

func newZone(p *Provider, apex string) *zone {
	t := p.service.traits()
	draws := func(limit float64, shared pace.Draw) []pace.Draw {
		return []pace.Draw{perMinute(limit, p.cfg.QuotaShare), shared}
	}
	return &zone{
		traits: t, service: p.service, apex: apex,
		listings:  draws(t.listingsPerMinute, p.manager.reads),
		gets:      draws(t.getsPerMinute, p.manager.reads),
		creations: draws(t.writesPerMinute, p.manager.writes),
		updates:   draws(t.writesPerMinute, p.manager.writes),
		deletions: draws(t.writesPerMinute, p.manager.deletes),
	}
}

func (z *zone) Info() provider.ZoneInfo {
	return provider.ZoneInfo{
		ID: z.apex, Name: z.apex, Conditional: true, Limits: []provider.Limit{provider.MaxEdits(1)}, DefaultTTL: defaultTTL,
		RecordTypes: slices.Clone(z.recordTypes),
	}
}

func (z *zone) List(ctx context.Context, add func(endpoint.Record)) (string, error) {
	if err := z.service.list(ctx, z.apex, z.listings, func(set *armdns.RecordSet) { add(z.decode(set)) }); err != nil {
		return "", fmt.Errorf("list records: %w", err)
	}
	return "", nil
}

func (z *zone) Read(ctx context.Context, name, recordType string) ([]endpoint.Record, error) {
	if recordType == "" {
		return z.ReadTypes(ctx, name, z.typesAt(name))
	}
	return z.ReadTypes(ctx, name, []string{recordType})
}

// typesAt returns the types of the sets that a name can have.
func (z *zone) typesAt(name string) []string {
	types := slices.Clone(z.recordTypes)
	if name == z.apex {
		types = append(types, endpoint.RecordTypeSOA)
	}
	return types
}

// ReadTypes sends one request for each type, all at the same time. Azure has no request for a whole
// name: a listing's $recordsetnamesuffix is documented to give only the names below one, and draws
// on the far smaller quota of listings.
func (z *zone) ReadTypes(ctx context.Context, name string, recordTypes []string) ([]endpoint.Record, error) {
	if !endpoint.InDomain(name, z.apex) {
		return nil, nil
	}
	types := slices.DeleteFunc(z.typesAt(name), func(t string) bool { return !slices.Contains(recordTypes, t) })

	sets := make([]*armdns.RecordSet, len(types))
	group, ctx := errgroup.WithContext(ctx)
	for i, t := range types {
		group.Go(func() (err error) {
			sets[i], err = pace.Page(ctx, func() (*armdns.RecordSet, error) {
				set, err := z.service.get(ctx, z.address(name, t))
				if absent(err) {
					return nil, nil
				}
				return set, classify(err)
			}, z.gets...)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, fmt.Errorf("read %s: %w", name, err)
	}
	return mapped(slices.DeleteFunc(sets, func(set *armdns.RecordSet) bool { return set == nil }), z.decode), nil
}

func (z *zone) address(name, recordType string) address {
	if name == z.apex {
		return address{z.apex, "@", recordType}
	}
	return address{z.apex, strings.TrimSuffix(name, "."+z.apex), recordType}
}
