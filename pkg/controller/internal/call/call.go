// Package call makes calls of a provider under a deadline, and works out the backoff after failed ones.
package call

import (
	"context"
	"errors"
	"sync/atomic"
	"time"
)

// Operation is a method of the provider contract.
type Operation string

// The operations.
const (
	Zones     Operation = "zones"
	List      Operation = "list"
	Since     Operation = "since"
	Read      Operation = "read"
	Normalize Operation = "normalize"
	Apply     Operation = "apply"
)

const (
	timeout = time.Minute
	// listTimeout is longer because a listing may have many pages, each waiting for its share of a quota.
	listTimeout = 10 * time.Minute
	// stuckAfter is how far a call may outlast its deadline before it counts as stuck.
	stuckAfter = time.Minute
)

// Observer hears of each finished call.
type Observer func(operation Operation, took time.Duration, err error)

// Caller makes one call at a time.
type Caller struct {
	observe Observer
	// deadline is when the call in progress must end. It is nil between calls.
	deadline atomic.Pointer[time.Time]
}

// NewCaller returns a Caller that tells observe of its calls.
func NewCaller(observe Observer) *Caller { return &Caller{observe: observe} }

// Do runs call with a context that ends at the operation's deadline.
func (c *Caller) Do(ctx context.Context, operation Operation, call func(context.Context) error) error {
	began := time.Now()
	deadline := began.Add(timeout)
	if operation == List || operation == Zones {
		deadline = began.Add(listTimeout)
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()

	c.deadline.Store(&deadline)
	err := call(ctx)
	c.deadline.Store(nil)

	// A call that we cancelled says nothing about the provider.
	cancelled := err != nil && errors.Is(ctx.Err(), context.Canceled)
	if !cancelled {
		c.observe(operation, time.Since(began), err)
	}
	return err
}

// Stuck reports whether the call in progress has ignored its deadline. Any goroutine may ask.
func (c *Caller) Stuck() bool {
	deadline := c.deadline.Load()
	return deadline != nil && time.Since(*deadline) > stuckAfter
}

// IsTimeout reports whether a call failed because its answer took too long.
func IsTimeout(err error) bool {
	var timeout interface{ Timeout() bool }
	return errors.Is(err, context.DeadlineExceeded) || errors.As(err, &timeout) && timeout.Timeout()
}
