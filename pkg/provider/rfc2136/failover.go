package rfc2136

import (
	"context"
	"fmt"
)

// verdict says whether to go on to the next host after an attempt.
type verdict int

const (
	// settled means that the host is working, even if it returned an error.
	settled verdict = iota
	// tryNext means that the host failed and the attempt had no effect, so it is repeated on the next host.
	tryNext
	// leave means that the host failed half way. This call ends, and the next call goes to the next host.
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
