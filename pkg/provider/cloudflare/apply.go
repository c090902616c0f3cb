package cloudflare

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/pace"
)

// batch is the body of a write and of its answer. Cloudflare takes the lists in this order.
type batch struct {
	Deletes []reference `json:"deletes,omitempty"`
	Patches []entry     `json:"patches,omitempty"`
	Posts   []entry     `json:"posts,omitempty"`

	// untouched are the entries of edited sets that need no operation.
	untouched []entry
}

type reference struct {
	ID string `json:"id"`
}

func (z *zone) Apply(ctx context.Context, changes []endpoint.Change) error {
	var request batch
	written := map[endpoint.Key]*endpoint.Record{}
	for _, change := range changes {
		for _, edit := range change.Edits {
			key := edit.Key()
			if err := z.translate(edit, &request); err != nil {
				return provider.Rejected(fmt.Errorf("%s %s: %w", key.Name, key.Type, err))
			}
			if edit.New != nil {
				written[key] = edit.New
			}
		}
	}
	answer, err := z.send(ctx, &request)
	if err != nil {
		return err
	}
	if len(answer.Patches) != len(request.Patches) || len(answer.Posts) != len(request.Posts) {
		return fmt.Errorf("the answer has %d records where %d were written",
			len(answer.Patches)+len(answer.Posts), len(request.Patches)+len(request.Posts))
	}
	group(slices.Concat(request.untouched, answer.Patches, answer.Posts), func(r endpoint.Record) {
		if record := written[r.Key()]; record != nil {
			*record = r
		}
	})
	return nil
}

// translate adds the operations for one edit to b. A new value reuses the entry of a removed one,
// because a deletion and a creation reach Cloudflare's servers separately and would leave a gap.
func (z *zone) translate(edit endpoint.Edit, b *batch) error {
	ids := idsOf(edit.Old)
	var spare []string
	for _, value := range valuesOf(edit.Old) {
		if !slices.Contains(valuesOf(edit.New), value) {
			spare = append(spare, ids[value]...)
		}
	}
	if r := edit.New; r != nil {
		s, err := z.settingsOf(r)
		if err != nil {
			return err
		}
		e := entry{Name: r.Name, Type: r.Type, TTL: cmp.Or(r.TTL, automaticTTL), settings: s}
		if s.Proxied {
			e.TTL = automaticTTL
		}
		kept := &b.Patches
		if edit.Old != nil && keepsSettings(edit, e) {
			kept = &b.untouched
			e.TTL = edit.Old.TTL
		}
		for _, value := range r.Values {
			e, err := e.withValue(value)
			switch {
			case err != nil:
				return err
			case len(ids[value]) > 0:
				for _, id := range ids[value] {
					e.ID = id
					*kept = append(*kept, e)
				}
			case len(spare) > 0:
				e.ID = spare[0]
				spare = spare[1:]
				b.Patches = append(b.Patches, e)
			default:
				b.Posts = append(b.Posts, e)
			}
		}
	}
	for _, id := range spare {
		b.Deletes = append(b.Deletes, reference{ID: id})
	}
	return nil
}

// keepsSettings reports whether the values that an edit keeps are to be left alone, and not made
// like e. The other values in the set of an ownership record are someone else's.
func keepsSettings(edit endpoint.Edit, e entry) bool {
	if edit.Ownership {
		return len(edit.Old.Values) > 1 || !slices.Equal(edit.Old.Values, edit.New.Values)
	}
	return edit.Old.TTL == e.TTL && (!hasProperties(e.Type) || slices.Equal(edit.Old.Properties, e.properties()))
}

func (z *zone) send(ctx context.Context, request *batch) (*batch, error) {
	if len(request.Deletes)+len(request.Patches)+len(request.Posts) == 0 {
		return request, nil
	}
	body, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	if err := pace.Wait(ctx, z.batches, z.api.requests); err != nil {
		return nil, err
	}
	answer, err := call[batch](ctx, z.api, http.MethodPost, batchPath(z.id), body)
	if err != nil {
		return nil, err
	}
	return &answer.Result, nil
}
