package mirror

import "github.com/hostmaster-dns/hostmaster/endpoint"

// Listing gathers a new listing of a zone beside the zone's mirror, which stays as it is until
// the listing is known to be good.
type Listing struct {
	*Mirror
	earlier *Mirror
}

// NewListing starts a listing of the zone.
func (m *Mirror) NewListing() *Listing {
	return &Listing{Mirror: newMirror(m.codec.commonPrefix, m.Len()), earlier: m}
}

// Add takes in one listed set.
func (l *Listing) Add(set endpoint.Record) {
	sets := []endpoint.Record{set}
	if others := l.Records(set.Name); others != nil {
		sets = append(without(others, set.Key()), set)
	}
	listed := l.codec.pack(set.Name, sets)
	// Sharing what has not changed keeps a listing from doubling the memory in use.
	if known := l.earlier.get(set.Name); known == listed {
		listed = known
	}
	l.put(set.Name, sets, listed)
}

// Accept makes the listing the mirror's contents. It returns the mirror as it was before.
func (m *Mirror) Accept(listing *Listing) (before *Mirror) {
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
	for name, after := range later.names {
		before, existed := earlier.names[name]
		if existed {
			shared++
		}
		if before != after {
			difference.Changed = append(difference.Changed, name)
		}
	}
	difference.Vanished = len(earlier.names) - shared
	if difference.Vanished == 0 {
		return difference
	}
	for name := range earlier.names {
		if _, remains := later.names[name]; !remains {
			difference.Changed = append(difference.Changed, name)
		}
	}
	return difference
}
