// Package clouddns is a stand-in for the Google Cloud DNS API, with its token and metadata servers.
// It holds clients to the documented quotas of a change and gives the documented errors.
package clouddns

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hostmaster-dns/hostmaster/test/fake"
)

// The one project that exists, and the one token that is good for it.
const (
	Project = "test-project"
	Token   = "ya29.test-token"
)

// Zone describes a managed zone.
type Zone struct {
	Name                   string    `json:"name"`
	DNSName                string    `json:"dnsName"`
	ID                     uint64    `json:"id,string"`
	Visibility             string    `json:"visibility,omitempty"`
	PeeringConfig          *struct{} `json:"peeringConfig,omitempty"`
	ForwardingConfig       *struct{} `json:"forwardingConfig,omitempty"`
	ServiceDirectoryConfig *struct{} `json:"serviceDirectoryConfig,omitempty"`
	ReverseLookupConfig    *struct{} `json:"reverseLookupConfig,omitempty"`
}

func (z Zone) holdsRecords() bool {
	return cmp.Or(z.PeeringConfig, z.ForwardingConfig, z.ServiceDirectoryConfig, z.ReverseLookupConfig) == nil
}

// Set is a resource record set as the API has it.
type Set struct {
	Name          string          `json:"name"`
	Type          string          `json:"type"`
	TTL           int64           `json:"ttl"`
	Rrdatas       []string        `json:"rrdatas,omitempty"`
	RoutingPolicy json.RawMessage `json:"routingPolicy,omitempty"`
}

type key struct{ name, recordType string }

func (s Set) key() key { return key{strings.ToLower(s.Name), s.Type} }

type zone struct {
	Zone
	sets    map[key]Set
	history []change
}

// Refusal is an error that the service answers with.
type Refusal struct {
	Status          int
	Reason, Message string
	RetryAfter      string
}

func refuse(status int, reason, format string, args ...any) *Refusal {
	return &Refusal{Status: status, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Forbidden is the answer to a caller who lacks a permission.
func Forbidden() *Refusal { return refuse(http.StatusForbidden, "forbidden", "Forbidden") }

// Service is the fake. It starts nothing, so it can be served or called directly.
type Service struct {
	fake.Meter
	fake.Interceptor[Refusal]
	// PageSize is the most items in a page. Set it before the first request.
	PageSize int

	mux   *http.ServeMux
	mu    sync.Mutex
	zones map[string]*zone
}

// New returns a project with a public zone for each apex, named as in "example-com".
func New(apexes ...string) *Service {
	s := &Service{PageSize: 1000, mux: http.NewServeMux(), zones: map[string]*zone{}}
	for _, apex := range apexes {
		s.AddZone(Zone{Name: ZoneName(apex), DNSName: apex + ".", Visibility: "public"})
	}
	const zones = "/dns/v1/projects/{project}/managedZones"
	s.handle("GET "+zones, "managedZones.list", s.listZones)
	s.handle("GET "+zones+"/{zone}/rrsets", "resourceRecordSets.list", s.listSets)
	s.handle("GET "+zones+"/{zone}/changes", "changes.list", s.listChanges)
	s.handle("POST "+zones+"/{zone}/changes", "changes.create", s.createChange)
	s.handleSignIn()
	return s
}

// ZoneName is the name that [New] gives to the zone at apex.
func ZoneName(apex string) string { return strings.ReplaceAll(apex, ".", "-") }

// AddZone makes a zone, in place of any other of that name.
func (s *Service) AddZone(description Zone) {
	s.mu.Lock()
	defer s.mu.Unlock()
	z := &zone{Zone: description, sets: map[key]Set{}}
	z.ID = cmp.Or(z.ID, uint64(1000+len(s.zones)))
	z.commit(change{Additions: []Set{
		{Name: z.DNSName, Type: "NS", TTL: 21600, Rrdatas: []string{"ns-cloud-a1.googledomains.com."}},
		{Name: z.DNSName, Type: "SOA", TTL: 21600, Rrdatas: []string{
			"ns-cloud-a1.googledomains.com. cloud-dns-hostmaster.google.com. 1 21600 3600 259200 300",
		}},
	}})
	s.zones[z.Name] = z
}

// RemoveZone deletes a zone with all that it holds.
func (s *Service) RemoveZone(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.zones, name)
}

// Put writes a set as another client would. A set with neither data nor a policy is deleted.
func (s *Service) Put(zoneName string, set Set) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	z := s.zones[zoneName]
	var c change
	if old, ok := z.sets[set.key()]; ok {
		c.Deletions = []Set{old}
	}
	if len(set.Rrdatas)+len(set.RoutingPolicy) > 0 {
		c.Additions = []Set{set}
	}
	if refusal := z.check(c); refusal != nil {
		return errors.New(refusal.Message)
	}
	z.commit(c)
	return nil
}

