package controller_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// The tests in this file have two things happen at once, each of which is handled well alone.

// readOnly is a zone that can be listed, and fails every write.
type readOnly struct {
	*fakeZone
	err error
}

func (z readOnly) Apply(context.Context, []endpoint.Change) error { return z.err }

func TestASinglePassEndsThoughEachThrottleOutlastsTheListing(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.zone.info.Conditional = false
		r.only(readOnly{r.zone, provider.Throttled(errors.New("slow down"), 30*time.Second)})
		r.put("shop/web", "www", "192.0.2.1")
		ctx, cancel := context.WithTimeout(context.Background(), time.Hour)
		defer cancel()
		assert.ErrorContains(t, r.fresh().Once(ctx), "slow down")
	})
}

func TestAZoneThatDeniesWritesIsNotReportedAsRecovered(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.zone.info.Conditional = false
		r.only(readOnly{r.zone, provider.Denied(errors.New("read only"))})
		r.put("shop/web", "www", "192.0.2.1")
		r.run()
		r.wait(10 * time.Minute)
		assert.Empty(t, r.seen(controller.OutcomeCleared))
	})
}

func TestADeletionStaysWitnessedWhileALoserIsLeaving(t *testing.T) {
	scenario(t, func(_ *testing.T, r *rig) {
		r.useRegistry(registry.Config{}) // The shared owner makes no deletion that was not witnessed.
		r.run()
		r.put("shop/web", "www", "192.0.2.1")
		r.put("blog/web", "www", "192.0.2.2")
		r.remove("shop/web")
		r.wait(time.Second)
		r.remove("blog/web")
		r.wait(time.Minute)
		r.want()
	})
}

// counting is a zone that counts how often names are planned, and ends a run that plans without end.
type counting struct {
	tracked
	plans *int
}

func (z counting) Normalize(_ context.Context, wanted []endpoint.Record) ([]endpoint.Record, error) {
	var plans int
	z.with(func() {
		*z.plans++
		plans = *z.plans
	})
	if plans > 1000 {
		return nil, errors.New("planned too often")
	}
	return wanted, nil
}

func TestARetriedDeletionDoesNotSpinWhileEventsAreHeldBack(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		plans := 0
		r.only(counting{tracked{r.zone}, &plans})
		r.opts.NoEvents = true
		r.put("shop/web", "www", "192.0.2.1 2001:db8::1")
		r.run()
		r.put("shop/web", "www", "192.0.2.1")
		r.zone.with(func() {
			// The check for drift passes. Then the write fails twice, and the read after it succeeds.
			r.zone.faults = []fault{noFault, lostRequest, noFault, lostRequest, noFault}
		})
		r.wait(time.Minute + 100*time.Millisecond)
		r.put("shop/other", "www", "192.0.2.1")
		r.wait(2 * time.Minute)
		r.want("www.example.com A 192.0.2.1")
		r.zone.with(func() { assert.Less(t, plans, 100) })
	})
}

func TestNamesThatWaitOutATimeoutCountForTheGuard(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.zone.info.Conditional = false
		r.only(r.zone)
		r.opts.DeletionDelay = time.Second
		r.fleet(4, "192.0.2.1")
		r.put("shop/big", numbered("big", 4), "192.0.2.1")
		r.run()
		r.wait(20 * time.Second)
		r.zone.with(func() {
			r.zone.latency = time.Millisecond // The four names then go out together.
			r.zone.faults = []fault{noFault, lateWrite}
		})
		r.put("shop/big", numbered("big", 4), "192.0.2.2")
		r.wait(time.Second)
		r.source.set("ingress/shop/big", nil, false)
		for i := range 4 {
			r.source.set(fmt.Sprint("ingress/shop/w", i), nil, false)
		}
		r.wait(time.Minute)
		assert.Len(t, r.zone.lines(false), 8)
	})
}

func TestAnOwnershipRecordThatIsStillBeingRemovedIsNotReliedOn(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.zone.info.Atomic = false
		r.only(readable{r.zone})
		r.put("shop/web", "www", "192.0.2.1")
		r.run()
		r.zone.with(func() {
			r.zone.onEdit = func(edit endpoint.Edit, _ records) {
				if edit.New == nil && !edit.Ownership {
					r.zone.faults = []fault{lateWrite, noFault, noFault, lostRequest}
				}
			}
			r.zone.latency = 400 * time.Millisecond
		})
		r.remove("shop/web")
		r.wait(12 * time.Second)
		r.put("shop/web", "www", "192.0.2.1")
		r.wait(5 * time.Minute)
		r.want("www.example.com A 192.0.2.1")
		assert.Len(t, r.zone.lines(true), 1)
	})
}

