package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/test/fake/plugin"
	"github.com/hostmaster-dns/hostmaster/test/lab"
	"github.com/hostmaster-dns/hostmaster/test/lab/apiserver"
)

// planned returns what the zones would hold once the output of plan were carried out by hand.
func planned(w *world, flags ...string) []string {
	w.Helper()
	before := w.writes()
	output := w.run(append([]string{"plan", "--output=json", "--detailed-exitcode"}, flags...)...).exits(2).Output()
	require.Equal(w, before, w.writes(), "plan wrote")
	var plan struct {
		Zones []struct{ Changes []endpoint.Change }
	}
	require.NoError(w, json.Unmarshal([]byte(output), &plan))

	zones, err := w.backend.Records()
	require.NoError(w, err)
	lines := func(set *endpoint.Record) (lines []string) {
		if set == nil {
			return nil
		}
		for _, value := range set.Values {
			lines = append(lines, fmt.Sprintf("%s %d %s %s", set.Name, set.TTL, set.Type, value))
		}
		return lines
	}
	for _, zone := range plan.Zones {
		for _, change := range zone.Changes {
			for _, edit := range change.Edits {
				old := lines(edit.Old)
				require.Subset(w, zones, old)
				zones = append(slices.DeleteFunc(zones, func(line string) bool { return slices.Contains(old, line) }), lines(edit.New)...)
			}
		}
	}
	return zones
}

func (w *world) wantAll(lines []string) {
	w.Helper()
	got, err := w.backend.Records()
	require.NoError(w, err)
	require.ElementsMatch(w, lines, got)
}

func TestApplyingGivesWhatPlanPrinted(t *testing.T) {
	t.Parallel()
	w := newWorld(t, startBIND(t, "hand.example.com 300 A 192.0.2.200"))
	w.put(web("shop/cart", "cart.example.com cart.team.example.org example.org *.example.org hand.example.com", "192.0.2.10"),
		web("shop/pay", "pay.example.com", "192.0.2.11 2001:db8::b"), web("blog/posts", "posts.example.com", "edge.example.net"))
	want := planned(w)
	w.sync()
	w.wantAll(want)

	w.put(annotated(web("shop/cart", "cart.example.com *.example.org", "192.0.2.12"), "ttl", "60"),
		web("shop/pay", "pay.example.com", "edge.example.net"), web("blog/new", "new.example.org", "192.0.2.13"))
	w.remove("blog/posts")
	w.plant(withTTL(300, mark("a-orphan.example.com", "shop/cart")))
	want = planned(w)
	w.sync()
	w.wantAll(want)
	w.run("plan", "--detailed-exitcode").exits(0).says("keep orphan.example.com").says("0 to create, 0 to update, 0 to delete; 1 kept.")
}

func TestPlanWithShowsAPullRequest(t *testing.T) {
	t.Parallel()
	w := newWorld(t, startBIND(t))
	w.put(web("shop/cart", "cart.example.com old.example.com", "192.0.2.10"), web("blog/posts", "posts.example.com", "192.0.2.20"))
	w.sync()

	// The manifest has no status, so the new name can only get its address from the cluster.
	manifest, err := json.Marshal(web(w.real("shop/cart"), "cart.example.com new.example.com", "").Object())
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "cart.json")
	require.NoError(t, os.WriteFile(path, manifest, 0o600))
	w.run("plan", "--with="+path).exits(0).says("+ new.example.com 300 A 192.0.2.10").says("1 to create, 0 to update, 1 to delete")
	want := planned(w, "--with="+path)

	w.put(web("shop/cart", "cart.example.com new.example.com", "192.0.2.10"))
	w.sync()
	w.wantAll(want)
}

