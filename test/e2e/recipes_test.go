package e2e

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/assert"
	"golang.org/x/sync/errgroup"

	"github.com/hostmaster-dns/hostmaster/test/lab"
)

// The tests of this file and of recipes_peer_test.go follow the pages in docs/migrate, step by step.

// watchForGap asks for a name again and again. The function that it returns checks that each answer had an address.
func watchForGap(t *testing.T, server bindBackend, name string) (check func()) {
	ctx, stop := context.WithCancel(t.Context())
	var asking errgroup.Group
	asking.Go(func() error {
		for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			if addresses, err := lab.Lookup(server.Addr(), name, dns.TypeA); err == nil && len(addresses) == 0 {
				return fmt.Errorf("%s had no address for a moment", name)
			}
		}
		return nil
	})
	return func() {
		stop()
		assert.NoError(t, asking.Wait())
	}
}

func TestRecipeMoveToAnotherCluster(t *testing.T) {
	t.Parallel()
	server := startBIND(t)
	w := newWorld(t, server)
	// East makes no drift check, so it still takes the name for its own when the object goes.
	east := []string{"--namespace=shop", "--txt-owner-id=east", "--interval=1h", "--deletion-delay=0s"}
	west := []string{"--namespace=blog", "--txt-owner-id=west", "--interval=1s"}
	w.put(web("shop/web", "www.example.com old.example.com", "192.0.2.10"))
	w.start(east...)
	w.await("www.example.com A 192.0.2.10", "old.example.com A 192.0.2.10")
	checkNoGap := watchForGap(t, server, "www.example.com")

	w.put(web("blog/web", "www.example.com", "192.0.2.20"))
	w.start(west...).says("www.example.com", "OtherOwner")
	w.run(append([]string{"adopt", "www.example.com", "--from-owner=east"}, west...)...).exits(0)
	w.run(append([]string{"wait", "www.example.com"}, west...)...).exits(0)
	w.want("www.example.com A 192.0.2.20", "old.example.com A 192.0.2.10")

	w.remove("shop/web")
	w.await("www.example.com A 192.0.2.20")
	w.awaitTXT(markOf("west", "a-www.example.com", "ingress/blog/web"))
	checkNoGap()
}

func TestRecipeMoveToAnotherShard(t *testing.T) {
	t.Parallel()
	server := startBIND(t)
	w := newWorld(t, server)
	cart := web("shop/cart", "cart.example.com", "192.0.2.10")
	w.put(labelled(cart, "dns-shard", "blue"), labelled(web("shop/old", "old.example.com", "192.0.2.11"), "dns-shard", "blue"))
	w.start("--txt-owner-id=blue", "--label-filter=dns-shard=blue")
	w.await("cart.example.com A 192.0.2.10", "old.example.com A 192.0.2.11")
	checkNoGap := watchForGap(t, server, "cart.example.com")

	w.start("--txt-owner-id=green", "--label-filter=dns-shard=green", "--migrate-from-txt-owner=blue").get("/readyz")
	w.put(labelled(cart, "dns-shard", "green"))
	moved := markOf("green", "a-cart.example.com", "ingress/shop/cart")
	w.awaitTXT(moved, markOf("blue", "a-old.example.com", "ingress/shop/old"))

	// When this later deletion has gone out, blue's delay for the moved name is over too.
	w.remove("shop/old")
	w.await("cart.example.com A 192.0.2.10")
	w.awaitTXT(moved)
	checkNoGap()
}

func TestRecipeSplitHorizon(t *testing.T) {
	t.Parallel()
	public := newWorld(t, startBIND(t))
	private := newWorld(t, startBIND(t))
	private.suffix = public.suffix
	public.use("--txt-owner-id=prod-public")
	private.use("--txt-owner-id=prod-private")

	public.put(
		classed(web("shop/outside", "www.example.com", "192.0.2.10"), "public"),
		classed(web("shop/inside", "www.example.com admin.example.com", "10.0.0.10"), "private"),
	)
	public.once(0, "--ingress-class=public")
	private.once(0, "--ingress-class=private")
	public.want("www.example.com A 192.0.2.10")
	private.want("www.example.com A 10.0.0.10", "admin.example.com A 10.0.0.10")

	public.put(web("shop/both", "api.example.com", "192.0.2.11 10.0.0.11"))
	public.once(0, "--exclude-target-net=10.0.0.0/8")
	private.once(0, "--target-net-filter=10.0.0.0/8")
	public.want("www.example.com A 192.0.2.10", "api.example.com A 192.0.2.11")
	private.want("www.example.com A 10.0.0.10", "admin.example.com A 10.0.0.10", "api.example.com A 10.0.0.11")
}

