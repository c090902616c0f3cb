package controller_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

func TestTheGuardCountsObjectsBesideOneLargeOne(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.put("shop/big", numbered("big", 200), "192.0.2.1")
		r.fleet(20, "192.0.2.1")
		require.NoError(t, r.once())

		r.vanish(20)
		err := r.once()
		require.ErrorIs(t, err, controller.ErrDeletionsHeld)
		require.ErrorContains(t, err, "20 of our 21 objects")
		assert.Len(t, r.zone.lines(false), 220)
	})
}

func TestTheGuardCountsEachKind(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.opts.Kinds = []string{"ingress", "service"}
		r.fleet(40, "192.0.2.1")
		for i := range 6 {
			c := claim("", fmt.Sprint("s", i), "192.0.2.2")
			c.Resource = fmt.Sprint("service/shop/s", i)
			r.apply(c)
		}
		require.NoError(t, r.once())

		for i := range 6 {
			r.source.set(fmt.Sprint("service/shop/s", i), nil, false)
		}
		r.vanish(1)
		require.ErrorIs(t, r.once(), controller.ErrDeletionsHeld)
		assert.Len(t, r.zone.lines(false), 45, "the Services are held, and the one Ingress is not")
	})
}

func TestANameThatKeepsComingBackIsLeft(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.fleet(10, "192.0.2.1")
		r.run()
		for range 5 {
			// Another cluster with our owner ID publishes its name again.
			r.zone.put("far.example.com A 203.0.113.1", mark("a-far.example.com", "us", "other/far"))
			r.wait(2 * time.Minute)
		}
		assert.Len(t, r.seen(controller.OutcomeRemoved), 2)
		assert.Equal(t, []plan.Reason{controller.ReasonContested}, r.reasons())

		r.wait(24 * time.Hour)
		assert.Contains(t, r.zone.lines(false), "far.example.com A 203.0.113.1")
	})
}

func TestANameThatWeBringBackIsNotContested(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.run()
		for range 5 {
			r.fleet(1, "192.0.2.1")
			r.vanish(1)
			r.wait(time.Minute)
			r.want()
		}
		assert.Empty(t, r.seen(controller.OutcomeProblem))
	})
}
