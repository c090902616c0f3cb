// Package azuredns is a stand-in for Azure DNS or Azure Private DNS behind Resource Manager, with
// the sign-in service. It holds clients to the published limits, request quotas included.
package azuredns

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/hostmaster-dns/hostmaster/test/fake"
)

// The one resource group that exists, and the one token that is good for it.
const (
	Subscription  = "00000000-0000-0000-0000-00000000005b"
	ResourceGroup = "dns"
	Token         = "test-token"
)

// The operations, each with a quota of its own.
const (
	ListZones = "zones.list"
	// ListOtherZones lists the private zones beside a public service, or the reverse.
	ListOtherZones = "otherZones.list"
	List           = "list"
	Get            = "get"
	Create         = "create"
	Update         = "update"
	Delete         = "delete"
)

// flavour is what the two services differ in.
type flavour struct {
	resource, apiVersion, all string
	setsPerZone               int
	perMinute                 map[string]int
	// fields are the JSON names of the TTL and of each type's records.
	ttl    string
	fields map[string]string
}

func public() flavour {
	return flavour{
		resource: "dnsZones", apiVersion: "2018-05-01", all: "all", setsPerZone: 10_000, ttl: "TTL",
		perMinute: map[string]int{ListZones: 60, ListOtherZones: 100, List: 60, Get: 2000, Create: 200, Update: 200, Delete: 200},
		fields: map[string]string{
			"A": "ARecords", "AAAA": "AAAARecords", "CAA": "caaRecords", "CNAME": "CNAMERecord", "MX": "MXRecords",
			"NS": "NSRecords", "PTR": "PTRRecords", "SOA": "SOARecord", "SRV": "SRVRecords", "TXT": "TXTRecords",
		},
	}
}

func private() flavour {
	return flavour{
		resource: "privateDnsZones", apiVersion: "2024-06-01", all: "ALL", setsPerZone: 25_000, ttl: "ttl",
		perMinute: map[string]int{ListZones: 100, ListOtherZones: 60, List: 100, Get: 200, Create: 60, Update: 60, Delete: 60},
		fields: map[string]string{
			"A": "aRecords", "AAAA": "aaaaRecords", "CNAME": "cnameRecord", "MX": "mxRecords",
			"PTR": "ptrRecords", "SOA": "soaRecord", "SRV": "srvRecords", "TXT": "txtRecords",
		},
	}
}

// Refusal is an error that the service answers with.
type Refusal struct {
	Status        int
	Code, Message string
	RetryAfter    time.Duration
}

func refuse(status int, code, format string, args ...any) *Refusal {
	return &Refusal{Status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}

// Forbidden is the answer to a caller who lacks a role.
func Forbidden() *Refusal {
	return refuse(http.StatusForbidden, "AuthorizationFailed", "The client does not have authorization to perform the action.")
}

// Service is the fake. It starts nothing, so it can be served or called directly.
type Service struct {
	fake.Meter
	fake.Interceptor[Refusal]
	// PageSize lowers the most items in a page. Set it before the first request.
	PageSize int
	// OtherZones are the apexes that the other service has in the resource group. Set them before the first request.
	OtherZones []string

	flavour
	other   flavour
	mux     *http.ServeMux
	mu      sync.Mutex
	zones   map[string]zone
	etags   int
	recent  map[string][]time.Time
	manager map[string]*rate.Limiter
	signIns []string
}

// New returns a resource group with a public or a private zone for each apex.
func New(isPrivate bool, apexes ...string) *Service {
	s := &Service{
		flavour: public(), other: private(), PageSize: maxTop, mux: http.NewServeMux(),
		zones: map[string]zone{}, recent: map[string][]time.Time{},
		manager: map[string]*rate.Limiter{
			http.MethodGet: rate.NewLimiter(25, 250), http.MethodPut: rate.NewLimiter(10, 200), http.MethodDelete: rate.NewLimiter(10, 200),
		},
	}
	if isPrivate {
		s.flavour, s.other = s.other, s.flavour
	}
	for _, apex := range apexes {
		s.AddZone(apex)
	}
	const network = "/subscriptions/{subscription}/resourceGroups/{group}/providers/Microsoft.Network/"
	s.handle("GET "+network+s.other.resource, ListOtherZones, s.listOtherZones)
	zones := network + s.resource
	s.handle("GET "+zones, ListZones, s.listZones)
	s.handle("GET "+zones+"/{zone}/"+s.all, List, s.listSets)
	s.handle("GET "+zones+"/{zone}/{type}/{name}", Get, s.getSet)
	s.handle("PUT "+zones+"/{zone}/{type}/{name}", Create, s.putSet)
	s.handle("DELETE "+zones+"/{zone}/{type}/{name}", Delete, s.deleteSet)
	s.handleSignIn()
	return s
}

func (s *Service) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

type reply struct {
	status int
	body   any
}

type handler func(*http.Request) (reply, *Refusal)

func (s *Service) handle(pattern, operation string, do handler) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		out, refusal := s.call(r, operation, do)
		if refusal != nil {
			out = reply{refusal.Status, map[string]string{"code": refusal.Code, "message": refusal.Message}}
			if refusal.Status == http.StatusUnauthorized || refusal.Status == http.StatusForbidden {
				out.body = map[string]any{"error": out.body} // Resource Manager's own errors are wrapped
			}
			if refusal.RetryAfter > 0 {
				w.Header().Set("Retry-After", strconv.Itoa(int((refusal.RetryAfter+time.Second-1)/time.Second)))
			}
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(out.status)
		if out.body != nil {
			_ = json.NewEncoder(w).Encode(out.body)
		}
	})
}

