// Package option lets a library's errors name the fields of its options, and lets the command
// word the same errors with the flags that set those fields.
package option

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Field is the name of a field of an options struct, such as "LabelFilter" or "Key.Secret".
type Field string

// Flags gives, for each field, the flag that sets it, with its dashes.
type Flags map[Field]string

// fieldError keeps its format and arguments, so that it can be formatted again with flags.
type fieldError struct {
	format    string
	args      []any
	formatted error
}

// Errorf is [fmt.Errorf] for an error in the options. Each argument of type [Field] is printed as
// the field's name, until [Flags.Reword] replaces it.
func Errorf(format string, args ...any) error {
	return &fieldError{format: format, args: args, formatted: fmt.Errorf(format, args...)}
}

func (e *fieldError) Error() string { return e.formatted.Error() }
func (e *fieldError) Unwrap() error { return e.formatted }

// Reword returns err with flags in place of the fields that it names. Text that other errors have
// wrapped around it stays. It returns err itself if that names no field, or is nil.
func (flags Flags) Reword(err error) error {
	inner, ok := errors.AsType[*fieldError](err)
	if !ok {
		return err
	}
	args := slices.Clone(inner.args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case Field:
			if flag, known := flags[arg]; known {
				args[i] = flag
			}
		case error:
			args[i] = flags.Reword(arg)
		}
	}
	reworded := fmt.Errorf(inner.format, args...)
	return errors.New(strings.Replace(err.Error(), inner.Error(), reworded.Error(), 1))
}
