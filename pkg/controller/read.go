package controller

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

const (
	// freshFor is how long a read may be written on in a zone that cannot check it.
	freshFor = 10 * time.Second
	// Reading names one by one is preferred up to fewReads calls, or one for each page of a listing.
	fewReads     = 8
	namesPerPage = 500
)

// list reads the whole zone. The mirror changes only if that succeeds.
func (z *zone) list(ctx context.Context) error {
	c := z.c
	c.mu.Lock()
	z.listingsBegun++
	number, requested := z.listingsBegun, z.requested
	if len(z.queue.parked) > 0 || requested {
		z.listings.Reserve()
	}
	z.requested, z.mustCheck, z.mustList = false, false, true
	c.mu.Unlock()

	old, fresh, cursor := z.mirror, newMirror(len(z.mirror.names), z.mirror.stem), ""
	err := c.call(ctx, &z.deadline, OperationList, func(ctx context.Context) (err error) {
		cursor, err = z.remote.List(ctx, func(set endpoint.Record) { fresh.put(&set, old) })
		return err
	})
	if err != nil {
		return fmt.Errorf("cannot read the zone: %w", err)
	}
	var changed []string
	if z.loaded {
		changed = fresh.differences(old)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if !z.loaded && z.tried {
		z.touchKin()
	}
	z.mirror, z.cursor, z.loaded, z.mustList = fresh, cursor, true, false
	z.listing, z.listedAt, c.tally.stale = number, time.Now(), true
	z.checkAt = z.listedAt.Add(c.checkInterval())
	z.open = z.open || requested
	z.queue.unpark()
	for _, name := range changed {
		z.drifted(name, old.get(name))
	}
	return nil
}

// catchUp brings the mirror up to date.
func (z *zone) catchUp(ctx context.Context) error {
	c := z.c
	tracker, ok := z.remote.(provider.Tracker)
	if !ok {
		return z.list(ctx)
	}
	z.setMustCheck(false) // news that comes from here on needs another look
	var delta provider.Delta
	err := c.call(ctx, &z.deadline, OperationSince, func(ctx context.Context) (err error) {
		delta, err = tracker.Since(ctx, z.cursor)
		return err
	})
	queries := make([]query, len(delta.Reread))
	for i, name := range delta.Reread {
		queries[i] = query{name: name}
	}
	switch {
	case err != nil:
		z.setMustCheck(true)
		return fmt.Errorf("cannot read the zone: %w", err)
	case delta.Relist || !z.few(queries):
		return z.list(ctx)
	}
	z.replay(delta.Steps)
	if err := z.read(ctx, queries); err != nil {
		return err
	}
	z.cursor = delta.Cursor
	return nil
}

func (z *zone) setMustCheck(must bool) {
	z.c.mu.Lock()
	defer z.c.mu.Unlock()
	z.mustCheck = must
}

func (z *zone) replay(steps []provider.Step) {
	z.c.mu.Lock()
	defer z.c.mu.Unlock()
	before := newMirror(0, z.mirror.stem)
	for _, step := range steps {
		if _, seen := before.names[step.Record.Name]; !seen {
			before.names[step.Record.Name] = z.mirror.names[step.Record.Name]
		}
		z.mirror.replay(step)
	}
	for name, packed := range before.names {
		if packed == "" {
			delete(before.names, name)
		}
		if packed != z.mirror.names[name] {
			z.drifted(name, before.get(name))
		}
	}
}

// query is one call of [provider.NameReader.Read].
type query struct{ name, recordType string }

// queriesFor returns the reads that show all that a change rests on. It overwrites queries, which may be nil.
func queriesFor(queries []query, change *endpoint.Change) []query {
	queries = append(queries[:0], query{name: change.Name})
	add := func(name string) {
		if q := (query{name, endpoint.RecordTypeTXT}); name != change.Name && !slices.Contains(queries, q) {
			queries = append(queries, q)
		}
	}
	for _, edit := range change.Edits {
		add(edit.Key().Name)
	}
	for _, set := range change.Unchanged {
		add(set.Name)
	}
	return queries
}

// few reports whether the queries are a cheaper way to read than a listing.
func (z *zone) few(queries []query) bool {
	_, ok := z.remote.(provider.NameReader)
	return len(queries) == 0 || ok && len(queries) <= max(fewReads, len(z.mirror.names)/namesPerPage)
}

func (z *zone) read(ctx context.Context, queries []query) error {
	reader, _ := z.remote.(provider.NameReader)
	for _, q := range queries {
		var sets []endpoint.Record
		err := z.c.call(ctx, &z.deadline, OperationRead, func(ctx context.Context) (err error) {
			sets, err = reader.Read(ctx, q.name, q.recordType)
			return err
		})
		if err != nil {
			z.setMustCheck(true)
			return fmt.Errorf("cannot read %s: %w", q.name, err)
		}
		z.c.mu.Lock()
		packed, before := z.mirror.names[q.name], z.mirror.get(q.name)
		z.mirror.edit(q.name, func(set *endpoint.Record) bool { return q.recordType == "" || set.Type == q.recordType }, sets, z.mirror)
		if packed != z.mirror.names[q.name] {
			z.drifted(q.name, before)
		}
		z.c.mu.Unlock()
	}
	return nil
}
