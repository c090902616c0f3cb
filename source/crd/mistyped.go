package crd

import (
	"cmp"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/endpoint/rdata"
)

// typesThatFit returns the record types that can have all the targets. Any text fits TXT, so that
// counts only if no other type does.
func typesThatFit(targets []string) []string {
	if len(targets) == 0 {
		return nil
	}
	types := slices.DeleteFunc(endpoint.RecordTypes(), func(recordType string) bool {
		return recordType == endpoint.RecordTypeTXT || slices.ContainsFunc(targets, func(target string) bool {
			_, err := rdata.Parse(recordType, target)
			return err != nil
		})
	})
	if len(types) == 0 {
		return []string{endpoint.RecordTypeTXT}
	}
	return types
}

// keepSetsThatMayBeMeant gives the problem of an entry with a mistyped type to the sets that it may
// have added its targets to. Otherwise those would be written without them. The sets are sorted.
func keepSetsThatMayBeMeant(sets []set) {
	for _, mistyped := range sets {
		for _, recordType := range mistyped.mayMean {
			meant := mistyped
			meant.Type = recordType
			if i, found := slices.BinarySearchFunc(sets, meant, compareSets); found {
				sets[i].Problem = cmp.Or(sets[i].Problem, mistyped.Problem)
				sets[i].Values = nil
			}
		}
	}
}
