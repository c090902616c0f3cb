// Package timeout gives timeouts readable messages, and keeps them recognisable as timeouts. That
// matters because a service that has timed out may still be writing, so the controller waits longer.
package timeout

import (
	"context"
	"errors"
	"net"
)

// Wrap returns an error with the text of err that also matches [context.DeadlineExceeded].
func Wrap(err error) error { return timeoutError{err} }

type timeoutError struct{ error }

func (t timeoutError) Unwrap() []error { return []error{t.error, context.DeadlineExceeded} }

// Is reports whether err is a timeout.
func Is(err error) bool {
	network, ok := errors.AsType[net.Error](err)
	return errors.Is(err, context.DeadlineExceeded) || ok && network.Timeout()
}

// Reword returns an error with this text that keeps nothing of cause, except that it was a timeout.
func Reword(text string, cause error) error {
	if Is(cause) {
		return Wrap(errors.New(text))
	}
	return errors.New(text)
}
