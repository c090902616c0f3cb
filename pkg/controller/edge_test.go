package controller_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

func TestInspectLeavesARunningControllerWriting(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.run()
		_, err := r.controller.Inspect(t.Context(), "www.example.com")
		require.ErrorContains(t, err, "started before")
		r.put("shop/web", "www", "192.0.2.1")
		r.want("www.example.com A 192.0.2.1")
	})
}

func TestAClaimIsMadeCanonicalOnEntry(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.put("shop/web", "a m z", "192.0.2.1 192.0.2.2")
		r.run()
		r.apply(&endpoint.Claim{
			Resource: "ingress/shop/web",
			Names:    []string{"z.example.com", "M.Example.com.", "a.example.com", "z.example.com", "no name"},
			Targets:  endpoint.Targets{"192.0.2.2", "::ffff:192.0.2.1"},
		})
		r.wait(time.Hour)
		assert.Len(t, r.zone.lines(false), 3)
		assert.Equal(t, 1, r.zone.count("apply"))
		assert.Equal(t, []plan.Reason{plan.ReasonInvalidName}, r.reasons())
	})
}

func TestAClaimWithABadTargetKeepsItsRecords(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.put("shop/web", "www", "192.0.2.1")
		r.run()
		r.put("shop/web", "www", "192.0.2.1000")
		r.wait(2 * time.Hour)
		r.want("www.example.com A 192.0.2.1")
		assert.Equal(t, []plan.Reason{controller.ReasonInvalid}, r.reasons())
	})
}

func TestAKindThatIsNotDeclaredIsReportedAndNotPublished(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.run()
		c := claim("", "www", "192.0.2.1")
		c.Resource = "widget/shop/web"
		r.apply(c)
		r.want()
		require.Equal(t, []plan.Reason{controller.ReasonInvalid}, r.reasons())
		assert.Contains(t, r.controller.Problems()[0].Problem.Message, "Options.Kinds")

		r.source.set(c.Resource, nil, true)
		assert.Empty(t, r.reasons())
	})
}

func TestTwoZonesWithOneIDGetOneWorker(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		twin := r.addZone("example.org")
		twin.info.ID = r.zone.info.ID
		r.run()
		r.wait(30 * time.Minute)
		assert.Equal(t, 1, r.zone.count("list")+twin.count("list"))
		assert.Equal(t, []plan.Reason{controller.ReasonZoneUnavailable}, r.reasons())
	})
}

func (r *rig) filterDomains(domains ...string) {
	var err error
	r.opts.Filter, err = endpoint.NewDomainFilter(domains, nil)
	require.NoError(r.t, err)
}

func TestAPrivateZonesNamesStayOutOfThePublicZoneAbove(t *testing.T) {
	for _, domain := range []string{"internal.example.com", "db.internal.example.com"} {
		scenario(t, func(t *testing.T, r *rig) {
			private := r.addZone("internal.example.com")
			private.info.View = "private"
			r.filterDomains(domain, "www.example.com")
			r.put("shop/db", "db.internal", "10.0.0.1")
			r.put("shop/web", "www", "192.0.2.1")
			r.run()
			assert.Equal(t, []string{"db.internal.example.com A 10.0.0.1"}, private.lines(false))
			r.want("www.example.com A 192.0.2.1")

			r.provider.mu.Lock()
			r.provider.zones = []provider.Zone{tracked{r.zone}}
			r.provider.mu.Unlock()
			r.wait(time.Hour)
			r.want("www.example.com A 192.0.2.1")
			assert.Equal(t, []plan.Reason{controller.ReasonNoZone}, r.reasons())
		})
	}
}

func TestAZoneAboveTheFilterServesItIfNoOtherDoes(t *testing.T) {
	scenario(t, func(_ *testing.T, r *rig) {
		r.filterDomains("apps.example.com")
		r.put("shop/web", "www.apps www", "192.0.2.1")
		r.run()
		r.want("www.apps.example.com A 192.0.2.1")
	})
}

func TestATenantReadsNoTextOfTheProvider(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.zone.refuses = func(*endpoint.Record) bool { return true }
		r.run()
		r.put("shop/web", "www", "192.0.2.1")
		reports := r.seen(controller.OutcomeProblem)
		require.Len(t, reports, 1)
		assert.NotContains(t, reports[0].Message(), "is not acceptable")
	})
}
