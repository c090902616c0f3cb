package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kingpin/v2"
)

// settings are the flags that were given in one way, such as by variables, by the flags' names.
type settings map[string]setting

// setting is what was given for one flag.
type setting struct {
	values []string
	// origin is how a message names it, such as "--interval (EXTERNAL_DNS_INTERVAL)".
	origin string
	// unknown is why the values could not be read, as when they are in a Secret of the cluster.
	unknown error
}

// parse sets the operands and every flag. A flag takes all its values from the first of these that
// has it: the command line, an @FILE, its variable, the fallbacks, its default.
func (f *flagSet) parse(args []argument, getenv func(string) string, fallbacks ...settings) error {
	scanned, err := f.scan(args)
	if err != nil {
		return err
	}
	for _, operand := range scanned.operands {
		if err := f.app.Model().Args[0].Value.Set(operand); err != nil {
			return err
		}
	}
	f.hasArgumentFile = len(scanned.filed) > 0
	layers := append([]settings{scanned.typed, scanned.filed, f.readVariables(getenv)}, fallbacks...)
	for _, flag := range f.app.Model().Flags {
		if err := f.set(flag, layers); err != nil {
			return err
		}
		_, isTyped := scanned.typed[flag.Name]
		_, isFiled := scanned.filed[flag.Name]
		if isTyped && isFiled && isRepeatable(flag.Value) {
			f.replacedLists = append(f.replacedLists, flag.Name)
		}
	}
	return nil
}

// readVariables returns the flags whose variables are set.
func (f *flagSet) readVariables(getenv func(string) string) settings {
	found := settings{}
	if f.envPrefix == "" {
		return found
	}
	for _, flag := range f.app.Model().Flags {
		variable := f.variable(flag.Name)
		// A value from a Secret often has a final line break.
		text := strings.TrimRight(getenv(variable), "\r\n")
		if text == "" {
			continue
		}
		values := []string{text}
		if isRepeatable(flag.Value) {
			values = slices.DeleteFunc(splitLines(text), func(line string) bool { return line == "" })
		}
		found[flag.Name] = setting{values: values, origin: fmt.Sprintf("--%s (%s)", flag.Name, variable)}
	}
	return found
}

// set gives a flag the values of the first layer that has it, or else its default.
func (f *flagSet) set(flag *kingpin.FlagModel, layers []settings) error {
	chosen := setting{values: flag.Default, origin: "--" + flag.Name}
	for _, layer := range layers {
		if given, found := layer[flag.Name]; found {
			chosen = given
			f.given[flag.Name] = given.origin
			f.values[flag.Name] = given.values
			break
		}
	}
	if chosen.unknown != nil {
		return fmt.Errorf("%s cannot be read, so give it yourself: %w", chosen.origin, chosen.unknown)
	}
	if len(chosen.values) > 1 && !isRepeatable(flag.Value) {
		return fmt.Errorf("%s: it can be given only once", chosen.origin)
	}
	for _, value := range chosen.values {
		if err := f.setValue(flag, value); err != nil {
			return fmt.Errorf("%s: %w", chosen.origin, err)
		}
	}
	return nil
}

// setValue checks and sets one value. Its errors do not quote the value, which may be a secret that
// was meant for another flag.
func (f *flagSet) setValue(flag *kingpin.FlagModel, value string) error {
	if !isSecretName(flag.Name) && embeddedSecret.MatchString(value) {
		return errors.New("the value holds another flag or variable; give each its own argument or line")
	}
	if flag.IsBoolFlag() {
		on, err := strconv.ParseBool(strings.TrimSpace(value))
		if err != nil {
			return errors.New("the value is neither true nor false")
		}
		value = strconv.FormatBool(on)
	}

	err := flag.Value.Set(value)
	switch parsed := valueOf(flag).(type) {
	case time.Duration:
		if err != nil || parsed < 0 {
			return errors.New("the value is not a duration such as 30s, 5m or 1h")
		}
	case int, int64, uint16, uint32:
		// kingpin would cut a fraction off.
		if _, notWhole := strconv.Atoi(value); err != nil || notWhole != nil {
			return errors.New("the value is not a whole number in range")
		}
	case float32, float64:
		if err != nil {
			return errors.New("the value is not a number")
		}
	}
	if err == nil {
		return nil
	}
	if choices := f.choices(flag.Name); len(choices) > 0 {
		return fmt.Errorf("the value is none of %s", strings.Join(choices, ", "))
	}
	return err
}

// valueOf returns the variable behind a flag, whose type tells what the flag takes.
func valueOf(flag *kingpin.FlagModel) any {
	if getter, ok := flag.Value.(kingpin.Getter); ok {
		return getter.Get()
	}
	return nil
}
