package plan

import (
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// These functions work on sorted lists of distinct values. A result may share memory with an
// argument, so it must not be changed.

func contains(values []string, value string) bool {
	_, found := slices.BinarySearch(values, value)
	return found
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(value string) bool { return contains(b, value) })
}

func subset(part, whole []string) bool {
	return !slices.ContainsFunc(part, func(value string) bool { return !contains(whole, value) })
}

func intersection(a, b []string) []string {
	if subset(a, b) {
		return a
	}
	return slices.DeleteFunc(slices.Clone(a), func(value string) bool { return !contains(b, value) })
}

func union(a, b []string) []string {
	switch {
	case len(a) == 0:
		return b
	case subset(b, a):
		return a
	}
	return sortDistinct(slices.Concat(a, b))
}

// sortDistinct turns values into such a list, in place.
func sortDistinct(values []string) []string {
	slices.Sort(values)
	return slices.Compact(values)
}

// ofType returns the set of one type among sets, or nil.
func ofType(sets []*endpoint.Record, recordType string) *endpoint.Record {
	for _, set := range sets {
		if set.Type == recordType {
			return set
		}
	}
	return nil
}
