package source

import (
	"context"
	"slices"

	"github.com/sirupsen/logrus"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/internal/option"
	"github.com/hostmaster-dns/hostmaster/source/internal/share"
)

// Objects is the [KindWatcher] of the objects in a cluster, in informers or in files. It holds no
// state between calls, and nothing runs outside them.
type Objects struct {
	kinds        []*kind
	dependencies map[AnyDependency]*dependency
	inputs       []*input
	inputOf      map[view]*input
	feed         feed
	log          logrus.FieldLogger
}

// newObjects checks opts, and works out which inputs its kinds need. The caller sets the feed.
func newObjects(opts Options) (*Objects, error) {
	kinds, err := compileKinds(opts)
	if err != nil {
		return nil, err
	}
	o := &Objects{kinds: kinds, dependencies: map[AnyDependency]*dependency{}, inputOf: map[view]*input{}, log: opts.logger()}
	for _, k := range kinds {
		wanted := &input{api: k.api, labelSelector: k.filter.labels.String()}
		if !k.api.clusterScoped {
			wanted.namespaces = k.filter.namespaces
		}
		o.addView(k, wanted)
		for _, need := range k.needs {
			if o.dependencies[need] != nil {
				continue
			}
			d, err := need.compile(k.rules)
			if err != nil {
				return nil, err
			}
			o.dependencies[need] = d
			o.addView(d, &input{api: d.api, namespaces: d.namespaces, labelSelector: d.labelSelector})
		}
	}
	return o, nil
}

func compileKinds(opts Options) ([]*kind, error) {
	shared, err := newRules(opts)
	if err != nil {
		return nil, err
	}
	if len(opts.Kinds) == 0 {
		opts.Kinds = []AnyKind{Ingress()}
	}
	var kinds []*kind
	for _, described := range opts.Kinds {
		k, err := described.compile(shared)
		if err != nil {
			return nil, err
		}
		isSame := func(other *kind) bool {
			return other.label == k.label && other.api.String() == k.api.String() && other.api.goType == k.api.goType
		}
		if slices.ContainsFunc(kinds, isSame) {
			return nil, option.Errorf("%s has %s twice", option.Field("Kinds"), k.api)
		}
		kinds = append(kinds, k)
	}
	return kinds, checkTemplateFields(kinds)
}

// addView adds v to the input that reads the same collection as wanted, or else to wanted.
func (o *Objects) addView(v view, wanted *input) {
	if i := slices.IndexFunc(o.inputs, wanted.sameCollection); i >= 0 {
		wanted = o.inputs[i]
	} else {
		wanted.targetLists = share.NewPool[endpoint.Targets]()
		o.inputs = append(o.inputs, wanted)
	}
	wanted.views = append(wanted.views, v)
	o.inputOf[v] = wanted
}

// options returns those that all kinds share.
func (o *Objects) options() *Options { return &o.kinds[0].opts }

// Kinds implements [KindWatcher].
func (o *Objects) Kinds() []string {
	labels := make([]string, len(o.kinds))
	for i, k := range o.kinds {
		labels[i] = k.label
	}
	return withoutRepeats(labels)
}

// Watch implements [Watcher], and logs when a kind cannot be read. Each claim is the plain present
// truth: that of an object with no address has no targets, and it is for the receiver to keep what
// was published.
func (o *Objects) Watch(ctx context.Context, update func(Update), synced func()) error {
	return o.WatchKinds(ctx, update, synced, logStatuses(o.log))
}

// WatchKinds implements [KindWatcher]. It fails only if no kind at all can be read at the start.
func (o *Objects) WatchKinds(ctx context.Context, update func(Update), synced func(), status func(KindStatus)) error {
	return newEngine(o, receiver{update: update, synced: synced, status: status}).run(ctx)
}

// logStatuses returns a function that logs when a kind stops being live, and when it is so again.
func logStatuses(log logrus.FieldLogger) func(KindStatus) {
	failing := map[string]bool{}
	return func(status KindStatus) {
		switch entry := log.WithField("kind", status.Kind); {
		case status.Err != nil:
			entry.WithError(status.Err).Warn("Cannot read these objects; keeping what is known and trying again")
		case failing[status.Kind]:
			entry.Info("Reading these objects again")
		}
		failing[status.Kind] = status.Err != nil
	}
}
