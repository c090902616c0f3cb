package service_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/internal/coretest"
	"github.com/hostmaster-dns/hostmaster/source/service"
)

type list = []string

const (
	named        = "dns/hostname: a.test"
	bothNames    = "dns/hostname: a.test, dns/internal-hostname: in.test"
	loadBalancer = "type: LoadBalancer, clusterIP: 198.18.0.1"
	nodePort     = "type: NodePort, clusterIP: 198.18.0.1"
	local        = nodePort + ", externalTrafficPolicy: Local, selector: {app: web, tier: front}"
	headless     = "clusterIP: None, selector: {app: web}"
	selected     = "labels: {app: web, tier: front}"
	oneAddress   = "{ip: 192.0.2.1}"
)

// web returns the Service default/web.
func web(annotations, spec, status string) string {
	rest := "spec: {" + spec + "}, status: {loadBalancer: {ingress: [" + status + "]}}"
	return coretest.Object("Service", "web", "namespace: default, labels: {dns: route53}, annotations: {"+annotations+"}", rest)
}

// node returns the Node with a number, which ends each of its three addresses.
func node(number int, spec, ready string) string {
	addresses := fmt.Sprintf("192.0.2.%d 10.0.0.%[1]d 2001:db8::%[1]d", number)
	return coretest.Node(fmt.Sprint("n", number), "", spec, addresses, ready)
}

// pod returns the Pod with a number, on the Node with that number.
func pod(number int, metadata, phase, ready string) string {
	if !strings.Contains(metadata, "namespace") {
		metadata = "namespace: default, " + metadata
	}
	return coretest.Object("Pod", fmt.Sprint("p", number), metadata, fmt.Sprintf(
		`spec: {nodeName: n%d, hostname: h%[1]d, containers: [{name: main, image: web}]},
		status: {phase: %s, hostIP: 10.0.0.%[1]d, conditions: [{type: Ready, status: %[3]q}]}`, number, phase, ready))
}

func readyPod(number int) string { return pod(number, selected, "Running", "True") }

// slice returns an EndpointSlice of the Service web.
func slice(addressType string, members ...string) string {
	text := coretest.Object("EndpointSlice", "web-"+strings.ToLower(addressType), "namespace: default, labels: {kubernetes.io/service-name: web}",
		"addressType: "+addressType+", endpoints: ["+strings.Join(members, ", ")+"]")
	return strings.Replace(text, "v1", "discovery.k8s.io/v1", 1)
}

func member(pod int, address string, ready bool) string {
	return fmt.Sprintf("{addresses: [%q], conditions: {ready: %t}, targetRef: {kind: Pod, name: p%d}}", address, ready, pod)
}

func withKind(t *testing.T, shared source.Options, options service.Options) source.Options {
	kind, err := service.Kind(options)
	require.NoError(t, err)
	shared.Kinds = []source.AnyKind{kind}
	return shared
}

