// Package awaited follows objects from a change of their claim until every zone has dealt with it.
package awaited

import (
	"cmp"
	"maps"
	"slices"
	"sync"
)

// Tracker is safe for concurrent use. Z identifies a zone. An object that awaits nothing takes no memory.
type Tracker[Z comparable] struct {
	mu sync.Mutex
	// byObject has each object's waits, in order of name. byName has the same waits.
	byObject, byName map[string][]*wait[Z]
	// changed has the objects that TakeChanged will return.
	changed map[string]bool
}

// NewTracker returns a tracker in which no object awaits anything.
func NewTracker[Z comparable]() *Tracker[Z] {
	t := &Tracker[Z]{changed: map[string]bool{}}
	t.Clear()
	return t
}

// Clear ends all waits.
func (t *Tracker[Z]) Clear() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.clear()
}

func (t *Tracker[Z]) clear() {
	t.byObject = map[string][]*wait[Z]{}
	t.byName = map[string][]*wait[Z]{}
}

// Await has an object await names, from a revision of the claim store on. They must all be planned
// again. Any others that it awaits are names that it gave up earlier, and it goes on awaiting those.
func (t *Tracker[Z]) Await(resource string, names []string, revision uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, name := range names {
		t.await(resource, name, revision)
	}
	t.changed[resource] = true
}

// await starts an object's wait for a name afresh.
func (t *Tracker[Z]) await(resource, name string, revision uint64) *wait[Z] {
	i, found := t.find(resource, name)
	if !found {
		added := &wait[Z]{}
		t.byObject[resource] = slices.Insert(t.byObject[resource], i, added)
		t.byName[name] = append(t.byName[name], added)
	}
	w := t.byObject[resource][i]
	*w = wait[Z]{resource: resource, name: name, since: revision}
	return w
}

func (t *Tracker[Z]) find(resource, name string) (index int, found bool) {
	return slices.BinarySearchFunc(t.byObject[resource], name, func(w *wait[Z], name string) int { return cmp.Compare(w.name, name) })
}

// endWaits ends those of an object's waits that are over.
func (t *Tracker[Z]) endWaits(resource string, isOver func(*wait[Z]) bool) {
	var left []*wait[Z]
	for _, w := range t.byObject[resource] {
		if !isOver(w) {
			left = append(left, w)
			continue
		}
		t.byName[w.name] = slices.DeleteFunc(t.byName[w.name], func(other *wait[Z]) bool { return other == w })
		if len(t.byName[w.name]) == 0 {
			delete(t.byName, w.name)
		}
	}
	if left == nil {
		delete(t.byObject, resource)
	} else {
		t.byObject[resource] = left
	}
}

// Forget ends an object's waits.
func (t *Tracker[Z]) Forget(resource string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.endWaits(resource, func(*wait[Z]) bool { return true })
	t.changed[resource] = true
}

// Settle notes that a zone needs no more writes at name, by a plan made at a revision of the claim
// store. That does not hold for the objects in unfinished, which await the name even if they did not.
func (t *Tracker[Z]) Settle(name string, zone Z, revision uint64, unfinished []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, resource := range unfinished {
		if _, awaits := t.find(resource, name); !awaits {
			t.await(resource, name, revision).found = true
		}
	}
	for _, w := range t.byName[name] {
		if revision >= w.since {
			w.notePlan(zone, !slices.Contains(unfinished, w.resource))
			t.changed[w.resource] = true
		}
	}
}

// Touch has [Tracker.TakeChanged] return an object.
func (t *Tracker[Z]) Touch(resource string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.changed[resource] = true
}

// TouchWaiting is [Tracker.Touch] for each object that awaits a name.
func (t *Tracker[Z]) TouchWaiting() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for resource := range t.byObject {
		t.changed[resource] = true
	}
}

// HasChanges reports whether [Tracker.TakeChanged] would return anything.
func (t *Tracker[Z]) HasChanges() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.changed) > 0
}

// TakeChanged returns the objects of which something has changed since the last call.
func (t *Tracker[Z]) TakeChanged() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	changed := slices.Collect(maps.Keys(t.changed))
	// A map keeps the size that it had at its fullest.
	t.changed = map[string]bool{}
	if len(t.byObject) == 0 {
		t.clear()
	}
	return changed
}

// Awaited returns the sorted names of an object that some zone has still to settle. serving gives
// the zones that have to settle a name, and must not call the tracker.
func (t *Tracker[Z]) Awaited(resource string, serving func(name string) []Z) []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.endWaits(resource, func(w *wait[Z]) bool { return !slices.ContainsFunc(serving(w.name), w.awaits) })
	var names []string
	for _, w := range t.byObject[resource] {
		names = append(names, w.name)
	}
	return names
}
