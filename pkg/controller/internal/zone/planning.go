package zone

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/call"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/guard"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// Planned is the plan for one name, with what it rests on.
type Planned struct {
	Request plan.Request
	Result  plan.Result
	// Holder is the object that gets the name, or the first of them.
	Holder string

	// held are the units that have a holder.
	held []plan.Unit
	view view
	// draft is in use only while the name is planned.
	draft plan.Draft
}

func (z *Zone) place(name string) guard.Place { return guard.Place{Zone: z.Key, Name: name} }

// newRequest returns the usual request for a name.
func (z *Zone) newRequest(name string) plan.Request {
	return plan.Request{Name: name, Release: z.env.Guard.Released(z.place(name)), Adopt: z.env.Adopt, AdoptFrom: z.env.AdoptFrom}
}

// plan fills in each plan from its Request. The provider is asked in one call how it would store them all.
func (z *Zone) plan(ctx context.Context, plans []*Planned) error {
	// In order of name, each plan's sets are found again in one pass.
	plans = slices.Clone(plans)
	slices.SortFunc(plans, func(a, b *Planned) int { return strings.Compare(a.Request.Name, b.Request.Name) })

	planner, whole := z.env.Planner(), z.view()
	wanted := make([]endpoint.Record, 0, len(plans))
	for _, p := range plans {
		p.view = whole.of(p.Request.Name)
		planner.DraftInto(&p.draft, &p.view, p.Request)
		if learned := p.draft.Learned; learned != nil {
			z.env.Claims.Learn(p.Request.Name, p.view.claimants, learned, time.Now())
		}
		wanted = append(wanted, p.draft.Wanted()...)
	}
	wanted, err := z.normalize(ctx, wanted)
	if err != nil {
		return fmt.Errorf("cannot learn how records would be stored: %w", err)
	}
	var again []*Planned
	for _, p := range plans {
		var sets []endpoint.Record
		sets, wanted = cutName(wanted, p.Request.Name)
		p.Result = p.draft.Finish(sets)
		p.Holder = p.draft.Holder()
		p.held = slices.DeleteFunc(p.draft.Units(), func(unit plan.Unit) bool { return p.draft.HolderOf(unit) == "" })
		p.draft = plan.Draft{}
		z.explainDeclined(p)
		if z.env.AssumeAddresses {
			p.Result.Problems = append(p.Result.Problems, conflictsOfAddressless(planner, p)...)
		}
		if p.Result.TryAddresses {
			p.Request.OnlyAddresses = true
			again = append(again, p)
		}
	}
	if again != nil {
		return z.plan(ctx, again)
	}
	return nil
}

// cutName returns the sets at name, and those that follow them. The sets are in order of name.
func cutName(sets []endpoint.Record, name string) (at, after []endpoint.Record) {
	for len(sets) > 0 && sets[0].Name < name {
		sets = sets[1:]
	}
	end := 0
	for end < len(sets) && sets[end].Name == name {
		end++
	}
	return sets[:end:end], sets[end:]
}

// normalize returns wanted as the zone would store it, in order of name.
func (z *Zone) normalize(ctx context.Context, wanted []endpoint.Record) ([]endpoint.Record, error) {
	normalizer, ok := z.remote.(provider.Normalizer)
	if !ok || len(wanted) == 0 {
		for i := range wanted {
			wanted[i].Properties = nil
		}
		return wanted, nil
	}
	err := z.calls.Do(ctx, call.Normalize, func(ctx context.Context) (err error) {
		wanted, err = normalizer.Normalize(ctx, wanted)
		return err
	})
	slices.SortStableFunc(wanted, func(a, b endpoint.Record) int { return strings.Compare(a.Name, b.Name) })
	return wanted, err
}

// explainDeclined gives the zone's own reason for leaving a name out, if it has one.
func (z *Zone) explainDeclined(p *Planned) {
	decliner, ok := z.remote.(provider.Decliner)
	if !ok {
		return
	}
	for i, problem := range p.Result.Problems {
		if problem.Reason != plan.ReasonDeclined {
			continue
		}
		if why := decliner.WhyDeclined(p.Request.Name); why != "" {
			p.Result.Problems[i].Message = why
		}
	}
}

// assumedNetwork starts the addresses that stand in for those that objects will get. It is reserved,
// so no load balancer has them.
const assumedNetwork = "240.0.0.0"

// conflictsOfAddressless returns the problems that the objects without an address would meet if each
// had one of its own.
func conflictsOfAddressless(planner *plan.Planner, p *Planned) []plan.Problem {
	assumed := p.view
	assumed.claimants = slices.Clone(p.view.claimants)
	waiting := map[string]bool{}
	address := netip.MustParseAddr(assumedNetwork)
	for i, claimant := range assumed.claimants {
		if !claimant.Addressless || claimant.Family != endpoint.FamilyAddresses {
			continue
		}
		claim := *claimant.Claim
		address = address.Next()
		claim.Targets = endpoint.Targets{address.String()}
		claim.Records = nil
		assumed.claimants[i] = plan.Claimant{Claim: &claim}
		waiting[claim.Resource] = true
	}
	if len(waiting) == 0 {
		return nil
	}
	draft := planner.Draft(&assumed, p.Request)
	return slices.DeleteFunc(draft.Finish(draft.Wanted()).Problems, func(problem plan.Problem) bool {
		// These depend on which address it will be.
		dependsOnAddress := problem.Reason == plan.ReasonPolicy || problem.Reason == plan.ReasonUnmanagedType
		return !waiting[problem.Resource] || dependsOnAddress || slices.Contains(p.Result.Problems, problem)
	})
}

// Inspect plans names as the worker would, and writes nothing. The worker must have ended.
func (z *Zone) Inspect(ctx context.Context, names []string) ([]*Planned, error) {
	plans := make([]*Planned, len(names))
	for i, name := range names {
		plans[i] = &Planned{Request: z.newRequest(name)}
	}
	return plans, z.plan(ctx, plans)
}

// OwnershipRecords returns the ownership records that stand for name.
func (z *Zone) OwnershipRecords(name string) []plan.OwnershipRecord {
	return z.env.Planner().OwnershipRecords(z.view(), name)
}
