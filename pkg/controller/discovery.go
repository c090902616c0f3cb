package controller

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/call"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/deadline"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/problems"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/zone"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// discoveryAttempts is how often a single pass asks for the zones. That is enough for a sidecar to start.
const discoveryAttempts = 6

// discovery asks the provider for its zones, at the start and then at every interval.
type discovery struct {
	provider   provider.Provider
	interval   time.Duration
	singlePass bool
	selector   *zone.Selector
	calls      *call.Caller
	problems   *problems.Set
	wake       deadline.Signal

	mu      sync.Mutex
	current discoveryStatus
	// found is the latest answer. isNew is set until it has been taken.
	found []zone.Selected
	isNew bool
}

type discoveryStatus struct {
	outage call.Outage
	// givenUp is set when a single pass asks no more.
	givenUp bool
}

func newDiscovery(p provider.Provider, options Options, singlePass bool, set *problems.Set, observe call.Observer, wake deadline.Signal) *discovery {
	return &discovery{
		provider: p, interval: options.Interval, singlePass: singlePass,
		selector: zone.NewSelector(options.Filter), calls: call.NewCaller(observe), problems: set, wake: wake,
	}
}

func (d *discovery) run(ctx context.Context) {
	for {
		var found []provider.Zone
		err := d.calls.Do(ctx, call.Zones, func(ctx context.Context) (err error) {
			found, err = d.provider.Zones(ctx)
			return err
		})
		if ctx.Err() != nil {
			return
		}
		wait := d.interval
		if err == nil {
			d.succeeded(found)
		} else {
			wait = d.failed(err)
		}
		d.wake.Send()
		if d.singlePass && (err == nil || d.status().givenUp) {
			return
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return
		}
	}
}

func (d *discovery) succeeded(found []provider.Zone) {
	selected, repeatedIDs := d.selector.Select(found)
	var standing []problems.Problem
	if repeatedIDs != nil {
		standing = problems.At("", plan.Problem{
			Reason:  ReasonZoneUnavailable,
			Message: "the provider gives one ID to several zones, and only the first of them is used",
			Detail:  strings.Join(repeatedIDs, ", "),
		})
	}
	d.problems.Replace(problems.Subject{}, standing)

	d.mu.Lock()
	defer d.mu.Unlock()
	d.current = discoveryStatus{}
	d.found = selected
	d.isNew = true
}

// failed returns the wait before the next attempt.
func (d *discovery) failed(err error) time.Duration {
	const message = "cannot list the zones"
	d.problems.Replace(problems.Subject{}, problems.At("", plan.Problem{Reason: ReasonZoneUnavailable, Message: message, Detail: err.Error()}))

	d.mu.Lock()
	defer d.mu.Unlock()
	wait := d.current.outage.Add(fmt.Errorf("%s: %w", message, err))
	d.current.givenUp = d.singlePass && d.current.outage.Hopeless(discoveryAttempts)
	return wait
}

// take returns the zones to use, and reports whether there has been an answer since the last call.
func (d *discovery) take() (selected []zone.Selected, isNew bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	selected, isNew = d.found, d.isNew
	d.found = nil
	d.isNew = false
	return selected, isNew
}

func (d *discovery) status() discoveryStatus {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.current
}
