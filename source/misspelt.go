package source

import (
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// MisspeltAnnotation is an annotation that seems to be meant for us, and that is not read.
type MisspeltAnnotation struct {
	Key, Value string
	// Meant is the key that it is most like. It is empty if none is close.
	Meant string
}

// annotationNames are the names, after the prefix, that some kind or built-in provider reads.
func annotationNames() []string {
	return []string{
		"hostname", "target", "ttl", "controller", "set-identifier", "alias", "exclude-hostnames", "record-type",
		"internal-hostname", "access", "endpoints-type", "ingress", "ingress-hostname-source", "gateway-hostname-source",
		"aws-weight", "aws-region", "aws-failover", "aws-health-check-id", "aws-multi-value-answer", "aws-evaluate-target-health",
		"aws-target-hosted-zone", "aws-geolocation-continent-code", "aws-geolocation-country-code", "aws-geolocation-subdivision-code",
		"aws-geoproximity-region", "aws-geoproximity-bias", "aws-geoproximity-coordinates", "aws-geoproximity-local-zone-group",
		"azure-tags", "coredns-group",
		"cloudflare-proxied", "cloudflare-custom-hostname", "cloudflare-region-key", "cloudflare-record-comment", "cloudflare-tags",
	}
}

// maxTypoEdits is how many inserted, dropped or changed letters still count as a typo.
const maxTypoEdits = 2

// misspeltAnnotations returns, in order of key, those of an object's annotations that are nearly ours.
func misspeltAnnotations(all map[string]string, prefixes []string) []MisspeltAnnotation {
	var found []MisspeltAnnotation
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if meant, isMisspelt := correctKey(key, prefixes); isMisspelt {
			found = append(found, MisspeltAnnotation{Key: key, Value: all[key], Meant: meant})
		}
	}
	return found
}

func correctKey(key string, prefixes []string) (meant string, isMisspelt bool) {
	for _, prefix := range prefixes {
		name, hasPrefix := strings.CutPrefix(key, prefix)
		if !hasPrefix {
			continue
		}
		switch likely := closestAnnotationName(name); likely {
		case name:
			return "", false
		case "":
			// A plugin's settings can have any name.
			return "", propertyName(name) == ""
		default:
			return prefix + likely, true
		}
	}

	prefix, name := splitForeignKey(key)
	if !resemblesOurPrefix(prefix, prefixes) {
		return "", false
	}
	likely := closestAnnotationName(name)
	return prefixes[len(prefixes)-1] + likely, likely != ""
}

// splitForeignKey splits a key after its slash or, if a dot was typed for that, after its last dot.
func splitForeignKey(key string) (prefix, name string) {
	end := strings.LastIndexAny(key, "/.") + 1
	return strings.ToLower(key[:end]), key[end:]
}

func resemblesOurPrefix(prefix string, prefixes []string) bool {
	if strings.HasPrefix(strings.NewReplacer("-", "", "_", "").Replace(prefix), "externaldns") {
		return true
	}
	return slices.ContainsFunc(prefixes, func(ours string) bool { return isTypoOf(prefix, ours) })
}

// closestAnnotationName returns the one of [annotationNames] that name is, or is a typo of, or "".
func closestAnnotationName(name string) string {
	name = strings.ToLower(name)
	near := slices.DeleteFunc(annotationNames(), func(known string) bool { return !isTypoOf(name, known) })
	if len(near) == 0 {
		return ""
	}
	return slices.MinFunc(near, func(a, b string) int {
		return levenshtein.ComputeDistance(name, a) - levenshtein.ComputeDistance(name, b)
	})
}

func isTypoOf(typed, known string) bool {
	lengthsAreClose := len(typed) <= len(known)+maxTypoEdits && len(known) <= len(typed)+maxTypoEdits
	return lengthsAreClose && levenshtein.ComputeDistance(typed, known) <= maxTypoEdits
}

// lists reports whether a canonical name is among the entries of the annotation's value.
func (a MisspeltAnnotation) lists(name string) bool {
	return slices.ContainsFunc(endpoint.SplitList(a.Value), func(entry string) bool {
		parsed, err := endpoint.ParseName(entry)
		return err == nil && parsed == name
	})
}
