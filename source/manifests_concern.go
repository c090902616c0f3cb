package source

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// This file tells, of text that does not parse, whether that matters.

// unconcerned is the error of a file that does not parse, but cannot hold an object that is read.
type unconcerned struct{ error }

func isUnconcerned(err error) bool {
	_, is := errors.AsType[unconcerned](err)
	return is
}

// parseFile is parse for the text of a file, and knows Helm's templates for what they are.
func (p manifestParser) parseFile(path string, data []byte) error {
	const advice = "give the output of `helm template` in its place, or exclude it"
	action := templateAction.FindIndex(data)
	if action != nil && isInChart(path) {
		err := fmt.Errorf("line %d: it is a Helm template; %s", lineAt(data, action[0]), advice)
		// A template that states no kind has it from elsewhere, so it can be any.
		if kindField.Match(data) && !mayHold(data, p.inputs) {
			return unconcerned{err}
		}
		return err
	}

	err := p.parse(data)
	if _, isAboutObject := errors.AsType[*fieldError](err); err == nil || isAboutObject {
		return err
	}
	if action != nil {
		err = fmt.Errorf("%w; if it is a template, as line %d suggests, %s", err, lineAt(data, action[0]), advice)
	}
	if !mayHold(data, p.inputs) {
		return unconcerned{err}
	}
	return err
}

// isInChart reports whether a file is among the templates of a Helm chart.
func isInChart(path string) bool {
	for folder := filepath.Dir(path); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if filepath.Base(folder) != "templates" {
			continue
		}
		if _, err := os.Stat(filepath.Join(filepath.Dir(folder), "Chart.yaml")); err == nil {
			return true
		}
	}
	return false
}

var (
	templateAction    = regexp.MustCompile(`\{\{`)
	documentSeparator = regexp.MustCompile(`(?m)^---`)
	// kindField and versionField find a field's value, in YAML or JSON. Their first group is empty
	// if the field starts its line.
	kindField    = regexp.MustCompile(`(?im)(^|[^\w\n])kind["']?[\s\pZ]*:[\s\pZ]*["']?([^\s"',]*)`)
	versionField = regexp.MustCompile(`(?im)(^|[^\w\n])apiVersion["']?[\s\pZ]*:[\s\pZ]*["']?([^\s"',]*)`)
	plainValue   = regexp.MustCompile(`^[\w./-]+$`)
)

// mayHold reports whether text, which need not parse, may hold an object of one of the inputs.
func mayHold(data []byte, inputs []*input) bool {
	if bytes.IndexByte(data, 0) >= 0 {
		return true // It is damaged, or in an encoding in which nothing can be found.
	}
	text := strings.ReplaceAll(string(data), "\r", "\n")
	return slices.ContainsFunc(documentSeparator.Split(text, -1), func(document string) bool {
		kinds, versions := statedValues(kindField, document, true), statedValues(versionField, document, true)
		if len(kinds) == 0 || slices.ContainsFunc(kinds, func(kind string) bool { return strings.HasSuffix(kind, "List") }) {
			kinds = statedValues(kindField, document, false)
			versions = statedValues(versionField, document, false)
		}
		return slices.ContainsFunc(inputs, func(in *input) bool { return mayDescribe(kinds, versions, &in.api) })
	})
}

// statedValues returns the values of a field. If outermost is set, those of nested fields are left out.
func statedValues(field *regexp.Regexp, document string, outermost bool) (values []string) {
	for _, match := range field.FindAllStringSubmatch(document, -1) {
		if !outermost || match[1] == "" {
			values = append(values, match[2])
		}
	}
	return values
}

// mayDescribe reports whether some kind and some apiVersion may be those of the type. One that is
// missing or is no plain word, as in a template, may be anything, but not both may be missing.
func mayDescribe(kinds, versions []string, t *apiType) bool {
	kindFits := slices.ContainsFunc(kinds, func(kind string) bool {
		return !plainValue.MatchString(kind) || t.hasKind(kind) || t.hasKind(strings.TrimSuffix(kind, "List"))
	})
	versionFits := slices.ContainsFunc(versions, func(version string) bool {
		return !plainValue.MatchString(version) || header{APIVersion: version}.inGroupOf(t)
	})
	return kindFits && (versionFits || len(versions) == 0) || len(kinds) == 0 && versionFits
}