func TestAdopt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, startBIND(t))
	w.plant("example.com 300 A 192.0.2.1", "theirs.example.com 300 A 192.0.2.2", "unwanted.example.com 300 A 192.0.2.3",
		withTTL(300, markOf("green", "a-theirs.example.com", "ingress/shop/cart")))
	w.put(web("shop/cart", "example.com theirs.example.com", "192.0.2.10"))
	w.idle(0)

	w.run("adopt", "example.com", "--dry-run").exits(0).says("Would adopt example.com").
		says("- example.com 300 A 192.0.2.1").says("+ example.com 300 A 192.0.2.10")
	w.run("adopt", "unwanted.example.com").exits(1).says("unwanted.example.com was not adopted")
	w.run("adopt", "theirs.example.com").exits(1).says(`"green"`, "--from-owner")
	w.run("adopt", "theirs.example.com", "--from-owner=red").exits(1).says(`"green"`)
	w.wantTXT(markOf("green", "a-theirs.example.com", "ingress/shop/cart"))

	w.run("adopt", "Example.com.").exits(0).says("Adopted example.com")
	w.run("adopt", "example.com", "theirs.example.com", "--from-owner=green").exits(0).
		says("Adopted theirs.example.com").says("example.com belongs to", "already")
	w.want("example.com A 192.0.2.1", "theirs.example.com A 192.0.2.2", "unwanted.example.com A 192.0.2.3")
	w.sync()
	w.want("example.com A 192.0.2.10", "theirs.example.com A 192.0.2.10", "unwanted.example.com A 192.0.2.3")
}

func TestExplainGivesEveryReason(t *testing.T) {
	t.Parallel()
	w := newWorld(t, startBIND(t))
	w.plant("hand.example.com 300 A 192.0.2.200", "mail.example.com 300 MX 10 mx.example.net.", "sub.example.com 300 NS ns.example.net.",
		withTTL(300, mark("a-stray.example.com", "shop/cart")))
	for name, owner := range map[string]string{
		"theirs": "green ingress/shop/cart", "service": "e2e service/default/web", "good": "e2e ingress/shop/cart",
		"shared": "default ingress/shop/gone",
	} {
		owner, resource, _ := strings.Cut(owner, " ")
		w.plant(name+".example.com 300 A 192.0.2.10", withTTL(300, markOf(owner, "a-"+name+".example.com", resource)))
	}
	w.plant(numbered(5, "old#.example.org 300 A 192.0.2.30", withTTL(300, mark("a-old#.example.org", "shop/gone")))...)
	w.put(
		web("shop/cart", "good.example.com new.example.com hand.example.com theirs.example.com service.example.com "+
			"www.sub.example.com cart.example.net", "192.0.2.10"),
		web("blog/rival", "good.example.com", "192.0.2.20"),
		web("blog/cname", "mail.example.com self.example.com", "self.example.com"),
		web("blog/waiting", "waiting.example.com", ""),
		annotated(web("blog/broken", "broken.example.com", "192.0.2.20"), "target", "192.0.2.256"),
		annotated(web("blog/typo", "typo.example.com", "192.0.2.20"), "hostname", "a..example.com", "ttl", "soon"),
		labelled(classed(web("blog/inner", "inner.example.com", "192.0.2.20"), "inner"), "tier", "inner"),
	)
	declining := strings.Join(startPlugin(t, plugin.Habits{Declines: "new.example.com"}).Flags(), " ")
	onlyIngresses, err := w.cluster.ServiceAccount(t.Context(), w.real("shop"), "reader", apiserver.ReadIngresses(""))
	require.NoError(t, err)
	// TestExplainGivesWhatTheControllerMet has the first two. No Ingress asks for a type that a zone cannot carry.
	covered := []string{"Refused", "Contested", "UnsupportedType"}
	for _, c := range []struct{ args, verdict, detail string }{
		{"good.example.com", "Published", "spec.rules[].host"},
		{"new.example.com", "Pending", "+ new.example.com 300 A 192.0.2.10"},
		{"nobody.example.com", "Unclaimed", "No object mentions it"},
		{"inner.example.com --ingress-class=outer", "Filtered", "--ingress-class"},
		{"inner.example.com --label-filter=tier=outer", "Filtered", "--label-filter"},
		{"blog/inner --namespace=shop", "Filtered", "--namespace"},
		{"new.example.com --domain-filter=example.org", "Filtered", "--domain-filter"},
		{"hand.example.com", "NotOwned", "hand.example.com 300 A 192.0.2.200"},
		{"theirs.example.com", "OtherOwner", `"green" (not us)`},
		{"service.example.com", "OtherKind", "service/default/web"},
		{"blog/rival", "NameTaken", "ingress/shop/cart claims it too"},
		{"mail.example.com", "CNAMEConflict", "MX"},
		{"www.sub.example.com", "Delegated", "sub.example.com"},
		{"self.example.com", "InvalidName", "CNAME to itself"},
		{"waiting.example.com", "NoAddress", "ingress/blog/waiting"},
		{"new.example.com --exclude-record-types=A", "UnmanagedType", "--exclude-record-types"},
		{"old1.example.org --policy=upsert-only", "Policy", "--policy=upsert-only"},
		{"shared.example.com !--txt-owner-id", "SharedOwner", "--txt-owner-id"},
		{"old1.example.org", "DeletionHeld", "--allow-mass-deletion"},
		{"broken.example.com", "Invalid", "192.0.2.256"},
		{"a..example.com", "InvalidName", "ingress/blog/typo"},
		{"typo.example.com", "Ignored", `"soon"`},
		{"new.example.com --domain-owner=example.com=other", "NotPermitted", "--domain-owner"},
		{"stray.example.com", "Stray", "ingress/shop/cart"},
		{"good.example.com --source=ingress,service --kubeconfig=" + onlyIngresses.Kubeconfig, "SourceUnavailable", "service"},
		{"cart.example.net", "NoZone", "ingress/shop/cart"},
		{"new.example.com --rfc2136-tsig-keyname=unknown", "ZoneUnavailable", "example.com"},
		{"new.example.com " + declining, "Declined", "the provider leaves the name out"},
	} {
		w.run(append([]string{"explain"}, strings.Fields(c.args)...)...).exits(0).says("Verdict: " + c.verdict + ":").says(c.detail)
		covered = append(covered, c.verdict)
	}
	assert.Subset(t, covered, allReasons(t))
	assert.Equal(t, 6, w.writes(), "only the planting wrote")
}

