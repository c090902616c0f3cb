package source

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hostmaster-dns/hostmaster/internal/informer"
)

// Resource says where the API serves the objects of the Go type O. O is a type of k8s.io/api, or
// any struct that embeds a TypeMeta and an ObjectMeta and has JSON tags.
type Resource[O any] struct {
	// Group is empty for the core group. Kind is as in a manifest, and Plural as in an RBAC rule.
	Group, Kind, Plural string
	// Versions are those that O can be read at, best first. The first that is served is used.
	Versions      []string
	ClusterScoped bool
	// KindGuessed is set if Kind was made from Plural. Objects then keep the kind that they state.
	KindGuessed bool
	// BuiltIn is set if O is a type of k8s.io/api. Such a type is read as protobuf, and a field that
	// it does not have is an error in a manifest.
	BuiltIn bool
	// Predict gives a manifest the status that a controller would write. It may be nil, and must
	// replace slices, not change them. Live is nil unless the manifest is laid over that object,
	// whose status it then has.
	Predict func(manifest, live *O)
	// Reads lists the fields that are read besides metadata and status, such as "spec.rules.host". In a
	// manifest, a value of the wrong type in any other is left out. Nil means that all are read.
	Reads func(manifest *O) []string
}

// apiType is a [Resource] without its type parameter.
type apiType struct {
	informer.Resource
	kind          string
	kindGuessed   bool
	clusterScoped bool
	goType        reflect.Type
	predict       func(manifest, live metav1.Object)
	reads         func(manifest metav1.Object) []string
}

func (r Resource[O]) apiType() (apiType, error) {
	if _, ok := any(new(O)).(metav1.Object); !ok || r.Kind == "" || r.Plural == "" || len(r.Versions) == 0 {
		return apiType{}, fmt.Errorf("the Resource of %T needs a Kind, a Plural, Versions and a type that embeds an ObjectMeta", new(O))
	}
	t := apiType{kind: r.Kind, kindGuessed: r.KindGuessed, clusterScoped: r.ClusterScoped, goType: reflect.TypeFor[O]()}
	t.Resource = informer.Resource{
		Group: r.Group, Plural: r.Plural, Versions: r.Versions, BuiltIn: r.BuiltIn,
		New: func() metav1.Object { return any(new(O)).(metav1.Object) },
	}
	t.predict = func(manifest, live metav1.Object) {
		if r.Predict != nil {
			typedLive, _ := any(live).(*O)
			r.Predict(any(manifest).(*O), typedLive)
		}
	}
	t.reads = func(manifest metav1.Object) []string {
		if r.Reads == nil {
			return nil
		}
		return r.Reads(any(manifest).(*O))
	}
	return t, nil
}

// Fields returns a [Resource.Reads] that gives the same fields for every object.
func Fields[O any](fields ...string) func(*O) []string {
	return func(*O) []string { return fields }
}

// hasKind reports whether the kind in a manifest is that of the type. A guess also stands for any
// other kind that its plural could have been made from.
func (t *apiType) hasKind(kind string) bool {
	if strings.EqualFold(kind, t.kind) {
		return true
	}
	if !t.kindGuessed {
		return false
	}
	kind = strings.ToLower(kind)
	return slices.Contains([]string{kind, kind + "s", kind + "es", strings.TrimSuffix(kind, "y") + "ies"}, t.Plural)
}

// shallowCopy returns a copy whose fields can be replaced. Its maps and slices are still shared.
func (t *apiType) shallowCopy(object metav1.Object) metav1.Object {
	copied := t.New()
	reflect.ValueOf(copied).Elem().Set(reflect.ValueOf(object).Elem())
	return copied
}

// keyOf returns namespace/name, or the name alone if there is no namespace.
func keyOf(namespace, name string) string {
	if namespace == "" {
		return name
	}
	return namespace + "/" + name
}
