package azure

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/closed"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/pace"
)

// Zones implements [provider.Provider].
func (p *Provider) Zones(ctx context.Context) ([]provider.Zone, error) {
	var zones []provider.Zone
	var hidden []closed.Zone
	err := p.service.zones(ctx, []pace.Draw{p.listings, p.manager.reads}, func(id, name string) {
		if apex := endpoint.FoldName(name); p.admits(id, apex) {
			zones = append(zones, newZone(p, apex))
		} else {
			hidden = append(hidden, closed.Zone{Apex: apex, Why: "the name belongs in the zone " + apex + ", which --zone-id-filter leaves out"})
		}
	})
	// With ZoneNames, a zone above the filter is one that the user has named.
	if err == nil && len(p.cfg.ZoneNames) == 0 {
		zones, err = p.shieldOtherService(ctx, closed.Shield(zones, p.cfg.DomainFilter, hidden))
	}
	if err != nil {
		return nil, fmt.Errorf("list the zones of resource group %s: %w", p.cfg.ResourceGroup, err)
	}
	return zones, nil
}

func (p *Provider) admits(id, apex string) bool {
	if len(p.cfg.ZoneNames) > 0 {
		if p.zoneNames.Match(apex) {
			return true
		}
		if !p.cfg.DomainFilter.Match(apex) {
			return false
		}
	}
	// Azure spells one resource ID in different cases from call to call.
	return len(p.cfg.ZoneIDs) == 0 || slices.ContainsFunc(p.cfg.ZoneIDs, func(suffix string) bool {
		return strings.HasSuffix(strings.ToLower(id), strings.ToLower(suffix))
	})
}

// shieldOtherService keeps the names of the other service's zones out of a zone above the filter.
// It asks that service only if there is such a zone.
func (p *Provider) shieldOtherService(ctx context.Context, zones []provider.Zone) ([]provider.Zone, error) {
	var parents []provider.Zone
	for _, domain := range p.cfg.DomainFilter.Domains() {
		if parent := closed.Parent(zones, p.cfg.DomainFilter, domain); parent != nil {
			parents = append(parents, parent)
		}
	}
	if len(parents) == 0 {
		return zones, nil
	}

	var hidden []closed.Zone
	otherName := p.other.traits().name
	err := p.other.zones(ctx, []pace.Draw{p.listings, p.manager.reads}, func(_, name string) {
		apex := endpoint.FoldName(name)
		hidden = append(hidden, closed.Zone{Apex: apex, Why: "the name belongs in the zone " + apex + " of " + otherName + ", which --provider does not choose"})
	})
	if err == nil || errors.Is(err, errNoService) {
		return closed.Shield(zones, p.cfg.DomainFilter, hidden), nil
	}
	if kind, _ := provider.Classify(err); kind != provider.FailureDenied {
		return nil, err
	}
	for i, zone := range zones {
		if apex := zone.Info().Name; slices.Contains(parents, zone) {
			zones[i] = closed.Zone{Apex: apex, Why: "the zone " + apex + " lies above the domain filter, and " + otherName +
				" may have a closer one; grant permission to list its zones, or set --zone-name-filter=" + apex}
		}
	}
	return zones, nil
}
