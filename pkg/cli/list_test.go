package cli

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

// rowsOf returns the rows of a table, each with single spaces.
func rowsOf(text string) []string {
	var rows []string
	for line := range strings.Lines(text) {
		rows = append(rows, strings.Join(strings.Fields(line), " "))
	}
	return rows[1:]
}

func TestListFilters(t *testing.T) {
	old := []string{"o1.example.com", "o2.example.com", "o3.example.com", "o4.example.com", "o5.example.com"}
	cart := manifest("shop/cart", "192.0.2.10", "cart.example.com")
	s := newSite(t, cart+manifest("old/site", "192.0.2.30", old...))
	s.expect(0, "--once")
	s.file = writeFile(t, "cluster.yaml", cart+manifest("blog/rival", "192.0.2.20", "cart.example.com", "new.example.com", "far.example.net"))

	const (
		published = "cart.example.com A 192.0.2.10 ingress/shop/cart example.com Published"
		taken     = "cart.example.com A 192.0.2.20 ingress/blog/rival example.com NameTaken"
		noZone    = "far.example.net A 192.0.2.20 ingress/blog/rival - NoZone"
		pending   = "new.example.com A 192.0.2.20 ingress/blog/rival example.com Pending"
	)
	for flags, want := range map[string][]string{
		"-n shop":                             {published},
		"--in-namespace=blog":                 {taken, noZone, pending},
		"-n blog,shop --in-zone=example.com.": {published, taken, pending},
		"-n blog -n shop --problems":          {taken, noZone},
	} {
		assert.ElementsMatch(t, want, rowsOf(s.expect(0, "list "+flags).stdout), flags)
	}
	held := rowsOf(s.expect(0, "list --problems -n old").stdout)
	assert.Len(t, held, len(old))
	assert.Contains(t, held, "o1.example.com A 192.0.2.30 ingress/old/site example.com DeletionHeld")

	s.bind.Kill()
	got := s.expect(1, "list", "ZoneUnavailable", "the list is incomplete")
	assert.NotContains(t, got.stdout, "Published")
}

func TestListFitsTheTerminal(t *testing.T) {
	long := strings.Repeat("x", 60)
	file := writeFile(t, "cluster.yaml", manifest("shop/"+long, "2001:db8:1111:2222:3333:4444:5555:6666", long+".example.com", "a.example.com"))
	args := append([]string{"list"}, with("--manifests="+file)...)
	assert.Contains(t, execute(t, nil, args...).stdout, long+".example.com", "whole in a pipe")

	got := execute(t, map[string]string{"COLUMNS": "80"}, args...)
	assert.Len(t, rowsOf(got.stdout), 2)
	for line := range strings.Lines(got.stdout) {
		assert.LessOrEqual(t, utf8.RuneCountInString(line), 80+len("\n"), line)
		assert.Regexp(t, `(STATE|Pending)\n$`, line)
	}
}

func TestListHasARowForEachFamilyOfAName(t *testing.T) {
	mail := endpoint.Record{Name: "example.com", Type: "MX", Values: []string{"10 mx.example.net"}}
	address := endpoint.Record{Name: "example.com", Type: "A", Values: []string{"192.0.2.1"}}
	names := newNameList([]controller.Inspection{{
		Name: "example.com", Admitted: true,
		Claimants: []plan.Claimant{
			{Claim: &endpoint.Claim{Resource: "node/worker", Targets: address.Values}},
			{Claim: &endpoint.Claim{Resource: "crd/mail/mx", Targets: mail.Values}, Family: "MX"},
		},
		Zones: []controller.ZoneInspection{{
			Zone: "example.com", Records: []endpoint.Record{address}, Change: endpoint.Change{Edits: []endpoint.Edit{{New: &mail}}},
		}},
	}}, nil, controller.DefaultOptions())
	out := &page{}
	names.writeText(out)
	assert.Equal(t, []string{
		"example.com A 192.0.2.1 node/worker example.com Published",
		"example.com MX 10 mx.example.net crd/mail/mx example.com Pending",
	}, rowsOf(out.String()))
}
