package plan_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

func TestStrays(t *testing.T) {
	const web = "x.test A 10.0.0.1; x.test <- n/a 10.0.0.1; "
	runCases(t, []planCase{
		{"a stray waits for the guard", "x.test", "a-x.test TXT us:n/a", "unwitnessed stray", nil},
		{"its object was seen to leave", "x.test", "a-x.test TXT us:n/a; x.test <- n/a 10.0.0.1 left", "-a-x.test TXT", nil},
		{"a change of type was cut short", "x.test", ours + "cname-x.test TXT us:n/a; x.test <- n/a 10.0.0.1", "-cname-x.test TXT", nil},
		{"it waits with the records of its name", "x.test", ours + "aaaa-x.test TXT us:n/a", "unwitnessed", nil},
		{"it goes with the records of its name", "x.test", ours + "aaaa-x.test TXT us:n/a", "-x.test A; -a-x.test TXT; -aaaa-x.test TXT", release},
		{"the default owner leaves it", "x.test", "a-x.test TXT default:n/a", "", all(config(registry.Config{}), release)},

		{"a forgotten prefix", "k8s.a-x.test", "k8s.a-x.test TXT us:n/a; x.test A 10.0.0.1", "", release},
		{"a forgotten suffix", "x-own.test", web + "a-x-own.test TXT us:n/a", "Stray n/a", release},
		{"a shortened suffix", "x-k8s.test", web + "a-x-k8s-own.test TXT us:n/a", "Stray n/a",
			all(config(registry.Config{OwnerID: "us", Suffix: "-own"}), release)},
		{"a forgotten wildcard replacement", "any.test", "*.test A 10.0.0.1; *.test <- n/a 10.0.0.1; a-any.test TXT us:n/a", "Stray n/a", release},

		{"adoption after a new prefix", "x.test", web + "a-x.test TXT us:n/a; x.test TXT us:n/a", "+k8s.a-x.test TXT",
			all(config(registry.Config{OwnerID: "us", Prefix: "k8s."}), adopt)},
		{"adoption after the prefix is dropped", "x.test", web + "k8s.a-x.test TXT us:n/a", "+a-x.test TXT", adopt},
	})
}

func TestAStrayDoesNotSayWhoseARecordIs(t *testing.T) {
	planner := newPlanner(registry.Config{OwnerID: "us"})
	zone := newZone(planner.Registry, "x.test CNAME lb.test; a-x.test TXT us:n/earlier; cname-x.test TXT us:n/holder")
	result := planName(planner, zone, plan.Request{Name: "x.test"})
	assert.Equal(t, []plan.Deletion{{Resource: resourceOf("n/holder")}}, result.Unwitnessed)
}
