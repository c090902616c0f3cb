package source

import (
	"context"
	"maps"
	"reflect"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Overlay returns the objects as they would be once some manifests were applied. The files are read
// now, and all must parse. The Watcher, which is a [KindWatcher], tells of the present objects first
// and then, as witnessed changes before it is synced, of what the manifests change. An object that
// exists keeps its present status and age.
func (o *Objects) Overlay(opts OverlayOptions) (KindWatcher, error) {
	objects, err := o.readOverlay(opts)
	if err != nil {
		return nil, err
	}
	return &overlay{base: o, objects: objects}, nil
}

type overlay struct {
	base    *Objects
	objects overlaidObjects
}

func (o *overlay) Kinds() []string { return o.base.Kinds() }

func (o *overlay) Watch(ctx context.Context, update func(Update), synced func()) error {
	return o.WatchKinds(ctx, update, synced, logStatuses(o.base.log))
}

func (o *overlay) WatchKinds(ctx context.Context, update func(Update), synced func(), status func(KindStatus)) error {
	e := newEngine(o.base, receiver{update: update, synced: synced, status: status})
	e.edits = &edits{byInput: map[*input]map[string]*change{}}
	for _, in := range o.base.inputs {
		if len(o.objects[in]) == 0 {
			continue
		}
		changes, err := o.changesTo(ctx, in)
		if ctx.Err() != nil {
			return nil //nolint:nilerr // The end of ctx is no failure of a Watcher.
		}
		if err != nil {
			return err
		}
		e.edits.byInput[in] = changes
	}
	return e.run(ctx)
}

// changesTo returns, by key, what the manifests change in one input. It lists the input itself, since
// the engine keeps neither a status nor an object that a manifest would bring into a filter.
func (o *overlay) changesTo(ctx context.Context, in *input) (map[string]*change, error) {
	objects := o.objects[in]
	live := map[string]metav1.Object{}
	namespacesByName := map[string][]string{}
	visit := func(object metav1.Object, _ error) {
		namespacesByName[object.GetName()] = append(namespacesByName[object.GetName()], object.GetNamespace())
		key := keyOf(object.GetNamespace(), object.GetName())
		if _, isOverlaid := objects[key]; isOverlaid {
			live[key] = object
		}
	}
	forget := func() {
		clear(live)
		clear(namespacesByName)
	}
	err := o.base.feed.each(ctx, in, visit, forget)
	// What cannot be read for good is reported by the engine, if it is needed at all.
	if err != nil && !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err) {
		return nil, err
	}

	changes := map[string]*change{}
	for _, key := range slices.Sorted(maps.Keys(objects)) {
		object := objects[key]
		if object.guessed && live[key] == nil {
			if err := checkGuess(in, object.manifest, namespacesByName[object.manifest.GetName()]); err != nil {
				return nil, err
			}
		}
		switch {
		case !object.removed:
			changes[key] = &change{Key: key, New: in.reduce(applied(in, object.manifest, live[key]), nil), Witnessed: true}
		case live[key] != nil:
			changes[key] = &change{Key: key, Witnessed: true}
		}
	}
	return changes, nil
}

// applied returns what the API server would make of manifest. live is nil if the object is new.
func applied(in *input, manifest, live metav1.Object) metav1.Object {
	object := in.api.shallowCopy(manifest)
	if live == nil {
		object.SetUID("")
		object.SetCreationTimestamp(metav1.Now())
		return object
	}
	object.SetUID(live.GetUID())
	object.SetCreationTimestamp(live.GetCreationTimestamp())
	if status := reflect.ValueOf(object).Elem().FieldByName("Status"); status.IsValid() {
		status.Set(reflect.ValueOf(live).Elem().FieldByName("Status"))
	}
	in.api.predict(object, live)
	for _, v := range in.views {
		if k, isKind := v.(*kind); isKind && k.inherit != nil {
			k.inherit(object, live)
		}
	}
	return object
}

// edits are the changes that an overlay makes once the present objects have been told of. Its
// methods hides and isLaid work on a nil pointer, which stands for no overlay.
type edits struct {
	byInput map[*input]map[string]*change
	laid    bool
}

// hides reports whether a change from the feed is to an object that a manifest has replaced. Until
// the edits are laid, it notes the state that each will replace.
func (e *edits) hides(in *input, c change) bool {
	if e == nil || e.byInput[in][c.Key] == nil {
		return false
	}
	e.byInput[in][c.Key].Old = c.New
	return e.laid
}

func (e *edits) isLaid() bool { return e != nil && e.laid }

func (e *edits) lay(inputs []*input, apply func(*input, change)) {
	e.laid = true
	for _, in := range inputs {
		for _, key := range slices.Sorted(maps.Keys(e.byInput[in])) {
			apply(in, *e.byInput[in][key])
		}
	}
}