// Only a write brings these reasons out, so explain takes them from the controller's Events.
func TestExplainGivesWhatTheControllerMet(t *testing.T) {
	t.Parallel()
	bind, err := lab.StartBIND(lab.BINDOptions{Zones: []string{"example.com"}, Rights: fmt.Sprintf(
		"allow-transfer { key %q; }; update-policy { deny %[1]q name locked.example.com. ANY; grant %[1]q zonesub ANY; };", lab.TSIGKeyName)})
	require.NoError(t, err)
	t.Cleanup(bind.Close)
	w := newWorld(t, bindBackend{bind})
	w.put(web("shop/cart", "cart.example.com locked.example.com", "192.0.2.10"))
	controller := w.start("--interval=1s")
	reports := func(name, reason string) {
		require.NoError(t, lab.Await(func() error {
			if p := w.run("explain", name).exits(0); p.count("Reported", reason+":") == 0 {
				return fmt.Errorf("no %s in:\n%s", reason, p.Output())
			}
			return nil
		}))
	}
	reports("locked.example.com", "Refused")

	for range 10 {
		if controller.count("Contested") > 0 {
			break
		}
		w.await("cart.example.com A 192.0.2.10")
		w.edit([]string{"cart.example.com 300 A 192.0.2.10"}, []string{"cart.example.com 300 A 192.0.2.66"})
	}
	reports("cart.example.com", "Contested")
}

func TestReleaseWorksBesideARunningLeader(t *testing.T) {
	t.Parallel()
	w := newWorld(t, startBIND(t))
	w.plant(numbered(6, "old#.example.org 300 A 192.0.2.30", withTTL(300, mark("a-old#.example.org", "shop/gone")))...)
	w.put(web("shop/cart", "cart.example.com", "192.0.2.10"))
	w.use("--enable-leader-election", "--leader-election-namespace=shop")
	leader := w.start("--interval=1s").says("DeletionHeld")
	held := append(numbered(6, "old#.example.org A 192.0.2.30"), "cart.example.com A 192.0.2.10")
	w.await(held...)

	w.run("release", "--dry-run").exits(0).says("Would delete 6 names.")
	w.want(held...)
	// With another target it would update cart.example.com, if it wrote anything but deletions.
	w.run("release", "--default-targets=192.0.2.66", "--force-default-targets").exits(0).says("Deleted old1.example.org").says("Deleted 6 names.")
	w.want("cart.example.com A 192.0.2.10")
	w.wantTXT(mark("a-cart.example.com", "shop/cart"))
	assert.Zero(t, leader.count("192.0.2.66"))
	w.run("release").exits(0).says("Deleted 0 names.")

	leases, err := w.cluster.Client.CoordinationV1().Leases(w.real("shop")).List(t.Context(), metav1.ListOptions{})
	require.NoError(t, err)
	assert.Len(t, leases.Items, 1)
	until(t, "the leader holds no deletion", func() bool { return strings.Contains(leader.get("/metrics"), "hostmaster_held_deletions 0") })
}

