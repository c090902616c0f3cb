package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

// Inspect plans everything as [Controller.Once] would, writes nothing, and returns all that is
// known of each canonical name.
func (c *Controller) Inspect(ctx context.Context, names ...string) ([]Inspection, error) {
	c.opts.DryRun = true
	if err := c.loop(ctx, mode{once: true}); err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.zones.failure != nil {
		return nil, c.zones.failure
	}
	inspections := make([]Inspection, len(names))
	for i, name := range names {
		inspections[i] = c.inspect(ctx, name)
	}
	return inspections, nil
}

func (c *Controller) inspect(ctx context.Context, name string) Inspection {
	in := Inspection{Name: name, Admitted: c.opts.Filter.Match(name), Problems: c.problemsAbout(subject{name: name})}
	for _, claimant := range c.claims.byName[name] {
		claimant.Claim = claimant.Clone()
		in.Claimants = append(in.Claimants, claimant)
		for _, p := range c.problems[subject{resource: claimant.Resource}] {
			if p.name == "" && !slices.Contains(in.Problems, p.Problem) {
				in.Problems = append(in.Problems, p.Problem)
			}
		}
	}
	for _, z := range c.zones.route(nil, name) {
		in.Zones = append(in.Zones, z.inspect(ctx, name))
	}
	return in
}

func (z *zone) inspect(ctx context.Context, name string) ZoneInspection {
	in := ZoneInspection{Zone: z.label(), ZoneID: z.info.ID, Problems: z.c.problemsAbout(subject{zone: z})}
	if !z.loaded {
		return in
	}
	in.Records, in.Marks = z.mirror.get(name), z.c.planner.OwnershipRecords(world{z}, name)
	if d := z.doomed[name]; d == nil {
		// A dry run has taken a released deletion off the guard's books.
		z.doomed[name] = &deletion{state: deletionReleased}
	}
	it := &item{name: name}
	if err := z.draw(ctx, []*item{it}); err != nil {
		in.Problems = append(in.Problems, plan.Problem{Reason: ReasonZoneUnavailable, Message: err.Error()})
		return in
	}
	in.Holder, in.Change = it.holder, it.result.Change
	for _, problem := range slices.Concat(z.c.problemsAbout(subject{zone: z, name: name}), it.result.Problems) {
		if !slices.Contains(in.Problems, problem) {
			in.Problems = append(in.Problems, problem)
		}
	}
	return in
}

func (c *Controller) problemsAbout(about subject) []plan.Problem {
	var problems []plan.Problem
	for _, p := range c.problems[about] {
		problems = append(problems, p.Problem)
	}
	return problems
}

// Adopt writes our ownership records for the existing records of canonical names that are wanted,
// and changes nothing else. A name that has another owner is taken only if that is fromOwner.
func (c *Controller) Adopt(ctx context.Context, fromOwner string, names ...string) error {
	if c.opts.NoRegistry {
		return errors.New("without a registry there are no ownership records to write")
	}
	m := mode{once: true, simulate: true, adopt: map[string]bool{}, adoptFrom: fromOwner}
	for _, name := range names {
		m.adopt[name] = true
	}
	if err := c.loop(ctx, m); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.zones.failure != nil {
		return c.zones.failure
	}
	var errs []error
	for _, name := range names {
		if why := c.notAdopted(name, c.inspect(ctx, name)); why != "" {
			errs = append(errs, fmt.Errorf("%s was not adopted: %s", name, why))
		}
	}
	return errors.Join(errs...)
}

// notAdopted returns why a name is not ours after an adoption, or "" if it is.
func (c *Controller) notAdopted(name string, in Inspection) string {
	switch {
	case !in.Admitted:
		return "it is outside the domain filter"
	case !slices.ContainsFunc(in.Claimants, func(cl plan.Claimant) bool { return cl.Standing == plan.Active }):
		return "no object with an address wants it"
	case len(in.Zones) == 0:
		return "the provider has no zone for it"
	}
	owned := false
	for i, z := range c.zones.route(nil, name) {
		for _, problem := range in.Zones[i].Problems {
			if problem.Reason != plan.ReasonNameTaken && problem.Reason != plan.ReasonNoAddress {
				return problem.Message
			}
		}
		owned = owned || len(c.planner.Owned(world{z}, name)) > 0
	}
	if !owned {
		return "it has no record to adopt; run publishes it"
	}
	return ""
}
