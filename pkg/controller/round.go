package controller

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// maxRound bounds how long planning holds the lock, and how much a zone that is not atomic can leave half done.
const maxRound = 500

// item is a dirty name for the length of a round.
type item struct {
	name string
	cause
	result plan.Result
	holder string

	// read is what has been read for it by name, beginning at readAt.
	read   []query
	readAt time.Time
	// fallback: try the fallback ownership name. abandon: take back what was done of its change.
	// undoing: its result does just that.
	fallback, abandon, undoing bool
	// skip are the set identifiers to leave out, in an item that tries one part of a change. Such an
	// item does not settle its name, and notes in refusal how it failed.
	skip    []plan.Unit
	refusal *plan.Problem
	// firstFailure is what came of the usual ownership name.
	firstFailure error
	// sent is a change that may have taken effect though no success was heard.
	sent *endpoint.Change
}

// round is one batch of a zone's dirty names, and all the retries that it takes.
type round struct {
	*zone
	// trouble weighs the failures since the last success.
	trouble int
	// overflow is the size of the first batch, if the names taken did not all fit into it.
	overflow int
}

// scratch is memory that one round leaves to the next, for as long as the queue lasts.
type scratch struct {
	changes []endpoint.Change
	touched map[string]bool
}

// changesOf returns the changes of a batch, which are valid until the next call.
func (s *scratch) changesOf(batch []*item) []endpoint.Change {
	s.changes = slices.Grow(s.changes[:0], len(batch))
	for _, it := range batch {
		s.changes = append(s.changes, it.result.Change)
	}
	return s.changes
}

// sync works one round. Names that it does not finish go back into the queue.
func (z *zone) sync(ctx context.Context) error {
	z.c.mu.Lock()
	items := z.queue.take(z.appetite)
	z.c.mu.Unlock()

	r := round{zone: z}
	err := r.process(ctx, items, 0)

	z.c.mu.Lock()
	defer z.c.mu.Unlock()
	z.queue.putBack(items)
	// Planning more than a batch holds is wasted, since the rest is planned again.
	if z.growth = min(2*z.growth, maxRound); r.overflow > 0 {
		z.appetite, z.growth = r.overflow, 1
	}
	z.appetite = min(z.appetite+z.growth, maxRound)
	if z.queue.empty() {
		z.scratch = scratch{}
	}
	return err
}

// process plans items and writes one batch of them. An error is the zone's, not any one name's.
func (r *round) process(ctx context.Context, items []*item, tries int) error {
	items, err := r.plan(ctx, items)
	if err != nil {
		return err
	}
	batch := r.pack(items)
	if len(batch) < len(items) && r.overflow == 0 {
		r.overflow = len(batch)
	}
	if (!r.info.Conditional || !r.info.Atomic) && !r.c.opts.DryRun {
		version, planned := r.version, batch
		if batch, err = r.freshen(ctx, batch); err != nil {
			return err
		}
		if r.version != version {
			return r.process(ctx, planned, tries)
		}
	}
	if len(batch) == 0 {
		return nil
	}
	return r.write(ctx, batch, tries)
}

// plan gives each item its result. It settles those that need no write, and returns the others.
func (z *zone) plan(ctx context.Context, items []*item) ([]*item, error) {
	z.c.mu.Lock()
	defer z.c.mu.Unlock()
	items = slices.DeleteFunc(slices.Clone(items), func(it *item) bool {
		// The parent may hold the apex's ownership record, and marks the name again once it is read.
		parent := it.name == z.info.Name && z.parent() != nil && z.parent().active && !z.parent().tried
		return parent && z.queue.done(it.name)
	})
	if err := z.draw(ctx, items); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(items, func(it *item) bool {
		if it.undoing = z.planUndo(it); it.undoing {
			return false
		}
		if it.abandon {
			return true
		}
		if len(it.result.Change.Edits) == 0 || z.backsOff(it) {
			z.settle(it, nil)
			return true
		}
		return false
	}), nil
}