func TestRecipeFenceTenants(t *testing.T) {
	t.Parallel()
	w := newWorld(t, startBIND(t))
	w.put(web("blog/posts", "posts.example.com", "192.0.2.20"))
	w.once(0)

	w.use("--domain-owner=example.com=platform", "--domain-owner=shop.example.com=shop")
	w.put(web("shop/cart", "cart.shop.example.com", "192.0.2.10"), web("blog/posts", "posts.example.com login.shop.example.com", "192.0.2.21"))
	w.run("plan", "--fail-on-problems").exits(3).says("NotPermitted")
	w.once(0).says("login.shop.example.com", "NotPermitted")
	w.want("cart.shop.example.com A 192.0.2.10", "posts.example.com A 192.0.2.20")

	w.put(web("blog/posts", "posts.example.org", "192.0.2.21"))
	w.once(0)
	w.want("cart.shop.example.com A 192.0.2.10", "posts.example.org A 192.0.2.21")
	w.run("plan", "--fail-on-problems").exits(0)
}

func TestRecipeTearDown(t *testing.T) {
	t.Parallel()
	w := newWorld(t, startBIND(t))
	w.put(fleet(6, "shop/app#", "app#.example.com", "192.0.2.10")...)
	w.put(web("blog/apex", "example.org *.example.org", "192.0.2.11"))
	w.once(0)
	w.plant("lb.example.com 300 A 192.0.2.12", withTTL(300, markOf("e2e", "a-lb.example.com", "service/default/lb")),
		"other.example.com 300 A 192.0.2.13", withTTL(300, markOf("west", "a-other.example.com", "ingress/default/other")))
	w.idle(1, "--ingress-class=none").says("the filters pass no ingress")

	w.use("!--kubeconfig", "--manifests="+t.TempDir(), "--policy=sync")
	w.run("release", "--dry-run").exits(0).says("Would delete 8 names")
	w.run("release").exits(0).says("Deleted 8 names")
	w.run("plan").exits(0).says("--source=service")
	w.use("--source=ingress", "--source=service")
	w.run("release").exits(0)
	w.run("plan").exits(0).says("No changes.")
	w.want("other.example.com A 192.0.2.13")
	w.wantTXT(markOf("west", "a-other.example.com", "ingress/default/other"))
}

func TestRecipeTearDownUnderTheDefaultOwner(t *testing.T) {
	t.Parallel()
	w := newWorld(t, startBIND(t))
	w.use("!--txt-owner-id")
	w.plant("other.example.com 300 A 192.0.2.13", withTTL(300, markOf("default", "a-other.example.com", "ingress/default/other")))
	w.put(fleet(6, "shop/app#", "app#.example.com", "192.0.2.10")...)
	p := w.start("--deletion-delay=0s")
	published := append(numbered(6, "app#.example.com A 192.0.2.10"), "other.example.com A 192.0.2.13")
	w.await(published...)

	release := []string{"release", "--manifests=" + t.TempDir(), "--policy=sync"}
	w.run(release...).exits(1).says("--txt-owner-id=default")
	w.want(published...)

	w.clusterTool("", "kubectl", "delete", "ingresses", "--all", "--wait=false", "--namespace="+w.real("shop"))
	w.await("other.example.com A 192.0.2.13")
	w.awaitTXT(markOf("default", "a-other.example.com", "ingress/default/other"))
	p.Stop()

	w.run(append(slices.Clip(release), "--txt-owner-id=default")...).exits(0)
	w.wantEmpty()
}
