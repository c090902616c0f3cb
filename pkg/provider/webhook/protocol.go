// Package webhook speaks ExternalDNS's plugin protocol in both directions. [New] makes a provider of
// a plugin, and [NewHandler] makes a plugin of a provider.
package webhook

import (
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/stored"
)

const (
	// mediaType is compared byte for byte, by ExternalDNS and by many plugins.
	mediaType = "application/external.dns.webhook+json;version=1"

	pathRecords = "/records"
	pathAdjust  = "/adjustendpoints"

	// ownedRecordLabel names, on an ownership record, the host that it owns.
	ownedRecordLabel = "ownedRecord"
)

// changeSet is the body of a write. UpdateOld and UpdateNew pair by index.
type changeSet struct {
	Create    []*endpoint.Endpoint `json:"create,omitempty"`
	UpdateOld []*endpoint.Endpoint `json:"updateOld,omitempty"`
	UpdateNew []*endpoint.Endpoint `json:"updateNew,omitempty"`
	Delete    []*endpoint.Endpoint `json:"delete,omitempty"`
}

// toRecord returns the canonical form of e.
func toRecord(e *endpoint.Endpoint) endpoint.Record {
	set := endpoint.Record{
		Name: endpoint.FoldName(e.DNSName), Type: strings.ToUpper(e.RecordType), SetIdentifier: e.SetIdentifier,
		TTL: e.RecordTTL,
	}
	set.Values = stored.Values(set.Type, slices.Clone(e.Targets))
	if len(e.ProviderSpecific) > 0 {
		set.Properties = slices.Clone(e.ProviderSpecific)
		set.Properties.Sort()
	}
	return set
}

func keyOf(e *endpoint.Endpoint) endpoint.Key {
	return endpoint.Key{Name: endpoint.FoldName(e.DNSName), Type: strings.ToUpper(e.RecordType), SetIdentifier: e.SetIdentifier}
}

// toEndpoint returns set as ExternalDNS would send it. The endpoint may share its lists with set.
func toEndpoint(set *endpoint.Record) endpoint.Endpoint {
	return endpoint.Endpoint{
		DNSName: set.Name, RecordType: set.Type, SetIdentifier: set.SetIdentifier,
		RecordTTL: set.TTL, Targets: stored.AsExternalDNS(set.Type, set.Values), ProviderSpecific: set.Properties,
	}
}

// spells reports whether toEndpoint gives e back from set.
func spells(set *endpoint.Record, e *endpoint.Endpoint) bool {
	return e.DNSName == set.Name && e.RecordType == set.Type && e.RecordTTL == set.TTL && len(e.Labels) == 0 &&
		slices.Equal(e.Targets, stored.AsExternalDNS(set.Type, set.Values)) && slices.Equal(e.ProviderSpecific, set.Properties)
}
