// Package reader keeps the mirror of one zone up to date, by the cheapest means that the zone has,
// and knows how far the mirror can be trusted.
package reader

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/call"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/mirror"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// RecentFor is how long a read may be written on, in a zone that cannot check that it still holds.
const RecentFor = 10 * time.Second

// Drift is a name at which a read has found something else than the mirror had.
type Drift struct {
	Name   string
	Before []endpoint.Record
	// Doubtful is set if a listing has lost a set at the name, and no other has agreed yet.
	Doubtful bool
}

// Reader belongs to one goroutine, except for [Reader.ListingsBegun].
type Reader struct {
	zone    provider.Zone
	info    provider.ZoneInfo
	calls   *call.Caller
	mirror  *mirror.Mirror
	onDrift func(Drift)

	listingsBegun atomic.Uint32
	latest        Listing
	// unconfirmed is a listing that had lost much of the zone, and waits for another to agree.
	unconfirmed *mirror.Mirror
	// doubted are the names that may not be as the mirror has them.
	doubted map[string]bool
	drifts  int

	cursor string
	// written has a name from each of our writes since the cursor, which the zone's history must show.
	written map[string]bool
}

// Listing describes the listing that the mirror rests on.
type Listing struct {
	// Number counts from 1. It is zero if there has been no listing.
	Number uint32
	At     time.Time
	// First is set if no earlier listing could be compared with it.
	First bool
	// LostSets is set if it lacked record sets that we knew of, in a zone whose writes have no conditions.
	LostSets bool
}

// Recent reports whether the listing may still be written on.
func (l Listing) Recent() bool { return time.Since(l.At) < RecentFor }

// New returns a reader that fills m, and calls onDrift for each difference that it finds from then on.
func New(zone provider.Zone, calls *call.Caller, m *mirror.Mirror, onDrift func(Drift)) *Reader {
	return &Reader{
		zone: zone, info: zone.Info(), calls: calls, mirror: m, onDrift: onDrift,
		doubted: map[string]bool{}, written: map[string]bool{},
	}
}

// ListingsBegun returns the number of the latest listing that has begun. Any goroutine may ask.
func (r *Reader) ListingsBegun() uint32 { return r.listingsBegun.Load() }

// Latest returns the last listing that was accepted.
func (r *Reader) Latest() Listing { return r.latest }

// Drifts counts the differences found so far. A plan that is older than a rise of it may be wrong.
func (r *Reader) Drifts() int { return r.drifts }

// Doubt notes that a name may not be as the mirror has it, until it is read again.
func (r *Reader) Doubt(name string) { r.doubted[name] = true }

// Doubts reports whether a name may not be as the mirror has it.
func (r *Reader) Doubts(name string) bool { return r.doubted[name] }

// Tracks reports whether the zone can tell what changed without a listing.
func (r *Reader) Tracks() bool {
	_, tracks := r.zone.(provider.Tracker)
	return tracks
}

// Wrote notes a confirmed write of ours at name.
func (r *Reader) Wrote(name string) {
	// A zone that watches itself answers from what it has heard so far, which may not include our last write.
	if _, watches := r.zone.(provider.Watcher); r.Tracks() && !watches {
		r.written[name] = true
	}
}

func (r *Reader) drifted(drift Drift) {
	r.drifts++
	r.onDrift(drift)
}

// CatchUp brings the mirror up to date from the zone's history. It reports false, and changes
// nothing, if that takes a listing.
func (r *Reader) CatchUp(ctx context.Context) (ok bool, err error) {
	tracker, tracks := r.zone.(provider.Tracker)
	if !tracks {
		return false, nil
	}
	var delta provider.Delta
	err = r.calls.Do(ctx, call.Since, func(ctx context.Context) (err error) {
		delta, err = tracker.Since(ctx, r.cursor)
		return err
	})
	if err != nil {
		return false, fmt.Errorf("cannot read the zone: %w", err)
	}
	queries := make([]Query, len(delta.Reread))
	for i, name := range delta.Reread {
		queries[i] = Query{Name: name}
	}
	if delta.Relist || !r.Few(queries) || !r.showsOurWrites(delta) {
		return false, nil
	}
	r.replay(delta.Steps)
	if err := r.Read(ctx, queries); err != nil {
		return false, err
	}
	r.cursor = delta.Cursor
	if r.info.Conditional {
		// Elsewhere a doubt may be about a listing, of which the history says nothing.
		r.doubted = map[string]bool{}
	}
	return true, nil
}

// showsOurWrites is false for the history of a zone that was restored from a backup and has been
// written to since. Such a history does not lead from our mirror to the zone.
func (r *Reader) showsOurWrites(delta provider.Delta) bool {
	for _, step := range delta.Steps {
		delete(r.written, step.Record.Name)
	}
	for _, name := range delta.Reread {
		delete(r.written, name)
	}
	return len(r.written) == 0
}

func (r *Reader) replay(steps []provider.Step) {
	before := map[string][]endpoint.Record{}
	for _, step := range steps {
		name := step.Record.Name
		if _, seen := before[name]; !seen {
			before[name] = r.mirror.Records(name)
		}
		r.mirror.Replay(step)
	}
	for name, sets := range before {
		if !slices.EqualFunc(sets, r.mirror.Records(name), identical) {
			r.drifted(Drift{Name: name, Before: sets})
		}
	}
}

func identical(a, b endpoint.Record) bool { return a.Equal(&b) && a.Token == b.Token }
