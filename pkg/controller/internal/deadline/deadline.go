// Package deadline keeps many deadlines in order. Ten thousand may fall due together, and the
// runtime's timers would each need a goroutine for that.
package deadline

import (
	"container/heap"
	"time"
)

// Set holds at most one deadline for each key. The zero value is empty and ready. It is not safe
// for concurrent use.
type Set[K comparable] struct {
	order entries[K]
	byKey map[K]*entry[K]
}

type entry[K comparable] struct {
	key   K
	at    time.Time
	index int
}

// Put sets the deadline of key, in place of any that it has.
func (s *Set[K]) Put(key K, at time.Time) {
	s.Cancel(key)
	if s.byKey == nil {
		s.byKey = map[K]*entry[K]{}
	}
	e := &entry[K]{key: key, at: at}
	s.byKey[key] = e
	heap.Push(&s.order, e)
}

// Cancel removes the deadline of key, if it has one.
func (s *Set[K]) Cancel(key K) {
	if e := s.byKey[key]; e != nil {
		heap.Remove(&s.order, e.index)
		delete(s.byKey, key)
	}
}

// Has reports whether key has a deadline.
func (s *Set[K]) Has(key K) bool { return s.byKey[key] != nil }

// Next returns the earliest deadline, or the zero time if there is none.
func (s *Set[K]) Next() time.Time {
	if len(s.order) == 0 {
		return time.Time{}
	}
	return s.order[0].at
}

// PopDue removes and returns the key with the earliest deadline, if that is not after now.
func (s *Set[K]) PopDue(now time.Time) (key K, due bool) {
	if len(s.order) == 0 || s.order[0].at.After(now) {
		return key, false
	}
	key = s.order[0].key
	s.Cancel(key)
	return key, true
}

// Earliest returns the earliest of some deadlines, of which a zero time stands for none.
func Earliest(deadlines ...time.Time) time.Time {
	var earliest time.Time
	for _, at := range deadlines {
		if !at.IsZero() && (earliest.IsZero() || at.Before(earliest)) {
			earliest = at
		}
	}
	return earliest
}

// Arm makes timer fire at the given time, or never if that is the zero time.
func Arm(timer *time.Timer, at time.Time) {
	if at.IsZero() {
		timer.Stop()
		return
	}
	timer.Reset(time.Until(at))
}

// entries implements [heap.Interface].
type entries[K comparable] []*entry[K]

func (h *entries[K]) Len() int           { return len(*h) }
func (h *entries[K]) Less(i, j int) bool { return (*h)[i].at.Before((*h)[j].at) }

func (h *entries[K]) Swap(i, j int) {
	all := *h
	all[i], all[j] = all[j], all[i]
	all[i].index = i
	all[j].index = j
}

func (h *entries[K]) Push(x any) {
	e, _ := x.(*entry[K])
	e.index = len(*h)
	*h = append(*h, e)
}

func (h *entries[K]) Pop() any {
	all := *h
	last := len(all) - 1
	e := all[last]
	all[last] = nil
	*h = all[:last]
	return e
}
