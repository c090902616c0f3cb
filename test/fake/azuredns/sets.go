package azuredns

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

const (
	recordsPerSet  = 20
	bytesPerString = 255
	bytesPerTXTSet = 4096
)

// tagKey matches the keys of metadata that the service stores.
var tagKey = regexp.MustCompile(`^[A-Za-z0-9._-]+$`)

// Set is a record set.
type Set struct {
	// Name is relative to the zone, and "@" at its apex.
	Name, Type string
	TTL        int64
	Records    []Record
	Metadata   map[string]string
	// TargetResource is what an alias set points at, in place of records.
	TargetResource string

	etag string
}

type key struct{ name, recordType string }

func (s Set) key() key { return key{strings.ToLower(s.Name), s.Type} }

func keyOf(r *http.Request) key {
	return Set{Name: r.PathValue("name"), Type: r.PathValue("type")}.key()
}

type zone map[key]Set

func (z zone) sorted() []Set {
	return slices.SortedFunc(maps.Values(z), func(a, b Set) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Type, b.Type)) })
}

// AddZone makes a zone.
func (s *Service) AddZone(apex string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.zones[apex] = zone{}
	s.store(apex, Set{Name: "@", Type: "SOA", TTL: 3600, Records: []Record{{Host: "ns1-01.azure-dns.com."}}})
	if s.fields["NS"] != "" {
		s.store(apex, Set{Name: "@", Type: "NS", TTL: 172800, Records: []Record{{NS: "ns1-01.azure-dns.com."}}})
	}
}

// RemoveZone deletes a zone with all that it holds.
func (s *Service) RemoveZone(apex string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.zones, apex)
}

// Put writes a set as another client would.
func (s *Service) Put(apex string, set Set) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if refusal := s.check(apex, set); refusal != nil {
		return errors.New(refusal.Message)
	}
	s.store(apex, set)
	return nil
}

// Remove deletes a set as another client would.
func (s *Service) Remove(apex, name, recordType string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.zones[apex], key{name, recordType})
}

// Sets returns what a zone holds, in order of name and type.
func (s *Service) Sets(apex string) []Set {
	s.mu.Lock()
	defer s.mu.Unlock()
	sets := s.zones[apex].sorted()
	for i := range sets {
		sets[i].etag = ""
	}
	return sets
}

func (s *Service) store(apex string, set Set) Set {
	s.etags++
	set.etag = fmt.Sprintf("00000000-0000-4000-8000-%012x", s.etags)
	s.zones[apex][set.key()] = set
	return set
}

func single(recordType string) bool { return recordType == "CNAME" || recordType == "SOA" }

func (s *Service) show(set Set) any {
	properties := map[string]any{s.ttl: set.TTL}
	switch {
	case len(set.Records) == 0:
	case single(set.Type):
		properties[s.fields[set.Type]] = set.Records[0]
	default:
		properties[s.fields[set.Type]] = set.Records
	}
	if len(set.Metadata) > 0 {
		properties["metadata"] = set.Metadata
	}
	if set.TargetResource != "" {
		properties["targetResource"] = map[string]string{"id": set.TargetResource}
	}
	return map[string]any{"name": set.Name, "type": "Microsoft.Network/" + s.resource + "/" + set.Type, "etag": set.etag, "properties": properties}
}

func (s *Service) parse(r *http.Request) (Set, error) {
	set := Set{Name: r.PathValue("name"), Type: r.PathValue("type")}
	var body struct{ Properties map[string]json.RawMessage }
	err := json.NewDecoder(r.Body).Decode(&body)
	for field, text := range body.Properties {
		switch {
		case err != nil:
		case field == s.ttl:
			err = json.Unmarshal(text, &set.TTL)
		case field == "metadata":
			err = json.Unmarshal(text, &set.Metadata)
			maps.DeleteFunc(set.Metadata, func(key, _ string) bool { return !tagKey.MatchString(key) }) // without a word
		case field != s.fields[set.Type]:
			err = fmt.Errorf("a set of type %s has no %s", set.Type, field)
		case single(set.Type):
			set.Records = make([]Record, 1)
			err = json.Unmarshal(text, &set.Records[0])
		default:
			err = json.Unmarshal(text, &set.Records)
		}
	}
	return set, err
}

func (s *Service) listSets(r *http.Request) (reply, *Refusal) {
	return page(r, s.PageSize, s.zones[r.PathValue("zone")].sorted(), s.show)
}