// draw runs the planner over items. It releases the lock while the provider normalises.
func (z *zone) draw(ctx context.Context, items []*item) (err error) {
	c := z.c
	// In order of name, each item's sets are found again in one pass.
	items = slices.SortedFunc(slices.Values(items), func(a, b *item) int { return strings.Compare(a.name, b.name) })
	drafts, wanted := make([]*plan.Draft, len(items)), make([]endpoint.Record, 0, len(items))
	for i, it := range items {
		drafts[i] = c.planner.Draft(world{z}, plan.Request{
			Name: it.name, Release: z.released(it.name), Fallback: it.fallback, Skip: it.skip,
			Adopt: c.mode.adopt != nil, AdoptFrom: c.mode.adoptFrom,
		})
		for _, claimant := range drafts[i].Learned {
			c.remember(it.name, claimant)
		}
		wanted = append(wanted, drafts[i].Wanted()...)
	}
	if wanted, err = z.normalize(ctx, wanted); err != nil {
		return fmt.Errorf("cannot learn how records would be stored: %w", err)
	}
	for i, it := range items {
		for len(wanted) > 0 && wanted[0].Name < it.name {
			wanted = wanted[1:]
		}
		end := 0
		for end < len(wanted) && wanted[end].Name == it.name {
			end++
		}
		it.result, it.holder = drafts[i].Finish(wanted[:end:end]), drafts[i].Holder()
	}
	return nil
}

// normalize returns wanted as the zone would store it, in order of name.
func (z *zone) normalize(ctx context.Context, wanted []endpoint.Record) ([]endpoint.Record, error) {
	normalizer, ok := z.remote.(provider.Normalizer)
	if !ok || len(wanted) == 0 {
		for i := range wanted {
			wanted[i].Properties = nil
		}
		return wanted, nil
	}
	z.c.mu.Unlock()
	defer z.c.mu.Lock()
	err := z.c.call(ctx, &z.deadline, OperationNormalize, func(ctx context.Context) (err error) {
		wanted, err = normalizer.Normalize(ctx, wanted)
		return err
	})
	slices.SortStableFunc(wanted, func(a, b endpoint.Record) int { return strings.Compare(a.Name, b.Name) })
	return wanted, err
}

// pack returns as many of items as one call may hold. No two touch the same name, and one that has
// been refused before goes alone.
func (z *zone) pack(items []*item) []*item {
	if len(items) <= 1 || z.refused[items[0].name] > 0 {
		return items[:min(1, len(items))]
	}
	if clear(z.touched); z.touched == nil {
		z.touched = make(map[string]bool, 2*len(items))
	}
	batch := make([]*item, 0, len(items))
	var queries []query
	for _, it := range items {
		queries = queriesFor(queries, &it.result.Change)
		if z.refused[it.name] > 0 || slices.ContainsFunc(queries, func(q query) bool { return z.touched[q.name] }) {
			continue
		}
		for _, q := range queries {
			z.touched[q.name] = true
		}
		batch = append(batch, it)
	}
	return batch[:z.info.Fit(z.changesOf(batch))]
}

// freshen sees to it that a batch rests on a fresh read. It reads a few names itself; any more it
// parks until the next listing. It returns the items that may be written.
func (z *zone) freshen(ctx context.Context, batch []*item) ([]*item, error) {
	var fresh, stale []*item
	var queries []query
	for _, it := range batch {
		if it.listing <= z.listing && time.Since(z.listedAt) < freshFor {
			fresh = append(fresh, it)
			continue
		}
		if time.Since(it.readAt) >= freshFor {
			it.read = nil
		}
		stale = append(stale, it)
		queries = append(queries, it.unread()...)
	}
	if _, reads := z.remote.(provider.NameReader); reads && len(stale) == 1 || z.few(queries) {
		for _, it := range stale {
			it.read = append(it.read, it.unread()...)
		}
		err := z.read(ctx, queries)
		for _, it := range stale {
			if len(queries) > 0 {
				it.readAt = time.Now()
			}
		}
		return batch, err
	}
	z.c.mu.Lock()
	defer z.c.mu.Unlock()
	for _, it := range stale {
		z.queue.park(it)
	}
	return fresh, nil
}

func (it *item) unread() []query {
	return slices.DeleteFunc(queriesFor(nil, &it.result.Change), func(q query) bool { return slices.Contains(it.read, q) })
}
