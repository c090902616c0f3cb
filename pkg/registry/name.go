package registry

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/internal/option"
)

const (
	typeTemplate   = "%{record_type}"
	fallbackPrefix = "_hostmaster-"
	fallbackHash   = 10 // bytes
	// keptOfHost is how much of its host's end a fallback name has at the least.
	keptOfHost = 128
)

// Untyped is the record type of the oldest form of ownership record, which names none. It owns a
// host's A or CNAME, and never its AAAA.
const Untyped = ""

// form is what surrounds a host's first label in the ownership name for one record type.
type form struct{ recordType, before, after string }

// newForms returns the typed forms, the most specific first, and then the untyped one.
func newForms(prefix, suffix string) []form {
	fill := func(recordType string) form {
		word := strings.ToLower(recordType)
		return form{recordType, strings.ReplaceAll(prefix, typeTemplate, word), strings.ReplaceAll(suffix, typeTemplate, word)}
	}
	var forms []form
	for _, recordType := range []string{"A", "AAAA", "CNAME", "NS", "MX", "PTR", "SRV", "NAPTR", "TXT", "DNAME"} {
		f := fill(recordType)
		if !strings.Contains(prefix+suffix, typeTemplate) {
			f.before += strings.ToLower(recordType) + "-"
		}
		forms = append(forms, f)
	}
	slices.SortStableFunc(forms, func(a, b form) int { return cmp.Compare(len(b.recordType), len(a.recordType)) })
	return append(forms, fill(Untyped))
}

func (r *Registry) checkAffixes(config Config) error {
	sample := r.Name("host.example", endpoint.RecordTypeCNAME)
	if strings.Contains(sample, "..") || sample[0] == '.' || strings.ContainsFunc(sample, notInName) {
		field := option.Field("Prefix")
		if config.Suffix != "" {
			field = "Suffix"
		}
		return option.Errorf("%s: %q makes no DNS name", field, config.Prefix+config.Suffix)
	}
	if r.wildcard != "*" && (strings.Contains(r.wildcard, ".") || strings.ContainsFunc(r.wildcard, notInName)) {
		return option.Errorf("%s: %q is not one DNS label", option.Field("WildcardReplacement"), config.WildcardReplacement)
	}
	return nil
}

func notInName(c rune) bool {
	return (c < 'a' || c > 'z') && (c < '0' || c > '9') && !strings.ContainsRune("-_.", c)
}

// Name returns the usual name of the ownership record for host's records of one type, or of
// [Untyped]. It may lie outside the host's zone, or fail [Fits].
func (r *Registry) Name(host, recordType string) string {
	f := r.forms[slices.IndexFunc(r.forms, func(f form) bool { return f.recordType == recordType || f.recordType == Untyped })]
	label, rest := cutLabel(host)
	if label == "*" && r.wildcard != "" {
		label = r.wildcard
	}
	return f.before + label + f.after + rest
}

// cutLabel splits name before its first dot.
func cutLabel(name string) (label, rest string) {
	if dot := strings.IndexByte(name, '.'); dot >= 0 {
		return name[:dot], name[dot:]
	}
	return name, ""
}

// Fits reports whether name and each of its labels are short enough for DNS.
func Fits(name string) bool {
	for label := range strings.SplitSeq(name, ".") {
		if len(label) > endpoint.MaxLabelLength {
			return false
		}
	}
	return len(name) <= endpoint.MaxNameLength
}

// FallbackName returns the ownership name that serves where the usual one cannot. It lies below
// host or, if that would be too long or host is a wildcard, below its nearest parent that will do.
func FallbackName(host, recordType string) string {
	sum := sha256.Sum256([]byte(host))
	label := fallbackPrefix + strings.ToLower(recordType) + "-" + hex.EncodeToString(sum[:fallbackHash]) + "."
	parent := strings.TrimPrefix(host, "*.")
	for len(label)+len(parent) > endpoint.MaxNameLength {
		_, parent, _ = strings.Cut(parent, ".")
	}
	return label + parent
}

// FallbackGroup returns a key that a host shares with its fallback names. It is much cheaper than
// [FallbackName], so an index by it saves looking for names that few hosts have.
func FallbackGroup(name string) string {
	if Reserved(name) || strings.HasPrefix(name, "*.") {
		_, name, _ = strings.Cut(name, ".")
	}
	return name[max(0, len(name)-keptOfHost):]
}

// Reserved reports whether name is kept for fallback names, so that no host may have it.
func Reserved(name string) bool { return strings.HasPrefix(name, fallbackPrefix) }

// Reading is a host and record type that an ownership record could stand for.
type Reading struct{ Host, Type string }

// Readings returns all that an ownership record at name could stand for, the likeliest first. There
// is often more than one: "a-x" is the typed record of x and the untyped record of a-x.
func (r *Registry) Readings(name string, o Ownership) []Reading {
	if o.Host != "" && Reserved(name) {
		word, _, _ := strings.Cut(name[len(fallbackPrefix):], "-")
		if recordType := strings.ToUpper(word); len(word) <= len(endpoint.RecordTypeCNAME) && FallbackName(o.Host, recordType) == name {
			return []Reading{{o.Host, recordType}}
		}
		return nil
	}
	readings := make([]Reading, 0, 2)
	for _, f := range r.forms {
		host, ok := f.host(name)
		if !ok {
			continue
		}
		if label, rest := cutLabel(host); label == r.wildcard && label != "*" {
			readings = append(readings, Reading{"*" + rest, f.recordType})
		}
		readings = append(readings, Reading{host, f.recordType})
	}
	return readings
}

// host undoes [Registry.Name] for one form, wildcard replacement apart.
func (f form) host(name string) (string, bool) {
	name, ok := strings.CutPrefix(name, f.before)
	if !ok {
		return "", false
	}
	label, rest := cutLabel(name)
	if f.after == "" {
		return name, label != ""
	}
	ending, labels := cutLabel(f.after)
	label, hasEnding := strings.CutSuffix(label, ending)
	rest, hasLabels := strings.CutPrefix(rest, labels)
	return label + rest, hasEnding && hasLabels && label != "" && (rest == "" || rest[0] == '.')
}
