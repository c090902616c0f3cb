package mirror

import (
	"maps"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// Listing gathers a new listing of a zone beside the zone's mirror, which stays as it is until
// the listing is known to be good. Most names are as they were, so it stores only the others.
type Listing struct {
	earlier *Mirror
	// same are the names whose sets, as far as they have been listed, are all that the earlier mirror has.
	same   map[string]struct{}
	others *Mirror
}

// NewListing starts a listing of the zone. The mirror must not change before [Listing.Finish].
func (m *Mirror) NewListing() *Listing {
	return &Listing{earlier: m, same: make(map[string]struct{}, m.Len()), others: New(m.codec.apex, m.codec.commonPrefix)}
}

// Add takes in one listed set.
func (l *Listing) Add(set endpoint.Record) {
	sets := []endpoint.Record{set}
	if _, found := l.same[set.Name]; found {
		delete(l.same, set.Name)
		sets = append(without(l.earlier.Records(set.Name), set.Key()), set)
	} else if others := l.others.Records(set.Name); others != nil {
		sets = append(without(others, set.Key()), set)
	}
	if l.earlier.holds(set.Name, sets) {
		l.same[set.Name] = struct{}{}
		sets = nil
	}
	l.others.Put(set.Name, sets)
}

// Finish returns the zone as it was listed.
func (l *Listing) Finish() *Mirror {
	if len(l.same) == 0 {
		l.others.names.compact()
		return l.others
	}
	listed := &Mirror{codec: l.earlier.codec, contents: contents{
		names:          l.earlier.names.clone(),
		setsByType:     maps.Clone(l.earlier.setsByType),
		fallbackGroups: maps.Clone(l.earlier.fallbackGroups),
	}}
	if len(l.same) < l.earlier.Len() {
		for name := range l.earlier.Names() {
			if _, found := l.same[name]; !found {
				listed.Put(name, nil)
			}
		}
	}
	for name := range l.others.Names() {
		listed.Put(name, l.others.Records(name))
	}
	return listed
}

// Accept gives the mirror the contents of a listing. It returns the mirror as it was before.
func (m *Mirror) Accept(listed *Mirror) (before *Mirror) {
	m.mu.Lock()
	defer m.mu.Unlock()
	before = &Mirror{codec: m.codec, contents: m.contents}
	m.contents = listed.contents
	m.revision++
	return before
}

// Difference is how a later state of a zone differs from an earlier one.
type Difference struct {
	// Changed are the names whose sets differ in any way.
	Changed []string
	// Vanished counts the names that have no set left.
	Vanished int
}

// Compare returns how later differs from earlier. Neither may be changed meanwhile.
func Compare(earlier, later *Mirror) Difference {
	var difference Difference
	for short := range later.names.notIn(earlier.names) {
		difference.Changed = append(difference.Changed, later.codec.unpackName(short))
	}
	for short := range earlier.names.notIn(later.names) {
		name := earlier.codec.unpackName(short)
		if !later.Has(name) {
			difference.Changed = append(difference.Changed, name)
			difference.Vanished++
		}
	}
	return difference
}
