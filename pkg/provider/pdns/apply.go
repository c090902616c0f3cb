package pdns

import (
	"cmp"
	"context"
	"net/http"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/jsonapi"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/stored"
)

func (z *zone) Apply(ctx context.Context, changes []endpoint.Change) error {
	// The server looks for a clash with a CNAME as it goes, so removals come first.
	var removals, writes []rrset
	for _, change := range changes {
		for _, edit := range change.Edits {
			if edit.Old != nil && (edit.New == nil || storedKey(edit.Old) != storedKey(edit.New)) {
				key := storedKey(edit.Old)
				removals = append(removals, replacement(key, edit.Old.TTL, nil, z.disabled[key]))
			}
			if edit.New != nil {
				key := storedKey(edit.New)
				writes = append(writes, replacement(key, cmp.Or(edit.New.TTL, defaultTTL), stored.NewValues(edit), z.disabled[key]))
			}
		}
	}
	body := map[string][]rrset{"rrsets": append(removals, writes...)}
	if err := z.api.Do(ctx, jsonapi.Call{Method: http.MethodPatch, Path: z.path, Body: body, Status: http.StatusNoContent}); err != nil {
		return err
	}
	for _, change := range changes {
		for _, edit := range change.Edits {
			if edit.New != nil {
				z.recordWritten(edit.New, &writes[0])
				writes = writes[1:]
			}
		}
	}
	return nil
}

// recordWritten updates a set to what was written for it. It also updates the disabled entries, since
// the write may have enabled one.
func (z *zone) recordWritten(set *endpoint.Record, written *rrset) {
	var off []entry
	*set, off = written.record()
	if z.disabled[storedKey(set)] != nil {
		z.disabled[storedKey(set)] = off
	}
}

// bodySize returns an upper bound on what a change adds to a request.
func bodySize(change endpoint.Change) (size int) {
	const perSet, perValue = 80, 40
	for _, edit := range change.Edits {
		size += 2 * (perSet + len(edit.Key().Name))
		if edit.New != nil {
			for _, value := range edit.New.Values {
				size += perValue + 2*len(value)
			}
		}
	}
	return size
}
