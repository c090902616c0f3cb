package controller

import (
	"context"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// In a zone that is not atomic, a change can stop between two steps. The zone's halfway map keeps
// what was attempted until it is known to have been done or has been taken back.

// takeBack undoes the steps of a change that will not be finished.
func (r *round) takeBack(ctx context.Context, it *item) error {
	if r.halfway[it.name] == nil {
		return nil
	}
	undo := *it
	undo.abandon = true
	return r.process(ctx, []*item{&undo}, 0)
}

// endHalfway closes the books on an unfinished change, which may have begun to move a rival's mark.
func (z *zone) endHalfway(name string) {
	if _, unfinished := z.halfway[name]; unfinished {
		delete(z.halfway, name)
		z.c.planner.RivalHosts(world{z}, name, func(host string) { z.enqueue(host, cause{}) })
	}
}

func (z *zone) forgetHalfway(name string) {
	z.c.mu.Lock()
	defer z.c.mu.Unlock()
	delete(z.halfway, name)
}

// noteAttempt remembers what a failed write may have done.
func (z *zone) noteAttempt(batch []*item, f *failure) {
	z.c.mu.Lock()
	defer z.c.mu.Unlock()
	for _, it := range batch {
		if it.undoing {
			continue
		}
		if change := it.result.Change; !f.clean || !z.info.Atomic {
			it.sent = &change
		}
		for _, edit := range it.result.Change.Edits {
			if !z.info.Atomic && (edit.New == nil || edit.Old == nil && !edit.Ownership) {
				z.halfway[it.name] = noteEdit(z.halfway[it.name], edit)
			}
		}
		z.confirm(it.name)
	}
}

// noteEdit adds edit to edits, unless the like is there already.
func noteEdit(edits []endpoint.Edit, edit endpoint.Edit) []endpoint.Edit {
	if slices.ContainsFunc(edits, func(e endpoint.Edit) bool {
		return e.Key() == edit.Key() && (e.New == nil) == (edit.New == nil) && (e.New == nil || slices.Equal(e.New.Values, edit.New.Values))
	}) {
		return edits
	}
	return append(edits, edit)
}

// planUndo replaces the item's change with one that takes back steps of an unfinished one, if
// there is need: to keep a mark from laying claim to a record that someone else has made since or,
// once the change is abandoned, to bring back the records that made way for it.
func (z *zone) planUndo(it *item) bool {
	attempted := z.halfway[it.name]
	if attempted == nil {
		return false
	}
	goesOn := slices.ContainsFunc(it.result.Change.Edits, func(e endpoint.Edit) bool { return e.Old == nil && !e.Ownership })
	undo := z.c.planner.Undo(world{z}, it.name, attempted, it.abandon || !goesOn)
	if undo == nil {
		if it.abandon {
			delete(z.halfway, it.name)
		}
		return false
	}
	it.result.Change = endpoint.Change{Name: it.name, Owner: it.result.Change.Owner, Resource: it.result.Change.Resource, Edits: undo}
	return true
}

// confirm forgets the attempted creations that the mirror shows to have happened. From then on the
// record is ours, whatever anyone does to it, and what made way for it need not come back.
func (z *zone) confirm(name string) {
	attempted := z.halfway[name]
	for _, edit := range attempted {
		if edit.New == nil {
			continue
		}
		if set := z.mirror.find(edit.Key()); set != nil && slices.ContainsFunc(set.Values, func(v string) bool { return slices.Contains(edit.New.Values, v) }) {
			z.halfway[name] = slices.DeleteFunc(slices.Clone(z.halfway[name]), func(e endpoint.Edit) bool { return e.New == nil || e.Key() == edit.Key() })
		}
	}
}
