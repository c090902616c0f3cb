// Package share lets many objects keep one copy of a value that they have in common.
package share

import "k8s.io/utils/lru"

// remembered is how many different values a [Pool] holds.
const remembered = 256

// Pool holds the values that were asked for last. It is safe for concurrent use.
type Pool[T any] struct{ recent *lru.Cache }

// NewPool returns an empty pool.
func NewPool[T any]() *Pool[T] { return &Pool[T]{recent: lru.New(remembered)} }

// Get returns a recent value with the same text as fresh, or else fresh. The text must tell all
// values apart, and nobody may change the result.
func (p *Pool[T]) Get(text string, fresh T) T {
	if known, found := p.recent.Get(text); found {
		return known.(T)
	}
	p.recent.Add(text, fresh)
	return fresh
}