// Sets returns what a zone holds, in order of name and type.
func (s *Service) Sets(zoneName string) []Set {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.zones[zoneName].sorted()
}

func (z *zone) sorted() []Set {
	return slices.SortedFunc(maps.Values(z.sets), func(a, b Set) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Type, b.Type))
	})
}

func (s *Service) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

type method func(*http.Request, *zone) (reply any, refusal *Refusal)

func (s *Service) handle(pattern, name string, do method) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		reply, refusal := s.call(r, name, do)
		w.Header().Set("Content-Type", "application/json")
		if refusal != nil {
			if refusal.RetryAfter != "" {
				w.Header().Set("Retry-After", refusal.RetryAfter)
			}
			w.WriteHeader(refusal.Status)
			reply = map[string]any{"error": map[string]any{
				"code": refusal.Status, "message": refusal.Message,
				"errors": []map[string]string{{"domain": "global", "reason": refusal.Reason, "message": refusal.Message}},
			}}
		}
		_ = json.NewEncoder(w).Encode(reply)
	})
}

func (s *Service) call(r *http.Request, name string, do method) (any, *Refusal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	zoneName := r.PathValue("zone")
	switch {
	case !s.Admit(name, true):
		return nil, refuse(http.StatusTooManyRequests, "rateLimitExceeded", "Rate Limit Exceeded")
	case r.Header.Get("Authorization") != "Bearer "+Token:
		return nil, refuse(http.StatusUnauthorized, "authError", "Request had invalid authentication credentials.")
	case r.PathValue("project") != Project:
		return nil, Forbidden()
	case zoneName != "" && s.zones[zoneName] == nil:
		return nil, refuse(http.StatusNotFound, "notFound", "The 'parameters.managedZone' resource named '%s' does not exist.", zoneName)
	case r.Method == http.MethodPost && !s.zones[zoneName].holdsRecords():
		return nil, refuse(http.StatusBadRequest, "invalid", "The zone '%s' cannot hold records.", zoneName)
	}
	if refusal := s.Intercepted(name, zoneName); refusal != nil {
		return nil, refusal
	}
	return do(r, s.zones[zoneName])
}

// page answers with the part of items that the request's token and maxResults select.
func page[T any](r *http.Request, size int, field string, items []T) (any, *Refusal) {
	start, _ := strconv.Atoi(r.FormValue("pageToken"))
	if most, _ := strconv.Atoi(r.FormValue("maxResults")); most > 0 {
		size = min(size, most)
	}
	end := min(start+size, len(items))
	reply := map[string]any{field: items[min(start, end):end]}
	if end < len(items) {
		reply["nextPageToken"] = strconv.Itoa(end)
	}
	return reply, nil
}

func (s *Service) listZones(r *http.Request, _ *zone) (any, *Refusal) {
	var zones []Zone
	for _, name := range slices.Sorted(maps.Keys(s.zones)) {
		zones = append(zones, s.zones[name].Zone)
	}
	return page(r, s.PageSize, "managedZones", zones)
}

func (s *Service) listSets(r *http.Request, z *zone) (any, *Refusal) {
	name, recordType := r.FormValue("name"), r.FormValue("type")
	if name == "" && recordType != "" || name != "" && !strings.HasSuffix(name, ".") {
		return nil, refuse(http.StatusBadRequest, "invalid", "Invalid value for 'parameters.name': '%s'", name)
	}
	return page(r, s.PageSize, "rrsets", slices.DeleteFunc(z.sorted(), func(set Set) bool {
		return name != "" && !strings.EqualFold(set.Name, name) || recordType != "" && set.Type != recordType
	}))
}
