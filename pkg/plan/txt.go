package plan

import (
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// One TXT set can hold both users' values and ownership records. The planner treats the two apart:
// a TXT unit sees its set without the ownership records, and the edits of both come together here,
// as one edit of each whole set.

// isOwnershipValue reports whether a TXT value is an ownership record, whoever its owner is.
func (v *zoneView) isOwnershipValue(value string) bool {
	if registry.MentionsHeritage(value) {
		return true
	}
	if v.planner.Registry == nil {
		return false
	}
	_, encrypted := v.planner.Registry.Decode(value)
	return encrypted
}

// withoutOwnership returns set as its unit sees it. A TXT set loses its ownership records and has its
// other values requoted, and is nil if it has no others. Any other set is returned as it is.
func (v *zoneView) withoutOwnership(set *endpoint.Record) *endpoint.Record {
	if set.Type != endpoint.RecordTypeTXT {
		return set
	}
	values := slices.DeleteFunc(slices.Clone(set.Values), v.isOwnershipValue)
	if len(values) == 0 {
		return nil
	}
	out := *set
	out.Values = requoteTXT(values)
	return &out
}

// requoteTXT returns values in one spelling, so that they are compared by their text alone.
func requoteTXT(values []string) []string {
	out := make([]string, len(values))
	for i, value := range values {
		out[i] = endpoint.QuoteTXT(endpoint.UnquoteTXT(value))
	}
	return sortDistinct(out)
}

// objectionToTXT keeps users' TXT values from forging an ownership record, or from hiding one:
// ExternalDNS reads only the first value of a set.
func (d *Draft) objectionToTXT(values []string) *Problem {
	if slices.ContainsFunc(values, d.isOwnershipValue) {
		return new(problemf(ReasonNotPermitted, "a TXT value reads as an ownership record, which only the controller may write; "+
			"remove that value"))
	}
	if d.planner.Registry == nil {
		return nil
	}
	name := d.request.Name
	for _, o := range d.appendOwnershipAt(nil, name, registry.Untyped) {
		if reading, _ := d.attribute(&o); reading.Host != name || o.Owner != d.planner.Registry.Owner() {
			return new(problemf(ReasonNotPermitted, "the name holds the ownership record of another name or owner, "+
				"and cannot have other TXT values; use another name"))
		}
	}
	return nil
}

// txtEdit returns the pending edit of a TXT set. A new one has a New that is as the zone has it.
func (d *Draft) txtEdit(name, setIdentifier string) *endpoint.Edit {
	key := endpoint.Key{Name: name, Type: endpoint.RecordTypeTXT, SetIdentifier: setIdentifier}
	for i := range d.txtEdits {
		if d.txtEdits[i].Key() == key {
			return &d.txtEdits[i]
		}
	}
	edit := endpoint.Edit{Ownership: true, Old: d.find(key)}
	if edit.Old == nil {
		edit.New = &endpoint.Record{Name: name, Type: endpoint.RecordTypeTXT, SetIdentifier: setIdentifier}
	} else {
		edit.New = edit.Old.Clone()
		edit.New.Token = ""
	}
	d.txtEdits = append(d.txtEdits, edit)
	return &d.txtEdits[len(d.txtEdits)-1]
}

// mergeUserTXT applies the edit of a TXT unit to the whole set. Ownership records stay, and a value
// that is still wanted keeps the spelling that the zone has for it.
func (d *Draft) mergeUserTXT(edit endpoint.Edit) {
	whole := d.txtEdit(d.request.Name, edit.Key().SetIdentifier)
	whole.Ownership = false
	var missing []string
	if edit.New != nil {
		missing = slices.Clone(edit.New.Values)
		whole.New.TTL = edit.New.TTL
		whole.New.Properties = edit.New.Properties
	}
	var values []string
	for _, stored := range whole.New.Values {
		if i := slices.Index(missing, endpoint.QuoteTXT(endpoint.UnquoteTXT(stored))); i >= 0 {
			missing = slices.Delete(missing, i, i+1)
			values = append(values, stored)
		} else if d.isOwnershipValue(stored) {
			values = append(values, stored)
		}
	}
	whole.New.Values = sortDistinct(append(values, missing...))
}

// appendTXTEdits appends the pending edits of TXT sets that make a difference.
func (d *Draft) appendTXTEdits(edits []endpoint.Edit) []endpoint.Edit {
	for _, edit := range d.txtEdits {
		empty := len(edit.New.Values) == 0
		if edit.Old == nil && empty || edit.Old != nil && edit.New.Equal(edit.Old) {
			continue
		}
		if empty {
			edit.New = nil
		}
		edits = append(edits, edit)
	}
	return edits
}
