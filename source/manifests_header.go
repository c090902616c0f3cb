package source

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"
	networkingv1 "k8s.io/api/networking/v1"
)

type header struct {
	APIVersion string `json:"apiVersion" yaml:"apiVersion"`
	Kind       string `json:"kind" yaml:"kind"`
}

// describes reports whether h is the header of an object of the type. An Ingress with an old or
// misspelt group must not pass for one that was removed. Knative has its own kind of that name.
func (h header) describes(t *apiType) bool {
	if !t.hasKind(h.Kind) {
		return false
	}
	group, _, grouped := strings.Cut(h.APIVersion, "/")
	switch {
	case !grouped:
		return t.BuiltIn || t.Group == ""
	case isIngress(t):
		return group == "extensions" || strings.HasPrefix(group, "network") && !strings.HasSuffix(group, ".knative.dev")
	}
	return group == t.Group
}

func isIngress(t *apiType) bool { return t.Group == networkingv1.GroupName && t.kind == "Ingress" }

// foreign reports whether h is of a named API group in which there have never been Ingresses.
func (h header) foreign() bool {
	group, _, grouped := strings.Cut(h.APIVersion, "/")
	return grouped && group != networkingv1.GroupName && group != "extensions"
}

// resembles reports whether h is that of the type but for one slip: a stray character, such as a
// quotation mark from a word processor, a missing group, or a typo in the group or in the kind.
func (h header) resembles(t *apiType) bool {
	meant := header{APIVersion: strings.ToLower(withoutStrays(h.APIVersion)), Kind: withoutStrays(h.Kind)}
	if t.hasKind(meant.Kind) {
		group, _, grouped := strings.Cut(meant.APIVersion, "/")
		return meant.describes(t) || !grouped || t.Group == "" && group == "core" || isSlipOf(group, t.Group)
	}
	return meant.inGroupOf(t) && isSlipOf(strings.ToLower(meant.Kind), strings.ToLower(t.kind))
}

// inGroupOf reports whether h has an apiVersion that an object of the type could have.
func (h header) inGroupOf(t *apiType) bool {
	return h.APIVersion != "" && header{APIVersion: h.APIVersion, Kind: t.kind}.describes(t)
}

func withoutStrays(word string) string {
	isStray := func(r rune) bool { return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') }
	return strings.TrimFunc(norm.NFKC.String(word), isStray)
}

// isSlipOf allows one wrong, missing or extra letter, or two that have changed places. Any more
// would take a TLSRoute for a TCPRoute.
func isSlipOf(typed, known string) bool {
	if !isTypoOf(typed, known) {
		return false
	}
	sameLetters := slices.Equal(slices.Sorted(slices.Values([]byte(typed))), slices.Sorted(slices.Values([]byte(known))))
	return sameLetters || levenshtein.ComputeDistance(typed, known) == 1
}
