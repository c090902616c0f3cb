package source

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/hostmaster-dns/hostmaster/internal/option"
)

// filter decides which objects are read at all.
type filter struct {
	namespaces, ingressClasses []string
	labels                     labels.Selector
	annotations                annotationSelector
}

func newFilter(opts *Options) (filter, error) {
	f := filter{namespaces: flatten(opts.Namespaces), ingressClasses: flatten(opts.IngressClasses)}
	for _, namespace := range f.namespaces {
		if validation.IsDNS1123Label(namespace) != nil {
			return f, option.Errorf("%s: %q is not the name of a namespace", option.Field("Namespaces"), namespace)
		}
	}
	var err error
	f.labels, err = labels.Parse(opts.LabelFilter)
	if err != nil {
		return f, option.Errorf("%s %q: %w", option.Field("LabelFilter"), opts.LabelFilter, err)
	}
	f.annotations, err = parseAnnotationSelector(opts.AnnotationFilter)
	if err != nil {
		return f, option.Errorf("%s %q: %w", option.Field("AnnotationFilter"), opts.AnnotationFilter, err)
	}
	if len(f.ingressClasses) > 0 && slices.Contains(f.annotations.keys, classKey) {
		return f, option.Errorf("%[1]s cannot be used with an %[2]s on %[3]s: keep %[1]s, which reads that annotation too",
			option.Field("IngressClasses"), option.Field("AnnotationFilter"), classKey)
	}
	return f, nil
}

// ReadsNamespace reports whether the options take in a namespace.
func (r *Reading) ReadsNamespace(namespace string) bool {
	namespaces := r.kind.filter.namespaces
	return len(namespaces) == 0 || slices.Contains(namespaces, namespace)
}

// filteredOut says why the object is left out, or returns "" if it is not.
func (r *Reading) filteredOut() string {
	if !r.kind.api.clusterScoped && !r.ReadsNamespace(r.object.GetNamespace()) {
		return "its namespace is not in --namespace=" + strings.Join(r.kind.filter.namespaces, ",")
	}
	why := r.kind.whyLeftOut(r.object, r.ours)
	if why == "" && r.kind.ownFilter != nil {
		return r.kind.ownFilter(r, r.object)
	}
	return why
}

// whyLeftOut says why an object's labels or annotations leave it out, or returns "".
func (r *rules) whyLeftOut(object metav1.Object, ours Annotations) string {
	switch controller := ours["controller"]; {
	case !r.filter.labels.Matches(labels.Set(object.GetLabels())):
		return fmt.Sprintf("its labels do not match --label-filter=%q", r.filter.labels)
	case !r.filter.annotations.matches(object.GetAnnotations()):
		return fmt.Sprintf("its annotations do not match --annotation-filter=%q", r.opts.AnnotationFilter)
	case controller.Present() && controller.Value != "dns-controller":
		return fmt.Sprintf("its %s is %.100q, not \"dns-controller\"", controller.Field(), controller.Value)
	}
	return ""
}

// annotationSelector is a label selector over annotations. Their values need not be legal in a
// label, so each that is not is replaced by its hash, both in the selector and in the object.
type annotationSelector struct {
	selector labels.Selector
	keys     []string
}

func parseAnnotationSelector(text string) (annotationSelector, error) {
	const word = `[^\s,()=!<>]+`
	values := regexp.MustCompile(`=\s*` + word + `|\([^()]*\)`)
	words := regexp.MustCompile(word)
	selector, err := labels.Parse(values.ReplaceAllStringFunc(text, func(part string) string {
		return words.ReplaceAllStringFunc(part, asLabelValue)
	}))
	if err != nil {
		return annotationSelector{}, err
	}
	parsed := annotationSelector{selector: selector}
	requirements, _ := selector.Requirements()
	for _, requirement := range requirements {
		parsed.keys = append(parsed.keys, requirement.Key())
	}
	return parsed, nil
}

func (s annotationSelector) matches(annotations map[string]string) bool {
	if len(s.keys) == 0 {
		return true
	}
	set := labels.Set{}
	for _, key := range s.keys {
		if value, found := annotations[key]; found {
			set[key] = asLabelValue(strings.TrimSpace(value))
		}
	}
	return s.selector.Matches(set)
}

func asLabelValue(value string) string {
	if validation.IsValidLabelValue(value) == nil {
		return value
	}
	hash := sha256.Sum256([]byte(value))
	return hex.EncodeToString(hash[:24])
}
