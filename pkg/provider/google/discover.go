package google

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	dns "google.golang.org/api/dns/v1"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/closed"
)

// Zones implements [provider.Provider].
func (p *Provider) Zones(ctx context.Context) ([]provider.Zone, error) {
	all, err := p.managedZones(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the zones of project %s: %w", p.cfg.Project, err)
	}
	var admitted []*dns.ManagedZone
	var hidden []closed.Zone
	for _, managed := range all {
		if why := p.whyUnused(managed); why != "" {
			apex := endpoint.FoldName(managed.DnsName)
			hidden = append(hidden, closed.Zone{Apex: apex, Why: "the name belongs in the zone " + apex + ", which " + why})
		} else {
			admitted = append(admitted, managed)
		}
	}

	var zones []provider.Zone
	twins := p.twins(admitted)
	for _, managed := range admitted {
		if apex := endpoint.FoldName(managed.DnsName); !slices.Contains(twins, apex) {
			zones = append(zones, newZone(p, managed.Name, apex))
		}
	}
	for _, apex := range twins {
		zones = append(zones, closed.Zone{Apex: apex, Why: "Cloud DNS has both a public and a private zone " + apex +
			", and neither is written to; set --google-zone-visibility to public, private or both, or choose with --zone-id-filter"})
	}
	return closed.Shield(zones, p.cfg.Domains, hidden), nil
}

func (p *Provider) managedZones(ctx context.Context) ([]*dns.ManagedZone, error) {
	var all []*dns.ManagedZone
	call := p.api.ManagedZones.List(p.cfg.Project).Context(ctx)
	for {
		page, err := read(ctx, p, call.Do)
		if err != nil {
			return nil, err
		}
		all = append(all, page.ManagedZones...)
		if page.NextPageToken == "" {
			return all, nil
		}
		call.PageToken(page.NextPageToken)
	}
}

// whyUnused ends a sentence about a zone that is left out. It returns "" for one that is used.
func (p *Provider) whyUnused(zone *dns.ManagedZone) string {
	named := func(id string) bool {
		return strings.HasSuffix(zone.Name, id) || strings.HasSuffix(strconv.FormatUint(zone.Id, 10), id)
	}
	switch {
	case zone.PeeringConfig != nil, zone.ForwardingConfig != nil, zone.ServiceDirectoryConfig != nil, zone.ReverseLookupConfig != nil:
		return "takes its answers from elsewhere and holds no records"
	case zone.DnsName == ".":
		return "is a root zone, and would take every name"
	case !slices.Contains([]string{"", "both", visibilityOf(zone)}, p.cfg.Visibility):
		return "--google-zone-visibility leaves out"
	case len(p.cfg.ZoneIDs) > 0 && !slices.ContainsFunc(p.cfg.ZoneIDs, named):
		return "--zone-id-filter leaves out"
	}
	return ""
}

func visibilityOf(zone *dns.ManagedZone) string { return cmp.Or(zone.Visibility, "public") }

// twins returns the apexes that have both a public and a private zone, unless the user has asked for
// both. Writing to the two could put a private address into public DNS.
func (p *Provider) twins(zones []*dns.ManagedZone) []string {
	if p.cfg.Visibility == "both" {
		return nil
	}
	var twins []string
	seen := map[string]string{}
	for _, zone := range zones {
		apex := endpoint.FoldName(zone.DnsName)
		if other, found := seen[apex]; found && other != visibilityOf(zone) && !slices.Contains(twins, apex) {
			twins = append(twins, apex)
		}
		seen[apex] = visibilityOf(zone)
	}
	return twins
}
