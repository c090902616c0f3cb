package controller_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

func TestWorkIsProportionalToTheChange(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.fleet(50, "192.0.2.1")
		r.run()
		require.NoError(t, r.controller.Ready())
		r.put("shop/w7", "w7", "192.0.2.1")
		r.put("shop/w7", "w7", "192.0.2.2")
		assert.Equal(t, map[string]int{"list": 1, "apply": 2}, r.zone.counts())

		r.wait(58 * time.Minute)
		assert.Equal(t, map[string]int{"list": 1, "apply": 2, "since": 58}, r.zone.counts())
		r.wait(2 * time.Minute)
		assert.Equal(t, 2, r.zone.count("list"))
		stats := r.controller.Stats()
		assert.Equal(t, []int{50, 0, 50, 50}, []int{stats.Published, stats.Pending, stats.Wanted["A"], stats.Verified["A"]})
	})
}

func TestAnUrgentChangeOvertakesABulkOne(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.zone.info.Limits, r.zone.latency = []provider.Limit{provider.MaxEdits(10)}, time.Second
		r.run()
		r.fleet(200, "192.0.2.1")
		r.wait(5 * time.Second)
		r.put("shop/urgent", "urgent", "192.0.2.9")
		r.wait(3 * time.Second)
		assert.Contains(t, r.zone.lines(false), "urgent.example.com A 192.0.2.9")
		assert.Less(t, len(r.zone.lines(false)), 50)
		r.wait(time.Minute)
		assert.Len(t, r.zone.lines(false), 201)
	})
}

func TestRefusedNamesStandAlone(t *testing.T) {
	for _, atomic := range []bool{true, false} {
		scenario(t, func(t *testing.T, r *rig) {
			r.zone.info.Atomic = atomic
			r.zone.refuses = func(set *endpoint.Record) bool {
				return set.Type == "A" && strings.HasSuffix(set.Name, "3.example.com")
			}
			r.fleet(40, "192.0.2.1")
			require.ErrorContains(t, r.once(), "did not take: 4")
			assert.Len(t, r.zone.lines(false), 36)
			assert.Len(t, r.zone.lines(true), 36)

			r.mu.Lock()
			r.reports = nil
			r.mu.Unlock()
			r.run()
			r.wait(time.Hour)
			require.Len(t, r.seen(controller.OutcomeProblem), 4, "a reason is given once")
			assert.Contains(t, r.seen(controller.OutcomeProblem)[0].Problem.Detail, "3.example.com is not acceptable")
			r.zone.with(func() { r.zone.refuses = func(*endpoint.Record) bool { return false } })
			r.wait(10 * time.Minute)
			assert.Len(t, r.seen(controller.OutcomeCleared), 4)
		})
	}
}

func TestARefusedChangeOfTypeIsTakenBack(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.zone.info.Atomic = false
		r.zone.refuses = func(set *endpoint.Record) bool { return set.Type == "CNAME" }
		r.run()
		r.put("shop/web", "www", "192.0.2.1")
		r.put("shop/web", "www", "lb.example.net")
		r.wait(500 * time.Millisecond)
		r.want("www.example.com A 192.0.2.1")
		assert.Equal(t, []string{mark("a-www.example.com", "us", "shop/web")}, r.zone.lines(true))
	})
}

func TestOneZonesFailureDelaysNoOther(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.opts.Concurrent = 1
		other := r.addZone("example.org")
		r.run()
		other.with(func() { other.down = errors.New("unreachable") })
		r.put("shop/far", "www.example.org.", "192.0.2.1")
		other.with(func() { other.latency = time.Hour })
		r.wait(time.Minute)
		r.put("shop/web", "www", "192.0.2.1")
		r.want("www.example.com A 192.0.2.1")
		require.NoError(t, r.controller.Healthy())
		assert.Equal(t, []plan.Reason{controller.ReasonZoneUnavailable, controller.ReasonZoneUnavailable}, r.reasons())

		other.with(func() { other.down, other.latency = nil, 0 })
		r.wait(2 * time.Minute)
		assert.Len(t, other.lines(false), 1)
		assert.Empty(t, r.reasons())
	})
}

