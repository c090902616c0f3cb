package aws

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

const (
	propertyTargetHealth = "aws/evaluate-target-health"
	propertyTargetZone   = "aws/target-hosted-zone"
)

// impliedZone returns the hosted zone of an alias to target, if no annotation names one.
func (z *zone) impliedZone(target string) string { return cmp.Or(serviceZone(target), z.id) }

// targetZone returns the hosted zone in which an alias would look for the one value of r.
func (z *zone) targetZone(r *endpoint.Record) string {
	named, _ := r.Properties.Get(propertyTargetZone)
	return cmp.Or(bareID(named), z.impliedZone(r.Values[0]))
}

// aliasProperties describes an alias the same way whether it is wanted or stored. It leaves out a
// hosted zone that is implied, and health for CloudFront, where it cannot be evaluated.
func (z *zone) aliasProperties(target, targetZone, health string) endpoint.ProviderSpecific {
	properties := endpoint.ProviderSpecific{{Name: endpoint.AliasProperty, Value: "true"}}
	if targetZone != cloudFrontZone {
		properties = properties.With(propertyTargetHealth, health)
	}
	if targetZone != z.impliedZone(target) {
		properties = properties.With(propertyTargetZone, targetZone)
	}
	return properties
}

// aliasTarget returns what the alias r points at.
func (z *zone) aliasTarget(r *endpoint.Record) (*types.AliasTarget, error) {
	if len(r.Values) != 1 {
		return nil, fmt.Errorf("an alias has one target, not %d", len(r.Values))
	}
	targetZone := z.targetZone(r)

	health := !z.account.config.IgnoreTargetHealth
	if text, _ := r.Properties.Get(propertyTargetHealth); text != "" {
		var err error
		if health, err = strconv.ParseBool(strings.ToLower(strings.TrimSpace(text))); err != nil {
			return nil, badProperty(propertyTargetHealth, text, errors.New("true or false"))
		}
	}
	return &types.AliasTarget{
		DNSName: new(r.Values[0]), HostedZoneId: &targetZone, EvaluateTargetHealth: health && targetZone != cloudFrontZone,
	}, nil
}
