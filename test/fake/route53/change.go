package route53

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/hostmaster-dns/hostmaster/test/fake"
)

// The default quotas.
const (
	maxChanges, maxValues, maxCharacters = 1000, 1000, 32000
	maxSets, maxSetValues, maxSiblings   = 10000, 400, 100
)

type change struct {
	Action string
	Set    Set `xml:"ResourceRecordSet"`
}

func invalidBatch(messages ...string) answer {
	return answer{http.StatusBadRequest, struct {
		XMLName  xml.Name `xml:"InvalidChangeBatch"`
		Messages []string `xml:"Messages>Message"`
	}{Messages: messages}}
}

func (s *Service) changeSets(r *http.Request, z *Zone) answer {
	var in struct {
		Changes []change `xml:"ChangeBatch>Changes>Change"`
	}
	if err := xml.NewDecoder(r.Body).Decode(&in); err != nil || len(in.Changes) == 0 || len(in.Changes) > maxChanges {
		return fail(http.StatusBadRequest, "InvalidInput", "Invalid XML ; Changes must have 1 to %d members", maxChanges)
	}
	var tokens, values, characters int
	for i := range in.Changes {
		c := &in.Changes[i]
		c.Set.canonicalize()
		if z.closedBelow != "" && within(c.Set.Name, z.closedBelow) {
			return denied("ChangeResourceRecordSets")
		}
		if flaw := c.malformed(); flaw != "" {
			return fail(http.StatusBadRequest, "InvalidInput", "Invalid request: %s in Change with [Action=%s, Name=%s, Type=%s]",
				flaw, c.Action, c.Set.Name, c.Set.Type)
		}
		weight := 1
		if c.Action == "UPSERT" {
			weight = 2
		}
		tokens += weight
		values += weight * len(c.Set.Values)
		characters += weight * len(strings.Join(c.Set.Values, ""))
	}
	switch {
	case values > maxValues:
		return invalidBatch("Number of records limit of 1000 exceeded.")
	case characters > maxCharacters:
		return invalidBatch("RDATA character limit of 32000 exceeded.")
	case !s.Unmetered && !s.changes.AllowN(time.Now(), tokens):
		s.Count(fake.Throttled)
		return throttled()
	}

	sets, complaints := z.try(in.Changes)
	if len(complaints) > 0 {
		return invalidBatch(complaints...)
	}
	if z.sets = sets; s.Accept() {
		return fail(http.StatusInternalServerError, "InternalFailure", "The request processing has failed")
	}
	return answer{http.StatusOK, struct {
		XMLName xml.Name `xml:"ChangeResourceRecordSetsResponse"`
		ID      string   `xml:"ChangeInfo>Id"`
		Status  string   `xml:"ChangeInfo>Status"`
	}{ID: "/change/C1", Status: "PENDING"}}
}

// malformed says what is wrong with c whatever the zone holds.
func (c *change) malformed() string {
	set, policies := &c.Set, len(c.Set.policies())
	switch {
	case !slices.Contains([]string{"CREATE", "DELETE", "UPSERT"}, c.Action):
		return "Unknown action"
	case !slices.Contains(strings.Fields(recordTypes), set.Type):
		return "Value '" + set.Type + "' is not facet-valid with respect to enumeration [" + recordTypes + "]"
	case (set.AliasTarget == nil) != (set.TTL != nil), (set.AliasTarget == nil) != (len(set.Values) > 0):
		return "Expected exactly one of [AliasTarget, all of [TTL, and ResourceRecords], or TrafficPolicyInstanceId]"
	case set.SetIdentifier == "" && policies > 0:
		return "Missing field 'SetIdentifier'"
	case set.SetIdentifier != "" && policies != 1:
		return "Expected exactly one of [Weight, Region, Failover, GeoLocation, MultiValueAnswer, GeoProximityLocation, or CidrRoutingConfig]"
	case len(set.SetIdentifier) > 128, set.Weight != nil && (*set.Weight < 0 || *set.Weight > 255),
		!slices.Contains([]string{"", "PRIMARY", "SECONDARY"}, set.Failover):
		return "A value failed to satisfy its constraint"
	}
	return ""
}

