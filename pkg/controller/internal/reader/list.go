package reader

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/call"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/mirror"
)

// A listing has lost much if it is empty, or lacks at least muchCount names and over muchPercent of all.
const (
	muchCount   = 5
	muchPercent = 30
)

// UnconfirmedError says that a listing was not accepted, because it had lost much of the zone.
// A plugin that fails to reach its service may well answer with an empty list.
type UnconfirmedError struct{ Known, Listed int }

func (e *UnconfirmedError) Error() string {
	return fmt.Sprintf("the zone had %d names and is now listed with %d; nothing is written until another listing agrees", e.Known, e.Listed)
}

// List reads the whole zone. The mirror changes only if that succeeds.
func (r *Reader) List(ctx context.Context) error {
	number := r.listingsBegun.Add(1)
	gathering := r.mirror.NewListing()
	var cursor string
	err := r.calls.Do(ctx, call.List, func(ctx context.Context) (err error) {
		cursor, err = r.zone.List(ctx, gathering.Add)
		return err
	})
	if err != nil {
		return fmt.Errorf("cannot read the zone: %w", err)
	}

	listing := gathering.Finish()
	first := r.latest.Number == 0
	var difference mirror.Difference
	if !first {
		difference = mirror.Compare(r.mirror, listing)
	}
	// A write that has conditions fails if the listing was wrong, so there any listing will do.
	confirmed := r.info.Conditional
	if !confirmed && lostMuch(r.mirror, difference) {
		if !r.agreesWithUnconfirmed(listing) {
			r.unconfirmed = listing
			return &UnconfirmedError{Known: r.mirror.Len(), Listed: listing.Len()}
		}
		confirmed = true
	}

	before := r.mirror.Accept(listing)
	r.latest = Listing{Number: number, At: time.Now(), First: first}
	r.cursor = cursor
	r.unconfirmed = nil
	r.written = map[string]bool{}
	r.doubted = map[string]bool{}
	for _, name := range difference.Changed {
		drift := Drift{Name: name, Before: before.Records(name)}
		if !confirmed && r.lostSet(drift.Before) {
			drift.Doubtful = true
			r.latest.LostSets = true
			r.Doubt(name)
		}
		r.drifted(drift)
	}
	return nil
}

func lostMuch(earlier *mirror.Mirror, difference mirror.Difference) bool {
	lost, all := difference.Vanished, earlier.Len()
	return lost > 0 && lost == all || lost >= muchCount && lost*100 > all*muchPercent
}

// agreesWithUnconfirmed reports whether a listing has lost nothing that the one before it showed.
func (r *Reader) agreesWithUnconfirmed(listing *mirror.Mirror) bool {
	if r.unconfirmed == nil {
		return false
	}
	for _, name := range mirror.Compare(r.unconfirmed, listing).Changed {
		for _, set := range r.unconfirmed.Records(name) {
			if listing.Find(set.Key()) == nil {
				return false
			}
		}
	}
	return true
}

// lostSet reports whether the mirror lacks any of the sets that it had before.
func (r *Reader) lostSet(before []endpoint.Record) bool {
	return slices.ContainsFunc(before, func(set endpoint.Record) bool { return r.mirror.Find(set.Key()) == nil })
}
