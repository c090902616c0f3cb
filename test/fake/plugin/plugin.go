// Package plugin is an ExternalDNS plugin for tests, written from the protocol alone: it shares no
// code with Hostmaster. It refuses all that the protocol does not allow, and can take on the habits
// of real plugins.
package plugin

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// MediaType is the protocol's.
const MediaType = "application/external.dns.webhook+json;version=1"

// Endpoint is the protocol's record set.
type Endpoint struct {
	DNSName          string            `json:"dnsName,omitempty"`
	Targets          []string          `json:"targets,omitempty"`
	RecordType       string            `json:"recordType,omitempty"`
	SetIdentifier    string            `json:"setIdentifier,omitempty"`
	RecordTTL        int64             `json:"recordTTL,omitempty"`
	Labels           map[string]string `json:"labels,omitempty"`
	ProviderSpecific []Property        `json:"providerSpecific,omitempty"`
}

// Property is a provider's own setting.
type Property struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Habits are what real plugins do within the protocol.
type Habits struct {
	// FinalDots adds a dot to names and hostnames when adjusting, and insists on it when writing.
	FinalDots bool
	// OnePerTarget lists each value as an endpoint, and IDs gives each endpoint a label of its own.
	OnePerTarget, IDs bool
	// BareTXT drops the quotes of TXT values.
	BareTXT bool
	// Forgetful stores neither set identifiers nor properties.
	Forgetful bool
	// MinTTL raises any lower TTL when writing, without saying so when adjusting.
	MinTTL int64
	// DeletesByName removes all that a name has, whichever set is to go.
	DeletesByName bool
	// HidesUnderscores stores names with an underscore, and does not list them.
	HidesUnderscores bool
	// Declines is a name that is left out when adjusting.
	Declines string
	// NoFilter announces no domain filter, and silently skips names outside the zones.
	NoFilter bool
	// BareProperties lists "webhook/x" as "x", and "disabled" on every record, as MikroTik's does.
	BareProperties bool
	// DeletesSets removes a whole set for each endpoint to delete, and fails if it is gone, as STACKIT's does.
	DeletesSets bool
	// DeletesFirstTarget reads only the first value of an endpoint to delete.
	DeletesFirstTarget bool
	// NoTXT silently skips TXT records.
	NoTXT bool
	// SkipsType is another type whose records are silently skipped.
	SkipsType string
}

// Plugin serves the zones example.com and example.org, and lists the NS record of the first.
type Plugin struct {
	Habits
	// FurtherZone, if set, is served too.
	FurtherZone string

	mu               sync.Mutex
	records          []Endpoint
	ids              int
	listings, writes int
}

func (p *Plugin) zones() []string { return strings.Fields("example.com example.org " + p.FurtherZone) }

// Counts returns how many listings and writes were asked for.
func (p *Plugin) Counts() (listings, writes int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.listings, p.writes
}

// Records returns what is stored.
func (p *Plugin) Records() []Endpoint {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.records)
}

// Edit changes what is stored, as another writer would.
func (p *Plugin) Edit(edit func([]Endpoint) []Endpoint) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.records = edit(slices.Clone(p.records))
}

func (p *Plugin) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	call := r.Method + " " + r.URL.Path
	if call != "POST /records" && r.Header.Get("Accept") != MediaType {
		http.Error(w, "wrong Accept", http.StatusNotAcceptable)
		return
	}
	if r.Method == http.MethodPost && r.Header.Get("Content-Type") != MediaType {
		http.Error(w, "wrong Content-Type", http.StatusUnsupportedMediaType)
		return
	}
	var reply any
	var err error
	switch call {
	case "GET /":
		if reply = map[string][]string{"include": p.zones()}; p.NoFilter {
			reply = struct{}{}
		}
	case "GET /records":
		p.listings++
		all := append([]Endpoint{{DNSName: "example.com", RecordType: "NS", Targets: []string{"ns.invalid"}}}, p.records...)
		reply = slices.DeleteFunc(all, func(e Endpoint) bool { return p.HidesUnderscores && strings.Contains(e.DNSName, "_") })
	case "POST /adjustendpoints":
		reply, err = p.adjust(r.Body)
	case "POST /records":
		p.writes++
		if err = p.apply(r.Body); err == nil {
			w.WriteHeader(http.StatusNoContent)
			return
		}
	default:
		http.NotFound(w, r)
		return
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", MediaType)
	_ = json.NewEncoder(w).Encode(reply)
}

// decode takes only what encodes to the same bytes again, so every key must be spelled exactly.
func decode[T any](body io.Reader) (value T, err error) {
	got, err := io.ReadAll(body)
	if err == nil {
		err = json.Unmarshal(got, &value)
	}
	if again, _ := json.Marshal(value); err == nil && !bytes.Equal(bytes.TrimSpace(got), again) {
		err = errors.New("the body has unknown, misspelled or empty fields")
	}
	return value, err
}

func (p *Plugin) adjust(body io.Reader) ([]Endpoint, error) {
	all, err := decode[[]Endpoint](body)
	all = slices.DeleteFunc(all, func(e Endpoint) bool { return e.DNSName == p.Declines })
	for i := range all {
		if e := &all[i]; p.FinalDots {
			if e.DNSName += "."; e.RecordType == "CNAME" {
				e.Targets[0] += "."
			}
		}
	}
	return all, err
}

