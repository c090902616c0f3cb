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

// world is the zone "test", written in lines: "NAME[/ID] TYPE VALUES..." is a set, with a last
// word "alias" for an alias; a TXT value OWNER:NS/NAME is a mark; "NAME[/ID] <- NS/NAME TARGETS..."
// is a claim, which may end in a standing. Earlier claims are older.
type world struct {
	traits    plan.Traits
	records   map[string][]endpoint.Record
	claimants map[string][]plan.Claimant
}

func (w *world) Traits() *plan.Traits                  { return &w.traits }
func (w *world) Records(name string) []endpoint.Record { return w.records[name] }
func (w *world) Claimants(name string) []plan.Claimant { return w.claimants[name] }
func (w *world) Admits(name string) bool               { return !strings.HasPrefix(name, "filtered.") }
func (w *world) Claim(string) *endpoint.Claim          { return nil }
func (w *world) HasFallbacks(string) bool              { return true }

func (w *world) Locate(name string) (plan.Place, []endpoint.Record) {
	if endpoint.InDomain(name, w.traits.Apex) {
		return plan.PlaceHere, nil
	}
	return plan.PlaceUnknown, nil
}

func newWorld(r *registry.Registry, text string) *world {
	w := &world{plan.Traits{Apex: "test", DefaultTTL: 300, SetIdentifiers: true}, map[string][]endpoint.Record{}, map[string][]plan.Claimant{}}
	for age, line := range strings.Split(text, ";") {
		words := strings.Fields(line)
		name, id, _ := strings.Cut(words[0], "/")
		if words[1] == "<-" {
			c := plan.Claimant{Claim: &endpoint.Claim{Resource: "ingress/" + words[2], Created: int64(age), SetIdentifier: id, Targets: words[3:]}}
			if i := slices.Index([]string{"active", "paused", "leaving", "left"}, words[len(words)-1]); i >= 0 {
				c.Standing, c.Targets = plan.Standing(i), c.Targets[:len(c.Targets)-1]
			}
			w.claimants[name] = append(w.claimants[name], c)
			continue
		}
		set := endpoint.Record{Name: name, SetIdentifier: id, Type: words[1], TTL: 60}
		for _, value := range words[2:] {
			if owner, object, ok := strings.Cut(value, ":"); ok && set.Type == "TXT" {
				if strings.Count(object, "/") == 1 {
					object = "ingress/" + object
				}
				value = r.Encode(registry.Ownership{Owner: owner, Resource: object})
			}
			if value == "alias" {
				set.Properties = set.Properties.With(endpoint.AliasProperty, "true")
			} else {
				set.Values = append(set.Values, value)
			}
		}
		slices.Sort(set.Values)
		w.records[name] = append(w.records[name], set)
	}
	return w
}

// summary gives the edits in order as +created, ~updated and -deleted, then the reasons.
func summary(result plan.Result) string {
	var parts []string
	for _, edit := range result.Change.Edits {
		key, sign := edit.Key(), "~"
		if edit.Old == nil {
			sign = "+"
		} else if edit.New == nil {
			sign = "-"
		}
		if registry.Reserved(key.Name) {
			_, host, _ := strings.Cut(key.Name, ".")
			key.Name = "fallback." + host
		}
		part := sign + strings.TrimSuffix(key.Name+"/"+key.SetIdentifier, "/") + " " + key.Type
		if edit.New != nil && !edit.Ownership {
			part += " " + strings.Join(edit.New.Values, " ")
		}
		parts = append(parts, part)
	}
	for _, problem := range result.Problems {
		parts = append(parts, string(problem.Reason)+" "+strings.TrimPrefix(problem.Resource, "ingress/"))
	}
	if len(result.Unwitnessed) > 0 {
		parts = append(parts, "unwitnessed")
	}
	return strings.Join(parts, "; ")
}

func newPlanner(config registry.Config) *plan.Planner {
	r, err := registry.New(config)
	if err != nil {
		panic(err)
	}
	return &plan.Planner{Registry: r, Policy: plan.PolicySync, Types: []string{"A", "AAAA", "CNAME"}, Kinds: []string{"ingress"}}
}

const ours = "x.test A 10.0.0.1; a-x.test TXT us:n/a; "

