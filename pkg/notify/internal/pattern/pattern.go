// Package pattern matches the regular expressions that tenants write, in bounded memory. A few bytes
// such as .{1000} compile to thousands of steps, so the size is worked out before anything is compiled.
package pattern

import (
	"fmt"
	"regexp"
	"regexp/syntax"
)

const (
	// MaxSteps bounds the expressions of one Alert together, or one in a filter.
	MaxSteps = 25_000
	// maxText bounds the cost of parsing. It is what the CRD allows: 2,048 characters of four bytes.
	maxText = 8192
	// maxKeptGrowth is the most steps for each byte of its text that an expression may have and stay
	// compiled. A larger one is compiled for each use, so that many small Alerts cannot add up.
	maxKeptGrowth = 16
	// boundsPerStep is how many bounds of a character class take the memory of one step.
	boundsPerStep = 8
)

// ErrTooLarge means that expressions are over [MaxSteps].
var ErrTooLarge = fmt.Errorf("over the limit of %d steps for regular expressions; a character is one step, and x{100} a hundred", MaxSteps)

// Pattern is a valid expression. It is safe for concurrent use.
type Pattern struct {
	// Steps is about the size of the compiled expression.
	Steps int

	text string
	// compiled is nil if the expression is too large to be kept.
	compiled *regexp.Regexp
}

// New checks an expression in Go's syntax, which may have up to maxSteps.
func New(text string, maxSteps int) (*Pattern, error) {
	if len(text) > maxText {
		return nil, fmt.Errorf("%w; and none may be longer than %d bytes", ErrTooLarge, maxText)
	}
	parsed, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		return nil, err
	}
	p := &Pattern{text: text, Steps: steps(parsed) + classBounds(parsed)/boundsPerStep}
	if p.Steps > maxSteps {
		return nil, ErrTooLarge
	}
	compiled, err := p.compile()
	if err != nil {
		return nil, err
	}
	if p.Steps <= maxKeptGrowth*len(text) {
		p.compiled = compiled
	}
	return p, nil
}

// Matches reports whether the expression matches anywhere in text.
func (p *Pattern) Matches(text string) bool {
	compiled := p.compiled
	if compiled == nil {
		compiled, _ = p.compile() // It compiled in New.
	}
	return compiled.MatchString(text)
}

// compile puts an empty group first. For an expression that starts with ^, package regexp builds a
// table whose size is the steps times the character classes.
func (p *Pattern) compile() (*regexp.Regexp, error) { return regexp.Compile("()" + p.text) }

func steps(node *syntax.Regexp) int {
	if node.Op == syntax.OpLiteral {
		return len(node.Rune)
	}
	inner := 0
	for _, part := range node.Sub {
		inner += steps(part)
	}
	if node.Op == syntax.OpRepeat {
		optional := max(node.Max-node.Min, 1)
		return inner*node.Min + (inner+1)*optional
	}
	return inner + 1
}

// classBounds counts each class once, since its repetitions share it.
func classBounds(node *syntax.Regexp) int {
	if node.Op == syntax.OpCharClass {
		return len(node.Rune)
	}
	bounds := 0
	for _, part := range node.Sub {
		bounds += classBounds(part)
	}
	return bounds
}
