package rfc2136

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"time"

	"github.com/miekg/dns"

	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/timeout"
)

// idleTime is how long an unused connection stays open. BIND would close it after 30 seconds.
const idleTime = 25 * time.Second

var (
	errHungUp = errors.New("the server closed the connection without a reply")
	errCutOff = errors.New("the connection broke in the middle of the reply")
	errUnfit  = errors.New("the records do not fit a DNS message")
)

// conn is a TCP or TLS connection that carries one exchange at a time.
type conn struct {
	net.Conn
	timeout time.Duration
	// buffer holds the latest message.
	buffer []byte

	// While the connection is idle, expiry closes it after idleTime. When it is woken, rested tells
	// whether it is still open.
	expiry *time.Timer
	rested chan bool
}

// rest watches an unused connection, so that one that the server closes is never written to.
func (c *conn) rest() {
	c.buffer = nil
	c.rested = make(chan bool, 1)
	c.expiry = time.AfterFunc(idleTime, func() { _ = c.Close() })
	_ = c.SetReadDeadline(time.Time{}) // on a broken connection the read fails too
	go func() {
		_, err := c.Read(make([]byte, 1))
		woken := errors.Is(err, os.ErrDeadlineExceeded)
		if !woken {
			_ = c.Close()
		}
		c.rested <- woken
	}()
}

// wake ends the rest, and reports whether the connection can be used.
func (c *conn) wake() bool {
	return c.expiry.Stop() && c.SetReadDeadline(time.Now()) == nil && <-c.rested
}

func (c *conn) exchange(request *dns.Msg, key *signingKey, handle handler) error {
	id := dns.Id()
	request.Id = id
	wire, signatures, err := key.pack(request, time.Now())
	if err != nil {
		return unsentError{err}
	}
	if len(wire) > dns.MaxMsgSize {
		return fmt.Errorf("%w: it would have %d bytes, and can have %d", errUnfit, len(wire), dns.MaxMsgSize)
	}
	if err := c.send(wire); err != nil {
		return c.explain(err, errHungUp)
	}
	for more, begun := true, false; more; begun = true {
		if err := c.receive(); err != nil {
			if begun {
				return c.explain(err, errCutOff)
			}
			return c.explain(err, errHungUp)
		}
		reply, err := parseMessage(c.buffer, id)
		if err != nil {
			return err
		}
		// A refusal is accepted without a signature, because a server cannot sign with a key that it does not know.
		if reply.refusal != (refusal{}) {
			if begun {
				return errors.New(reply.refusal.Error()) // it did act on the request
			}
			reply.refusal.signed = signatures.proves(reply, time.Now())
			return reply.refusal
		}
		if err := signatures.verify(reply, time.Now()); err != nil {
			return err
		}
		if more, err = handle(reply); err != nil {
			return err
		}
	}
	return signatures.complete()
}

func (c *conn) send(wire []byte) error {
	if err := c.SetWriteDeadline(time.Now().Add(c.timeout)); err != nil {
		return err
	}
	_, err := c.Write(slices.Insert(wire, 0, byte(len(wire)>>8), byte(len(wire))))
	return err
}

// receive reads one message into the buffer.
func (c *conn) receive() error {
	if err := c.SetReadDeadline(time.Now().Add(c.timeout)); err != nil {
		return err
	}
	var prefix [2]byte
	if _, err := io.ReadFull(c, prefix[:]); err != nil {
		return err
	}
	length := int(binary.BigEndian.Uint16(prefix[:]))
	c.buffer = slices.Grow(c.buffer[:0], length)[:length]
	_, err := io.ReadFull(c, c.buffer)
	return err
}

// explain turns a network error into a message. It leaves out the local port, which would make each repeat of one
// fault read like a new one.
func (c *conn) explain(err, lost error) error {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return timeout.Wrap(fmt.Errorf("the server was silent for %s", c.timeout))
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		err = op.Err
	}
	return fmt.Errorf("%w (%w)", lost, err)
}
