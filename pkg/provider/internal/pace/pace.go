// Package pace keeps providers within their services' request quotas. A provider declares the
// buckets and which requests draw on them; the waiting is done here.
package pace

import (
	"context"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"golang.org/x/time/rate"

	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// Draw is what one request takes from one bucket.
type Draw struct {
	Bucket *rate.Limiter
	tokens int
}

// Bucket returns a draw of one token from a new, full bucket.
func Bucket(perSecond float64, burst int) Draw {
	return Draw{Bucket: rate.NewLimiter(rate.Limit(perSecond), max(1, burst)), tokens: 1}
}

// Every returns a draw that keeps requests at least interval apart.
func Every(interval time.Duration) Draw { return Bucket(float64(rate.Every(interval)), 1) }

// Times returns a draw of n tokens from the same bucket.
func (d Draw) Times(n int) Draw { return Draw{Bucket: d.Bucket, tokens: n} }

// Wait returns once every bucket has given its tokens. If ctx would end first, the error is a
// throttle, since nothing was sent.
func Wait(ctx context.Context, draws ...Draw) error {
	for _, draw := range draws {
		if err := draw.Bucket.WaitN(ctx, min(draw.tokens, draw.Bucket.Burst())); err != nil {
			return provider.Throttled(err, 0)
		}
	}
	return nil
}

const pageAttempts = 6

// Page fetches one page of a listing, within the quota. It waits out a throttle, because starting
// a long listing again would use up the very quota that it lacks.
func Page[T any](ctx context.Context, fetch func() (T, error), draws ...Draw) (page T, err error) {
	for attempt := 1; ; attempt++ {
		if err := Wait(ctx, draws...); err != nil {
			return page, err
		}
		page, err = fetch()
		kind, after := provider.Classify(err)
		if kind != provider.FailureThrottled || attempt == pageAttempts {
			return page, err
		}
		backoff := 100 * time.Millisecond << attempt
		backoff = max(after, backoff/2+rand.N(backoff/2))
		if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < backoff {
			return page, err
		}
		select {
		case <-time.After(backoff):
		case <-ctx.Done():
			return page, err
		}
	}
}

// RetryAfter returns the wait that a reply's Retry-After header asks for, or zero.
func RetryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if when, err := http.ParseTime(value); err == nil {
		return max(0, time.Until(when))
	}
	return 0
}
