package outbox

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/sink"
)

// item records what was done with it.
type item struct {
	send func(context.Context) error

	sync.Mutex
	attempts []time.Time
	delayed  int
	outcomes []error
}

func (i *item) Send(ctx context.Context) error {
	i.Lock()
	i.attempts = append(i.attempts, time.Now())
	i.Unlock()
	return i.send(ctx)
}

func (i *item) Delayed(error) { i.delayed++ }

func (i *item) Done(err error) { i.outcomes = append(i.outcomes, err) }

func put(t *testing.T, o *Outbox, destination string, send func(context.Context) error) *item {
	i := &item{send: send}
	require.NoError(t, o.Put(destination, "subject", 1, i))
	return i
}

func always(err error) func(context.Context) error { return func(context.Context) error { return err } }

var errDown = errors.New("down")

// downFor fails until d has passed.
func downFor(d time.Duration, err error) func(context.Context) error {
	up := time.Now().Add(d)
	return func(context.Context) error {
		if time.Now().Before(up) {
			return err
		}
		return nil
	}
}

func hang(ctx context.Context) error {
	select {
	case <-ctx.Done():
	case <-time.After(15 * time.Second):
	}
	return errDown
}

// inVirtualTime runs a test whose sleeps take no time.
func inVirtualTime(t *testing.T, test func(*testing.T, *Outbox)) {
	synctest.Test(t, func(t *testing.T) { test(t, New()) })
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func TestAnOutageOfNineMinutesLosesNothingAndKeepsTheOrder(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, o *Outbox) {
		service := downFor(9*time.Minute, errDown)
		var got, want []int
		for n := range 100 {
			want = append(want, n)
			put(t, o, "a", func(ctx context.Context) error {
				err := service(ctx)
				if err == nil {
					got = append(got, n)
				}
				return err
			})
		}
		pass(retryFor)
		assert.Equal(t, want, got)
		assert.Empty(t, o.queues)
	})
}

func TestRetriesBackOffAndEnd(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, o *Outbox) {
		start := time.Now()
		i := put(t, o, "a", always(errDown))
		pass(time.Hour)
		assert.Equal(t, []error{errDown}, i.outcomes)
		assert.Equal(t, 1, i.delayed)
		assert.GreaterOrEqual(t, i.attempts[len(i.attempts)-1].Sub(start), retryFor)
		assert.Less(t, len(i.attempts), 30)
	})
}

func TestRetryAfterIsObeyed(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, o *Outbox) {
		i := put(t, o, "a", downFor(time.Second, &sink.Error{Answered: true, RetryAfter: 90 * time.Second}))
		pass(time.Hour)
		require.Len(t, i.attempts, 2)
		assert.Equal(t, 90*time.Second, i.attempts[1].Sub(i.attempts[0]))
	})
}

func TestOneBadMessageTakesNoOtherWithIt(t *testing.T) {
	for _, final := range []bool{true, false} {
		inVirtualTime(t, func(t *testing.T, o *Outbox) {
			bad := put(t, o, "a", always(&sink.Error{Answered: true, Final: final}))
			good := put(t, o, "a", always(nil))
			pass(time.Hour)
			assert.Equal(t, final, len(bad.attempts) == 1)
			assert.Equal(t, []error{nil}, good.outcomes)
		})
	}
}

func TestAHangingDestinationFillsOnlyItsOwnQueue(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, o *Outbox) {
		for n := range maxItems {
			require.NoError(t, o.Put("dead", fmt.Sprint(n), 1, &item{send: hang}))
		}
		require.ErrorIs(t, o.Put("dead", "subject", 1, &item{}), errFull)
		other := put(t, o, "other", always(nil))
		pass(0)
		assert.Equal(t, []error{nil}, other.outcomes)

		pass(retryFor - time.Second)
		assert.Equal(t, maxItems, o.Len())
		pass(2 * time.Minute)
		assert.Zero(t, o.Len(), "what has expired is not tried one by one")
	})
}

func TestBytesAreBounded(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, o *Outbox) {
		require.NoError(t, o.Put("a", "", MaxBytes, &item{send: downFor(time.Second, errDown)}))
		require.ErrorIs(t, o.Put("a", "", 1, &item{}), errFull)
		pass(time.Minute)
		assert.NoError(t, o.Put("a", "", MaxBytes, &item{send: always(nil)}))
	})
}

func TestDrain(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, o *Outbox) {
		recovers := put(t, o, "a", downFor(3*time.Minute+5*time.Second, errDown))
		lost := []*item{put(t, o, "b", hang), put(t, o, "b", hang)}
		pass(3 * time.Minute) // long enough for the backoff to outgrow the time to drain

		ctx, cancel := context.WithTimeout(t.Context(), 7*time.Second)
		defer cancel()
		start := time.Now()
		o.Drain(ctx)
		assert.Equal(t, 7*time.Second, time.Since(start))
		assert.Equal(t, []error{nil}, recovers.outcomes)
		for _, i := range lost {
			assert.Equal(t, []error{errClosed}, i.outcomes)
		}
		assert.ErrorIs(t, o.Put("a", "", 1, &item{}), errClosed)
	})
}
