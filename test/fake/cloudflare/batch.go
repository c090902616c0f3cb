package cloudflare

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Record is one DNS record as the API has it.
type Record struct {
	ID       string   `json:"id"`
	Name     string   `json:"name"`
	Type     string   `json:"type"`
	Content  string   `json:"content"`
	TTL      int      `json:"ttl"`
	Proxied  bool     `json:"proxied"`
	Comment  string   `json:"comment,omitempty"`
	Tags     []string `json:"tags"`
	Priority *int     `json:"priority,omitempty"`
	// Data has the fields of a type such as SRV. The service makes Content from them.
	Data json.RawMessage `json:"data,omitempty"`
}

// Records returns what the zone holds.
func (z *Zone) Records() []Record {
	z.service.mu.Lock()
	defer z.service.mu.Unlock()
	return slices.Clone(z.records)
}

// Add creates records by hand, unchecked and uncounted.
func (z *Zone) Add(records ...Record) {
	z.service.mu.Lock()
	defer z.service.mu.Unlock()
	for _, r := range records {
		r.ID, r.TTL = z.service.newID(), cmp.Or(r.TTL, 1)
		z.records = append(z.records, r)
	}
}

// Remove deletes a record by hand.
func (z *Zone) Remove(name, content string) {
	z.service.mu.Lock()
	defer z.service.mu.Unlock()
	z.records = slices.DeleteFunc(z.records, func(r Record) bool { return r.Name == name && r.Content == content })
}

// draft is a zone in the middle of a batch.
type draft struct {
	zone    *Zone
	records map[string]Record
	// byName holds IDs, also of records that have gone since.
	byName map[string][]string
}

func (s *Service) batch(r *http.Request, z *Zone) answer {
	var in struct{ Deletes, Patches, Puts, Posts []json.RawMessage }
	if err := json.NewDecoder(r.Body).Decode(&in); err != nil {
		return fail(http.StatusBadRequest, 9207, "Request body is invalid.")
	}
	if most := z.Plan.limits().batch; len(in.Deletes)+len(in.Patches)+len(in.Puts)+len(in.Posts) > most {
		return invalid(9300, fmt.Sprintf("A batch may have at most %d changes.", most))
	}
	d := draft{zone: z, records: map[string]Record{}, byName: map[string][]string{}}
	for _, record := range z.records {
		d.store(record)
	}
	result := map[string][]Record{}
	for _, phase := range []struct {
		name       string
		operations []json.RawMessage
	}{{"deletes", in.Deletes}, {"patches", in.Patches}, {"puts", in.Puts}, {"posts", in.Posts}} {
		for _, operation := range phase.operations {
			record, refusal := d.run(phase.name, operation)
			if refusal.Errors != nil {
				return refusal
			}
			result[phase.name] = append(result[phase.name], record)
		}
	}
	z.records = slices.SortedFunc(maps.Values(d.records), func(a, b Record) int { return cmp.Compare(a.ID, b.ID) })
	if s.Accept() {
		return fail(http.StatusBadGateway, 10001, "Bad gateway")
	}
	return answer{Result: result}
}

func (d *draft) store(r Record) {
	d.records[r.ID], d.byName[r.Name] = r, append(d.byName[r.Name], r.ID)
}

func (d *draft) run(phase string, operation json.RawMessage) (Record, answer) {
	var r Record
	if err := json.Unmarshal(operation, &r); err != nil {
		return r, fail(http.StatusBadRequest, 9207, "Request body is invalid.")
	}
	old, found := d.records[r.ID]
	switch {
	case phase == "posts":
		r.ID = d.zone.service.newID()
	case !found:
		return r, fail(http.StatusNotFound, 81044, "Record does not exist.")
	default:
		delete(d.records, r.ID)
	}
	switch phase {
	case "deletes":
		return old, answer{}
	case "patches":
		r = old
		r.Tags = slices.Clone(old.Tags)
		r.Data = slices.Clone(old.Data)
		if old.Priority != nil {
			r.Priority = new(*old.Priority)
		}
		_ = json.Unmarshal(operation, &r) // it has just been read once
	}

	r.Name, r.TTL = strings.ToLower(strings.TrimSuffix(r.Name, ".")), cmp.Or(r.TTL, 1)
	if !strings.HasSuffix("."+r.Name, "."+d.zone.Name) {
		r.Name += "." + d.zone.Name
	}
	if r.Proxied {
		r.TTL = 1
	}
	refusal := r.format()
	if refusal.Errors == nil {
		refusal = d.zone.Plan.limits().check(r)
	}
	if refusal.Errors == nil {
		refusal = d.clash(r)
	}
	d.store(r)
	return r, refusal
}

