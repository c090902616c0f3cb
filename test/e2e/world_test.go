package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hostmaster-dns/hostmaster/test/lab"
	"github.com/hostmaster-dns/hostmaster/test/lab/apiserver"
)

// ingress is the short form of an Ingress. Its ID is shop/NAME or blog/NAME.
type ingress = apiserver.Ingress

// world is one test's two namespaces and its DNS service.
//
// The namespaces are called shop and blog in all that a world is given and returns. In the cluster
// their names have a suffix, which keeps tests apart.
type world struct {
	*testing.T
	cluster *apiserver.Server
	backend backend
	// flags are given to every run. The owner ID is "e2e".
	flags  []string
	suffix string
}

// newWorld returns a world in the shared cluster.
func newWorld(t *testing.T, b backend) *world {
	t.Helper()
	return newWorldIn(t, sharedCluster(t), b)
}

func newWorldIn(t *testing.T, cluster *apiserver.Server, b backend) *world {
	w := &world{T: t, cluster: cluster, backend: b, suffix: fmt.Sprintf("-w%08x", rand.Uint32())}
	w.flags = withFlags([]string{
		"--kubeconfig=" + cluster.Kubeconfig, "--namespace=shop", "--namespace=blog", "--txt-owner-id=e2e", "--metrics-address=0",
	}, b.Flags()...)
	return w
}

var (
	shortNamespace  = regexp.MustCompile(`(^|=|ingress/)(shop|blog)(/|$)`)
	namespaceSuffix = regexp.MustCompile(`-w[0-9a-f]{8}\b`)
)

// real returns a namespace, an ID, a flag or an ownership record with the namespace's real name in it.
func (w *world) real(text string) string {
	return shortNamespace.ReplaceAllString(text, "${1}${2}"+w.suffix+"${3}")
}

// shortNames undoes [world.real].
func shortNames(text string) string { return namespaceSuffix.ReplaceAllString(text, "") }

func mapped(texts []string, f func(string) string) []string {
	out := make([]string, len(texts))
	for i, text := range texts {
		out[i] = f(text)
	}
	return out
}

// use changes the flags of all later runs, as [withFlags] does.
func (w *world) use(flags ...string) { w.flags = withFlags(w.flags, flags...) }

// put creates or replaces Ingresses, in no particular order.
func (w *world) put(ingresses ...ingress) {
	w.Helper()
	var group errgroup.Group
	group.SetLimit(8)
	for _, in := range ingresses {
		in.ID = w.real(in.ID)
		group.Go(func() error { return w.cluster.Put(w.Context(), in) })
	}
	require.NoError(w, group.Wait())
}

// putBystander creates an Ingress without hosts. The shared cluster has other tests' Ingresses, and the
// guard holds every deletion if --namespace passes none of a cluster that has some.
func (w *world) putBystander() {
	w.Helper()
	w.put(ingress{ID: "shop/bystander"})
}

// remove deletes Ingresses, and leaves a bystander.
func (w *world) remove(ids ...string) {
	w.Helper()
	w.putBystander()
	for _, id := range ids {
		require.NoError(w, w.cluster.Delete(w.Context(), w.real(id)))
	}
}

// plant adds records by hand.
func (w *world) plant(lines ...string) {
	w.Helper()
	w.edit(nil, lines)
}

// edit removes and adds records by hand.
func (w *world) edit(remove, add []string) {
	w.Helper()
	require.NoError(w, w.backend.Edit(mapped(remove, w.real), mapped(add, w.real)))
}

// run starts the binary. args are an optional command and its operands, and flags as for [withFlags].
func (w *world) run(args ...string) *process {
	w.Helper()
	operands := 0
	for operands < len(args) && !strings.Contains(args[operands], "=") && !strings.HasPrefix(strings.TrimPrefix(args[operands], "!"), "-") {
		operands++
	}
	return launch(w.T, mapped(slices.Concat(args[:operands], withFlags(w.flags, args[operands:]...)), w.real)...)
}

// start starts a controller with probes of its own.
func (w *world) start(flags ...string) *process {
	w.Helper()
	addr := lab.Loopback(lab.Port())
	p := w.run(append(slices.Clip(flags), "--metrics-address="+addr)...)
	p.url = "http://" + addr
	return p
}

// once runs a single sync that must end with this status.
func (w *world) once(status int, flags ...string) *process {
	w.Helper()
	return w.run(append(slices.Clip(flags), "--once")...).exits(status)
}

// sync runs a single sync that must succeed, and a second that must find nothing to do.
func (w *world) sync(flags ...string) *process {
	w.Helper()
	p := w.once(0, flags...)
	w.idle(0, flags...)
	return p
}

// idle is like [world.once], and the run must write nothing.
func (w *world) idle(status int, flags ...string) *process {
	w.Helper()
	before := w.writes()
	p := w.once(status, flags...)
	require.Equal(w, before, w.writes(), "it wrote, though nothing needed to change")
	return p
}

func (w *world) writes() int {
	w.Helper()
	n, err := w.backend.Writes()
	require.NoError(w, err)
	return n
}

// want checks that the zones hold exactly these records, TXT records apart. A line without a TTL
// matches any.
func (w *world) want(lines ...string) {
	w.Helper()
	require.NoError(w, w.compare(false, lines))
}

// wantTXT checks that the zones hold exactly these TXT records.
func (w *world) wantTXT(lines ...string) {
	w.Helper()
	require.NoError(w, w.compare(true, lines))
}

// wantEmpty checks that the zones hold nothing at all.
func (w *world) wantEmpty() {
	w.Helper()
	w.want()
	w.wantTXT()
}

// await waits until [world.want] would pass.
func (w *world) await(lines ...string) {
	w.Helper()
	require.NoError(w, lab.Await(func() error { return w.compare(false, lines) }))
}

// awaitTXT waits until [world.wantTXT] would pass.
func (w *world) awaitTXT(lines ...string) {
	w.Helper()
	require.NoError(w, lab.Await(func() error { return w.compare(true, lines) }))
}

// hold checks again and again, for some time, what [world.want] does.
func (w *world) hold(d time.Duration, lines ...string) {
	w.Helper()
	for end := time.Now().Add(d); time.Now().Before(end); time.Sleep(100 * time.Millisecond) {
		w.want(lines...)
	}
	w.want(lines...)
}

// records returns the zones' TXT records, or all their others.
func (w *world) records(txt bool) ([]string, error) {
	lines, err := w.backend.Records()
	return slices.DeleteFunc(mapped(lines, shortNames), func(line string) bool { return (strings.Fields(line)[2] == "TXT") != txt }), err
}

func (w *world) compare(txt bool, want []string) error {
	got, err := w.records(txt)
	if err != nil {
		return err
	}
	missing := map[string]bool{}
	for _, line := range want {
		missing[line] = true
	}
	var surplus []string
	for _, line := range got {
		parts := strings.SplitN(line, " ", 3)
		if !missing[line] {
			if short := parts[0] + " " + parts[2]; missing[short] {
				line = short
			} else {
				surplus = append(surplus, line)
			}
		}
		delete(missing, line)
	}
	if len(missing)+len(surplus) == 0 {
		return nil
	}
	return fmt.Errorf("the zones lack %d records: %.1000s\nand have %d too many: %.1000s",
		len(missing), strings.Join(slices.Sorted(maps.Keys(missing)), "; "), len(surplus), strings.Join(surplus, "; "))
}