func TestWaitFollowsADeployment(t *testing.T) {
	t.Parallel()
	w := newWorld(t, startBIND(t))
	w.start()
	waiting := w.run("wait", "ingress/shop/cart")
	w.put(web("shop/cart", "cart.example.com cart.example.org", ""))
	w.run("wait", "ingress/shop/cart", "--timeout=0s").exits(1).says("NoAddress")
	waiting.runs()

	w.put(web("shop/cart", "cart.example.com cart.example.org", "192.0.2.10"))
	waiting.exits(0).says("cart.example.org", "Published")
	w.want("cart.example.com A 192.0.2.10", "cart.example.org A 192.0.2.10")
}

// Helm writes no namespace, and pipes its output.
func TestPlanTakesTheNamespaceOfTheContext(t *testing.T) {
	t.Parallel()
	w := newWorld(t, startBIND(t))
	w.put(web("shop/cart", "cart.example.com", "192.0.2.10"))
	w.sync()
	object := web("shop/cart", "basket.example.com", "").Object()
	object.Namespace = ""
	manifest, err := json.Marshal(object)
	require.NoError(t, err)
	plan := func(flags ...string) *process {
		script := `printf %s "$0" | "$@" --with=/dev/stdin`
		args := append([]string{"-c", script, string(manifest), binary(t), "plan"}, mapped(withFlags(w.flags, flags...), w.real)...)
		return launchProgram(t, "bash", args...)
	}
	plan().exits(1).says("the Ingress cart is ambiguous", "--with-namespace")

	kubeconfig, err := clientcmd.LoadFromFile(w.cluster.Kubeconfig)
	require.NoError(t, err)
	kubeconfig.Contexts[kubeconfig.CurrentContext].Namespace = w.real("shop")
	path := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, clientcmd.WriteToFile(*kubeconfig, path))
	plan("--kubeconfig=" + path).exits(0).says("- cart.example.com 300 A 192.0.2.10").says("+ basket.example.com 300 A 192.0.2.10")
}

// The script is the one in docs/operate/pull-requests.md. A function stands in for GitHub's client.
func TestTheRecipeForCI(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/operate/pull-requests.md")
	require.NoError(t, err)
	recipe := regexp.MustCompile("(?s)## In CI.*?```sh\n(.*?)```").FindSubmatch(page)
	require.NotNil(t, recipe)

	w := newWorld(t, startBIND(t, "hand.example.com 300 A 192.0.2.200"))
	w.put(web("shop/cart", "cart.example.com", "192.0.2.10"), web("shop/pay", "pay.example.com", "192.0.2.10"))
	w.sync()
	manifest := func(id, hosts string) string {
		text, err := json.Marshal(web(w.real(id), hosts, "").Object())
		require.NoError(t, err)
		return string(text)
	}
	// The pull request removes shop/pay, and gives shop/cart these hosts.
	pullRequest := func(base, hosts string) *process {
		const checkout = `cd "$HOME" && mkdir apps && git init --quiet
			echo "$CART" > apps/cart.json && echo "$PAY" > apps/pay.json && echo "$ARGS" > prod.args
			git add apps && git tag fetched "$(git write-tree)" && rm apps/pay.json && echo "$NEW_CART" > apps/cart.json
			hostmaster() { "$BINARY" "$@"; }
			gh() { sed 's/^/comment: /' "$4"; }
			`
		return launchProgram(t, "sh", "-c", checkout+string(recipe[1]), "BINARY="+binary(t), "BASE="+base,
			"ARGS="+strings.Join(mapped(w.flags, w.real), "\n"), "CART="+manifest("shop/cart", "cart.example.com"),
			"PAY="+manifest("shop/pay", "pay.example.com"), "NEW_CART="+manifest("shop/cart", hosts))
	}
	pullRequest("fetched", "cart.example.com").exits(0).says("comment: - pay.example.com 300 A 192.0.2.10")
	pullRequest("fetched", "cart.example.com hand.example.com").exits(3).says("comment: ! NotOwned")
	pullRequest("unfetched", "cart.example.com").exits(1).says("unfetched")
}
