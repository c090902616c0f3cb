// Package cli is the hostmaster command: its flags, and the wiring of source, controller and
// provider. Each group of flags binds itself and builds its own component.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/sirupsen/logrus"
)

// Program is what the command takes from the process around it.
type Program struct {
	// Version defaults to what the Go toolchain recorded.
	Version        string
	Stdout, Stderr io.Writer
	// Getenv reads the variables of flags and providers. client-go and the clouds' SDKs do not use
	// it: they read the process's own.
	Getenv func(name string) string
}

// process is one running command.
type process struct {
	Program
	flags   *flagSet
	secrets redactor
	// deployment is nil without --from-deployment.
	deployment *deployment
	// log is nil until the command has read its log flags.
	log *logrus.Logger
}

func (p *process) userAgent() string { return "hostmaster/" + p.Version }

// exitStatus ends a command that has already printed its outcome, with this status and no message.
type exitStatus int //nolint:errname // it need not be a failure

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// Run carries out a command line, given without the program's name, and returns the exit status.
// Ending ctx shuts the command down.
func (program Program) Run(ctx context.Context, args []string) int {
	if info, ok := debug.ReadBuildInfo(); ok {
		program.Version = cmp.Or(program.Version, strings.Trim(info.Main.Version, "()"))
	}
	if program.Getenv("GOGC") == "" {
		defer tuneGC().release()
	}
	p := &process{Program: program}
	p.Getenv = p.secrets.watch(program.Getenv)

	err := p.dispatch(ctx, args)
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	p.printError(err)
	return 1
}

// printError prints an error as one line, which is JSON if the log is.
func (p *process) printError(err error) {
	if p.flags != nil {
		p.secrets.addFlags(p.flags)
	}
	line := printable(strings.ReplaceAll(p.secrets.redact(err.Error()), "\n", "; "))
	if p.log != nil && p.log.IsLevelEnabled(logrus.ErrorLevel) && isJSON(p.log) {
		p.log.Error(line)
		return
	}
	fmt.Fprintln(p.Stderr, "hostmaster:", line)
}

// dispatch finds the command, parses its flags and runs it.
func (p *process) dispatch(ctx context.Context, words []string) error {
	if len(words) > 0 {
		if builtin := p.builtin(words[0]); builtin != nil {
			return builtin(words[1:])
		}
	}
	entry, args, err := chooseCommand(words)
	if err != nil {
		return err
	}
	p.flags = bindCommand(entry)
	switch {
	case hasAny(args, "-h", "--help", "--help-long", "--help-man"):
		return writeHelp(p.Stdout, entry, p.flags)
	case hasAny(args, "--version"):
		return p.printVersion(nil)
	}
	if err := p.flags.parse(args, p.Getenv); err != nil {
		return err
	}
	if reader, ok := entry.command.(deploymentReader); ok && p.flags.Given("from-deployment") {
		return p.runFromDeployment(ctx, reader, args)
	}
	return entry.command.run(ctx, p)
}

// runFromDeployment parses the arguments a second time, now with the Deployment's settings beneath
// them, and runs the command. The first time has shown which Deployment it is, and in which cluster.
func (p *process) runFromDeployment(ctx context.Context, reader deploymentReader, args []argument) (err error) {
	p.deployment, err = reader.readDeployment(ctx, p)
	if err != nil {
		return fmt.Errorf("--from-deployment: %w", err)
	}
	entry, _ := findCommand(p.flags.app.Name)
	p.flags = bindCommand(entry)
	if err := p.flags.parse(args, p.Getenv, p.deployment.arguments, p.deployment.flagVariables); err != nil {
		return err
	}
	return entry.command.run(ctx, p)
}

// providerGetenv reads a variable of a provider, such as CF_API_TOKEN.
func (p *process) providerGetenv() func(string) string {
	if p.deployment == nil {
		return p.Getenv
	}
	return p.secrets.watch(p.deployment.providerGetenv(p.Getenv))
}

// builtin returns the function for a first word that asks about the program itself, or nil.
func (p *process) builtin(word string) func(args []string) error {
	switch word {
	case "help":
		return p.help
	case "version":
		return p.printVersion
	case "completion":
		return p.completionScript
	case "--completion-script-bash", "--completion-script-zsh":
		return func([]string) error {
			return p.completionScript([]string{strings.TrimPrefix(word, "--completion-script-")})
		}
	case "--completion-bash":
		return p.complete
	}
	return nil
}

func (p *process) printVersion([]string) error {
	_, err := fmt.Fprintln(p.Stdout, "hostmaster", p.Version)
	return err
}

func hasAny(args []argument, words ...string) bool {
	return slices.ContainsFunc(args, func(arg argument) bool { return slices.Contains(words, arg.text) })
}