// try runs a batch, in order, on a copy of the zone.
func (z *Zone) try(changes []change) (sets []*Set, complaints []string) {
	sets = slices.Clone(z.sets)
	done := map[string]string{}
	for _, c := range changes {
		set, label := &c.Set, c.Set.label()
		i, found := find(sets, set)
		complaint := ""
		switch before := done[label]; {
		case before != "" && (before != "DELETE" || c.Action != "CREATE"):
			complaint = fmt.Sprintf("The request contains an invalid set of changes for a resource record set '%s %s'", set.Type, set.Name)
		case c.Action == "DELETE" && !found:
			complaint = "Tried to delete resource record set " + label + " but it was not found"
		case c.Action == "DELETE" && !same(*sets[i], *set):
			complaint = "Tried to delete resource record set " + label + " but the values provided do not match the current values"
		case c.Action == "CREATE" && found:
			complaint = "Tried to create resource record set " + label + " but it already exists"
		default:
			if found {
				sets = slices.Delete(sets, i, i+1)
			}
			if c.Action != "DELETE" {
				complaint = z.unfit(set, sets)
				sets = slices.Insert(sets, i, set)
			}
		}
		if done[label] = c.Action; complaint != "" {
			complaints = append(complaints, complaint)
		}
	}
	if len(sets) > maxSets {
		complaints = append(complaints, "Tried to create more resource record sets than the limit of 10000 allows")
	}
	return sets, complaints
}

func within(name, domain string) bool { return strings.HasSuffix("."+name, "."+domain) }

// unfit says why set cannot join sets.
func (z *Zone) unfit(set *Set, sets []*Set) string {
	subject := fmt.Sprintf("RRSet of type %s with DNS name %s", set.Type, set.Name)
	labels := strings.Split(oddCharacter.ReplaceAllString(set.Name, "x"), ".")
	switch {
	case !within(set.Name, z.Name):
		return subject + " is not permitted in zone " + z.Name
	case slices.ContainsFunc(labels, func(label string) bool { return len(label) > 63 }):
		return "FATAL problem: DomainLabelTooLong (Domain label is too long) encountered with " + set.Name
	case len(strings.Join(labels, ".")) > 254:
		return "FATAL problem: DomainNameTooLong (Domain name is too long) encountered with " + set.Name
	case set.Type == "CNAME" && set.Name == z.Name:
		return subject + " is not permitted at apex in zone " + z.Name
	case len(set.Values) > maxSetValues, set.Type == "CNAME" && len(set.Values) > 1:
		return subject + " has too many resource records"
	case set.Type == "NS" && strings.HasPrefix(set.Name, `\052.`):
		return subject + " is not permitted as a wildcard"
	case set.Type == "NS" && set.SetIdentifier != "":
		return subject + " cannot have a routing policy"
	case set.Failover == "PRIMARY" && set.AliasTarget == nil && set.HealthCheckID == "":
		return "A non-alias primary ResourceRecordSet must have an associated health check. No changes made."
	}
	for i, value := range set.Values {
		if !validValue(set.Type, value) || slices.Contains(set.Values[:i], value) {
			return fmt.Sprintf("Invalid Resource Record: FATAL problem: %sRRDATA is illegal or a duplicate, encountered with '%s'", set.Type, value)
		}
	}
	siblings := 0
	for _, other := range at(sets, set.Name) {
		switch {
		case other.Type != set.Type && set.Type == "CNAME":
			return subject + " is not permitted as it conflicts with other records with the same DNS name in zone " + z.Name
		case other.Type != set.Type && other.Type == "CNAME":
			return subject + " is not permitted because a conflicting RRSet of type CNAME with the same DNS name already exists in zone " + z.Name
		case other.Type != set.Type:
		case !slices.Equal(other.policies(), set.policies()):
			return subject + " cannot be created as a set of another routing policy exists with the same name and type."
		case set.Weight != nil && set.TTL != nil && other.TTL != nil && *set.TTL != *other.TTL:
			return subject + " cannot be created as weighted sets must contain the same TTL."
		case set.Failover != "" && set.Failover == other.Failover, set.Region != "" && set.Region == other.Region:
			return subject + " cannot be created as there is a set with the same failover role or region."
		default:
			if siblings++; siblings == maxSiblings {
				return subject + " cannot be created as the name has too many sets."
			}
		}
	}
	return z.unfitAlias(set, sets)
}

func (z *Zone) unfitAlias(set *Set, sets []*Set) string {
	alias := set.AliasTarget
	if alias == nil {
		return ""
	}
	subject := fmt.Sprintf("Tried to create an alias that targets %s, type %s in zone %s", alias.DNSName, set.Type, alias.HostedZoneID)
	switch {
	case set.MultiValueAnswer != nil:
		return subject + ", but an alias cannot be a multivalue answer"
	case alias.HostedZoneID == "Z2FDTNDATAQYW2" && alias.EvaluateTargetHealth:
		return subject + ", but the health of a CloudFront distribution cannot be evaluated"
	case alias.HostedZoneID == "Z2FDTNDATAQYW2" && z.Private:
		return subject + ", but a private zone cannot have an alias to a CloudFront distribution"
	case alias.HostedZoneID != z.ID:
	case !within(alias.DNSName, z.Name):
		return subject + ", but the alias target name does not lie within the target zone"
	case !slices.ContainsFunc(at(sets, alias.DNSName), func(target *Set) bool { return target.Type == set.Type }):
		return subject + ", but that target was not found"
	}
	return ""
}
