package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
)

// listCommand shows every name that is wanted or ours, and its state.
type listCommand struct {
	operator
	namespaces, zones []string
	problemsOnly      bool
}

func (c *listCommand) bind(f *flagSet) {
	s := f.Section("Flags of list")
	s.Flag("in-namespace", "Show only the names of objects in this namespace.").Short('n').PlaceHolder("NAME").StringsVar(&c.namespaces)
	s.Flag("in-zone", "Show only the names in the zone of this name or ID.").PlaceHolder("ZONE").StringsVar(&c.zones)
	s.Flag("problems", "Show only the names that have a problem.").BoolVar(&c.problemsOnly)
	c.operator.bind(s)
}

func (c *listCommand) run(ctx context.Context, p *process) error {
	a, err := c.assemble(ctx, p)
	if err != nil {
		return err
	}
	return a.run(ctx, func(ctx context.Context) error { return c.list(ctx, p, a) })
}

func (c *listCommand) list(ctx context.Context, p *process, a *app) error {
	var inspections []controller.Inspection
	var problems []controller.Report
	err := a.ask(ctx, p, a.source, func(ctx context.Context, loop *controller.Controller) (err error) {
		inspections, err = loop.InspectAll(ctx)
		problems = loop.Problems()
		return err
	})
	if err != nil {
		return err
	}

	names := newNameList(inspections, problems, a.options)
	names.Rows = slices.DeleteFunc(names.Rows, c.hides())
	if err := c.print(p, names); err != nil {
		return err
	}
	if names.Incomplete {
		return errors.New("the list is incomplete: " + names.unread)
	}
	return nil
}

// hides returns the test for the rows that the command's filters leave out.
func (c *listCommand) hides() func(nameRow) bool {
	namespaces := endpoint.SplitList(c.namespaces...)
	zoneIDs := endpoint.SplitList(c.zones...)
	var zoneNames []string
	for _, zone := range zoneIDs {
		if name, err := endpoint.ParseName(zone); err == nil {
			zoneNames = append(zoneNames, name)
		}
	}
	return func(row nameRow) bool {
		inNamespace := len(namespaces) == 0 || slices.Contains(namespaces, endpoint.NamespaceOf(row.Resource))
		inZone := len(zoneIDs) == 0 || slices.Contains(zoneNames, row.Zone) || slices.Contains(zoneIDs, row.ZoneID)
		return !inNamespace || !inZone || c.problemsOnly && !row.State.isProblem()
	}
}
