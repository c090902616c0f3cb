package rfc2136

import (
	"cmp"
	"context"

	"github.com/miekg/dns"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

const defaultTTL = 300

// zone is one zone on whichever host answers.
type zone struct {
	*Provider
	// apex is empty for the root.
	apex string
	// current is the index of the host in use.
	current int
	// written has a trace of each update since the last read.
	written []trace
	// spellings are those of the last listing and the differences since.
	spellings spellings
	// scattered is set once a transfer has shown that the server does not keep a name's records together.
	scattered bool
}

func (z *zone) fqdn() string { return dns.Fqdn(z.apex) }

// Info implements [provider.Zone].
func (z *zone) Info() provider.ZoneInfo {
	limits := []provider.Limit{{Max: updateRoom, Cost: z.size}}
	if z.batchSize > 0 {
		limits = append(limits, provider.Limit{Max: z.batchSize, Cost: func(endpoint.Change) int { return 1 }})
	}
	return provider.ZoneInfo{
		ID: cmp.Or(z.apex, "."), Name: z.apex, Atomic: true, Conditional: true,
		Limits: limits, DefaultTTL: max(defaultTTL, z.minTTL), RecordTypes: endpoint.RecordTypes(),
	}
}

// Normalize implements [provider.Normalizer].
func (z *zone) Normalize(_ context.Context, wanted []endpoint.Record) ([]endpoint.Record, error) {
	for i := range wanted {
		wanted[i].Properties = nil
		if wanted[i].TTL > 0 {
			wanted[i].TTL = max(wanted[i].TTL, z.minTTL)
		}
	}
	return wanted, nil
}
