// Package claims keeps what the source asks for, by object and by name. It also remembers who has
// lately given a name up or lost its address, since such a name is not deleted at once.
package claims

import (
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/deadline"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

// Options configure a [Store].
type Options struct {
	// Filter bounds the names that get claimants.
	Filter endpoint.DomainFilter
	// DeletionDelay is how long a name is kept after its object has given it up, and EmptyTargetGrace
	// after its object has lost its address. Zero or less means not at all.
	DeletionDelay, EmptyTargetGrace time.Duration
}

// Store is safe for concurrent use. The claims in it must not be changed.
type Store struct {
	options Options

	mu      sync.RWMutex
	objects map[string]*endpoint.Claim
	byName  map[string]claimants
	// keptNames has an entry for each object whose claim [isIncomplete]: the names at which it has
	// a claimant. They can be more than its claim names.
	keptNames map[string][]string
	// objectTypes outlive the objects, so that a removal can be reported with the object's type.
	objectTypes map[string]*endpoint.ObjectType
	deadlines   deadline.Set[claimantKey]
	revision    uint64
}

// NewStore returns an empty store.
func NewStore(options Options) *Store {
	return &Store{
		options:     options,
		objects:     map[string]*endpoint.Claim{},
		byName:      map[string]claimants{},
		keptNames:   map[string][]string{},
		objectTypes: map[string]*endpoint.ObjectType{},
	}
}

// Claim returns the present claim of an object, or nil.
func (s *Store) Claim(resource string) *endpoint.Claim {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.objects[resource]
}

// ObjectType returns the type that the claims of a kind have had, or nil.
func (s *Store) ObjectType(kind string) *endpoint.ObjectType {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.objectTypes[kind]
}

// Claimants returns a copy of a name's claimants, in order of resource, set identifier and family.
func (s *Store) Claimants(name string) []plan.Claimant {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Clone(s.byName[name])
}

// Claimed reports whether a name has any claimant.
func (s *Store) Claimed(name string) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.byName[name] != nil
}

// Names yields each name that has claimants. The store is not locked between two names, so a name
// that comes or goes meanwhile may be left out.
func (s *Store) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		eachUnlocked(&s.mu, s.byName, func(name string, _ claimants) bool { return yield(name) })
	}
}

// All yields the claim of each object, in the way that [Store.Names] yields the names.
func (s *Store) All() iter.Seq[*endpoint.Claim] {
	return func(yield func(*endpoint.Claim) bool) {
		eachUnlocked(&s.mu, s.objects, func(_ string, claim *endpoint.Claim) bool { return yield(claim) })
	}
}

// eachUnlocked visits the entries of a map that mu guards, and does not hold mu during a visit.
func eachUnlocked[V any](mu *sync.RWMutex, entries map[string]V, visit func(string, V) (goOn bool)) {
	mu.RLock()
	for key, value := range entries {
		mu.RUnlock()
		if !visit(key, value) {
			return
		}
		mu.RLock()
	}
	mu.RUnlock()
}

// Broken returns the claims of objects that may want more names than they give.
func (s *Store) Broken() []*endpoint.Claim {
	s.mu.RLock()
	defer s.mu.RUnlock()
	var claims []*endpoint.Claim
	for resource := range s.keptNames {
		claims = append(claims, s.objects[resource])
	}
	return claims
}

// Objects returns how many objects have a claim.
func (s *Store) Objects() int {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return len(s.objects)
}

// Revision rises with every change.
func (s *Store) Revision() uint64 {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.revision
}

// Learn keeps what the planner has found out about some claimants of a name, given the claimants
// that it was shown. What it found out about one that has changed since is dropped.
func (s *Store) Learn(name string, shown, learned []plan.Claimant, now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, claimant := range learned {
		before, existed := claimants(shown).get(claimant.Resource, claimant.Unit())
		current, _ := s.byName[name].get(claimant.Resource, claimant.Unit())
		if current != before {
			continue
		}
		if !existed {
			s.recall(name, claimant, now)
			continue
		}
		s.store(name, claimant)
	}
}

// recall adds a claimant at a name that the object's claim does not give, but an ownership record shows that it had.
func (s *Store) recall(name string, claimant plan.Claimant, now time.Time) {
	claim := s.objects[claimant.Resource]
	switch {
	case claim != nil && claim.MayMean(name):
		s.store(name, withState(claimant, broken))
	case claim.MayWant(name):
		// Even without a grace period it takes a deadline to have the name planned again.
		s.store(name, withState(claimant, addressless))
		s.deadlines.Put(keyOf(name, claimant), now.Add(max(0, s.options.EmptyTargetGrace)))
	default:
		return
	}
	s.keptNames[claimant.Resource] = append(s.keptNames[claimant.Resource], name)
}

func (s *Store) store(name string, claimant plan.Claimant) {
	s.byName[name] = s.byName[name].with(claimant)
	s.revision++
}

func (s *Store) remove(name string, claimant plan.Claimant) {
	s.deadlines.Cancel(keyOf(name, claimant))
	s.revision++
	rest := s.byName[name].without(claimant)
	if len(rest) == 0 {
		delete(s.byName, name)
		return
	}
	s.byName[name] = rest
}
