package cli

import (
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/sirupsen/logrus"

	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/source"
)

// exitChanges is the status of "plan --detailed-exitcode" when there is something to write.
const exitChanges = 2

// operator is what plan, explain and adopt share: all of run's flags, so that a Deployment's
// arguments can be pasted as they are, and a controller that speaks only through their output.
type operator struct {
	flags runCommand
	color string
}

// bind comes after the command's own flags.
func (o *operator) bind(own *section) {
	own.Flag("color", "Colour the output. With auto, that is on a terminal unless NO_COLOR is set.").
		Default("auto").EnumVar(&o.color, "auto", "always", "never")
	own.set.ownSectionCount = len(own.set.sections)
	o.flags.bind(own.set)
}

func (o *operator) assemble(ctx context.Context, p *process) (*app, error) {
	a, err := o.flags.assemble(ctx, p, false)
	if err != nil {
		return nil, err
	}
	if a.log.GetLevel() <= logrus.InfoLevel {
		a.options.Log = nil
		a.log.SetLevel(min(a.log.GetLevel(), logrus.WarnLevel))
	}
	return a, nil
}

// ask puts a question to a controller of the app, and shows progress if the answer is slow to come.
func (a *app) ask(ctx context.Context, p *process, from source.Watcher, question func(context.Context, *controller.Controller) error) error {
	meter := &progress{}
	a.options.OnCall = meter.count
	loop, err := controller.New(from, a.provider, a.options)
	if err != nil {
		return err
	}
	if isTerminal(p.Stderr) {
		a.Go(func(ctx context.Context) error { return meter.show(ctx, p.Stderr) })
	}
	return a.run(ctx, func(ctx context.Context) error { return question(ctx, loop) })
}

// planCommand is "run --once --dry-run" with output for people.
type planCommand struct {
	operator
	output   string
	detailed bool
	with     []string
}

func (c *planCommand) bind(f *flagSet) {
	s := f.Section("Flags of plan")
	s.Flag("with", "Lay the Ingresses of this file or folder over the cluster's. Each keeps the status that it has there.").
		PlaceHolder("PATH").StringsVar(&c.with)
	s.Flag("output", "The form of the plan.").Short('o').Default("text").EnumVar(&c.output, "text", "json")
	s.Flag("detailed-exitcode", "Exit with status 2 if there are changes.").BoolVar(&c.detailed)
	c.operator.bind(s)
}

func (c *planCommand) run(ctx context.Context, p *process) error {
	a, err := c.assemble(ctx, p)
	if err != nil {
		return err
	}
	var from source.Watcher = a.source
	if len(c.with) > 0 {
		if from, err = a.source.Overlay(c.with); err != nil {
			return err
		}
	}
	var changes, problems []controller.Report
	a.options.DryRun, a.options.DeletionDelay = true, 0
	a.options.OnReport = func(report controller.Report) {
		if len(report.Change.Edits) > 0 {
			changes = append(changes, report)
		}
	}
	err = a.ask(ctx, p, from, func(ctx context.Context, loop *controller.Controller) error {
		defer func() { problems = loop.Problems() }()
		return loop.Once(ctx)
	})
	preview := newPreview(changes, problems)
	switch {
	case ctx.Err() != nil:
		return errors.New("interrupted")
	case preview.Incomplete:
	case err != nil && !errors.Is(err, controller.ErrDeletionsHeld):
		return err
	}

	if err := c.print(p, preview); err != nil {
		return err
	}
	switch {
	case preview.Incomplete:
		return errors.New("the plan is incomplete: " + preview.unread)
	case c.detailed && len(changes) > 0:
		return exitStatus(exitChanges)
	}
	return nil
}

func (c *planCommand) print(p *process, preview *preview) error {
	if c.output == "json" {
		encoder := json.NewEncoder(p.Stdout)
		encoder.SetIndent("", "  ")
		return encoder.Encode(preview)
	}
	page := c.page(p)
	preview.write(page)
	_, err := io.WriteString(p.Stdout, page.String())
	return err
}