// apply stops at the first error and keeps what it did. Like many plugins, it deletes last.
func (p *Plugin) apply(body io.Reader) error {
	changes, err := decode[struct {
		Create    []Endpoint `json:"create,omitempty"`
		UpdateOld []Endpoint `json:"updateOld,omitempty"`
		UpdateNew []Endpoint `json:"updateNew,omitempty"`
		Delete    []Endpoint `json:"delete,omitempty"`
	}](body)
	if err == nil && len(changes.UpdateOld) != len(changes.UpdateNew) {
		err = errors.New("updates do not pair")
	}
	for i := 0; err == nil && i < len(changes.Create); i++ {
		err = p.add(changes.Create[i])
	}
	for i := 0; err == nil && i < len(changes.UpdateOld); i++ {
		if err = p.remove(changes.UpdateOld[i]); err == nil {
			err = p.add(changes.UpdateNew[i])
		}
	}
	for i := 0; err == nil && i < len(changes.Delete); i++ {
		err = p.remove(changes.Delete[i])
	}
	return err
}

func (p *Plugin) pieces(e Endpoint) []Endpoint {
	if !p.OnePerTarget {
		return []Endpoint{e}
	}
	var all []Endpoint
	for _, target := range e.Targets {
		e.Targets = []string{target}
		all = append(all, e)
	}
	return all
}

func (p *Plugin) remove(old Endpoint) error {
	if p.DeletesByName {
		p.records = slices.DeleteFunc(p.records, func(e Endpoint) bool { return e.DNSName == old.DNSName })
		return nil
	}
	if p.DeletesSets {
		before := len(p.records)
		p.records = slices.DeleteFunc(p.records, func(e Endpoint) bool {
			return e.DNSName == old.DNSName && e.RecordType == old.RecordType && e.SetIdentifier == old.SetIdentifier
		})
		if len(p.records) == before {
			return fmt.Errorf("the record set %s was not found", old.DNSName)
		}
		return nil
	}
	if p.DeletesFirstTarget {
		old.Targets = old.Targets[:1]
	}
	for _, piece := range p.pieces(old) {
		i := slices.IndexFunc(p.records, func(e Endpoint) bool { return e.DNSName == piece.DNSName && reflect.DeepEqual(e, piece) })
		if i < 0 {
			return fmt.Errorf("%v is not exactly as it was listed", piece)
		}
		p.records = slices.Delete(p.records, i, i+1)
	}
	return nil
}

func (p *Plugin) add(e Endpoint) error {
	name, dotted := strings.CutSuffix(e.DNSName, ".")
	if !slices.ContainsFunc(p.zones(), func(zone string) bool { return strings.HasSuffix("."+name, "."+zone) }) {
		return nil
	}
	if p.NoTXT && e.RecordType == "TXT" || e.RecordType == p.SkipsType {
		return nil
	}
	if e.RecordType != "TXT" && dotted != p.FinalDots {
		return fmt.Errorf("%s is not as it was adjusted", e.DNSName)
	}
	if e.Labels["owner"] == "" && e.Labels["ownedRecord"] == "" && !p.DeletesByName {
		return fmt.Errorf("%s has no label that says whose it is", e.DNSName)
	}
	if p.Forgetful {
		e.SetIdentifier, e.ProviderSpecific = "", nil
	}
	if p.BareProperties {
		e.ProviderSpecific = bare(e.ProviderSpecific)
	}
	for _, other := range p.records {
		same := other.RecordType == e.RecordType
		if strings.TrimSuffix(other.DNSName, ".") == name && (same && other.SetIdentifier == e.SetIdentifier ||
			!same && (e.RecordType == "CNAME" || other.RecordType == "CNAME")) {
			return fmt.Errorf("%s has a record of type %s already", name, other.RecordType)
		}
	}
	for i, target := range e.Targets {
		if _, err := netip.ParseAddr(target); err != nil && e.RecordType == "A" {
			return err
		}
		if !asExternalDNSSends(e.RecordType, target) {
			return fmt.Errorf("%q is not how ExternalDNS sends a value of type %s", target, e.RecordType)
		}
		if text, err := strconv.Unquote(target); err == nil && p.BareTXT && !strings.Contains(target, `\`) {
			e.Targets[i] = text
		}
	}
	slices.Reverse(e.Targets)
	e.RecordTTL, e.Labels = max(e.RecordTTL, p.MinTTL), nil
	for _, piece := range p.pieces(e) {
		if p.ids++; p.IDs {
			piece.Labels = map[string]string{"id": strconv.Itoa(p.ids)}
		}
		p.records = append(p.records, piece)
	}
	return nil
}

// asExternalDNSSends checks the final dot, which ExternalDNS requires of some types and forbids in others.
func asExternalDNSSends(recordType, target string) bool {
	switch recordType {
	case "SRV", "NAPTR":
		return strings.HasSuffix(target, ".")
	case "NS", "PTR":
		return !strings.HasSuffix(target, ".")
	}
	return true
}

func bare(properties []Property) []Property {
	out := []Property{{Name: "disabled", Value: "false"}}
	for _, property := range properties {
		property.Name = strings.TrimPrefix(property.Name, "webhook/")
		if property.Name == "disabled" {
			out[0] = property
		} else {
			out = append(out, property)
		}
	}
	return out
}
