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

// The values of --output.
const (
	outputText     = "text"
	outputJSON     = "json"
	outputMarkdown = "markdown"
)

var errInterrupted = errors.New("interrupted")

// operator is what the commands for people and pipelines share. They take all of run's flags, so
// that they answer for the same set-up, and they print a result in place of the controller's log.
type operator struct {
	flags runCommand
	// deployment is --from-deployment.
	deployment    string
	output, color string
}

// bind adds the shared flags to the command's own section, and all of run's after it. formats are
// the values of --output that the command has besides text and json.
func (o *operator) bind(own *section, formats ...string) {
	own.Flag("from-deployment", "Take the controller's settings from the arguments and variables of this Deployment, of Hostmaster or ExternalDNS.").
		PlaceHolder("NAMESPACE/NAME").StringVar(&o.deployment)
	own.Flag("output", "The format of the output.").Short('o').Default(outputText).
		EnumVar(&o.output, append([]string{outputText, outputJSON}, formats...)...)
	own.Flag("color", "Colour the output. With auto, that is on a terminal unless NO_COLOR is set.").
		Default("auto").EnumVar(&o.color, "auto", "always", "never")
	own.set.ownSectionCount = len(own.set.sections)
	o.flags.bind(own.set)
}

// assemble builds the app. Its controller logs only with --log-level=debug or trace.
func (o *operator) assemble(ctx context.Context, p *process) (*app, error) {
	if o.flags.provider.name == "" && p.deployment == nil {
		return nil, errors.New("the controller's settings are needed: give --from-deployment=NAMESPACE/NAME, or --provider and its other flags")
	}
	a, err := o.flags.assemble(ctx, p, false)
	if err != nil {
		return nil, err
	}
	if p.deployment != nil {
		p.deployment.noteUnusedVariables()
	}
	if a.log.GetLevel() <= logrus.InfoLevel {
		a.options.Log = nil
		a.log.SetLevel(min(a.log.GetLevel(), logrus.WarnLevel))
	}
	return a, nil
}

// assembleWriter is [operator.assemble] for a command that writes, and so must know all its settings.
func (o *operator) assembleWriter(ctx context.Context, p *process) (*app, error) {
	if p.deployment != nil && len(p.deployment.hidden) > 0 && !o.flags.loop.options.DryRun {
		return nil, errors.New("some of the Deployment's settings cannot be read, so nothing is written; " +
			"get the permission to read them, or give the flags in place of --from-deployment")
	}
	return o.assemble(ctx, p)
}

// result is what a command prints. Its JSON is documented in docs/operate/commands.md.
type result interface {
	writeText(out *page)
}

// print writes a result to standard output, as text or as JSON.
func (o *operator) print(p *process, r result) error {
	if o.output == outputJSON {
		encoder := json.NewEncoder(p.Stdout)
		encoder.SetIndent("", "  ")
		return encoder.Encode(r)
	}
	out := newPage(p, o.color)
	r.writeText(out)
	_, err := io.WriteString(p.Stdout, out.String())
	return err
}

// ask calls question with a new controller for the app's provider. If that takes long, it shows
// progress on a terminal. Call it within [app.run], which keeps the provider's connection open.
func (a *app) ask(ctx context.Context, p *process, from source.Watcher, question func(context.Context, *controller.Controller) error) error {
	reads := &readCounter{}
	options := a.options
	options.OnCall = reads.count
	loop, err := controller.New(from, a.provider, options)
	if err != nil {
		return err
	}
	stopProgress := startProgress(p.Stderr, reads.String)
	defer stopProgress()
	err = question(ctx, loop)
	if ctx.Err() != nil {
		return errInterrupted
	}
	return err
}

// collectChanges has the app's controllers append the report of each change to reports.
func (a *app) collectChanges(reports *[]controller.Report) {
	a.options.OnReport = func(report controller.Report) {
		if len(report.Change.Edits) > 0 {
			*reports = append(*reports, report)
		}
	}
}
