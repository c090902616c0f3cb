package plan_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

func TestPlan(t *testing.T) {
	runCases(t, []planCase{
		{"a new name", "x.test", "x.test <- n/a 10.0.0.1 ::1 lb.net", "+a-x.test TXT; +aaaa-x.test TXT; +x.test A 10.0.0.1; +x.test AAAA ::1", nil},
		{"an unasked TTL and a stale resource are no reason to write", "x.test", ours + "x.test <- n/b 10.0.0.1", "", nil},
		{"a witnessed handover rewrites the ownership record", "x.test", ours + "x.test <- n/a 10.0.0.1 left; x.test <- m/b 10.0.0.1", "~a-x.test TXT", nil},
		{"a change of type", "x.test", ours + "x.test <- n/a lb.net", "+cname-x.test TXT; -x.test A; +x.test CNAME lb.net; -a-x.test TXT", policy(plan.PolicyUpsertOnly)},
		{"another family comes before the old goes", "x.test", ours + "x.test <- n/a ::1", "+aaaa-x.test TXT; +x.test AAAA ::1; -x.test A; -a-x.test TXT", nil},
		{"create-only", "x.test", ours + "x.test <- n/a 10.0.0.2", "Policy n/a", policy(plan.PolicyCreateOnly)},
		{"a CNAME to itself keeps what is there", "x.test", ours + "x.test <- n/a x.test", "InvalidName n/a", nil},
		{"an unmanaged type stays", "x.test", ours + "x.test AAAA ::1; aaaa-x.test TXT us:n/a; x.test <- n/a 10.0.0.2", "~x.test A 10.0.0.2", onlyA},
		{"an unmanaged type is not written", "x.test", ours + "x.test <- n/a lb.net", "UnmanagedType n/a", onlyA},

		{"a pool", "x.test", ours + "x.test <- n/b 10.0.0.2; x.test <- n/a 10.0.0.1", "~x.test A 10.0.0.1 10.0.0.2", nil},
		{"an older outsider loses to the ownership record", "x.test", ours + "x.test <- m/b 10.0.0.2; x.test <- n/a 10.0.0.1", "NameTaken m/b", nil},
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
		{"a stale untyped ownership record is overruled", "x.test", ours + "x.test TXT old:n/a; x.test <- n/a 10.0.0.2", "~x.test A 10.0.0.2", nil},
		{"another owner's identifier", "x.test", "x.test/e A 10.0.0.1; a-x.test/e TXT them:n/a; x.test/w <- n/a 10.0.0.2", "+a-x.test/w TXT; +x.test/w A 10.0.0.2", nil},
		{"migration", "x.test", "x.test A 10.0.0.1; a-x.test TXT old:n/a; x.test <- n/a 10.0.0.1", "~a-x.test TXT", migrate},
		{"no migration of the unwanted", "x.test", "x.test A 10.0.0.1; a-x.test TXT old:n/a", "", migrate},
		{"adoption writes only ownership records", "x.test", "x.test A 10.0.0.1; x.test <- n/a 10.0.0.2", "+a-x.test TXT", adopt},
		{"adoption from the wrong owner", "x.test", "x.test A 10.0.0.1; a-x.test TXT them:n/a; x.test <- n/a 10.0.0.2", "OtherOwner n/a", adopt},

		{"a delegation", "x.sub.test", "sub.test NS ns.net; x.sub.test <- n/a 10.0.0.1", "Delegated n/a", nil},
		{"a plugin's NS is no delegation", "x.sub.test", "sub.test NS ns.net; x.sub.test <- n/a 10.0.0.1", "+a-x.sub.test TXT; +x.sub.test A 10.0.0.1", plugin},
		{"a blocked CNAME keeps the address", "x.test", ours + "x.test MX 1; x.test <- n/a lb.net", "CNAMEConflict n/a", nil},
		{"a CNAME at the apex", "test", "test <- n/a lb.net", "CNAMEConflict n/a", nil},
		{"a flattened CNAME", "test", "test MX 1; test <- n/a lb.net", "+fallback.test TXT; +test CNAME lb.net", loose},
		{"an untyped ownership record makes way", "x.test", "x.test A 10.0.0.1; x.test TXT us:n/a; x.test <- n/a lb.net",
			"+cname-x.test TXT; -x.test A; -x.test TXT; +x.test CNAME lb.net", nil},

		{"a witnessed deletion leaves other values", "x.test", "x.test A 10.0.0.1; a-x.test TXT us:n/a note; x.test <- n/a 10.0.0.1 left", "-x.test A; ~a-x.test TXT", nil},
		{"an unwitnessed deletion waits", "x.test", ours + "x.test <- m/b 10.0.0.2 left", "unwitnessed", nil},
		{"an untyped ownership record never owns an AAAA", "x.test", "x.test A 10.0.0.1; x.test AAAA ::1; x.test TXT us:n/a", "-x.test A; -x.test TXT", release},
		{"an alias under the old ownership record", "x.test", "x.test A lb.net alias; cname-x.test TXT us:n/a", "-x.test A; -cname-x.test TXT", release},
		{"the shared owner", "x.test", "x.test A 10.0.0.1; a-x.test TXT default:n/a", "SharedOwner n/a", config(registry.Config{})},
		{"the same object in another cluster", "x.test", "x.test/e A 10.0.0.1; a-x.test/e TXT default:n/a; x.test/w <- n/a 10.0.0.2",
			"+a-x.test/w TXT; +x.test/w A 10.0.0.2; SharedOwner n/a", config(registry.Config{})},
		{"a new identifier", "x.test", ours + "x.test <- n/a 10.0.0.1 leaving; x.test/w <- n/a 10.0.0.1",
			"+a-x.test/w TXT; -x.test A; +x.test/w A 10.0.0.1; -a-x.test TXT", nil},
		{"a plugin may have dropped the identifier", "x.test", ours + "x.test/w <- n/a 10.0.0.1", "", plugin},
		{"a stray", "x.test", "a-x.test TXT us:n/a", "-a-x.test TXT", release},
		{"a stray outside the filter", "filtered.test", "a-filtered.test TXT us:n/a", "", release},
		{"a stray below a delegation", "sub.test", "a-sub.test TXT us:n/a; sub.test NS ns.net", "", release},

		{"the untyped ownership record of a-x is no stray of x", "x.test", "a-x.test A 10.0.0.1; a-x.test TXT us:n/a", "", release},
		{"the untyped ownership record of a-x owns it", "a-x.test", "a-x.test A 10.0.0.1; a-x.test TXT us:n/a; a-x.test <- n/a 10.0.0.1", "", nil},
		{"the untyped ownership record of a-x does not own x", "x.test", ours + "a-x.test A 10.0.0.2", "", release},
		{"the ownership record of x does not own a-x", "a-x.test", ours + "x.test <- n/a 10.0.0.1; a-x.test A 10.0.0.2; a-x.test <- n/a 10.0.0.3", "NotOwned n/a", nil},
		{"both forms of a-x go with it", "a-x.test", "a-x.test A 10.0.0.1; a-x.test TXT us:n/a; a-a-x.test TXT us:n/a; x.test A 10.0.0.2",
			"-a-x.test A; -a-a-x.test TXT; -a-x.test TXT", release},
		{"a host where the ownership record would go", "x.test", "a-x.test CNAME lb.net; x.test <- n/a 10.0.0.1", "+fallback.x.test TXT; +x.test A 10.0.0.1", nil},
		{"a host moves a ownership record out of its way", "a-x.test", ours + "a-x.test <- n/b lb.net",
			"+cname-a-x.test TXT; +fallback.x.test TXT; -a-x.test TXT; +a-x.test CNAME lb.net", nil},
		{"a host named like the wildcard's stand-in", "any.test", "any.test <- n/a 10.0.0.1", "+fallback.any.test TXT; +any.test A 10.0.0.1",
			config(registry.Config{OwnerID: "us", WildcardReplacement: "any"})},
		{"a plugin's apex", "example.com", "example.com <- n/a 10.0.0.1", "+fallback.example.com TXT; +example.com A 10.0.0.1", plugin},
		{"a reserved name", "_hostmaster-x.test", "_hostmaster-x.test <- crd/n/a 10.0.0.1", "InvalidName crd/n/a", nil},
	})
}

