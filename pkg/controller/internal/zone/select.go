package zone

import (
	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// Selected is a zone that is to be used.
type Selected struct {
	Zone provider.Zone
	// Domains are, for a zone that lies above the domain filter, the filter's domains that it serves.
	Domains []string
}

// Selector picks the zones to use from those of the provider.
//
// A zone above a domain of the filter serves that domain only if no closer zone, of any view, has
// been seen since the start. Otherwise the names of a private zone would also go to the public
// zone above it, and would move there if the private zone were missing from one list of zones.
type Selector struct {
	filter  endpoint.DomainFilter
	domains map[string]bool
	// seen are the apexes of all zones so far.
	seen map[string]bool
}

// NewSelector returns a selector that has seen no zone.
func NewSelector(filter endpoint.DomainFilter) *Selector {
	s := &Selector{filter: filter, domains: map[string]bool{}, seen: map[string]bool{}}
	for _, domain := range filter.Domains() {
		s.domains[domain] = true
	}
	return s
}

// Select returns the zones to use, and the IDs that more than one zone has. Of those it uses the first.
func (s *Selector) Select(found []provider.Zone) (selected []Selected, repeatedIDs []string) {
	for _, remote := range found {
		s.seen[remote.Info().Name] = true
	}
	domainsByApex := s.domainsByClosestApex()
	used := map[string]bool{}
	for _, remote := range found {
		info := remote.Info()
		zone := Selected{Zone: remote}
		if !s.withinFilter(info.Name) {
			zone.Domains = domainsByApex[info.Name]
			if zone.Domains == nil {
				continue
			}
		}
		if !s.filter.MatchZone(info.Name) {
			continue
		}
		if used[info.ID] {
			repeatedIDs = append(repeatedIDs, info.ID)
			continue
		}
		used[info.ID] = true
		selected = append(selected, zone)
	}
	return selected, repeatedIDs
}

// withinFilter reports whether an apex is at or below a domain of the filter, or the filter names no domains.
func (s *Selector) withinFilter(apex string) bool {
	for domain := range domainsOf(apex) {
		if s.domains[domain] {
			return true
		}
	}
	return len(s.domains) == 0
}

func (s *Selector) domainsByClosestApex() map[string][]string {
	byApex := map[string][]string{}
	for _, domain := range s.filter.Domains() {
		for apex := range domainsOf(domain) {
			if s.seen[apex] {
				byApex[apex] = append(byApex[apex], domain)
				break
			}
		}
	}
	return byApex
}
