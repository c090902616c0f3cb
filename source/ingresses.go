package source

import (
	"cmp"
	"context"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// Ingresses is the [Watcher] of the Ingresses in a cluster, in an informer or in files. It holds
// no state between calls, and nothing runs outside them.
type Ingresses struct {
	translator *Translator
	feed       feed
}

// feed is a place where Ingresses are kept.
type feed interface {
	Watcher
	// each visits every Ingress that it can see, whatever the filters say.
	// The object is valid only during the call.
	each(ctx context.Context, visit func(*networkingv1.Ingress)) error
}

func newIngresses(opts Options, open func(*Translator) (feed, error)) (*Ingresses, error) {
	translator, err := NewTranslator(opts)
	if err != nil {
		return nil, err
	}
	if len(flatten(opts.DefaultTargets)) > 0 && !opts.ForceDefaultTargets {
		opts.logger().Warn("--default-targets has no effect on Ingresses without --force-default-targets")
	}
	feed, err := open(translator)
	if err != nil {
		return nil, err
	}
	return &Ingresses{translator: translator, feed: feed}, nil
}

// Watch implements [Watcher]. Each claim is the plain present truth: that of an Ingress with no
// address has no targets, and it is for the receiver to keep what was published.
func (in *Ingresses) Watch(ctx context.Context, update func(Update), synced func()) error {
	if err := in.feed.Watch(ctx, update, synced); ctx.Err() == nil {
		return err
	}
	return nil
}

// Explain traces the Ingress that query names as "namespace/name", or else all that mention query
// as a host, in order of resource. It finds those that the filters leave out too, as far as the
// client's rights allow.
func (in *Ingresses) Explain(ctx context.Context, query string) ([]Trace, error) {
	query = strings.TrimSpace(query)
	host := query
	if name, err := endpoint.ParseName(query); err == nil {
		host = name
	}
	var traces []Trace
	err := in.feed.each(ctx, func(ing *networkingv1.Ingress) {
		trace := in.translator.Trace(ing)
		if trace.Resource == query || trace.Resource == "ingress/"+query ||
			slices.ContainsFunc(trace.Hosts, func(item Item) bool { return strings.EqualFold(item.Value, host) }) {
			traces = append(traces, trace)
		}
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(traces, func(a, b Trace) int { return cmp.Compare(a.Resource, b.Resource) })
	return traces, nil
}
