package mirror

import "github.com/hostmaster-dns/hostmaster/endpoint"

// Listing gathers a new listing of a zone beside the zone's mirror, which stays as it is until
// the listing is known to be good.
type Listing struct{ *Mirror }

// NewListing starts a listing of the zone.
func (m *Mirror) NewListing() *Listing {
	return &Listing{Mirror: newMirror(m.codec.commonPrefix, m.Len())}
}

// Add takes in one listed set.
func (l *Listing) Add(set endpoint.Record) {
	sets := []endpoint.Record{set}
	if others := l.Records(set.Name); others != nil {
		sets = append(without(others, set.Key()), set)
	}
	l.Put(set.Name, sets)
}

// Accept makes the listing the mirror's contents. It returns the mirror as it was before.
func (m *Mirror) Accept(listing *Listing) (before *Mirror) {
	listing.names.compact()
	m.mu.Lock()
	defer m.mu.Unlock()
	before = &Mirror{codec: m.codec, contents: m.contents}
	m.contents = listing.contents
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
	shared := 0
	for name, after := range later.names.all() {
		before := earlier.names.get(name)
		if before != "" {
			shared++
		}
		if before != after {
			difference.Changed = append(difference.Changed, name)
		}
	}
	difference.Vanished = earlier.names.size - shared
	if difference.Vanished == 0 {
		return difference
	}
	for name := range earlier.names.all() {
		if later.names.get(name) == "" {
			difference.Changed = append(difference.Changed, name)
		}
	}
	return difference
}
