package controller_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// vanish removes the first n of the fleet, as a relist would find.
func (r *rig) vanish(n int) {
	for i := range n {
		r.source.set(fmt.Sprint("ingress/shop/w", i), nil, false)
	}
}

func TestWitnessedDeletionsWaitAndThenAllGo(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.useRegistry(registry.Config{})
		r.fleet(20, "192.0.2.1")
		r.run()
		for i := range 20 {
			r.remove(fmt.Sprint("shop/w", i))
		}
		r.wait(9 * time.Second)
		assert.Len(t, r.zone.lines(false), 20)
		r.put("shop/w0", "w0", "") // a reinstall, as yet without a status
		r.wait(time.Second)
		r.want("w0.example.com A 192.0.2.1")
	})
}

func TestTheGuardsThresholds(t *testing.T) {
	for _, c := range []struct {
		owned, gone int
		held        bool
	}{{4, 4, false}, {5, 5, true}, {20, 6, false}, {20, 7, true}} {
		scenario(t, func(t *testing.T, r *rig) {
			r.fleet(c.owned, "192.0.2.1")
			r.run()
			r.vanish(c.gone)
			r.wait(3 * time.Hour)
			if !c.held {
				assert.Len(t, r.zone.lines(false), c.owned-c.gone)
				return
			}
			assert.Len(t, r.zone.lines(false), c.owned)
			assert.Equal(t, c.gone, r.controller.Stats().HeldDeletions)
			r.put("shop/w0", "w0", "192.0.2.2")
			r.wait(time.Hour)
			assert.Equal(t, c.gone-1, r.controller.Stats().HeldDeletions, "a hold outlasts the numbers that caused it")

			r.stop()
			r.vanish(1)
			require.ErrorIs(t, r.once(), controller.ErrDeletionsHeld)
			r.opts.AllowMassDeletion = true
			require.NoError(t, r.once())
			assert.Len(t, r.zone.lines(false), c.owned-c.gone)
		})
	}
}

func TestGracePeriodsThatEndOneByOneAreJudgedTogether(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.fleet(10, "192.0.2.1")
		r.run()
		for i := range 10 {
			r.put(fmt.Sprint("shop/w", i), fmt.Sprint("w", i), "")
			r.wait(time.Minute)
		}
		r.wait(2 * time.Hour)
		assert.Len(t, r.zone.lines(false), 10)
		assert.Contains(t, r.reasons(), controller.ReasonDeletionHeld)
	})
}

func TestALostAddressKeepsItsRecordForTheGrace(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.run()
		r.put("shop/web", "www", "192.0.2.1")
		r.put("shop/web", "www", "")
		r.wait(30 * time.Minute)
		r.put("shop/web", "new www", "")
		r.wait(29 * time.Minute)
		r.want("www.example.com A 192.0.2.1")
		r.wait(2 * time.Minute)
		r.want()
		assert.Equal(t, []plan.Reason{plan.ReasonNoAddress, plan.ReasonNoAddress}, r.reasons())
	})
}

func TestABrokenObjectKeepsItsRecordsAcrossARestart(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.put("shop/a", "www", "192.0.2.1")
		r.put("shop/b", "www", "192.0.2.2")
		r.put("shop/c", "templated", "192.0.2.3")
		require.NoError(t, r.once())
		r.apply(&endpoint.Claim{Resource: "ingress/shop/b", Names: []string{"www.example.com"}, Problem: "a bad target"})
		r.apply(&endpoint.Claim{Resource: "ingress/shop/c", Problem: "the template fails"})
		r.run()
		r.put("shop/a", "www", "192.0.2.4")
		r.put("blog/d", "templated", "192.0.2.5")
		r.wait(3 * time.Hour)
		r.want("www.example.com A 192.0.2.2 192.0.2.4", "templated.example.com A 192.0.2.3")

		r.remove("shop/b")
		r.remove("shop/c")
		r.wait(10 * time.Second)
		r.want("www.example.com A 192.0.2.4", "templated.example.com A 192.0.2.5")
		assert.Empty(t, r.reasons())
	})
}

func TestAnUnreadableFileHoldsUnwitnessedDeletions(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.fleet(1, "192.0.2.1")
		require.NoError(t, r.once())
		r.vanish(1)
		r.apply(&endpoint.Claim{Resource: "file/web.yaml", Problem: "line 3", Unreadable: true})
		r.opts.AllowMassDeletion = true
		r.run()
		r.wait(time.Hour)
		r.want("w0.example.com A 192.0.2.1")
		r.source.set("file/web.yaml", nil, true)
		r.wait(time.Second)
		r.want()
	})
}

func TestTheSharedOwnerDeletesOnlyWhatItSaw(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.useRegistry(registry.Config{})
		r.zone.put("far.example.com A 203.0.113.1", mark("a-far.example.com", "default", "shop/far"), mark("a-soon.example.com", "default", "shop/soon"))
		r.run()
		r.wait(time.Hour)
		assert.Zero(t, r.zone.count("apply"))
	})
}