func (s *Service) getSet(r *http.Request) (reply, *Refusal) {
	if refusal := checkName(r.PathValue("name"), r.PathValue("zone")); refusal != nil {
		return reply{}, refusal
	}
	set, ok := s.zones[r.PathValue("zone")][keyOf(r)]
	if !ok {
		return reply{}, refuse(http.StatusNotFound, "NotFound", "The resource record '%s' does not exist.", r.PathValue("name"))
	}
	return reply{http.StatusOK, s.show(set)}, nil
}

func (s *Service) putSet(r *http.Request) (reply, *Refusal) {
	apex := r.PathValue("zone")
	set, err := s.parse(r)
	if err != nil {
		return reply{}, badRequest("%v", err)
	}
	old, exists := s.zones[apex][set.key()]
	if refusal := cmp.Or(checkConditions(r, old), s.check(apex, set)); refusal != nil {
		return reply{}, refusal
	}
	out := reply{http.StatusCreated, s.show(s.store(apex, set))}
	if exists {
		out.status = http.StatusOK
	}
	return out, nil
}

func (s *Service) deleteSet(r *http.Request) (reply, *Refusal) {
	z := s.zones[r.PathValue("zone")]
	old, exists := z[keyOf(r)]
	if !exists {
		return reply{status: http.StatusNoContent}, nil
	}
	if refusal := checkConditions(r, old); refusal != nil {
		return reply{}, refusal
	}
	delete(z, keyOf(r))
	return reply{status: http.StatusOK}, nil
}

func checkConditions(r *http.Request, old Set) *Refusal {
	if etag := r.Header.Get("If-Match"); etag != "" && etag != old.etag {
		return refuse(http.StatusPreconditionFailed, "PreconditionFailed", "The Record set %s has been modified (etag mismatch).", r.PathValue("name"))
	}
	if r.Header.Get("If-None-Match") == "*" && old.etag != "" {
		return refuse(http.StatusPreconditionFailed, "PreconditionFailed", "The Record set %s exists already.", r.PathValue("name"))
	}
	return nil
}

func badRequest(format string, args ...any) *Refusal {
	return refuse(http.StatusBadRequest, "BadRequest", format, args...)
}

// checkName admits an asterisk only as the whole first label.
func checkName(name, apex string) *Refusal {
	if name == "@" {
		return nil
	}
	for i, label := range strings.Split(strings.ToLower(name), ".") {
		plain := label != "" && len(label) <= 63 && strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789_-") == ""
		if wildcard := i == 0 && label == "*"; !plain && !wildcard || len(name+"."+apex) > 253 {
			return badRequest("The provided record set relative name '%s' is invalid.", name)
		}
	}
	return nil
}

func (s *Service) check(apex string, set Set) *Refusal {
	z := s.zones[apex]
	if refusal := cmp.Or(checkName(set.Name, apex), checkRecords(set)); refusal != nil {
		return refusal
	}
	for other := range s.fields {
		if _, ok := z[key{set.key().name, other}]; ok && (other == "CNAME") != (set.Type == "CNAME") {
			return refuse(http.StatusConflict, "Conflict", "A CNAME record cannot share the name '%s' with another record.", set.Name)
		}
	}
	if _, exists := z[set.key()]; !exists && len(z) >= s.setsPerZone {
		return badRequest("The zone has its maximum of %d record sets.", s.setsPerZone)
	}
	return nil
}

func checkRecords(set Set) *Refusal {
	text := 0
	for _, record := range set.Records {
		v4, _ := netip.ParseAddr(record.IPv4)
		v6, _ := netip.ParseAddr(record.IPv6)
		if set.Type == "A" && !v4.Is4() || set.Type == "AAAA" && !v6.Is6() {
			return badRequest("The provided ip address '%s' is not valid.", record.IPv4+record.IPv6)
		}
		if !record.complete(set.Type) {
			return badRequest("A field of the %s record is missing or invalid.", set.Type)
		}
		for _, part := range record.Strings {
			if text += len(part); len(part) > bytesPerString || text > bytesPerTXTSet {
				return badRequest("A TXT string holds %d characters, and a set %d.", bytesPerString, bytesPerTXTSet)
			}
		}
	}
	switch {
	case len(set.Records) > recordsPerSet:
		return badRequest("A record set holds at most %d records.", recordsPerSet)
	case set.Type == "NS" && strings.HasPrefix(set.Name, "*"):
		return badRequest("A wildcard cannot have NS records.")
	case set.TTL < 0 || set.TTL > math.MaxInt32:
		return badRequest("The TTL %d is out of range.", set.TTL)
	}
	return nil
}
