// Package cloudflare stands in for the four calls of Cloudflare's API that Hostmaster makes. It
// shares no code with the SDK or the provider.
package cloudflare

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hostmaster-dns/hostmaster/test/fake"
)

// The credentials that the service accepts: the token, or the key with the address.
const (
	Token = "token-0123456789abcdef"
	Key   = "key-0123456789abcdef"
	Email = "dns@example.com"
)

// A user may send maxRequests in any window, and is locked out for as long again after more.
const (
	maxRequests = 1200
	window      = 5 * time.Minute
)

// Service is Cloudflare's API, served from the root of its address.
type Service struct {
	fake.Meter

	mux         *http.ServeMux
	mu          sync.Mutex
	zones       []*Zone
	lastID      int
	recent      []time.Time
	lockedUntil time.Time
}

// Plan is a zone's subscription.
type Plan string

// The plans, which differ in their limits.
const (
	Free       Plan = "free"
	Pro        Plan = "pro"
	Enterprise Plan = "enterprise"
)

type limits struct{ batch, records, comment, tags, minTTL int }

func (p Plan) limits() limits {
	switch p {
	case Free:
		return limits{batch: 200, records: 1000, comment: 100, minTTL: 60}
	case Pro:
		return limits{batch: 3500, records: 3500, comment: 500, tags: 20, minTTL: 60}
	default:
		return limits{batch: 3500, records: 1000000, comment: 500, tags: 20, minTTL: 30}
	}
}

// Zone is one zone. Its exported fields are set before it is added.
type Zone struct {
	ID, Name string
	// Plan is Free and Status is "active" unless they are set.
	Plan   Plan
	Status string

	service *Service
	// records are in the order of their creation, and so of their IDs.
	records []Record
	closed  bool
}

// New returns a service without zones.
func New() *Service {
	s := &Service{mux: http.NewServeMux()}
	s.route("GET /zones", "ListZones", s.listZones)
	s.route("GET /zones/{id}", "GetZone", func(_ *http.Request, z *Zone) answer { return answer{Result: z.describe()} })
	s.route("GET /zones/{id}/dns_records", "ListRecords", listRecords)
	s.route("POST /zones/{id}/dns_records/batch", "BatchRecords", s.batch)
	return s
}

// AddZone creates a zone, with an ID if it has none.
func (s *Service) AddZone(z Zone) *Zone {
	s.mu.Lock()
	defer s.mu.Unlock()
	z.service, z.ID, z.Plan, z.Status = s, cmp.Or(z.ID, s.newID()), cmp.Or(z.Plan, Free), cmp.Or(z.Status, "active")
	s.zones = append(s.zones, &z)
	return &z
}

// Delete removes the zone from the account.
func (z *Zone) Delete() {
	z.service.mu.Lock()
	defer z.service.mu.Unlock()
	z.service.zones = slices.DeleteFunc(z.service.zones, func(other *Zone) bool { return other == z })
}

// Deny takes the permission to the zone away from the credentials, or gives it back.
func (z *Zone) Deny(denied bool) {
	z.service.mu.Lock()
	defer z.service.mu.Unlock()
	z.closed = denied
}

func (s *Service) newID() string {
	s.lastID++
	return fmt.Sprintf("%032x", s.lastID)
}

func (s *Service) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

type problem struct {
	Code    int       `json:"code"`
	Message string    `json:"message"`
	Chain   []problem `json:"error_chain,omitempty"`
}

type answer struct {
	status     int
	retryAfter time.Duration

	Success bool           `json:"success"`
	Errors  []problem      `json:"errors"`
	Result  any            `json:"result"`
	Info    map[string]int `json:"result_info,omitempty"`
}

func fail(status, code int, message string, chain ...problem) answer {
	return answer{status: status, Errors: []problem{{Code: code, Message: message, Chain: chain}}}
}

// withinRate notes a request, and reports whether it is allowed.
func (s *Service) withinRate() bool {
	now := time.Now()
	s.recent = append(slices.DeleteFunc(s.recent, func(then time.Time) bool { return now.Sub(then) >= window }), now)
	if len(s.recent) > maxRequests && !now.Before(s.lockedUntil) {
		s.lockedUntil = now.Add(window)
	}
	return !now.Before(s.lockedUntil)
}

func (s *Service) route(pattern, operation string, handle func(*http.Request, *Zone) answer) {
	decide := func(r *http.Request) answer {
		s.mu.Lock()
		defer s.mu.Unlock()
		id := r.PathValue("id")
		i := slices.IndexFunc(s.zones, func(z *Zone) bool { return z.ID == id })
		switch {
		case r.Header.Get("Authorization") != "Bearer "+Token && (r.Header.Get("X-Auth-Key") != Key || r.Header.Get("X-Auth-Email") != Email):
			return fail(http.StatusForbidden, 9109, "Invalid access token")
		case !s.Admit(operation, s.Unmetered || s.withinRate()):
			a := fail(http.StatusTooManyRequests, 971, "Please wait and consider throttling your request speed")
			a.retryAfter = max(time.Second, time.Until(s.lockedUntil))
			return a
		case id == "":
			return handle(r, nil)
		case i < 0:
			return fail(http.StatusNotFound, 7003, "Could not route to "+r.URL.Path+", perhaps your object identifier is invalid?")
		case s.zones[i].closed:
			return fail(http.StatusForbidden, 10000, "Authentication error")
		}
		return handle(r, s.zones[i])
	}
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		a := decide(r)
		a.Success = len(a.Errors) == 0
		if a.retryAfter > 0 {
			w.Header().Set("Retry-After", strconv.Itoa(int(a.retryAfter.Seconds())))
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(cmp.Or(a.status, http.StatusOK))
		_ = json.NewEncoder(w).Encode(a)
	})
}

// page answers with the page of items that r asks for.
func page[T any](r *http.Request, items []T, usual, most int) answer {
	number, _ := strconv.Atoi(r.URL.Query().Get("page"))
	size, _ := strconv.Atoi(r.URL.Query().Get("per_page"))
	if number, size = max(1, number), cmp.Or(size, usual); size < 5 || size > most {
		return fail(http.StatusBadRequest, 1004, "per_page is out of range")
	}
	part := append([]T{}, items[min(len(items), (number-1)*size):min(len(items), number*size)]...)
	return answer{Result: part, Info: map[string]int{
		"page": number, "per_page": size, "count": len(part), "total_count": len(items), "total_pages": (len(items) + size - 1) / size,
	}}
}

func (z *Zone) describe() map[string]any {
	return map[string]any{"id": z.ID, "name": z.Name, "status": z.Status, "type": "full", "plan": map[string]any{"legacy_id": z.Plan}}
}

func (s *Service) listZones(r *http.Request, _ *Zone) answer {
	var zones []map[string]any
	for _, z := range s.zones {
		zones = append(zones, z.describe())
	}
	return page(r, zones, 20, 50)
}

func listRecords(r *http.Request, z *Zone) answer {
	name, recordType := strings.ToLower(r.URL.Query().Get("name.exact")), r.URL.Query().Get("type")
	var records []Record
	for _, record := range z.records {
		if (name == "" || name == record.Name) && (recordType == "" || recordType == record.Type) {
			records = append(records, record)
		}
	}
	a := page(r, records, 100, 5000)
	if a.Info != nil {
		// The SDK documents the total as that of the results without any search parameters.
		a.Info["total_count"] = len(z.records)
		a.Info["total_pages"] = (len(z.records) + a.Info["per_page"] - 1) / a.Info["per_page"]
	}
	return a
}
