package rfc2136

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/miekg/dns"

	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// maxSteps bounds a difference, which is held in memory whole. A listing is not.
const maxSteps = 10_000

var errRelist = errors.New("the zone has to be listed")

// cursor is a serial number and the host that gave it. Another host may count differently.
type cursor struct {
	serial uint32
	host   string
}

func (c cursor) String() string { return fmt.Sprint(c.serial, "@", c.host) }

// parseCursor returns one of no host for text that is no cursor.
func parseCursor(text string) cursor {
	number, host, _ := strings.Cut(text, "@")
	serial, err := strconv.ParseUint(number, 10, 32)
	if err != nil {
		return cursor{}
	}
	return cursor{serial: uint32(serial), host: host}
}

// newer compares serial numbers, which wrap around (RFC 1982).
func newer(serial, than uint32) bool { return int32(serial-than) > 0 }

// Since implements [provider.Tracker] with a query for the SOA and, if that has moved on, an IXFR.
func (z *zone) Since(ctx context.Context, after string) (delta provider.Delta, err error) {
	err = z.failOver(ctx, func(h *host) (verdict, error) {
		var err error
		delta, err = z.since(ctx, h, parseCursor(after))
		// A server may know no IXFR. If the refusal has another cause, the listing will name it.
		if isRefusal(err) || errors.Is(err, errRelist) {
			delta, err = provider.Delta{Relist: true}, nil
		}
		if err != nil {
			return tryNext, fmt.Errorf("cannot check %s for changes: %w", z.fqdn(), err)
		}
		z.written = false
		return settled, nil
	})
	return delta, err
}

func (z *zone) since(ctx context.Context, h *host, from cursor) (provider.Delta, error) {
	serial, err := z.serial(ctx, h)
	switch {
	case err != nil:
		return provider.Delta{}, err
	case from.host == h.addr && serial == from.serial && !z.written:
		return provider.Delta{Cursor: from.String()}, nil
	case from.host != h.addr || !newer(serial, from.serial):
		// Also if our own write left no trace: the zone may have been restored from a backup.
		return provider.Delta{}, errRelist
	}
	d := &difference{at: from.serial}
	err = h.send(ctx, new(dns.Msg).SetIxfr(z.fqdn(), from.serial, ".", "."), d.handle)
	return provider.Delta{Cursor: cursor{serial: d.at, host: h.addr}.String(), Steps: d.steps}, err
}

func (z *zone) serial(ctx context.Context, h *host) (serial uint32, err error) {
	query := new(dns.Msg).SetQuestion(z.fqdn(), dns.TypeSOA)
	query.RecursionDesired = false
	found := false
	err = h.send(ctx, query, func(m *message) (bool, error) {
		return false, m.answers(func(a answer) error {
			if a.recordType == dns.TypeSOA && a.name == z.apex {
				serial, found = a.serial, true
			}
			return nil
		})
	})
	if err == nil && !found {
		err = errRelist
	}
	return serial, err
}

// difference reads an IXFR (RFC 1995): the newest SOA; then for each version the old SOA, what was
// removed, the new SOA and what was added; then the newest SOA again.
type difference struct {
	// at is the serial that steps lead to, and newest the one that they will.
	at, newest uint32
	steps      []provider.Step
	// soas counts the SOAs so far, and old is the one that opened the current version.
	soas  int
	old   answer
	ended bool
}

func (d *difference) handle(m *message) (more bool, err error) {
	if err = m.answers(d.visit); err == nil && d.soas == 0 {
		err = errRelist
	}
	return !d.ended, err
}

func (d *difference) visit(a answer) error {
	removing := d.soas%2 == 0
	if a.recordType != dns.TypeSOA {
		if d.soas < 2 || d.ended || len(d.steps) >= maxSteps { // below 2, the server is sending the whole zone
			return errRelist
		}
		d.steps = append(d.steps, provider.Step{Record: a.record(), Removed: removing})
		return nil
	}
	switch d.soas++; {
	case d.soas == 1 && newer(a.serial, d.at):
		d.newest = a.serial
	case d.soas == 1, d.ended, !removing && a.serial != d.at:
		return errRelist
	case !removing:
		d.old, d.ended = a, a.serial == d.newest
	default:
		d.at = a.serial
		if a.value != d.old.value || a.ttl != d.old.ttl {
			d.steps = append(d.steps, provider.Step{Record: d.old.record(), Removed: true}, provider.Step{Record: a.record()})
		}
	}
	return nil
}
