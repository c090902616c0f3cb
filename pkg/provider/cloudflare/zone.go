package cloudflare

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/pace"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/stored"
)

// automaticTTL lets Cloudflare choose. It is the only TTL of a proxied record.
const automaticTTL = 1

type zone struct {
	config   *Config
	api      *api
	id, apex string
	batches  pace.Draw
	// maxBatch and maxComment are the limits of the zone's plan, in operations and characters.
	maxBatch, maxComment int
}

func (p *Provider) newZone(entry zoneEntry) *zone {
	z := &zone{
		config: &p.config, api: p.api, id: entry.ID, apex: entry.Name,
		batches: pace.Every(p.config.BatchInterval), maxBatch: 3500, maxComment: 500,
	}
	// An international zone is named in Unicode, while its records are in A-labels.
	if apex, err := endpoint.ParseName(entry.Name); err == nil {
		z.apex = apex
	}
	if entry.Plan.ID == "" || strings.Contains(entry.Plan.ID, "free") {
		z.maxBatch = 200
		z.maxComment = 100
	}
	return z
}

func (z *zone) Info() provider.ZoneInfo {
	return provider.ZoneInfo{
		ID: z.id, Name: z.apex, Atomic: true, DefaultTTL: automaticTTL, LooseCNAME: true,
		RecordTypes: stored.TypesExcept(endpoint.RecordTypeDNAME),
		Limits:      []provider.Limit{{Max: min(cmp.Or(z.config.BatchSize, z.maxBatch), z.maxBatch), Cost: operations}},
	}
}

// operations is the most that a change takes: each value is added, altered or removed once.
func operations(change endpoint.Change) (sum int) {
	for _, edit := range change.Edits {
		sum += max(len(valuesOf(edit.Old)), len(valuesOf(edit.New)))
	}
	return sum
}

func valuesOf(r *endpoint.Record) []string {
	if r == nil {
		return nil
	}
	return r.Values
}

func (z *zone) List(ctx context.Context, add func(endpoint.Record)) (string, error) {
	entries, err := list[entry](ctx, z.api, recordsPath(z.id), z.config.PerPage)
	group(entries, add)
	return "", err
}

func (z *zone) Read(ctx context.Context, name, recordType string) (records []endpoint.Record, err error) {
	filters := url.Values{"name.exact": {name}}
	if recordType != "" {
		filters.Set("type", recordType)
	}
	entries, err := search[entry](ctx, z.api, recordsPath(z.id), filters)
	group(entries, func(r endpoint.Record) { records = append(records, r) })
	return records, err
}