func TestAnUntypedMarkThatLooksTypedOutlastsAChangeOfAddress(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.zone.put("a-x.example.com A 192.0.2.1", mark("a-x.example.com", "us", "shop/web"))
		r.put("shop/web", "a-x", "192.0.2.1")
		r.run()
		assert.Zero(t, r.zone.count("apply"))
		r.put("shop/web", "a-x", "192.0.2.2")
		r.want("a-x.example.com A 192.0.2.2")
		assert.Equal(t, []string{mark("a-a-x.example.com", "us", "shop/web")}, r.zone.lines(true))
	})
}

func TestTheSharedOwnerTakesNoInferenceForAWarrant(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.useRegistry(registry.Config{})
		r.zone.put("www.example.com A 192.0.2.1", mark("a-www.example.com", "default", "prod/web"))
		r.put("test/never-admitted", "www", "")
		r.run()
		r.remove("test/never-admitted")
		r.wait(time.Minute)
		r.want("www.example.com A 192.0.2.1")
	})
}

func TestAWarrantEndsThoughAZoneFails(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.useRegistry(registry.Config{})
		private := newZone("example.com", true, true)
		private.info.ID, private.info.View, private.down = "private", "private", provider.Denied(errors.New("no"))
		r.provider.zones = append(r.provider.zones, tracked{private})
		r.put("shop/web", "www", "192.0.2.1")
		r.run()
		r.remove("shop/web")
		r.wait(24 * time.Hour)
		r.want()
		r.zone.put("www.example.com A 192.0.2.2", mark("a-www.example.com", "default", "shop/web"))
		r.wait(5 * time.Minute)
		r.want("www.example.com A 192.0.2.2")
	})
}

func TestAStandbysWarrantSparesAnotherClustersRecord(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.useRegistry(registry.Config{})
		l := &fakeLease{changed: make(chan struct{})}
		r.opts.Lease = l
		r.put("shop/web", "www", "192.0.2.1")
		r.run()
		r.remove("shop/web") // the leader deletes the record
		r.wait(30 * time.Minute)
		r.zone.put("www.example.com A 192.0.2.2", mark("a-www.example.com", "default", "shop/web"))
		l.set(time.Now().Add(time.Hour))
		r.wait(time.Minute)
		r.want("www.example.com A 192.0.2.2")
	})
}

func TestABrokenObjectKeepsARecordMarkedForItsForerunner(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.zone.put("www.example.com A 192.0.2.1", mark("a-www.example.com", "us", "shop/old-name"))
		r.put("shop/web", "www", "192.0.2.1")
		r.run()
		r.wait(time.Hour)
		r.apply(&endpoint.Claim{Resource: "ingress/shop/web", Problem: "the template fails"})
		r.run()
		r.wait(time.Minute)
		r.want("www.example.com A 192.0.2.1")
	})
}

func TestTheGuardWaitsForAThrottledZone(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		other := r.addZone("example.org")
		for i := range 4 {
			r.put(fmt.Sprint("shop/w", i), fmt.Sprintf("w%d w%[1]d.example.org.", i), "192.0.2.1")
		}
		require.NoError(t, r.once())
		for i := range 4 {
			r.remove(fmt.Sprint("shop/w", i))
		}
		other.faults = []fault{throttle}
		require.ErrorIs(t, r.once(), controller.ErrDeletionsHeld)
		assert.Equal(t, 8, len(r.zone.lines(false))+len(other.lines(false)))
	})
}

func TestNamesWantedAgainDoNotCountAsDeletions(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.opts.Registry, r.opts.NoRegistry, r.opts.Policy, r.opts.NoEvents = nil, true, "sync", true
		for _, h := range []string{"a", "b", "c", "d", "e", "gone"} {
			r.zone.put(h + ".example.com A 192.0.2.1")
		}
		r.apply(&endpoint.Claim{Resource: "ingress/shop/web", Problem: "the template fails"})
		r.run()
		r.wait(150 * time.Second)
		r.put("shop/web", "a b c d e", "192.0.2.1")
		r.wait(time.Hour)
		assert.Len(t, r.zone.lines(false), 5)
	})
}

func TestOnKeptHearsOfTheNamesThatStayUnwanted(t *testing.T) {
	for reason, configure := range map[plan.Reason]func(*rig){
		plan.ReasonPolicy:      func(r *rig) { r.opts.Policy = plan.PolicyUpsertOnly },
		plan.ReasonSharedOwner: func(r *rig) { r.useRegistry(registry.Config{}) },
	} {
		scenario(t, func(t *testing.T, r *rig) {
			configure(r)
			kept := map[string]plan.Reason{}
			r.opts.OnKept = func(name string, why plan.Problem) { kept[name] = why.Reason }
			r.put("shop/web", "www", "192.0.2.1")
			r.put("blog/old", "old", "192.0.2.2")
			require.NoError(t, r.once())
			assert.Empty(t, kept)

			r.remove("blog/old")
			require.NoError(t, r.once())
			assert.Equal(t, map[string]plan.Reason{"old.example.com": reason}, kept)
		})
	}
}
