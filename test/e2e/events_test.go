package e2e

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hostmaster-dns/hostmaster/test/fake/plugin"
	"github.com/hostmaster-dns/hostmaster/test/lab"
	"github.com/hostmaster-dns/hostmaster/test/lab/apiserver"
)

// kubeEvents returns the Events of one Ingress as "TYPE REASON MESSAGE". Like kubectl describe, it
// selects them by UID if the Ingress exists.
func (w *world) kubeEvents(id string) (lines []string) {
	w.Helper()
	namespace, name, _ := strings.Cut(w.real(id), "/")
	selector := "involvedObject.kind=Ingress,involvedObject.name=" + name
	if in, err := w.cluster.Client.NetworkingV1().Ingresses(namespace).Get(w.Context(), name, metav1.GetOptions{}); err == nil {
		selector += ",involvedObject.uid=" + string(in.UID)
	}
	list, err := w.cluster.Client.CoreV1().Events(namespace).List(w.Context(), metav1.ListOptions{FieldSelector: selector})
	require.NoError(w, err)
	for _, e := range list.Items {
		lines = append(lines, shortNames(e.Type+" "+e.Reason+" "+e.Message))
	}
	return lines
}

// awaitKubeEvent waits until an Event of the Ingress matches a pattern.
func (w *world) awaitKubeEvent(id, pattern string) {
	w.Helper()
	require.NoError(w, lab.Await(func() error {
		if lines := w.kubeEvents(id); !slices.ContainsFunc(lines, regexp.MustCompile(pattern).MatchString) {
			return fmt.Errorf("no Event of %s matches %s: %q", id, pattern, lines)
		}
		return nil
	}))
}

// eventCases give shop/cart each reason, and return a pattern for its Event's message.
func eventCases() map[string]func(w *world) string {
	const host = "cart.example.com"
	cart := web("shop/cart", host, "192.0.2.10")
	with := func(pattern string, in ingress, planted ...string) func(*world) string {
		return func(w *world) string {
			w.plant(planted...)
			w.put(in)
			w.start()
			return pattern
		}
	}
	foreign := host + " 300 A 203.0.113.1"
	return map[string]func(*world) string{
		"NotOwned":      with(host+": .*hostmaster adopt", cart, foreign),
		"OtherOwner":    with(host+": .*another owner ID", cart, foreign, withTTL(300, markOf("west", "a-"+host, "ingress/x/y"))),
		"OtherKind":     with(host+": .*service/x/y", cart, foreign, withTTL(300, markOf("e2e", "a-"+host, "service/x/y"))),
		"CNAMEConflict": with("^example.com: .*target annotation", web("shop/cart", "example.com", "edge.example.net")),
		"Delegated":     with(host+": .*NS record", cart, host+" 300 NS ns.example.net"),
		"InvalidName":   with(host+": .*itself", web("shop/cart", host, host)),
		"Invalid":       with("no..good", annotated(cart, "target", "no..good")),
		"Ignored":       with("ttl", annotated(cart, "ttl", "soon")),
		"NoZone":        with("cart.example.net: .*no zone", web("shop/cart", "cart.example.net", "192.0.2.10")),
		"Refused":       with("a_b.example.com: the provider did not take", annotated(cart, "hostname", "a_b.example.com")),
		"NotPermitted":  with("_dmarc.example.com: ", annotated(cart, "hostname", "_dmarc.example.com")),
		"SharedOwner": func(w *world) string {
			w.use("!--txt-owner-id")
			return with(host+": .*--txt-owner-id", cart, foreign, withTTL(300, markOf("default", "a-"+host, "ingress/x/y")))(w)
		},
		"NameTaken": func(w *world) string {
			w.put(web("blog/posts", host, "192.0.2.11"))
			w.once(0)
			return with(host+": ingress/blog/posts", cart)(w)
		},
		"UnmanagedType": func(w *world) string {
			w.use("--managed-record-types=CNAME")
			return with(host+": .*--managed-record-types", cart)(w)
		},
		"Policy": func(w *world) string {
			w.put(web("shop/cart", host, "192.0.2.11"))
			w.once(0)
			w.use("--policy=create-only")
			return with(host+": .*create-only", cart)(w)
		},
		"NoAddress": func(w *world) string {
			with("", cart)(w)
			w.await(host + " A 192.0.2.10")
			w.put(web("shop/cart", host, ""))
			return host + ": .*ingress controller"
		},
		"Declined": func(w *world) string {
			w.use(startPlugin(w.T, plugin.Habits{Declines: host}).Flags()...)
			return with(host+": .*provider", cart)(w)
		},
		"DeletionHeld": func(w *world) string {
			w.put(web("shop/cart", strings.Join(numbered(6, "app#.example.com"), " "), "192.0.2.10"))
			w.once(0)
			w.remove("shop/cart")
			w.start()
			return "app1.example.com: .*--allow-mass-deletion"
		},
		"ZoneUnavailable": func(w *world) string {
			w.start().get("/readyz")
			w.backend.(bindBackend).Kill()
			w.put(cart)
			return host + ": zone example.com is unavailable"
		},
		"Contested": func(w *world) string {
			w.put(cart)
			w.start("--interval=1s")
			for range 3 {
				w.await(host + " A 192.0.2.10")
				w.edit([]string{host + " 300 A 192.0.2.10"}, []string{foreign})
			}
			return host + ": another writer"
		},
	}
}

