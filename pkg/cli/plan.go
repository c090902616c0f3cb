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
	s.Flag("with", "Plan as if the manifests in this file or folder were applied. - is standard input. An existing object keeps its status.").
		PlaceHolder("PATH").StringsVar(&c.overlay.Paths)
	s.Flag("with-old", "The manifests before the change. An object that is in these and not in --with counts as deleted.").
		PlaceHolder("PATH").StringsVar(&c.overlay.OldPaths)
	s.Flag("with-namespace", "The namespace for manifests that name none. Without it, that of the kubeconfig's context.").
		PlaceHolder("NAME").StringVar(&c.overlay.Namespace)
	s.Flag("detailed-exitcode", "Exit with status 2 if there are changes.").BoolVar(&c.detailed)
	s.Flag("fail-on-problems", "Exit with status 3 if a name will not be published, or deletions are held. With --with, only new problems count.").
		BoolVar(&c.failOnProblems)
	c.operator.bind(s, outputMarkdown)
}

func (c *planCommand) run(ctx context.Context, p *process) error {
	a, err := c.assemble(ctx, p)
	if err != nil {
		return err
	}
	overlayFlags := option.Flags{"Namespace": "--with-namespace", "OldPaths": "--with-old", "ExcludePaths": "--exclude-path"}
	var outcome *preview
	err = a.run(ctx, func(ctx context.Context) (err error) {
		if c.hasOverlay() {
			outcome, err = c.planOverlay(ctx, p, a)
		} else {
			outcome, err = dryRun(ctx, p, *a, a.source)
		}
		return err
	})
	if err != nil {
		return overlayFlags.Reword(err)
	}

	if c.output == outputMarkdown {
		_, err = io.WriteString(p.Stdout, outcome.markdown())
	} else {
		err = c.print(p, outcome)
	}
	if err != nil {
		return err
	}
	return c.exit(p, outcome)
}

// planOverlay plans as if the manifests of --with and --with-old were applied.
func (c *planCommand) planOverlay(ctx context.Context, p *process, a *app) (*preview, error) {
	options := c.overlay
	options.Namespace = strings.TrimSpace(options.Namespace)
	if a.cluster != nil {
		options.LikelyNamespace = a.cluster.Namespace
	}
	overlay, err := a.source.Overlay(options)
	if err != nil {
		return nil, err
	}
	from := &filterWatcher{KindWatcher: overlay, filter: a.options.Filter, managedTypes: a.options.RecordTypes}
	after, err := dryRun(ctx, p, *a, from)
	if err != nil {
		return nil, err
	}
	after.addIgnored(from.addedNames())

	// A second run, without the manifests, tells which of the problems they cause.
	if !after.Incomplete && len(after.allProblems()) > 0 {
		before, err := dryRun(ctx, p, *a, a.source)
		if err != nil {
			return nil, err
		}
		after.markExisting(before)
	}
	return after, nil
}

// dryRun returns what one pass of the controller would do. It sets options on its own copy of the app.
func dryRun(ctx context.Context, p *process, a app, from source.Watcher) (*preview, error) {
	var changes, problems []controller.Report
	var frozen map[string]int
	var kept keptCollector
	a.options.DryRun = true
	a.options.DeletionDelay = controller.None
	a.options.AssumeAddresses = true
	// Without ownership records, every hand-made record in the zone would be listed as kept.
	if !a.options.NoRegistry {
		a.options.OnKept = kept.add
	}
	a.collectChanges(&changes)
	err := a.ask(ctx, p, from, func(ctx context.Context, loop *controller.Controller) error {
		err := loop.Once(ctx)
		problems = loop.Problems()
		frozen = loop.FrozenKinds()
		return err
	})
	outcome := newPreview(changes, problems)
	outcome.addUnwatchedKinds(frozen)
	outcome.addKept(kept.byReason())
	// The preview itself shows held deletions, and what made it incomplete.
	isShown := outcome.Incomplete || errors.Is(err, controller.ErrDeletionsHeld)
	if errors.Is(err, errInterrupted) || err != nil && !isShown {
		return nil, err
	}
	return outcome, nil
}

// exit returns the error that gives the command its status.
func (c *planCommand) exit(p *process, outcome *preview) error {
	if outcome.Incomplete {
		return errors.New("the plan is incomplete: " + outcome.unread)
	}
	if failing := c.countFailing(outcome); c.failOnProblems && failing > 0 {
		noun := "problem"
		if c.hasOverlay() {
			noun = "new problem"
		}
		fmt.Fprintf(p.Stderr, "hostmaster: the plan has %s, and --fail-on-problems is set\n", count(failing, noun))
		return exitStatus(exitProblems)
	}
	if c.detailed && outcome.Summary.changes() > 0 {
		return exitStatus(exitChanges)
	}
	return nil
}

func (c *planCommand) hasOverlay() bool { return len(c.overlay.Paths)+len(c.overlay.OldPaths) > 0 }

// countFailing counts the problems that --fail-on-problems is about. With manifests laid over the
// cluster, those are only the ones that the manifests cause.
func (c *planCommand) countFailing(outcome *preview) int {
	if !c.hasOverlay() {
		return len(outcome.allProblems()) + len(outcome.UnwatchedKinds)
	}
	failing := 0
	for _, problem := range outcome.allProblems() {
		// An object that only the manifests have has no UID, and cannot be expected to have an address yet.
		notCreatedYet := problem.Reason == plan.ReasonNoAddress && problem.uid == ""
		if !problem.Existing && !notCreatedYet {
			failing++
		}
	}
	return failing
}
