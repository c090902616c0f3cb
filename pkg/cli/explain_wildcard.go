package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
)

// wildcardsAbove returns the wildcards that could answer for a name, the closest first.
func wildcardsAbove(name string) []string {
	var wildcards []string
	for _, parent, found := strings.Cut(name, "."); found; _, parent, found = strings.Cut(parent, ".") {
		if wildcard := "*." + parent; wildcard != name {
			wildcards = append(wildcards, wildcard)
		}
	}
	return wildcards
}

// findWildcard returns the wildcard that answers in a zone for a name without records, or nil.
func (e *explainer) findWildcard(ctx context.Context, name, zoneID string) (*explainedWildcard, error) {
	for _, wildcard := range wildcardsAbove(name) {
		zones := e.inspected[wildcard].Zones
		i := slices.IndexFunc(zones, func(zone controller.ZoneInspection) bool { return zone.ZoneID == zoneID })
		if i < 0 || len(zones[i].Records) == 0 {
			continue
		}
		// By RFC 4592, *.example.com does not answer for a.b.example.com if anything exists at or
		// below b.example.com.
		parent := strings.TrimPrefix(wildcard, "*")
		labels := strings.Split(strings.TrimSuffix(name, parent), ".")
		shadowed, err := e.holdsAnythingBelow(ctx, zoneID, labels[len(labels)-1]+parent)
		if err != nil || shadowed {
			return nil, err
		}
		return &explainedWildcard{Name: wildcard, Records: zones[i].Records, Holder: zones[i].Holder}, nil
	}
	return nil, nil
}

// holdsAnythingBelow reports whether a zone has a record at or below domain.
func (e *explainer) holdsAnythingBelow(ctx context.Context, zoneID, domain string) (bool, error) {
	names, err := e.namesIn(ctx, zoneID)
	return slices.ContainsFunc(names, func(name string) bool { return endpoint.InDomain(name, domain) }), err
}

// namesIn lists a zone once, and returns the names of its record sets.
func (e *explainer) namesIn(ctx context.Context, zoneID string) ([]string, error) {
	if names, listed := e.listings[zoneID]; listed {
		return names, nil
	}
	zones, err := e.app.provider.Zones(ctx)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, zone := range zones {
		if zone.Info().ID != zoneID {
			continue
		}
		if _, err := zone.List(ctx, func(record endpoint.Record) { names = append(names, record.Name) }); err != nil {
			return nil, fmt.Errorf("zone %s: %w", zoneID, err)
		}
	}
	e.listings[zoneID] = names
	return names, nil
}
