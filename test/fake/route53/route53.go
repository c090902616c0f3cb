// Package route53 stands in for the four calls of Amazon Route 53 that Hostmaster makes. It shares
// no code with the SDK or the provider.
package route53

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/hostmaster-dns/hostmaster/test/fake"
)

// Service is Route 53. It takes any signature, and tells accounts apart by their access key.
type Service struct {
	fake.Meter

	mux               *http.ServeMux
	mu                sync.Mutex
	zones             []*Zone
	requests, changes *rate.Limiter
}

// Zone is a hosted zone. Its exported fields are set before it is added.
type Zone struct {
	ID, Name string
	Private  bool
	Tags     map[string]string
	// AccessKey, if set, is the only key that sees the zone.
	AccessKey string

	service *Service
	// sets are in the order of a listing.
	sets []*Set
	// frozenCount, unless it is zero, is the number of sets that the list of zones shows.
	frozenCount int
	// closed and closedBelow are what IAM denies: the whole zone, or changes to a domain.
	closed      bool
	closedBelow string
}

// DeniedKey is an access key that may do nothing.
const DeniedKey = "DENIED"

// New returns a service without zones.
func New() *Service {
	s := &Service{mux: http.NewServeMux(), requests: rate.NewLimiter(10, 50), changes: rate.NewLimiter(100, 1500)}
	s.route("GET /2013-04-01/hostedzone", "ListHostedZones", s.listZones)
	s.route("POST /2013-04-01/tags/hostedzone", "ListTagsForResources", s.listTags)
	for _, end := range []string{"", "/{$}"} {
		s.route("GET /2013-04-01/hostedzone/{id}/rrset"+end, "ListResourceRecordSets", s.listSets)
		s.route("POST /2013-04-01/hostedzone/{id}/rrset"+end, "ChangeResourceRecordSets", s.changeSets)
	}
	return s
}

// AddZone creates a zone with its SOA and NS sets, and an ID if it has none.
func (s *Service) AddZone(z Zone) *Zone {
	s.mu.Lock()
	defer s.mu.Unlock()
	z.service, z.Name, z.ID = s, spell(z.Name), cmp.Or(z.ID, fmt.Sprintf("Z%013d", len(s.zones)+1))
	z.sets = []*Set{
		{Name: z.Name, Type: "NS", TTL: new(172800), Values: []string{"ns.example.net."}},
		{Name: z.Name, Type: "SOA", TTL: new(900), Values: []string{"ns.example.net. hostmaster.example.net. 1 7200 900 1209600 86400"}},
	}
	s.zones = append(s.zones, &z)
	return &z
}

// FreezeCount has the list of zones go on showing the present number of sets, or catch up again.
// AWS does not say how soon the count follows a change.
func (z *Zone) FreezeCount(frozen bool) {
	z.service.mu.Lock()
	defer z.service.mu.Unlock()
	z.frozenCount = 0
	if frozen {
		z.frozenCount = len(z.sets)
	}
}

// Deny makes IAM refuse every call on the zone, or allow them again.
func (z *Zone) Deny(denied bool) {
	z.service.mu.Lock()
	defer z.service.mu.Unlock()
	z.closed = denied
}

// DenyChanges makes IAM refuse each batch that touches a name in domain.
func (z *Zone) DenyChanges(domain string) {
	z.service.mu.Lock()
	defer z.service.mu.Unlock()
	z.closedBelow = spell(domain)
}

func (s *Service) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

// failure is the body of an error.
type failure struct {
	XMLName xml.Name `xml:"ErrorResponse"`
	Code    string   `xml:"Error>Code"`
	Message string   `xml:"Error>Message"`
	Request string   `xml:"RequestId"`
}

// answer is a status and what goes into the body.
type answer struct {
	status int
	body   any
}

func fail(status int, code, format string, args ...any) answer {
	return answer{status, failure{Code: code, Message: fmt.Sprintf(format, args...), Request: time.Now().String()}}
}

func throttled() answer { return fail(http.StatusBadRequest, "Throttling", "Rate exceeded") }

func denied(operation string) answer {
	return fail(http.StatusForbidden, "AccessDenied", "User: arn:aws:iam::111122223333:user/dns is not authorized to "+
		"perform: route53:%s because no identity-based policy allows the route53:%[1]s action", operation)
}

func accessKey(r *http.Request) string {
	_, scope, _ := strings.Cut(r.Header.Get("Authorization"), "Credential=")
	key, _, _ := strings.Cut(scope, "/")
	return key
}

func (s *Service) visible(r *http.Request) []*Zone {
	return slices.DeleteFunc(slices.Clone(s.zones), func(z *Zone) bool { return z.AccessKey != "" && z.AccessKey != accessKey(r) })
}