// allReasons reads the reasons from the code, so that a new one cannot go without a case.
func allReasons(t *testing.T) (reasons []string) {
	for _, path := range []string{"../../pkg/plan/reason.go", "../../pkg/controller/report.go", "../../pkg/controller/internal/problems/reasons.go"} {
		code, err := os.ReadFile(path)
		require.NoError(t, err)
		for _, match := range regexp.MustCompile(`Reason = "(\w+)"`).FindAllStringSubmatch(string(code), -1) {
			reasons = append(reasons, match[1])
		}
	}
	require.NotEmpty(t, reasons)
	return reasons
}

func TestEventsGiveEveryReason(t *testing.T) {
	t.Parallel()
	cases := eventCases()
	// The first two are about no Ingress, and an Ingress asks only for types that every zone carries.
	notOfAnIngress := []string{"Stray", "SourceUnavailable", "UnsupportedType"}
	for _, reason := range allReasons(t) {
		if !slices.Contains(notOfAnIngress, reason) {
			assert.Contains(t, cases, reason)
		}
	}
	for reason, arrange := range cases {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, startBIND(t))
			message, anchored := strings.CutPrefix(arrange(w), "^")
			if !anchored {
				message = ".*" + message
			}
			w.awaitKubeEvent("shop/cart", "^Warning "+reason+" "+message)
		})
	}
}

func TestEventsOfRecoveryAndChanges(t *testing.T) {
	t.Parallel()
	const foreign = "cart.example.com 300 A 203.0.113.1"
	id := "shop/" + strings.Repeat("long.", 49) + "name" // leaves no room for a suffix
	w := newWorld(t, startBIND(t, foreign))
	w.put(web(id, "cart.example.com spare.example.com", "192.0.2.10"))
	w.start("--interval=1s", "--deletion-delay=0s", "--events-emit=RecordReady", "--events-emit=RecordDeleted", "--events-emit=RecordError")
	w.awaitKubeEvent(id, "^Warning NotOwned")
	w.edit([]string{foreign}, nil)
	w.awaitKubeEvent(id, "^Normal Recovered cart.example.com")
	w.awaitKubeEvent(id, "^Normal RecordReady cart.example.com.* 192.0.2.10")
	w.put(web(id, "cart.example.com", "192.0.2.10"))
	w.awaitKubeEvent(id, "^Normal RecordDeleted spare.example.com")
}

func TestEventsAreNotMadeWithoutNews(t *testing.T) {
	t.Parallel()
	w := newWorld(t, startBIND(t))
	w.put(web("shop/cart", "cart.example.com", "192.0.2.10"), web("shop/lost", "lost.example.net", "192.0.2.10"), web("shop/new", "new.example.com", ""))
	w.once(0, "--dry-run", "--events-emit=RecordReady")
	assert.Empty(t, w.kubeEvents("shop/lost"))
	w.once(0)
	w.once(0, "--events-emit=RecordReady")
	assert.Empty(t, w.kubeEvents("shop/cart"))
	w.awaitKubeEvent("shop/lost", "^Warning NoZone")
	w.awaitKubeEvent("shop/new", "^Normal NoAddress")
	w.once(1, "--events-emit=Everything").says("--events-emit", "Everything")
}

func TestEventsNeedOnePermission(t *testing.T) {
	t.Parallel()
	w := newWorld(t, startBIND(t))
	w.put(web("shop/cart", "cart.example.com a.example.net b.example.net", "192.0.2.10"))
	shop := w.real("shop")
	for name, permissions := range map[string][]apiserver.Right{
		"reader": nil, "writer": {{Namespace: shop, Group: "events.k8s.io", Resource: "events", Verbs: []string{"create"}}},
	} {
		account, err := w.cluster.ServiceAccount(t.Context(), shop, name, append(permissions, apiserver.ReadIngresses(shop))...)
		require.NoError(t, err)
		p := w.once(0, "--kubeconfig="+account.Kubeconfig, "--namespace=shop")
		assert.Equal(t, 1-len(permissions), p.count("Cannot create Events"), name)
		w.want("cart.example.com A 192.0.2.10")
	}
	assert.Len(t, w.kubeEvents("shop/cart"), 2)
}