func TestRules(t *testing.T) {
	nodes := node(1, "", "True") + node(2, "", "")
	twoPods := nodes + readyPod(1) + readyPod(2) + slice("IPv4", member(1, "10.1.0.1", true), member(2, "10.1.0.2", false))
	terminating := selected + `, deletionTimestamp: "2026-01-01T00:00:00Z"`
	templates := source.Options{FQDNTemplates: list{"{{.Name}}.test"}, FQDNTargetTemplates: list{"pair.test:{{.Spec.ClusterIP}}"}}
	combined := templates
	combined.CombineFQDNAnnotation = true
	const kopsExternal, kopsInternal = "dns.alpha.kubernetes.io/external: out.test", "dns.alpha.kubernetes.io/internal: in.test"
	worker := coretest.Node("w", `labels: {node-role.kubernetes.io/node: ""}`, "", "192.0.2.9 10.0.0.9", "")

	for name, c := range map[string]struct {
		shared  source.Options
		options service.Options
		objects string
		want    list
	}{
		"no annotation": {objects: web("", loadBalancer, oneAddress)},
		"load balancer": {
			objects: web(bothNames+", dns/ttl: 1m", loadBalancer, `{ip: 192.0.2.1}, {ip: "2001:db8::1", hostname: lb.test}`),
			want:    list{"a.test 60 A 192.0.2.1", "a.test 60 AAAA 2001:db8::1", "a.test 60 CNAME lb.test", "in.test 60 A 198.18.0.1"},
		},
		"pending load balancer": {
			objects: web(bothNames, loadBalancer, ""),
			want: list{
				"a.test waits (status.loadBalancer: it is empty; wait for the load balancer, or set the target annotation)",
				"in.test A 198.18.0.1",
			},
		},
		"external addresses beat the status": {
			objects: web(named, loadBalancer+", externalIPs: [192.0.2.7]", oneAddress), want: list{"a.test A 192.0.2.7"},
		},
		"target replaces both kinds of name": {
			objects: web(bothNames+", dns/target: 192.0.2.8", loadBalancer, oneAddress), want: list{"a.test A 192.0.2.8", "in.test A 192.0.2.8"},
		},
		"cluster address is withheld": {
			objects: web(bothNames, "clusterIP: 198.18.0.1, externalIPs: [192.0.2.7]", ""), want: list{"in.test A 198.18.0.1"},
		},
		"cluster address on request": {
			options: service.Options{PublishInternal: true},
			objects: web(named, "clusterIP: 198.18.0.1", ""), want: list{"a.test A 198.18.0.1"},
		},
		"external name": {
			objects: web(bothNames, "type: ExternalName, externalName: Vendor.test.", ""),
			want:    list{"a.test CNAME vendor.test", "in.test CNAME vendor.test"},
		},
		"external name with addresses": {
			objects: web(named, "type: ExternalName, externalName: vendor.test, externalIPs: [192.0.2.7]", ""), want: list{"a.test A 192.0.2.7"},
		},
		"misspelt type in a manifest": {
			objects: web(named, "type: Loadbalancer", ""),
			want:    list{`problem: spec.type is "Loadbalancer": write ClusterIP, NodePort, LoadBalancer or ExternalName`},
		},
		"type filter passes": {
			options: service.Options{Types: list{"nodeport, loadbalancer"}},
			objects: web(named, loadBalancer, oneAddress), want: list{"a.test A 192.0.2.1"},
		},
		"type filter leaves out": {options: service.Options{Types: list{"NodePort"}}, objects: web(named, loadBalancer, oneAddress)},

		"annotation beats templates": {shared: templates, objects: web(named, loadBalancer, oneAddress), want: list{"a.test A 192.0.2.1"}},
		"pairs beat the template":    {shared: templates, objects: web("", loadBalancer, oneAddress), want: list{"pair.test A 198.18.0.1"}},
		"pairs take no settings": {
			shared:  combined,
			objects: web(named+", dns/ttl: 60, dns/set-identifier: x, dns/aws-weight: 1", loadBalancer, oneAddress),
			want:    list{`a.test 60 A 192.0.2.1 set="x" aws/weight="1"`, `web.test 60 A 192.0.2.1 set="x" aws/weight="1"`, "pair.test A 198.18.0.1"},
		},
		"pairs from an empty status": {
			shared:  source.Options{FQDNTargetTemplates: list{"{{range .Status.LoadBalancer.Ingress}}a.test:{{.IP}},{{end}}"}},
			objects: web("", loadBalancer, ""),
			want:    list{"problem: --fqdn-target-template makes its names from the load balancer's address, and it has none"},
		},
		"ignored annotations": {
			shared:  source.Options{IgnoreHostnameAnnotation: true, FQDNTemplates: list{"{{.Name}}.test"}, TargetTemplates: list{"192.0.2.9"}},
			objects: web(bothNames, loadBalancer, oneAddress), want: list{"web.test A 192.0.2.1"},
		},

		"node port": {
			objects: nodes + web(named, nodePort+", ports: [{port: 1, nodePort: 30001}, {port: 2, nodePort: 30002}, {port: 3, nodePort: 30003, protocol: UDP}]", ""),
			want:    list{"a.test A 192.0.2.1,192.0.2.2", "_web._tcp.a.test SRV 0 50 30001 a.test,0 50 30002 a.test", "_web._udp.a.test SRV 0 50 30003 a.test"},
		},
		"node port under a wildcard": {
			objects: nodes + web(`dns/hostname: "*.a.test"`, nodePort+", ports: [{port: 1, nodePort: 30001}]", ""),
			want:    list{"*.a.test A 192.0.2.1,192.0.2.2"},
		},
		"node port with a target": {
			objects: nodes + web(named+", dns/target: lb.test", nodePort+", ports: [{port: 1, nodePort: 30001}]", ""), want: list{"a.test CNAME lb.test"},
		},
		"node port's internal name": {objects: nodes + web("dns/internal-hostname: in.test", nodePort, ""), want: list{"in.test A 192.0.2.1,192.0.2.2"}},
		"private access": {
			objects: node(1, "", "") + web(named+", dns/access: private", nodePort, ""), want: list{"a.test A 10.0.0.1", "a.test AAAA 2001:db8::1"},
		},
		"no external address": {objects: coretest.Node("n", "", "", "10.0.0.1", "") + web(named, nodePort, ""), want: list{"a.test A 10.0.0.1"}},
		"public access without one": {
			objects: coretest.Node("n", "", "", "10.0.0.1", "") + web(named+", dns/access: public", nodePort, ""),
			want:    list{"a.test waits (its Nodes have no address of the type that it needs; check the access annotation)"},
		},
		"internal IPv6": {
			options: service.Options{ExposeInternalIPv6: true},
			objects: node(1, "", "") + web(named, nodePort, ""), want: list{"a.test A 192.0.2.1", "a.test AAAA 2001:db8::1"},
		},
		"cordoned, unready and broken nodes": {
			objects: nodes + node(3, "unschedulable: true", "True") + node(4, "", "Unknown") + coretest.Node("n5", "", "", "192.0.2.999", "") + web(named, nodePort, ""),
			want:    list{"a.test A 192.0.2.1,192.0.2.2"},
		},
		"no ready node": {objects: node(1, "", "False") + node(2, "", "Unknown") + web(named, nodePort, ""), want: list{"a.test A 192.0.2.1,192.0.2.2"}},
		"the only public node fails": {
			objects: node(1, "", "False") + coretest.Node("n2", "", "", "10.0.0.2", "True") + web(named, nodePort, ""), want: list{"a.test A 192.0.2.1"},
		},
		"all cordoned": {
			objects: node(1, "unschedulable: true", "") + web(named, nodePort, ""), want: list{"a.test waits (all its Nodes are cordoned; uncordon one)"},
		},
		"cordoned on request": {
			options: service.Options{IncludeUnschedulable: true},
			objects: node(1, "unschedulable: true", "") + web(named, nodePort, ""), want: list{"a.test A 192.0.2.1"},
		},
		"local prefers ready pods": {
			objects: nodes + pod(1, terminating, "Running", "True") + readyPod(2) + web(named, local, ""), want: list{"a.test A 192.0.2.2"},
		},
		"local prefers terminating to unready": {
			objects: nodes + pod(1, terminating, "Running", "True") + pod(2, selected, "Running", "False") + web(named, local, ""),
			want:    list{"a.test A 192.0.2.1"},
		},
		"local takes unready but not pending": {
			objects: nodes + pod(1, selected, "Pending", "False") + pod(2, selected, "Running", "False") + web(named, local, ""),
			want:    list{"a.test A 192.0.2.2"},
		},
		"local needs the whole selector and the namespace": {
			objects: nodes + pod(1, "labels: {app: web}", "Running", "True") + pod(2, "namespace: other, "+selected, "Running", "True") + web(named, local, ""),
			want:    list{"a.test waits (its running Pods, since externalTrafficPolicy is Local: none matches its selector)"},
		},

		"headless": {objects: twoPods + web(named+", dns/ttl: 5", headless, ""), want: list{"a.test 5 A 10.1.0.1", "h1.a.test 5 A 10.1.0.1"}},
		"headless in two families": {
			objects: twoPods + slice("IPv6", member(1, "fd00::1", true)) + slice("FQDN", member(1, "x.test", true)) + web(named, headless, ""),
			want:    list{"a.test A 10.1.0.1", "a.test AAAA fd00::1", "h1.a.test A 10.1.0.1", "h1.a.test AAAA fd00::1"},
		},
		"headless publishes the unready": {
			objects: twoPods + web(named, headless+", publishNotReadyAddresses: true", ""),
			want:    list{"a.test A 10.1.0.1,10.1.0.2", "h1.a.test A 10.1.0.1", "h2.a.test A 10.1.0.2"},
		},
		"host addresses by flags": {
			options: service.Options{PublishNotReady: true, PublishHostIP: true},
			objects: twoPods + web(named, headless, ""), want: list{"a.test A 10.0.0.1,10.0.0.2", "h1.a.test A 10.0.0.1", "h2.a.test A 10.0.0.2"},
		},
		"host addresses by annotation": {
			objects: twoPods + web(named+", dns/endpoints-type: HostIP", headless, ""), want: list{"a.test A 10.0.0.1", "h1.a.test A 10.0.0.1"},
		},
		"node addresses": {
			objects: twoPods + web(named+", dns/endpoints-type: NodeExternalIP", headless, ""), want: list{"a.test A 192.0.2.1", "h1.a.test A 192.0.2.1"},
		},
		"headless with a target":    {objects: twoPods + web(named+", dns/target: 192.0.2.8", headless, ""), want: list{"a.test A 192.0.2.8"}},
		"headless under a wildcard": {objects: twoPods + web(`dns/hostname: "*.a.test"`, headless, ""), want: list{"*.a.test A 10.1.0.1"}},
		"pods' own targets, one of them bad": {
			objects: pod(1, selected+", annotations: {dns/target: 192.0.2.8}", "Running", "True") +
				pod(2, selected+", annotations: {dns/target: 192.0.2.999}", "Running", "True") +
				slice("IPv4", member(1, "10.1.0.1", true), member(2, "10.1.0.2", true)) + web(named, headless, ""),
			want: list{"a.test A 192.0.2.8", "h1.a.test A 192.0.2.8", "warning: annotation external-dns.kubernetes.io/target of Pod p2"},
		},
		"endpoints that are not its pods": {
			objects: readyPod(1) + pod(2, "labels: {app: other}", "Running", "True") + web(named, headless, "") +
				slice("IPv4", member(1, "10.1.0.1", true), member(2, "10.1.0.2", true), member(3, "10.1.0.3", true), "{addresses: [10.1.0.4]}"),
			want: list{"a.test A 10.1.0.1", "h1.a.test A 10.1.0.1"},
		},
		"no ready pod": {
			objects: readyPod(1) + slice("IPv4", member(1, "10.1.0.1", false)) + web(named, headless, ""),
			want:    list{"a.test waits (it has no ready Pod with an address)"},
		},

		"older annotations are off": {objects: web("zalando.org/dnsname: old.test", loadBalancer, oneAddress)},
		"mate": {
			options: service.Options{Compatibility: service.Mate}, shared: templates,
			objects: web("zalando.org/dnsname: old.test, dns/ttl: 60, dns/target: 192.0.2.8", loadBalancer, oneAddress), want: list{"old.test A 192.0.2.1"},
		},
		"mate stands back": {
			options: service.Options{Compatibility: service.Mate},
			objects: web(named+", zalando.org/dnsname: old.test", loadBalancer, oneAddress), want: list{"a.test A 192.0.2.1"},
		},
		"molecule": {
			options: service.Options{Compatibility: service.Molecule},
			objects: web(`domainName: "x.test, y.test"`, loadBalancer, oneAddress), want: list{"x.test A 192.0.2.1", "y.test A 192.0.2.1"},
		},
		"molecule needs its label": {
			options: service.Options{Compatibility: service.Molecule},
			objects: strings.Replace(web("domainName: x.test", loadBalancer, oneAddress), "route53", "other", 1),
		},
		"kops load balancer": {
			options: service.Options{Compatibility: service.Kops},
			objects: web(kopsExternal+", "+kopsInternal, loadBalancer, oneAddress), want: list{"out.test A 192.0.2.1", "in.test A 192.0.2.1"},
		},
		"kops external": {
			options: service.Options{Compatibility: service.Kops}, objects: nodes + worker + web(kopsExternal, nodePort, ""), want: list{"out.test A 192.0.2.9"},
		},
		"kops internal": {
			options: service.Options{Compatibility: service.Kops}, objects: nodes + worker + web(kopsInternal, nodePort, ""), want: list{"in.test A 10.0.0.9"},
		},
		"kops both": {options: service.Options{Compatibility: service.Kops}, objects: worker + web(kopsExternal+", "+kopsInternal, nodePort, "")},
	} {
		t.Run(name, func(t *testing.T) {
			coretest.Want(t, coretest.Open(t, withKind(t, c.shared, c.options), c.objects), c.want)
		})
	}
}

