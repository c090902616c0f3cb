package cloudflare

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// entry is what Cloudflare calls a record: one value of a set, with an ID and settings of its own.
type entry struct {
	ID      string       `json:"id,omitempty"`
	Name    string       `json:"name"`
	Type    string       `json:"type"`
	Content string       `json:"content,omitempty"`
	TTL     endpoint.TTL `json:"ttl"`
	settings
	// Priority is the part of an MX record that is not in Content.
	Priority *uint16 `json:"priority,omitempty"`
	// Data has the fields of a type such as SRV, whose Content can only be read.
	Data json.RawMessage `json:"data,omitempty"`
}

func (e entry) identity() string { return e.ID }

// group calls add with each set that entries make up. It changes entries.
func group(entries []entry, add func(endpoint.Record)) {
	for i := range entries {
		e := &entries[i]
		e.Name = endpoint.FoldName(e.Name)
		e.Content = e.value()
	}
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Type, b.Type), cmp.Compare(a.Content, b.Content), cmp.Compare(a.ID, b.ID))
	})
	for len(entries) > 0 {
		n := 1
		for n < len(entries) && entries[n].Name == entries[0].Name && entries[n].Type == entries[0].Type {
			n++
		}
		add(merge(entries[:n]))
		entries = entries[n:]
	}
}

// merge makes one set of sorted entries. Its token lists their IDs, with commas between the
// values and spaces between the IDs of one value.
func merge(entries []entry) endpoint.Record {
	first := entries[0]
	r := endpoint.Record{Name: first.Name, Type: first.Type, TTL: first.TTL, Values: []string{first.Content}, Token: first.ID}
	for _, e := range entries[1:] {
		r.TTL = min(r.TTL, e.TTL)
		if e.Content == r.Values[len(r.Values)-1] {
			r.Token += " " + e.ID
		} else {
			r.Values = append(r.Values, e.Content)
			r.Token += "," + e.ID
		}
	}
	if hasProperties(r.Type) {
		r.Properties = sharedProperties(entries)
	}
	return r
}

// idsOf returns the IDs of each value of a set that was read.
func idsOf(r *endpoint.Record) map[string][]string {
	ids := map[string][]string{}
	if r != nil {
		for i, ofValue := range strings.Split(r.Token, ",") {
			if i < len(r.Values) {
				ids[r.Values[i]] = strings.Fields(ofValue)
			}
		}
	}
	return ids
}

// hasProperties reports whether the settings of a type's entries are listed and kept in step. Those
// of a TXT set are not, since its entries may be ownership records and users' values at once.
func hasProperties(recordType string) bool { return recordType != endpoint.RecordTypeTXT }
