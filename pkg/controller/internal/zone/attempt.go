package zone

import (
	"context"
	"slices"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/reader"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/writer"
)

// attempt plans some names, settles those that need no write, and writes one batch of the others.
// It notes in each item what has become of it.
type attempt struct {
	zone       *Zone
	writer     *writer.Writer
	unfinished *writer.Unfinished
	batchSize  *writer.BatchSize
	settler    *settler
	method     method
	// sent is set once a batch has gone to the writer.
	sent bool
}

// run returns the failure of the write, if it failed, or an error if the zone could not be read.
func (a *attempt) run(ctx context.Context, items []*item) (*writer.Failure, error) {
	batch, err := a.prepare(ctx, items)
	if err != nil {
		return nil, err
	}
	// A deletion that is out of date would cause an outage, so it is planned again. Any other change
	// goes out, and the next one corrects it.
	batch = slices.DeleteFunc(batch, func(it *item) bool {
		return it.purpose == toPublish && onlyDeletes(&it.change) && a.outdated(it)
	})
	if len(batch) == 0 {
		return nil, nil
	}
	a.sent = true
	failure := a.write(ctx, batch)
	for _, it := range batch {
		if failure != nil {
			it.progress = failed
		} else {
			a.written(it)
		}
	}
	return failure, nil
}

// outdated reports whether the claims on a name have changed since it was planned. It is not enough
// that the name is in the queue, because one from the retry lane may have been there before.
func (a *attempt) outdated(it *item) bool {
	return a.zone.queue.Waiting(it.Name) && !slices.Equal(it.view.claimants, a.zone.env.Claims.Claimants(it.Name))
}

// prepare returns a batch whose plans rest on a recent enough read.
func (a *attempt) prepare(ctx context.Context, items []*item) ([]*item, error) {
	for {
		ready, err := a.plan(ctx, items)
		if err != nil {
			return nil, err
		}
		if len(ready) == 0 {
			a.batchSize.NothingToSend(len(items))
			return nil, nil
		}
		batch := a.pack(ready)
		drifts := a.zone.reader.Drifts()
		if err := a.ensureRecentRead(ctx, batch); err != nil {
			return nil, err
		}
		items = having(batch, open)
		if a.zone.reader.Drifts() == drifts {
			return items, nil
		}
	}
}

// plan returns the items that have something to write.
func (a *attempt) plan(ctx context.Context, items []*item) ([]*item, error) {
	z := a.zone
	plans := make([]*Planned, 0, len(items))
	for _, it := range items {
		if z.reader.Doubts(it.Name) && a.matters(it.Name) {
			it.progress = needsListing
			continue
		}
		it.Request = z.newRequest(it.Name)
		it.Request.Fallback = a.method.fallback
		it.Request.Skip = a.method.skip
		plans = append(plans, &it.Planned)
	}
	if err := z.plan(ctx, plans); err != nil {
		return nil, err
	}
	for _, it := range having(items, open) {
		a.chooseChange(it)
		inFlight := func(edit endpoint.Edit) bool { return z.retries.InFlight(edit.Key().Name) }
		if it.progress == open && slices.ContainsFunc(it.change.Edits, inFlight) {
			it.progress = postponed
		}
	}
	return having(items, open), nil
}

// matters reports whether a name is worth a listing even if there is nothing to write for it.
func (a *attempt) matters(name string) bool {
	z := a.zone
	return z.env.Claims.Claimed(name) || z.retries.Troubled(name) || z.env.Guard.Knows(z.place(name))
}

// chooseChange decides what is sent for a planned item, or ends the work on it.
func (a *attempt) chooseChange(it *item) {
	planned := &it.Result.Change
	if a.zone.env.OnlyReleased && it.Request.Release == nil {
		planned.Edits = nil
	}
	if undo := a.undoEdits(it); undo != nil {
		it.change = withEdits(planned, undo)
		it.purpose = toUndo
		return
	}
	it.change = *planned
	it.purpose = toPublish
	switch {
	case len(planned.Edits) == 0 && a.method.skip == nil:
		a.finishChange(it.Name)
		a.settler.settle(it, nil)
	case a.method.undo:
		a.finishChange(it.Name)
		it.progress = stepDone
	case len(planned.Edits) == 0:
		it.progress = stepDone
	case a.settler.postponesRepair(it):
		a.settler.settle(it, nil)
	case a.method.probe && len(newFallbacks(planned)) > 0:
		it.change = withEdits(planned, newFallbacks(planned))
		it.purpose = toProbe
	}
}

// undoEdits returns the edits that take back an unfinished change. If the change is still wanted, they
// only remove our ownership record from a record that someone else has created meanwhile.
func (a *attempt) undoEdits(it *item) []endpoint.Edit {
	attempted := a.unfinished.Attempted(it.Name)
	if attempted == nil {
		return nil
	}
	abandoned := a.method.undo || !slices.ContainsFunc(it.Result.Change.Edits, writer.CreatesRecord)
	return a.zone.env.Planner().Undo(&it.view, it.Name, attempted, abandoned)
}

// finishChange forgets an unfinished change. It may have begun to move the ownership record of
// another host, which is planned again for that reason.
func (a *attempt) finishChange(name string) {
	if a.unfinished.Forget(name) {
		a.zone.env.Planner().RivalHosts(a.zone.view(), name, a.zone.replan)
	}
}

// pack returns as many of the items as one call may hold. No two of them touch the same name, and
// names that have failed before are kept apart from those that have not.
func (a *attempt) pack(items []*item) []*item {
	troubled := func(it *item) bool { return a.zone.retries.Troubled(it.Name) }
	if untroubled := slices.DeleteFunc(slices.Clone(items), troubled); len(untroubled) > 0 {
		items = untroubled
	}
	items = items[:min(len(items), a.batchSize.Next(time.Now()))]

	var batch []*item
	touched := make(map[string]bool, 2*len(items))
	for _, it := range items {
		queries := reader.QueriesFor(&it.change)
		if slices.ContainsFunc(queries, func(q reader.Query) bool { return touched[q.Name] }) {
			continue
		}
		for _, q := range queries {
			touched[q.Name] = true
		}
		batch = append(batch, it)
	}
	fitting := a.zone.Info.Fit(changesOf(batch))
	a.batchSize.Sent(fitting, len(batch))
	return batch[:fitting]
}

func (a *attempt) write(ctx context.Context, batch []*item) *writer.Failure {
	if failure := a.writer.Write(ctx, changesOf(batch)); failure != nil {
		return failure
	}
	if probe := batch[0]; probe.purpose == toProbe {
		return a.writer.Write(ctx, []endpoint.Change{removalOf(&probe.change)})
	}
	return nil
}

// written deals with an item whose change the zone has taken.
func (a *attempt) written(it *item) {
	a.finishChange(it.Name)
	switch {
	case it.purpose == toUndo && !a.method.undo:
		// It stays open, for its planned change to follow.
	case it.purpose != toPublish:
		it.progress = stepDone
	case a.method.skip != nil:
		a.zone.retries.Accepted()
		a.settler.report(it, &it.change)
		it.progress = stepDone
	default:
		a.zone.retries.Accepted()
		a.settler.settle(it, &it.change)
	}
}