func TestAZoneThatCannotBeReadIsNotWritten(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.zone.put("hand.example.com A 203.0.113.1", "made.example.com A 203.0.113.1")
		r.zone.faults = []fault{partialBatch, partialBatch, partialBatch}
		r.put("shop/web", "www", "192.0.2.1")
		require.ErrorContains(t, r.once(), "cut off")
		assert.Zero(t, r.zone.count("apply"))
		assert.Error(t, r.controller.Ready())
	})
}

func TestListingsArePacedUnderChurn(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.zone.info.Conditional = false
		r.only(r.zone)
		r.run()
		r.put("shop/web", "www", "192.0.2.1")
		r.want("www.example.com A 192.0.2.1")
		for i := range 200 {
			r.put("shop/web", "www", fmt.Sprint("192.0.2.", i))
			r.wait(250 * time.Millisecond)
		}
		r.wait(5 * time.Second)
		r.want("www.example.com A 192.0.2.199")
		assert.InDelta(t, 13, r.zone.count("list"), 1)
	})
}

func TestAnUnconditionalWriteFollowsAReadOfItsName(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.zone.info.Conditional = false
		r.only(readable{r.zone})
		r.run()
		r.zone.put("taken.example.com A 203.0.113.1")
		r.put("shop/web", "taken www", "192.0.2.1")
		r.want("taken.example.com A 203.0.113.1", "www.example.com A 192.0.2.1")
		assert.Equal(t, map[string]int{"list": 1, "read": 4, "apply": 1}, r.zone.counts())
	})
}

func TestTwoWritersAreReported(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.put("shop/web", "www", "192.0.2.1")
		r.run()
		for range 3 {
			assert.Empty(t, r.reasons())
			r.zone.put("www.example.com A 203.0.113.1")
			r.wait(time.Minute)
			r.want("www.example.com A 192.0.2.1")
		}
		assert.Len(t, r.seen(controller.OutcomeRepaired), 3)
		assert.Equal(t, []plan.Reason{controller.ReasonContested}, r.reasons())
		r.wait(time.Hour)
		assert.Empty(t, r.reasons())
	})
}

func TestARoutineListingGivesWayToAChange(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.only(r.zone)
		r.run()
		r.zone.with(func() { r.zone.latency = 30 * time.Second })
		r.wait(61 * time.Second)
		r.zone.with(func() { r.zone.latency = 0 })
		r.put("shop/web", "www", "192.0.2.1")
		r.want("www.example.com A 192.0.2.1")
		assert.Equal(t, 3, r.zone.count("list"), "it is begun again")
		assert.Empty(t, r.seen(controller.OutcomeProblem))
	})
}

func TestARequestRepairsAtOnce(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		c := claim("shop/web", "www", "192.0.2.1")
		r.apply(c.Clone())
		r.run()
		r.zone.put("www.example.com A 203.0.113.1")
		c.SetExtras(endpoint.Extras{RequestedAt: "now"})
		r.apply(c)
		r.want("www.example.com A 192.0.2.1")
		assert.Len(t, r.seen(controller.OutcomeRepaired), 1)
	})
}

func TestNoEventsWaitsForTheInterval(t *testing.T) {
	scenario(t, func(_ *testing.T, r *rig) {
		r.opts.NoEvents = true
		r.put("shop/web", "www", "192.0.2.1")
		r.run()
		r.put("shop/web", "www", "192.0.2.2")
		r.wait(59 * time.Second)
		r.want("www.example.com A 192.0.2.1")
		r.wait(time.Second)
		r.want("www.example.com A 192.0.2.2")
	})
}

func TestZonesAreFoundLaterAndByView(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		private := r.addZone("example.com")
		private.info.ID, private.info.View = "private", "private"
		child := r.addZone("team.example.com")
		r.put("shop/web", "www.team www.example.org.", "192.0.2.1")
		r.run()
		r.want()
		assert.Len(t, child.lines(false), 1)
		assert.Len(t, private.lines(false), 1)
		assert.Equal(t, []plan.Reason{controller.ReasonNoZone}, r.reasons())

		late := r.addZone("example.org")
		r.wait(time.Minute)
		assert.Len(t, late.lines(false), 1)
		assert.Empty(t, r.reasons())
	})
}

