package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/hostmaster-dns/hostmaster/internal/option"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/source"
)

// The statuses of plan besides 0 and 1.
const (
	// exitChanges is for --detailed-exitcode when there is something to write.
	exitChanges = 2
	// exitProblems is for --fail-on-problems.
	exitProblems = 3
)

// planCommand is "run --once --dry-run" with output for people and pipelines.
type planCommand struct {
	operator
	overlay                  source.OverlayOptions
	detailed, failOnProblems bool
}

func (c *planCommand) bind(f *flagSet) {
	s := f.Section("Flags of plan")
	s.Flag("with", "Lay the objects of this file or folder, or of - for standard input, over the cluster's. Each keeps the status that it has there.").
		PlaceHolder("PATH").StringsVar(&c.overlay.Paths)
	s.Flag("with-old", "The manifests as they were. An object that is in these and not in --with counts as deleted.").
		PlaceHolder("PATH").StringsVar(&c.overlay.OldPaths)
	s.Flag("with-namespace", "The namespace of those manifests that name none, in place of that of the kubeconfig's context.").
		PlaceHolder("NAME").StringVar(&c.overlay.Namespace)
	s.Flag("detailed-exitcode", "Exit with status 2 if there are changes.").BoolVar(&c.detailed)
	s.Flag("fail-on-problems", "Exit with status 3 if a name will not be published, or deletions are held.").BoolVar(&c.failOnProblems)
	c.operator.bind(s, outputMarkdown)
}

func (c *planCommand) run(ctx context.Context, p *process) error {
	a, err := c.assemble(ctx, p)
	if err != nil {
		return err
	}
	overlayFlags := option.Flags{"Namespace": "--with-namespace", "OldPaths": "--with-old", "ExcludePaths": "--exclude-path"}
	from, err := c.watcher(a)
	if err != nil {
		return overlayFlags.Reword(err)
	}
	var changes, problems []controller.Report
	var frozen map[string]int
	a.options.DryRun = true
	a.options.DeletionDelay = controller.None
	a.options.AssumeAddresses = true
	a.collectChanges(&changes)
	err = a.ask(ctx, p, from, func(ctx context.Context, loop *controller.Controller) error {
		err := loop.Once(ctx)
		problems = loop.Problems()
		frozen = loop.FrozenKinds()
		return err
	})
	preview := newPreview(changes, problems)
	preview.addUnwatchedKinds(frozen)
	// The preview itself shows held deletions, and what made it incomplete.
	isShown := preview.Incomplete || errors.Is(err, controller.ErrDeletionsHeld)
	if errors.Is(err, errInterrupted) || err != nil && !isShown {
		return overlayFlags.Reword(err)
	}

	if c.output == outputMarkdown {
		_, err = io.WriteString(p.Stdout, preview.markdown())
	} else {
		err = c.print(p, preview)
	}
	if err != nil {
		return err
	}
	if preview.Incomplete {
		return errors.New("the plan is incomplete: " + preview.unread)
	}
	if failing := c.countFailing(problems) + len(frozen); c.failOnProblems && failing > 0 {
		fmt.Fprintf(p.Stderr, "hostmaster: the plan has %s, and --fail-on-problems is set\n", count(failing, "problem"))
		return exitStatus(exitProblems)
	}
	if c.detailed && len(changes) > 0 {
		return exitStatus(exitChanges)
	}
	return nil
}

// watcher returns the objects to plan for.
func (c *planCommand) watcher(a *app) (source.Watcher, error) {
	if len(c.overlay.Paths)+len(c.overlay.OldPaths) == 0 {
		return a.source, nil
	}
	options := c.overlay
	options.Namespace = strings.TrimSpace(options.Namespace)
	if a.cluster != nil {
		options.LikelyNamespace = a.cluster.Namespace
	}
	return a.source.Overlay(options)
}

// countFailing counts the problems that --fail-on-problems is about. An object that only the
// manifests have, and which so has no UID, cannot be expected to have an address yet.
func (c *planCommand) countFailing(problems []controller.Report) int {
	failing := 0
	for _, report := range problems {
		notCreatedYet := report.Problem.Reason == plan.ReasonNoAddress && len(c.overlay.Paths) > 0 && report.UID == ""
		if !notCreatedYet {
			failing++
		}
	}
	return failing
}
