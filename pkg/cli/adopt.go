package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
)

// adoptCommand writes ownership records for records that are there already.
type adoptCommand struct {
	operator
	names     []string
	fromOwner string
}

func (c *adoptCommand) bind(f *flagSet) {
	f.app.Arg("NAME", "A name that has a record, and that an Ingress wants.").StringsVar(&c.names)
	s := f.Section("Flags of adopt")
	s.Flag("from-owner", "Take the names from this owner. Without it, only names that have no owner are adopted.").
		PlaceHolder("ID").StringVar(&c.fromOwner)
	c.operator.bind(s)
}

func (c *adoptCommand) run(ctx context.Context, p *process) error {
	names, err := parseNames(c.names)
	if err != nil {
		return err
	}
	a, err := c.assemble(ctx, p)
	if err != nil {
		return err
	}
	if a.options.NoRegistry {
		return errors.New("--registry=noop has no ownership records, so there is nothing to adopt")
	}
	var written []controller.Report
	a.options.OnReport = func(report controller.Report) {
		if len(report.Change.Edits) > 0 {
			written = append(written, report)
		}
	}
	failure := a.ask(ctx, p, a.source, func(ctx context.Context, loop *controller.Controller) error {
		return loop.Adopt(ctx, c.fromOwner, names...)
	})

	out := c.page(p)
	verb := "Adopted"
	if a.options.DryRun {
		verb = "Would adopt"
	}
	slices.SortStableFunc(written, func(a, b controller.Report) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ZoneID, b.ZoneID))
	})
	for _, report := range written {
		out.line(bold, "%s %s in zone %s for owner %q", verb, report.Name, zoneTitle(report.Zone, report.ZoneID), c.flags.owner.id())
		out.diff("  ", report.Change)
		names = slices.DeleteFunc(names, func(name string) bool { return name == report.Name })
	}
	if failure == nil {
		for _, name := range names {
			out.line(plain, "%s belongs to owner %q already", name, c.flags.owner.id())
		}
	}
	_, err = io.WriteString(p.Stdout, out.String())
	return cmp.Or(failure, err)
}

func parseNames(args []string) ([]string, error) {
	names := endpoint.SplitList(args...)
	if len(names) == 0 {
		return nil, errors.New("name what to adopt: hostmaster adopt NAME... FLAGS")
	}
	for i, text := range names {
		var err error
		if names[i], err = endpoint.ParseName(text); err != nil {
			return nil, fmt.Errorf("%q is not a DNS name: %w", text, err)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
