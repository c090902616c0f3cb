package rfc2136

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"github.com/miekg/dns"
)

// Replies are verified here (RFC 8945), because package dns refuses a transfer in which only some
// messages are signed.

// chain checks the messages of one reply, each signature of which covers the one before. A nil
// chain belongs to an unsigned request, and accepts everything.
type chain struct {
	key *signingKey
	// echo is our own signature, if the reply may bear that in place of the server's. Windows sends it
	// back after some updates that it did make. If it made none, the next drift check shows that.
	echo string
	// covered is what the next signature has to cover so far.
	covered []byte
	// started is set by the first message. unsigned counts those since the last signature.
	started  bool
	unsigned int
}

func (c *chain) restart(mac []byte) {
	c.covered = binary.BigEndian.AppendUint16(c.covered[:0], uint16(len(mac)))
	c.covered = append(c.covered, mac...)
	c.unsigned = 0
}

func (c *chain) verify(m *message, now time.Time) error {
	if c == nil {
		return nil
	}
	if m.tsig == nil {
		if !c.started {
			return errUnsigned
		}
		c.unsigned++
		if c.unsigned > maxUnsigned {
			return errPartlySigned
		}
		c.covered = append(c.covered, m.wire...)
		return nil
	}
	if c.echo != "" && m.tsig.MAC == c.echo {
		return nil
	}
	// The signature covers the message as it was before its TSIG record was added.
	start := len(c.covered)
	c.covered = append(c.covered, m.wire[:m.tsigAt]...)
	binary.BigEndian.PutUint16(c.covered[start:], m.tsig.OrigId)
	binary.BigEndian.PutUint16(c.covered[start+extraCountAt:], uint16(uint16At(m.wire, extraCountAt)-1))
	if c.started {
		c.covered = appendTimers(c.covered, m.tsig)
	} else {
		c.covered = c.key.appendVariables(c.covered, m.tsig)
		c.started = true
	}
	if err := c.key.Verify(c.covered, m.tsig); err != nil {
		return err
	}
	if skew := now.Sub(time.Unix(int64(m.tsig.TimeSigned), 0)).Abs(); skew > time.Duration(m.tsig.Fudge)*time.Second {
		return fmt.Errorf("the reply was signed by a clock that is more than %d seconds from ours", m.tsig.Fudge)
	}
	mac, err := hex.DecodeString(m.tsig.MAC)
	c.restart(mac)
	return err
}

// proves reports whether the first message of a reply bears the server's own signature.
func (c *chain) proves(m *message, now time.Time) bool {
	return c != nil && m.tsig != nil && m.tsig.MAC != c.echo && c.verify(m, now) == nil
}

// complete fails unless every message so far is covered by a signature.
func (c *chain) complete() error {
	if c != nil && c.unsigned > 0 {
		return errPartlySigned
	}
	return nil
}

// appendVariables appends the fields of a TSIG record that the first signature of a message covers.
func (k *signingKey) appendVariables(data []byte, record *dns.TSIG) []byte {
	data = appendName(data, k.name)
	data = binary.BigEndian.AppendUint16(data, dns.ClassANY)
	data = binary.BigEndian.AppendUint32(data, 0) // the TTL
	data = appendTimers(appendName(data, k.algorithm), record)
	return binary.BigEndian.AppendUint32(data, 0) // no error, and so no other data
}

func appendTimers(data []byte, record *dns.TSIG) []byte {
	return binary.BigEndian.AppendUint64(data, record.TimeSigned<<16|uint64(record.Fudge))
}

// appendName appends a name that is known to be valid.
func appendName(data []byte, name string) []byte {
	start := len(data)
	data = slices.Grow(data, len(name)+1)[:start+len(name)+1]
	end, _ := dns.PackDomainName(name, data, start, nil, false)
	return data[:end]
}
