package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	strictjson "sigs.k8s.io/json"
)

// fieldPath leads to a field. An item of a list is a step such as "[0]".
type fieldPath []string

var fieldStep = regexp.MustCompile(`\[\d+\]|[^.\[]+`)

func itemStep(index int) string { return "[" + strconv.Itoa(index) + "]" }

func isItemStep(step string) bool { return strings.HasPrefix(step, "[") }

func (p fieldPath) String() string { return strings.ReplaceAll(strings.Join(p, "."), ".[", "[") }

func (p fieldPath) then(step string) fieldPath { return append(slices.Clip(p), step) }

// keys returns the path without the steps into lists.
func (p fieldPath) keys() fieldPath { return slices.DeleteFunc(slices.Clone(p), isItemStep) }

// fieldError is a fault of an object that is read, or is meant to be. Its path gives the line.
type fieldError struct {
	path fieldPath
	text string
}

func (e *fieldError) Error() string { return e.text }

func fieldErrorf(path fieldPath, format string, args ...any) error {
	return &fieldError{path: path, text: fmt.Sprintf(format, args...)}
}

// decodeObject returns the object of a manifest, also with an error. A value of the wrong type,
// such as ${PORT} for a number, is left out if DNS does not read it.
func decodeObject(document []byte, h header, in *input) (metav1.Object, error) {
	object := in.api.New()
	faults, err := strictjson.UnmarshalStrict(document, object)
	if err != nil {
		search := misfitSearch{api: &in.api}
		object = in.api.New()
		faults, err = strictjson.UnmarshalStrict(search.without(document), object)
		if err != nil {
			return object, fieldErrorf(nil, "its fields do not fit its kind")
		}
		for _, m := range search.found {
			if in.readsField(object, m.path) {
				return object, m
			}
		}
	}
	for _, fault := range faults {
		var path fieldPath
		if located, ok := errors.AsType[strictjson.FieldError](fault); ok {
			path = fieldStep.FindAllString(located.FieldPath(), -1)
		}
		if strings.HasPrefix(fault.Error(), "duplicate") || in.api.refusesUnknown(object, h, path) {
			return object, fieldErrorf(path, "%.300s", fault)
		}
	}
	return object, nil
}

// refusesUnknown reports whether a field that the type lacks is an error. A misspelt or misplaced
// field would silently withdraw names. But the struct of a custom kind has only some of its fields,
// and older versions of a built-in kind have others.
func (t *apiType) refusesUnknown(object metav1.Object, h header, path fieldPath) bool {
	if t.BuiltIn && !strings.HasSuffix(h.APIVersion, "/v1beta1") || len(path) == 0 || path[0] != "spec" && path[0] != "status" {
		return true
	}
	singular := func(field string) string { return strings.TrimSuffix(strings.ToLower(field), "s") }
	written := path.keys().String()
	return slices.ContainsFunc(t.reads(object), func(field string) bool { return singular(field) == singular(written) })
}

// readsField reports whether a field, or something inside it, may have a bearing on the records.
func (in *input) readsField(object metav1.Object, path fieldPath) bool {
	keys := path.keys()
	fields := in.api.reads(object)
	if fields == nil && len(keys) > 0 && keys[0] != "metadata" {
		return true
	}
	fields = slices.Concat(fields, []string{
		"apiVersion", "kind", "status", "metadata.name", "metadata.namespace", "metadata.labels", "metadata.annotations",
		"metadata.creationTimestamp", "metadata.deletionTimestamp",
	})
	written := keys.String() + "."
	if slices.ContainsFunc(fields, func(field string) bool {
		return strings.HasPrefix(written, field+".") || strings.HasPrefix(field+".", written)
	}) {
		return true
	}
	// A template can read any field. It has to name it, with Go's capitals.
	return len(keys) == 0 || slices.ContainsFunc(in.views, func(v view) bool {
		k, isKind := v.(*kind)
		if !isKind {
			return false
		}
		templates := strings.Join(slices.Concat(k.opts.FQDNTemplates, k.opts.TargetTemplates, k.opts.FQDNTargetTemplates), " ")
		return strings.Contains(strings.ToLower(templates), "."+strings.ToLower(keys[len(keys)-1]))
	})
}

// misfitSearch finds the values that a type cannot take. The decoder names only the first, and
// none inside a type that decodes itself, so each part of the document is tried alone.
type misfitSearch struct {
	api   *apiType
	found []*fieldError
}

// without returns a JSON document with null in place of those values.
func (s *misfitSearch) without(document []byte) []byte {
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil {
		return document
	}
	cleaned, err := json.Marshal(s.clean(nil, value))
	if err != nil {
		return document
	}
	return cleaned
}

func (s *misfitSearch) clean(path fieldPath, value any) any {
	if s.fits(path, value) {
		return value
	}
	if fields, ok := value.(map[string]any); ok && s.fits(path, map[string]any{}) {
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			fields[key] = s.clean(path.then(key), fields[key])
		}
		return fields
	}
	if items, ok := value.([]any); ok && s.fits(path, []any{}) {
		for i := range items {
			items[i] = s.clean(path.then(itemStep(i)), items[i])
		}
		return items
	}
	s.found = append(s.found, &fieldError{path: path, text: fmt.Sprintf("%.300s is %s, but must be %s", path, describeValue(value), s.wanted(path))})
	return nil
}

// fits reports whether an object that has nothing but this value at this path can be decoded.
func (s *misfitSearch) fits(path fieldPath, value any) bool {
	for _, step := range slices.Backward(path) {
		if isItemStep(step) {
			value = []any{value}
		} else {
			value = map[string]any{step: value}
		}
	}
	document, err := json.Marshal(value)
	return err == nil && strictjson.UnmarshalCaseSensitivePreserveInts(document, s.api.New()) == nil
}

// wanted says what a field takes.
func (s *misfitSearch) wanted(path fieldPath) string {
	switch {
	case s.fits(path, "text"):
		return "text"
	case s.fits(path, 1):
		return "a whole number within the field's range"
	case s.fits(path, true):
		return "true or false"
	case s.fits(path, []any{}):
		return "a list"
	case s.fits(path, map[string]any{}):
		return "a mapping"
	case s.fits(path, "2000-01-01T00:00:00Z"):
		return "a time such as 2000-01-01T00:00:00Z"
	}
	return "of another form"
}

func describeValue(value any) string {
	switch value := value.(type) {
	case string:
		return fmt.Sprintf("the text %.60q", value)
	case json.Number:
		return fmt.Sprintf("the number %.60s", value)
	case []any:
		return "a list"
	case map[string]any:
		return "a mapping"
	}
	return fmt.Sprint(value)
}
