package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// unknownValue stands in an argument for a $(VARIABLE) whose value could not be read. No argument
// of a container can hold a NUL.
const unknownValue = "\x00"

// readFlags finds the flags in a container's arguments and variables. own are the user's flags.
func (d *deployment) readFlags(env *podEnvironment, words []string, own *flagSet) error {
	var args []argument
	var unread []error
	for i, word := range words {
		arg := argument{place: fmt.Sprintf("argument %d of the Deployment", i+1)}
		expanded := env.expand(word)
		arg.text = expanded.value
		if expanded.unknown != nil {
			unread = append(unread, expanded.unknown)
		}
		if strings.HasPrefix(arg.text, unknownValue) && (i == 0 || !awaitsValue(words[i-1])) {
			return fmt.Errorf("%s cannot be known: %w", arg.place, expanded.unknown)
		}
		if !strings.HasPrefix(arg.text, "@") {
			args = append(args, arg)
			continue
		}
		if !own.hasArgumentFile {
			return fmt.Errorf("%s is an @FILE in the Pod, which is not read; give a copy of that file as your own @FILE", arg.place)
		}
		d.note("%s is an @FILE in the Pod, and yours is read in its place", arg.place)
	}

	// The Deployment can set run's flags only, and not those of the command that reads it.
	entry, _ := findCommand(defaultCommand)
	flags := bindCommand(entry)
	scanned, err := flags.scan(args)
	if err != nil {
		return err
	}
	d.arguments = scanned.typed
	for name, given := range d.arguments {
		if strings.Contains(strings.Join(given.values, ""), unknownValue) {
			given.unknown = errors.Join(unread...)
		}
		given.origin += " (in the Deployment)"
		d.arguments[name] = given
	}

	d.flagVariables = flags.readVariables(func(name string) string {
		d.used[name] = true
		return d.variables[name].value
	})
	for name, given := range d.flagVariables {
		given.unknown = d.variables[flags.variable(name)].unknown
		given.origin = fmt.Sprintf("--%s (%s in the Deployment)", name, flags.variable(name))
		d.flagVariables[name] = given
	}
	return d.dropLocalFlags(flags, own)
}

// awaitsValue reports whether an argument is a flag whose value may be the next argument.
func awaitsValue(word string) bool {
	return strings.HasPrefix(word, "--") && !strings.Contains(word, "=")
}

// dropLocalFlags takes out the flags that make sense only in the Pod, or that would reach into the
// user's machine. flags are run's, and own are the user's.
func (d *deployment) dropLocalFlags(flags, own *flagSet) error {
	given := maps.Clone(d.flagVariables)
	maps.Copy(given, d.arguments)
	for _, s := range flags.sections {
		for _, clause := range s.flags {
			flag := clause.Model()
			if _, isGiven := given[flag.Name]; !isGiven {
				continue
			}
			why := ""
			switch {
			case flag.Name == "manifests" && !own.Given("manifests"):
				return errors.New("it reads --manifests in its Pod; give a copy of them as your own --manifests")
			case flag.PlaceHolder == "FILE" || flag.Name == "manifests":
				why = "it names a file in the Pod"
			case flag.Name == "context" || flag.Name == "server":
				why = "objects are read from the cluster of your own kubeconfig"
			case flag.Name == "aws-profile" || flag.Name == "google-endpoint":
				why = "it would choose which of your own credentials are used, or where they are sent"
			case slices.Contains([]string{sectionCluster, sectionFailover, sectionObserve, sectionServing}, s.title):
				// These have no bearing on the records, so they need no note.
			default:
				continue
			}
			delete(d.arguments, flag.Name)
			delete(d.flagVariables, flag.Name)
			if why != "" && !own.Given(flag.Name) {
				d.note("--%s is left out, so give it yourself if it is needed: %s", flag.Name, why)
			}
		}
	}
	if slices.Contains(given["provider"].values, "webhook") && !own.Given("provider") && !own.Given("webhook-provider-url") {
		d.note("its plugin has to be within reach from here: forward its port with kubectl port-forward, or give --webhook-provider-url")
	}
	return nil
}
