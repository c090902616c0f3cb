package source

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/internal/informer"
)

// Kind describes a kind of object that asks for DNS names. None of its functions may change an
// object's maps or slices, which are shared. docs/internals/architecture.md has an example.
type Kind[O any] struct {
	Resource Resource[O]
	// Label starts the resource of each claim. It defaults to the Resource's Kind in lower case.
	// Kinds may share a label. Their objects of one namespace and name then make one claim, in which
	// the earlier kind decides a name that both have.
	Label string
	// Source is the name that a template's isSource knows it by. It defaults to Label.
	Source string

	// Read says what an object asks for. It is a pure function of the object and of what it looks
	// up, and is called again when any of that changes.
	Read func(r *Reading, object *O)
	// Needs lists all that Read may look up.
	Needs []AnyDependency

	// The fields below are optional.

	// Trim clears, in a shallow copy, the fields that Read does not use. An object is kept in memory
	// only if it looks something up. Its metadata is trimmed anyway, and for a template nothing is.
	Trim func(object *O)
	// Pack returns a smaller form of a trimmed object, for a kind whose objects all stay in memory.
	Pack func(object *O) Packed[O]
	// Filter says why a filter of this kind leaves the object out, or returns "".
	Filter func(r *Reading, object *O) string
	// Class returns the object's class. Objects of one kind, namespace and class pool their addresses.
	Class func(object *O) string
	// Annotations are the whole keys of those annotations outside our prefixes that are read.
	Annotations []string
	// IgnoresLabels is set if none of its functions reads a label. The object may then lack them.
	IgnoresLabels bool
	// IgnoresAnnotations is set if the annotations under our prefixes mean nothing on this kind.
	IgnoresAnnotations bool
	// IgnoresProperties is set if its annotations give no provider properties and no set identifier.
	IgnoresProperties bool
	// AlwaysHasTTL is set if its ttl annotation applies even to the hosts of [Reading.PointPlain].
	AlwaysHasTTL bool
	// AlwaysHasNamespace is set if the resource of an object without a namespace is "label//name".
	AlwaysHasNamespace bool
	// AddSampleAddress puts some address into the status of a shallow copy, if it has none, and
	// reports whether it did. That shows whether a template makes names from the status.
	AddSampleAddress func(object *O) bool
	// Inherit copies to a manifest what the API server would keep of the live object, apart from
	// the status and the metadata.
	Inherit func(manifest, live *O)
}

// Packed is a small form of an object. Two that are deeply equal must unpack to equal objects.
type Packed[O any] interface {
	// Unpack returns all that [Kind.Read] and the claim need of the object, except for its namespace
	// and name. Those are kept anyway.
	Unpack() *O
}

// AnyKind is a [Kind] of any type.
type AnyKind interface {
	compile(shared *rules) (*kind, error)
}

// kind is a [Kind] without its type parameter, together with the options that it is read under.
type kind struct {
	*rules
	api       apiType
	label     string
	needs     []AnyDependency
	templates templates
	// objectTypes has the value of Claim.Object for each version.
	objectTypes []*endpoint.ObjectType

	// metadata is what it reads of labels and annotations, apart from what a template does.
	metadata                              informer.Lean
	ignoresAnnotations, ignoresProperties bool
	alwaysHasTTL, alwaysHasNamespace      bool

	read             func(*Reading, metav1.Object)
	trim             func(metav1.Object)
	pack             func(metav1.Object) any
	unpack           func(kept any) metav1.Object
	ownFilter        func(*Reading, metav1.Object) string
	class            func(metav1.Object) string
	addSampleAddress func(metav1.Object) bool
	inherit          func(manifest, live metav1.Object)
}

