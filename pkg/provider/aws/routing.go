package aws

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// The properties of routing policies. The annotation aws-X gives the property aws/X.
const (
	propertyWeight      = "aws/weight"
	propertyRegion      = "aws/region"
	propertyFailover    = "aws/failover"
	propertyMultiValue  = "aws/multi-value-answer"
	propertyHealthCheck = "aws/health-check-id"
	propertyContinent   = "aws/geolocation-continent-code"
	propertyCountry     = "aws/geolocation-country-code"
	propertySubdivision = "aws/geolocation-subdivision-code"
	propertyNearRegion  = "aws/geoproximity-region"
	propertyNearZones   = "aws/geoproximity-local-zone-group"
	propertyCoordinates = "aws/geoproximity-coordinates"
	propertyBias        = "aws/geoproximity-bias"
)

// encodeRouting sets the routing fields of set. It checks only the values that it has to parse,
// and leaves the rest for Route 53 to refuse.
func encodeRouting(properties endpoint.ProviderSpecific, set *types.ResourceRecordSet) error {
	var place types.GeoLocation
	var near types.GeoProximityLocation
	for _, property := range properties {
		var err error
		value := strings.TrimSpace(property.Value)
		lower := strings.ToLower(value)
		upper := strings.ToUpper(value)
		switch property.Name {
		case propertyWeight:
			set.Weight, err = number[int64](value, 0, 255)
		case propertyRegion:
			set.Region = types.ResourceRecordSetRegion(lower)
		case propertyFailover:
			set.Failover = types.ResourceRecordSetFailover(upper)
		case propertyMultiValue:
			set.MultiValueAnswer = new(true) // whatever the value, as in ExternalDNS
		case propertyHealthCheck:
			set.HealthCheckId = optional(lower)
		case propertyContinent:
			place.ContinentCode = optional(upper)
		case propertyCountry:
			place.CountryCode = optional(upper)
		case propertySubdivision:
			place.SubdivisionCode = optional(upper)
		case propertyNearRegion:
			near.AWSRegion = optional(lower)
		case propertyNearZones:
			near.LocalZoneGroup = optional(lower)
		case propertyCoordinates:
			near.Coordinates, err = coordinates(value)
		case propertyBias:
			near.Bias, err = number[int32](value, -99, 99)
		}
		if err != nil {
			return badProperty(property.Name, property.Value, err)
		}
	}
	if place.ContinentCode != nil {
		place.CountryCode, place.SubdivisionCode = nil, nil
	}
	if place != (types.GeoLocation{}) {
		set.GeoLocation = &place
	}
	if near != (types.GeoProximityLocation{}) {
		near.Bias = new(sdk.ToInt32(near.Bias))
		set.GeoProximityLocation = &near
	}
	return nil
}

// decodeRouting returns the properties for the routing fields of set.
func decodeRouting(set *types.ResourceRecordSet) (properties endpoint.ProviderSpecific) {
	add := func(name string, value *string) {
		if value != nil {
			properties = properties.With(name, *value)
		}
	}
	add(propertyRegion, optional(string(set.Region)))
	add(propertyFailover, optional(string(set.Failover)))
	add(propertyHealthCheck, set.HealthCheckId)
	if set.Weight != nil {
		add(propertyWeight, new(strconv.FormatInt(*set.Weight, 10)))
	}
	if sdk.ToBool(set.MultiValueAnswer) {
		add(propertyMultiValue, new(""))
	}
	if place := set.GeoLocation; place != nil {
		add(propertyContinent, place.ContinentCode)
		add(propertyCountry, place.CountryCode)
		add(propertySubdivision, place.SubdivisionCode)
	}
	if near := set.GeoProximityLocation; near != nil {
		add(propertyNearRegion, near.AWSRegion)
		add(propertyNearZones, near.LocalZoneGroup)
		add(propertyBias, new(strconv.Itoa(int(sdk.ToInt32(near.Bias)))))
		if at := near.Coordinates; at != nil {
			add(propertyCoordinates, new(sdk.ToString(at.Latitude)+","+sdk.ToString(at.Longitude)))
		}
	}
	return properties
}

func number[T int32 | int64](text string, least, most T) (*T, error) {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || T(n) < least || T(n) > most {
		return nil, fmt.Errorf("a whole number from %d to %d", least, most)
	}
	return new(T(n)), nil
}

func coordinates(text string) (*types.Coordinates, error) {
	parts := endpoint.SplitList(text)
	if len(parts) != 2 {
		return nil, errors.New("a latitude and a longitude, such as 45.90,-12.25")
	}
	return &types.Coordinates{Latitude: &parts[0], Longitude: &parts[1]}, nil
}

func badProperty(name, value string, wanted error) error {
	return fmt.Errorf("the annotation %s is %q, and must be %w", strings.Replace(name, "/", "-", 1), value, wanted)
}
