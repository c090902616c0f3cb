package source

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// lineAt returns the number of the line that holds an offset.
func lineAt(data []byte, offset int) int { return 1 + bytes.Count(data[:offset], []byte("\n")) }

// lineOf returns the line of the field that err is about, or of the closest one around it.
func lineOf(node *yaml.Node, err error) int {
	line := max(node.Line, 1)
	located, ok := errors.AsType[*fieldError](err)
	if !ok {
		return line
	}
	for _, step := range located.path {
		var next *yaml.Node
		for i, child := range node.Content {
			switch {
			case node.Kind == yaml.SequenceNode && step == itemStep(i):
				next = child
				line = child.Line
			case node.Kind == yaml.MappingNode && i%2 == 0 && step == child.Value:
				next = node.Content[i+1]
				line = child.Line
			}
		}
		if next == nil {
			break
		}
		node = next
	}
	return line
}

// lineInJSON is lineOf for a JSON value. It returns 1 for the few that are not YAML as well.
func lineInJSON(document []byte, err error) int {
	var node yaml.Node
	if yaml.Unmarshal(document, &node) != nil || node.IsZero() {
		return 1
	}
	return lineOf(node.Content[0], err)
}

// within says that the field of err lies below these steps.
func within(err error, steps ...string) error {
	if located, ok := errors.AsType[*fieldError](err); ok {
		located.path = append(steps, located.path...)
	}
	return err
}

var unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)

// syntaxProblem rewords an error of the YAML parser, and adds the line where the parser gives none.
func syntaxProblem(data []byte, err error) error {
	text := strings.TrimPrefix(err.Error(), "yaml: ")
	if strings.HasPrefix(text, "line ") {
		return errors.New(text + likelyCause(data))
	}
	offset := bytes.IndexFunc(data, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) })
	if anchor := unknownAnchor.FindStringSubmatch(text); anchor != nil {
		offset = bytes.Index(data, []byte("*"+anchor[1]))
		text += "; put a value that starts with * in quotes"
	} else if offset >= 0 && data[offset] == 0 {
		text += "; save the file as UTF-8"
	}
	return fmt.Errorf("line %d: %s", lineAt(data, max(offset, 0)), text+likelyCause(data))
}

// likelyCause names a slip of copying or typing in text that does not parse. The parser only says
// where it gave up, which may be some lines later.
func likelyCause(data []byte) string {
	for _, slip := range []struct{ pattern, cause string }{
		{"(?m)^```", "a Markdown fence"},
		{`(?m)^ *//`, "a // comment"},
		{`(?m)^ *\t\s*[\w-]`, "a tab in its indentation"},
		{`(?m)(^ *|[:-])\x{a0}`, "a no-break space"},
	} {
		if found := regexp.MustCompile(slip.pattern).FindIndex(data); found != nil {
			return fmt.Sprintf("; line %d has %s", lineAt(data, found[0]), slip.cause)
		}
	}
	return ""
}
