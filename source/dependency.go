package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hostmaster-dns/hostmaster/internal/informer"
)

// Dependency describes objects of the type O that a [Kind] looks up, and the value V that is kept
// of each. They are watched only from the first lookup on. The label and annotation filters do not
// apply to them, unless Filtered is set. Use a Dependency by its pointer, and change no value that it returns.
type Dependency[O, V any] struct {
	Resource Resource[O]
	// Reduce returns what is kept of an object. A change that leaves this equal goes no further.
	Reduce func(object *O, ours Annotations) V
	// Index returns the keys by which [Dependency.Find] finds a value. It may be nil.
	Index func(value V) []string

	// Namespace is the only one to look in. If it is empty, those of [Options] are, or with
	// AllNamespaces all.
	Namespace     string
	AllNamespaces bool
	// Filtered leaves out the objects that the shared filters would leave out of a kind. It is for a
	// kind that looks up its own objects.
	Filtered bool
}

// AnyDependency is a pointer to a [Dependency] of any types.
type AnyDependency interface {
	compile(shared *rules) (*dependency, error)
}

// Get returns the value of one object. The namespace is empty for an object that has none.
func (d *Dependency[O, V]) Get(r *Reading, namespace, name string) (value V, found bool) {
	values := d.lookUp(r, query{dependency: d, by: byName, key: keyOf(namespace, name)})
	if len(values) == 0 {
		return value, false
	}
	return values[0], true
}

// Find returns the values for which Index gives key, in order of namespace and name.
func (d *Dependency[O, V]) Find(r *Reading, key string) []V {
	return d.lookUp(r, query{dependency: d, by: byIndex, key: key})
}

// FindByAll returns the values for which Index gives every one of the keys, as a label selector does.
// There must be at least one key. A change to a value that has only some of them goes no further.
func (d *Dependency[O, V]) FindByAll(r *Reading, keys []string) []V {
	return d.lookUp(r, query{dependency: d, by: byIndex, key: keys[0], otherKeys: strings.Join(keys[1:], keySeparator)})
}

// All returns all values, in order of namespace and name.
func (d *Dependency[O, V]) All(r *Reading) []V {
	return d.lookUp(r, query{dependency: d, by: byNothing})
}

func (d *Dependency[O, V]) lookUp(r *Reading, q query) []V {
	if !slices.Contains(r.kind.needs, q.dependency) {
		r.Refuse(fmt.Sprintf("its kind looks up %s, which are not among its Needs", d.Resource.Plural))
		return nil
	}
	r.queries = append(r.queries, q)
	found, err := r.find(q)
	switch {
	case errors.Is(err, errNotSynced):
		r.waiting = true
	case err != nil:
		// The cause names accounts and servers, which are no business of the object's author.
		r.Refuse(fmt.Sprintf("it needs %s, which Hostmaster cannot read; its log says why", d.Resource.Plural))
	}
	values := make([]V, len(found))
	for i, value := range found {
		values[i] = value.(V)
	}
	return values
}

// query is one lookup.
type query struct {
	dependency AnyDependency
	by         queryType
	key        string
	// otherKeys are further keys of the index that a value must have, joined so that queries compare.
	otherKeys string
}

const keySeparator = "\x00"

// first returns the query for the first key alone.
func (q query) first() query {
	q.otherKeys = ""
	return q
}

// keys returns all keys of a query by index.
func (q query) keys() []string {
	if q.otherKeys == "" {
		return []string{q.key}
	}
	return append(strings.Split(q.otherKeys, keySeparator), q.key)
}

// isAmong reports whether each of q's keys has a query of its own in the list.
func (q query) isAmong(queries []query) bool {
	for _, key := range q.keys() {
		if !slices.Contains(queries, query{dependency: q.dependency, by: q.by, key: key}) {
			return false
		}
	}
	return true
}

type queryType int

const (
	byName queryType = iota
	byIndex
	byNothing
	// byResolving asks DNS about the host name in key. It has no dependency.
	byResolving
)

// finder answers a query. It returns errNotSynced if the answer is not known yet.
type finder func(query) ([]any, error)

var errNotSynced = errors.New("not synced yet")

// dependency is a [Dependency] without its type parameters.
type dependency struct {
	*rules
	id  AnyDependency
	api apiType
	// namespaces is empty for all.
	namespaces    []string
	labelSelector string
	// value returns nil for an object that the filters leave out.
	value func(metav1.Object) any
	index func(value any) []string
}

func (d *Dependency[O, V]) compile(shared *rules) (*dependency, error) {
	api, err := d.Resource.apiType()
	if err != nil {
		return nil, err
	}
	if d.Reduce == nil {
		return nil, fmt.Errorf("the dependency on %s has no Reduce function", api)
	}
	c := &dependency{rules: shared, id: d, api: api}
	switch {
	case api.clusterScoped:
	case d.Namespace != "":
		c.namespaces = []string{d.Namespace}
	case !d.AllNamespaces:
		c.namespaces = shared.filter.namespaces
	}
	if d.Filtered {
		c.labelSelector = shared.filter.labels.String()
	}
	c.value = func(object metav1.Object) any {
		ours := readAnnotations(object.GetAnnotations(), shared.prefixes)
		if d.Filtered && shared.whyLeftOut(object, ours) != "" {
			return nil
		}
		return d.Reduce(any(object).(*O), ours)
	}
	c.index = func(value any) []string {
		if d.Index == nil || value == nil {
			return nil
		}
		return d.Index(value.(V))
	}
	return c, nil
}

// lean implements [view]. A dependency does not say which labels and annotations it reads.
func (d *dependency) lean() *informer.Lean {
	return &informer.Lean{Labels: true, Annotations: d.filter.annotations.keys, AnnotationPrefixes: []string{""}}
}

// reduce implements [view]. Of a malformed object it keeps the fields that did fit.
func (d *dependency) reduce(object metav1.Object, _ error) reduction {
	if len(d.namespaces) > 0 && !slices.Contains(d.namespaces, object.GetNamespace()) {
		return reduction{}
	}
	return reduction{passes: true, kept: d.value(object)}
}
