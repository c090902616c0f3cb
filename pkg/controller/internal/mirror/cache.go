package mirror

import "github.com/hostmaster-dns/hostmaster/endpoint"

// Cache reads a mirror and keeps the last few answers, because the plan of one name looks at the
// same sets several times. It never gives an answer that is out of date. It belongs to one goroutine.
type Cache struct {
	mirror *Mirror
	recent [4]unpacked
	// oldest is the index of the answer that is replaced next.
	oldest int
}

type unpacked struct {
	name string
	from packed
	sets []endpoint.Record
}

// NewCache returns an empty cache for the mirror.
func (m *Mirror) NewCache() *Cache { return &Cache{mirror: m} }

// Records returns the sets at name, which the caller must not change.
func (c *Cache) Records(name string) []endpoint.Record {
	stored := c.mirror.get(name)
	if stored == "" {
		return nil
	}
	for _, answer := range c.recent {
		if answer.name == name && answer.from == stored {
			return answer.sets
		}
	}
	sets := c.mirror.codec.unpack(name, stored)
	c.recent[c.oldest] = unpacked{name: name, from: stored, sets: sets}
	c.oldest = (c.oldest + 1) % len(c.recent)
	return sets
}
