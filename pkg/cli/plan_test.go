package cli

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/test/lab"
)

// manifest returns an Ingress as YAML. id is NAMESPACE/NAME, or /NAME for one without a namespace.
// An empty address gives it no status.
func manifest(id, address string, hosts ...string) string {
	namespace, name, _ := strings.Cut(id, "/")
	text := fmt.Sprintf("---\napiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata:\n  name: %s\n  namespace: %s\nspec:\n  rules:\n", name, namespace)
	var rules strings.Builder
	for _, host := range hosts {
		fmt.Fprintf(&rules, "    - host: %q\n", host)
	}
	text += rules.String()
	if address != "" {
		text += fmt.Sprintf("status: {loadBalancer: {ingress: [{ip: %q}]}}\n", address)
	}
	return text
}

// site is a BIND with the zone example.com, and a file of manifests that stands for the cluster.
type site struct {
	*testing.T
	bind *lab.BIND
	file string
}

func newSite(t *testing.T, manifests string, records ...string) *site {
	bind, err := lab.StartBIND(lab.BINDOptions{Zones: []string{"example.com"}, Records: records})
	require.NoError(t, err)
	t.Cleanup(bind.Close)
	return &site{T: t, bind: bind, file: writeFile(t, "cluster.yaml", manifests)}
}

// run runs a command line with the site's flags, in an @FILE so that the line can replace them.
func (s *site) run(line string) outcome {
	flags := append(s.bind.Flags(), "--manifests="+s.file, "--txt-owner-id=blue")
	return execute(s.T, nil, append(strings.Fields(line), "@"+writeFile(s.T, "args", strings.Join(flags, "\n")))...)
}

// expect runs a command line that must end with this status and print these texts.
func (s *site) expect(status int, line string, texts ...string) outcome {
	s.Helper()
	got := s.run(line)
	assert.Equal(s, status, got.status, "%s\n%s%s", line, got.stdout, got.stderr)
	for _, text := range texts {
		assert.Contains(s, got.stdout+got.stderr, text, line)
	}
	return got
}

func (s *site) records() []string {
	s.Helper()
	records, err := s.bind.Records()
	require.NoError(s, err)
	return records
}

// addresses returns the zone's records without the TXT ones.
func (s *site) addresses() []string {
	s.Helper()
	return slices.DeleteFunc(s.records(), func(line string) bool { return strings.Contains(line, " TXT ") })
}

func TestPlanSaysNoChangesOnlyWhenAllIsWell(t *testing.T) {
	s := newSite(t, manifest("shop/cart", "192.0.2.10", "cart.example.com"))
	s.expect(0, "--once")
	s.expect(0, "plan --fail-on-problems --detailed-exitcode", "No changes.")

	// An account that lacks the zone skips every name.
	elsewhere := " --provider=inmemory --inmemory-zone=example.org"
	got := s.expect(0, "plan"+elsewhere, "0 held, 1 skipped")
	assert.NotContains(t, got.stdout, "No changes")
	s.expect(3, "plan --fail-on-problems --detailed-exitcode"+elsewhere, "NoZone")
}

func TestFailOnProblemsPassesAnObjectThatIsNotCreatedYet(t *testing.T) {
	s := newSite(t, manifest("shop/cart", "192.0.2.10", "cart.example.com"))
	added := writeFile(t, "new.yaml", manifest("shop/new", "", "new.example.com"))
	s.expect(0, "plan --fail-on-problems --with="+added, "NoAddress")
	s.expect(3, "plan --fail-on-problems --manifests="+added, "NoAddress")
}

func TestMarkdownKeepsUsersTextAsText(t *testing.T) {
	const hostile = "x\n```\n@everyone <img src=x> [a](b)\r~~~"
	record := &endpoint.Record{Name: "a.example.com", Type: "TXT", Values: []string{hostile}}
	text := newPreview(
		[]controller.Report{{Zone: hostile, ZoneID: "z", Change: endpoint.Change{Name: hostile, Resource: hostile, Edits: []endpoint.Edit{{New: record}}}}},
		[]controller.Report{{Name: hostile, Problem: plan.Problem{Reason: plan.ReasonInvalidName, Message: hostile, Detail: "for the operator"}}},
	).markdown()

	before, rest, _ := strings.Cut(text, "```diff\n")
	assert.Equal(t, "### DNS\n\n**Plan: 1 to create, 0 to update, 0 to delete; 0 held, 1 skipped.**\n\n", before)
	body, closed := strings.CutSuffix(rest, "```\n")
	assert.True(t, closed)
	for line := range strings.Lines(body) {
		assert.Regexp(t, `^[#!+-] [^\r]*\n$`, line)
	}
	assert.NotContains(t, text, "for the operator")
}

