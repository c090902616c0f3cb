package rfc2136

import (
	"context"
	"errors"
	"fmt"

	"github.com/miekg/dns"

	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

var errRelist = errors.New("the zone has to be listed")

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
		z.written = nil
		return settled, nil
	})
	return delta, err
}

func (z *zone) since(ctx context.Context, h *host, from cursor) (provider.Delta, error) {
	soa, err := z.soa(ctx, h)
	switch {
	case err != nil:
		return provider.Delta{}, err
	case from.host == h.addr && soa.serial == from.serial && digestOf(soa) == from.soa && len(z.written) == 0:
		return provider.Delta{Cursor: from.String()}, nil
	case from.host != h.addr || !newer(soa.serial, from.serial):
		// Also if our own write left no trace: the zone may have been restored from a backup.
		return provider.Delta{}, errRelist
	}
	d := newDifference(from)
	if err := h.send(ctx, new(dns.Msg).SetIxfr(z.fqdn(), d.at.serial, ".", "."), d.handle); err != nil {
		return provider.Delta{}, err
	}
	if !showsAll(d.steps, z.written) {
		return provider.Delta{}, errRelist
	}
	for _, a := range d.added {
		z.spellings.learn(a)
	}
	return provider.Delta{Cursor: d.at.String(), Steps: d.steps}, nil
}

func (z *zone) soa(ctx context.Context, h *host) (soa answer, err error) {
	query := new(dns.Msg).SetQuestion(z.fqdn(), dns.TypeSOA)
	query.RecursionDesired = false
	found := false
	err = h.send(ctx, query, func(m *message) (bool, error) {
		return false, m.answers(func(a answer) error {
			if a.recordType == dns.TypeSOA && a.name == z.apex {
				soa, found = a, true
			}
			return nil
		})
	})
	if err == nil && !found {
		err = errRelist
	}
	return soa, err
}
