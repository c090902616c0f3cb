package google

import (
	"context"
	"fmt"

	dns "google.golang.org/api/dns/v1"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/pace"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/stored"
)

// The default quotas of one change.
const (
	maxAdditions = 1000
	maxDeletions = 1000
	maxDataBytes = 100_000
)

const defaultTTL = 300

type zone struct {
	*Provider
	name, apex string
	interval   pace.Draw
}

func newZone(p *Provider, name, apex string) *zone {
	return &zone{Provider: p, name: name, apex: apex, interval: pace.Every(p.cfg.BatchInterval)}
}

// Info gives every zone the same view. With a view of their own, the names of a private zone
// would also be published in a public zone above it.
func (z *zone) Info() provider.ZoneInfo {
	limit := func(most int, cost func(*dns.Change) int) provider.Limit {
		return provider.Limit{Max: most, Cost: func(c endpoint.Change) int { return cost(request(c)) }}
	}
	limits := []provider.Limit{
		limit(maxAdditions, func(c *dns.Change) int { return len(c.Additions) }),
		limit(maxDeletions, func(c *dns.Change) int { return len(c.Deletions) }),
		limit(maxDataBytes, func(c *dns.Change) int { return dataBytes(c.Additions) + dataBytes(c.Deletions) }),
	}
	if z.cfg.BatchSize > 0 {
		limits = append(limits, limit(z.cfg.BatchSize, func(c *dns.Change) int { return len(c.Additions) + len(c.Deletions) }))
	}
	return provider.ZoneInfo{
		ID: z.name, Name: z.apex, Atomic: true, Conditional: true, Limits: limits, DefaultTTL: defaultTTL,
		RecordTypes: stored.TypesExcept(endpoint.RecordTypeDNAME),
	}
}

func dataBytes(sets []*dns.ResourceRecordSet) (n int) {
	for _, set := range sets {
		for _, value := range set.Rrdatas {
			n += len(value)
		}
	}
	return n
}

func (z *zone) List(ctx context.Context, add func(endpoint.Record)) (string, error) {
	cursor := z.newest(ctx)
	return cursor, z.sets(ctx, z.api.ResourceRecordSets.List(z.cfg.Project, z.name), add)
}

func (z *zone) Read(ctx context.Context, name, recordType string) ([]endpoint.Record, error) {
	call := z.api.ResourceRecordSets.List(z.cfg.Project, z.name).Name(name + ".")
	if recordType != "" {
		call.Type(recordType)
	}
	var records []endpoint.Record
	err := z.sets(ctx, call, func(record endpoint.Record) { records = append(records, record) })
	return records, err
}

func (z *zone) sets(ctx context.Context, call *dns.ResourceRecordSetsListCall, add func(endpoint.Record)) error {
	call.Context(ctx)
	for {
		page, err := read(ctx, z.Provider, call.Do)
		if err != nil {
			return fmt.Errorf("list records: %w", err)
		}
		for _, set := range page.Rrsets {
			add(decode(set))
		}
		if page.NextPageToken == "" {
			return nil
		}
		call.PageToken(page.NextPageToken)
	}
}
