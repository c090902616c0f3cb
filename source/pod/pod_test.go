package pod_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/internal/coretest"
	"github.com/hostmaster-dns/hostmaster/source/pod"
)

type list = []string

func TestRules(t *testing.T) {
	const (
		bothNames = "dns/hostname: out.test, dns/internal-hostname: in.test"
		kops      = "dns.alpha.kubernetes.io/external: kops-out.test, dns.alpha.kubernetes.io/internal: kops-in.test"
	)
	nodes := coretest.Node("n1", "", "", "192.0.2.1 10.0.0.1", "") + coretest.Node("n2", "", "", "10.0.0.2 2001:db8::2", "") +
		coretest.Node("n3", "", "", "10.0.0.3", "")
	running := func(annotations, spec string) string {
		return coretest.Object("Pod", "web", "annotations: {"+annotations+"}",
			"spec: {"+spec+`}, status: {podIP: 10.1.0.1, podIPs: [{ip: 10.1.0.1}, {ip: "fd00::1"}]}`)
	}
	template := list{"{{.Name}}.test"}

	for name, c := range map[string]struct {
		shared  source.Options
		options pod.Options
		objects string
		want    list
	}{
		"no annotation": {objects: running(kops, "nodeName: n1")},
		"both names": {
			shared:  source.Options{IgnoreHostnameAnnotation: true, FQDNTemplates: template},
			objects: running(bothNames+", dns/ttl: 60, dns/set-identifier: x", "nodeName: n1"), want: list{"out.test 60 A 192.0.2.1", "in.test 60 A 10.1.0.1"},
		},
		"node's internal IPv6": {objects: running("dns/hostname: out.test", "nodeName: n2"), want: list{"out.test AAAA 2001:db8::2"}},
		"private node": {
			objects: running("dns/hostname: out.test", "nodeName: n3"), want: list{"out.test waits (Node n3: it has no ExternalIP and no IPv6 InternalIP)"},
		},
		"missing node": {objects: running(bothNames, "nodeName: n4"), want: list{"out.test waits (Node n4: it does not exist)", "in.test A 10.1.0.1"}},
		"pending": {
			options: pod.Options{Domain: "pods.test"}, objects: running("", "") + coretest.Object("Pod", "late", "", "status: {phase: Pending}"),
			want: list{"web.pods.test A 10.1.0.1", "late.pods.test waits (status.podIP: it is empty until the Pod starts)"},
		},
		"unscheduled": {objects: running("dns/hostname: out.test", ""), want: list{"out.test waits (its Node: the Pod has not been scheduled)"}},
		"target, which kops and the template ignore": {
			shared:  source.Options{FQDNTemplates: template, CombineFQDNAnnotation: true},
			options: pod.Options{Domain: ".Pods.test.", KopsAnnotations: true},
			objects: running(bothNames+", "+kops+", dns/target: 192.0.2.8", "nodeName: n1"),
			want: list{
				"out.test A 192.0.2.8", "in.test A 192.0.2.8", "web.pods.test A 192.0.2.8",
				"kops-out.test A 192.0.2.1", "kops-in.test A 10.1.0.1", "web.test A 10.1.0.1", "web.test AAAA fd00::1",
			},
		},
		"on the host's network": {
			options: pod.Options{HostNetworkOnly: true},
			objects: running(bothNames, "nodeName: n1, hostNetwork: true"), want: list{"out.test A 192.0.2.1", "in.test A 10.1.0.1"},
		},
		"off the host's network": {
			shared: source.Options{FQDNTemplates: template}, options: pod.Options{HostNetworkOnly: true, Domain: "pods.test"},
			objects: running(bothNames, "nodeName: n1"), want: list{"web.test A 10.1.0.1", "web.test AAAA fd00::1"},
		},
		"pairs": {
			shared:  source.Options{FQDNTemplates: template, FQDNTargetTemplates: list{"pair.test:{{.Status.PodIP}}"}},
			objects: running("", ""), want: list{"pair.test A 10.1.0.1"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			kind, err := pod.Kind(c.options)
			require.NoError(t, err)
			c.shared.Kinds = []source.AnyKind{kind}
			coretest.Want(t, coretest.Open(t, c.shared, nodes+c.objects), c.want)
		})
	}
}

func TestBadDomain(t *testing.T) {
	_, err := pod.Kind(pod.Options{Domain: "https://pods.test"})
	require.ErrorContains(t, err, `Domain: "https://pods.test" is not a domain`)
}
