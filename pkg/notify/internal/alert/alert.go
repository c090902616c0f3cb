// Package alert decides which Alerts an event is for, and what each makes of its metadata.
package alert

import (
	"cmp"
	"fmt"
	"slices"

	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/event"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/pattern"
)

// Rule is an Alert made ready for matching. It never changes.
type Rule struct {
	Alert *v1.Alert
	// Sources are the eventSources that the Alert may use, each with its namespace filled in.
	Sources []v1.Reference
	// Trusted rules also get the events of objects that are in no namespace.
	Trusted bool
	// Foreign counts the sources that were left out for being in another namespace.
	Foreign int
	// Broken says which expression does not compile or is too large. Such a rule matches nothing, since a message
	// that was meant to be excluded must not get out.
	Broken error

	include, exclude []*pattern.Pattern
	// steps is the total size of their expressions.
	steps int
}

// Compile never fails: what is wrong with the Alert is in the rule. Only a trusted Alert reaches
// beyond its own namespace.
func Compile(alert *v1.Alert, trusted bool) *Rule {
	r := &Rule{Alert: alert, Trusted: trusted}
	r.include = r.compile("inclusionList", alert.Spec.InclusionList)
	r.exclude = r.compile("exclusionList", alert.Spec.ExclusionList)
	for _, source := range alert.Spec.EventSources {
		source.Namespace = cmp.Or(source.Namespace, alert.Namespace)
		if trusted || source.Namespace == alert.Namespace {
			r.Sources = append(r.Sources, source)
		} else {
			r.Foreign++
		}
	}
	return r
}

func (r *Rule) compile(field string, expressions []string) (compiled []*pattern.Pattern) {
	if r.Broken != nil {
		return nil
	}
	for i, expression := range expressions {
		p, err := pattern.New(expression, pattern.MaxSteps-r.steps)
		if err != nil {
			r.Broken = fmt.Errorf("spec.%s[%d]: %w", field, i, err)
			return nil
		}
		r.steps += p.Steps
		compiled = append(compiled, p)
	}
	return compiled
}

// admits reports whether an event's severity and message pass the Alert's filters.
func (r *Rule) admits(e *event.Event) bool {
	if r.Alert.Spec.EventSeverity == string(event.Error) && e.Severity != event.Error {
		return false
	}
	matches := func(p *pattern.Pattern) bool { return p.Matches(e.Message) }
	return (len(r.include) == 0 || slices.ContainsFunc(r.include, matches)) && !slices.ContainsFunc(r.exclude, matches)
}
