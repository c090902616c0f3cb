package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hostmaster-dns/hostmaster/test/lab"
	"github.com/hostmaster-dns/hostmaster/test/lab/apiserver"
	"github.com/hostmaster-dns/hostmaster/test/lab/gatewaylab"
)

const (
	anyHostListener = "listeners: [{name: http, port: 80, protocol: HTTP}]"
	wwwListener     = "listeners: [{name: http, port: 80, protocol: HTTP, hostname: www.example.com}]"
)

// routeWorld is a world that reads HTTPRoutes.
type routeWorld struct{ *world }

func newRouteWorld(t *testing.T, cluster *apiserver.Server) routeWorld {
	w := routeWorld{newWorldIn(t, cluster, startBIND(t))}
	w.use("--source=gateway-httproute")
	return w
}

func startGatewayCluster(t *testing.T) *apiserver.Server {
	cluster, err := apiserver.Start(apiserver.Options{})
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	return cluster
}

// inCluster gives the namespaces in some YAML their real names.
func (w routeWorld) inCluster(manifests ...string) string {
	return regexp.MustCompile(`namespace: (shop|blog)\b`).ReplaceAllString(strings.Join(manifests, ""), "${0}"+w.suffix)
}

func (w routeWorld) applyRoutes(manifests ...string) {
	w.Helper()
	require.NoError(w, gatewaylab.Apply(w.Context(), w.cluster, w.inCluster(manifests...)))
}

func (w routeWorld) deleteRoutes(manifests ...string) {
	w.Helper()
	require.NoError(w, gatewaylab.Delete(w.Context(), w.cluster, w.inCluster(manifests...)))
}

func (w routeWorld) saveRoutes(manifests ...string) (path string) {
	path = filepath.Join(w.TempDir(), "routes.yaml")
	require.NoError(w, os.WriteFile(path, []byte(w.inCluster(manifests...)), 0o600))
	return path
}

func (w routeWorld) awaitRouteEvent(name, pattern string) {
	w.Helper()
	selector := "involvedObject.apiVersion=gateway.networking.k8s.io/v1,involvedObject.kind=HTTPRoute,involvedObject.uid!=,involvedObject.name=" + name
	require.NoError(w, lab.Await(func() error {
		list, err := w.cluster.Client.CoreV1().Events(w.real("shop")).List(w.Context(), metav1.ListOptions{FieldSelector: selector})
		if err != nil {
			return err
		}
		var lines []string
		for _, e := range list.Items {
			lines = append(lines, shortNames(e.Type+" "+e.Reason+" "+e.Message))
		}
		if !slices.ContainsFunc(lines, regexp.MustCompile(pattern).MatchString) {
			return fmt.Errorf("no Event of %s matches %s: %q", name, pattern, lines)
		}
		return nil
	}))
}

// withoutStatus returns the YAML of gatewaylab as its author would write it.
func withoutStatus(manifest string) string {
	spec, _, _ := strings.Cut(manifest, ", status: ")
	return spec + "}\n"
}

func TestRoutes(t *testing.T) {
	t.Parallel()
	cluster := startGatewayCluster(t)
	require.NoError(t, gatewaylab.Install(t.Context(), cluster, "standard", "gateways", "httproutes"))
	for name, test := range map[string]func(routeWorld){
		"keep a listener's name":          routesKeepAListenersName,
		"are held under a wrong filter":   routesAreHeldUnderAWrongFilter,
		"are reported":                    routesAreReported,
		"are planned, explained, adopted": routesAndCommands,
		"take a name from an Ingress":     routeGuide,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newRouteWorld(t, cluster))
		})
	}
}

