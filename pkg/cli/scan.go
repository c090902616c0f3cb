package cli

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/alecthomas/kingpin/v2"
)

// scanner sorts arguments into flags and operands. kingpin has a parser too, but its errors quote
// what the user typed, and a mistyped argument may be a secret. The errors here quote only what is
// sure to be the name of a flag.
type scanner struct {
	flags *flagSet
	// typed are the flags on the command line itself, and filed those in an @FILE.
	typed, filed settings
	operands     []string

	// lastFlag and lastValue are those of the previous argument, if that was a flag.
	lastFlag, lastValue string
}

func (f *flagSet) scan(args []argument) (*scanner, error) {
	s := &scanner{flags: f, typed: settings{}, filed: settings{}}
	flagsEnded := false
	for len(args) > 0 {
		used := 1
		var err error
		switch {
		case flagsEnded || !looksLikeFlag(args[0].text):
			err = s.scanOperand(args[0])
		case args[0].text == "--":
			flagsEnded = true
		default:
			used, err = s.scanFlag(args)
		}
		if err != nil {
			return nil, err
		}
		args = args[used:]
	}
	return s, nil
}

// looksLikeFlag is false for "-", which stands for standard input.
func looksLikeFlag(text string) bool { return strings.HasPrefix(text, "-") && text != "-" }

// scanFlag reads the flag at the start of args. It returns how many arguments the flag and its value take.
func (s *scanner) scanFlag(args []argument) (int, error) {
	arg := args[0]
	word, value, hasValue := strings.Cut(s.flags.expandShort(arg.text), "=")
	flag, negated := s.flags.lookUp(word)
	if flag == nil {
		return 0, s.flags.notAFlag(arg)
	}

	used := 1
	switch {
	case negated && (hasValue || !flag.IsBoolFlag()):
		return 0, fmt.Errorf("%s: --no- goes only before a switch, and takes no value", word)
	case negated:
		value = "false"
	case hasValue:
	case flag.IsBoolFlag():
		value = "true"
	case len(args) == 1 || looksLikeFlag(args[1].text):
		return 0, fmt.Errorf("%s needs a value; write %[1]s=VALUE", word)
	default:
		value = args[1].text
		used = 2
	}

	into := s.typed
	if arg.inFile {
		into = s.filed
	}
	entry := into[flag.Name]
	entry.origin = "--" + flag.Name
	entry.values = append(entry.values, value)
	into[flag.Name] = entry
	s.lastFlag = flag.Name
	s.lastValue = value
	return used, nil
}

// scanOperand takes a word that is no flag, if the command has room for it.
func (s *scanner) scanOperand(arg argument) error {
	wanted := s.flags.app.Model().Args
	hasRoom := len(wanted) > 0 && (len(s.operands) == 0 || isRepeatable(wanted[0].Value))
	if hasRoom && !s.mayBeSecret(arg.text) {
		s.operands = append(s.operands, arg.text)
		s.lastFlag = ""
		return nil
	}
	if entry, isCommand := findCommand(arg.text); isCommand {
		return fmt.Errorf("the command comes before the flags: hostmaster %s FLAGS", entry.name)
	}
	after := s.flags.app.Name
	if s.lastFlag != "" {
		after = "--" + s.lastFlag
	} else if len(s.operands) > 0 {
		after = wanted[0].Name
	}
	return fmt.Errorf("%s is a stray word after %s; write each value as --flag=VALUE, in quotes if it has a space", arg.place, after)
}

// plainOperand matches a DNS name, a resource or a URL in lower case.
var plainOperand = regexp.MustCompile(`^[a-z0-9*_:-]+[./][a-z0-9*_.,/:-]+$`)

// mayBeSecret reports whether a word that would be an operand, and so be printed, is more likely
// a secret that has come apart from its flag, or a secret flag that has lost its dashes.
func (s *scanner) mayBeSecret(word string) bool {
	if isSecretName(s.lastFlag) {
		return s.lastValue == "" || !plainOperand.MatchString(word)
	}
	return secretAssignment.MatchString(word) && !strings.Contains(word, "://")
}

// expandShort turns -o, -ojson and -o=json into their long forms. It returns other text as it is.
func (f *flagSet) expandShort(text string) string {
	word, _, _ := strings.Cut(text, "=")
	if flag, _ := f.lookUp("-" + word); flag != nil || strings.HasPrefix(text, "--") {
		return text
	}
	for _, flag := range f.app.Model().Flags {
		value, found := strings.CutPrefix(text, "-"+string(flag.Short))
		if !found {
			continue
		}
		if value == "" {
			return "--" + flag.Name
		}
		return "--" + flag.Name + "=" + strings.TrimPrefix(value, "=")
	}
	return text
}

// lookUp returns the flag that --NAME or --no-NAME stands for, or nil.
func (f *flagSet) lookUp(word string) (flag *kingpin.FlagModel, negated bool) {
	name, isLong := strings.CutPrefix(word, "--")
	if !isLong {
		return nil, false
	}
	if clause := f.app.GetFlag(name); clause != nil {
		return clause.Model(), false
	}
	if clause := f.app.GetFlag(strings.TrimPrefix(name, "no-")); clause != nil {
		return clause.Model(), true
	}
	return nil, false
}

var (
	// leadingFlag splits an argument into its dashes, what could be a flag's name, and the rest.
	leadingFlag = regexp.MustCompile(`(?s)^(-*)([\w-]*)(.*)$`)
	// plainName matches short lower-case words with hyphens, as flags have and secrets hardly ever.
	plainName = regexp.MustCompile(`^[a-z]{1,14}[0-9]{0,4}([-_][a-z]{1,14}[0-9]{0,4})*$`)
)

// notAFlag explains an argument that starts with a dash and is no flag of the command.
func (f *flagSet) notAFlag(arg argument) error {
	parts := leadingFlag.FindStringSubmatch(arg.text)
	dashes, name, rest := parts[1], parts[2], parts[3]
	if flag, _ := f.lookUp("--" + name); flag != nil {
		if dashes != "--" {
			return fmt.Errorf("%s%s needs two dashes: --%[2]s", dashes, name)
		}
		return fmt.Errorf("--%s is followed by something other than = within one argument; write --%[1]s=VALUE", name)
	}
	for _, entry := range commandTable() {
		if bindCommand(entry).app.GetFlag(name) != nil {
			return fmt.Errorf(`--%s is a flag of "hostmaster %s", not of "hostmaster %s"`, name, entry.name, f.app.Name)
		}
	}

	var names []string
	for _, flag := range f.app.Model().Flags {
		names = append(names, flag.Name)
		if isSecretName(flag.Name) && strings.HasPrefix(name, flag.Name) {
			return fmt.Errorf("%s is not a flag; write --%s=VALUE", arg.place, flag.Name)
		}
	}
	subject := arg.place
	if plainName.MatchString(name) && (rest == "" || strings.ContainsAny(rest[:1], "=: ")) {
		subject = dashes + name
	}
	if likely, found := closest(name, names); found {
		return fmt.Errorf("%s is not a flag; did you mean --%s?", subject, likely)
	}
	return fmt.Errorf(`%s is not a flag; see "hostmaster %s --help"`, subject, f.app.Name)
}
