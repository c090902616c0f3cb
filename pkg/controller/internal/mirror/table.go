package mirror

import (
	"hash/maphash"
	"iter"
	"slices"
	"strings"
)

// maxLoad is the most names that a bucket has on average.
const maxLoad = 4

// table leads from a name to its packed sets. A Go map would take as much memory for its slots as
// the names and sets take. Here the few names with the same hash share one string.
type table struct {
	seed    maphash.Seed
	buckets []bucket
	// marks has for each bucket the marks of its names, and perhaps of some that it had. Most lookups
	// are for names that are not there, and these then need not read the bucket.
	marks []mark
	size  int
}

// mark is one bit that the hash of a name chooses, or several such bits.
type mark uint32

// bucket has names and their packed sets in turn, as [appendEntry] writes them.
type bucket string

func newTable() *table {
	return &table{seed: maphash.MakeSeed(), buckets: make([]bucket, 1), marks: make([]mark, 1)}
}

// clone returns a table that shares the buckets' strings with t.
func (t *table) clone() *table {
	return &table{seed: t.seed, buckets: slices.Clone(t.buckets), marks: slices.Clone(t.marks), size: t.size}
}

// place returns the index of a name's bucket, and the name's mark.
func (t *table) place(name string) (index int, m mark) {
	hash := maphash.String(t.seed, name)
	return int(hash % uint64(len(t.buckets))), 1 << (hash >> 59) // The top five bits choose one of 32.
}

// get returns "" for a name that is not there.
func (t *table) get(name string) packed {
	i, m := t.place(name)
	if t.marks[i]&m == 0 {
		return ""
	}
	_, sets, _ := t.buckets[i].cut(name)
	return sets
}

// put replaces the sets of a name. If they are "", it removes the name.
func (t *table) put(name string, sets packed) {
	i, m := t.place(name)
	before, old, after := t.buckets[i].cut(name)
	if old != "" {
		t.size--
	}
	out := append(make([]byte, 0, 512), before...)
	out = append(out, after...)
	if sets != "" {
		t.size++
		t.marks[i] |= m
		out = appendEntry(out, name, sets)
	}
	t.buckets[i] = bucket(out)
	if t.size > maxLoad*len(t.buckets) {
		t.grow()
	}
}

// grow splits each bucket in two.
func (t *table) grow() {
	count := len(t.buckets)
	t.buckets = append(t.buckets, make([]bucket, count)...)
	t.marks = make([]mark, 2*count)
	var staying, moving []byte
	for i, b := range t.buckets[:count] {
		staying = staying[:0]
		moving = moving[:0]
		for name, sets := range b.entries {
			index, m := t.place(name)
			t.marks[index] |= m
			if index == i {
				staying = appendEntry(staying, name, sets)
			} else {
				moving = appendEntry(moving, name, sets)
			}
		}
		t.buckets[i] = bucket(staying)
		t.buckets[i+count] = bucket(moving)
	}
}

// compact moves all buckets into one string. A listing leaves them scattered among their earlier
// states, where the memory between them is of little use.
func (t *table) compact() {
	length := 0
	for _, b := range t.buckets {
		length += len(b)
	}
	var whole strings.Builder
	whole.Grow(length)
	for i, b := range t.buckets {
		start := whole.Len()
		whole.WriteString(string(b))
		t.buckets[i] = bucket(whole.String()[start:])
	}
}

// all yields the names as they are at the time of this call. The table may change meanwhile.
func (t *table) all() iter.Seq2[string, packed] {
	buckets := slices.Clone(t.buckets)
	return func(yield func(string, packed) bool) {
		for _, b := range buckets {
			for name, sets := range b.entries {
				if !yield(name, sets) {
					return
				}
			}
		}
	}
}

// notIn yields the names for which other has no sets, or different ones. That is quick for a clone.
func (t *table) notIn(other *table) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i, b := range t.buckets {
			if i < len(other.buckets) && b == other.buckets[i] {
				continue
			}
			for name, sets := range b.entries {
				if other.get(name) != sets && !yield(name) {
					return
				}
			}
		}
	}
}

func appendEntry(out []byte, name string, sets packed) []byte {
	out = appendText(out, name)
	return appendText(out, string(sets))
}

func (b bucket) entries(yield func(string, packed) bool) {
	for in := (decoder{rest: string(b)}); in.rest != ""; {
		name := in.text()
		sets := packed(in.text())
		if !yield(name, sets) {
			return
		}
	}
}

// cut returns the sets of a name, or "", and the parts of the bucket around that name.
func (b bucket) cut(name string) (before bucket, sets packed, after bucket) {
	for in := (decoder{rest: string(b)}); in.rest != ""; {
		before = b[:len(b)-len(in.rest)]
		found := in.text() == name
		sets = packed(in.text())
		if found {
			return before, sets, bucket(in.rest)
		}
	}
	return b, "", ""
}
