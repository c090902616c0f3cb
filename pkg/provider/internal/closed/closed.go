// Package closed stands in for zones that exist and must not be written to. If a provider left such
// a zone out, its names would go to a zone above it, which may be public.
package closed

import (
	"context"
	"errors"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// Zone takes every name at or below Apex, and declines it.
type Zone struct {
	Apex string
	// Why is what users are told about each name.
	Why string
}

// Info implements [provider.Zone].
func (z Zone) Info() provider.ZoneInfo {
	return provider.ZoneInfo{ID: z.Apex + " (not used)", Name: z.Apex, Atomic: true, Conditional: true, RecordTypes: endpoint.RecordTypes()}
}

// List shows no records, so that none is changed or deleted.
func (Zone) List(ctx context.Context, _ func(endpoint.Record)) (string, error) { return "", ctx.Err() }

// Apply refuses every change.
func (z Zone) Apply(context.Context, []endpoint.Change) error {
	return provider.Rejected(errors.New(z.Why))
}

// Normalize leaves every name out.
func (Zone) Normalize(context.Context, []endpoint.Record) ([]endpoint.Record, error) { return nil, nil }

// WhyDeclined implements [provider.Decliner].
func (z Zone) WhyDeclined(string) string { return z.Why }

// Parent returns the zone that would get the names of domain only because it lies above the filter,
// or nil if the closest zone is within the filter or there is none.
func Parent(zones []provider.Zone, filter endpoint.DomainFilter, domain string) provider.Zone {
	var closest provider.Zone
	for _, zone := range zones {
		apex := zone.Info().Name
		if endpoint.InDomain(domain, apex) && (closest == nil || len(apex) > len(closest.Info().Name)) {
			closest = zone
		}
	}
	if closest == nil || filter.Match(closest.Info().Name) {
		return nil
	}
	return closest
}

// Shield adds to zones each of the hidden ones that lies between a domain of the filter and its [Parent].
func Shield(zones []provider.Zone, filter endpoint.DomainFilter, hidden []Zone) []provider.Zone {
	for _, candidate := range hidden {
		shields := func(domain string) bool {
			if !endpoint.InDomain(domain, candidate.Apex) {
				return false
			}
			parent := Parent(zones, filter, domain)
			return parent != nil && len(parent.Info().Name) < len(candidate.Apex)
		}
		if slices.ContainsFunc(filter.Domains(), shields) {
			zones = append(zones, candidate)
		}
	}
	return zones
}