type setup func(*plan.Planner, *plan.Request, *plan.Traits)

func TestPlan(t *testing.T) {
	policy := func(policy plan.Policy) setup {
		return func(p *plan.Planner, _ *plan.Request, _ *plan.Traits) { p.Policy = policy }
	}
	config := func(config registry.Config) setup {
		return func(p *plan.Planner, _ *plan.Request, _ *plan.Traits) { *p = *newPlanner(config) }
	}
	var (
		release setup = func(_ *plan.Planner, r *plan.Request, _ *plan.Traits) { r.Release = []plan.Unit{{}} }
		adopt   setup = func(_ *plan.Planner, r *plan.Request, _ *plan.Traits) { r.Adopt, r.AdoptFrom = true, "old" }
		migrate setup = func(p *plan.Planner, _ *plan.Request, _ *plan.Traits) { p.MigrateFrom = "old" }
		merge   setup = func(p *plan.Planner, _ *plan.Request, _ *plan.Traits) { p.MergeAcrossNamespaces = true }
		onlyA   setup = func(p *plan.Planner, _ *plan.Request, _ *plan.Traits) { p.Types = []string{"A"} }
		plugin  setup = func(_ *plan.Planner, _ *plan.Request, z *plan.Traits) {
			z.Apex, z.HiddenApexes, z.MayDropSetIdentifiers = "", true, true
		}
		loose setup = func(_ *plan.Planner, _ *plan.Request, z *plan.Traits) { z.LooseCNAME = true }
	)
	for _, c := range []struct {
		why, name, world, want string
		setup                  setup
	}{
		{"a new name", "x.test", "x.test <- n/a 10.0.0.1 ::1 lb.net", "+a-x.test TXT; +aaaa-x.test TXT; +x.test A 10.0.0.1; +x.test AAAA ::1", nil},
		{"an unasked TTL and a stale resource are no reason to write", "x.test", ours + "x.test <- n/b 10.0.0.1", "", nil},
		{"a witnessed handover rewrites the mark", "x.test", ours + "x.test <- n/a 10.0.0.1 left; x.test <- m/b 10.0.0.1", "~a-x.test TXT", nil},
		{"a change of type", "x.test", ours + "x.test <- n/a lb.net", "+cname-x.test TXT; -x.test A; +x.test CNAME lb.net; -a-x.test TXT", policy(plan.PolicyUpsertOnly)},
		{"another family comes before the old goes", "x.test", ours + "x.test <- n/a ::1", "+aaaa-x.test TXT; +x.test AAAA ::1; -x.test A; -a-x.test TXT", nil},
		{"create-only", "x.test", ours + "x.test <- n/a 10.0.0.2", "Policy n/a", policy(plan.PolicyCreateOnly)},
		{"a CNAME to itself keeps what is there", "x.test", ours + "x.test <- n/a x.test", "InvalidName n/a", nil},
		{"an unmanaged type stays", "x.test", ours + "x.test AAAA ::1; aaaa-x.test TXT us:n/a; x.test <- n/a 10.0.0.2", "~x.test A 10.0.0.2", onlyA},
		{"an unmanaged type is not written", "x.test", ours + "x.test <- n/a lb.net", "UnmanagedType n/a", onlyA},

		{"a pool", "x.test", ours + "x.test <- n/b 10.0.0.2; x.test <- n/a 10.0.0.1", "~x.test A 10.0.0.1 10.0.0.2", nil},
		{"an older outsider loses to the mark", "x.test", ours + "x.test <- m/b 10.0.0.2; x.test <- n/a 10.0.0.1", "NameTaken m/b", nil},
		{"merging", "x.test", ours + "x.test <- m/b 10.0.0.2; x.test <- n/a 10.0.0.1", "~x.test A 10.0.0.1 10.0.0.2", merge},
		{"the published one beats the older", "x.test", ours + "x.test <- m/b 10.0.0.2; x.test <- o/c 10.0.0.1", "NameTaken m/b", nil},
		{"an outsider's address goes when the holder moves", "x.test",
			"x.test A 10.0.0.1 10.0.0.2; a-x.test TXT us:n/a; x.test <- m/b 10.0.0.2; x.test <- n/a 10.0.0.3", "~x.test A 10.0.0.3; NameTaken m/b", nil},
		{"a leaving holder keeps the name", "x.test", ours + "x.test <- n/a 10.0.0.1 leaving; x.test <- m/b 10.0.0.2", "NameTaken m/b", nil},
		{"a paused member keeps its address", "x.test",
			"x.test A 10.0.0.1 10.0.0.2; a-x.test TXT us:n/a; x.test <- n/b 10.0.0.2 paused; x.test <- n/a 10.0.0.3", "~x.test A 10.0.0.2 10.0.0.3", nil},

		{"a hand-made record", "x.test", "x.test AAAA ::1; x.test <- n/a 10.0.0.1", "NotOwned n/a", nil},
		{"a hand-made record beside ours", "x.test", ours + "x.test AAAA ::1; x.test <- n/a ::2", "NotOwned n/a", nil},
		{"a second owner in the set", "x.test", "x.test A 10.0.0.1; a-x.test TXT us:n/a them:n/a; x.test <- n/a 10.0.0.2", "OtherOwner n/a", nil},
		{"another kind", "x.test", "x.test A 10.0.0.1; a-x.test TXT us:service/n/a; x.test <- n/a 10.0.0.2", "OtherKind n/a", nil},
		{"a stale untyped mark is overruled", "x.test", ours + "x.test TXT old:n/a; x.test <- n/a 10.0.0.2", "~x.test A 10.0.0.2", nil},
		{"another owner's identifier", "x.test", "x.test/e A 10.0.0.1; a-x.test/e TXT them:n/a; x.test/w <- n/a 10.0.0.2", "+a-x.test/w TXT; +x.test/w A 10.0.0.2", nil},
		{"migration", "x.test", "x.test A 10.0.0.1; a-x.test TXT old:n/a; x.test <- n/a 10.0.0.1", "~a-x.test TXT", migrate},
		{"no migration of the unwanted", "x.test", "x.test A 10.0.0.1; a-x.test TXT old:n/a", "", migrate},
		{"adoption writes only marks", "x.test", "x.test A 10.0.0.1; x.test <- n/a 10.0.0.2", "+a-x.test TXT", adopt},
		{"adoption from the wrong owner", "x.test", "x.test A 10.0.0.1; a-x.test TXT them:n/a; x.test <- n/a 10.0.0.2", "OtherOwner n/a", adopt},

		{"a delegation", "x.sub.test", "sub.test NS ns.net; x.sub.test <- n/a 10.0.0.1", "Delegated n/a", nil},
		{"a plugin's NS is no delegation", "x.sub.test", "sub.test NS ns.net; x.sub.test <- n/a 10.0.0.1", "+a-x.sub.test TXT; +x.sub.test A 10.0.0.1", plugin},
		{"a blocked CNAME keeps the address", "x.test", ours + "x.test MX 1; x.test <- n/a lb.net", "CNAMEConflict n/a", nil},
		{"a CNAME at the apex", "test", "test <- n/a lb.net", "CNAMEConflict n/a", nil},
		{"a flattened CNAME", "test", "test MX 1; test <- n/a lb.net", "+fallback.test TXT; +test CNAME lb.net", loose},
		{"an untyped mark makes way", "x.test", "x.test A 10.0.0.1; x.test TXT us:n/a; x.test <- n/a lb.net",
			"+cname-x.test TXT; -x.test A; -x.test TXT; +x.test CNAME lb.net", nil},

		{"a witnessed deletion leaves other values", "x.test", "x.test A 10.0.0.1; a-x.test TXT us:n/a note; x.test <- n/a 10.0.0.1 left", "-x.test A; ~a-x.test TXT", nil},
		{"an unwitnessed deletion waits", "x.test", ours + "x.test <- m/b 10.0.0.2 left", "unwitnessed", nil},
		{"an untyped mark never owns an AAAA", "x.test", "x.test A 10.0.0.1; x.test AAAA ::1; x.test TXT us:n/a", "-x.test A; -x.test TXT", release},
		{"an alias under the old mark", "x.test", "x.test A lb.net alias; cname-x.test TXT us:n/a", "-x.test A; -cname-x.test TXT", release},
		{"the shared owner", "x.test", "x.test A 10.0.0.1; a-x.test TXT default:n/a", "SharedOwner n/a", config(registry.Config{})},
		{"the same object in another cluster", "x.test", "x.test/e A 10.0.0.1; a-x.test/e TXT default:n/a; x.test/w <- n/a 10.0.0.2",
			"+a-x.test/w TXT; +x.test/w A 10.0.0.2; SharedOwner n/a", config(registry.Config{})},
		{"a new identifier", "x.test", ours + "x.test <- n/a 10.0.0.1 leaving; x.test/w <- n/a 10.0.0.1",
			"+a-x.test/w TXT; -x.test A; +x.test/w A 10.0.0.1; -a-x.test TXT", nil},
		{"a plugin may have dropped the identifier", "x.test", ours + "x.test/w <- n/a 10.0.0.1", "", plugin},
		{"an orphan", "x.test", "a-x.test TXT us:n/a", "-a-x.test TXT", nil},
		{"an orphan outside the filter", "filtered.test", "a-filtered.test TXT us:n/a", "", nil},
		{"an orphan below a delegation", "sub.test", "a-sub.test TXT us:n/a; sub.test NS ns.net", "", nil},

		{"the untyped mark of a-x is no orphan of x", "x.test", "a-x.test A 10.0.0.1; a-x.test TXT us:n/a", "", release},
		{"the untyped mark of a-x owns it", "a-x.test", "a-x.test A 10.0.0.1; a-x.test TXT us:n/a; a-x.test <- n/a 10.0.0.1", "", nil},
		{"the untyped mark of a-x does not own x", "x.test", ours + "a-x.test A 10.0.0.2", "", release},
		{"the mark of x does not own a-x", "a-x.test", ours + "x.test <- n/a 10.0.0.1; a-x.test A 10.0.0.2; a-x.test <- n/a 10.0.0.3", "NotOwned n/a", nil},
		{"both forms of a-x go with it", "a-x.test", "a-x.test A 10.0.0.1; a-x.test TXT us:n/a; a-a-x.test TXT us:n/a; x.test A 10.0.0.2",
			"-a-x.test A; -a-a-x.test TXT; -a-x.test TXT", release},
		{"a host where the mark would go", "x.test", "a-x.test CNAME lb.net; x.test <- n/a 10.0.0.1", "+fallback.x.test TXT; +x.test A 10.0.0.1", nil},
		{"a host moves a mark out of its way", "a-x.test", ours + "a-x.test <- n/b lb.net",
			"+cname-a-x.test TXT; +fallback.x.test TXT; -a-x.test TXT; +a-x.test CNAME lb.net", nil},
		{"a host named like the wildcard's stand-in", "any.test", "any.test <- n/a 10.0.0.1", "+fallback.any.test TXT; +any.test A 10.0.0.1",
			config(registry.Config{OwnerID: "us", WildcardReplacement: "any"})},
		{"a plugin's apex", "example.com", "example.com <- n/a 10.0.0.1", "+fallback.example.com TXT; +example.com A 10.0.0.1", plugin},
		{"a reserved name", "_hostmaster-x.test", "_hostmaster-x.test <- n/a 10.0.0.1", "InvalidName n/a", nil},
	} {
		t.Run(c.why, func(t *testing.T) {
			planner, request := newPlanner(registry.Config{OwnerID: "us"}), plan.Request{Name: c.name}
			w := newWorld(planner.Registry, c.world)
			if c.setup != nil {
				c.setup(planner, &request, &w.traits)
			}
			draft := planner.Draft(w, request)
			assert.Equal(t, c.want, summary(draft.Finish(draft.Wanted())))
			require.Equal(t, newWorld(planner.Registry, c.world).records, w.records, "planning changed its input")
		})
	}
}

func TestConditions(t *testing.T) {
	planner := newPlanner(registry.Config{OwnerID: "us"})
	w := newWorld(planner.Registry, ours+"x.test <- n/a 10.0.0.2 ::1")
	draft := planner.Draft(w, plan.Request{Name: "x.test"})
	change := draft.Finish(draft.Wanted()).Change
	assert.Equal(t, w.records["a-x.test"], change.Unchanged)
	assert.Equal(t, []string{"aaaa-x.test"}, change.Vacant)
}