func (k Kind[O]) compile(shared *rules) (*kind, error) {
	api, err := k.Resource.apiType()
	if err != nil {
		return nil, err
	}
	if k.Read == nil {
		return nil, fmt.Errorf("the kind %s has no Read function", api.kind)
	}
	typed := func(object metav1.Object) *O { return any(object).(*O) }
	c := &kind{
		rules: shared, api: api, label: cmp.Or(k.Label, strings.ToLower(api.kind)), needs: k.Needs,
		metadata: informer.Lean{
			Labels:             !k.IgnoresLabels || !shared.filter.labels.Empty(),
			Annotations:        slices.Concat(k.Annotations, shared.filter.annotations.keys, []string{requestedAtKey}),
			AnnotationPrefixes: shared.prefixes,
		},
		ignoresAnnotations: k.IgnoresAnnotations, ignoresProperties: k.IgnoresProperties,
		alwaysHasTTL: k.AlwaysHasTTL, alwaysHasNamespace: k.AlwaysHasNamespace,
		read: func(r *Reading, object metav1.Object) { k.Read(r, typed(object)) },
	}
	if k.Trim != nil {
		c.trim = func(object metav1.Object) { k.Trim(typed(object)) }
	}
	if k.Pack != nil {
		c.pack = func(object metav1.Object) any { return k.Pack(typed(object)) }
		c.unpack = func(kept any) metav1.Object { return any(kept.(Packed[O]).Unpack()).(metav1.Object) }
	}
	if k.Filter != nil {
		c.ownFilter = func(r *Reading, object metav1.Object) string { return k.Filter(r, typed(object)) }
	}
	if k.Class != nil {
		c.class = func(object metav1.Object) string { return k.Class(typed(object)) }
	}
	if k.AddSampleAddress != nil {
		c.addSampleAddress = func(object metav1.Object) bool { return k.AddSampleAddress(typed(object)) }
	}
	if k.Inherit != nil {
		c.inherit = func(manifest, live metav1.Object) { k.Inherit(typed(manifest), typed(live)) }
	}
	for _, version := range api.Versions {
		apiVersion := schema.GroupVersion{Group: api.Group, Version: version}.String()
		c.objectTypes = append(c.objectTypes, &endpoint.ObjectType{APIVersion: apiVersion, Kind: api.kind})
	}
	c.templates, err = parseTemplates(&shared.opts, cmp.Or(k.Source, c.label))
	return c, err
}

// resourceOf returns the resource of an object's claim.
func (k *kind) resourceOf(object metav1.Object) string {
	return k.resourceAt(keyOf(object.GetNamespace(), object.GetName()))
}

// resourceAt returns the resource of the object with a key.
func (k *kind) resourceAt(key string) string {
	if k.alwaysHasNamespace && !strings.Contains(key, "/") {
		return k.label + "//" + key
	}
	return k.label + "/" + key
}

// keyOfResource is the reverse of [kind.resourceAt].
func (k *kind) keyOfResource(resource string) string {
	key := resource[len(k.label)+len("/"):]
	if k.alwaysHasNamespace {
		return strings.TrimPrefix(key, "/")
	}
	return key
}

// objectType returns the type that object was read at. Objects in a list of a built-in kind do not say.
func (k *kind) objectType(object metav1.Object) *endpoint.ObjectType {
	typed, ok := object.(interface{ GetObjectKind() schema.ObjectKind })
	if !ok || len(k.objectTypes) == 1 && !k.api.kindGuessed {
		return k.objectTypes[0]
	}
	written := typed.GetObjectKind().GroupVersionKind()
	objectType := k.objectTypes[max(0, slices.Index(k.api.Versions, written.Version))]
	if k.api.kindGuessed && written.Kind != "" {
		return &endpoint.ObjectType{APIVersion: objectType.APIVersion, Kind: written.Kind}
	}
	return objectType
}

// reduce implements [view]. An object that looks nothing up is reduced to its claim.
func (k *kind) reduce(object metav1.Object, malformed error) reduction {
	r := k.newReading(object, func(query) ([]any, error) { return nil, errNotSynced })
	if r.filteredOut() != "" {
		return reduction{}
	}
	r.refuseMalformed(malformed)
	trace := r.run()
	if len(r.queries) == 0 || malformed != nil {
		return reduction{passes: trace.Dropped == "" || trace.Claim != nil, claim: trace.Claim}
	}
	return reduction{passes: true, kept: &keptObject{resource: trace.Resource, trimmed: k.trimmed(object)}}
}

// lean implements [view]. A template may read anything.
func (k *kind) lean() *informer.Lean {
	if k.templates.any() {
		return nil
	}
	return &k.metadata
}

// templateData returns a shallow copy of object that has its apiVersion and kind.
func (k *kind) templateData(object metav1.Object) metav1.Object {
	data := k.api.shallowCopy(object)
	if typed, ok := data.(interface{ GetObjectKind() schema.ObjectKind }); ok {
		objectType := k.objectType(object)
		typed.GetObjectKind().SetGroupVersionKind(schema.FromAPIVersionAndKind(objectType.APIVersion, objectType.Kind))
	}
	return data
}

// trace reads an object whatever the filters say, and tells what they do.
func (k *kind) trace(object metav1.Object, malformed error, find finder) Trace {
	r := k.newReading(object, find)
	dropped := r.filteredOut()
	r.refuseMalformed(malformed)
	trace := r.run()
	trace.Hosts = withoutRepeats(trace.Hosts)
	trace.Targets = withoutRepeats(trace.Targets)
	trace.Links = withoutRepeats(trace.Links)
	if dropped != "" {
		trace.Dropped = dropped
		trace.Claim = nil
	}
	return trace
}
