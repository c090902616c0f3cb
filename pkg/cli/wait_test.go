package cli

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/test/lab"
)

func TestWaitAnswersForTheObject(t *testing.T) {
	s := newSite(t, manifest("shop/cart", "192.0.2.10", "cart.example.com", "shared.example.com", "cart.example.net"))
	s.expect(1, "wait cart.example.com --timeout=0s", "not published after 0s: cart.example.com (ingress/shop/cart): Pending")
	s.expect(0, "--once")
	s.expect(0, "wait cart.example.com", "Published")
	s.expect(0, "wait https://Cart.example.com/checkout", "Published")
	s.expect(1, "wait ingress/shop/cart --timeout=0s", "cart.example.net (ingress/shop/cart): NoZone")
	s.expect(0, "wait ingress/shop/cart --domain-filter=example.com", "cart.example.net (ingress/shop/cart): Filtered")
	s.expect(1, "wait ingress/shop/cart --timeout=0s --domain-filter=example.org", "Filtered")
	s.expect(1, "wait ingress/shop/cart --timeout=0s --label-filter=a=b", "Filtered")

	// Each of these names resolves, and not to what the object asks for.
	s.file = writeFile(t, "cluster.yaml", manifest("shop/cart", "192.0.2.10", "shared.example.com")+
		manifest("shop/moved", "192.0.2.11", "cart.example.com")+manifest("blog/rival", "192.0.2.20", "shared.example.com")+
		manifest("blog/typo", "192.0.2.20", "a..example.com")+manifest("blog/new", "", "new.example.com"))
	for query, reason := range map[string]string{
		"ingress/blog/rival": "NameTaken", "shared.example.com": "NameTaken", "ingress/shop/moved": "Pending",
		"ingress/blog/typo": "InvalidName", "ingress/blog/new": "NoAddress", "ingress/blog/none": "there is no object",
		"nobody.example.com": "Unclaimed", "a..example.com": "is not a DNS name",
	} {
		s.expect(1, "wait --timeout=0s "+query, reason)
	}

	var result waitResult
	require.NoError(t, json.Unmarshal([]byte(s.expect(0, "wait ingress/shop/cart --output=json").stdout), &result))
	assert.True(t, result.Published)
	require.Len(t, result.Names, 1)
	assert.Equal(t, "shared.example.com", result.Names[0].Name)
}

func TestWaitEndsWhenTheNameIsPublishedOrTheTimeIsUp(t *testing.T) {
	s := newSite(t, manifest("shop/cart", "192.0.2.10", "cart.example.com"))
	s.expect(1, "wait ingress/shop/cart --timeout=1s", "not published after 1s")

	before, err := s.bind.Counts()
	require.NoError(t, err)
	assert.Zero(t, before.Updates)
	waited := make(chan outcome)
	go func() { waited <- s.run("wait ingress/shop/cart") }()
	require.NoError(t, lab.Await(func() error {
		if now, err := s.bind.Counts(); err != nil || now.AXFR < before.AXFR+2 {
			return assert.AnError
		}
		return nil
	}))
	s.expect(0, "--once")
	assert.Zero(t, (<-waited).status)
}

func TestWaitPassesOverAnOptionalSetOfAnUnmanagedType(t *testing.T) {
	s := newSite(t, `
apiVersion: v1
kind: Service
metadata:
  name: game
  namespace: shop
  annotations: {external-dns.kubernetes.io/hostname: game.example.com}
spec:
  type: NodePort
  ports: [{port: 80, nodePort: 30080, protocol: TCP}]
---
apiVersion: v1
kind: Node
metadata: {name: worker}
status:
  addresses: [{type: ExternalIP, address: 192.0.2.50}]
`)
	s.expect(0, "--once --source=service,node --domain-filter=example.com")
	s.expect(0, "wait service/shop/game --timeout=0s --source=service", "game.example.com (service/shop/game): Published")
	s.expect(1, "wait service/shop/game --timeout=0s --source=service --managed-record-types=A,SRV", "_game._tcp.game.example.com")
	s.expect(0, "list --source=service", "192.0.2.50", "service/shop/game")
}
