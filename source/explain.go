package source

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// Explain traces the objects that query names, as "kind/namespace/name", "kind/name" or
// "namespace/name", or else all that mention query as a host, in order of resource. It finds those
// that the filters leave out too, as far as the client's permissions allow. A kind that cannot be
// read is logged, and is an error only if no kind can.
func (o *Objects) Explain(ctx context.Context, query string) ([]Trace, error) {
	query = strings.TrimSpace(query)
	host := query
	if name, err := endpoint.ParseName(query); err == nil {
		host = name
	}
	find := o.listingFinder(ctx)
	findAndResolve := o.resolvingFinder(ctx, find)
	var traces []Trace
	var failures []error
	for _, k := range o.kinds {
		var ofKind []Trace
		visit := func(object metav1.Object, malformed error) {
			misspelt := misspeltAnnotations(object.GetAnnotations(), k.prefixes)
			isNamed := strings.Contains(query, "/") && k.isNamed(object, query)
			if isNamed || mentions(k.trace(object, malformed, find), misspelt, host) {
				trace := k.trace(object, malformed, findAndResolve)
				trace.Misspelt = misspelt
				ofKind = append(ofKind, trace)
			}
		}
		err := o.feed.each(ctx, o.inputOf[k], visit, func() { ofKind = nil })
		traces = append(traces, ofKind...)
		if err != nil {
			failures = append(failures, err)
		}
	}
	if len(failures) == len(o.kinds) || ctx.Err() != nil {
		return nil, cmp.Or(errors.Join(failures...), ctx.Err())
	}
	for _, err := range failures {
		o.log.Warn(err)
	}
	slices.SortStableFunc(traces, func(a, b Trace) int { return cmp.Compare(a.Resource, b.Resource) })
	return traces, nil
}

// mentions reports whether an object has a host, or would have it but for a misspelt annotation.
func mentions(trace Trace, misspelt []MisspeltAnnotation, host string) bool {
	return slices.ContainsFunc(trace.Hosts, func(item Item) bool { return strings.EqualFold(item.Value, host) }) ||
		slices.ContainsFunc(misspelt, func(annotation MisspeltAnnotation) bool { return annotation.lists(host) })
}

func (k *kind) isNamed(object metav1.Object, query string) bool {
	key := keyOf(object.GetNamespace(), object.GetName())
	spellings := []string{k.label + "/" + key, k.api.kind + "/" + key, k.resourceOf(object)}
	return query == key || slices.ContainsFunc(spellings, func(spelling string) bool { return strings.EqualFold(query, spelling) })
}

// resolvingFinder returns a finder that also resolves host names, and waits for each answer.
func (o *Objects) resolvingFinder(ctx context.Context, find finder) finder {
	return func(q query) ([]any, error) {
		if q.by != byResolving {
			return find(q)
		}
		result := o.options().resolve(ctx, q.key)
		return result.addresses, result.err
	}
}

// listingFinder returns a finder that lists each dependency once, when it is first asked about. It
// resolves no host name, since it serves every object and few of them are asked about.
func (o *Objects) listingFinder(ctx context.Context) finder {
	stores := map[AnyDependency]*store{}
	failures := map[AnyDependency]error{}
	return func(q query) ([]any, error) {
		if q.by == byResolving {
			return nil, errNotSynced
		}
		if stores[q.dependency] == nil {
			d := o.dependencies[q.dependency]
			s := newStore(d)
			visit := func(object metav1.Object, malformed error) {
				s.set(keyOf(object.GetNamespace(), object.GetName()), d.reduce(object, malformed).kept)
			}
			err := o.feed.each(ctx, o.inputOf[d], visit, func() { s = newStore(d) })
			if err != nil {
				o.log.Warn(err)
			}
			stores[q.dependency] = s
			failures[q.dependency] = err
		}
		if err := failures[q.dependency]; err != nil {
			return nil, err
		}
		return stores[q.dependency].find(q), nil
	}
}
