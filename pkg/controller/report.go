package controller

import (
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

// The reasons that the loop adds to those of package plan.
const (
	// ReasonInvalid: the object cannot be understood, and keeps the records that it has.
	ReasonInvalid plan.Reason = "Invalid"
	// ReasonIgnored: a part of the object was left out.
	ReasonIgnored plan.Reason = "Ignored"
	// ReasonNoZone: no zone holds the name.
	ReasonNoZone plan.Reason = "NoZone"
	// ReasonRefused: the provider would not take the name's change.
	ReasonRefused plan.Reason = "Refused"
	// ReasonZoneUnavailable: the zone, or the list of zones, cannot be read or written.
	ReasonZoneUnavailable plan.Reason = "ZoneUnavailable"
	// ReasonDeletionHeld: the name would be deleted, but too many others would go with it.
	ReasonDeletionHeld plan.Reason = "DeletionHeld"
	// ReasonContested: another writer keeps changing the name back.
	ReasonContested plan.Reason = "Contested"
)

// Outcome is the kind of a [Report].
type Outcome string

// The outcomes.
const (
	// OutcomePublished: records were created or updated.
	OutcomePublished Outcome = "published"
	// OutcomeRemoved: records were deleted, and none written.
	OutcomeRemoved Outcome = "removed"
	// OutcomeRepaired: records that someone else had changed were put right.
	OutcomeRepaired Outcome = "repaired"
	// OutcomeOwnership: only ownership records were written or deleted.
	OutcomeOwnership Outcome = "ownership"
	// OutcomeProblem: a problem has appeared or changed.
	OutcomeProblem Outcome = "problem"
	// OutcomeCleared: a problem is over.
	OutcomeCleared Outcome = "cleared"
)

// Report is one thing that happened. It belongs to the receiver.
type Report struct {
	Outcome Outcome
	// Name is empty in a report about a whole object or a whole zone.
	Name string
	// Zone and ZoneID are empty in a report that concerns no zone. Zone is the apex or, where
	// there is none, the ID.
	Zone, ZoneID string
	// Resource is the object concerned, if any. UID is empty if it no longer exists or has none.
	Resource, UID string
	// Object is the type of that object, as its claim gave it. It is nil if no claim did.
	Object *endpoint.ObjectType

	// Change is what was written or, with DryRun, would have been.
	Change endpoint.Change
	DryRun bool
	// Latency is the time from the change of an object to the write, or zero if the write had another cause.
	Latency time.Duration

	// Problem is set for OutcomeProblem and OutcomeCleared.
	Problem plan.Problem
	// Standby is set if another replica leads, and reports the same. A replica that takes the lead
	// reports the standing problems again.
	Standby bool
}

// Operation is a method of the provider contract.
type Operation string

// The operations.
const (
	OperationZones     Operation = "zones"
	OperationList      Operation = "list"
	OperationSince     Operation = "since"
	OperationRead      Operation = "read"
	OperationNormalize Operation = "normalize"
	OperationApply     Operation = "apply"
)

// Call is one finished call of the provider.
type Call struct {
	Operation Operation
	Duration  time.Duration
	Err       error
}

// Stats are the controller's gauges at one moment.
type Stats struct {
	Leading bool
	Zones   int
	// FailingZones cannot be read or written. Failures is the longest present run of failed attempts.
	FailingZones, Failures int
	// Published, Pending and Blocked divide the claimed names: as wanted, waiting to be planned or
	// written, and with a problem.
	Published, Pending, Blocked int
	// HeldDeletions counts the names with ReasonDeletionHeld.
	HeldDeletions int
	// Problems counts the standing problems.
	Problems map[plan.Reason]int
	// Wanted, Stored and Verified count record sets by type: those claimed, those in the zones,
	// TXT apart, and those that are both.
	Wanted, Stored, Verified map[string]int
	// LastAttempt is when a zone was last checked or written. LastSync is the latest time by which
	// every zone had been found or made as wanted.
	LastAttempt, LastSync time.Time
	// IdleChecks counts the checks for drift that found none.
	IdleChecks int
}

// Inspection is all that the controller knows of one name.
type Inspection struct {
	Name string
	// Admitted is false if the domain filter leaves the name out.
	Admitted  bool
	Claimants []plan.Claimant
	// Zones are those that serve the name: none, or one for each view.
	Zones []ZoneInspection
	// Problems are those that concern no zone: of the claimants as a whole, and ReasonNoZone.
	Problems []plan.Problem
}

// ZoneInspection is what one zone holds for a name, and what follows from it.
type ZoneInspection struct {
	Zone, ZoneID string
	// Records are the sets of all types at the name, and Marks its ownership records.
	Records []endpoint.Record
	Marks   []plan.OwnershipRecord
	// Holder is the object that gets the name, if any does.
	Holder string
	// Change has no edits if nothing is to be written.
	Change   endpoint.Change
	Problems []plan.Problem
}
