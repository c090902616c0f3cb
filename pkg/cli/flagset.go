package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kingpin/v2"
)

// flagSet holds one command's flags, in the sections that its help has.
type flagSet struct {
	app      *kingpin.Application
	sections []*section
	// envPrefix makes every flag an environment variable too.
	envPrefix string
	// given has an entry for each flag that the user set. It is how a message names the flag, such as
	// "--interval (EXTERNAL_DNS_INTERVAL)".
	given map[string]string
	// values are those that the user gave, by flag.
	values map[string][]string
	// hasArgumentFile is set if an @FILE gave any flag.
	hasArgumentFile bool
	// replacedLists are the repeatable flags whose values in an @FILE gave way to the command line's.
	replacedLists []string
	// ownSectionCount is set for a command that takes all of run's flags too. It counts the sections
	// that come before those of run.
	ownSectionCount int
}

// section is one heading of the help.
type section struct {
	set   *flagSet
	title string
	// topics are the values of --provider that the section is for, if it is a provider's.
	topics []string
	flags  []*kingpin.FlagClause
	// inert are ExternalDNS's flags that do nothing here. The help leaves them out.
	inert []*inertFlag
}

// bindCommand returns the flags of a command, bound to its fields.
func bindCommand(entry commandEntry) *flagSet {
	f := &flagSet{app: kingpin.New(entry.name, entry.summary), given: map[string]string{}, values: map[string][]string{}}
	entry.command.bind(f)
	return f
}

// Section returns the section with this title. A new one goes after those that there are.
func (f *flagSet) Section(title string) *section {
	for _, s := range f.sections {
		if s.title == title {
			return s
		}
	}
	added := &section{set: f, title: title}
	f.sections = append(f.sections, added)
	return added
}

// Given reports whether the user set a flag, by argument or by variable.
func (f *flagSet) Given(name string) bool { return f.given[name] != "" }

// variable returns the environment variable of a flag, or "".
func (f *flagSet) variable(name string) string {
	if f.envPrefix == "" {
		return ""
	}
	return f.envPrefix + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
}

// Flag adds a flag. Its help is one or more sentences that leave the default out.
func (s *section) Flag(name, help string) *kingpin.FlagClause {
	flag := s.set.app.Flag(name, help)
	s.flags = append(s.flags, flag)
	return flag
}

// flagKind is how a flag is written.
type flagKind int

const (
	kindSwitch flagKind = iota // --flag or --no-flag
	kindValue                  // --flag=VALUE
	kindList                   // --flag=VALUE, any number of times
)

// inertFlag is a flag of ExternalDNS that does nothing here. It is its own [kingpin.Value].
type inertFlag struct {
	name, why string
	kind      flagKind
	// refused is set if the flag stops the start, unless its value is among harmless.
	refused  bool
	harmless []string
	// values are those that the user gave.
	values []string
}

// Ignored accepts a flag that has no bearing on the records, for the reason given.
func (s *section) Ignored(name string, kind flagKind, why string) {
	s.addInert(&inertFlag{name: name, kind: kind, why: why})
}

// Refused declares a flag that would change the records, so that [section.refusal] can stop the start
// and name it. The harmless values are accepted, and so are an empty value and a switch that is off.
func (s *section) Refused(name string, kind flagKind, why string, harmless ...string) {
	s.addInert(&inertFlag{name: name, kind: kind, why: why, refused: true, harmless: harmless})
}

func (s *section) addInert(flag *inertFlag) {
	s.set.app.Flag(flag.name, flag.why).Hidden().SetValue(flag)
	s.inert = append(s.inert, flag)
}

// refusal returns an error if the user set one of the section's refused flags.
func (s *section) refusal() error {
	for _, flag := range s.inert {
		if flag.refused && slices.ContainsFunc(flag.values, flag.harmful) {
			return fmt.Errorf("%s is not supported: %s", s.set.given[flag.name], flag.why)
		}
	}
	return nil
}

func (f *inertFlag) harmful(value string) bool {
	if f.kind == kindSwitch && len(f.harmless) == 0 {
		return value != "false"
	}
	return value != "" && !slices.Contains(f.harmless, value)
}

func (f *inertFlag) Set(value string) error {
	f.values = append(f.values, value)
	return nil
}

func (f *inertFlag) String() string     { return "" }
func (f *inertFlag) IsBoolFlag() bool   { return f.kind == kindSwitch }
func (f *inertFlag) IsCumulative() bool { return f.kind == kindList }

func isRepeatable(value kingpin.Value) bool {
	list, ok := value.(interface{ IsCumulative() bool })
	return ok && list.IsCumulative()
}
