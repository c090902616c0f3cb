package call

import (
	"math/rand/v2"
	"time"

	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

const (
	firstBackoff = 250 * time.Millisecond
	// The backoff stays short at first, so that the end of a short outage is soon noticed. After
	// shortOutage failures it grows further, so that a long outage costs little.
	shortBackoff = 5 * time.Second
	longBackoff  = time.Minute
	shortOutage  = 20
	// throttleAttempts is how many throttled calls in a row a single pass waits for before it gives up.
	throttleAttempts = 12
)

// Backoff returns the wait after some failures in a row. It doubles from first up to most, with jitter.
func Backoff(failures int, first, most time.Duration) time.Duration {
	wait := min(first<<min(failures-1, 20), most)
	return wait/2 + rand.N(wait/2)
}

// Outage is a run of failures of one zone, or of the list of zones. The zero value is none.
type Outage struct {
	// Err is the latest failure.
	Err      error
	Failures int
}

// Add counts a failure, and returns the wait before the next attempt.
func (o *Outage) Add(err error) time.Duration {
	o.Err = err
	o.Failures++
	kind, retryAfter := provider.Classify(err)
	most := shortBackoff
	if o.Failures > shortOutage || kind == provider.FailureDenied || kind == provider.FailureThrottled {
		most = longBackoff
	}
	return retryAfter + Backoff(o.Failures, firstBackoff, most)
}

// Hopeless reports whether a single pass, which allows so many attempts, should give up.
func (o *Outage) Hopeless(attempts int) bool {
	switch kind, _ := provider.Classify(o.Err); kind {
	case provider.FailureDenied:
		return true
	case provider.FailureThrottled:
		return o.Failures >= throttleAttempts
	default:
		return o.Failures >= attempts
	}
}
