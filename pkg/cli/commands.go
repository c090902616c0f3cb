package cli

import (
	"context"
	"fmt"
	"strings"
)

// command is one of the things that the binary does.
type command interface {
	// bind declares the command's flags and operands, which are parsed before run is called.
	bind(f *flagSet)
	run(ctx context.Context, p *process) error
}

type commandEntry struct {
	name, summary string
	command       command
}

// defaultCommand is what a command line without a command does.
const defaultCommand = "run"

// commandTable lists the commands, each with its flags unset.
func commandTable() []commandEntry {
	return []commandEntry{
		{defaultCommand, "Run the controller, which publishes the cluster's names.", &runCommand{}},
		{"plan", "Preview the changes that run would make. It writes nothing.", &planCommand{}},
		{"list", "Show every name and its state. It writes nothing.", &listCommand{}},
		{"explain", "Show why a name is, or is not, published. It writes nothing.", &explainCommand{}},
		{"wait", "Wait until a name, or all those of an object, are published. It writes nothing.", &waitCommand{}},
		{"adopt", "Take over existing records, so that Hostmaster manages them.", &adoptCommand{}},
		{"release", "Delete the records that the guard against mass deletion holds.", &releaseCommand{}},
		{"notify", "Send alerts to chat and paging services, and receive webhooks.", &notifyCommand{}},
	}
}

// findCommand returns the command of this name or else, with false, the default one.
func findCommand(name string) (commandEntry, bool) {
	table := commandTable()
	for _, entry := range table {
		if entry.name == name {
			return entry, true
		}
	}
	return table[0], false
}

func commandNames() []string {
	var names []string
	for _, entry := range commandTable() {
		names = append(names, entry.name)
	}
	return names
}

// firstWords are the commands, and the words that ask about the program itself.
func firstWords() []string { return append(commandNames(), "help", "completion", "version") }

// chooseCommand returns the command that a command line asks for, and the arguments that follow it.
func chooseCommand(words []string) (commandEntry, []argument, error) {
	args, err := expandFiles(words)
	if err != nil {
		return commandEntry{}, nil, err
	}
	if len(args) == 0 || strings.HasPrefix(args[0].text, "-") {
		entry, _ := findCommand(defaultCommand)
		return entry, args, nil
	}
	if entry, found := findCommand(args[0].text); found {
		return entry, args[1:], nil
	}
	// A word that is nothing like a command may be a secret.
	if likely, found := closest(args[0].text, firstWords()); found {
		return commandEntry{}, nil, fmt.Errorf("%q is not a command; did you mean %s?", args[0].text, likely)
	}
	return commandEntry{}, nil, fmt.Errorf("%s is not a command; choose from %s", args[0].place, strings.Join(firstWords(), ", "))
}
