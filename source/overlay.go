package source

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Overlay returns the objects as they would be once the manifests at paths were applied. The files
// are read now, and all must parse. The Watcher, which is a [KindWatcher], tells of the present
// objects first and then, as witnessed changes before it is synced, of what the manifests change.
// An object that exists keeps its present status and age.
func (o *Objects) Overlay(paths []string) (Watcher, error) {
	files, err := newManifests(paths, o)
	if err != nil {
		return nil, err
	}
	wanted := map[*input]map[string]metav1.Object{}
	var conflict error
	problems := files.readAll(o.inputs, func(in *input, object metav1.Object) {
		key := keyOf(object.GetNamespace(), object.GetName())
		if wanted[in] == nil {
			wanted[in] = map[string]metav1.Object{}
		}
		if other, found := wanted[in][key]; found && !equality.Semantic.DeepEqual(other, object) {
			conflict = fmt.Errorf("the manifests define the %s %s twice, in different ways", in.api.kind, key)
		}
		wanted[in][key] = object
	})
	if err := errors.Join(append(problems, conflict)...); err != nil {
		return nil, err
	}
	return &overlay{base: o, wanted: wanted}, nil
}

type overlay struct {
	base *Objects
	// wanted holds the objects of the manifests, by input and key.
	wanted map[*input]map[string]metav1.Object
}

func (o *overlay) Kinds() []string { return o.base.Kinds() }

func (o *overlay) Watch(ctx context.Context, update func(Update), synced func()) error {
	return o.WatchKinds(ctx, update, synced, logStatuses(o.base.log))
}

func (o *overlay) WatchKinds(ctx context.Context, update func(Update), synced func(), status func(KindStatus)) error {
	e := newEngine(o.base, receiver{update: update, synced: synced, status: status})
	e.edits = &edits{byInput: map[*input]map[string]*change{}}
	for in, wanted := range o.wanted {
		// The engine keeps neither a status nor an object that a manifest would bring into a filter.
		live := map[string]metav1.Object{}
		err := o.base.feed.each(ctx, in, func(object metav1.Object, _ error) {
			if key := keyOf(object.GetNamespace(), object.GetName()); wanted[key] != nil {
				live[key] = object
			}
		})
		if ctx.Err() != nil {
			return nil //nolint:nilerr // The end of ctx is no failure of a Watcher.
		}
		// What cannot be read for good is reported by the engine, if it is needed at all.
		if err != nil && !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err) {
			return err
		}
		e.edits.byInput[in] = map[string]*change{}
		for key, manifest := range wanted {
			e.edits.byInput[in][key] = &change{Key: key, New: in.reduce(applied(in, manifest, live[key]), nil), Witnessed: true}
		}
	}
	return e.run(ctx)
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
