package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kingpin/v2"
)

// help answers "hostmaster help [COMMAND|PROVIDER]".
func (p *process) help(args []string) error {
	topic := defaultCommand
	if len(args) > 0 {
		topic = args[0]
	}
	entry, isCommand := findCommand(topic)
	flags := bindCommand(entry)
	if isCommand {
		return writeHelp(p.Stdout, entry, flags)
	}
	for _, s := range flags.sections {
		if slices.Contains(s.topics, topic) {
			_, err := io.WriteString(p.Stdout, s.help())
			return err
		}
	}
	return fmt.Errorf("there is no help on that; name a command or one of the providers %s", strings.Join(providerNames(), ", "))
}

func writeHelp(w io.Writer, entry commandEntry, flags *flagSet) error {
	var out strings.Builder
	if entry.name == defaultCommand {
		out.WriteString(overview())
	} else {
		fmt.Fprintf(&out, "%s\n\nUsage: %s\n", entry.summary, flags.usage())
		for _, arg := range flags.app.Model().Args {
			out.WriteString("\n  " + arg.Name + "\n" + wrap(arg.Help, "      "))
		}
	}
	if flags.ownSectionCount > 0 {
		out.WriteString("\n" + wrap("It needs the controller's settings. Give --from-deployment=NAMESPACE/NAME, or the flags that the controller "+
			`runs with, which "hostmaster --help" lists.`, ""))
	} else if flags.envPrefix != "" {
		out.WriteString("\n" + wrap("The flags of run follow. Each is also an environment variable: --txt-owner-id is "+flags.variable("txt-owner-id")+
			`. @FILE reads arguments from a file, one on each line. A flag marked "..." can be repeated.`, ""))
	}
	for _, s := range flags.ownSections() {
		if len(s.flags) > 0 {
			out.WriteString("\n" + s.help())
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// ownSections leaves out those that a command takes over from run.
func (f *flagSet) ownSections() []*section {
	if f.ownSectionCount == 0 {
		return f.sections
	}
	return f.sections[:f.ownSectionCount]
}

// overview is the top of the help of the default command.
func overview() string {
	var out strings.Builder
	out.WriteString("Hostmaster creates, updates and deletes DNS records for Kubernetes objects.\n\nUsage: hostmaster [COMMAND] FLAGS\n\nCommands:\n")
	row := func(name, summary string) { fmt.Fprintf(&out, "  %-12s%s\n", name, summary) }
	for _, entry := range commandTable() {
		if entry.name == defaultCommand {
			entry.summary += " This is the default."
		}
		row(entry.name, entry.summary)
	}
	row("help", "Show the flags of one command or provider: hostmaster help rfc2136")
	row("completion", "Print the completion script for bash, zsh or fish.")
	row("version", "Print the version.")
	out.WriteString(`
Examples:
  hostmaster --source=ingress --source=service --provider=aws --txt-owner-id=my-cluster
  hostmaster plan --from-deployment=external-dns/external-dns
  hostmaster explain www.example.com --from-deployment=hostmaster/hostmaster
`)
	return out.String()
}

// usage returns a line such as "hostmaster adopt NAME... FLAGS".
func (f *flagSet) usage() string {
	words := []string{"hostmaster", f.app.Name}
	for _, arg := range f.app.Model().Args {
		if isRepeatable(arg.Value) {
			arg.Name += "..."
		}
		words = append(words, arg.Name)
	}
	return strings.Join(append(words, "FLAGS"), " ")
}

func (s *section) help() string {
	var out strings.Builder
	out.WriteString(s.title)
	if s.topics != nil {
		out.WriteString(" (--provider=" + strings.Join(s.topics, ", ") + ")")
	}
	out.WriteString(":\n")
	for _, flag := range s.visible() {
		text := flag.Help
		if value := defaultOf(flag); value != "" {
			text += " Default: " + value
		}
		out.WriteString("  " + s.set.spelling(flag) + "\n" + wrap(text, "      "))
	}
	return out.String()
}

func (s *section) visible() []*kingpin.FlagModel {
	var models []*kingpin.FlagModel
	for _, flag := range s.flags {
		if model := flag.Model(); !model.Hidden {
			models = append(models, model)
		}
	}
	return models
}

func defaultOf(flag *kingpin.FlagModel) string { return strings.Join(flag.Default, ",") }

// choices returns the values that a flag can take, if they are few.
func (f *flagSet) choices(name string) []string {
	choices, known, _ := f.app.FlagCompletion(name, "")
	if !known {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(choices), func(choice string) bool { return choice == "" })
}

// spelling shows how a flag is written, as in --policy=sync|upsert-only.
func (f *flagSet) spelling(flag *kingpin.FlagModel) string {
	if flag.IsBoolFlag() {
		if defaultOf(flag) == "true" {
			return "--[no-]" + flag.Name
		}
		return "--" + flag.Name
	}
	kind := "VALUE"
	switch valueOf(flag).(type) {
	case time.Duration:
		kind = "DURATION"
	case int, int64, uint16, uint32, float32:
		kind = "N"
	}
	text := "--" + flag.Name + "=" + cmp.Or(flag.PlaceHolder, strings.Join(f.choices(flag.Name), "|"), kind)
	if isRepeatable(flag.Value) {
		text += " ..."
	}
	return text
}
