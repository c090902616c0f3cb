package e2e

import (
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/test/fake/route53"
)

const (
	balancer      = "web-1.eu-west-1.elb.amazonaws.com"
	otherBalancer = "web-2.elb.eu-west-1.amazonaws.com"
)

func awsFlags(url string) []string {
	return []string{"--provider=aws", "AWS_ENDPOINT_URL=" + url, "AWS_ACCESS_KEY_ID=e2e", "AWS_SECRET_ACCESS_KEY=e2e"}
}

func plainName(name string) string {
	return strings.ReplaceAll(strings.TrimSuffix(name, "."), `\052`, "*")
}

// route53Lines returns sets as a backend's lines. An alias has the value "alias:TARGET", and a
// weighted set ends in "IDENTIFIER:WEIGHT".
func route53Lines(sets []route53.Set) (lines []string) {
	apex := sets[slices.IndexFunc(sets, func(set route53.Set) bool { return set.Type == "SOA" })].Name
	for _, set := range sets {
		values, ttl, routing := set.Values, 0, ""
		if set.AliasTarget != nil {
			values = []string{"alias:" + plainName(set.AliasTarget.DNSName)}
		} else {
			ttl = *set.TTL
		}
		if set.Weight != nil {
			routing = fmt.Sprintf(" %s:%d", set.SetIdentifier, *set.Weight)
		}
		for _, value := range values {
			if set.Name != apex || set.Type != "SOA" && set.Type != "NS" {
				lines = append(lines, fmt.Sprint(plainName(set.Name), " ", ttl, " ", set.Type, " ", value, routing))
			}
		}
	}
	return lines
}

func route53Set(r endpoint.Record) route53.Set {
	return route53.Set{Name: r.Name, Type: r.Type, TTL: new(int(r.TTL)), Values: r.Values}
}

type route53Backend struct {
	*route53.Service
	url   string
	zones map[string]*route53.Zone
}

func startRoute53(t *testing.T) *route53Backend {
	b := &route53Backend{Service: route53.New(), zones: map[string]*route53.Zone{}}
	// Each run starts with a full quota of its own, and a test makes many in quick succession.
	b.Unmetered = true
	for _, name := range testZones() {
		b.zones[name] = b.AddZone(route53.Zone{Name: name})
	}
	server := httptest.NewServer(b)
	t.Cleanup(server.Close)
	b.url = server.URL
	return b
}

func (b *route53Backend) Flags() []string { return awsFlags(b.url) }

func (b *route53Backend) Records() (lines []string, _ error) {
	for _, zone := range b.zones {
		lines = append(lines, route53Lines(zone.Sets())...)
	}
	return lines, nil
}

func (b *route53Backend) Edit(remove, add []string) error {
	return editSets(b, remove, add, func(apex string, set endpoint.Record) error {
		b.zones[apex].Put(route53Set(set))
		return nil
	})
}

func (b *route53Backend) Writes() (int, error) { return b.Accepted(), nil }

func TestLoopOnRoute53(t *testing.T) {
	t.Parallel()
	runLoopCases(t, func(t *testing.T) backend { return startRoute53(t) })
}

func aliases(name, target string) []string {
	return []string{name + " A alias:" + target, name + " AAAA alias:" + target}
}

func weighted(in ingress, identifier, weight string) ingress {
	return annotated(in, "set-identifier", identifier, "aws-weight", weight)
}

func TestRoute53Aliases(t *testing.T) {
	t.Parallel()
	w := newWorld(t, startRoute53(t))
	const spf = `example.com 300 TXT "v=spf1 -all"`
	w.plant(spf)
	w.put(annotated(web("shop/cart", "cart.example.com", balancer), "ttl", "60"), web("blog/posts", "example.com", "d1.cloudfront.net"))
	w.sync()
	w.want(slices.Concat(aliases("cart.example.com", balancer), aliases("example.com", "d1.cloudfront.net"))...)
	w.remove("blog/posts")
	w.sync()
	w.wantTXT(spf, mark("a-cart.example.com", "shop/cart"), mark("aaaa-cart.example.com", "shop/cart"))

	w.sync("--aws-prefer-cname")
	w.want("cart.example.com 60 CNAME " + balancer)
	w.wantTXT(spf, mark("cname-cart.example.com", "shop/cart"))
	w.sync("--exclude-record-types=AAAA")
	w.want("cart.example.com A alias:" + balancer)
	w.put(web("shop/cart", "cart.example.com", "192.0.2.10"))
	w.sync()
	w.want("cart.example.com 300 A 192.0.2.10")

	w.put(annotated(web("blog/posts", "posts.example.com", "cart.example.com"), "alias", "true"))
	w.sync()
	w.want("cart.example.com A 192.0.2.10", "posts.example.com A alias:cart.example.com")
}

