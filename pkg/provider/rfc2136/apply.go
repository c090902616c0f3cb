package rfc2136

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/miekg/dns"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/endpoint/rdata"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// Apply implements [provider.Zone] with one update.
func (z *zone) Apply(ctx context.Context, changes []endpoint.Change) error {
	request, err := z.newUpdate(changes)
	if err != nil {
		return provider.Rejected(err)
	}
	err = z.failOver(ctx, func(h *host) (verdict, error) {
		return z.judge(ctx, h, h.send(ctx, request, oneMessage))
	})
	if err != nil {
		return err
	}
	for edit := range editsOf(changes) {
		if edit.New != nil {
			asStored(edit.New)
		}
	}
	z.written = append(z.written, tracesOf(changes)...)
	return nil
}

func oneMessage(*message) (more bool, err error) { return false, nil }

// asStored amends a set that was written to what a transfer shows.
func asStored(set *endpoint.Record) {
	set.Properties = nil
	set.Token = ""
	if set.Type == endpoint.RecordTypeTXT {
		for i, value := range set.Values {
			set.Values[i] = rdata.ZoneFile(endpoint.RecordTypeTXT, value)
		}
		slices.Sort(set.Values)
	}
}

// judge classifies the outcome of an update.
func (z *zone) judge(ctx context.Context, h *host, err error) (verdict, error) {
	r, refused := errors.AsType[refusal](err)
	_, unsent := errors.AsType[unsentError](err)
	switch {
	case err == nil:
		return settled, nil
	case errors.Is(err, errUnfit):
		return settled, provider.Rejected(err)
	case unsent:
		return tryNext, err
	case !refused:
		return leave, fmt.Errorf("the outcome of an update is unknown: %w", err)
	case r.tsig != 0:
		return tryNext, provider.Denied(err)
	}
	switch r.rcode {
	case dns.RcodeYXDomain, dns.RcodeNameError, dns.RcodeYXRrset, dns.RcodeNXRrset:
		return settled, provider.Conflict(fmt.Errorf("the zone has changed since it was read: %w", err))
	case dns.RcodeNotZone, dns.RcodeFormatError:
		return settled, provider.Rejected(err)
	case dns.RcodeRefused, dns.RcodeServerFailure:
		if !z.refusesAll(ctx, h, r) {
			return settled, provider.Rejected(fmt.Errorf("%w; the server's log gives the cause, such as its name checks or update policy", err))
		}
	}
	return tryNext, provider.Denied(fmt.Errorf("cannot update %s: %w; check that it is the zone's primary, and grant our key "+
		"or address updates (BIND: allow-update or update-policy; Knot: an acl with action update)", z.fqdn(), err))
}

// refusesAll reports whether the server refuses every update of ours, in which case splitting the batch
// would not help. It finds out with an empty update that cannot succeed, as it requires the apex to be unused.
func (z *zone) refusesAll(ctx context.Context, h *host, r refusal) bool {
	probe, err := z.newUpdate([]endpoint.Change{{Vacant: []string{z.apex}}})
	return err == nil && errors.Is(h.send(ctx, probe, oneMessage), r)
}