func routesKeepAListenersName(w routeWorld) {
	const record = "www.example.com A 192.0.2.1"
	edge := gatewaylab.Gateway("shop/edge", wwwListener, "192.0.2.1")
	route := gatewaylab.Route("HTTPRoute", "shop/web", "name: edge", "")
	w.applyRoutes(edge, route)
	p := w.start("--deletion-delay=0s")
	w.await(record)
	w.deleteRoutes(edge)
	p.says("www.example.com", "has lost its address", "it does not exist")
	w.hold(time.Second, record)
	p.Stop()

	w.idle(0).says("www.example.com", "has lost its address", "it does not exist")
	p = w.start("--deletion-delay=0s").says("has lost its address")
	w.applyRoutes(gatewaylab.Gateway("shop/edge", strings.Replace(wwwListener, "www", "new", 1), "192.0.2.2"))
	w.await("new.example.com A 192.0.2.2")
	p.Stop()

	// The grace period of a name that only the zone remembers ends too.
	w.deleteRoutes(edge)
	w.start("--empty-target-grace=1s", "--deletion-delay=0s").says("has lost its address")
	w.await()
	w.awaitTXT()
}

func routesAreHeldUnderAWrongFilter(w routeWorld) {
	w.applyRoutes(gatewaylab.Gateway("shop/edge", wwwListener, "192.0.2.1"), gatewaylab.Route("HTTPRoute", "shop/web", "name: edge", ""))
	w.once(0)
	for _, typo := range []string{"--gateway-name=egde", "--gateway-namespace=shpo", "--gateway-label-filter=dns=pubilc"} {
		w.idle(1, typo).says("DeletionHeld")
	}
	w.once(1, "--gateway-name=shop/edge").says("--gateway-name:", "--gateway-namespace")
}

func routesAreReported(w routeWorld) {
	alerts, posted := eventSink(w.T)
	route := gatewaylab.Route("HTTPRoute", "shop/web", "name: edge", "www.example.com")
	w.applyRoutes(gatewaylab.Gateway("shop/edge", anyHostListener, "192.0.2.1"), route)
	connector := lab.Loopback(lab.Port())
	p := w.start(alerts, "--serve-connector="+connector, "--events-emit=RecordReady")
	w.await("www.example.com A 192.0.2.1")
	w.awaitRouteEvent("web", "^Normal RecordReady www.example.com")
	p.awaitMetrics(`hostmaster_names{state="published"} 1`, `external_dns_source_records{record_type="a"} 1`)

	w.applyRoutes(strings.Replace(route, `"True", reason: Accepted`, `"False", reason: NotAllowedByListeners`, 1))
	w.awaitRouteEvent("web", `^Warning NoAddress www.example.com: .*keeps its records.*Gateway shop/edge: .*"NotAllowedByListeners"`)
	p.awaitMetrics(`hostmaster_problems{reason="NoAddress"} 1`)
	assert.Equal(w, []string{"www.example.com A 192.0.2.1"}, connectorRead(w.T, connectorDial(w.T, connector)))
	until(w.T, "the event server hears of both", func() bool {
		var heard []string
		for _, e := range posted() {
			heard = append(heard, shortNames(fmt.Sprint(e.Reason, " ", e.InvolvedObject)))
		}
		return slices.Contains(heard, "Published httproute/web.shop") && slices.Contains(heard, "NoAddress httproute/web.shop")
	})

	w.applyRoutes(gatewaylab.Route("HTTPRoute", "shop/bare", "name: gone", ""))
	w.awaitRouteEvent("bare", "^Normal NoAddress .*Gateway shop/gone: it does not exist")
}

func routesAndCommands(w routeWorld) {
	edge := gatewaylab.Gateway("shop/edge", `listeners: [{name: apps, port: 80, protocol: HTTP, hostname: "*.example.com"}]`, "192.0.2.1")
	w.applyRoutes(edge, gatewaylab.Gateway("shop/next", anyHostListener, "192.0.2.2"),
		gatewaylab.Route("HTTPRoute", "shop/web", "name: edge", "www.example.com, www.example.org"))
	w.plant("www.example.com 300 A 192.0.2.1")
	w.idle(0).says("NotOwned")
	w.run("adopt", "www.example.com").exits(0).says("a-www.example.com", "httproute/shop")
	w.idle(0)

	w.run("explain", "www.example.com").exits(0).
		says("listener apps of Gateway shop").says("192.0.2.1", "status.addresses").says("Published", "httproute/shop")
	w.run("explain", "www.example.org").exits(0).says("www.example.org is outside its host name *.example.com")

	w.applyRoutes(gatewaylab.Route("HTTPRoute", "shop/bare", "name: gone", ""))
	w.run("explain", "shop/bare").exits(0).says("NoAddress", "gone: it does not exist")

	w.run("plan", "--with="+w.saveRoutes(
		withoutStatus(edge),
		withoutStatus(gatewaylab.Route("HTTPRoute", "shop/web", "name: next", "www.example.com")),
		withoutStatus(gatewaylab.Route("HTTPRoute", "shop/new", "name: edge", "new.example.com")),
	)).exits(0).says("create new.example.com").says("+ www.example.com", "192.0.2.2").says("1 to create, 1 to update, 0 to delete")
}

