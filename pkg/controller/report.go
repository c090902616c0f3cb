package controller

import (
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/call"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/problems"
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
	ReasonRefused = problems.ReasonRefused
	// ReasonZoneUnavailable: the zone, or the list of zones, cannot be read or written.
	ReasonZoneUnavailable = problems.ReasonZoneUnavailable
	// ReasonSourceUnavailable: a kind of object cannot be read, or its watch is lost.
	ReasonSourceUnavailable plan.Reason = "SourceUnavailable"
	// ReasonDeletionHeld: the name would be deleted, but too many others would go with it.
	ReasonDeletionHeld = problems.ReasonDeletionHeld
	// ReasonContested: another writer keeps changing the name, or bringing it back.
	ReasonContested = problems.ReasonContested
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
	OperationZones     = Operation(call.Zones)
	OperationList      = Operation(call.List)
	OperationSince     = Operation(call.Since)
	OperationRead      = Operation(call.Read)
	OperationNormalize = Operation(call.Normalize)
	OperationApply     = Operation(call.Apply)
)

// Call is one finished call of the provider.
type Call struct {
	Operation Operation
	Duration  time.Duration
	Err       error
}
