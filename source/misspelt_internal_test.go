package source

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMisspeltAnnotations(t *testing.T) {
	prefixes := []string{alphaPrefix, currentPrefix}
	for key, meant := range map[string]string{
		alphaPrefix + "hostnam":                     alphaPrefix + "hostname",
		alphaPrefix + "Hostname":                    alphaPrefix + "hostname",
		currentPrefix + "targets":                   currentPrefix + "target",
		currentPrefix + "aws-wieght":                currentPrefix + "aws-weight",
		currentPrefix + "domain":                    "",
		"external-dns.alpha.kubernetes.io.hostname": currentPrefix + "hostname",
		"externaldns.kubernetes.io/ttl":             currentPrefix + "ttl",
		"external-dns.beta.kubernetes.io/target":    currentPrefix + "target",
		"external-dsn.alpha.kubernetes.io/hostname": currentPrefix + "hostname",
	} {
		assert.Equal(t, []MisspeltAnnotation{{Key: key, Value: "v", Meant: meant}}, misspeltAnnotations(map[string]string{key: "v"}, prefixes))
	}
	for _, key := range []string{
		alphaPrefix + "hostname", currentPrefix + "webhook-anything", currentPrefix + "aws-weight",
		"kubernetes.io/ingress.class", "nginx.ingress.kubernetes.io/rewrite-target", "cert-manager.io/issuer", "hostname",
	} {
		assert.Empty(t, misspeltAnnotations(map[string]string{key: "v"}, prefixes), key)
	}
}