func (s *Service) call(r *http.Request, operation string, do handler) (reply, *Refusal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	apex := r.PathValue("zone")
	if _, exists := s.zones[apex][keyOf(r)]; exists && operation == Create {
		operation = Update
	}
	if wait := s.overQuota(r.Method, operation, apex); !s.Admit(operation, wait == 0) {
		return reply{}, &Refusal{Status: http.StatusTooManyRequests, Code: "Throttled", Message: "Too many requests.", RetryAfter: max(wait, time.Second)}
	}
	refusal := s.checkCaller(r, apex)
	if refusal == nil {
		refusal = s.Intercepted(operation, apex)
	}
	if refusal != nil {
		return reply{}, refusal
	}
	out, refusal := do(r)
	if refusal == nil && r.Method != http.MethodGet && s.Accept() {
		refusal = refuse(http.StatusGatewayTimeout, "GatewayTimeout", "The gateway received no response in time.")
	}
	return out, refusal
}

func (s *Service) checkCaller(r *http.Request, apex string) *Refusal {
	version := s.apiVersion
	if strings.HasSuffix(r.URL.Path, "/Microsoft.Network/"+s.other.resource) {
		version = s.other.apiVersion
	}
	_, knownType := s.fields[cmp.Or(r.PathValue("type"), "A")]
	switch {
	case r.Header.Get("Authorization") != "Bearer "+Token:
		return refuse(http.StatusUnauthorized, "InvalidAuthenticationToken", "The access token is invalid.")
	case r.PathValue("subscription") != Subscription || !strings.EqualFold(r.PathValue("group"), ResourceGroup):
		return Forbidden()
	case r.URL.Query().Get("api-version") != version || !knownType:
		return refuse(http.StatusBadRequest, "NoRegisteredProviderFound", "No provider serves this type and API version.")
	case apex != "" && s.zones[apex] == nil:
		return refuse(http.StatusNotFound, "ParentResourceNotFound", "Parent resource '%s' not found.", apex)
	}
	return nil
}

// overQuota applies the zone's quota to every span of one minute, and Resource Manager's buckets.
// It returns how long to wait, or zero.
func (s *Service) overQuota(method, operation, apex string) time.Duration {
	now, key := time.Now(), operation+" "+apex
	s.recent[key] = slices.DeleteFunc(s.recent[key], func(t time.Time) bool { return now.Sub(t) >= time.Minute })
	switch recent := s.recent[key]; {
	case s.Unmetered:
	case len(recent) >= s.perMinute[operation]:
		return recent[0].Add(time.Minute).Sub(now)
	case !s.manager[method].Allow():
		return time.Second
	default:
		s.recent[key] = append(recent, now)
	}
	return 0
}

const (
	defaultTop = 100
	maxTop     = 1000
)

// page answers with the part of items that the request selects.
func page[T any](r *http.Request, most int, items []T, show func(T) any) (reply, *Refusal) {
	query := r.URL.Query()
	top, err := strconv.Atoi(cmp.Or(query.Get("$top"), strconv.Itoa(defaultTop)))
	if err != nil || top < 1 || top > maxTop {
		return reply{}, refuse(http.StatusBadRequest, "BadRequest", "$top must be a number between 1 and %d.", maxTop)
	}
	start, _ := strconv.Atoi(query.Get("$skipToken"))
	end := min(start+min(top, most), len(items))
	shown := []any{}
	for _, item := range items[min(start, end):end] {
		shown = append(shown, show(item))
	}
	body := map[string]any{"value": shown}
	if end < len(items) {
		query.Set("$skipToken", strconv.Itoa(end))
		body["nextLink"] = "https://" + r.Host + r.URL.Path + "?" + query.Encode()
	}
	return reply{http.StatusOK, body}, nil
}

// listZones spells the resource type in lower case, as the service does.
func (s *Service) listZones(r *http.Request) (reply, *Refusal) {
	return page(r, s.PageSize, slices.Sorted(maps.Keys(s.zones)), func(apex string) any {
		return map[string]string{"name": apex, "location": "global", "id": fmt.Sprintf(
			"/subscriptions/%s/resourceGroups/%s/providers/Microsoft.Network/%s/%s", Subscription, ResourceGroup, strings.ToLower(s.resource), apex)}
	})
}

func (s *Service) listOtherZones(r *http.Request) (reply, *Refusal) {
	return page(r, s.PageSize, s.OtherZones, func(apex string) any { return map[string]string{"name": apex, "location": "global"} })
}
