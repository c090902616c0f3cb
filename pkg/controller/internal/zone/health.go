package zone

import (
	"errors"
	"slices"
	"time"

	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/call"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/problems"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/reader"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/writer"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

const (
	// attempts is how often a single pass tries a zone. It is also how many throttled calls in a row are not reported.
	attempts = 3
	// leaseWait is the wait after the lease has run out. By then it has been renewed, or is known to be lost.
	leaseWait = time.Second
	// confirmLossAfter is the time between a listing that has lost much of the zone and the one that may agree.
	confirmLossAfter = 5 * time.Second
)

// health follows the failures of a whole zone, and reports them. It belongs to the worker's goroutine.
type health struct {
	zone   *Zone
	outage call.Outage
	// writeFailed is set if the outage is one that a good read does not end.
	writeFailed bool
	// unconfirmed is set while a listing waits for another to agree.
	unconfirmed bool
}

func (h *health) succeeded(wrote bool) {
	z := h.zone
	now := time.Now()
	nothingToWrite := z.queue.Counts().All == 0
	h.unconfirmed = false
	if wrote || !h.writeFailed || nothingToWrite && !z.retries.Outlook(now).Ready {
		h.outage = call.Outage{}
		h.writeFailed = false
		z.env.Problems.Replace(z.subject(""), nil)
	}
	z.updateStatus(func(s *Status) {
		s.Outage = h.outage
		s.LastAttempt = now
		if h.outage.Err == nil && nothingToWrite && s.State >= FirstSync {
			s.LastSync = now
		}
	})
}

// failed returns how long the zone is left alone, and whether its server may have been unreachable.
func (h *health) failed(err error, wrote bool) (wait time.Duration, unreachable bool) {
	z := h.zone
	if errors.Is(err, writer.ErrLeaseOver) {
		return leaseWait, false
	}
	if _, lostMuch := errors.AsType[*reader.UnconfirmedError](err); lostMuch {
		wait = confirmLossAfter
		if !h.unconfirmed {
			h.unconfirmed = true
			z.env.Log.WithField("zone", z.Key.Label).Warn(err.Error())
			return wait, false
		}
	}
	wait = max(wait, h.outage.Add(err))
	h.writeFailed = h.writeFailed || wrote
	wasTried := z.Status().Tried()
	h.report()
	z.updateStatus(func(s *Status) {
		s.Outage = h.outage
		s.LastAttempt = time.Now()
	})
	if !wasTried {
		z.enqueueParentAndChildren()
	}
	if z.env.SinglePass && h.outage.Hopeless(attempts) {
		z.updateStatus(func(s *Status) { s.GivenUp = true })
	}
	kind, _ := provider.Classify(err)
	return wait, kind == provider.FailureUnknown
}

// report gives the zone's failure as the reason for each change that it holds up.
func (h *health) report() {
	z, err := h.zone, h.outage.Err
	if kind, _ := provider.Classify(err); kind == provider.FailureThrottled && h.outage.Failures < attempts {
		z.env.Log.WithField("zone", z.Key.Label).WithError(err).Debug("Throttled")
		return
	}
	problem := plan.Problem{Reason: problems.ReasonZoneUnavailable, Message: "zone " + z.Key.Label + " is unavailable", Detail: err.Error()}
	z.env.Problems.Replace(z.subject(""), problems.At("", problem))

	problem.Message += ", and the change goes out when it is back"
	for _, name := range slices.Concat(z.queue.Witnessed(), z.retries.Unrefused()) {
		z.env.Problems.Replace(z.subject(name), problems.ForClaimants(name, z.env.Claims.Claimants(name), problem))
	}
}
