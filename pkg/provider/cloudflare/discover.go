package cloudflare

import (
	"context"
	"errors"
	"fmt"

	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/unlisted"
)

// zoneEntry is what is used of Cloudflare's description of a zone.
type zoneEntry struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Status string `json:"status"`
	Plan   struct {
		ID string `json:"legacy_id"`
	} `json:"plan"`
}

func (e zoneEntry) identity() string { return e.ID }

// Zones implements [provider.Provider].
func (p *Provider) Zones(ctx context.Context) ([]provider.Zone, error) {
	if len(p.config.ZoneIDs) > 0 {
		return p.namedZones(ctx)
	}
	entries, err := list[zoneEntry](ctx, p.api, zonesPath, zonesPerPage)
	if err != nil {
		return nil, fmt.Errorf("list the zones: %w", err)
	}
	// While a domain moves between accounts it is listed twice, and only the active zone is served.
	active := map[string]bool{}
	for _, entry := range entries {
		active[entry.Name] = active[entry.Name] || entry.Status == "active"
	}
	var out []provider.Zone
	for _, entry := range entries {
		if entry.Status == "active" || !active[entry.Name] {
			out = append(out, p.newZone(entry))
		}
	}
	return out, nil
}

// namedZones asks for each zone by its ID, which a token for single zones may do. One that is denied
// does not hide the others.
func (p *Provider) namedZones(ctx context.Context) ([]provider.Zone, error) {
	p.mu.Lock()
	defer p.mu.Unlock()

	var out []provider.Zone
	var denials []error
	for _, id := range p.config.ZoneIDs {
		if p.named[id] == nil {
			found, err := fetch[zoneEntry](ctx, p.api, zonePath(id))
			if err != nil {
				err = fmt.Errorf("find the zone %q: %w", id, err)
				if kind, _ := provider.Classify(err); kind != provider.FailureDenied {
					return nil, err
				}
				out = append(out, unlisted.Zone("zone "+id, err))
				denials = append(denials, err)
				continue
			}
			p.named[id] = p.newZone(found.Result)
		}
		out = append(out, p.named[id])
	}
	if len(denials) == len(out) {
		return nil, errors.Join(denials...)
	}
	return out, nil
}