func TestConditions(t *testing.T) {
	planner := newPlanner(registry.Config{OwnerID: "us"})
	zone := newZone(planner.Registry, ours+"x.test <- n/a 10.0.0.2 ::1")
	change := planName(planner, zone, plan.Request{Name: "x.test"}).Change
	assert.Equal(t, zone.records["a-x.test"], change.Unchanged)
	assert.Equal(t, []string{"aaaa-x.test"}, change.Vacant)
}

func TestAnOwnershipRecordFollowsThePropertiesThatItShares(t *testing.T) {
	planner := newPlanner(registry.Config{OwnerID: "us"})
	check := func(id string) endpoint.ProviderSpecific {
		return endpoint.ProviderSpecific{{Name: "aws/health-check-id", Value: id}}
	}
	zone := newZone(planner.Registry, ours+"x.test <- n/a 10.0.0.1")
	zone.records["x.test"][0].Properties = check("old")
	zone.claims["ingress/n/a"].SetExtras(endpoint.Extras{Properties: check("new")})
	assert.Equal(t, "~x.test A 10.0.0.1", summary(planName(planner, zone, plan.Request{Name: "x.test"})))

	zone.records["a-x.test"][0].Properties = check("old")
	result := planName(planner, zone, plan.Request{Name: "x.test"})
	assert.Equal(t, "~a-x.test TXT; ~x.test A 10.0.0.1", summary(result))
	assert.Equal(t, check("new"), result.Change.Edits[0].New.Properties)
}
