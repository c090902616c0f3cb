// Package recent remembers what was seen a short while ago, in bounded memory.
package recent

import (
	"hash/maphash"
	"sync"
	"time"
)

// capacity is the number of latest keys that are sure to be remembered. At most twice as many are
// held, in about 5 MB. Forgetting early lets a repeat through, which loses nothing.
const capacity = 100_000

// Key stands for a list of strings. It means something only to the [Set] that made it.
type Key uint64

// Set holds keys for a window of time. It is safe for concurrent use.
type Set struct {
	window time.Duration
	seed   maphash.Seed // random, so that nobody can make two lists collide
	start  time.Time

	mu sync.Mutex
	// young and old map each key to its expiry, counted from start. From time to time old is dropped
	// and young takes its place, so expired keys need no scan. rotated is when that last happened.
	young, old map[Key]time.Duration
	rotated    time.Duration
}

// New returns an empty set. With a window of zero it remembers nothing.
func New(window time.Duration) *Set {
	return &Set{window: window, seed: maphash.MakeSeed(), start: time.Now(), young: map[Key]time.Duration{}}
}

// Key returns the key for parts within parent, which may be zero.
func (s *Set) Key(parent Key, parts ...string) Key {
	var hash maphash.Hash
	hash.SetSeed(s.seed)
	maphash.WriteComparable(&hash, parent)
	for _, part := range parts {
		maphash.WriteComparable(&hash, len(part))
		_, _ = hash.WriteString(part)
	}
	return Key(hash.Sum64())
}

// Once calls act unless key is held, and holds the key if act succeeds. Calls do not overlap, so
// a key is never reported as a repeat while its first act may still fail. act must be quick.
func (s *Set) Once(key Key, act func() error) (repeat bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Since(s.start)
	if now < s.young[key] || now < s.old[key] {
		return true, nil
	}
	if err := act(); err != nil || s.window <= 0 {
		return false, err
	}
	if len(s.young) >= capacity || now-s.rotated >= s.window {
		s.old = s.young
		s.young = map[Key]time.Duration{}
		s.rotated = now
	}
	s.young[key] = now + s.window
	return false, nil
}

// Add holds key, and reports whether it was new.
func (s *Set) Add(key Key) bool {
	repeat, _ := s.Once(key, func() error { return nil })
	return !repeat
}

// Forget makes key new again.
func (s *Set) Forget(key Key) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.young, key)
	delete(s.old, key)
}
