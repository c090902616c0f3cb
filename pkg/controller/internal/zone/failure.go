package zone

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/call"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/reader"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/recovery"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/writer"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// recover deals with a batch whose write has failed. If the fault is the zone's, it reopens the items
// and returns an error. Otherwise it hands them to the retry lane. The group is nil for fresh names.
func (s *syncer) recover(ctx context.Context, batch []*item, group *recovery.Group, failure *writer.Failure) error {
	for _, it := range batch {
		s.noteFailed(it, failure, len(batch) == 1)
	}
	tries := 0
	if group != nil {
		tries = group.Tries()
	}
	known, err := s.examine(ctx, batch, failure, tries)
	if err != nil {
		for _, it := range batch {
			it.progress = open
		}
		return err
	}

	deletionInDoubt := known.NeedsListing && failure.Phase == plan.PhaseMakeWay
	members := make([]recovery.Member, len(batch))
	for i, it := range batch {
		change := it.change
		members[i] = recovery.Member{Entry: it.Entry, Change: &change, Parts: it.Result.Parts, Gap: s.unfinished.Gap(it.Name, deletionInDoubt)}
	}
	if group == nil {
		group = recovery.NewGroup(members)
	} else {
		group = group.Part(members)
	}
	refusals := s.zone.retries.Failed(group, known, time.Now())
	for _, it := range batch {
		s.settler.refuse(it, refusals[it.Name])
	}
	return nil
}

// noteFailed remembers what a failed write may have done to a name.
func (s *syncer) noteFailed(it *item, failure *writer.Failure, alone bool) {
	z := s.zone
	z.env.Guard.Include(z.place(it.Name), it.Result.Unwitnessed, time.Now())
	if !failure.Clean || failure.Kind == provider.FailureConflict {
		for _, query := range reader.QueriesFor(&it.change) {
			z.reader.Doubt(query.Name)
		}
	}
	if it.purpose == toUndo {
		if alone && failure.Kind == provider.FailureRejected {
			s.unfinished.Forget(it.Name) // It cannot be undone, and must not block the name for good.
		}
		return
	}
	if !z.Info.Atomic {
		s.unfinished.Add(&it.Result.Change)
	}
	if !failure.Clean || !z.Info.Atomic {
		s.settler.mayHaveWritten(it.Result.Change)
	}
}

// examine finds out what it cheaply can about a failure. It returns an error if the fault is the zone's.
func (s *syncer) examine(ctx context.Context, batch []*item, failure *writer.Failure, tries int) (recovery.Failure, error) {
	z := s.zone
	known := recovery.Failure{Err: failure.Err, Kind: failure.Kind, InOwnership: failure.InOwnership, OwnershipAlone: !z.Info.Atomic}
	stopped := ctx.Err() != nil || errors.Is(failure.Err, writer.ErrLeaseOver)
	if stopped || failure.Kind == provider.FailureThrottled || failure.Kind == provider.FailureDenied {
		return known, fmt.Errorf("cannot write to the zone: %w", failure.Err)
	}
	timedOut := failure.Kind == provider.FailureUnknown && call.IsTimeout(failure.Err)
	if timedOut {
		s.batchSize.TimedOut(len(batch), time.Now())
	}
	conflict := failure.Kind == provider.FailureConflict
	switch {
	case timedOut && z.readsBeforeWriting():
		// The write may still take effect. This zone has no conditions, so a second write would not notice that.
		known.NeedsListing = true
		known.TimedOutAfter = max(failure.Took, time.Nanosecond)
	case conflict && len(batch) == 1 && tries == recovery.MaxConflicts-1:
		// A conflict that a cheap read has not resolved is worth one listing.
		known.NeedsListing = true
		known.Explained = true
	case conflict || !failure.Clean:
		drifts := z.reader.Drifts()
		upToDate, err := s.readCheaply(ctx, batch)
		if err != nil {
			return known, err
		}
		known.NeedsListing = !upToDate
		known.Explained = !upToDate || z.reader.Drifts() != drifts
	}
	return known, nil
}

// readCheaply reads again all that a batch rests on. It reports false if that would take a listing.
func (s *syncer) readCheaply(ctx context.Context, batch []*item) (upToDate bool, err error) {
	r := s.zone.reader
	var queries []reader.Query
	for _, it := range batch {
		queries = append(queries, reader.QueriesFor(&it.change)...)
	}
	switch {
	case r.Few(queries):
		return true, r.Read(ctx, queries)
	case s.zone.Info.Conditional:
		return r.CatchUp(ctx)
	default:
		return false, nil
	}
}

// progressOf counts the edits that were sent for a group, and those of them that the mirror shows.
func (s *syncer) progressOf(group *recovery.Group) (shown, all int) {
	for _, member := range group.Members {
		for _, edit := range member.Change.Edits {
			all++
			if s.zone.shows(edit) {
				shown++
			}
		}
	}
	return shown, all
}
