package source

import (
	"context"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/internal/informer"
	"github.com/hostmaster-dns/hostmaster/source/internal/share"
)

// input is a collection of objects that is read once, however many kinds and dependencies use it.
type input struct {
	api apiType
	// namespaces and labelSelector are what a server can apply. The views apply them too.
	namespaces    []string
	labelSelector string
	views         []view
	targetLists   *share.Pool[endpoint.Targets]
}

// view is one use of an input: a *kind or a *dependency.
type view interface {
	reduce(object metav1.Object, malformed error) reduction
	// lean returns nil if the view may read any metadata.
	lean() *informer.Lean
}

// reduction is what one view keeps of one object.
type reduction struct {
	// passes is set if the object passes the view's filters. Otherwise nothing is kept.
	passes bool
	// claim is that of an object that looks nothing up. It is shared with the receiver.
	claim *endpoint.Claim
	// kept is a dependency's value, or the *keptObject of an object that has to look something up.
	kept any
}

// reductions has one reduction for each view of an input. It is nil for an object that does not exist.
type reductions []reduction

// change is the creation, edit or deletion of one object of an input.
type change = informer.Change[reductions]

func (in *input) sameCollection(other *input) bool {
	return in.api.String() == other.api.String() && in.api.goType == other.api.goType &&
		slices.Equal(in.namespaces, other.namespaces) && in.labelSelector == other.labelSelector
}

// lean returns what the views read of the metadata, or nil if that may be anything.
func (in *input) lean() *informer.Lean {
	all := &informer.Lean{}
	for _, v := range in.views {
		lean := v.lean()
		if lean == nil {
			return nil
		}
		all.Add(lean)
	}
	return all
}

func (in *input) reduce(object metav1.Object, malformed error) reductions {
	reduced := make(reductions, len(in.views))
	for i, v := range in.views {
		reduced[i] = v.reduce(object, malformed)
		in.shareTargets(reduced[i].claim)
	}
	return reduced
}

// shareTargets saves memory on a new claim, which may be nil. Most objects point at the same few load balancers.
func (in *input) shareTargets(claim *endpoint.Claim) {
	if claim != nil && len(claim.Targets) > 0 {
		claim.Targets = in.targetLists.Get(strings.Join(claim.Targets, " "), claim.Targets)
	}
}

func (r reductions) at(view int) reduction {
	if r == nil {
		return reduction{}
	}
	return r[view]
}

// resource returns the object's resource if the first view holds that, or "".
func (r reductions) resource() string {
	first := r.at(0)
	if first.claim != nil {
		return first.claim.Resource
	}
	if kept, ok := first.kept.(*keptObject); ok {
		return kept.resource
	}
	return ""
}

func (r reductions) equal(other reductions) bool { return slices.EqualFunc(r, other, reduction.equal) }

func (r reduction) equal(other reduction) bool {
	return r.passes == other.passes && sameClaim(r.claim, other.claim) && reflect.DeepEqual(r.kept, other.kept)
}

func sameClaim(a, b *endpoint.Claim) bool { return a == b || a != nil && b != nil && a.Equal(b) }

// feed is a place where objects are kept: a cluster, a caller's informers, or files.
type feed interface {
	// open prepares one Watch. The function that it returns is called once for each input that is
	// needed, in a goroutine of its own, and tells to of that input's objects and status.
	open(ctx context.Context, inputs []*input, to *engine) (follow func(*input), err error)
	// each visits the objects of an input once, also those that its filters leave out, if it may.
	// If it has to start over, it calls forget first.
	each(ctx context.Context, in *input, visit func(object metav1.Object, malformed error), forget func()) error
	// hidesAny reports whether there are objects that following the input does not show.
	hidesAny(ctx context.Context, in *input) bool
}

// tracker turns the present states of an input's objects into changes, for feeds that have no
// informer of ours to do that.
type tracker map[string]reductions

func (t tracker) set(key string, now reductions, witnessed bool) (c change, changed bool) {
	old := t[key]
	if old.equal(now) {
		return change{}, false
	}
	if now == nil {
		delete(t, key)
	} else {
		t[key] = now
	}
	return change{Key: key, Old: old, New: now, Witnessed: witnessed}, true
}
