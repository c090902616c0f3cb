package controller_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

// aliasing is a zone that stores a CNAME as a pair of aliases.
type aliasing struct{ tracked }

func (z aliasing) Normalize(_ context.Context, wanted []endpoint.Record) (out []endpoint.Record, _ error) {
	for _, w := range wanted {
		if w.Properties = nil; w.Type != "CNAME" {
			out = append(out, w)
			continue
		}
		w.Properties = w.Properties.With(endpoint.AliasProperty, "true")
		for _, w.Type = range []string{"A", "AAAA"} {
			out = append(out, *w.Clone())
		}
	}
	return out, nil
}

func TestARefusedIdentifierDelaysNoOther(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.zone.refuses = func(s *endpoint.Record) bool { return s.SetIdentifier == "canary" }
		put := func(object, id, target string) {
			c := claim(object, "www", target)
			c.SetExtras(endpoint.Extras{SetIdentifier: id})
			r.apply(c)
		}
		put("a/stable", "stable", "192.0.2.1")
		r.run()
		put("b/canary", "canary", "192.0.2.9")
		put("a/stable", "stable", "192.0.2.2")
		r.wait(time.Hour)
		r.want("www.example.com/stable A 192.0.2.2")
		problems := r.controller.Problems()
		require.Len(t, problems, 1)
		assert.Equal(t, "ingress/b/canary", problems[0].Resource)
	})
}

func TestAParentLetsGoOfANameThatMovedToAChild(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.put("shop/web", "app.sub", "192.0.2.1")
		r.run()
		child := r.addZone("sub.example.com")
		r.wait(2 * time.Minute)
		r.remove("shop/web")
		r.wait(3 * time.Hour)
		assert.Empty(t, child.lines(false))
		r.want()
	})
}

func TestADelegationIsNoProblemOnceItsZoneIsOurs(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.zone.put("sub.example.com NS ns.example.net")
		r.put("shop/web", "app.sub", "192.0.2.1")
		r.run()
		child := r.addZone("sub.example.com")
		r.wait(2 * time.Hour)
		assert.Len(t, child.lines(false), 1)
		assert.Empty(t, r.reasons())
		r.remove("shop/web")
		r.wait(2 * time.Hour)
		assert.Empty(t, r.reasons())
	})
}

func TestAnOldDualStackMarkOwnsBothAliases(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.only(aliasing{tracked{r.zone}})
		for _, line := range []string{"www.example.com A lb.example.net", "www.example.com AAAA lb.example.net"} {
			set := parse(line)
			set.Properties = set.Properties.With(endpoint.AliasProperty, "true")
			r.zone.write(endpoint.Edit{New: set})
		}
		r.zone.put(`cname-www.example.com TXT "heritage=external-dns,external-dns/dualstack=true,external-dns/owner=us,external-dns/resource=ingress/shop/web"`)
		r.put("shop/web", "www", "lb.example.net")
		r.run()
		r.remove("shop/web")
		r.wait(time.Hour)
		r.want()
	})
}

func TestAnAliasNeedsNoManagedCNAME(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.only(aliasing{tracked{r.zone}})
		r.opts.RecordTypes = []string{"A"}
		r.put("shop/web", "www", "lb.example.net")
		r.run()
		r.want("www.example.com A lb.example.net")
	})
}

func TestMigrationLeavesNoMarkToTheOldOwner(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.opts.MigrateFrom, r.opts.Policy = "old", "upsert-only"
		r.zone.put("www.example.com A 192.0.2.1", mark("a-www.example.com", "old", "shop/web"), mark("cname-www.example.com", "old", "shop/web"))
		r.put("shop/web", "www", "192.0.2.1")
		r.run()
		r.opts.MigrateFrom = ""
		r.put("shop/web", "www", "192.0.2.1")
		r.run()
		r.put("shop/web", "www", "192.0.2.2")
		r.want("www.example.com A 192.0.2.2")
	})
}

func TestAHostNameThatCannotBePublishedHoldsNoName(t *testing.T) {
	compete := func(r *rig) {
		r.opts.RecordTypes = []string{"A"}
		r.put("old/web", "www", "lb.example.net")
		younger := claim("young/web", "www", "192.0.2.2")
		younger.Created = 1
		r.apply(younger)
		r.run()
	}
	t.Run("a new name", func(t *testing.T) {
		scenario(t, func(t *testing.T, r *rig) {
			compete(r)
			r.want("www.example.com A 192.0.2.2")
			assert.Equal(t, []plan.Reason{plan.ReasonUnmanagedType}, r.reasons())
		})
	})
	t.Run("a name whose holder is gone", func(t *testing.T) {
		scenario(t, func(t *testing.T, r *rig) {
			r.put("gone/web", "www", "192.0.2.1")
			require.NoError(t, r.once())
			r.remove("gone/web")
			compete(r)
			r.want("www.example.com A 192.0.2.2")
		})
	})
	t.Run("but the holder keeps its name", func(t *testing.T) {
		scenario(t, func(t *testing.T, r *rig) {
			r.put("old/web", "www", "192.0.2.1")
			require.NoError(t, r.once())
			compete(r)
			r.want("www.example.com A 192.0.2.1")
		})
	})
	t.Run("and an alias can be published", func(t *testing.T) {
		scenario(t, func(t *testing.T, r *rig) {
			r.only(aliasing{tracked{r.zone}})
			compete(r)
			r.want("www.example.com A lb.example.net")
		})
	})
}
