package plan

import "github.com/hostmaster-dns/hostmaster/endpoint"

// Standing is how far a claimant wants a name.
type Standing uint8

// The standings.
const (
	// Active wants the name at its targets.
	Active Standing = iota
	// Paused keeps what is published and asks for nothing. Its claim is the last good one, if any.
	Paused
	// Leaving was seen to give the name up, and keeps it like Paused for a little longer.
	Leaving
	// Left was seen to give the name up, so the name may be deleted.
	Left
	// Lapsed has been without an address for too long to keep the name.
	Lapsed
)

// String returns the standing as one word in lower case.
func (s Standing) String() string {
	return [...]string{"active", "paused", "leaving", "left", "lapsed"}[s]
}

// Claimant is one object's stake in one unit of a name.
type Claimant struct {
	// Claim is the object's own claim if the name is among its Names. If the name comes from the
	// object's Records, it is a copy narrowed to the unit: SetIdentifier is the unit's, Records has
	// just the unit's sets, Targets is the sorted union of their values, TTL and Properties are
	// those of the first set, and Problem is the object's or a set's.
	*endpoint.Claim
	Family   endpoint.Family
	Standing Standing
	// Addressless is set while the object has no targets, though it is understood.
	Addressless bool
	// Unknown is set if the object may have had targets that were never seen, before a restart.
	Unknown bool
	// Inferred is set if Targets did not come from the object, but from what the zone suggests it had.
	Inferred bool
	// Proven is set once the object's targets have been seen published at a name whose ownership
	// record could also be another host's. It lasts when the targets change.
	Proven bool
	// Held is set on a holder that no ownership record names, so that it stays the holder when an
	// older object comes. Like Proven, it lasts when the object's claim changes.
	Held bool
}

// Unit returns the unit that c asks for. In a zone without set identifiers, c competes for the unit
// of that family that has none.
func (c Claimant) Unit() Unit { return Unit{SetIdentifier: c.Extras().SetIdentifier, Family: c.Family} }

// Keeps reports whether c stands in the way of the unit's deletion.
func (c Claimant) Keeps() bool { return c.Standing <= Leaving }