func TestRoute53AliasWithTheOlderOwnershipRecord(t *testing.T) {
	t.Parallel()
	b := startRoute53(t)
	w := newWorld(t, b)
	target := &route53.Alias{HostedZoneID: "Z32O12XQLNTSW2", DNSName: balancer, EvaluateTargetHealth: true}
	b.zones["example.com"].Put(
		route53.Set{Name: "cart.example.com", Type: "A", AliasTarget: target},
		route53.Set{Name: "cart.example.com", Type: "AAAA", AliasTarget: target})
	w.plant(withTTL(300, mark("cname-cart.example.com", "shop/cart")), withTTL(300, mark("aaaa-cart.example.com", "shop/cart")))
	w.put(web("shop/cart", "cart.example.com", balancer))
	w.idle(0)

	w.put(web("shop/cart", "cart.example.com", otherBalancer))
	w.sync()
	w.want(aliases("cart.example.com", otherBalancer)...)
	w.remove("shop/cart")
	w.sync()
	w.wantEmpty()
}

func TestRoute53TwoOwnersShareAWeightedName(t *testing.T) {
	t.Parallel()
	b := startRoute53(t)
	east, west := newWorld(t, b), newWorld(t, b)
	west.use("--txt-owner-id=west")
	cart := func(address string) ingress { return web("shop/cart", "cart.example.com", address) }
	eastMark, westMark := mark("a-cart.example.com", "shop/cart"), markOf("west", "a-cart.example.com", "ingress/shop/cart")

	east.put(cart("192.0.2.10"))
	east.sync()
	east.put(weighted(cart("192.0.2.10"), "east", "90"))
	east.sync()
	west.put(weighted(cart("192.0.2.20"), "west", "10"))
	west.sync()
	east.idle(0)
	east.want("cart.example.com A 192.0.2.10 east:90", "cart.example.com A 192.0.2.20 west:10")

	// ExternalDNS can delete an ownership record only if it has the weight of the record.
	west.put(weighted(cart("192.0.2.20"), "west", "50"))
	west.sync()
	west.wantTXT(eastMark+" east:90", westMark+" west:50")

	east.remove("shop/cart")
	east.sync()
	east.want("cart.example.com A 192.0.2.20 west:50")
	east.wantTXT(westMark + " west:50")
}

func TestRoute53PublicAndPrivateZones(t *testing.T) {
	t.Parallel()
	b := startRoute53(t)
	b.zones["private"] = b.AddZone(route53.Zone{ID: "ZPRIVATE", Name: "example.com", Private: true})
	w := newWorld(t, b)
	holds := func(zone string, lines ...string) {
		t.Helper()
		got := slices.DeleteFunc(route53Lines(b.zones[zone].Sets()), func(line string) bool { return strings.Contains(line, " TXT ") })
		require.ElementsMatch(t, lines, got, zone)
	}
	const cart, admin = "cart.example.com 300 A 192.0.2.10", "admin.example.com 300 A 10.0.0.1"
	w.put(web("shop/cart", "cart.example.com", "192.0.2.10"), annotated(web("shop/admin", "admin.example.com", "10.0.0.1"), "aws-hosted-zone-id", "ZPRIVATE"))
	w.sync("--aws-zone-type=private")
	holds("example.com")
	holds("private", cart, admin)
	w.sync()
	holds("example.com", cart)
	holds("private", cart, admin)

	// A mistyped ID must not cost a name its records.
	w.put(annotated(web("shop/cart", "cart.example.com", "192.0.2.10"), "aws-hosted-zone-id", "ZTYPO"))
	w.idle(0).says("shop/cart", "aws-hosted-zone-id")
	holds("example.com", cart)
	holds("private", cart, admin)
}

func TestRoute53RefusalsStopNothingElse(t *testing.T) {
	t.Parallel()
	b := startRoute53(t)
	w := newWorld(t, b)
	b.zones["example.org"].Deny(true)
	b.zones["example.com"].DenyChanges("secret.example.com")
	w.put(fleet(20, "shop/app#", "app#.example.com", "192.0.2.10")...)
	w.put(web("blog/posts", "posts.example.org a.secret.example.com", "192.0.2.11"), weighted(web("blog/typo", "typo.example.com", "192.0.2.12"), "blue", "ten"))
	w.once(1).says("example.org", "AccessDenied").says("blog/posts", "a.secret.example.com", "AccessDenied").says("blog/typo", "aws-weight")
	w.want(numbered(20, "app#.example.com A 192.0.2.10")...)
}

func TestRoute53DeniedZoneThrottlesLostRepliesAndNewZone(t *testing.T) {
	t.Parallel()
	b := startRoute53(t)
	b.zones["example.org"].Deny(true)
	weatherTrouble(newWorld(t, b), &b.Meter, "AccessDenied", func(apex string) func() int {
		zone := b.AddZone(route53.Zone{Name: apex})
		return func() int { return len(route53Lines(zone.Sets())) }
	})
}
