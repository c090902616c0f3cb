package google

import (
	"context"
	"slices"
	"time"

	dns "google.golang.org/api/dns/v1"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

const (
	// noHistory is the cursor of a zone whose list of changes is empty or may not be read.
	noHistory = "none"
	// A zone that is further behind than this many changes or sets is cheaper to list.
	maxChangesBehind = 100
	maxSetsBehind    = 10_000
	changesPerPage   = 20
	// historyTimeout keeps a list of changes that hangs from using up the time of a listing.
	historyTimeout = 10 * time.Second
)

// cursorOf includes the time, because a zone that is deleted and made again numbers its changes anew.
func cursorOf(change *dns.Change) string { return change.Id + "@" + change.StartTime }

func (z *zone) changes(ctx context.Context, most int) *dns.ChangesListCall {
	return z.api.Changes.List(z.cfg.Project, z.name).Context(ctx).
		SortBy("changeSequence").SortOrder("descending").MaxResults(int64(most))
}

// cursors returns the cursors of the latest changes, newest first. It returns none if the list of
// changes cannot be read. That is no error, since the zone can be listed instead.
func (z *zone) cursors(ctx context.Context, most int) []string {
	ctx, cancel := context.WithTimeout(ctx, historyTimeout)
	defer cancel()
	page, err := read(ctx, z.Provider, z.changes(ctx, most).Fields("changes(id,startTime)").Do)
	if err != nil {
		return nil
	}
	cursors := make([]string, len(page.Changes))
	for i, change := range page.Changes {
		cursors[i] = cursorOf(change)
	}
	return cursors
}

func (z *zone) newest(ctx context.Context) string {
	if cursors := z.cursors(ctx, 1); len(cursors) > 0 {
		return cursors[0]
	}
	return noHistory
}

func (z *zone) Since(ctx context.Context, cursor string) (provider.Delta, error) {
	cursors := z.cursors(ctx, maxChangesBehind)
	behind := slices.Index(cursors, cursor)
	switch behind {
	case -1:
		return provider.Delta{Relist: true}, ctx.Err()
	case 0:
		return provider.Delta{Cursor: cursor}, nil
	}

	var missed []*dns.Change
	call := z.changes(ctx, min(behind, changesPerPage))
	for sets := 0; sets <= maxSetsBehind; {
		page, err := read(ctx, z.Provider, call.Do)
		if err != nil {
			return provider.Delta{Relist: true}, ctx.Err()
		}
		for _, change := range page.Changes {
			missed = append(missed, change)
			sets += len(change.Additions) + len(change.Deletions)
			if cursorOf(change) == cursors[behind-1] {
				return replay(missed), nil
			}
		}
		if page.NextPageToken == "" {
			break
		}
		call.PageToken(page.NextPageToken)
	}
	return provider.Delta{Relist: true}, nil
}

// replay turns changes, newest first, into steps.
func replay(changes []*dns.Change) provider.Delta {
	delta := provider.Delta{Cursor: cursorOf(changes[0])}
	step := func(sets []*dns.ResourceRecordSet, removed bool) {
		for _, set := range sets {
			if len(set.Rrdatas) == 0 { // a routing policy has no values to add or remove
				delta.Reread = append(delta.Reread, endpoint.FoldName(set.Name))
			} else {
				delta.Steps = append(delta.Steps, provider.Step{Record: decode(set), Removed: removed})
			}
		}
	}
	for _, change := range slices.Backward(changes) {
		step(change.Deletions, true)
		step(change.Additions, false)
	}
	slices.Sort(delta.Reread)
	delta.Reread = slices.Compact(delta.Reread)
	return delta
}