func TestAnApexOwnedFromItsParent(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		child := r.addZone("team.example.com")
		child.put("team.example.com A 192.0.2.1")
		r.zone.put(mark("a-team.example.com", "us", "shop/web"))
		r.zone.latency = time.Second
		r.put("shop/web", "team", "192.0.2.2")
		r.run()
		r.wait(time.Minute)
		assert.Equal(t, []string{"team.example.com A 192.0.2.2"}, child.lines(false))
		assert.Empty(t, r.seen(controller.OutcomeProblem))
		r.remove("shop/web")
		r.wait(time.Minute)
		assert.Empty(t, child.sets)
		assert.Empty(t, r.zone.sets)
	})
}

func TestAnApexOwnedFromItsParentIsFoundAtAStart(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		child := r.addZone("team.example.com")
		child.put("team.example.com A 192.0.2.1")
		r.zone.put(mark("a-team.example.com", "us", "shop/web"))
		r.source.delay = time.Second
		require.NoError(t, r.once())
		assert.Empty(t, child.sets)
		assert.Empty(t, r.zone.sets)
	})
}

type fakeLease struct {
	mu      sync.Mutex
	until   time.Time
	changed chan struct{}
}

func (l *fakeLease) Changed() <-chan struct{} { return l.changed }

func (l *fakeLease) Until() time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.until
}

func (l *fakeLease) set(until time.Time) {
	l.mu.Lock()
	l.until = until
	l.mu.Unlock()
	l.changed <- struct{}{}
	synctest.Wait()
}

func TestOnlyTheLeaderWrites(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		lease := &fakeLease{changed: make(chan struct{})}
		r.opts.Lease = lease
		local := r.addZone("example.org")
		local.info.Local = true
		r.run()
		r.put("shop/web", "www www.example.org.", "192.0.2.1")
		require.NoError(t, r.controller.Ready())
		assert.Empty(t, r.zone.counts())
		assert.Len(t, local.lines(false), 1)

		lease.set(time.Now().Add(30 * time.Second))
		r.want("www.example.com A 192.0.2.1")
		r.wait(30 * time.Second) // frozen: the lease has run out, and nobody has said so
		r.put("shop/web", "www", "192.0.2.2")
		r.wait(time.Minute)
		r.want("www.example.com A 192.0.2.1")

		lease.set(time.Time{})
		lease.set(time.Now().Add(30 * time.Second))
		r.want("www.example.com A 192.0.2.2")
	})
}

// deaf is a zone whose listing ignores its context.
type deaf struct {
	*fakeZone
	release chan struct{}
}

func (z deaf) List(context.Context, func(endpoint.Record)) (string, error) {
	<-z.release
	return "", nil
}

func TestAStuckCallIsUnhealthy(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		z := deaf{r.zone, make(chan struct{})}
		defer close(z.release)
		r.only(z)
		r.run()
		require.NoError(t, r.controller.Healthy())
		r.wait(12 * time.Minute)
		assert.ErrorContains(t, r.controller.Healthy(), "example.com")
	})
}

func TestDryRunInspectAndAdopt(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.zone.put("old.example.com A 203.0.113.1")
		r.put("shop/web", "old www", "192.0.2.1")
		r.opts.DryRun = true
		require.NoError(t, r.once())
		require.Len(t, r.seen(controller.OutcomePublished), 1)
		r.opts.DryRun = false

		found, err := r.fresh().Inspect(t.Context(), "old.example.com", "www.example.com")
		require.NoError(t, err)
		assert.Equal(t, plan.ReasonNotOwned, found[0].Zones[0].Problems[0].Reason)
		assert.Len(t, found[1].Zones[0].Change.Edits, 2)
		assert.Zero(t, r.zone.count("apply"))

		err = r.fresh().Adopt(t.Context(), "", "old.example.com", "www.example.com")
		require.EqualError(t, err, "www.example.com was not adopted: it has no record to adopt; run publishes it")
		r.want("old.example.com A 203.0.113.1")
		require.NoError(t, r.once())
		r.want("old.example.com A 192.0.2.1", "www.example.com A 192.0.2.1")
	})
}