// routeGuide runs the manifest and the commands of the guide, and asks for the name all the while.
func routeGuide(w routeWorld) {
	page, err := os.ReadFile("../../docs/migrate/ingress-to-route.md")
	require.NoError(w, err)
	block := func(language string) (bodies []string) {
		for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)\n *```").FindAllStringSubmatch(string(page), -1) {
			bodies = append(bodies, regexp.MustCompile(`(?m)^   `).ReplaceAllString(match[1], ""))
		}
		return bodies
	}
	commands := block("sh")
	require.Len(w, commands, 5)
	run := func(command string) *process {
		command = strings.Replace(command, "route.yaml", w.saveRoutes(block("yaml")...), 1)
		words := strings.Fields(command)
		if words[0] == "hostmaster" {
			return w.run(slices.DeleteFunc(words[1:], func(word string) bool { return word == "@prod.args" })...).exits(0)
		}
		tool, err := lab.Find(words[0])
		require.NoError(w, err)
		return launchProgram(w.T, tool, append(mapped(words[1:], w.real), "--kubeconfig="+w.cluster.Kubeconfig)...).exits(0)
	}
	const old, moved = "www.example.com A 192.0.2.9", "www.example.com A 192.0.2.1"
	w.use("--source=ingress", "--source=gateway-httproute")
	w.put(web("shop/web", "www.example.com", "192.0.2.9"))
	w.applyRoutes(gatewaylab.Gateway("shop/edge", anyHostListener, "192.0.2.1"))
	w.start("--deletion-delay=1s")
	w.await(old)
	writes := w.writes()

	run(commands[0])
	w.applyRoutes(gatewaylab.Route("HTTPRoute", "shop/web", "name: edge", "www.example.com")) // as its controller would
	w.awaitRouteEvent("web", "^Warning NameTaken")
	run(commands[1]).says("192.0.2.1", "Gateway shop").says("NameTaken", "httproute/shop")
	run(commands[2])
	until(w.T, "the name has moved", func() bool {
		addresses, err := lab.Lookup(w.backend.(bindBackend).Addr(), "www.example.com", dns.TypeA)
		require.NoError(w, err)
		require.Len(w, addresses, 1)
		return addresses[0] == "192.0.2.1"
	})
	run(commands[3]).says("Published")
	run(commands[4])
	w.hold(2*time.Second, moved)
	w.wantTXT(markOf("e2e", "a-www.example.com", "httproute/shop/web"))
	assert.Equal(w, writes+1, w.writes(), "the move is one update")
}

func TestRoutesInManifests(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "routes.yaml")
	save := func(address string) {
		text := withoutStatus(gatewaylab.Gateway("shop/edge", wwwListener+", addresses: [{value: "+address+"}]", "")) +
			withoutStatus(gatewaylab.Route("HTTPRoute", "shop/web", "name: edge", ""))
		require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
	}
	save("192.0.2.1")
	addr := lab.Loopback(lab.Port())
	launch(t, "--manifests="+file, "--source=gateway-httproute", "--provider=inmemory", "--inmemory-zone=example.com",
		"--serve-dns="+addr, "--metrics-address=0")
	awaitAnswer(t, addr, "www.example.com", "192.0.2.1")
	save("192.0.2.2")
	awaitAnswer(t, addr, "www.example.com", "192.0.2.2")
}
