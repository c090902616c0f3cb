package coredns

import (
	"fmt"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// apexes are the zones that CoreDNS is believed to serve.
type apexes []string

// zoneOf returns the closest apex above name. If there is none, it takes the name's last two labels.
func (a apexes) zoneOf(name string) string {
	var closest string
	for _, apex := range a {
		if endpoint.InDomain(name, apex) && len(apex) > len(closest) {
			closest = apex
		}
	}
	if closest != "" {
		return closest
	}
	labels := strings.Split(name, ".")
	return strings.Join(labels[max(0, len(labels)-2):], ".")
}

// checkMailHosts refuses an MX record whose host is outside the record's zone.
//
// CoreDNS answers a query for addresses from all entries of a name, and takes each one with a host
// name for a CNAME. It leaves that CNAME out only if the host is in the zone and has no addresses,
// which [spareLabel] sees to. A resolver that cached the CNAME would lose the name's addresses and
// its mail. No field of an entry prevents this.
func (a apexes) checkMailHosts(change endpoint.Change) error {
	for _, edit := range change.Edits {
		set := edit.New
		if set == nil || set.Type != endpoint.RecordTypeMX {
			continue
		}
		zone := a.zoneOf(set.Name)
		for _, value := range set.Values {
			_, host, _ := strings.Cut(value, " ")
			if !endpoint.InDomain(host, zone) {
				return fmt.Errorf("%s MX: CoreDNS would also serve %q as a CNAME, because that host is outside the zone %s; "+
					"use a mail host within the zone, or name the right zone in the domain filter", set.Name, value, zone)
			}
		}
	}
	return nil
}
