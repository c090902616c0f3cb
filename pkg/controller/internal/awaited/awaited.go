// Package awaited follows objects from a change of their claim until every zone has dealt with it.
package awaited

import (
	"cmp"
	"slices"
	"sync"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// Tracker is safe for concurrent use. Z identifies a zone.
//
// At a start every object awaits all its names, and most have one name in one zone. So the tracker
// keeps short slices where a map would take ten times the memory.
type Tracker[Z comparable] struct {
	mu      sync.Mutex
	objects map[string]*object[Z]
	// waiting has, for each name, the waits of the objects that await it.
	waiting map[string][]*wait[Z]
	// changed has the objects that Take will return.
	changed map[string]bool
}

type object[Z comparable] struct {
	claim *endpoint.Claim
	// waits are those for the names that are not settled in every zone, in order of name.
	waits []*wait[Z]
}

// NewTracker returns a tracker that follows no object yet.
func NewTracker[Z comparable]() *Tracker[Z] {
	return &Tracker[Z]{objects: map[string]*object[Z]{}, waiting: map[string][]*wait[Z]{}, changed: map[string]bool{}}
}

// Follow has an object await names, from a revision of the claim store on. They must all be planned
// again. Any others that it awaits are names that it gave up earlier, and it goes on awaiting those.
func (t *Tracker[Z]) Follow(claim *endpoint.Claim, names []string, revision uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	o := t.objects[claim.Resource]
	if o == nil {
		o = &object[Z]{}
		t.objects[claim.Resource] = o
	}
	o.claim = claim
	for _, name := range names {
		t.await(o, name, revision)
	}
	t.changed[claim.Resource] = true
}

// await starts an object's wait for a name afresh.
func (t *Tracker[Z]) await(o *object[Z], name string, revision uint64) *wait[Z] {
	i, found := o.find(name)
	if !found {
		o.waits = slices.Insert(o.waits, i, &wait[Z]{})
		t.waiting[name] = append(t.waiting[name], o.waits[i])
	}
	*o.waits[i] = wait[Z]{object: o, name: name, since: revision}
	return o.waits[i]
}

func (o *object[Z]) find(name string) (index int, found bool) {
	return slices.BinarySearchFunc(o.waits, name, func(w *wait[Z], name string) int { return cmp.Compare(w.name, name) })
}

// endWaits ends those of an object's waits that are over.
func (t *Tracker[Z]) endWaits(o *object[Z], isOver func(*wait[Z]) bool) {
	var left []*wait[Z]
	for _, w := range o.waits {
		if !isOver(w) {
			left = append(left, w)
			continue
		}
		t.waiting[w.name] = slices.DeleteFunc(t.waiting[w.name], func(other *wait[Z]) bool { return other == w })
		if len(t.waiting[w.name]) == 0 {
			delete(t.waiting, w.name)
		}
	}
	o.waits = left
}

// Forget ends the following of an object.
func (t *Tracker[Z]) Forget(resource string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	o := t.objects[resource]
	if o == nil {
		return
	}
	t.endWaits(o, func(*wait[Z]) bool { return true })
	delete(t.objects, resource)
	t.changed[resource] = true
}

// Restart has every object await its present names anew, and no others.
func (t *Tracker[Z]) Restart(namesOf func(*endpoint.Claim) []string, revision uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	clear(t.waiting)
	for resource, o := range t.objects {
		o.waits = nil
		for _, name := range namesOf(o.claim) {
			t.await(o, name, revision)
		}
		t.changed[resource] = true
	}
}

// Settle notes that a zone needs no more writes at name, by a plan made at a revision of the claim
// store. That does not hold for the objects in unfinished, which await the name even if they did not.
func (t *Tracker[Z]) Settle(name string, zone Z, revision uint64, unfinished []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, resource := range unfinished {
		o := t.objects[resource]
		if o == nil {
			continue
		}
		if _, awaits := o.find(name); !awaits {
			t.await(o, name, revision).found = true
		}
	}
	for _, w := range t.waiting[name] {
		if revision >= w.since {
			resource := w.object.claim.Resource
			w.notePlan(zone, !slices.Contains(unfinished, resource))
			t.changed[resource] = true
		}
	}
}

// Touch has [Tracker.Take] return an object, if it is followed.
func (t *Tracker[Z]) Touch(resource string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.objects[resource] != nil {
		t.changed[resource] = true
	}
}

// TouchWaiting is [Tracker.Touch] for each object that awaits a name.
func (t *Tracker[Z]) TouchWaiting() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, waits := range t.waiting {
		for _, w := range waits {
			t.changed[w.object.claim.Resource] = true
		}
	}
}

// HasChanges reports whether [Tracker.Take] would return anything.
func (t *Tracker[Z]) HasChanges() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.changed) > 0
}

// Progress is how far the zones have come with one object.
type Progress struct {
	Resource string
	// Claim is nil if the object is followed no more.
	Claim *endpoint.Claim
	// Awaited are the sorted names that some zone has still to settle.
	Awaited []string
}

// Take returns the objects of which something has changed since the last call. serving gives the
// zones that have to settle a name, and must not call the tracker.
func (t *Tracker[Z]) Take(serving func(name string) []Z) []Progress {
	t.mu.Lock()
	defer t.mu.Unlock()
	isSettled := func(w *wait[Z]) bool { return !slices.ContainsFunc(serving(w.name), w.awaits) }
	all := make([]Progress, 0, len(t.changed))
	for resource := range t.changed {
		progress := Progress{Resource: resource}
		if o := t.objects[resource]; o != nil {
			t.endWaits(o, isSettled)
			progress.Claim = o.claim
			for _, w := range o.waits {
				progress.Awaited = append(progress.Awaited, w.name)
			}
		}
		all = append(all, progress)
	}
	// A map keeps the size that it had at its fullest.
	t.changed = map[string]bool{}
	if len(t.waiting) == 0 {
		t.waiting = map[string][]*wait[Z]{}
	}
	return all
}
