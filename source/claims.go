package source

import (
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// endpointsOf leaves out a CNAME to itself, which another tool's planner might publish.
func endpointsOf(claim *endpoint.Claim) []*endpoint.Endpoint {
	var endpoints []*endpoint.Endpoint
	for _, e := range claim.Endpoints() {
		if e.RecordType == endpoint.RecordTypeCNAME {
			e.Targets = slices.DeleteFunc(e.Targets, func(target string) bool { return target == e.DNSName })
		}
		if len(e.Targets) > 0 {
			spellForExternalDNS(e)
			endpoints = append(endpoints, e)
		}
	}
	return endpoints
}

// spellForExternalDNS gives canonical values the form that ExternalDNS needs. It refuses an SRV value
// without a final dot, and hands a text to its provider as it is, so a text has quotes if its user's had.
func spellForExternalDNS(e *endpoint.Endpoint) {
	_, quoted := e.ProviderSpecific.Get(endpoint.QuotedProperty)
	e.ProviderSpecific = slices.DeleteFunc(e.ProviderSpecific, func(p endpoint.ProviderSpecificProperty) bool {
		return p.Name == endpoint.QuotedProperty
	})
	for i, value := range e.Targets {
		switch e.RecordType {
		case endpoint.RecordTypeSRV, endpoint.RecordTypeNAPTR:
			e.Targets[i] = strings.TrimSuffix(value, ".") + "."
		case endpoint.RecordTypeTXT:
			if text := endpoint.UnquoteTXT(value); !quoted && endpoint.NeedsNoQuotes(text) {
				e.Targets[i] = text
			}
		}
	}
}

// unit is what one object can hold.
type unit struct {
	name, setIdentifier string
	family              endpoint.Family
}

func unitOf(name, recordType, setIdentifier string) unit {
	return unit{name: name, setIdentifier: setIdentifier, family: endpoint.FamilyOf(recordType)}
}

// unitState is what a claim says about a unit. The zero value is for one that it does not want.
type unitState int

const (
	unitHasValues unitState = iota + 1
	unitLostAddress
	unitHasProblem
)

func unitsOf(claim *endpoint.Claim) map[unit]unitState {
	units := map[unit]unitState{}
	stateOf := func(values []string, problem string) unitState {
		switch {
		case problem != "":
			return unitHasProblem
		case len(values) == 0:
			return unitLostAddress
		}
		return unitHasValues
	}
	for _, name := range claim.Names {
		units[unitOf(name, endpoint.RecordTypeA, claim.Extras().SetIdentifier)] = stateOf(claim.Targets, claim.Problem)
	}
	for _, record := range claim.Records {
		u := unitOf(record.Name, record.Type, record.SetIdentifier)
		units[u] = max(units[u], stateOf(record.Values, record.Problem))
	}
	return units
}

// stateIn returns what a claim, whose units are given, says about a unit that its object had before.
func stateIn(claim *endpoint.Claim, units map[unit]unitState, u unit) unitState {
	if units[u] == 0 && u.family == endpoint.FamilyAddresses && claim.MayWant(u.name) {
		return unitLostAddress
	}
	return units[u]
}

// givesUp reports whether the step from one claim to the next may lead to a deletion.
func givesUp(before, now *endpoint.Claim) bool {
	switch {
	case before == nil:
		return false
	case now == nil:
		return true
	case now.Problem != "":
		return false
	}
	extras := before.Extras()
	unknownChanged := len(extras.UnknownNames) > 0 && !slices.Equal(extras.UnknownNames, now.Extras().UnknownNames)
	if before.Problem != "" || len(extras.Unclear) > 0 || unknownChanged {
		return true // The records that it kept are not all in its claim.
	}
	wanted := unitsOf(now)
	for u := range unitsOf(before) {
		if state := stateIn(now, wanted, u); state == 0 || state == unitLostAddress && now.NoGrace {
			return true
		}
	}
	return false
}
