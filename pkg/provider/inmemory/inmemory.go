// Package inmemory is a provider whose zones live in the process, and an authoritative DNS server
// for them. A subdomain that is delegated to it needs no DNS account.
package inmemory

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/internal/option"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// Config describes the zones.
type Config struct {
	// Zones are the apexes. Each item may itself be a list.
	Zones []string
	// NameServers are the hosts that the parent zone delegates to, for the NS and SOA records.
	// The default is "ns" below each apex. No record can be written at these names, so a host
	// within a zone is given its addresses here, as items of the form NAME=ADDRESS.
	NameServers []string
}

// Provider holds the zones. It is safe for concurrent use.
type Provider struct {
	// zones are sorted so that one comes before any that encloses it.
	zones []*zone
}

// New returns a provider whose zones hold only their SOA and NS records.
func New(cfg Config) (*Provider, error) {
	apexes, err := parseNames("zone", cfg.Zones)
	if err != nil {
		return nil, option.Errorf("%s: %w", option.Field("Zones"), err)
	}
	servers, addresses, err := parseServers(cfg.NameServers)
	if err != nil {
		return nil, option.Errorf("%s: %w", option.Field("NameServers"), err)
	}
	slices.SortStableFunc(apexes, func(a, b string) int { return len(b) - len(a) })
	p := &Provider{}
	var allServers []string
	for _, apex := range apexes {
		own := servers
		if len(own) == 0 {
			own = []string{"ns." + apex}
		}
		z, err := newZone(apex, own)
		if err != nil {
			return nil, fmt.Errorf("zone %s: %w", apex, err)
		}
		p.zones = append(p.zones, z)
		allServers = append(allServers, own...)
	}
	slices.Sort(allServers)
	allServers = slices.Compact(allServers)
	for _, z := range p.zones {
		for _, server := range allServers {
			if err := z.reserve(server, addresses[server]); err != nil {
				return nil, fmt.Errorf("name server %s: %w", server, err)
			}
		}
	}
	return p, nil
}

// parseServers returns the hosts of items such as NAME and NAME=ADDRESS, and the addresses of each.
func parseServers(lists []string) (hosts []string, addresses map[string]endpoint.Targets, err error) {
	addresses = map[string]endpoint.Targets{}
	for _, item := range endpoint.SplitList(lists...) {
		name, text, hasAddress := strings.Cut(item, "=")
		parsed, err := parseNames("name server", []string{name})
		if err != nil {
			return nil, nil, err
		}
		address, err := netip.ParseAddr(text)
		if len(parsed) == 0 || hasAddress && err != nil {
			return nil, nil, fmt.Errorf("%q is neither NAME nor NAME=ADDRESS", item)
		}
		hosts = append(hosts, parsed[0])
		if hasAddress {
			addresses[parsed[0]] = append(addresses[parsed[0]], address.Unmap().String())
		}
	}
	slices.Sort(hosts)
	return slices.Compact(hosts), addresses, nil
}

func parseNames(what string, lists []string) ([]string, error) {
	var names []string
	for _, text := range endpoint.SplitList(lists...) {
		name, err := endpoint.ParseName(text)
		if err != nil {
			return nil, fmt.Errorf("%q is not the name of a %s: %w", text, what, err)
		}
		if strings.HasPrefix(name, "*.") {
			return nil, fmt.Errorf("%q is not the name of a %s: it is a wildcard", text, what)
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// Zones implements [provider.Provider].
func (p *Provider) Zones(context.Context) ([]provider.Zone, error) {
	zones := make([]provider.Zone, len(p.zones))
	for i, z := range p.zones {
		zones[i] = z
	}
	return zones, nil
}
