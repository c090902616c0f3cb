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

	"github.com/hostmaster-dns/hostmaster/pkg/internal/logging"
)

// Program is what the command takes from the process around it.
type Program struct {
	// Version defaults to what the Go toolchain recorded.
	Version        string
	Stdout, Stderr io.Writer
	// Getenv does not stand in for the process's own variables in finding the cluster, or in the clouds' SDKs.
	Getenv func(name string) string
}

// command is one of the things that the binary does.
type command interface {
	bind(f *flagSet)
	run(ctx context.Context, p *process) error
}

type commandEntry struct {
	name, summary string
	command       command
}

// commandTable lists the commands. The first is the default.
func commandTable() []commandEntry {
	return []commandEntry{
		{"run", "Keep DNS in step with Ingresses.", &runCommand{}},
		{"plan", "Show what run would change. It writes nothing.", &planCommand{}},
		{"explain", "Show why a name is as it is. It writes nothing.", &explainCommand{}},
		{"adopt", "Take over existing records that Ingresses want.", &adoptCommand{}},
		{"notify", "Send alerts about events, and take webhooks.", &notifyCommand{}},
	}
}

func findCommand(name string) (commandEntry, bool) {
	table := commandTable()
	i := slices.IndexFunc(table, func(c commandEntry) bool { return c.name == name })
	return table[max(i, 0)], i >= 0
}

// process is one running command.
type process struct {
	Program
	flags *flagSet
	// log is nil until the command has read its log flags.
	log    *logrus.Logger
	logOut *logging.Gatherer
}

func (p *process) userAgent() string { return "hostmaster/" + p.Version }

// exitStatus is an outcome that the command has already told of.
type exitStatus int //nolint:errname // it need not be a failure

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// Run carries out a command line, given without the program's name, and returns the exit status.
// Ending ctx shuts the command down.
func (program Program) Run(ctx context.Context, args []string) int {
	if info, ok := debug.ReadBuildInfo(); ok {
		program.Version = cmp.Or(program.Version, strings.Trim(info.Main.Version, "()"))
	}
	p := &process{Program: program, logOut: logging.Gather(program.Stderr)}
	defer p.logOut.Flush()
	err := p.dispatch(ctx, args)
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	line := printable(strings.ReplaceAll(err.Error(), "\n", "; "))
	if p.log != nil && p.log.IsLevelEnabled(logrus.ErrorLevel) && isJSON(p.log) {
		p.log.Error(line)
	} else {
		fmt.Fprintln(p.logOut, "hostmaster:", line)
	}
	return 1
}

func (p *process) dispatch(ctx context.Context, args []string) error {
	if len(args) > 0 {
		if builtin := p.builtin(args[0]); builtin != nil {
			return builtin(args[1:])
		}
	}
	entry, args, err := chooseCommand(args)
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
	return entry.command.run(ctx, p)
}

// builtin returns the answer to a word that asks about the program itself, or nil.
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

// chooseCommand returns the command that args ask for, and its own arguments.
func chooseCommand(args []string) (commandEntry, []string, error) {
	args, err := expandFiles(args)
	if err != nil {
		return commandEntry{}, nil, err
	}
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return commandTable()[0], args, nil
	}
	entry, ok := findCommand(args[0])
	if !ok {
		word, _ := cutFlagName(args[0])
		return entry, nil, fmt.Errorf("%q is not a command; there are %s", word, strings.Join(commandNames(), ", "))
	}
	return entry, args[1:], nil
}

func commandNames() []string {
	var names []string
	for _, entry := range commandTable() {
		names = append(names, entry.name)
	}
	return append(names, "help", "completion", "version")
}

func hasAny(args []string, words ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(words, arg) })
}
