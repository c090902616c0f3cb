package coredns

import "github.com/hostmaster-dns/hostmaster/endpoint"

// operations is about the most conditions or writes that a change needs: two conditions for each
// name, one for each key that was read, and a write for each value.
func operations(change endpoint.Change) (n int) {
	for _, edit := range change.Edits {
		n += 2
		if !edit.Ownership && endpoint.FamilyOf(edit.Key().Type) != endpoint.FamilyAddresses {
			n++ // for the name's own key
		}
		for _, set := range []*endpoint.Record{edit.Old, edit.New} {
			if set != nil {
				n += len(set.Values)
			}
		}
	}
	for _, set := range change.Unchanged {
		n += 2 + len(set.Values)
	}
	return n
}

func valueBytes(change endpoint.Change) (n int) {
	for _, edit := range change.Edits {
		if edit.New != nil {
			for _, value := range edit.New.Values {
				n += len(value)
			}
		}
	}
	return n
}
