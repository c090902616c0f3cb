package controller_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// pluginLike is a zone without transactions or conditions that, like most plugins, says no more of
// any failure than that it failed.
type pluginLike struct{ *fakeZone }

func (z pluginLike) Apply(ctx context.Context, changes []endpoint.Change) error {
	if z.fakeZone.Apply(ctx, changes) != nil {
		return errors.New("500 Internal Server Error")
	}
	return nil
}

func (r *rig) usePluginLikeZone() {
	r.zone.info.Atomic = false
	r.zone.info.Conditional = false
	r.zone.latency = 20 * time.Millisecond
	r.only(pluginLike{r.zone})
}

func numbered(prefix string, n int) string {
	var hosts []string
	for i := range n {
		hosts = append(hosts, fmt.Sprint(prefix, i))
	}
	return strings.Join(hosts, " ")
}

func refusesBadHosts(set *endpoint.Record) bool {
	return set.Type == "A" && strings.HasPrefix(set.Name, "bad")
}

func (r *rig) problemsWith(reason string) int {
	count := 0
	for _, found := range r.reasons() {
		if string(found) == reason {
			count++
		}
	}
	return count
}

func TestNamesThatAPluginRefusesDelayNoOtherTenant(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.usePluginLikeZone()
		r.zone.refuses = refusesBadHosts
		r.run()
		r.wait(time.Second)
		r.put("tenant/bad", numbered("bad", 300), "192.0.2.66")
		for minute := range 30 {
			listings := r.zone.count("list")
			for change := range 6 {
				address := fmt.Sprint("192.0.2.", minute*6+change)
				r.put("shop/web", "www", address)
				r.wait(10 * time.Second)
				r.want("www.example.com A " + address)
			}
			assert.Less(t, r.zone.count("list")-listings, 30, "listings in minute %d", minute)
		}
		assert.Equal(t, 300, r.problemsWith("Refused"))

		r.zone.with(func() { r.zone.refuses = func(*endpoint.Record) bool { return false } })
		r.wait(3 * time.Minute)
		assert.Len(t, r.zone.lines(false), 301)
		assert.Empty(t, r.reasons())
	})
}

func TestRejectedNamesCostAFreshChangeOneCallAtMost(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		const call = 5 * time.Millisecond
		r.zone.latency = call
		r.zone.refuses = refusesBadHosts
		r.run()
		r.wait(time.Second)
		r.put("tenant/bad", numbered("bad", 1000), "192.0.2.66")
		r.wait(10 * call)
		for i := range 100 {
			address := fmt.Sprint("192.0.2.", i)
			r.put("shop/web", "www", address)
			r.wait(2*call + time.Millisecond)
			r.want("www.example.com A " + address)
			r.wait(time.Second)
		}
		assert.Equal(t, 1000, r.problemsWith("Refused"))
	})
}

func TestAPluginThatFailsEverythingIsCalledSlowly(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.usePluginLikeZone()
		r.zone.refuses = func(*endpoint.Record) bool { return true }
		r.fleet(200, "192.0.2.1")
		r.run()
		for minute := range 20 {
			before := r.zone.counts()
			r.wait(time.Minute)
			assert.Less(t, r.zone.count("apply")-before["apply"], 50, "writes in minute %d", minute)
			assert.Less(t, r.zone.count("list")-before["list"], 30, "listings in minute %d", minute)
			if minute >= 7 {
				require.Equal(t, 200, r.problemsWith("Refused"), "names with a reason in minute %d", minute)
			}
		}

		r.zone.with(func() { r.zone.refuses = func(*endpoint.Record) bool { return false } })
		r.wait(3 * time.Minute)
		assert.Len(t, r.zone.lines(false), 200)
		assert.NotContains(t, strings.Join(r.zone.lines(true), " "), "_hostmaster")
	})
}

func TestPassingFailuresLeaveOwnershipAtItsUsualName(t *testing.T) {
	for failures := 1; failures <= 12; failures++ {
		scenario(t, func(t *testing.T, r *rig) {
			r.usePluginLikeZone()
			left := failures
			r.zone.refuses = func(*endpoint.Record) bool {
				left--
				return left >= 0
			}
			r.run()
			r.put("shop/web", "www", "192.0.2.1")
			r.wait(10 * time.Minute)
			assert.Equal(t, []string{mark("a-www.example.com", "us", "shop/web")}, r.zone.lines(true), "after %d failures", failures)
		})
	}
}

func TestAnOwnershipNameThatAPluginAlwaysFailsGetsTheFallback(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.usePluginLikeZone()
		r.zone.refuses = func(set *endpoint.Record) bool { return strings.HasPrefix(set.Name, "a-*") }
		r.put("shop/web", "*", "192.0.2.1")
		require.NoError(t, r.once())
		r.want("*.example.com A 192.0.2.1")
		require.Len(t, r.zone.lines(true), 1)
		assert.Contains(t, r.zone.lines(true)[0], "_hostmaster-a-")
	})
}

