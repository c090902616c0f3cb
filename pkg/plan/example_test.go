package plan_test

import (
	"fmt"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// emptyZone is a ZoneState with no records, in which one Ingress wants www.test.
type emptyZone struct{}

func (emptyZone) Traits() *plan.Traits                          { return &plan.Traits{Apex: "test", DefaultTTL: 300} }
func (emptyZone) Records(string) []endpoint.Record              { return nil }
func (emptyZone) Locate(string) (plan.Place, []endpoint.Record) { return plan.PlaceHere, nil }
func (emptyZone) Admits(string) bool                            { return true }
func (emptyZone) Claim(string) *endpoint.Claim                  { return nil }
func (emptyZone) HasFallbacks(string) bool                      { return false }

func (emptyZone) Claimants(name string) []plan.Claimant {
	if name != "www.test" {
		return nil
	}
	return []plan.Claimant{{Claim: &endpoint.Claim{Resource: "ingress/shop/web", Targets: []string{"192.0.2.1"}}}}
}

func Example() {
	owner, err := registry.New(registry.Config{OwnerID: "east"})
	if err != nil {
		panic(err)
	}
	planner := plan.Planner{Registry: owner, Policy: plan.PolicySync, Types: []string{"A"}, Kinds: []string{"ingress"}}

	draft := planner.Draft(emptyZone{}, plan.Request{Name: "www.test"})
	for _, edit := range draft.Finish(draft.Wanted()).Change.Edits {
		fmt.Println(edit.New)
	}
	// Output:
	// a-www.test 300 TXT "heritage=external-dns,external-dns/owner=east,external-dns/resource=ingress/shop/web"
	// www.test 300 A 192.0.2.1
}
