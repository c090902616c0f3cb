package registry

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/internal/option"
)

// Untyped is the record type of the oldest form of ownership record, which names none. It owns a
// host's A or CNAME record, and no other.
const Untyped = ""

// typeTemplate stands for the record type in a prefix or a suffix.
const typeTemplate = "%{record_type}"

// ReadBack reports whether ExternalDNS recognises the ownership names that it writes for a record
// type. Where it does not, new ownership records go to the fallback name.
func ReadBack(recordType string) bool {
	switch recordType {
	case endpoint.RecordTypeCAA, endpoint.RecordTypeHTTPS, endpoint.RecordTypeSVCB:
		return false
	}
	return true
}

// form is what surrounds a host's first label in the ownership name for one record type.
type form struct {
	recordType    string
	before, after string
}

func newForm(recordType, prefix, suffix string) form {
	word := strings.ToLower(recordType)
	f := form{
		recordType: recordType,
		before:     strings.ReplaceAll(prefix, typeTemplate, word),
		after:      strings.ReplaceAll(suffix, typeTemplate, word),
	}
	if recordType != Untyped && !strings.Contains(prefix+suffix, typeTemplate) {
		f.before += word + "-"
	}
	return f
}

// newForms returns the forms in the order in which a name is likeliest to have them. A longer type
// comes before a shorter one, since AAAA can also be read as A. The types that are not read back
// come after the untyped form, because ExternalDNS takes such a name for an untyped one.
func newForms(prefix, suffix string) []form {
	types := endpoint.RecordTypes()
	slices.SortStableFunc(types, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var readBack, others []form
	for _, recordType := range append(types, Untyped) {
		if f := newForm(recordType, prefix, suffix); ReadBack(recordType) {
			readBack = append(readBack, f)
		} else {
			others = append(others, f)
		}
	}
	return append(readBack, others...)
}

// host returns the host whose ownership name in this form is name, if there is one. It does not
// undo the wildcard replacement.
func (f *form) host(name string) (host string, ok bool) {
	name, hasPrefix := strings.CutPrefix(name, f.before)
	if !hasPrefix {
		return "", false
	}
	label, rest := cutLabel(name)
	if f.after == "" {
		return name, label != ""
	}
	// A suffix ends the first label, and may go on with labels of its own.
	ending, extraLabels := cutLabel(f.after)
	label, hasEnding := strings.CutSuffix(label, ending)
	rest, hasLabels := strings.CutPrefix(rest, extraLabels)
	if !hasEnding || !hasLabels || label == "" || rest != "" && rest[0] != '.' {
		return "", false
	}
	return label + rest, true
}

// cutLabel splits name before its first dot.
func cutLabel(name string) (label, rest string) {
	if dot := strings.IndexByte(name, '.'); dot >= 0 {
		return name[:dot], name[dot:]
	}
	return name, ""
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
	f := r.formOf(recordType)
	label, rest := cutLabel(host)
	if label == "*" && r.wildcard != "" {
		label = r.wildcard
	}
	return f.before + label + f.after + rest
}

// formOf returns the form of a record type, or the untyped one for a type that is never published.
func (r *Registry) formOf(recordType string) *form {
	for i := range r.forms {
		if r.forms[i].recordType == recordType {
			return &r.forms[i]
		}
	}
	return r.formOf(Untyped)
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

// Reading is a host and record type that an ownership record could stand for.
type Reading struct{ Host, Type string }

// Readings returns all that an ownership record at name could stand for, the likeliest first. There
// is often more than one: "a-x" is the typed record of x and the untyped record of a-x.
func (r *Registry) Readings(name string, o Ownership) []Reading {
	if o.Host != "" && Reserved(name) {
		return fallbackReadings(name, o.Host)
	}
	readings := make([]Reading, 0, 2)
	for i := range r.forms {
		f := &r.forms[i]
		host, ok := f.host(name)
		if !ok {
			continue
		}
		if label, rest := cutLabel(host); label == r.wildcard && label != "*" {
			readings = append(readings, Reading{Host: "*" + rest, Type: f.recordType})
		}
		readings = append(readings, Reading{Host: host, Type: f.recordType})
	}
	return readings
}
