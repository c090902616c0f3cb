package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

// adoptCommand writes ownership records for records that are there already.
type adoptCommand struct {
	operator
	names     []string
	all       bool
	fromOwner string
}

func (c *adoptCommand) bind(f *flagSet) {
	f.app.Arg("NAME", "A DNS name that already has a record, and that an object asks for.").StringsVar(&c.names)
	s := f.Section("Flags of adopt")
	s.Flag("all", "Adopt every name that already has a record and that an object asks for. Preview it with --dry-run.").BoolVar(&c.all)
	s.Flag("from-owner", "Take the names from this owner. Without it, only names that have no owner are adopted.").
		PlaceHolder("ID").StringVar(&c.fromOwner)
	c.operator.bind(s)
}

func (c *adoptCommand) run(ctx context.Context, p *process) error {
	names, err := parseNames(c.names)
	if err != nil {
		return err
	}
	if c.all == (len(names) > 0) {
		return errors.New("name what to adopt, in one of two ways: hostmaster adopt NAME... FLAGS, or hostmaster adopt --all FLAGS")
	}
	a, err := c.assembleWriter(ctx, p)
	if err != nil {
		return err
	}
	if a.options.NoRegistry {
		return errors.New("--registry=noop has no ownership records, so there is nothing to adopt")
	}
	return a.run(ctx, func(ctx context.Context) error { return c.adopt(ctx, p, a, names) })
}

func (c *adoptCommand) adopt(ctx context.Context, p *process, a *app, names []string) error {
	var reports []controller.Report
	a.collectChanges(&reports)
	failure := a.ask(ctx, p, a.source, func(ctx context.Context, loop *controller.Controller) error {
		if c.all {
			return loop.AdoptAll(ctx, c.fromOwner)
		}
		return loop.Adopt(ctx, c.fromOwner, names...)
	})
	if failure != nil && len(reports) == 0 {
		return failure
	}

	outcome := &adoption{DryRun: a.options.DryRun, Owner: c.flags.owner.id(), Adopted: zoneChanges(reports), Owned: []string{}}
	if failure == nil {
		for _, name := range names {
			if !slices.ContainsFunc(reports, func(report controller.Report) bool { return report.Name == name }) {
				outcome.Owned = append(outcome.Owned, name)
			}
		}
	}
	if len(reports) > 0 && ctx.Err() == nil {
		failure = errors.Join(failure, addNextEdits(ctx, p, a, outcome.Adopted))
	}
	return errors.Join(failure, c.print(p, outcome))
}

// addNextEdits finds what the controller will write once the adopted names are ours. That is what
// it would write without a registry, where every record counts as ours.
func addNextEdits(ctx context.Context, p *process, a *app, adopted []zoneChange) error {
	unowned := *a
	unowned.options.Registry = nil
	unowned.options.NoRegistry = true
	unowned.options.OnReport = nil
	if unowned.options.Policy != plan.PolicyCreateOnly {
		// The name's other records have not become ours, and must not show as deleted.
		unowned.options.Policy = plan.PolicyUpsertOnly
	}
	names := make([]string, len(adopted))
	for i, change := range adopted {
		names[i] = change.Name
	}
	return unowned.ask(ctx, p, a.source, func(ctx context.Context, loop *controller.Controller) error {
		inspections, err := loop.Inspect(ctx, names...)
		for i, inspection := range inspections {
			for _, zone := range inspection.Zones {
				if zone.ZoneID == adopted[i].ZoneID {
					adopted[i].NextEdits = zone.Change.Edits
				}
			}
		}
		return err
	})
}

// adoption is what adopt prints.
type adoption struct {
	DryRun  bool         `json:"dryRun"`
	Owner   string       `json:"owner"`
	Adopted []zoneChange `json:"adopted"`
	// Owned are the names that were asked for and were ours already.
	Owned []string `json:"owned"`
}

// zoneChange is a change that a command made, or with --dry-run would make.
type zoneChange struct {
	Zone   string `json:"zone"`
	ZoneID string `json:"zoneID"`
	endpoint.Change
	// NextEdits are what the controller will write to an adopted name.
	NextEdits []endpoint.Edit `json:"nextEdits,omitempty"`
}

// zoneChanges returns the changes of some reports, in order of name.
func zoneChanges(reports []controller.Report) []zoneChange {
	changes := make([]zoneChange, len(reports))
	for i, report := range reports {
		changes[i] = zoneChange{Zone: report.Zone, ZoneID: report.ZoneID, Change: report.Change}
	}
	slices.SortStableFunc(changes, func(a, b zoneChange) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ZoneID, b.ZoneID))
	})
	return changes
}

func (a *adoption) writeText(out *page) {
	verb := "Adopted"
	if a.DryRun {
		verb = "Would adopt"
	}
	changing := 0
	for _, change := range a.Adopted {
		out.line(bold, "%s %s in zone %s for owner %q", verb, change.Name, zoneTitle(change.Zone, change.ZoneID), a.Owner)
		out.diff("  ", change.Edits)
		if len(change.NextEdits) > 0 {
			changing++
			out.line(yellow, "  The controller will then change the record:")
			out.diff("    ", change.NextEdits)
		}
	}
	for _, name := range a.Owned {
		out.line(plain, "%s belongs to owner %q already", name, a.Owner)
	}
	out.line(bold, "%s %s, of which the controller will change %d.", verb, count(len(a.Adopted), "name"), changing)
}

func parseNames(args []string) ([]string, error) {
	names := endpoint.SplitList(args...)
	for i, text := range names {
		var err error
		if names[i], err = endpoint.ParseName(text); err != nil {
			return nil, fmt.Errorf("%q is not a DNS name: %w", text, err)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