func TestLongMarkdownFitsACommentAndKeepsDeletions(t *testing.T) {
	var changes []controller.Report
	for i := range 5000 {
		record := &endpoint.Record{Name: fmt.Sprintf("h%04d.example.com", i), Type: "A", Values: []string{"192.0.2.1"}}
		edit := endpoint.Edit{New: record}
		if i == 4999 {
			edit = endpoint.Edit{Old: record}
		}
		changes = append(changes, controller.Report{Name: record.Name, ZoneID: "z", Change: endpoint.Change{Name: record.Name, Edits: []endpoint.Edit{edit}}})
	}
	text := newPreview(changes, nil).markdown()
	assert.Less(t, len(text), 65536)
	assert.Contains(t, text, "- h4999.example.com A 192.0.2.1")
	assert.Contains(t, text, "of its 5000 entries are left out")
}

func TestPlanShowsTheConflictsOfAnObjectWithoutAnAddress(t *testing.T) {
	s := newSite(t, manifest("shop/cart", "192.0.2.10", "cart.example.com"), "hand.example.com 300 A 192.0.2.200")
	s.expect(0, "--once")
	for host, reason := range map[string]string{"cart.example.com": "NameTaken", "hand.example.com": "NotOwned"} {
		added := writeFile(t, "new.yaml", manifest("blog/new", "", host))
		s.expect(3, "plan --fail-on-problems --with="+added, "NoAddress", reason, "0 to create, 0 to update, 0 to delete")
	}
}

func TestPlanNamesTheSourceOfRecordsThatNothingKeeps(t *testing.T) {
	s := newSite(t, manifest("shop/cart", "192.0.2.10", "cart.example.com"), "api.example.com 300 A 192.0.2.1",
		`a-api.example.com 300 TXT "heritage=external-dns,external-dns/owner=blue,external-dns/resource=httproute/shop/api"`)
	s.expect(0, "--once", "add --source=gateway-httproute")
	for _, format := range []string{"text", "markdown"} {
		got := s.expect(3, "plan --fail-on-problems --output="+format, "1 record set for the kind httproute", "add --source=gateway-httproute", "1 held")
		assert.NotContains(t, got.stdout, "No changes")
	}
	s.expect(0, "plan --output=json", `"source": "gateway-httproute"`)
}

func TestDomainOwnerFencesTenants(t *testing.T) {
	s := newSite(t, manifest("shop/cart", "192.0.2.10", "cart.shop.example.com")+
		manifest("blog/posts", "192.0.2.20", "posts.example.com", "pay.shop.example.com", "_acme-challenge.example.com"))
	s.expect(0, "--once --domain-owner=Shop.example.com=shop,billing", "NotPermitted")
	assert.ElementsMatch(t, []string{
		"cart.shop.example.com 300 A 192.0.2.10", "posts.example.com 300 A 192.0.2.20",
	}, s.addresses())
}

func TestPlanDoesNotGuessTheNamespaceOfAnObjectThatExistsElsewhere(t *testing.T) {
	s := newSite(t, manifest("shop/cart", "192.0.2.10", "cart.example.com"))
	s.expect(0, "--once")
	renamed := " --with=" + writeFile(t, "helm.yaml", manifest("/cart", "", "basket.example.com"))
	s.expect(1, "plan"+renamed, "the Ingress cart is ambiguous", "means default here, but it exists only in shop", "--with-namespace")
	for _, flag := range []string{"--with-namespace=shop", "--namespace=shop"} {
		s.expect(0, "plan "+flag+renamed, "- cart.example.com 300 A 192.0.2.10", "+ basket.example.com 300 A 192.0.2.10")
	}
	s.expect(0, "plan --with-namespace=staging"+renamed, "basket.example.com (ingress/staging/cart)", "0 to delete")
	s.expect(1, "plan --with-namespace=Shop"+renamed, "--with-namespace must be")

	added := " --with=" + writeFile(t, "helm.yaml", manifest("/new", "", "new.example.com"))
	s.expect(0, "plan"+added, "new.example.com (ingress/default/new)")
	s.expect(1, "plan --namespace=shop,blog"+added, "would not be read there")
}

