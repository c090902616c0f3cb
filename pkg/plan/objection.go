package plan

import (
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// acceptable reports whether what c asks for could be published if it were the holder. If not, c
// is told why.
func (d *Draft) acceptable(u *unitPlan, c *contender) bool {
	if len(c.Targets) == 0 {
		return false // the claim's own Problem says why
	}
	if problem := d.objection(u, c); problem != nil {
		d.report(c.Resource, *problem)
		return false
	}
	// A status often has addresses of a type that is off on purpose, but an entry of a DNSEndpoint
	// was written by someone who expects it to be published.
	if len(c.values) < len(c.Targets) && c.Kind() == kindDNSEndpoint {
		for _, set := range c.claimedSets(d.request.Name) {
			if len(set.Values) > 0 && !d.manages(set.Type) {
				d.report(c.Resource, d.typeProblem(set.Type))
			}
		}
	}
	return true
}

func (d *Draft) objection(u *unitPlan, c *contender) *Problem {
	name := d.request.Name
	if registry.Reserved(name) {
		return new(problemf(ReasonInvalidName, "names of this form are kept for ownership records; use another"))
	}
	if len(c.values) == 0 {
		if u.Family == endpoint.FamilyAddresses {
			return new(d.typeProblem(endpoint.TargetType(c.Targets[0])))
		}
		return new(d.typeProblem(string(u.Family)))
	}
	switch u.Family {
	case endpoint.FamilyAddresses:
		if c.values[0] == name {
			return new(problemf(ReasonInvalidName, "the name would be a CNAME to itself; give it another target"))
		}
	case endpoint.RecordTypeTXT:
		return d.objectionToTXT(c.values)
	case endpoint.RecordTypeNS, endpoint.RecordTypeDNAME:
		return d.objectionToDelegation(c)
	}
	return nil
}

// typeProblem says why records of a type are not written to this zone.
func (v *zoneView) typeProblem(recordType string) Problem {
	if !v.carries(recordType) {
		return problemf(ReasonUnsupportedType, "this provider cannot publish %s records", recordType)
	}
	return problemf(ReasonUnmanagedType, "%s records are not managed; add --managed-record-types=%[1]s beside the types "+
		"that are managed now, and check --exclude-record-types", recordType)
}

// objectionToDelegation checks an NS or DNAME record, either of which hands over all names below it.
func (d *Draft) objectionToDelegation(c *contender) *Problem {
	name := d.request.Name
	recordType := string(c.Family)
	switch {
	case d.isApex():
		return new(problemf(ReasonNotPermitted, "a record of type %s at the apex of a zone would hand over the whole zone; "+
			"use a name below the apex", recordType))
	case d.planner.DomainOwners.enclosesOthers(name, c.Namespace()):
		return new(problemf(ReasonNotPermitted, "the %s record would hand over names that --domain-owner keeps for other namespaces; "+
			"use a name that has none of theirs below it", recordType))
	case strings.HasPrefix(name, "*."):
		return new(problemf(ReasonInvalidName, "a wildcard cannot have a record of type %s; use a name without *", recordType))
	case recordType == endpoint.RecordTypeDNAME && endpoint.InDomain(c.values[0], name):
		return new(problemf(ReasonInvalidName, "the DNAME record would lead back to itself; give it a target outside the name"))
	}
	return nil
}

// isApex reports whether the name is known to be the apex of a zone. Where the provider does not
// say, a registered domain is one, and so is a name with an SOA record.
func (d *Draft) isApex() bool {
	name := d.request.Name
	if !d.traits.HiddenApexes {
		return name == d.traits.Apex
	}
	if d.hasSetOfType(endpoint.RecordTypeSOA) {
		return true
	}
	suffix, icann := publicsuffix.PublicSuffix(name)
	return icann && parentOf(name) == suffix
}

func (d *Draft) hasSetOfType(recordType string) bool {
	return slices.ContainsFunc(d.records, func(set endpoint.Record) bool { return set.Type == recordType })
}
