package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/test/lab"
)

func TestAdoptAllTakesOnlyWantedNamesWithoutAnOwner(t *testing.T) {
	s := newSite(t, manifest("shop/cart", "192.0.2.10", "same.example.com", "moves.example.com", "theirs.example.com", "new.example.com"),
		"same.example.com 300 A 192.0.2.10", "moves.example.com 300 A 192.0.2.1", "unwanted.example.com 300 A 192.0.2.2",
		"theirs.example.com 300 A 192.0.2.3",
		`a-theirs.example.com 300 TXT "heritage=external-dns,external-dns/owner=green,external-dns/resource=ingress/shop/cart"`)
	before := s.records()
	addresses := s.addresses()
	s.expect(0, "adopt --all --dry-run", "Would adopt same.example.com", "+ moves.example.com 300 A 192.0.2.10",
		"Would adopt 2 names, of which the controller will change 1.")
	assert.Equal(t, before, s.records())

	s.expect(0, "adopt --all", "Adopted 2 names")
	assert.Equal(t, addresses, s.addresses())
	assert.Len(t, s.records(), len(before)+2)
	s.expect(0, "adopt --all", "Adopted 0 names")
	s.expect(0, "adopt --all --from-owner=green", "Adopted theirs.example.com", "Adopted 1 name,")
}

// The steps are those of docs/operate/commands.md.
func TestChangingTheNamesOfOwnershipRecords(t *testing.T) {
	for _, change := range []struct{ from, to string }{
		{"", "--txt-prefix=new."},
		{"--txt-prefix=old.", "--txt-prefix=new."},
		{"--txt-prefix=old-", ""},
		{"--txt-prefix=old.", "--txt-suffix=-new"},
		{"--txt-wildcard-replacement=any", "--txt-wildcard-replacement=all"},
	} {
		t.Run(change.from+" to "+change.to, func(t *testing.T) {
			s := newSite(t, manifest("shop/cart", "192.0.2.10", "example.com", "cart.example.com", "*.apps.example.com")+
				manifest("blog/posts", "2001:db8::1", "posts.example.com"))
			s.expect(0, "--once "+change.from)
			s.expect(0, "plan "+change.from, "No changes.")
			before := s.records()
			addresses := s.addresses()

			s.expect(3, "plan --fail-on-problems "+change.to, "NotOwned")
			s.expect(0, "adopt --all --dry-run "+change.to, "the controller will change 0.")
			s.expect(0, "adopt --all "+change.to)
			// The controller runs with the old flag until the Deployment is changed, and may be rolled back.
			s.expect(0, "--once "+change.from)
			s.expect(0, "--once "+change.to)
			s.expect(0, "plan --fail-on-problems --detailed-exitcode "+change.to)
			s.expect(0, "plan --fail-on-problems --detailed-exitcode "+change.from)
			assert.Equal(t, addresses, s.addresses())
			assert.Subset(t, s.records(), before)

			s.file = writeFile(t, "cluster.yaml", manifest("shop/cart", "192.0.2.11", "example.com", "cart.example.com", "*.apps.example.com"))
			s.expect(0, "--once "+change.to)
			assert.ElementsMatch(t, []string{
				"example.com 300 A 192.0.2.11", "cart.example.com 300 A 192.0.2.11", "*.apps.example.com 300 A 192.0.2.11",
			}, s.addresses())
		})
	}
}

// CoreDNS's provider has a connection, which must last until the command has asked all its questions.
func TestAdoptShowsTheNextChangeOnCoreDNS(t *testing.T) {
	etcd, err := lab.StartEtcd()
	require.NoError(t, err)
	t.Cleanup(etcd.Close)
	run := func(address string, args ...string) outcome {
		file := writeFile(t, "cluster.yaml", manifest("shop/cart", address, "cart.example.com"))
		return execute(t, map[string]string{"ETCD_URLS": etcd.URL}, append(args, "--provider=coredns", "--manifests="+file)...)
	}
	require.Zero(t, run("192.0.2.1", "--once", "--registry=noop").status)

	got := run("192.0.2.10", "adopt", "cart.example.com", "--txt-owner-id=blue")
	assert.Zero(t, got.status, got.stderr)
	assert.Contains(t, got.stdout, "Adopted 1 name, of which the controller will change 1.")
}
