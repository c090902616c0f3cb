// Package awaited follows objects from a change of their claim until every zone has dealt with it.
package awaited

import (
	"maps"
	"slices"
	"sync"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// Tracker is safe for concurrent use. Z identifies a zone.
type Tracker[Z comparable] struct {
	mu      sync.Mutex
	objects map[string]*object[Z]
	// waiting has, for each name, the objects that await it.
	waiting map[string]map[string]*object[Z]
	// changed has the objects that Take will return.
	changed map[string]bool
}

type object[Z comparable] struct {
	claim *endpoint.Claim
	// awaited has the names that are not settled in every zone.
	awaited map[string]*wait[Z]
}

// wait is that of one object for one name.
type wait[Z comparable] struct {
	// since is the revision of the claim store from which on a plan counts.
	since uint64
	// settled has an entry for each zone that has planned the name since: whether it is done with it.
	settled map[Z]bool
	// found is set if a zone has found the name to be the object's. Only the zones in settled count then.
	found bool
}

// NewTracker returns a tracker that follows no object yet.
func NewTracker[Z comparable]() *Tracker[Z] {
	return &Tracker[Z]{objects: map[string]*object[Z]{}, waiting: map[string]map[string]*object[Z]{}, changed: map[string]bool{}}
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

func (t *Tracker[Z]) await(o *object[Z], name string, revision uint64) {
	if o.awaited == nil {
		o.awaited = map[string]*wait[Z]{}
	}
	o.awaited[name] = &wait[Z]{since: revision, settled: map[Z]bool{}}
	if t.waiting[name] == nil {
		t.waiting[name] = map[string]*object[Z]{}
	}
	t.waiting[name][o.claim.Resource] = o
}

func (t *Tracker[Z]) stopAwaiting(o *object[Z], name string) {
	delete(o.awaited, name)
	if len(o.awaited) == 0 {
		o.awaited = nil
	}
	delete(t.waiting[name], o.claim.Resource)
	if len(t.waiting[name]) == 0 {
		delete(t.waiting, name)
	}
}

// Forget ends the following of an object.
func (t *Tracker[Z]) Forget(resource string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	o := t.objects[resource]
	if o == nil {
		return
	}
	for name := range o.awaited {
		t.stopAwaiting(o, name)
	}
	delete(t.objects, resource)
	t.changed[resource] = true
}

// Restart has every object await its present names anew, and no others.
func (t *Tracker[Z]) Restart(namesOf func(*endpoint.Claim) []string, revision uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	clear(t.waiting)
	for resource, o := range t.objects {
		o.awaited = nil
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
		if o := t.objects[resource]; o != nil && o.awaited[name] == nil {
			t.await(o, name, revision)
			o.awaited[name].found = true
		}
	}
	for resource, o := range t.waiting[name] {
		if w := o.awaited[name]; revision >= w.since {
			w.settled[zone] = !slices.Contains(unfinished, resource)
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
	for _, objects := range t.waiting {
		for resource := range objects {
			t.changed[resource] = true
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
	var all []Progress
	for resource := range t.changed {
		progress := Progress{Resource: resource}
		if o := t.objects[resource]; o != nil {
			t.dropSettled(o, serving)
			progress.Claim = o.claim
			progress.Awaited = slices.Sorted(maps.Keys(o.awaited))
		}
		all = append(all, progress)
	}
	t.changed = map[string]bool{}
	return all
}

func (t *Tracker[Z]) dropSettled(o *object[Z], serving func(name string) []Z) {
	for name, w := range o.awaited {
		if !slices.ContainsFunc(serving(name), w.awaits) {
			t.stopAwaiting(o, name)
		}
	}
}

func (w *wait[Z]) awaits(zone Z) bool {
	done, planned := w.settled[zone]
	return !done && (planned || !w.found)
}
