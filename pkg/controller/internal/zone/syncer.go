package zone

import (
	"context"
	"slices"
	"time"

	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/queue"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/recovery"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/writer"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

// readmitAfter is how soon a name is tried again that has to wait for a call which timed out.
const readmitAfter = time.Second

// syncer takes batches from the zone's queue and from its retry lane, makes an attempt on each, and
// puts back the names that are not done. It belongs to the worker's goroutine.
type syncer struct {
	zone       *Zone
	writer     *writer.Writer
	unfinished *writer.Unfinished
	batchSize  writer.BatchSize
	settler    *settler
	// inHand are the items of the attempt in progress.
	inHand []*item
	// room is the memory of the last batch's items. It serves the next batch too, while names are in line.
	room  []item
	rests rests
	// answered counts the writes that the zone has taken, or has failed for a reason that is not the whole zone's.
	answered int
}

func newSyncer(z *Zone) *syncer {
	options := writer.Options{Mode: z.env.WriteMode, Lease: z.env.Lease, OnWritten: z.reader.Wrote}
	return &syncer{
		zone:       z,
		writer:     writer.New(z.remote, z.calls, z.mirror, options),
		unfinished: writer.NewUnfinished(z.mirror),
		settler:    newSettler(z),
		rests:      rests{},
	}
}

// syncFresh works on one batch from the queue. An error is the zone's, and not any one name's.
func (s *syncer) syncFresh(ctx context.Context) error {
	z := s.zone
	items := s.admit(z.queue.Take(s.batchSize.Next(time.Now())))
	err := s.try(ctx, items, nil)

	var unfinished []queue.Entry
	for _, it := range items {
		switch it.progress {
		case open:
			unfinished = append(unfinished, it.Entry)
		case needsListing:
			z.queue.Park(it.Entry)
		case postponed:
			z.queue.Delay(it.Entry, time.Now().Add(readmitAfter))
		default:
			z.queue.Done(it.Name)
		}
	}
	z.queue.PutBack(unfinished)
	s.afterSettling(items)
	clear(s.room)
	if z.queue.Counts().InLine == 0 {
		s.room = nil
	}
	return err
}

// admit returns the items of the entries that are to be planned now, and deals with the others.
func (s *syncer) admit(entries []queue.Entry) []*item {
	z := s.zone
	if len(s.room) != len(entries) {
		s.room = make([]item, len(entries))
	}
	items := make([]*item, 0, len(entries))
	for i, entry := range entries {
		if until, held := s.rests.hold(entry.Name, time.Now()); held {
			z.queue.Delay(entry, until)
			continue
		}
		switch {
		case z.awaitsParent(entry.Name):
			z.queue.Done(entry.Name)
		case z.retries.Admit(entry):
			s.room[i].Entry = entry
			items = append(items, &s.room[i])
		case entry.ClaimChanged && entry.Unwitnessed:
			// It stays in the queue, so that the guard does not count without it.
			z.queue.Delay(entry, time.Now().Add(readmitAfter))
		default:
			z.queue.Done(entry.Name)
		}
	}
	return items
}

// retry works on the next group of the retry lane. An error is the zone's.
func (s *syncer) retry(ctx context.Context) error {
	lane := s.zone.retries
	group := lane.Take()
	var items []*item
	for _, member := range group.Members {
		items = append(items, &item{Entry: member.Entry})
	}
	members := slices.Clone(group.Members)
	err := s.try(ctx, items, group)

	var again, afterListing, later []recovery.Member
	for i, it := range items {
		members[i].Entry = it.Entry
		switch it.progress {
		case open:
			again = append(again, members[i])
		case needsListing:
			afterListing = append(afterListing, members[i])
		case postponed:
			later = append(later, members[i])
		case stepDone:
			s.stepDone(group, it)
		}
	}
	if again != nil {
		lane.Return(group.Part(again))
	}
	if afterListing != nil {
		lane.AwaitListing(group.Part(afterListing))
	}
	if later != nil {
		lane.Postpone(group.Part(later), time.Now().Add(readmitAfter))
	}
	s.afterSettling(items)
	return err
}

func (s *syncer) stepDone(group *recovery.Group, it *item) {
	refusals, done := s.zone.retries.StepDone(group, time.Now())
	s.settler.refuse(it, refusals[it.Name])
	if done {
		s.zone.replan(it.Name)
	}
}

// try makes one attempt. The group is nil for fresh names.
func (s *syncer) try(ctx context.Context, items []*item, group *recovery.Group) error {
	s.inHand = items
	defer func() { s.inHand = nil }()
	a := attempt{
		zone: s.zone, writer: s.writer, unfinished: s.unfinished, batchSize: &s.batchSize, settler: s.settler,
		method: methodOf(group),
	}
	failure, err := a.run(ctx, items)
	if failure != nil {
		err = s.recover(ctx, having(items, failed), group, failure)
	}
	if a.sent && err == nil {
		s.answered++
	}
	return err
}

func methodOf(group *recovery.Group) method {
	switch {
	case group == nil:
		return method{}
	case group.Undoes():
		return method{undo: true, skip: group.Skip()}
	default:
		probe := group.State() == recovery.Probing
		return method{probe: probe, fallback: probe || group.State() == recovery.Fallback, skip: group.Skip()}
	}
}

// afterSettling does what has to wait until the settled names have left the queue and the retry lane.
func (s *syncer) afterSettling(items []*item) {
	env := s.zone.env
	for _, it := range having(items, settled) {
		claimants := it.view.claimants
		if slices.ContainsFunc(claimants, func(c plan.Claimant) bool { return c.Standing == plan.Left }) {
			env.Hooks.DeletionDealtWith(it.Name)
		}
		if !env.SinglePass {
			s.rests.planned(it.Name, len(claimants), time.Now())
		}
	}
}
