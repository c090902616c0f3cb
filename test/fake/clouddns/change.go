package clouddns

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/miekg/dns"
)

// The default quotas of a project.
const (
	setsPerChange  = 1000
	bytesPerChange = 100_000
	setsPerZone    = 10_000
	recordsPerSet  = 100
)

const recordTypes = "A AAAA ALIAS CAA CNAME DNSKEY DS HTTPS IPSECKEY MX NAPTR NS PTR SOA SPF SRV SSHFP SVCB TLSA TXT"

type change struct {
	ID        string `json:"id"`
	StartTime string `json:"startTime"`
	Status    string `json:"status,omitempty"`
	Additions []Set  `json:"additions,omitempty"`
	Deletions []Set  `json:"deletions,omitempty"`
}

func (s *Service) listChanges(r *http.Request, z *zone) (any, *Refusal) {
	changes := slices.Clone(z.history)
	if r.FormValue("sortOrder") == "descending" {
		slices.Reverse(changes)
	}
	if r.FormValue("fields") == "changes(id,startTime)" {
		for i, c := range changes {
			changes[i] = change{ID: c.ID, StartTime: c.StartTime}
		}
	}
	return page(r, s.PageSize, "changes", changes)
}

func (s *Service) createChange(r *http.Request, z *zone) (any, *Refusal) {
	var c change
	if err := json.NewDecoder(r.Body).Decode(&c); err != nil {
		return nil, refuse(http.StatusBadRequest, "parseError", "Parse Error")
	}
	if refusal := z.check(c); refusal != nil {
		return nil, refusal
	}
	if c = z.commit(c); s.Accept() {
		return nil, refuse(http.StatusServiceUnavailable, "backendError", "The service is currently unavailable.")
	}
	return c, nil
}

func (z *zone) commit(c change) change {
	c.ID, c.StartTime, c.Status = strconv.Itoa(len(z.history)), time.Now().UTC().Format(time.RFC3339Nano), "done"
	for _, set := range c.Deletions {
		delete(z.sets, set.key())
	}
	for _, set := range c.Additions {
		z.sets[set.key()] = set
	}
	z.history = append(z.history, c)
	return c
}

// check tries c on a copy of the zone.
func (z *zone) check(c change) *Refusal {
	if refusal := checkSize(c); refusal != nil {
		return refusal
	}
	after := maps.Clone(z.sets)
	for i, set := range c.Deletions {
		field := fmt.Sprintf("entity.change.deletions[%d]", i)
		old, ok := after[set.key()]
		if !ok {
			return refuse(http.StatusNotFound, "notFound", "The '%s' resource named '%s (%s)' does not exist.", field, set.Name, set.Type)
		}
		if old.Name != set.Name || old.TTL != set.TTL || !slices.Equal(old.Rrdatas, set.Rrdatas) ||
			!bytes.Equal(old.RoutingPolicy, set.RoutingPolicy) {
			return refuse(http.StatusPreconditionFailed, "conditionNotMet", "Precondition not met for '%s'", field)
		}
		delete(after, set.key())
	}
	for i, set := range c.Additions {
		field := fmt.Sprintf("entity.change.additions[%d]", i)
		if refusal := z.checkSet(set, field); refusal != nil {
			return refusal
		}
		if _, ok := after[set.key()]; ok {
			return refuse(http.StatusConflict, "alreadyExists", "The resource '%s' named '%s (%s)' already exists", field, set.Name, set.Type)
		}
		after[set.key()] = set
	}
	for k := range after {
		if _, ok := after[key{k.name, "CNAME"}]; ok && k.recordType != "CNAME" {
			return refuse(http.StatusBadRequest, "cnameResourceRecordSetConflict", "The name '%s' cannot have a CNAME and other types.", k.name)
		}
	}
	if len(after) > setsPerZone {
		return overQuota("rrsetsPerManagedZone")
	}
	return nil
}

func overQuota(name string) *Refusal {
	return refuse(http.StatusForbidden, "quotaExceeded", "The change would exceed quota for %s.", name)
}

func checkSize(c change) *Refusal {
	size := 0
	for _, set := range slices.Concat(c.Additions, c.Deletions) {
		size += len(strings.Join(set.Rrdatas, ""))
	}
	switch {
	case len(c.Additions)+len(c.Deletions) == 0:
		return refuse(http.StatusBadRequest, "required", "The 'entity.change' parameter is required but was missing.")
	case len(c.Additions) > setsPerChange:
		return overQuota("rrsetAdditionsPerChange")
	case len(c.Deletions) > setsPerChange:
		return overQuota("rrsetDeletionsPerChange")
	case size > bytesPerChange:
		return overQuota("totalRrdataSizePerChange")
	}
	return nil
}

func (z *zone) checkSet(set Set, field string) *Refusal {
	invalid := func(part string, value any) *Refusal {
		return refuse(http.StatusBadRequest, "invalid", "Invalid value for '%s.%s': '%v'", field, part, value)
	}
	switch _, isName := dns.IsDomainName(set.Name); {
	case !isName || !dns.IsFqdn(set.Name) || !dns.IsSubDomain(z.DNSName, set.Name):
		return invalid("name", set.Name)
	case !slices.Contains(strings.Fields(recordTypes), set.Type):
		return invalid("type", set.Type)
	case set.Type == "NS" && strings.HasPrefix(set.Name, "*."):
		return refuse(http.StatusBadRequest, "wildcardNotAllowed", "The '%s' of type NS cannot be a wildcard.", field)
	case set.TTL < 0:
		return invalid("ttl", set.TTL)
	case (len(set.Rrdatas) == 0) == (len(set.RoutingPolicy) == 0), set.Type == "CNAME" && len(set.Rrdatas) > 1:
		return invalid("rrdata", set.Rrdatas)
	case len(set.Rrdatas) > recordsPerSet:
		return overQuota("resourceRecordsPerRrset")
	}
	for i, data := range set.Rrdatas {
		if !validData(set.Type, data) || slices.Index(set.Rrdatas, data) != i {
			return invalid(fmt.Sprintf("rrdata[%d]", i), data)
		}
	}
	return nil
}

// overlongString matches quoted strings of which one has more than 255 bytes.
var overlongString = regexp.MustCompile(`^("(\\.|[^"\\])*" ?)*"(\\\d{3}|\\\D|[^"\\]){256}`)

func validData(recordType, data string) bool {
	address, err := netip.ParseAddr(data)
	switch recordType {
	case "A":
		return err == nil && address.Is4()
	case "AAAA":
		return err == nil && address.Is6()
	case "CNAME":
		return dns.IsFqdn(data)
	case "TXT":
		return data != "" && !overlongString.MatchString(data)
	}
	// Without an origin, a host name that lacks its final dot is an error.
	_, ok := dns.NewZoneParser(strings.NewReader(". 0 IN "+recordType+" "+data+"\n"), "", "").Next()
	return ok
}