func invalid(code int, message string) answer {
	return fail(http.StatusBadRequest, 1004, "DNS Validation Error", problem{Code: code, Message: message})
}

func isHost(r Record) bool { return r.Type == "A" || r.Type == "AAAA" || r.Type == "CNAME" }

var (
	validName = regexp.MustCompile(`^([a-z0-9_*-]{1,63}\.)*[a-z0-9-]{1,63}$`)
	validTag  = regexp.MustCompile(`^[A-Za-z0-9_-]{1,32}(:.{0,100})?$`)
)

func (l limits) check(r Record) answer {
	address, _ := netip.ParseAddr(r.Content)
	switch {
	case len(r.Name) > 253 || !validName.MatchString(r.Name):
		return invalid(9000, "DNS name is invalid.")
	case r.Type == "A" && !address.Is4():
		return invalid(9005, "Content for A record must be a valid IPv4 address.")
	case r.Type == "AAAA" && !address.Is6():
		return invalid(9006, "Content for AAAA record must be a valid IPv6 address.")
	case r.Type == "CNAME" && (!validName.MatchString(r.Content) || r.Content == r.Name):
		return invalid(9007, "Content for CNAME record is invalid.")
	case r.Content == "" || len(r.Content) > 4096:
		return invalid(9002, "DNS record content is invalid.")
	case r.Proxied && !isHost(r):
		return invalid(9004, "This record type cannot be proxied.")
	case r.Proxied && (address.IsPrivate() || address.IsLoopback()):
		return invalid(9003, "Target "+r.Content+" is not allowed for a proxied record.")
	case r.TTL != 1 && (r.TTL < l.minTTL || r.TTL > 86400):
		return invalid(9021, fmt.Sprintf("TTL must be between %d and 86400 seconds, or 1 for Automatic.", l.minTTL))
	case utf8.RuneCountInString(r.Comment) > l.comment || strings.ContainsAny(r.Comment, "\r\n"):
		return invalid(9313, fmt.Sprintf("DNS record comment must be one line of at most %d characters.", l.comment))
	case len(r.Tags) > l.tags:
		return invalid(9300, fmt.Sprintf("DNS record has %d tags, exceeding the quota of %d.", len(r.Tags), l.tags))
	case slices.ContainsFunc(r.Tags, func(tag string) bool { return !validTag.MatchString(tag) }):
		return invalid(9301, "DNS record tag is invalid.")
	}
	return answer{}
}

func (d *draft) clash(r Record) answer {
	contents := map[string]int{r.ID: len(r.Content)}
	for _, id := range d.byName[r.Name] {
		switch other, exists := d.records[id]; {
		case !exists || other.Name != r.Name:
		case other.Type == r.Type && other.ZoneFile() == r.ZoneFile():
			return fail(http.StatusBadRequest, 81058, "An identical record already exists.")
		case r.Type == "CNAME" && isHost(other):
			return fail(http.StatusBadRequest, 81053, "An A, AAAA, or CNAME record with that host already exists.")
		case other.Type == "CNAME" && isHost(r):
			return fail(http.StatusBadRequest, 81054, "A CNAME record with that host already exists.")
		case other.Type == "NS" && r.Type != "NS" && r.Type != "DS":
			return fail(http.StatusBadRequest, 81056, "NS records with that host already exist.")
		case r.Type == "NS" && other.Type != "NS" && other.Type != "DS":
			return fail(http.StatusBadRequest, 81055, "Non-NS records with that host already exist.")
		case other.Type == r.Type:
			contents[id] = len(other.Content)
		}
	}
	total := 0
	for _, length := range contents {
		total += length
	}
	if total > maxSetContent {
		return invalid(9002, "The records of one name and type are too long together.")
	}
	if len(d.records) >= d.zone.Plan.limits().records {
		return fail(http.StatusBadRequest, 81045, "Record quota exceeded.")
	}
	return answer{}
}
