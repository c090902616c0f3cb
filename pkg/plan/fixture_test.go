package plan_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// testZone is the zone "test" and the claims on it. [newZone] builds one from lines of text.
type testZone struct {
	traits    plan.Traits
	records   map[string][]endpoint.Record
	claimants map[string][]plan.Claimant
	claims    map[string]*endpoint.Claim
}

func (z *testZone) Traits() *plan.Traits                  { return &z.traits }
func (z *testZone) Records(name string) []endpoint.Record { return z.records[name] }
func (z *testZone) Claimants(name string) []plan.Claimant { return z.claimants[name] }
func (z *testZone) Claim(resource string) *endpoint.Claim { return z.claims[resource] }
func (z *testZone) Admits(name string) bool               { return !strings.HasPrefix(name, "filtered.") }
func (z *testZone) HasFallbacks(string) bool              { return true }

func (z *testZone) Locate(name string) (plan.Place, []endpoint.Record) {
	if endpoint.InDomain(name, z.traits.Apex) {
		return plan.PlaceHere, nil
	}
	return plan.PlaceUnknown, nil
}

// newZone reads lines that are separated by semicolons. In a value, "+" stands for a space.
//
//	NAME[/ID] TYPE VALUE... [alias]         a record set; the TXT value OWNER:OBJECT is an ownership record
//	NAME[/ID] <- OBJECT TARGET... FLAG...   a claim for addresses; earlier claims are older
//	NAME[/ID] <-TYPE OBJECT VALUE... FLAG...  a claim for another family
//
// OBJECT is a resource, or NAMESPACE/NAME of an Ingress. A FLAG is a standing, "explicit", "held",
// "unknown" (for an object without an address after a restart) or "class=NAME".
func newZone(r *registry.Registry, text string) *testZone {
	z := &testZone{
		traits:    plan.Traits{Apex: "test", DefaultTTL: 300, SetIdentifiers: true, RecordTypes: endpoint.RecordTypes()},
		records:   map[string][]endpoint.Record{},
		claimants: map[string][]plan.Claimant{},
		claims:    map[string]*endpoint.Claim{},
	}
	for age, line := range strings.Split(text, ";") {
		words := strings.Fields(line)
		for i := range words {
			words[i] = strings.ReplaceAll(words[i], "+", " ")
		}
		name, id, _ := strings.Cut(words[0], "/")
		if family, isClaim := strings.CutPrefix(words[1], "<-"); isClaim {
			claim := &endpoint.Claim{Resource: resourceOf(words[2]), Created: int64(age)}
			claim.SetExtras(endpoint.Extras{SetIdentifier: id})
			z.addClaimant(name, plan.Claimant{Claim: claim, Family: endpoint.Family(family)}, words[3:])
		} else {
			z.addRecord(r, endpoint.Record{Name: name, SetIdentifier: id, Type: words[1], TTL: 60}, words[2:])
		}
	}
	return z
}

func resourceOf(object string) string {
	if strings.Count(object, "/") == 1 && !strings.HasPrefix(object, "node/") {
		return "ingress/" + object
	}
	return object
}

func (z *testZone) addClaimant(name string, c plan.Claimant, words []string) {
	for _, word := range words {
		standing := slices.Index([]string{"active", "paused", "leaving", "left", "lapsed"}, word)
		switch {
		case standing >= 0:
			c.Standing = plan.Standing(standing)
		case word == "explicit":
			c.ExplicitTargets = true
		case word == "held":
			c.Held = true
		case word == "unknown":
			c.Standing, c.Addressless, c.Unknown = plan.Paused, true, true
		case strings.HasPrefix(word, "class="):
			c.Class = word
		default:
			c.Targets = append(c.Targets, word)
		}
	}
	if c.Family == endpoint.FamilyAddresses {
		c.Names = []string{name}
	} else {
		c.Records = []endpoint.ClaimedRecord{{Name: name, Type: string(c.Family), SetIdentifier: c.Extras().SetIdentifier, Values: c.Targets}}
	}
	z.claimants[name] = append(z.claimants[name], c)
	if c.Standing != plan.Leaving && c.Standing != plan.Left {
		z.claims[c.Resource] = c.Claim
	}
}

func (z *testZone) addRecord(r *registry.Registry, set endpoint.Record, words []string) {
	for _, value := range words {
		if owner, object, ok := strings.Cut(value, ":"); ok && set.Type == "TXT" {
			value = r.Encode(registry.Ownership{Owner: owner, Resource: resourceOf(object)})
		}
		if value == "alias" {
			set.Properties = set.Properties.With(endpoint.AliasProperty, "true")
		} else {
			set.Values = append(set.Values, value)
		}
	}
	slices.Sort(set.Values)
	z.records[set.Name] = append(z.records[set.Name], set)
}

// apply makes the edits of a change, each of which must be based on what the zone holds.
func (z *testZone) apply(t *testing.T, change endpoint.Change) {
	for _, edit := range change.Edits {
		key := edit.Key()
		sets := slices.Clone(z.records[key.Name])
		i := slices.IndexFunc(sets, func(set endpoint.Record) bool { return set.Key() == key })
		if edit.Old == nil {
			require.Negative(t, i, "%v exists", key)
		} else {
			require.GreaterOrEqual(t, i, 0, "%v is missing", key)
			require.Equal(t, sets[i], *edit.Old)
			sets = slices.Delete(sets, i, i+1)
		}
		if edit.New != nil {
			sets = append(sets, *edit.New)
		}
		z.records[key.Name] = sets
	}
}

