package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestExplainNamesTheWildcardThatAnswers(t *testing.T) {
	s := newSite(t, manifest("shop/all", "192.0.2.10", "*.example.com", "own.example.com"), "x.team.example.com 300 A 192.0.2.1")
	s.expect(0, "--once")
	for name, answers := range map[string]bool{
		"any.example.com": true, "deep.any.example.com": true,
		"own.example.com": false, "below.own.example.com": false, "team.example.com": false, "y.team.example.com": false,
	} {
		got := s.expect(0, "explain "+name)
		const line = "answers with the wildcard *.example.com 300 A 192.0.2.10 (ingress/shop/all)"
		if answers {
			assert.Contains(t, got.stdout, line, name)
		} else {
			assert.NotContains(t, got.stdout, "wildcard", name)
		}
	}
}

func TestExplainPointsOutAMisspeltAnnotation(t *testing.T) {
	text := strings.Replace(manifest("shop/cart", "192.0.2.10", "cart.example.com"), "metadata:\n",
		"metadata:\n  annotations: {external-dns.alpha.kubernetes.io/hostnmae: 'www.example.com, Pay.example.com.'}\n", 1)
	flags := with("--manifests=" + writeFile(t, "cluster.yaml", text))
	for _, query := range []string{"ingress/shop/cart", "cart.example.com", "pay.example.com"} {
		assert.Contains(t, execute(t, nil, append([]string{"explain", query}, flags...)...).stdout,
			"external-dns.alpha.kubernetes.io/hostnmae is not read; did you mean external-dns.alpha.kubernetes.io/hostname?", query)
	}
}

func TestADNSEndpointIsFoundByItsKind(t *testing.T) {
	file := writeFile(t, "mail.yaml", `{apiVersion: externaldns.k8s.io/v1alpha1, kind: DNSEndpoint, metadata: {namespace: shop, name: mail},
  spec: {endpoints: [{dnsName: mx.example.com, recordType: A, targets: [192.0.2.25]}]}}`)
	for _, object := range []string{"crd/shop/mail", "dnsendpoint/shop/mail", "DNSEndpoint/shop/mail"} {
		got := execute(t, nil, append([]string{"explain", object}, with("--source=crd", "--manifests="+file)...)...)
		assert.Contains(t, got.stdout, "mx.example.com", "%s: %s", object, got.stderr)
	}
}
