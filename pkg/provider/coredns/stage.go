package coredns

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/stored"
)

// stage adds the writes of one edit, and returns the set that it leaves.
func (t *transaction) stage(edit endpoint.Edit) (*endpoint.Record, error) {
	key := edit.Key()
	wanted, err := t.entriesOf(edit)
	if err != nil {
		return nil, err
	}
	missing, spare := t.clearUnwanted(edit, wanted)

	// Reusing the key of a removed value halves the operations, and keeps its port and priority.
	// That is not done for the other types, where those fields are part of the value.
	reusable := endpoint.FamilyOf(key.Type) == endpoint.FamilyAddresses || key.Type == endpoint.RecordTypeTXT
	for i, w := range missing {
		if reusable && i < len(spare) {
			old := spare[i]
			w.key = old.key
			w.TargetStrip = old.TargetStrip
			w.Port = old.Port
			w.Priority = old.Priority
			w.Weight = old.Weight
		}
		if key.Type == endpoint.RecordTypePTR {
			t.shareKey(&w)
		}
		t.puts[w.key] = w.service
	}
	if t.copiesText(edit) {
		t.copyText(wanted)
	}
	return gather(wanted)[key], nil
}

// clearUnwanted takes the edited set's other values out of the entries that were read. It returns
// the wanted entries that are not there yet, and the entries that are left with nothing.
func (t *transaction) clearUnwanted(edit endpoint.Edit, wanted []entry) (missing, spare []entry) {
	key := edit.Key()
	missing = slices.Clone(wanted)
	// The name's own key is read first. It comes last here, since it may hold only a copy.
	for _, e := range slices.Backward(t.read.entries[key.Name]) {
		if staged, ok := t.puts[e.key]; ok {
			e.service = staged // the other half of an entry with both a host and a text
		}
		value := e.value(key.Type)
		if value == "" {
			continue
		}
		matches := func(w entry) bool {
			return w.value(key.Type) == value && w.TTL == e.TTL && (w.Group == e.Group || key.Type == endpoint.RecordTypeTXT)
		}
		ownKey := key.Type == endpoint.RecordTypeTXT && e.key == t.key(key.Name)
		copiedAnew := ownKey && t.copiesText(edit)
		i := slices.IndexFunc(missing, matches)
		switch {
		case copiedAnew: // It is cleared here, and copyText writes it again.
		case i >= 0:
			missing = slices.Delete(missing, i, i+1)
			continue
		case ownKey && slices.ContainsFunc(wanted, matches):
			continue
		case e.Host == "" || e.Text == "":
			spare = append(spare, e)
		}
		if key.Type == endpoint.RecordTypeTXT {
			e.Text = ""
		} else {
			e.Host = ""
		}
		t.puts[e.key] = e.service
	}
	return missing, spare
}

// copiesText reports whether an edit keeps a copy of one text in the name's own key. Old versions of
// CoreDNS look only there for TXT, and newer ones only below it. With an owner, that key may be another's.
func (t *transaction) copiesText(edit endpoint.Edit) bool {
	return edit.Key().Type == endpoint.RecordTypeTXT && !edit.Ownership && t.owner == ""
}

// copyText makes that copy of the first of a user's texts, unless the key has a host.
func (t *transaction) copyText(wanted []entry) {
	i := slices.IndexFunc(wanted, func(e entry) bool { return !stored.IsOwnership(e.Text) })
	if i < 0 {
		return
	}
	first := wanted[i]
	if present, _ := t.atOwnKey(first.name); present.Host == "" {
		t.puts[t.key(first.name)] = service{Text: first.Text, TTL: first.TTL}
	}
}

// atOwnKey returns what the key of name itself holds so far.
func (t *transaction) atOwnKey(name string) (_ service, found bool) {
	if staged, ok := t.puts[t.key(name)]; ok {
		return staged, true
	}
	for _, e := range t.read.entries[name] {
		if e.key == t.key(name) {
			return e.service, true
		}
	}
	return service{}, false
}

// shareKey prepares an entry whose key is the name's own, and so may be in use. A text there stays.
// A key that was not read must not exist, since it would be another owner's.
func (t *transaction) shareKey(e *entry) {
	present, found := t.atOwnKey(e.name)
	e.Text = present.Text
	if !found {
		t.absent = append(t.absent, e.key)
	}
}

// entriesOf returns a new entry for each value of edit.New.
func (t *transaction) entriesOf(edit endpoint.Edit) ([]entry, error) {
	set := edit.New
	switch {
	case set == nil:
		return nil, nil
	case set.TTL < 0 || set.TTL > math.MaxInt32:
		return nil, errors.New("the TTL is out of range")
	case set.Name == "" || strings.Contains(set.Name, "/") || slices.Contains(strings.Split(set.Name, "."), ""):
		return nil, errors.New("the name has an empty label or a slash, so it cannot be an etcd key")
	case len(set.Values) == 0:
		return nil, errors.New("it has no value")
	case set.Type == endpoint.RecordTypePTR && len(set.Values) > 1:
		return nil, errors.New("CoreDNS serves one PTR value for a name")
	}
	var entries []entry
	for _, value := range stored.NewValues(edit) {
		e := entry{name: set.Name, key: t.newKey(set.Name), service: service{TTL: uint32(set.TTL), TargetStrip: 1, Owner: t.owner}}
		var err error
		if set.Type == endpoint.RecordTypeTXT {
			err = e.setText(edit, value)
		} else {
			err = e.setHost(set.Type, value)
			e.Group, _ = set.Properties.Get(groupProperty)
		}
		if err != nil {
			return nil, fmt.Errorf("%.300q cannot be stored: %w", value, err)
		}
		if set.Type == endpoint.RecordTypePTR {
			// CoreDNS looks for a PTR record only in the name's own key.
			e.key = t.key(set.Name)
			e.TargetStrip = 0
		}
		// The type is not stored, so a value of another type would make another record.
		if e.value(set.Type) == "" {
			return nil, fmt.Errorf("%q cannot be stored as a value of that type: etcd has only PTR records below "+
				"in-addr.arpa and ip6.arpa and none elsewhere, SRV records only at names that start with _, and no empty text", value)
		}
		entries = append(entries, e)
	}
	return entries, nil
}