func TestBadOptions(t *testing.T) {
	_, err := service.Kind(service.Options{Types: list{"Headless"}})
	require.ErrorContains(t, err, `Types: "Headless" is not one of ClusterIP`)
	_, err = service.Kind(service.Options{Compatibility: "kops"})
	require.ErrorContains(t, err, `Compatibility: "kops" is not one of`)
}

func TestExplainShowsTheChain(t *testing.T) {
	objects := coretest.Open(t, withKind(t, source.Options{}, service.Options{}), web(named, headless, "")+readyPod(1)+readyPod(2)+
		slice("IPv4", member(1, "10.1.0.1", true), member(2, "10.1.0.2", false), member(3, "10.1.0.3", true)))
	traces, err := objects.Explain(t.Context(), "h2.a.test")
	require.NoError(t, err)
	require.Len(t, traces, 1)
	assert.Equal(t, []source.Link{{To: "EndpointSlice web-ipv4"}, {To: "Pod p3", Broken: "it does not exist"}}, traces[0].Links)
	assert.Equal(t, []source.Item{
		{Value: "10.1.0.1", Field: "the endpoint of Pod p1"},
		{Value: "10.1.0.2", Field: "the endpoint of Pod p2", Dropped: "Pod p2 is not ready"},
	}, traces[0].Targets)
	assert.True(t, traces[0].Claim.NoGrace)
}

func TestAnOverlayKeepsWhatTheServerAllocated(t *testing.T) {
	live := node(1, "", "") + web(named, nodePort+", ports: [{port: 1, nodePort: 30001}]", "")
	path := filepath.Join(t.TempDir(), "edit.yaml")
	require.NoError(t, os.WriteFile(path, []byte(web(named, "type: NodePort, ports: [{port: 1}]", "")), 0o600))
	options := source.Options{FQDNTargetTemplates: list{"in.test:{{.Spec.ClusterIP}}"}, CombineFQDNAnnotation: true}
	edited, err := coretest.Open(t, withKind(t, options, service.Options{}), live).Overlay(source.OverlayOptions{Paths: list{path}})
	require.NoError(t, err)
	assert.ElementsMatch(t, list{"a.test A 192.0.2.1", "in.test A 198.18.0.1", "_web._tcp.a.test SRV 0 50 30001 a.test"},
		coretest.Lines(coretest.Claims(t, edited)["service/default/web"]))
}
