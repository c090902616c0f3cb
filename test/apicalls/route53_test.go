package apicalls

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/pkg/provider/aws"
	"github.com/hostmaster-dns/hostmaster/test/fake"
	"github.com/hostmaster-dns/hostmaster/test/fake/route53"
)

const (
	interval = time.Minute
	// hosts is the number of Ingresses in these tests, each of which takes two sets. The rest of a zone is someone else's.
	hosts = 3
	// large is the smallest zone that is checked by its count, and pages is what a listing of it takes.
	large, pages = 601, 3
)

// account is Route 53 with a controller that has published its names in example.com.
type account struct {
	*testing.T
	service *route53.Service
	zone    *route53.Zone
	run     *running
	// zoneListFails has every ListHostedZones answered with a server's error.
	zoneListFails atomic.Bool
}

// onRoute53 runs a test on the simulated clock, in a zone of that many sets.
func onRoute53(t *testing.T, sets int, config aws.Config, test func(*account)) {
	synctest.Test(t, func(t *testing.T) {
		a := &account{T: t, service: route53.New()}
		a.zone = a.addZone("example.com", sets-2*hosts)
		config.WrapTransport = fake.Direct(a)
		client, err := openRoute53(t, config)
		require.NoError(t, err)
		a.run = startController(t, client, newCluster(hosts), interval)
		time.Sleep(2*interval + time.Second)
		require.Len(t, a.zone.Sets(), sets)
		a.service.Calls()
		test(a)
	})
}

func (a *account) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if a.zoneListFails.Load() && strings.HasSuffix(r.URL.Path, "/hostedzone") {
		w.WriteHeader(http.StatusInternalServerError)
		return
	}
	a.service.ServeHTTP(w, r)
}

func (a *account) addZone(apex string, sets int) *route53.Zone {
	zone := a.service.AddZone(route53.Zone{Name: apex})
	var others []route53.Set
	for i := len(zone.Sets()); i < sets; i++ {
		others = append(others, addressSet(fmt.Sprintf("other-%d.%s", i, apex), "198.51.100.1"))
	}
	zone.Put(others...)
	return zone
}

// addressSet returns an A set. Without an address, putting it deletes it.
func addressSet(name string, addresses ...string) route53.Set {
	return route53.Set{Name: name, Type: "A", TTL: new(300), Values: addresses}
}

// repairedWithin makes a change by hand, and expects app-0 to have its address again within limit.
func (a *account) repairedWithin(limit time.Duration, change ...route53.Set) {
	a.Helper()
	a.zone.Put(change...)
	time.Sleep(limit)
	synctest.Wait()
	assert.True(a, slices.ContainsFunc(a.zone.Sets(), func(set route53.Set) bool {
		return set.Name == "app-0.example.com." && slices.Equal(set.Values, route53.Values{"192.0.2.1"})
	}), "app-0 is not repaired after %s", limit)
}

// pagesIn returns how many pages of record sets have been asked for by the end of a wait.
func (a *account) pagesIn(wait time.Duration) int {
	time.Sleep(wait)
	synctest.Wait()
	return a.service.Calls()["ListResourceRecordSets"]
}

func TestRoute53FindsADeletionWithinOneInterval(t *testing.T) {
	for name, config := range map[string]aws.Config{"default": {}, "zones are cached": {ZonesCache: 24 * time.Hour}} {
		for _, offset := range []time.Duration{0, 30 * time.Second, 58 * time.Second} {
			t.Run(fmt.Sprint(name, " ", offset), func(t *testing.T) {
				onRoute53(t, large+100, config, func(a *account) {
					assert.Zero(a, a.pagesIn(3*interval+offset))
					a.repairedWithin(interval, addressSet("app-0.example.com"))
				})
			})
		}
	}
}

func TestRoute53FindsADeletionThatMakesTheZoneSmall(t *testing.T) {
	for _, offset := range []time.Duration{0, 30 * time.Second, 58 * time.Second} {
		onRoute53(t, large, aws.Config{}, func(a *account) {
			assert.Zero(a, a.pagesIn(3*interval+offset))
			a.repairedWithin(interval, addressSet("app-0.example.com"))
		})
	}
}

func TestRoute53FindsAnAdditionWithinOneInterval(t *testing.T) {
	onRoute53(t, large, aws.Config{}, func(a *account) {
		a.zone.Put(addressSet("new.example.com", "198.51.100.1"))
		assert.Equal(a, pages, a.pagesIn(interval))
		assert.Zero(a, a.pagesIn(10*interval), "one listing settles it")
	})
}

func TestRoute53FindsWhatTheCountHidesWithin15Minutes(t *testing.T) {
	for name, change := range map[string][]route53.Set{
		"an edit in place":           {addressSet("app-0.example.com", "203.0.113.1")},
		"a deletion and an addition": {addressSet("app-0.example.com"), addressSet("new.example.com", "198.51.100.1")},
	} {
		t.Run(name, func(t *testing.T) {
			onRoute53(t, large, aws.Config{}, func(a *account) {
				// The worst time for it is just after a listing.
				for a.pagesIn(time.Second) == 0 {
				}
				a.repairedWithin(15*time.Minute, change...)
			})
		})
	}
}

func TestRoute53ListsASmallZoneAtEveryInterval(t *testing.T) {
	onRoute53(t, large-1, aws.Config{}, func(a *account) {
		assert.Equal(a, 10*(pages-1), a.pagesIn(10*interval))
		a.repairedWithin(interval, addressSet("app-0.example.com", "203.0.113.1"))
	})
}

func TestRoute53DoesNotListForOurOwnWrites(t *testing.T) {
	onRoute53(t, large, aws.Config{}, func(a *account) {
		for i := range 5 {
			a.run.ingresses.point(hosts+i, "192.0.2.1")
			assert.Zero(a, a.pagesIn(interval))
		}
		assert.Len(a, a.zone.Sets(), large+2*5)
	})
}

func TestRoute53WithACountThatLags(t *testing.T) {
	t.Run("behind our write, it costs one listing an interval", func(t *testing.T) {
		onRoute53(t, large, aws.Config{}, func(a *account) {
			a.zone.FreezeCount(true)
			a.run.ingresses.point(hosts, "192.0.2.1")
			assert.Equal(a, 4*pages, a.pagesIn(4*interval))
			a.zone.FreezeCount(false)
			assert.Zero(a, a.pagesIn(4*interval))
		})
	})
	t.Run("behind a deletion, that is found within 15 minutes", func(t *testing.T) {
		onRoute53(t, large, aws.Config{}, func(a *account) {
			a.zone.FreezeCount(true)
			a.repairedWithin(15*time.Minute, addressSet("app-0.example.com"))
		})
	})
}

func TestRoute53ListsAtEveryIntervalWithoutACount(t *testing.T) {
	onRoute53(t, large, aws.Config{}, func(a *account) {
		a.zoneListFails.Store(true)
		a.pagesIn(2 * interval)
		assert.Equal(a, 5*pages, a.pagesIn(5*interval))
	})
}

func TestRoute53CountsManyZonesInOneRequest(t *testing.T) {
	const zones = 12
	onRoute53(t, large+1, aws.Config{}, func(a *account) {
		for i := 1; i < zones; i++ {
			a.addZone(fmt.Sprintf("example-%d.net", i), large)
		}
		a.pagesIn(2 * interval)
		time.Sleep(5 * interval)
		assert.Equal(a, map[string]int{"ListHostedZones": 5}, a.service.Calls())

		a.repairedWithin(interval, addressSet("app-0.example.com"))
		assert.Equal(a, pages, a.pagesIn(0), "only the zone that changed is listed")
	})
}
