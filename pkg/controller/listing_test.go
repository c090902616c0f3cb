package controller_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// forgetful is a zone whose next listing leaves sets out, and reports no error.
type forgetful struct {
	*fakeZone
	hides func(endpoint.Record) bool
}

func (z *forgetful) List(ctx context.Context, add func(endpoint.Record)) (string, error) {
	var hides func(endpoint.Record) bool
	z.with(func() { hides, z.hides = z.hides, nil })
	return z.fakeZone.List(ctx, func(set endpoint.Record) {
		if hides == nil || !hides(set) {
			add(set)
		}
	})
}

func TestOneBadListingCostsNoForeignRecord(t *testing.T) {
	const foreign = "bank.example.com A 203.0.113.7"
	for name, hides := range map[string]func(endpoint.Record) bool{
		"empty":         func(endpoint.Record) bool { return true },
		"half":          func(set endpoint.Record) bool { return set.Type == "A" },
		"only its name": func(set endpoint.Record) bool { return set.Name == "bank.example.com" },
	} {
		for _, moment := range []string{"the start", "a check", "a change"} {
			t.Run(name+" at "+moment, func(t *testing.T) {
				scenario(t, func(t *testing.T, r *rig) {
					r.zone.info.Atomic = false
					r.zone.info.Conditional = false
					z := &forgetful{fakeZone: r.zone}
					r.only(z)
					r.zone.put(foreign)
					r.fleet(20, "192.0.2.1")
					require.NoError(t, r.once())
					writes := r.zone.count("apply")

					if moment == "a change" {
						r.run()
					} else {
						r.put("tenant/x", "bank", "192.0.2.66")
					}
					if moment == "a check" {
						r.run()
					}
					z.with(func() { z.hides = hides })
					if moment == "the start" {
						r.run()
					}
					r.put("tenant/x", "bank", "192.0.2.66")
					r.wait(10 * time.Minute)

					assert.Contains(t, r.zone.lines(false), foreign)
					assert.Equal(t, writes, r.zone.count("apply"))
					assert.Equal(t, []plan.Reason{plan.ReasonNotOwned}, r.reasons())
				})
			})
		}
	}
}

func TestAZoneThatWasReallyEmptiedIsFilledAgain(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.zone.info.Conditional = false
		r.only(r.zone)
		r.fleet(20, "192.0.2.1")
		r.run()
		r.zone.with(func() { clear(r.zone.sets) })
		r.wait(70 * time.Second)
		assert.Len(t, r.zone.lines(false), 20)
		assert.Empty(t, r.reasons())
	})
}

// backUp returns a function that puts the zone and its history back as they are now, and then has
// someone else write enough to carry the history past any cursor.
func backUp(z *fakeZone) (restore func()) {
	z.mu.Lock()
	defer z.mu.Unlock()
	sets, journal := maps.Clone(z.sets), slices.Clone(z.journal)
	return func() {
		z.with(func() { z.sets, z.journal = sets, journal })
		for i := range 20 {
			z.put(fmt.Sprintf(`note.example.com TXT "%d"`, i))
		}
	}
}

func TestAHistoryThatLacksOurWritesLeadsToAListing(t *testing.T) {
	scenario(t, func(_ *testing.T, r *rig) {
		r.run()
		restore := backUp(r.zone)
		r.put("shop/web", "www", "192.0.2.1")
		restore()
		r.wait(time.Minute)
		r.want("www.example.com A 192.0.2.1")
	})
}

func TestAServerThatWasUnreachableIsListed(t *testing.T) {
	scenario(t, func(_ *testing.T, r *rig) {
		r.run()
		restore := backUp(r.zone)
		r.put("shop/web", "www", "192.0.2.1")
		r.wait(time.Minute) // Our writes are now behind the cursor.
		r.zone.with(func() { r.zone.down = errors.New("connection refused") })
		r.wait(time.Minute)
		restore()
		r.zone.with(func() { r.zone.down = nil })
		r.wait(10 * time.Second)
		r.want("www.example.com A 192.0.2.1")
	})
}