// mailHost returns the claim of an object on an MX set and, with or without values, an A set.
func mailHost(i int, addresses ...string) *endpoint.Claim {
	name := fmt.Sprintf("m%d.example.com", i)
	return &endpoint.Claim{Resource: fmt.Sprint("ingress/shop/m", i), Records: []endpoint.ClaimedRecord{
		{Name: name, Type: "A", Values: addresses},
		{Name: name, Type: "MX", Values: []string{"10 mail.example.net"}},
	}}
}

func (r *rig) manageMail() {
	r.opts.RecordTypes = []string{"A", "MX"}
	r.zone.info.RecordTypes = r.opts.RecordTypes
}

func TestGracePeriodsAreJudgedTogetherBesideAnotherFamily(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.manageMail()
		r.run()
		for i := range 6 {
			r.apply(mailHost(i, "192.0.2.1"))
		}
		for i := range 6 {
			r.apply(mailHost(i))
			r.wait(time.Minute)
		}
		r.wait(2 * time.Hour)
		assert.Len(t, r.zone.lines(false), 12)
	})
}

func TestAUnitThatKeepsComingBackIsContestedBesideAnotherFamily(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.manageMail()
		mailOnly := mailHost(0)
		mailOnly.Records = mailOnly.Records[1:]
		r.apply(mailOnly)
		r.run()
		for range 3 {
			r.zone.put("m0.example.com A 192.0.2.9", mark("a-m0.example.com", "us", "far/away"))
			r.wait(2 * time.Minute)
		}
		require.Contains(t, strings.Join(r.zone.lines(false), "\n"), "192.0.2.9")
		assert.Contains(t, r.reasons(), controller.ReasonContested)
	})
}

func TestASinglePassDoesNotCountWithoutAZoneThatHasJustFailed(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		other := r.addZone("example.org")
		r.fleet(2, "192.0.2.1")
		r.put("shop/big", "a.example.org. b.example.org. c.example.org. d.example.org.", "192.0.2.1")
		require.NoError(t, r.once())
		clear(r.source.objects)

		other.down = errors.New("connection refused")
		require.ErrorIs(t, r.once(), controller.ErrDeletionsHeld)
		assert.Len(t, r.zone.lines(false), 2)

		// A zone that we may not read would otherwise hold the deletions in all others for ever.
		other.down = provider.Denied(errors.New("no access"))
		require.Error(t, r.once())
		r.want()
	})
}

func TestTextIsPublishedOnceAnOwnershipRecordHasLeftItsName(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.opts.RecordTypes = []string{"A", "TXT"}
		r.zone.info.RecordTypes = r.opts.RecordTypes
		r.put("shop/web", "x", "192.0.2.1")
		r.run()
		text := endpoint.ClaimedRecord{Name: "a-x.example.com", Type: "TXT", Values: []string{`"text"`}}
		r.apply(&endpoint.Claim{Resource: "ingress/shop/text", Records: []endpoint.ClaimedRecord{text}})
		r.remove("shop/web")
		r.wait(time.Minute)
		assert.Contains(t, r.zone.lines(true), `a-x.example.com TXT "text"`)
	})
}

func TestADeletionCountsThoughAnotherWriteAtItsNameFails(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.manageMail()
		for i := range 5 {
			r.apply(mailHost(i, "192.0.2.1"))
		}
		require.NoError(t, r.once())
		for i := range 5 {
			addressOnly := mailHost(i, "192.0.2.1")
			if i == 0 {
				addressOnly = mailHost(i, "192.0.2.66")
			}
			addressOnly.Records = addressOnly.Records[:1]
			r.apply(addressOnly)
		}
		r.zone.refuses = func(set *endpoint.Record) bool { return set.Values[0] == "192.0.2.66" }
		require.ErrorIs(t, r.once(), controller.ErrDeletionsHeld)
		assert.Len(t, r.zone.lines(false), 10)
	})
}
