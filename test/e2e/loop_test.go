package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"
)

// runLoopCases runs the cases that hold for every provider, each on a new backend. except names
// those for which the service lacks something.
func runLoopCases(t *testing.T, newBackend func(*testing.T) backend, except ...string) {
	for name, run := range map[string]func(*world){
		"Lifecycle":      caseLifecycle,
		"TTL":            caseTTL,
		"TypeChange":     caseTypeChange,
		"ClosestZone":    caseClosestZone,
		"Wildcard":       caseWildcard,
		"Apex":           caseApex,
		"LongNames":      caseLongNames,
		"Policies":       casePolicies,
		"ForeignRecords": caseForeignRecords,
		"Orphans":        caseOrphans,
		"Takeover":       caseTakeover,
		"MassDeletion":   caseMassDeletion,
		"Live":           caseLive,
		"Drift":          caseDrift,
		"TakenMeanwhile": caseTakenMeanwhile,
	} {
		if !slices.Contains(except, name) {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				run(newWorld(t, newBackend(t)))
			})
		}
	}
}

func caseLifecycle(w *world) {
	w.put(web("shop/cart", "cart.example.com cart.example.org", "192.0.2.10"), web("blog/posts", "posts.example.com", "edge.example.net"))
	w.sync()
	w.want("cart.example.com A 192.0.2.10", "cart.example.org A 192.0.2.10", "posts.example.com CNAME edge.example.net")
	w.wantTXT(mark("a-cart.example.com", "shop/cart"), mark("a-cart.example.org", "shop/cart"), mark("cname-posts.example.com", "blog/posts"))

	w.put(web("shop/cart", "cart.example.com", "192.0.2.11 192.0.2.12 2001:db8::c"))
	w.remove("blog/posts")
	w.sync()
	w.want("cart.example.com A 192.0.2.11", "cart.example.com A 192.0.2.12", "cart.example.com AAAA 2001:db8::c")
	w.wantTXT(mark("a-cart.example.com", "shop/cart"), mark("aaaa-cart.example.com", "shop/cart"))

	w.remove("shop/cart")
	w.sync()
	w.wantEmpty()
}

func caseTTL(w *world) {
	cart := web("shop/cart", "cart.example.com", "192.0.2.10")
	w.put(annotated(cart, "ttl", "120"))
	w.sync()
	w.want("cart.example.com 120 A 192.0.2.10")
	w.put(annotated(cart, "ttl", "1h"))
	w.sync()
	w.want("cart.example.com 3600 A 192.0.2.10")
	w.put(cart)
	w.idle(0)
}

func caseTypeChange(w *world) {
	w.use("--policy=upsert-only")
	w.put(web("shop/cart", "cart.example.com", "192.0.2.10 2001:db8::c"))
	w.sync()
	w.put(web("shop/cart", "cart.example.com", "edge.example.net"))
	w.sync()
	w.want("cart.example.com CNAME edge.example.net")
	w.wantTXT(mark("cname-cart.example.com", "shop/cart"))
	w.put(web("shop/cart", "cart.example.com", "192.0.2.11"))
	w.sync()
	w.want("cart.example.com A 192.0.2.11")
	w.wantTXT(mark("a-cart.example.com", "shop/cart"))
}

func caseClosestZone(w *world) {
	w.put(web("shop/cart", "cart.team.example.org steam.example.org cart.example.net", "192.0.2.10"))
	w.sync()
	w.want("cart.team.example.org A 192.0.2.10", "steam.example.org A 192.0.2.10")
}

// ownAndRelease shows that hosts are owned: they are published, follow a change and go without a trace.
func ownAndRelease(w *world, id string, hosts ...string) {
	w.Helper()
	for _, address := range []string{"192.0.2.10", "192.0.2.11"} {
		w.put(web(id, strings.Join(hosts, " "), address))
		w.sync()
		w.want(mapped(hosts, func(host string) string { return host + " A " + address })...)
	}
	w.remove(id)
	w.sync()
	w.want()
}

func caseWildcard(w *world) {
	ownAndRelease(w, "shop/cart", "*.preview.example.com", "main.preview.example.com")
	w.wantTXT()
	w.put(web("shop/cart", "*.preview.example.com", "192.0.2.10"))
	w.sync("--txt-wildcard-replacement=star")
	w.wantTXT(mark("a-star.preview.example.com", "shop/cart"))
}

func caseApex(w *world) {
	const spf = `example.com 300 TXT "v=spf1 mx -all"`
	w.plant(spf)
	ownAndRelease(w, "shop/cart", "example.com", "team.example.org")
	w.wantTXT(spf)
}

func caseLongNames(w *world) {
	label := strings.Repeat("x", 63)
	longest := strings.Repeat(label+".", 3) + label[:49] + ".example.com"
	// The ownership value of so long an Ingress name takes two TXT strings.
	ownAndRelease(w, "shop/"+strings.Repeat("long.", 49)+"name", label+".example.com", longest)
	w.wantTXT()
}

func casePolicies(w *world) {
	w.put(web("shop/moved", "moved.example.com", "192.0.2.10"), web("shop/gone", "gone.example.com", "192.0.2.10"))
	w.sync()
	w.put(web("shop/moved", "moved.example.com", "192.0.2.11"), web("shop/fresh", "fresh.example.com", "192.0.2.12"))
	w.remove("shop/gone")

	w.idle(0, "--dry-run").says("moved.example.com", "192.0.2.11").says("fresh.example.com", "192.0.2.12").says("gone.example.com")
	w.sync("--policy=create-only")
	w.want("moved.example.com A 192.0.2.10", "gone.example.com A 192.0.2.10", "fresh.example.com A 192.0.2.12")
	w.sync("--policy=upsert-only")
	w.want("moved.example.com A 192.0.2.11", "gone.example.com A 192.0.2.10", "fresh.example.com A 192.0.2.12")
	w.sync()
	w.want("moved.example.com A 192.0.2.11", "fresh.example.com A 192.0.2.12")
}

