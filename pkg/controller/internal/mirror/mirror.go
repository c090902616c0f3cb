// Package mirror keeps a zone in memory, as it was last read or written.
package mirror

import (
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// Mirror is one zone. One goroutine changes it, and any may read it.
type Mirror struct {
	codec codec

	mu sync.RWMutex
	contents
	revision uint64
}

type contents struct {
	names *table
	// setsByType counts the record sets.
	setsByType map[string]int
	// fallbackGroups are those in which there has been a fallback name. It may have gone since.
	fallbackGroups map[string]bool
}

// New returns an empty mirror of the zone with an apex, which may be empty. Values that start with
// commonPrefix, as our ownership records do, are stored without it.
func New(apex, commonPrefix string) *Mirror {
	return &Mirror{
		codec: codec{apex: apex, commonPrefix: commonPrefix},
		contents: contents{
			names:          newTable(),
			setsByType:     map[string]int{},
			fallbackGroups: map[string]bool{},
		},
	}
}

// Records returns the sets at name, which the caller may change.
func (m *Mirror) Records(name string) []endpoint.Record {
	return m.codec.unpack(name, m.get(name))
}

func (m *Mirror) get(name string) packed {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.names.get(m.codec.packName(name))
}

// Has reports whether there is any set at name.
func (m *Mirror) Has(name string) bool { return m.get(name) != "" }

// holds reports whether the sets at name are just these. It may reorder them.
func (m *Mirror) holds(name string, sets []endpoint.Record) bool {
	stored := m.get(name)
	return stored != "" && stored == packed(m.codec.appendPacked(make([]byte, 0, 256), sets))
}

// Find returns one set, or nil.
func (m *Mirror) Find(key endpoint.Key) *endpoint.Record {
	sets := m.Records(key.Name)
	for i := range sets {
		if sets[i].Key() == key {
			return &sets[i]
		}
	}
	return nil
}

// HasFallbacks is false only if there is no fallback name in the [registry.FallbackGroup].
func (m *Mirror) HasFallbacks(group string) bool {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.fallbackGroups[group]
}

// Len returns the number of names.
func (m *Mirror) Len() int {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.names.size
}

// SetsByType returns the number of record sets of each type.
func (m *Mirror) SetsByType() map[string]int {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return maps.Clone(m.setsByType)
}

// Sets returns the number of record sets other than the SOA.
func (m *Mirror) Sets() int {
	m.mu.RLock()
	defer m.mu.RUnlock()
	total := 0
	for recordType, sets := range m.setsByType {
		if recordType != endpoint.RecordTypeSOA {
			total += sets
		}
	}
	return total
}

// Revision rises with every change.
func (m *Mirror) Revision() uint64 {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.revision
}

// Names yields each name that is there when the loop begins. The mirror is not locked meanwhile.
func (m *Mirror) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		m.mu.RLock()
		all := m.names.all()
		m.mu.RUnlock()
		for short := range all {
			if !yield(m.codec.unpackName(short)) {
				return
			}
		}
	}
}

// Apply takes in an edit that the provider has confirmed.
func (m *Mirror) Apply(edit endpoint.Edit) {
	key := edit.Key()
	sets := make([]endpoint.Record, 0, 4) // Few names have more, so this stays on the stack.
	sets = append(sets, without(m.Records(key.Name), key)...)
	if edit.New != nil {
		sets = append(sets, *edit.New)
	}
	m.Put(key.Name, sets)
}

// Replay takes in one step of the zone's history. A step that the mirror already shows does no
// harm, because each value ends up as the last step on it says.
func (m *Mirror) Replay(step provider.Step) {
	set := step.Record
	if set.Type == endpoint.RecordTypeSOA {
		return
	}
	old := m.Find(set.Key())
	switch {
	case old == nil && step.Removed:
		return
	case step.Removed:
		old.Values = slices.DeleteFunc(old.Values, func(value string) bool { return slices.Contains(step.Record.Values, value) })
		set = *old
	case old != nil:
		set.Values = slices.Concat(old.Values, set.Values)
		slices.Sort(set.Values)
		set.Values = slices.Compact(set.Values)
	}
	if step.Removed && len(set.Values) == 0 {
		m.Apply(endpoint.Edit{Old: old})
	} else {
		m.Apply(endpoint.Edit{Old: old, New: &set})
	}
}

// Put replaces all sets at name, and reports whether that made a difference. It may reorder them.
func (m *Mirror) Put(name string, sets []endpoint.Record) (changed bool) {
	short := m.codec.packName(name)
	after := m.codec.pack(sets)
	m.mu.Lock()
	defer m.mu.Unlock()
	before := m.names.get(short)
	if before == after {
		return false
	}
	m.revision++
	for _, set := range m.codec.unpack(name, before) {
		m.setsByType[set.Type]--
	}
	for _, set := range sets {
		m.setsByType[set.Type]++
	}
	m.names.put(short, after)
	if len(sets) > 0 && registry.Reserved(name) {
		m.fallbackGroups[registry.FallbackGroup(name)] = true
	}
	return true
}

func without(sets []endpoint.Record, key endpoint.Key) []endpoint.Record {
	return slices.DeleteFunc(sets, func(set endpoint.Record) bool { return set.Key() == key })
}