func TestAShortFirstListingCostsNoOwnershipRecord(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.zone.info.Conditional = false
		r.only(r.zone)
		r.put("shop/web", "www", "192.0.2.1")
		require.NoError(t, r.once())
		r.put("shop/web", "www", "")
		r.zone.omits = func(key endpoint.Key) bool { return key.Type == "A" }
		require.NoError(t, r.once())
		assert.Len(t, r.zone.lines(true), 1)
	})
}

func TestAShortListingHidesNoDeletionsFromTheGuard(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.zone.info.Conditional = false
		r.only(r.zone)
		r.fleet(8, "192.0.2.1")
		require.NoError(t, r.once())
		clear(r.source.objects)
		r.zone.omits = func(key endpoint.Key) bool { return strings.ContainsAny(key.Name, "0123") }
		require.ErrorIs(t, r.once(), controller.ErrDeletionsHeld)
		assert.Len(t, r.zone.lines(false), 8)
	})
}

func TestAShortFirstListingCostsNoOtherHostItsOwnershipRecord(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.zone.info.Conditional = false
		r.only(readable{r.zone})
		r.put("shop/web", "x", "192.0.2.1")
		require.NoError(t, r.once())
		r.put("shop/other", "a-x", "192.0.2.2") // The ownership record of x has this name.
		r.put("shop/web", "y", "")
		r.put("shop/heir", "x", "")
		r.zone.omits = func(key endpoint.Key) bool { return key.Name == "x.example.com" }
		r.zone.onCarriedOut = func() {
			ownsX := func(key endpoint.Key) bool {
				return key.Type == "TXT" && (key.Name == "a-x.example.com" || strings.HasSuffix(key.Name, ".x.example.com"))
			}
			assert.True(t, slices.ContainsFunc(slices.Collect(maps.Keys(r.zone.sets)), ownsX))
		}
		require.NoError(t, r.once())
		r.want("x.example.com A 192.0.2.1", "a-x.example.com A 192.0.2.2")
	})
}

func TestAnOwnershipRecordThatTheFirstListingLeftOutIsMovedOutOfTheWay(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.zone.info.Conditional = false
		r.only(readable{r.zone})
		r.useRegistry(registry.Config{OwnerID: "us", Prefix: "own."})
		r.put("shop/web", "x", "192.0.2.1")
		require.NoError(t, r.once())
		r.put("shop/web", "a-x", "192.0.2.2") // The ownership record of x would pass for this host's.
		r.put("shop/heir", "x", "")
		r.zone.omits = func(endpoint.Key) bool { return true }
		require.NoError(t, r.once())
		assert.Contains(t, strings.Join(r.zone.lines(true), "\n"), registry.FallbackName("x.example.com", "A"))
	})
}

// forgetfulByName is a forgetful zone that can also read single names.
type forgetfulByName struct{ *forgetful }

func (z forgetfulByName) Read(ctx context.Context, name, recordType string) ([]endpoint.Record, error) {
	return readable{z.fakeZone}.Read(ctx, name, recordType)
}

func TestAConfirmingListingThatIsShortCostsNoOwnershipRecord(t *testing.T) {
	scenario(t, func(t *testing.T, r *rig) {
		r.zone.info.Conditional = false
		z := &forgetful{fakeZone: r.zone}
		r.only(forgetfulByName{z})
		r.useRegistry(registry.Config{OwnerID: "us", Prefix: "own."})
		r.put("shop/web", "x y", "192.0.2.1")
		r.run()

		z.with(func() { z.hides = func(set endpoint.Record) bool { return set.Name == "x.example.com" } })
		r.put("shop/other", "a-x", "192.0.2.2")
		r.wait(time.Hour)
		r.put("shop/web", "x y", "192.0.2.3")
		r.wait(time.Minute)
		r.want("x.example.com A 192.0.2.3", "y.example.com A 192.0.2.3", "a-x.example.com A 192.0.2.2")
	})
}