// summary gives the edits in order as +created, ~updated and -deleted, then the reasons, and then
// the deletions that wait.
func summary(result plan.Result) string {
	var parts []string
	for _, edit := range result.Change.Edits {
		parts = append(parts, describeEdit(edit))
	}
	for _, problem := range result.Problems {
		parts = append(parts, string(problem.Reason)+" "+strings.TrimPrefix(problem.Resource, "ingress/"))
	}
	for _, deletion := range result.Unwitnessed {
		word := "unwitnessed"
		if deletion.Stray {
			word = "unwitnessed stray"
		}
		parts = append(parts, strings.TrimSpace(word+" "+string(deletion.Family)))
	}
	return strings.Join(parts, "; ")
}

func describeEdit(edit endpoint.Edit) string {
	sign := "~"
	if edit.Old == nil {
		sign = "+"
	} else if edit.New == nil {
		sign = "-"
	}
	key := edit.Key()
	if registry.Reserved(key.Name) {
		_, host, _ := strings.Cut(key.Name, ".")
		key.Name = "fallback." + host
	}
	text := sign + strings.TrimSuffix(key.Name+"/"+key.SetIdentifier, "/") + " " + key.Type
	if edit.New == nil || edit.Ownership {
		return text
	}
	for _, value := range edit.New.Values {
		if strings.Contains(value, "heritage=") {
			value = "(ownership)"
		}
		text += " " + value
	}
	return text
}

func newPlanner(config registry.Config) *plan.Planner {
	r, err := registry.New(config)
	if err != nil {
		panic(err)
	}
	return &plan.Planner{
		Registry: r, Policy: plan.PolicySync,
		Types: []string{"A", "AAAA", "CNAME"}, Kinds: []string{"ingress", "httproute", "crd", "node"},
	}
}

// planName plans for a provider that stores records as they are asked for.
func planName(planner *plan.Planner, zone *testZone, request plan.Request) plan.Result {
	draft := planner.Draft(zone, request)
	return draft.Finish(draft.Wanted())
}

// ours is a published name of the Ingress n/a.
const ours = "x.test A 10.0.0.1; a-x.test TXT us:n/a; "

type planCase struct {
	why, name, zone, want string
	setup                 setup
}

// runCases also checks that planning leaves its input alone, and that a second plan writes nothing.
func runCases(t *testing.T, cases []planCase) {
	for _, c := range cases {
		t.Run(c.why, func(t *testing.T) {
			planner := newPlanner(registry.Config{OwnerID: "us"})
			codec := planner.Registry
			request := plan.Request{Name: c.name}
			zone := newZone(codec, c.zone)
			if c.setup != nil {
				c.setup(planner, &request, &zone.traits)
			}
			result := planName(planner, zone, request)
			assert.Equal(t, c.want, summary(result))
			require.Equal(t, newZone(codec, c.zone).records, zone.records, "planning changed the records")
			require.Equal(t, newZone(codec, c.zone).claimants, zone.claimants, "planning changed the claims")

			zone.apply(t, result.Change)
			assert.Empty(t, planName(planner, zone, request).Change.Edits, "a second plan wrote")
		})
	}
}

// setup changes the settings of a [planCase].
type setup func(*plan.Planner, *plan.Request, *plan.Traits)

func all(setups ...setup) setup {
	return func(p *plan.Planner, r *plan.Request, z *plan.Traits) {
		for _, s := range setups {
			s(p, r, z)
		}
	}
}

func policy(policy plan.Policy) setup {
	return func(p *plan.Planner, _ *plan.Request, _ *plan.Traits) { p.Policy = policy }
}

func config(config registry.Config) setup {
	return func(p *plan.Planner, _ *plan.Request, _ *plan.Traits) { p.Registry = newPlanner(config).Registry }
}

func release(_ *plan.Planner, r *plan.Request, _ *plan.Traits) { r.Release = []plan.Unit{{}} }
func adopt(_ *plan.Planner, r *plan.Request, _ *plan.Traits)   { r.Adopt, r.AdoptFrom = true, "old" }
func migrate(p *plan.Planner, _ *plan.Request, _ *plan.Traits) { p.MigrateFrom = "old" }
func merge(p *plan.Planner, _ *plan.Request, _ *plan.Traits)   { p.MergeAcrossNamespaces = true }
func onlyA(p *plan.Planner, _ *plan.Request, _ *plan.Traits)   { p.Types = []string{"A"} }
func loose(_ *plan.Planner, _ *plan.Request, z *plan.Traits)   { z.LooseCNAME = true }

func noRegistry(p *plan.Planner, _ *plan.Request, _ *plan.Traits) { p.Registry = nil }

func plugin(_ *plan.Planner, _ *plan.Request, z *plan.Traits) {
	z.Apex = ""
	z.HiddenApexes = true
	z.MayDropSetIdentifiers = true
}
