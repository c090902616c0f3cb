package rfc2136

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/miekg/dns"

	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/timeout"
)

// maxIdle is the most connections that are kept open to one host, however many zones it has.
const maxIdle = 4

// host is one server. All zones share it.
type host struct {
	addr    string
	dial    func(ctx context.Context, network, addr string) (net.Conn, error)
	timeout time.Duration
	keys    keyring
	idle    chan *conn
}

// handler is given each message of a reply, and says whether another is to come.
type handler func(*message) (more bool, err error)

// unsentError is a failure before the request was sent.
type unsentError struct{ error }

func (e unsentError) Unwrap() error { return e.error }

// send signs a request, sends it and hands over the reply. A [refusal] or an [unsentError] means
// that the server did not act on it.
func (h *host) send(ctx context.Context, request *dns.Msg, handle handler) error {
	return h.keys.use(ctx, h, request, func(key *signingKey) error { return h.exchange(ctx, request, key, handle) })
}

// exchange is send with a given key, or none.
func (h *host) exchange(ctx context.Context, request *dns.Msg, key *signingKey, handle handler) error {
	kept := h.take()
	if kept == nil {
		return h.exchangeAfresh(ctx, request, key, handle)
	}
	first := h.exchangeOn(ctx, kept, request, key, handle)
	if !errors.Is(first, errHungUp) {
		return first
	}
	// Most likely the server closed the connection just as it was reused. Sending again is safe
	// even if it did act, for then an update's prerequisites no longer hold.
	err := h.exchangeAfresh(ctx, request, key, handle)
	if err != nil && isUpdate(request) {
		// The second error proves nothing about the first try, so only its text is kept.
		return fmt.Errorf("%w, and then: %w", first, timeout.Reword(err.Error(), err))
	}
	return err
}

func (h *host) exchangeAfresh(ctx context.Context, request *dns.Msg, key *signingKey, handle handler) error {
	socket, err := h.dial(ctx, "tcp", h.addr)
	if err != nil {
		return unsentError{err}
	}
	return h.exchangeOn(ctx, &conn{Conn: socket, timeout: h.timeout}, request, key, handle)
}

func (h *host) exchangeOn(ctx context.Context, c *conn, request *dns.Msg, key *signingKey, handle handler) error {
	if err := ctx.Err(); err != nil {
		h.keep(c)
		return unsentError{err}
	}
	stop := context.AfterFunc(ctx, func() { _ = c.Close() })
	err := c.exchange(request, key, handle)
	open := stop()
	switch {
	case !open && err != nil:
		return ctx.Err()
	case open && (err == nil || isRefusal(err)):
		h.keep(c)
	default:
		_ = c.Close()
	}
	return err
}

func (h *host) keep(c *conn) {
	c.rest()
	select {
	case h.idle <- c:
	default:
		_ = c.Close()
	}
}

// take returns a kept connection that is still open, or nil.
func (h *host) take() *conn {
	for {
		select {
		case c := <-h.idle:
			if c.wake() {
				return c
			}
		default:
			return nil
		}
	}
}
