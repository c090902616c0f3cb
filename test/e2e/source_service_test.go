package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/test/lab/apiserver"
)

// coreWorld is a world with Services, Pods and Nodes, all in the namespace shop or in none.
type coreWorld struct{ *world }

// object returns a manifest. In the annotations, "dns/" stands for the prefix.
func (w coreWorld) object(kind, name, annotations, rest string) string {
	metadata := "name: " + name + ", annotations: {" + strings.ReplaceAll(annotations, "dns/", "external-dns.kubernetes.io/") + "}"
	if kind != "Node" {
		metadata += ", labels: {app: web}, namespace: " + w.real("shop")
	}
	return fmt.Sprintf("{apiVersion: v1, kind: %s, metadata: {%s}, %s}", kind, metadata, rest)
}

func (w coreWorld) node(name, address, ready string) string {
	return w.object("Node", name, "", fmt.Sprintf("status: {addresses: [{type: ExternalIP, address: %s}], conditions: [{type: Ready, status: %q}]}", address, ready))
}

func (w coreWorld) pod(name, annotations, address string) string {
	rest := "spec: {nodeName: n1, hostname: " + name + ", containers: [{name: main, image: web}]}"
	if address != "" {
		rest += fmt.Sprintf(", status: {podIP: %s, podIPs: [{ip: %[1]s}]}", address)
	}
	return w.object("Pod", name, annotations, rest)
}

func (w coreWorld) loadBalancer(name, annotations, address string) string {
	return w.object("Service", name, annotations,
		"spec: {type: LoadBalancer, ports: [{port: 80}]}, status: {loadBalancer: {ingress: [{ip: "+address+"}]}}")
}

func (w coreWorld) slice(ready bool) string {
	return fmt.Sprintf(`{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4,
		metadata: {name: kafka, namespace: %s, labels: {kubernetes.io/service-name: kafka}},
		endpoints: [{addresses: [198.51.100.1], conditions: {ready: %t}, targetRef: {kind: Pod, name: k0}}]}`, w.real("shop"), ready)
}

func (w coreWorld) applyCore(manifests ...string) {
	w.Helper()
	for _, manifest := range manifests {
		require.NoError(w, w.cluster.PutCore(w.Context(), manifest))
	}
}

func (w coreWorld) deleteCore(manifests ...string) {
	w.Helper()
	for _, manifest := range manifests {
		require.NoError(w, w.cluster.DeleteCore(w.Context(), manifest))
	}
}

// plantWithoutResource adds a record as ExternalDNS leaves it for a Pod or an older annotation.
func (w coreWorld) plantWithoutResource(name, address string) {
	w.plant(name+" 300 A "+address, "a-"+name+` 300 TXT "heritage=external-dns,external-dns/owner=e2e"`)
}

// Nodes belong to no namespace, so these tests have a cluster of their own, and take turns.
func TestServicesNodesAndPods(t *testing.T) {
	t.Parallel()
	cluster, err := apiserver.Start(apiserver.Options{})
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	for name, test := range map[string]func(coreWorld){
		"NodePort": nodePortFollowsItsNodes, "Namespaced": servicesWithoutPermissionOnNodes, "Node": nodesPoolAndLeave,
		"Pod": podsComeAndGo, "WithoutResource": recordsWithoutAResourceAreTakenOver,
	} {
		t.Run(name, func(t *testing.T) {
			w := coreWorld{newWorldIn(t, cluster, startBIND(t))}
			w.use("--deletion-delay=100ms")
			w.applyCore("{apiVersion: v1, kind: Namespace, metadata: {name: " + w.real("shop") + "}}") // Pods need it.
			w.applyCore(w.node("n1", "192.0.2.1", "True"), w.node("n2", "192.0.2.2", "True"))
			test(w)
		})
	}
}

func nodePortFollowsItsNodes(w coreWorld) {
	w.use("--source=service")
	game := w.object("Service", "game", "dns/hostname: game.example.com", "spec: {type: NodePort, ports: [{port: 7, protocol: UDP, nodePort: 30777}]}")
	w.applyCore(game)
	p := w.sync()
	w.want("game.example.com A 192.0.2.1", "game.example.com A 192.0.2.2")
	assert.Zero(w, p.count("level=warn")+p.count("_game"), "SRV records that are not managed go unmentioned")

	const srv = "_game._udp.game.example.com SRV 0 50 30777 game.example.com"
	w.start("--managed-record-types=A,SRV")
	w.await("game.example.com A 192.0.2.1", "game.example.com A 192.0.2.2", srv)
	w.applyCore(w.node("n2", "192.0.2.2", "False"))
	w.await("game.example.com A 192.0.2.1", srv)
	w.run("explain", "game.example.com").exits(0).says("all Nodes").says("the ExternalIP of Node n2", "the Node is not ready")
	w.deleteCore(game)
	w.await()
	w.awaitTXT()
}

