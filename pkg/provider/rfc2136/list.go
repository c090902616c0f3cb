package rfc2136

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/miekg/dns"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

var errNoTransfer = errors.New("the reply is not a transfer of this zone")

// List implements [provider.Zone] with an AXFR.
func (z *zone) List(ctx context.Context, add func(endpoint.Record)) (next string, err error) {
	err = z.failOver(ctx, func(h *host) (verdict, error) {
		l := newListing(z.apex, add, z.scattered)
		err := h.send(ctx, new(dns.Msg).SetAxfr(z.fqdn()), l.handle)
		switch {
		case err != nil && l.begun:
			return leave, fmt.Errorf("the transfer of %s is incomplete: %w", z.fqdn(), err)
		case err != nil:
			return tryNext, z.explainTransfer(err)
		case l.repeatedAName():
			z.scattered = true
			return settled, fmt.Errorf("the transfer of %s does not keep each name's records together; the next will be sorted", z.fqdn())
		}
		next = listedAt(h.addr, l.soa).String()
		z.written = nil
		z.spellings = l.spellings
		return settled, nil
	})
	return next, err
}

func (z *zone) explainTransfer(err error) error {
	r, refused := errors.AsType[refusal](err)
	err = fmt.Errorf("cannot transfer %s: %w", z.fqdn(), err)
	switch {
	case !refused || r.rcode == dns.RcodeServerFailure:
		return err
	case r.tsig == 0:
		err = fmt.Errorf("%w; check that it holds the zone, and grant our key or address zone transfers "+
			"(BIND: allow-transfer; Knot: an acl with action transfer)", err)
	}
	return provider.Denied(err)
}

type setKey struct {
	name       string
	recordType uint16
}

// listing makes record sets of an AXFR as it arrives. Servers send a name's records together, so
// only the latest name is held. RFC 5936 does not oblige them, so that is checked.
type listing struct {
	apex string
	add  func(endpoint.Record)
	// gather holds all sets until the end.
	gather bool

	soa          answer
	begun, ended bool
	spellings    spellings

	pending []endpoint.Record
	index   map[setKey]int
	// names has a hash for each run of records with one name.
	names []uint64
	seed  maphash.Seed
}

func newListing(apex string, add func(endpoint.Record), gather bool) *listing {
	return &listing{apex: apex, add: add, gather: gather, spellings: spellings{}, index: map[setKey]int{}, seed: maphash.MakeSeed()}
}

func (l *listing) handle(m *message) (more bool, err error) {
	if err = m.answers(l.visit); err == nil && !l.begun {
		err = errNoTransfer
	}
	return !l.ended, err
}

func (l *listing) visit(a answer) error {
	soa := a.recordType == dns.TypeSOA && a.name == l.apex
	switch {
	case l.ended, !l.begun && !soa, l.begun && soa && a.serial != l.soa.serial:
		return errNoTransfer
	case !l.begun: // the apex's other records may come much later
		l.begun = true
		l.soa = a
		l.add(a.record())
	case soa:
		l.ended = true
		l.flush()
	default:
		l.spellings.learn(a)
		l.hold(a)
	}
	return nil
}

func (l *listing) hold(a answer) {
	if !l.gather && (len(l.pending) == 0 || l.pending[0].Name != a.name) {
		l.flush()
		l.names = append(l.names, maphash.String(l.seed, a.name))
	}
	key := setKey{a.name, a.recordType}
	if i, ok := l.index[key]; ok {
		l.pending[i].Values = append(l.pending[i].Values, a.value)
		return
	}
	l.index[key] = len(l.pending)
	l.pending = append(l.pending, a.record())
}

func (l *listing) flush() {
	for _, set := range l.pending {
		slices.Sort(set.Values)
		set.Values = slices.Compact(set.Values)
		l.add(set)
	}
	l.pending = l.pending[:0]
	clear(l.index)
}

func (l *listing) repeatedAName() bool {
	slices.Sort(l.names)
	return len(slices.Compact(l.names)) < len(l.names)
}
