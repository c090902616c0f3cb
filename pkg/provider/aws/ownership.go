package aws

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// routings has the properties with which ownership records are written, in place of their own.
type routings map[*endpoint.Record]endpoint.ProviderSpecific

// routed returns set as it is to be written.
func (r routings) routed(set *endpoint.Record) *endpoint.Record {
	properties, found := r[set]
	if !found {
		return set
	}
	changed := *set
	changed.Properties = properties
	return &changed
}

// routeOwnership finds for each new ownership record a routing policy that Route 53 accepts for a
// TXT set. The record comes with the properties of the set that it owns.
func (z *zone) routeOwnership(ctx context.Context, changes []endpoint.Change) (routings, error) {
	found := routings{}
	for _, change := range changes {
		for _, edit := range change.Edits {
			if !edit.Ownership || edit.New == nil {
				continue
			}
			properties, err := z.ownershipRouting(ctx, edit)
			if err != nil {
				return nil, err
			}
			found[edit.New] = properties
		}
	}
	return found, nil
}

// ownershipRouting returns the routing properties for one ownership record.
//
// The hard case is a PRIMARY alias without a health check. Route 53 accepts such an alias, but not a
// TXT set like it. The ownership record cannot take another policy at its usual name, because all sets
// of a name share one policy and ExternalDNS writes the SECONDARY's record there as a failover set.
// So the record is rejected, and the controller moves it to the fallback name. There it is a weighted
// set, unless that name has failover sets already.
func (z *zone) ownershipRouting(ctx context.Context, edit endpoint.Edit) (endpoint.ProviderSpecific, error) {
	set := edit.New
	role, _ := set.Properties.Get(propertyFailover)
	if role != "" && registry.Reserved(set.Name) {
		present, err := z.Read(ctx, set.Name, endpoint.RecordTypeTXT)
		if err != nil {
			return nil, err
		}
		othersFailOver := slices.ContainsFunc(present, func(other endpoint.Record) bool {
			_, failsOver := other.Properties.Get(propertyFailover)
			return failsOver && other.SetIdentifier != set.SetIdentifier
		})
		if !othersFailOver {
			return endpoint.ProviderSpecific{{Name: propertyWeight, Value: "0"}}, nil
		}
	}
	if !strings.EqualFold(strings.TrimSpace(role), "PRIMARY") {
		// A health check does nothing for an ownership record, and would be left on it when it is replaced.
		isHealthCheck := func(property endpoint.ProviderSpecificProperty) bool { return property.Name == propertyHealthCheck }
		return slices.DeleteFunc(slices.Clone(set.Properties), isHealthCheck), nil
	}
	if check, _ := set.Properties.Get(propertyHealthCheck); check != "" {
		return set.Properties, nil
	}
	if edit.Old != nil {
		return edit.Old.Properties, nil // only a new record can take the fallback name
	}
	return nil, provider.Rejected(fmt.Errorf("%s TXT: a PRIMARY set that is not an alias needs the annotation aws-health-check-id", set.Name))
}