func servicesWithoutPermissionOnNodes(w coreWorld) {
	read := func(group, resource string) apiserver.Right {
		return apiserver.Right{Namespace: w.real("shop"), Group: group, Resource: resource, Verbs: []string{"list", "watch"}}
	}
	account, err := w.cluster.ServiceAccount(w.Context(), w.real("shop"), "dns",
		read("", "services"), read("", "pods"), read("discovery.k8s.io", "endpointslices"))
	require.NoError(w, err)
	w.use("--source=service", "--namespace=shop")
	asAccount := "--kubeconfig=" + account.Kubeconfig
	db := w.loadBalancer("db", "dns/hostname: db.example.com", "192.0.2.10")
	w.applyCore(db, w.pod("k0", "", ""), w.slice(true),
		w.object("Service", "kafka", "dns/hostname: kafka.example.com", "spec: {clusterIP: None, selector: {app: web}}"))
	w.sync(asAccount)
	w.want("db.example.com A 192.0.2.10", "kafka.example.com A 198.51.100.1", "k0.kafka.example.com A 198.51.100.1")

	// A NodePort keeps the records that it got while Nodes could be read, and holds up no other Service.
	w.applyCore(w.object("Service", "game", "dns/hostname: game.example.com", "spec: {type: NodePort, ports: [{port: 7}]}"))
	w.sync()
	w.idle(1, asAccount).says("nodes", "RBAC")
	w.start(asAccount).says("nodes", "RBAC")
	w.applyCore(w.loadBalancer("mq", "dns/hostname: mq.example.com", "192.0.2.11"))
	w.await("db.example.com A 192.0.2.10", "kafka.example.com A 198.51.100.1", "k0.kafka.example.com A 198.51.100.1",
		"mq.example.com A 192.0.2.11", "game.example.com A 192.0.2.1", "game.example.com A 192.0.2.2")
	w.applyCore(w.slice(false))
	w.deleteCore(db)
	w.await("mq.example.com A 192.0.2.11", "game.example.com A 192.0.2.1", "game.example.com A 192.0.2.2")
}

func nodesPoolAndLeave(w coreWorld) {
	bare := w.object("Node", "bare", "", "spec: {}")
	w.applyCore(bare)
	defer w.deleteCore(bare)
	w.start("--source=node", "--fqdn-template={{.Name}}.example.com,all.example.com", "--log-level=debug").says("NoAddress", "node/bare")
	w.await("n1.example.com A 192.0.2.1", "n2.example.com A 192.0.2.2", "all.example.com A 192.0.2.1", "all.example.com A 192.0.2.2")
	owners, err := w.records(true)
	require.NoError(w, err)
	assert.Contains(w, owners, withTTL(300, markOf("e2e", "a-n2.example.com", "node/n2")))

	w.applyCore(w.node("n1", "192.0.2.1", "Unknown"))
	w.await("n2.example.com A 192.0.2.2", "all.example.com A 192.0.2.2")
	w.applyCore(w.node("n2", "192.0.2.2", "Unknown"))
	w.await("n1.example.com A 192.0.2.1", "n2.example.com A 192.0.2.2", "all.example.com A 192.0.2.1", "all.example.com A 192.0.2.2")
}

func podsComeAndGo(w coreWorld) {
	w.use("--source=pod", "--pod-source-domain=example.com")
	turn := w.pod("turn", "dns/hostname: out.example.com", "198.51.100.1")
	w.applyCore(turn, w.pod("late", "", ""))
	assert.Zero(w, w.sync("--log-level=debug").says("NoAddress", "until the Pod starts").count("level=warn"))
	w.want("turn.example.com A 198.51.100.1", "out.example.com A 192.0.2.1")

	// The resource in the ownership records is what lets a later start clean up.
	w.applyCore(w.pod("late", "", "198.51.100.2"))
	w.deleteCore(turn)
	w.sync()
	w.want("late.example.com A 198.51.100.2")
	w.wantTXT(markOf("e2e", "a-late.example.com", "pod/shop/late"))
}

func recordsWithoutAResourceAreTakenOver(w coreWorld) {
	w.use("--source=pod", "--source=service", "--compatibility=mate")
	moves := w.pod("moves", "dns/hostname: moves.example.com", "198.51.100.1")
	goes := w.pod("goes", "dns/internal-hostname: goes.example.com", "198.51.100.2")
	old := w.loadBalancer("old", `zalando.org/dnsname: old.example.com, dns/ttl: "60"`, "192.0.2.10")
	w.applyCore(moves, goes, old)
	w.plantWithoutResource("moves.example.com", "192.0.2.1")
	w.plantWithoutResource("goes.example.com", "198.51.100.2")
	w.plantWithoutResource("old.example.com", "192.0.2.10")
	w.idle(0)

	w.start().get("/readyz")
	w.applyCore(w.node("n1", "192.0.2.9", "True"))
	w.deleteCore(goes, old)
	w.await("moves.example.com A 192.0.2.9")
	w.awaitTXT(markOf("e2e", "a-moves.example.com", "pod/shop/moves"))
}
