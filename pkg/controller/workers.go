package controller

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/zone"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// The reasons for which a zone's worker is stopped while the controller goes on.
var (
	errZoneGone      = errors.New("the zone is gone")
	errZoneRestarted = errors.New("the zone starts afresh")
)

// workers starts and stops the goroutines of the zones. It belongs to the loop's goroutine.
type workers struct {
	env     *zone.Environment
	leading bool
	// latest has the most recent goroutine for each zone ID, which may have ended.
	latest map[string]goroutine
	all    sync.WaitGroup
}

type goroutine struct {
	stop context.CancelCauseFunc
	done chan struct{}
}

func newWorkers(env *zone.Environment, leading bool) *workers {
	return &workers{env: env, leading: leading, latest: map[string]goroutine{}}
}

// use starts the zones that are new and stops those that are gone. It reports whether anything has changed.
func (w *workers) use(ctx context.Context, selected []zone.Selected) (changed bool) {
	layout := w.env.Table.Layout()
	unused := map[string]*zone.Zone{}
	for _, z := range layout.All() {
		unused[z.Info.ID] = z
	}
	var zones, added []*zone.Zone
	for _, s := range selected {
		id := s.Zone.Info().ID
		z := unused[id]
		delete(unused, id)
		switch {
		case z == nil:
			z = w.newZone(s)
			added = append(added, z)
		case !slices.Equal(z.Selected().Domains, s.Domains):
			z = w.newZone(zone.Selected{Zone: z.Selected().Zone, Domains: s.Domains})
			added = append(added, z)
		}
		if counter, ok := s.Zone.(provider.Counter); ok {
			z.Counted(counter)
		}
		zones = append(zones, z)
	}
	if layout != nil && len(added)+len(unused) == 0 {
		return false
	}
	if log := w.env.Log.WithField("zones", len(zones)); len(zones) == 0 {
		log.Warn("The provider has no zone within the filters, so nothing can be published")
	} else {
		log.Info("Zones found")
	}
	for id := range unused {
		w.latest[id].stop(errZoneGone)
	}
	w.start(ctx, zones, added)
	return true
}

// lead follows a change of leadership. A local zone goes on, since every replica fills its own.
func (w *workers) lead(ctx context.Context, leading bool) {
	w.leading = leading
	layout := w.env.Table.Layout()
	if layout == nil {
		return
	}
	zones := slices.Clone(layout.All())
	var added []*zone.Zone
	for i, z := range zones {
		if !z.Info.Local {
			zones[i] = w.newZone(z.Selected())
			added = append(added, zones[i])
		}
	}
	w.start(ctx, zones, added)
}

func (w *workers) newZone(selected zone.Selected) *zone.Zone {
	standby := !w.leading && !selected.Zone.Info().Local
	return zone.New(w.env, selected, standby)
}

// start makes zones the ones in use, and gives those that were added a goroutine in place of any earlier one.
func (w *workers) start(ctx context.Context, zones, added []*zone.Zone) {
	w.env.Table.Set(zones)
	for _, z := range added {
		earlier, hasEarlier := w.latest[z.Info.ID]
		if hasEarlier {
			earlier.stop(errZoneRestarted)
		}
		ctx, stop := context.WithCancelCause(ctx)
		done := make(chan struct{})
		w.latest[z.Info.ID] = goroutine{stop: stop, done: done}
		w.all.Go(func() {
			defer close(done)
			if hasEarlier {
				<-earlier.done // Its last write may still be under way, and calls on a zone must not overlap.
			}
			z.Run(ctx)
			w.cleanUp(z, context.Cause(ctx))
		})
	}
}

// cleanUp deals with what a stopped zone has left in the parts that outlive it.
func (w *workers) cleanUp(z *zone.Zone, cause error) {
	switch {
	case errors.Is(cause, errZoneGone):
		w.env.Guard.Forget(z.Key)
		w.env.Problems.Clear(z.Key)
	case errors.Is(cause, errZoneRestarted):
		w.env.Guard.Reset(z.Key)
		w.env.Problems.Suspend(z.Key)
	}
}

// wait returns when all goroutines have ended.
func (w *workers) wait() { w.all.Wait() }
