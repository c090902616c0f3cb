package source

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

type objectID struct {
	kind *kind
	key  string
}

// dependent is an object whose claim rests on other objects.
type dependent struct {
	*lookups
	kept *keptObject
	// told is the claim that the receiver has.
	told  *endpoint.Claim
	cause cause
}

// lookups are the queries of a dependent's last reading. Dependents share them, so they are never changed.
type lookups struct {
	kind    *kind
	queries []query
}

func (d *dependent) key() string { return d.kind.keyOfResource(d.kept.resource) }

// hasAsked reports whether one of its queries starts with first, and has all its keys among changed.
func (d *dependent) hasAsked(first query, changed []query) bool {
	return slices.ContainsFunc(d.queries, func(q query) bool { return q.first() == first && q.isAmong(changed) })
}

// cause is what has happened to a dependent since it was last told of. The highest counts.
type cause int

const (
	noCause cause = iota
	witnessedCause
	unwitnessedCause
)

// dependents holds the objects that look something up, and leads from a query to those that made it.
type dependents struct {
	byKey map[*kind]map[string]*dependent
	// readers has a query with several keys under the first of them.
	readers setMap[query, *dependent]
	// touched have to be read again.
	touched map[*dependent]struct{}
	// waiting made a query about something that has not synced.
	waiting setMap[*kind, *dependent]
}

func newDependents() *dependents {
	return &dependents{
		byKey: map[*kind]map[string]*dependent{}, readers: setMap[query, *dependent]{},
		touched: map[*dependent]struct{}{}, waiting: setMap[*kind, *dependent]{},
	}
}

// put adds or replaces an object. told is its claim so far, if it was no dependent until now.
func (s *dependents) put(id objectID, kept *keptObject, told *endpoint.Claim, witnessed bool) {
	d := s.byKey[id.kind][id.key]
	if d == nil {
		d = &dependent{lookups: &lookups{kind: id.kind}, told: told}
		if s.byKey[id.kind] == nil {
			s.byKey[id.kind] = map[string]*dependent{}
		}
		s.byKey[id.kind][id.key] = d
	}
	d.kept = kept
	s.touchOne(d, witnessed)
}

// remove forgets an object, and returns the claim that was last told of it.
func (s *dependents) remove(id objectID) *endpoint.Claim {
	d := s.byKey[id.kind][id.key]
	if d == nil {
		return nil
	}
	s.setQueries(d, nil, false)
	delete(s.touched, d)
	delete(s.byKey[id.kind], id.key)
	return d.told
}

func (s *dependents) setQueries(d *dependent, queries []query, waiting bool) {
	if waiting {
		s.waiting.add(d.kind, d)
	} else {
		s.waiting.remove(d.kind, d)
	}
	if slices.Equal(d.queries, queries) {
		return
	}
	for _, q := range d.queries {
		s.readers.remove(q.first(), d)
	}
	d.lookups = s.sharedLookups(d.kind, queries)
	for _, q := range queries {
		s.readers.add(q.first(), d)
	}
}

// readersCompared is how many readers of a query [dependents.sharedLookups] looks at.
const readersCompared = 8

// sharedLookups returns lookups with a copy of queries. The routes of one Gateway all make the same
// queries, so it first looks whether another reader has such lookups.
func (s *dependents) sharedLookups(k *kind, queries []query) *lookups {
	if len(queries) == 0 {
		return &lookups{kind: k}
	}
	compared := 0
	for other := range s.readers[queries[0].first()] {
		if other.kind == k && slices.Equal(other.queries, queries) {
			return other.lookups
		}
		compared++
		if compared == readersCompared {
			break
		}
	}
	return &lookups{kind: k, queries: slices.Clone(queries)}
}

// touch marks the objects that made any of the queries, whose answers have changed.
func (s *dependents) touch(queries []query, witnessed bool) {
	for _, q := range queries {
		for d := range s.readers[q] {
			if q.by == byIndex && !d.hasAsked(q, queries) {
				continue
			}
			if _, waits := s.waiting[d.kind][d]; waits {
				// The first listing of what it waits for is not what changed its claim.
				s.touched[d] = struct{}{}
			} else {
				s.touchOne(d, witnessed)
			}
		}
	}
}

func (s *dependents) touchOne(d *dependent, witnessed bool) {
	s.touched[d] = struct{}{}
	if witnessed {
		d.cause = max(d.cause, witnessedCause)
	} else {
		d.cause = unwitnessedCause
	}
}

// touchReaders marks the objects that made a matching query, which can now be answered or has failed.
func (s *dependents) touchReaders(matches func(query) bool) {
	for q, readers := range s.readers {
		if matches(q) {
			maps.Copy(s.touched, readers)
		}
	}
}

// takeTouched returns the touched objects in order, and clears their marks.
func (s *dependents) takeTouched() []*dependent {
	if len(s.touched) == 0 {
		return nil
	}
	touched := slices.SortedFunc(maps.Keys(s.touched), func(a, b *dependent) int {
		return cmp.Or(cmp.Compare(a.kind.label, b.kind.label), cmp.Compare(a.kept.resource, b.kept.resource))
	})
	s.touched = map[*dependent]struct{}{}
	return touched
}

// uses reports whether any object of the kind looks something up in the dependency.
func (s *dependents) uses(k *kind, id AnyDependency) bool {
	for q, readers := range s.readers {
		if q.dependency != id {
			continue
		}
		for d := range readers {
			if d.kind == k {
				return true
			}
		}
	}
	return false
}
