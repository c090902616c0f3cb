package plan

import (
	"cmp"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// ledger turns the adding and removing of single TXT values into edits of whole sets.
type ledger []endpoint.Edit

// edit returns the edit of the TXT set at name, which starts out as the set is.
func (l *ledger) edit(zone ZoneState, name, setIdentifier string) *endpoint.Edit {
	key := endpoint.Key{Name: name, Type: endpoint.RecordTypeTXT, SetIdentifier: setIdentifier}
	if i := slices.IndexFunc(*l, func(e endpoint.Edit) bool { return e.Key() == key }); i >= 0 {
		return &(*l)[i]
	}
	edit := endpoint.Edit{Ownership: true, Old: find(zone, key)}
	if edit.Old == nil {
		edit.New = &endpoint.Record{Name: name, Type: key.Type, SetIdentifier: setIdentifier}
	} else {
		edit.New = edit.Old.Clone()
		edit.New.Token = ""
	}
	*l = append(*l, edit)
	return &(*l)[len(*l)-1]
}

func (l *ledger) add(zone ZoneState, name string, owned *endpoint.Record, value string) {
	set := l.edit(zone, name, owned.SetIdentifier).New
	set.Values, set.Properties = distinct(append(set.Values, value)), slices.Clone(owned.Properties)
	set.TTL = cmp.Or(set.TTL, zone.Traits().DefaultTTL)
}

func (l *ledger) remove(zone ZoneState, m *OwnershipRecord) {
	set := l.edit(zone, m.Name, m.SetIdentifier).New
	set.Values = slices.DeleteFunc(set.Values, func(value string) bool { return value == m.value })
}

// edits returns those that make a difference.
func (l *ledger) edits() []endpoint.Edit {
	var edits []endpoint.Edit
	for _, edit := range *l {
		if len(edit.New.Values) == 0 {
			edit.New = nil
		}
		if edit.Old == nil && edit.New != nil || edit.Old != nil && (edit.New == nil || !edit.New.Equal(edit.Old)) {
			edits = append(edits, edit)
		}
	}
	return edits
}

func find(zone ZoneState, key endpoint.Key) *endpoint.Record {
	sets := zone.Records(key.Name)
	if i := slices.IndexFunc(sets, func(set endpoint.Record) bool { return set.Key() == key }); i >= 0 {
		return &sets[i]
	}
	return nil
}
