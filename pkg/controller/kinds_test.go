package controller_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/source"
)

// twoKinds is a cluster of Ingresses and Services that says how well it sees the Services.
type twoKinds struct {
	*fakeSource
	services source.KindStatus
	tell     func(source.KindStatus)
}

func (s *twoKinds) Kinds() []string { return []string{"ingress", "service"} }

func (s *twoKinds) WatchKinds(ctx context.Context, update func(source.Update), synced func(), status func(source.KindStatus)) error {
	return s.Watch(ctx, update, func() {
		s.tell = status
		status(source.KindStatus{Kind: "ingress", State: source.KindLive})
		s.services.Kind = "service"
		status(s.services)
		synced()
	})
}

func (s *twoKinds) setServices(state source.KindState) {
	s.mu.Lock()
	s.tell(source.KindStatus{Kind: "service", State: state})
	s.mu.Unlock()
	synctest.Wait()
}

func (r *rig) controllerOn(src source.Watcher) *controller.Controller {
	var err error
	r.controller, err = controller.New(src, r.provider, r.opts)
	require.NoError(r.t, err)
	return r.controller
}

func (r *rig) runOn(src source.Watcher) {
	c := r.controllerOn(src)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(r.t, c.Run(ctx)) })
	r.stop = func() {
		cancel()
		running.Wait()
	}
	synctest.Wait()
}

func (r *rig) putServiceRecords(n int) {
	for i := range n {
		r.zone.put(
			fmt.Sprintf("s%d.example.com A 192.0.2.2", i),
			fmt.Sprintf(`a-s%d.example.com TXT "heritage=external-dns,external-dns/owner=us,external-dns/resource=service/shop/s%[1]d"`, i),
		)
	}
}

func TestAKindThatCannotBeReadLosesNothingAndStartsByItself(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.putServiceRecords(2)
		r.put("shop/web", "www", "192.0.2.1")
		cluster := &twoKinds{fakeSource: r.source, services: source.KindStatus{State: source.KindUnread, Err: errors.New("forbidden")}}
		require.ErrorContains(t, r.controllerOn(cluster).Once(t.Context()), "kind service: forbidden")

		r.runOn(cluster)
		r.wait(time.Hour)
		assert.Len(t, r.zone.lines(false), 3)
		assert.Equal(t, []plan.Reason{controller.ReasonSourceUnavailable}, r.reasons())
		assert.Empty(t, r.controller.FrozenKinds())

		r.source.set("service/shop/s0", &endpoint.Claim{
			Resource: "service/shop/s0", Names: []string{"s0.example.com"}, Targets: endpoint.Targets{"192.0.2.3"},
		}, false)
		cluster.setServices(source.KindLive)
		r.wait(time.Minute)
		r.want("www.example.com A 192.0.2.1", "s0.example.com A 192.0.2.3")
		assert.Empty(t, r.reasons())
	})
}

func TestNothingIsWrittenForAKindThatHasBeenReadInPart(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		putService := func(name, address string, created int64) {
			resource := "service/" + name
			r.source.set(resource, &endpoint.Claim{
				Resource: resource, Created: created, Names: []string{"db.example.com"}, Targets: endpoint.Targets{address},
			}, false)
		}
		putService("young/db", "192.0.2.2", 2)
		cluster := &twoKinds{fakeSource: r.source, services: source.KindStatus{State: source.KindUnread, Err: errors.New("forbidden")}}
		r.runOn(cluster)
		r.wait(time.Minute)
		assert.Empty(t, r.zone.lines(false))
		assert.Contains(t, r.reasons(), plan.ReasonOtherKind)

		putService("old/db", "192.0.2.1", 1)
		cluster.setServices(source.KindLive)
		r.want("db.example.com A 192.0.2.1")
		assert.Equal(t, []plan.Reason{plan.ReasonNameTaken}, r.reasons())
	})
}