func TestPlanShowsWhatTheOldManifestsLose(t *testing.T) {
	many := []string{"p1.example.com", "p2.example.com", "p3.example.com", "p4.example.com", "p5.example.com"}
	s := newSite(t, manifest("shop/cart", "192.0.2.10", "cart.example.com")+manifest("shop/pay", "192.0.2.10", many...)+
		manifest("blog/posts", "192.0.2.20", "posts.example.com"))
	s.expect(0, "--once")
	cart := manifest("shop/cart", "", "cart.example.com")
	old := " --with-old=" + writeFile(t, "old.yaml", cart+manifest("shop/pay", "", many...)+manifest("shop/never-applied", "", "posts.example.com"))

	// The controller will see the object go, so the guard holds nothing.
	s.expect(2, "plan --detailed-exitcode --fail-on-problems --with="+writeFile(t, "new.yaml", cart)+old,
		"delete p1.example.com (ingress/shop/pay)", "Plan: 0 to create, 0 to update, 5 to delete.")
	s.expect(0, "plan"+old, "6 to delete.")
	s.expect(0, "plan --with="+s.file+old, "No changes.")
	s.expect(1, "plan --with-old="+writeFile(t, "old.yaml", manifest("/pay", "", many...)), "ambiguous")
	s.expect(1, "plan --with-old=missing.yaml", "--with-old: ", "missing.yaml")
}

func TestAPullRequestFailsOnlyForTheProblemsThatItCauses(t *testing.T) {
	cart := manifest("shop/cart", "192.0.2.10", "cart.example.com")
	s := newSite(t, cart+manifest("blog/posts", "192.0.2.20", "cart.example.com")+manifest("blog/slow", "", "slow.example.com"),
		"hand.example.com 300 A 192.0.2.200", "api.example.com 300 A 192.0.2.1",
		`a-api.example.com 300 TXT "heritage=external-dns,external-dns/owner=blue,external-dns/resource=httproute/shop/api"`)
	s.expect(0, "--once")
	s.expect(3, "plan --fail-on-problems", "the plan has 3 problems")

	harmless := " --with=" + writeFile(t, "new.yaml", manifest("shop/pay", "192.0.2.10", "pay.example.com"))
	for _, format := range []string{"text", "markdown"} {
		s.expect(0, "plan --fail-on-problems --output="+format+harmless, "NameTaken", "as before this change", "1 to create")
	}
	s.expect(0, "plan --fail-on-problems --output=json"+harmless, `"existing": true`)

	harmful := " --with=" + writeFile(t, "new.yaml", manifest("shop/pay", "192.0.2.10", "hand.example.com"))
	s.expect(3, "plan --fail-on-problems"+harmful, "skip hand.example.com (ingress/shop/pay)\n", "the plan has 1 new problem")
}

func TestPlanCountsTheNamesThatStayUnwanted(t *testing.T) {
	cart := manifest("shop/cart", "192.0.2.10", "cart.example.com")
	for _, c := range []struct{ flag, reason string }{
		{"--policy=upsert-only", "Policy"}, {"--policy=create-only", "Policy"}, {"--txt-owner-id=", "SharedOwner"},
	} {
		t.Run(c.flag, func(t *testing.T) {
			s := newSite(t, cart+manifest("blog/old", "192.0.2.20", "old1.example.com", "old2.example.com"), "hand.example.com 300 A 192.0.2.200")
			s.expect(0, "--once "+c.flag)
			s.expect(0, "plan "+c.flag, "No changes.")

			s.file = writeFile(t, "cluster.yaml", cart)
			for _, format := range []string{"text", "markdown"} {
				// The flags ask for this, so it fails no pipeline.
				got := s.expect(0, "plan --fail-on-problems --detailed-exitcode --output="+format+" "+c.flag,
					"keep 2 names that no object wants, such as old1.example.com", c.reason+": ", "0 to delete; 2 kept.")
				assert.NotContains(t, got.stdout, "No changes")
			}
			s.expect(0, "plan --output=json "+c.flag, `"kept": 2`, `"old2.example.com"`)
		})
	}
}

func TestAPullRequestShowsTheNamesThatItAddsOutsideTheDomainFilter(t *testing.T) {
	s := newSite(t, manifest("shop/cart", "192.0.2.10", "cart.example.com", "cart.example.org")+manifest("blog/posts", "192.0.2.20", "posts.example.org"))
	s.expect(0, "--once --domain-filter=example.com")
	s.expect(0, "plan --domain-filter=example.com", "No changes.")

	typo := writeFile(t, "new.yaml", manifest("shop/cart", "", "cart.example.com", "cart.example.org", "shop.exmaple.com"))
	for _, format := range []string{"text", "markdown"} {
		// Another controller may publish the name, so it fails no pipeline.
		got := s.expect(0, "plan --domain-filter=example.com --fail-on-problems --output="+format+" --with="+typo,
			"ignore shop.exmaple.com (ingress/shop/cart)", "outside --domain-filter", "0 to delete; 1 ignored.")
		assert.NotContains(t, got.stdout, "example.org")
	}
	s.expect(0, "plan --domain-filter=example.com --output=json --with="+typo, `"ignored": 1`, `"shop.exmaple.com"`)
}
