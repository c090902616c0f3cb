package zone

import (
	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/mirror"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

// view is what the planner sees from one zone. It implements [plan.ZoneState].
type view struct {
	zone   *Zone
	layout *Layout
	mirror *mirror.Cache
	// name and claimants are set in the view of one name's plan, so that the plan and all that
	// follows from it rest on the same claimants.
	name      string
	claimants []plan.Claimant
	// revision is that of the claim store just before the claimants were read.
	revision uint64
}

func (z *Zone) view() *view {
	return &view{zone: z, layout: z.env.Table.Layout(), mirror: z.mirror.NewCache()}
}

// of returns the view for the plan of one name.
func (v *view) of(name string) view {
	env := v.zone.env
	narrowed := view{zone: v.zone, layout: v.layout, mirror: v.mirror, name: name}
	if env.Hooks.Settled != nil {
		narrowed.revision = env.Claims.Revision()
	}
	narrowed.claimants = env.Claims.Claimants(name)
	return narrowed
}

func (v *view) Traits() *plan.Traits                  { return &v.zone.traits }
func (v *view) Records(name string) []endpoint.Record { return v.mirror.Records(name) }
func (v *view) HasFallbacks(group string) bool        { return v.zone.mirror.HasFallbacks(group) }
func (v *view) Claim(resource string) *endpoint.Claim { return v.zone.env.Claims.Claim(resource) }
func (v *view) Admits(name string) bool               { return v.zone.env.Filter.Match(name) && v.zone.Takes(name) }

func (v *view) Claimants(name string) []plan.Claimant {
	if name == v.name {
		return v.claimants
	}
	return v.zone.env.Claims.Claimants(name)
}

func (v *view) Locate(name string) (plan.Place, []endpoint.Record) {
	here := v.zone
	if v.layout.servesAlone(here, name) {
		return plan.PlaceHere, nil
	}
	for closest := range v.layout.Containing(name) {
		switch {
		case closest.Info.View != here.Info.View:
			continue
		case closest.Info.Name == here.Info.Name && here.Takes(name):
			return plan.PlaceHere, nil
		case closest.Status().State >= Loaded:
			return plan.PlaceElsewhere, closest.mirror.Records(name)
		}
		break
	}
	return plan.PlaceUnknown, nil
}
