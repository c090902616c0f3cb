package source

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/hostmaster-dns/hostmaster/internal/option"
)

// OverlayOptions name the manifests of an overlay. They are files, folders, pipes, or "-" for standard input.
type OverlayOptions struct {
	// Paths hold the objects that are added or replaced.
	Paths []string
	// OldPaths hold the manifests as they were. An object that is in these and not in Paths is removed.
	OldPaths []string
	// Namespace is that of each manifest that names none. Without it the namespace is guessed: it is
	// the only one that is read, or else LikelyNamespace, or else "default". The watch then fails if
	// the guess looks wrong, since a manifest in the wrong namespace would hide what it replaces.
	Namespace string
	// LikelyNamespace is the one that kubectl would use.
	LikelyNamespace string
}

// overlaid is one object of an overlay's manifests.
type overlaid struct {
	manifest metav1.Object
	// removed is set if only the old manifests have the object.
	removed bool
	// guessed is set if the object's namespace is a guess.
	guessed bool
}

// overlaidObjects holds objects by input and key.
type overlaidObjects map[*input]map[string]overlaid

func (all overlaidObjects) put(in *input, object overlaid) {
	if all[in] == nil {
		all[in] = map[string]overlaid{}
	}
	all[in][keyOf(object.manifest.GetNamespace(), object.manifest.GetName())] = object
}

// readOverlay reads both sets of manifests.
func (o *Objects) readOverlay(opts OverlayOptions) (overlaidObjects, error) {
	if opts.Namespace != "" && validation.IsDNS1123Label(opts.Namespace) != nil {
		return nil, option.Errorf("%s must be lower-case letters, digits and hyphens", option.Field("Namespace"))
	}
	if slices.Contains(opts.Paths, standardInput) && slices.Contains(opts.OldPaths, standardInput) {
		return nil, option.Errorf("%s: standard input can be read only once, so put the old manifests into a file", option.Field("OldPaths"))
	}
	wanted, err := o.readOverlaid(opts.Paths, opts)
	if err != nil {
		return nil, err
	}
	old, err := o.readOverlaid(opts.OldPaths, opts)
	if err != nil {
		return nil, option.Errorf("%s: %w", option.Field("OldPaths"), err)
	}
	for in, objects := range old {
		for key, object := range objects {
			if _, stays := wanted[in][key]; !stays {
				object.removed = true
				wanted.put(in, object)
			}
		}
	}
	return wanted, nil
}

// readOverlaid reads one set of manifests, all of which must parse.
func (o *Objects) readOverlaid(paths []string, opts OverlayOptions) (overlaidObjects, error) {
	all := overlaidObjects{}
	if len(paths) == 0 {
		return all, nil
	}
	files, err := newManifests(paths, o)
	if err != nil {
		return nil, err
	}
	if len(o.kinds[0].filter.namespaces) != 1 {
		files.namespace = cmp.Or(opts.LikelyNamespace, files.namespace)
	}
	files.namespace = cmp.Or(opts.Namespace, files.namespace)
	guessed := map[metav1.Object]bool{}
	files.onDefaultNamespace = func(object metav1.Object) { guessed[object] = opts.Namespace == "" }

	var conflict error
	problems := files.readAll(o.inputs, func(in *input, object metav1.Object) {
		key := keyOf(object.GetNamespace(), object.GetName())
		if other, found := all[in][key]; found && !equality.Semantic.DeepEqual(other.manifest, object) {
			conflict = fmt.Errorf("the manifests define the %s %s twice, in different ways", in.api.kind, key)
		}
		all.put(in, overlaid{manifest: object, guessed: guessed[object]})
	})
	return all, errors.Join(append(problems, conflict)...)
}

// checkGuess returns an error if the guessed namespace of an object that does not exist there looks
// wrong. elsewhere are the namespaces that have an object of its kind and name.
func checkGuess(in *input, manifest metav1.Object, elsewhere []string) error {
	const named = 5
	var doubt string
	switch {
	case len(elsewhere) > named:
		doubt = fmt.Sprintf("exists only in %s and %d other namespaces", strings.Join(elsewhere[:named], ", "), len(elsewhere)-named)
	case len(elsewhere) > 0:
		doubt = "exists only in " + strings.Join(elsewhere, ", ")
	case len(in.namespaces) > 0 && !slices.Contains(in.namespaces, manifest.GetNamespace()):
		doubt = "would not be read there"
	default:
		return nil
	}
	return option.Errorf("the %s %s is ambiguous: its manifest names no namespace, which means %s here, but it %s; say which is meant with %s",
		in.api.kind, manifest.GetName(), manifest.GetNamespace(), doubt, option.Field("Namespace"))
}