func caseForeignRecords(w *world) {
	records := []string{"byhand.example.com 300 A 203.0.113.1", "west.example.com 300 A 203.0.113.2", "queue.example.com 300 A 203.0.113.3"}
	marks := []string{
		withTTL(300, markOf("west-cluster", "a-west.example.com", "ingress/shop/cart")),
		withTTL(300, markOf("e2e", "a-queue.example.com", "service/infra/queue")),
	}
	w.plant(slices.Concat(records, marks)...)
	w.put(web("shop/cart", "byhand.example.com west.example.com queue.example.com", "192.0.2.10"))
	w.idle(0).says("shop/cart", "byhand.example.com").says("shop/cart", "west.example.com", "west-cluster").says("shop/cart", "queue.example.com")

	w.put(web("shop/cart", "cart.example.com", "192.0.2.10"))
	w.sync()
	w.want(append(records, "cart.example.com A 192.0.2.10")...)
	w.wantTXT(append(marks, mark("a-cart.example.com", "shop/cart"))...)
}

func caseOrphans(w *world) {
	theirs := withTTL(300, markOf("west-cluster", "a-theirs.example.com", "ingress/shop/theirs"))
	w.plant(withTTL(300, mark("a-ours.example.com", "shop/ours")), theirs)
	w.putBystander()
	w.sync()
	w.wantTXT(theirs)
}

func caseTakeover(w *world) {
	w.plant(
		"cart.example.com 600 A 192.0.2.10", withTTL(300, mark("a-cart.example.com", "shop/cart")),
		"cart.example.com 600 AAAA 2001:db8::c", withTTL(300, mark("aaaa-cart.example.com", "shop/cart")),
		"posts.example.com 600 CNAME edge.example.net", withTTL(300, mark("cname-posts.example.com", "blog/posts")),
	)
	w.put(web("shop/cart", "cart.example.com", "192.0.2.10 2001:db8::c"), web("blog/posts", "posts.example.com", "edge.example.net"))
	w.idle(0)

	w.put(web("shop/cart", "cart.example.com", "192.0.2.11"))
	w.remove("blog/posts")
	w.sync()
	w.want("cart.example.com A 192.0.2.11")
	w.wantTXT(mark("a-cart.example.com", "shop/cart"))
}

func caseMassDeletion(w *world) {
	// No single zone has enough names to trip the guard.
	w.put(fleet(2, "shop/app#", "app#.example.com app#.example.org app#.team.example.org", "192.0.2.10")...)
	published := numbered(2, "app#.example.com A 192.0.2.10", "app#.example.org A 192.0.2.10", "app#.team.example.org A 192.0.2.10")
	w.sync()
	w.want(published...)

	w.use("--ingress-class=typo")
	w.put(classed(web("shop/fresh", "fresh.example.com", "192.0.2.12"), "typo"))
	w.once(1).says("--allow-mass-deletion")
	w.want(append(published, "fresh.example.com A 192.0.2.12")...)
	w.sync("--allow-mass-deletion")
	w.want("fresh.example.com A 192.0.2.12")
}

func caseLive(w *world) {
	// Only the watch can carry the changes.
	p := w.start("--interval=1h", "--deletion-delay=1s", "--min-event-sync-interval=1s", "--label-filter=public=yes")
	p.get("/readyz")
	for _, step := range [][2]string{{"192.0.2.10", "A"}, {"192.0.2.11", "A"}, {"edge.example.net", "CNAME"}} {
		w.put(labelled(web("shop/cart", "cart.example.com", step[0]), "public", "yes"))
		w.await("cart.example.com " + step[1] + " " + step[0])
	}
	w.put(labelled(web("shop/cart", "cart.example.com", "edge.example.net"), "public", "no"))
	w.await()
	w.awaitTXT()
	p.Stop()
	p.exits(0)
}

func caseDrift(w *world) {
	const ours = "cart.example.com 120 A 192.0.2.10"
	w.put(annotated(web("shop/cart", "cart.example.com", "192.0.2.10"), "ttl", "120"))
	w.sync()
	w.start("--interval=1s", "--min-event-sync-interval=1s").get("/readyz")
	w.edit([]string{ours}, []string{"cart.example.com 120 A 203.0.113.1"})
	w.await(ours)
	w.edit([]string{ours}, nil)
	w.await(ours)
}

func caseTakenMeanwhile(w *world) {
	w.put(web("shop/first", "first.example.com", "192.0.2.10"))
	p := w.start("--interval=1h", "--min-event-sync-interval=1s")
	w.await("first.example.com A 192.0.2.10")

	w.plant("taken.example.com 300 A 203.0.113.1")
	w.put(web("shop/second", "taken.example.com free.example.com", "192.0.2.11"))
	p.says("shop/second", "taken.example.com")
	all := []string{"first.example.com A 192.0.2.10", "taken.example.com A 203.0.113.1", "free.example.com A 192.0.2.11"}
	w.await(all...)
	w.hold(time.Second, all...)
	w.wantTXT(mark("a-first.example.com", "shop/first"), mark("a-free.example.com", "shop/second"))
}