// plodding is a plugin that takes its time over each edit, and goes on after its caller has given up.
type plodding struct {
	*fakeZone
	working    sync.WaitGroup
	duplicates atomic.Int32
}

func (z *plodding) Apply(_ context.Context, changes []endpoint.Change) error {
	done := make(chan struct{})
	z.working.Go(func() {
		defer close(done)
		for _, change := range changes {
			time.Sleep(300 * time.Millisecond)
			z.with(func() {
				edit := change.Edits[0]
				if _, present := z.sets[edit.Key()]; present && edit.Old == nil {
					z.duplicates.Add(1)
				}
				z.write(edit)
			})
		}
	})
	select {
	case <-done:
		return nil
	case <-time.After(15 * time.Second):
		return context.DeadlineExceeded
	}
}

func TestNothingIsSentTwiceToAPluginThatIsStillWorking(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.usePluginLikeZone()
		z := &plodding{fakeZone: r.zone}
		defer z.working.Wait()
		r.only(z)
		r.fleet(200, "192.0.2.1")
		r.run()
		r.wait(10 * time.Minute)
		assert.Len(t, r.zone.lines(false), 200)
		assert.Len(t, r.zone.lines(true), 200)
		assert.Zero(t, z.duplicates.Load())
		assert.Len(t, r.seen(controller.OutcomePublished), 200)
	})
}

func TestALongWriteLastsAsLongAsTheLeaseIsRenewed(t *testing.T) {
	scenario(t, func(_ *testing.T, r *rig) {
		lease := &fakeLease{changed: make(chan struct{})}
		r.opts.Lease = lease
		r.run()
		lease.set(time.Now().Add(30 * time.Second))
		r.zone.with(func() { r.zone.latency = 40 * time.Second })
		r.put("shop/web", "www", "192.0.2.1")
		for range 9 {
			r.wait(5 * time.Second)
			lease.set(time.Now().Add(30 * time.Second))
		}
		r.want("www.example.com A 192.0.2.1")
	})
}

// exclusive is a zone that counts the calls which overlap a write.
type exclusive struct {
	*fakeZone
	writing  atomic.Bool
	overlaps atomic.Int32
}

func (z *exclusive) Apply(ctx context.Context, changes []endpoint.Change) error {
	z.writing.Store(true)
	defer z.writing.Store(false)
	return z.fakeZone.Apply(ctx, changes)
}

func (z *exclusive) List(ctx context.Context, add func(endpoint.Record)) (string, error) {
	if z.writing.Load() {
		z.overlaps.Add(1)
	}
	return z.fakeZone.List(ctx, add)
}

func TestALeaseThatIsRegainedAtOnceOverlapsNoCalls(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		lease := &fakeLease{changed: make(chan struct{})}
		r.opts.Lease = lease
		z := &exclusive{fakeZone: r.zone}
		r.provider.zones = []provider.Zone{z}
		r.run()
		lease.set(time.Now().Add(time.Hour))
		r.zone.with(func() { r.zone.latency = 3 * time.Second })
		r.put("shop/web", "www", "192.0.2.1")
		lease.set(time.Time{})
		lease.set(time.Now().Add(time.Hour))
		r.wait(time.Minute)
		assert.Zero(t, z.overlaps.Load())
		r.want("www.example.com A 192.0.2.1")
	})
}

func TestAProblemThatEndsWhileAnotherLeadsIsReportedAsOver(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		lease := &fakeLease{changed: make(chan struct{})}
		r.opts.Lease = lease
		r.zone.put("www.example.com A 203.0.113.1", "old.example.com A 203.0.113.1")
		r.put("shop/web", "www", "192.0.2.1")
		r.put("shop/old", "old", "192.0.2.1")
		r.run()
		lease.set(time.Now().Add(24 * time.Hour))
		require.Len(t, r.reasons(), 2)

		lease.set(time.Time{})
		assert.Empty(t, r.reasons(), "they are the leader's to report")
		r.zone.with(func() { r.zone.write(endpoint.Edit{Old: parse("www.example.com A 203.0.113.1")}) })
		r.source.set("ingress/shop/old", nil, false)
		lease.set(time.Now().Add(24 * time.Hour))

		var cleared []string
		for _, report := range r.seen(controller.OutcomeCleared) {
			cleared = append(cleared, report.Name)
		}
		slices.Sort(cleared)
		assert.Equal(t, []string{"old.example.com", "www.example.com"}, cleared)
	})
}

func TestTheListingOfAFreshChangeServesTheRetriesToo(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.usePluginLikeZone()
		r.zone.refuses = refusesBadHosts
		r.run()
		r.wait(time.Second)
		r.put("tenant/bad", numbered("bad", 300), "192.0.2.66")
		listings := r.zone.count("list")
		for change := range 12 {
			address := fmt.Sprint("192.0.2.", change)
			r.put("shop/web", "www", address)
			r.wait(5 * time.Second)
			r.want("www.example.com A " + address)
		}
		assert.Less(t, r.zone.count("list")-listings, 23)
	})
}