func TestALostWatchStopsTheLastSync(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		cluster := &twoKinds{fakeSource: r.source, services: source.KindStatus{State: source.KindLive}}
		r.runOn(cluster)
		r.wait(time.Hour)
		lostAt := time.Now()
		cluster.setServices(source.KindStale)
		r.wait(time.Hour)
		assert.Equal(t, lostAt, r.controller.Stats().LastSync)
		assert.Equal(t, []string{"service"}, r.controller.Stats().UnavailableKinds)

		cluster.setServices(source.KindLive)
		assert.Equal(t, time.Now(), r.controller.Stats().LastSync)
	})
}

func TestFiltersThatPassNothingHoldEvenOneDeletion(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.putServiceRecords(1)
		cluster := &twoKinds{fakeSource: r.source, services: source.KindStatus{State: source.KindLive, AllFilteredOut: true}}
		require.ErrorIs(t, r.controllerOn(cluster).Once(t.Context()), controller.ErrDeletionsHeld)
		assert.Len(t, r.zone.lines(false), 1)

		r.put("shop/web", "www", "192.0.2.1")
		require.NoError(t, r.controllerOn(cluster).ReleaseDeletions(t.Context()))
		assert.Empty(t, r.zone.lines(false), "it makes the deletion, and no other change")
	})
}

func TestRecordsOfAKindThatIsOffAreCounted(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.putServiceRecords(3)
		require.NoError(t, r.once())
		assert.Equal(t, map[string]int{"service": 3}, r.controller.FrozenKinds())
	})
}

func TestANameWithoutGraceFollowsItsAddressAfterTheDelay(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		put := func(targets string) {
			c := claim("shop/db", "db", targets)
			c.NoGrace = true
			r.apply(c)
		}
		put("10.0.0.1")
		r.run()
		put("")
		r.wait(9 * time.Second)
		r.want("db.example.com A 10.0.0.1")
		r.wait(time.Second)
		r.want()
		assert.Equal(t, []plan.Reason{plan.ReasonNoAddress}, r.reasons())

		put("10.0.0.2")
		r.want("db.example.com A 10.0.0.2")
	})
}

func TestAnObjectWithoutAnAddressCanBeToldOfItsConflicts(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.opts.AssumeAddresses = true
		r.zone.put("hand.example.com A 203.0.113.1")
		r.put("shop/web", "www", "192.0.2.1")
		require.NoError(t, r.once())
		r.put("tenant/new", "both free hand pooled www", "")
		r.put("tenant/second", "pooled", "")
		r.put("other/new", "both", "")
		require.NoError(t, r.once())

		var conflicts []string
		for _, report := range r.controller.Problems() {
			if report.Problem.Reason != plan.ReasonNoAddress {
				conflicts = append(conflicts, report.Name+" "+string(report.Problem.Reason))
			}
		}
		assert.Equal(t, []string{"both.example.com NameTaken", "hand.example.com NotOwned", "www.example.com NameTaken"}, conflicts)
		r.want("hand.example.com A 203.0.113.1", "www.example.com A 192.0.2.1")
	})
}

func TestInspectAllAndAdoptAll(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.zone.put("hand.example.com A 203.0.113.1", "unwanted.example.com A 203.0.113.1")
		r.zone.put("gone.example.com A 192.0.2.1", mark("a-gone.example.com", "us", "shop/gone"))
		r.put("shop/web", "hand new", "192.0.2.1")

		found, err := r.fresh().InspectAll(t.Context())
		require.NoError(t, err)
		edits := map[string]int{}
		for _, in := range found {
			edits[in.Name] = len(in.Zones[0].Change.Edits)
		}
		assert.Equal(t, map[string]int{"gone.example.com": 2, "hand.example.com": 0, "new.example.com": 2}, edits)

		require.NoError(t, r.fresh().AdoptAll(t.Context(), ""))
		assert.Len(t, r.zone.lines(false), 3)
		assert.Equal(t, []string{mark("a-gone.example.com", "us", "shop/gone"), mark("a-hand.example.com", "us", "shop/web")}, r.zone.lines(true))
	})
}
