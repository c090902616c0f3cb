package rfc2136

import (
	"context"
	"fmt"
)

// verdict is what an attempt on one host says of the next.
type verdict int

const (
	// settled: the host did its job, whatever the error.
	settled verdict = iota
	// tryNext: the host failed, and nothing came of the attempt.
	tryNext
	// leave: the host failed half way, so the call ends and the next one goes elsewhere.
	leave
)

// failOver makes an attempt on the current host and, while that is safe, on each of the others.
func (z *zone) failOver(ctx context.Context, attempt func(*host) (verdict, error)) error {
	var earlier error
	for range z.hosts {
		h := z.hosts[z.current]
		outcome, err := attempt(h)
		if err == nil {
			return nil
		}
		err = fmt.Errorf("%s: %w", h.addr, err)
		if outcome != settled {
			z.current = (z.current + 1) % len(z.hosts)
		}
		if outcome != tryNext || ctx.Err() != nil {
			return err
		}
		if earlier != nil {
			err = fmt.Errorf("%w; %w", earlier, err)
		}
		earlier = err
	}
	return earlier
}
