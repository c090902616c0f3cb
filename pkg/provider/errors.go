package provider

import (
	"errors"
	"time"
)

// Failure is the kind of a failed call, which decides what the controller does next.
type Failure int

const (
	// FailureUnknown is any error that was given no kind, such as a timeout, a lost reply or a fault
	// of the server. The write may have taken effect, so the zone is read again.
	FailureUnknown Failure = iota
	// FailureConflict means that the zone is not as it was read. It is read and planned again.
	FailureConflict
	// FailureRejected means that something in the changes is not acceptable. The batch is split
	// until the refused change is found.
	FailureRejected
	// FailureThrottled means that the same call may succeed later.
	FailureThrottled
	// FailureDenied means that no change would be accepted, for example because a permission is
	// missing, so splitting would not help. The zone is tried again later.
	FailureDenied
)

// String returns the kind as one word in lower case.
func (f Failure) String() string {
	return [...]string{"unknown", "conflict", "rejected", "throttled", "denied"}[f]
}

type classified struct {
	error
	kind  Failure
	after time.Duration
}

func (c *classified) Unwrap() error { return c.error }

// Conflict marks err as [FailureConflict].
func Conflict(err error) error { return &classified{error: err, kind: FailureConflict} }

// Rejected marks err as [FailureRejected].
func Rejected(err error) error { return &classified{error: err, kind: FailureRejected} }

// Denied marks err as [FailureDenied].
func Denied(err error) error { return &classified{error: err, kind: FailureDenied} }

// Throttled marks err as [FailureThrottled]. retryAfter is zero if the service named no time.
func Throttled(err error, retryAfter time.Duration) error {
	return &classified{error: err, kind: FailureThrottled, after: retryAfter}
}

// Classify returns the kind of err and, for a throttle, how long the service asked us to wait.
//
// From an atomic zone, or for a single edit, every kind but FailureUnknown promises that nothing
// was written. An error's text is shown to users, so it must hold no secret.
func Classify(err error) (kind Failure, retryAfter time.Duration) {
	if c, ok := errors.AsType[*classified](err); ok {
		return c.kind, c.after
	}
	return FailureUnknown, 0
}