func (s *Service) route(pattern, operation string, handle func(*http.Request, *Zone) answer) {
	decide := func(r *http.Request) answer {
		s.mu.Lock()
		defer s.mu.Unlock()
		id, zones := r.PathValue("id"), s.visible(r)
		i := slices.IndexFunc(zones, func(z *Zone) bool { return z.ID == id })
		switch {
		case accessKey(r) == "":
			return fail(http.StatusForbidden, "MissingAuthenticationToken", "Request is missing Authentication Token")
		case !s.Admit(operation, s.Unmetered || s.requests.Allow()):
			return throttled()
		case accessKey(r) == DeniedKey, i >= 0 && zones[i].closed:
			return denied(operation)
		case id == "":
			return handle(r, nil)
		case i < 0:
			return fail(http.StatusNotFound, "NoSuchHostedZone", "No hosted zone found with ID: %s", id)
		}
		return handle(r, zones[i])
	}
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		a := decide(r)
		w.Header().Set("Content-Type", "text/xml")
		w.WriteHeader(a.status)
		_ = xml.NewEncoder(w).Encode(a.body)
	})
}

// pageSize returns the number of items that r asks for, up to most.
func pageSize(r *http.Request, most int) int {
	asked, _ := strconv.Atoi(r.URL.Query().Get("maxitems"))
	return min(cmp.Or(asked, 100), most)
}

func (s *Service) listZones(r *http.Request, _ *Zone) answer {
	type hosted struct {
		ID      string `xml:"Id"`
		Name    string
		Private bool `xml:"Config>PrivateZone"`
		Sets    int  `xml:"ResourceRecordSetCount"`
	}
	var page struct {
		XMLName     xml.Name `xml:"ListHostedZonesResponse"`
		Zones       []hosted `xml:"HostedZones>HostedZone"`
		IsTruncated bool
		NextMarker  string `xml:",omitempty"`
	}
	zones := s.visible(r)
	zones = zones[max(0, slices.IndexFunc(zones, func(z *Zone) bool { return z.ID == r.URL.Query().Get("marker") })):]
	if size := pageSize(r, 100); len(zones) > size {
		page.IsTruncated, page.NextMarker, zones = true, zones[size].ID, zones[:size]
	}
	for _, z := range zones {
		page.Zones = append(page.Zones, hosted{"/hostedzone/" + z.ID, z.Name, z.Private, cmp.Or(z.frozenCount, len(z.sets))})
	}
	return answer{http.StatusOK, page}
}

func (s *Service) listTags(r *http.Request, _ *Zone) answer {
	var in struct {
		IDs []string `xml:"ResourceIds>ResourceId"`
	}
	if err := xml.NewDecoder(r.Body).Decode(&in); err != nil || len(in.IDs) == 0 || len(in.IDs) > 10 {
		return fail(http.StatusBadRequest, "InvalidInput", "ResourceIds must have 1 to 10 members")
	}
	type tag struct{ Key, Value string }
	type tagged struct {
		ID   string `xml:"ResourceId"`
		Tags []tag  `xml:"Tags>Tag"`
	}
	var out struct {
		XMLName xml.Name `xml:"ListTagsForResourcesResponse"`
		Sets    []tagged `xml:"ResourceTagSets>ResourceTagSet"`
	}
	for _, z := range s.visible(r) {
		if slices.Contains(in.IDs, z.ID) {
			set := tagged{ID: z.ID}
			for key, value := range z.Tags {
				set.Tags = append(set.Tags, tag{key, value})
			}
			out.Sets = append(out.Sets, set)
		}
	}
	return answer{http.StatusOK, out}
}

func (s *Service) listSets(r *http.Request, z *Zone) answer {
	query := r.URL.Query()
	from := &Set{Name: query.Get("name"), Type: query.Get("type"), SetIdentifier: query.Get("identifier")}
	if from.Name == "" && from.Type != "" || from.Type == "" && from.SetIdentifier != "" {
		return fail(http.StatusBadRequest, "InvalidInput", "The input is not valid")
	}
	var page struct {
		XMLName        xml.Name `xml:"ListResourceRecordSetsResponse"`
		Sets           []*Set   `xml:"ResourceRecordSets>ResourceRecordSet"`
		IsTruncated    bool
		NextName       string `xml:"NextRecordName,omitempty"`
		NextType       string `xml:"NextRecordType,omitempty"`
		NextIdentifier string `xml:"NextRecordIdentifier,omitempty"`
	}
	page.Sets = z.sets
	if from.Name != "" {
		from.Name = spell(from.Name)
		start, _ := find(z.sets, from)
		page.Sets = z.sets[start:]
	}
	if size := pageSize(r, 300); len(page.Sets) > size {
		next := page.Sets[size]
		page.Sets, page.IsTruncated = page.Sets[:size], true
		page.NextName, page.NextType, page.NextIdentifier = next.Name, next.Type, next.SetIdentifier
	}
	return answer{http.StatusOK, page}
}
