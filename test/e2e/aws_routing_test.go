package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/test/fake/route53"
)

// countSets returns how many sets of a zone pass a test.
func countSets(zone *route53.Zone, passes func(route53.Set) bool) (n int) {
	for _, set := range zone.Sets() {
		if passes(set) {
			n++
		}
	}
	return n
}

func TestRoute53PrimaryAliasNeedsNoHealthCheck(t *testing.T) {
	t.Parallel()
	b := startRoute53(t)
	w := newWorld(t, b)
	const hosts = "www.example.com example.com"
	w.put(annotated(web("blog/standby", hosts, otherBalancer), "set-identifier", "west", "aws-failover", "SECONDARY"))
	w.sync()
	w.put(annotated(web("shop/main", hosts, balancer), "set-identifier", "east", "aws-failover", "PRIMARY"))
	w.sync()
	assert.Equal(t, 4, countSets(b.zones["example.com"], func(set route53.Set) bool { return set.Failover == "PRIMARY" && set.AliasTarget != nil }))

	w.remove("shop/main", "blog/standby")
	w.sync()
	w.wantEmpty()
}

func TestRoute53AliasCanBecomeAPrimaryWithoutAHealthCheck(t *testing.T) {
	t.Parallel()
	b := startRoute53(t)
	w := newWorld(t, b)
	put := func(name string, annotations ...string) {
		w.put(annotated(web("shop/"+name, name+".example.com", balancer), append(annotations, "set-identifier", "east")...))
	}
	put("checked", "aws-failover", "PRIMARY", "aws-health-check-id", "old")
	put("standby", "aws-failover", "SECONDARY")
	w.sync()
	put("checked", "aws-failover", "PRIMARY")
	put("standby", "aws-failover", "PRIMARY")
	w.sync()
	assert.Equal(t, 4, countSets(b.zones["example.com"], func(set route53.Set) bool {
		return set.AliasTarget != nil && set.Failover == "PRIMARY" && set.HealthCheckID == ""
	}))
}

func TestRoute53ReplacedHealthCheckIsLeftOnNoRecord(t *testing.T) {
	t.Parallel()
	b := startRoute53(t)
	w := newWorld(t, b)
	for _, check := range []string{"old", "new"} {
		w.put(
			annotated(web("shop/plain", "plain.example.com", "192.0.2.10"), "aws-health-check-id", check),
			annotated(web("shop/main", "main.example.com", "192.0.2.10"), "aws-health-check-id", check, "set-identifier", "east", "aws-failover", "PRIMARY"),
		)
		w.sync()
	}
	zone := b.zones["example.com"]
	assert.Zero(t, countSets(zone, func(set route53.Set) bool { return set.HealthCheckID == "old" }))
	assert.Equal(t, 2, countSets(zone, func(set route53.Set) bool { return set.HealthCheckID == "new" && set.Type == "A" }))
}

func TestRoute53PrivateZoneGetsACNAMEToCloudFront(t *testing.T) {
	t.Parallel()
	b := startRoute53(t)
	private := b.AddZone(route53.Zone{Name: "example.com", Private: true})
	w := newWorld(t, b)
	w.put(web("shop/cdn", "cdn.example.com", "d1.cloudfront.net"))
	w.sync()
	w.want(aliases("cdn.example.com", "d1.cloudfront.net")...)
	require.Contains(t, route53Lines(private.Sets()), "cdn.example.com 300 CNAME d1.cloudfront.net")
}

// ExternalDNS puts the health check of every record on its ownership record too.
func TestRoute53ReplacedHealthCheckLeavesAnInheritedOwnershipRecord(t *testing.T) {
	t.Parallel()
	b := startRoute53(t)
	zone := b.zones["example.com"]
	w := newWorld(t, b)
	w.plant("cart.example.com 300 A 192.0.2.10", withTTL(300, mark("a-cart.example.com", "shop/cart")))
	for _, set := range zone.Sets() {
		if set.Type == "A" || set.Type == "TXT" {
			set.HealthCheckID = "old"
			zone.Put(set)
		}
	}
	w.put(annotated(web("shop/cart", "cart.example.com", "192.0.2.10"), "aws-health-check-id", "old"))
	w.idle(0)

	w.put(annotated(web("shop/cart", "cart.example.com", "192.0.2.10"), "aws-health-check-id", "new"))
	w.sync()
	assert.Zero(t, countSets(zone, func(set route53.Set) bool { return set.HealthCheckID == "old" }))
}
