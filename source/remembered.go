package source

import (
	"slices"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// remembered is what a [Source] keeps of one object.
type remembered struct {
	claim *endpoint.Claim
	// good gives its endpoints. It is the last claim that was understood, with the earlier values of
	// whatever has lost its address or has a problem of its own.
	good *endpoint.Claim
	// grace runs while earlier addresses stand in for lost ones.
	grace *time.Timer
	// unread is set on a file that has never parsed, so that what it holds is unknown.
	unread bool
}

// replace takes in a new claim, and reports whether earlier addresses stand in for lost ones.
func (o *remembered) replace(claim *endpoint.Claim, keepLost bool) (standsIn bool) {
	o.claim = claim
	if claim.Problem != "" {
		return false
	}
	before := o.good
	o.good = claim
	if before == nil || len(claim.Targets) > 0 && len(claim.Records) == 0 && len(claim.Extras().UnknownNames) == 0 {
		return false
	}
	units := unitsOf(claim)
	var kept []endpoint.ClaimedRecord
	for _, e := range before.Endpoints() {
		state := stateIn(claim, units, unitOf(e.DNSName, e.RecordType, e.SetIdentifier))
		lost := state == unitLostAddress && keepLost && !claim.NoGrace
		broken := (state == unitHasProblem || claim.MayMean(e.DNSName)) && !hasValues(claim, e)
		if lost || broken {
			standsIn = standsIn || lost
			kept = append(kept, endpoint.ClaimedRecord{
				Name: e.DNSName, Type: e.RecordType, SetIdentifier: e.SetIdentifier,
				TTL: e.RecordTTL, Values: e.Targets, Properties: e.ProviderSpecific,
			})
		}
	}
	if kept != nil {
		o.good = claim.Clone()
		o.good.Records = append(o.good.Records, kept...)
		slices.SortStableFunc(o.good.Records, endpoint.ClaimedRecord.Compare)
	}
	return standsIn
}

// hasValues reports whether the claim has good values for the record set of e.
func hasValues(claim *endpoint.Claim, e *endpoint.Endpoint) bool {
	wanted := endpoint.ClaimedRecord{Name: e.DNSName, Type: e.RecordType, SetIdentifier: e.SetIdentifier}
	i, found := slices.BinarySearchFunc(claim.Records, wanted, endpoint.ClaimedRecord.Compare)
	return found && len(claim.Records[i].Values) > 0
}

func (o *remembered) stopGrace() {
	if o.grace != nil {
		o.grace.Stop()
		o.grace = nil
	}
}
