package controller

import (
	"context"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/problems"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/writer"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/zone"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

// Inspection is all that the controller knows of one name.
type Inspection struct {
	Name string
	// Admitted is false if the domain filter leaves the name out.
	Admitted  bool
	Claimants []plan.Claimant
	// Zones are those that serve the name: none, or one for each view.
	Zones []ZoneInspection
	// Problems are those that concern no zone: of the claimants in themselves, and ReasonNoZone.
	Problems []plan.Problem
}

// ZoneInspection is what one zone holds for a name, and what follows from it.
type ZoneInspection struct {
	Zone, ZoneID string
	// Records are the sets of all types at the name, and Ownership its ownership records.
	Records   []endpoint.Record
	Ownership []plan.OwnershipRecord
	// Holder is the object that gets the name, if any does.
	Holder string
	// Change has no edits if nothing is to be written.
	Change   endpoint.Change
	Problems []plan.Problem
}

// Inspect plans everything as [Controller.Once] would, writes nothing, and returns all that is
// known of each canonical name.
func (c *Controller) Inspect(ctx context.Context, names ...string) ([]Inspection, error) {
	l, err := c.planOnly(ctx)
	if err != nil {
		return nil, err
	}
	return l.inspect(ctx, names), nil
}

// InspectAll is [Controller.Inspect] for every name that is claimed or has records of ours, in order of name.
func (c *Controller) InspectAll(ctx context.Context) ([]Inspection, error) {
	l, err := c.planOnly(ctx)
	if err != nil {
		return nil, err
	}
	names := slices.Collect(l.claims.Names())
	for _, z := range l.table.Layout().All() {
		for name := range z.Mirror().Names() {
			if !l.claims.Claimed(name) && len(z.Owned(name)) > 0 {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return l.inspect(ctx, slices.Compact(names)), nil
}

// planOnly makes a pass that leaves both the zones and their mirrors as they are.
func (c *Controller) planOnly(ctx context.Context) (*loop, error) {
	l, err := c.work(ctx, job{singlePass: true, dryRun: writer.Discarded, alwaysDry: true})
	if err != nil {
		return nil, err
	}
	return l, l.discovery.status().outage.Err
}

// inspect needs a loop that has ended, since it does the workers' planning for them.
func (l *loop) inspect(ctx context.Context, names []string) []Inspection {
	inspections := make([]Inspection, len(names))
	// Each zone plans its names together, since a provider may have to be asked about them.
	byZone := map[*zone.Zone][]*Inspection{}
	layout := l.table.Layout()
	for i, name := range names {
		inspections[i] = l.inspectClaims(name)
		for _, z := range layout.Serving(name) {
			byZone[z] = append(byZone[z], &inspections[i])
		}
	}
	for _, z := range layout.All() {
		for batch := range slices.Chunk(byZone[z], writer.MaxBatch) {
			l.inspectZone(ctx, z, batch)
		}
	}
	return inspections
}

func (l *loop) inspectClaims(name string) Inspection {
	in := Inspection{Name: name, Admitted: l.options.Filter.Match(name), Problems: l.problemsOf(problems.Subject{Name: name})}
	for _, claimant := range l.claims.Claimants(name) {
		claimant.Claim = claimant.Clone()
		in.Claimants = append(in.Claimants, claimant)
		for _, problem := range l.problems.Of(problems.Subject{Resource: claimant.Resource}) {
			if problem.Name == "" || problem.Name == name {
				in.Problems = appendNew(in.Problems, problem.Problem)
			}
		}
	}
	return in
}

// inspectZone adds what one zone knows to each inspection.
func (l *loop) inspectZone(ctx context.Context, z *zone.Zone, inspections []*Inspection) {
	ofZone := l.problemsOf(problems.Subject{Zone: z.Key})
	var plans []*zone.Planned
	if z.Status().State >= zone.Loaded {
		names := make([]string, len(inspections))
		for i, in := range inspections {
			names[i] = in.Name
		}
		var err error
		if plans, err = z.Inspect(ctx, names); err != nil {
			plans = nil
			ofZone = append(ofZone, plan.Problem{Reason: ReasonZoneUnavailable, Message: "the name cannot be planned", Detail: err.Error()})
		}
	}
	for i, in := range inspections {
		found := ZoneInspection{
			Zone: z.Key.Label, ZoneID: z.Key.ID, Problems: slices.Clone(ofZone),
			Records: z.Mirror().Records(in.Name), Ownership: z.OwnershipRecords(in.Name),
		}
		if plans != nil {
			found.Holder = plans[i].Holder
			found.Change = plans[i].Result.Change
			found.Problems = appendNew(found.Problems, l.problemsOf(problems.Subject{Zone: z.Key, Name: in.Name})...)
			found.Problems = appendNew(found.Problems, plans[i].Result.Problems...)
		}
		in.Zones = append(in.Zones, found)
	}
}

func (l *loop) problemsOf(subject problems.Subject) []plan.Problem {
	var found []plan.Problem
	for _, problem := range l.problems.Of(subject) {
		found = append(found, problem.Problem)
	}
	return found
}

func appendNew(list []plan.Problem, more ...plan.Problem) []plan.Problem {
	for _, problem := range more {
		if !slices.Contains(list, problem) {
			list = append(list, problem)
		}
	}
	return list
}
