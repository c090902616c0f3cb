package alert

import (
	"slices"
	"strings"
	"sync"

	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/event"
)

// Index finds the rules for an event without looking at the others. It is safe for concurrent use.
type Index struct {
	mu      sync.RWMutex
	rules   map[string]*Rule
	sources map[selector][]source
}

// selector is the objects that a source names. The kind is in lower case, the name may be [v1.AnyName], and the
// namespace may be [v1.AnyNamespace] or, for objects that have none, empty.
type selector struct{ kind, namespace, name string }

type source struct {
	rule   *Rule
	labels map[string]string
}

// NewIndex returns an empty index.
func NewIndex() *Index {
	return &Index{rules: map[string]*Rule{}, sources: map[selector][]source{}}
}

// Get returns the rule with a key, or nil.
func (x *Index) Get(key string) *Rule {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return x.rules[key]
}

// Set replaces the rule with a key. A nil rule removes it.
func (x *Index) Set(key string, rule *Rule) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if old := x.rules[key]; old != nil {
		delete(x.rules, key)
		for at := range old.selectors {
			x.sources[at] = slices.DeleteFunc(x.sources[at], func(s source) bool { return s.rule == old })
			if len(x.sources[at]) == 0 {
				delete(x.sources, at)
			}
		}
	}
	if rule == nil {
		return
	}
	x.rules[key] = rule
	if rule.Broken == nil && !rule.Alert.Spec.Suspend {
		for at, labels := range rule.selectors {
			x.sources[at] = append(x.sources[at], source{rule, labels})
		}
	}
}

// selectors yields the index keys of the rule's sources, each with its labels. For an object that is in
// no namespace, the namespace of a trusted source does not matter.
func (r *Rule) selectors(yield func(selector, map[string]string) bool) {
	for _, reference := range r.Sources {
		kind := strings.ToLower(reference.Kind)
		if !yield(selector{kind, reference.Namespace, reference.Name}, reference.MatchLabels) {
			return
		}
		if r.Trusted && !yield(selector{kind, "", reference.Name}, reference.MatchLabels) {
			return
		}
	}
}

// Labels returns the labels of one of an event's objects, which are none if it cannot be found.
type Labels func(name string) (map[string]string, error)

// Match returns each rule that wants the event, once. It asks for labels only if a match depends
// on them. If that fails, it returns the error together with the rules that match regardless.
func (x *Index) Match(e *event.Event, labels Labels) (matched []*Rule, err error) {
	names := append([]string{e.InvolvedObject.Name}, e.OtherNames...)
	known := map[string]map[string]string{}
	labelsOf := func(name string) map[string]string {
		if _, ok := known[name]; !ok && err == nil {
			known[name], err = labels(name)
		}
		return known[name]
	}
	settled := map[*Rule]bool{}
	for _, c := range x.candidates(e.InvolvedObject, names) {
		if settled[c.rule] {
			continue
		}
		if !c.rule.admits(e) {
			settled[c.rule] = true
			continue
		}
		isLabelled := func(name string) bool { return hasAll(labelsOf(name), c.labels) }
		if len(c.labels) == 0 || slices.ContainsFunc(c.names, isLabelled) {
			matched = append(matched, c.rule)
			settled[c.rule] = true
		}
	}
	return matched, err
}

// candidate is a source with the names of the event's objects that it covers.
type candidate struct {
	source
	names []string
}

func (x *Index) candidates(object event.Object, names []string) (found []candidate) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	kind := strings.ToLower(object.Kind)
	add := func(name string, covered []string) {
		for _, namespace := range []string{object.Namespace, v1.AnyNamespace} {
			for _, s := range x.sources[selector{kind, namespace, name}] {
				found = append(found, candidate{s, covered})
			}
		}
	}
	add(v1.AnyName, names)
	for i, name := range names {
		if name != v1.AnyName {
			add(name, names[i:i+1])
		}
	}
	return found
}

func hasAll(labels, wanted map[string]string) bool {
	for key, value := range wanted {
		if actual, ok := labels[key]; !ok || actual != value {
			return false
		}
	}
	return true
}
