package source

import (
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// Trace shows how one object was read.
type Trace struct {
	// Resource identifies the object, as in [endpoint.Claim].
	Resource string
	// Dropped says why the whole object is left out, such as by a filter. It is empty if it is not.
	Dropped string
	// Hosts and Targets are all that the object mentions or leads to, used or not.
	Hosts, Targets []Item
	// Links are the steps from the object to its targets, for an object that depends on others.
	Links []Link
	// Misspelt are the annotations that seem to be meant for us and are not read. Only Explain sets them.
	Misspelt []MisspeltAnnotation
	// Claim is nil if the object is left out, or has neither a name nor anything to report.
	Claim *endpoint.Claim
}

// Item is one host or target.
type Item struct {
	// Value is, in a [Trace], canonical if it is valid, and otherwise as it was written.
	Value string
	// Field is the field, annotation or flag that gave it.
	Field string
	// Dropped says why it is left out. It is empty if it is used.
	Dropped string
	// Host is the one host that a target is for. It is empty if the object does not say.
	Host string
}

// Link is one step from an object towards its targets.
type Link struct {
	// To is what the step leads to, such as "listener https of Gateway edge/public".
	To string
	// Broken says why the chain ends here. It is empty if the step holds.
	Broken string
}

// listItems returns the entries of a list as people type it.
func listItems(list, field string) []Item {
	var items []Item
	for _, value := range endpoint.SplitList(list) {
		items = append(items, Item{Value: value, Field: field})
	}
	return items
}

// Drop returns the items, changed in place so that they are left out for the reason given. It does
// nothing if why is empty, or to an item that is left out already.
func Drop(items []Item, why string) []Item {
	for i := range items {
		if items[i].Dropped == "" {
			items[i].Dropped = why
		}
	}
	return items
}

// used returns the values that were not dropped, sorted and distinct, in no more room than they need.
func used(items []Item) []string {
	values := make([]string, 0, 8)
	for _, item := range items {
		if item.Dropped == "" {
			values = append(values, item.Value)
		}
	}
	return append([]string(nil), sortedSet(values)...)
}

// withoutRepeats keeps the first of equal entries, which several groups of hosts may each have added.
func withoutRepeats[T comparable](entries []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(entries, func(entry T) bool {
		repeated := seen[entry]
		seen[entry] = true
		return repeated
	})
}
