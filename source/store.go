package source

import (
	"maps"
	"slices"
)

// store holds the values of one dependency, and answers queries about them.
type store struct {
	dependency *dependency
	values     map[string]any
	// indexed leads from a key of the dependency's index to the keys of values.
	indexed setMap[string, string]
	// all holds the values in order of key. It is nil until it is asked for after a change.
	all []any
}

func newStore(d *dependency) *store {
	return &store{dependency: d, values: map[string]any{}, indexed: setMap[string, string]{}}
}

// set replaces the value of an object, or removes it if value is nil. It returns the queries whose
// answers may have changed.
func (s *store) set(key string, value any) []query {
	id := s.dependency.id
	affected := []query{{dependency: id, by: byName, key: key}, {dependency: id, by: byNothing}}
	for _, indexKey := range s.dependency.index(s.values[key]) {
		s.indexed.remove(indexKey, key)
		affected = append(affected, query{dependency: id, by: byIndex, key: indexKey})
	}
	for _, indexKey := range s.dependency.index(value) {
		s.indexed.add(indexKey, key)
		affected = append(affected, query{dependency: id, by: byIndex, key: indexKey})
	}
	if value == nil {
		delete(s.values, key)
	} else {
		s.values[key] = value
	}
	s.all = nil
	return affected
}

func (s *store) find(q query) []any {
	switch q.by {
	case byIndex:
		return s.valuesOf(s.indexedByAll(q.keys()))
	case byNothing:
		if s.all == nil {
			s.all = s.valuesOf(slices.Sorted(maps.Keys(s.values)))
		}
		return s.all
	default:
		return s.valuesOf([]string{q.key})
	}
}

// indexedByAll returns, in order, the keys of the values that have every one of the index's keys.
func (s *store) indexedByAll(indexKeys []string) []string {
	rarest := slices.MinFunc(indexKeys, func(a, b string) int { return len(s.indexed[a]) - len(s.indexed[b]) })
	keys := slices.Sorted(maps.Keys(s.indexed[rarest]))
	for _, indexKey := range indexKeys {
		keys = slices.DeleteFunc(keys, func(key string) bool {
			_, has := s.indexed[indexKey][key]
			return !has
		})
	}
	return keys
}

func (s *store) valuesOf(keys []string) []any {
	values := make([]any, 0, len(keys))
	for _, key := range keys {
		if value, found := s.values[key]; found {
			values = append(values, value)
		}
	}
	return values
}

// setMap leads from a key to a set, and holds no empty set.
type setMap[K, V comparable] map[K]map[V]struct{}

func (m setMap[K, V]) add(key K, value V) {
	if m[key] == nil {
		m[key] = map[V]struct{}{}
	}
	m[key][value] = struct{}{}
}

func (m setMap[K, V]) remove(key K, value V) {
	delete(m[key], value)
	if len(m[key]) == 0 {
		delete(m, key)
	}
}
